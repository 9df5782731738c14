"""Instructions that name what the project once had and no longer has.

Most paths that do not exist never did: they are examples, build outputs or packages. So only history counts.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.sources import Finding, Repair
from lsp_server.checks.problem import AgentFinding
from lsp_server.checks.references import bases_of, meanings, referring_files, respelt
from lsp_server.checks.scripts import RUNNERS, Runner, calls_in
from lsp_server.markdown.paths import places_of, written_paths
from lsp_server.markdown.spans import Edit, Span, line_span
from lsp_server.project.project import Project
from lsp_server.workspace.broken_links import has_entry
from lsp_server.workspace.config import read_config, table
from lsp_server.workspace.history import History, history_of

_HEADLINE = "Out of date for"
_MOST_RENAMES = 8  # of one path, one after the other
# The text itself says that the thing is gone.
_TELLS_OF_THE_PAST = re.compile(
    r"\b(?:(?:was|were|been|now) (?:removed|deleted|renamed|moved|replaced|retired)|no longer|formerly|previously"
    r"|used to (?:be|live)|(?:renamed|moved|migrated) from|historical(?:ly)?|git history"
    r"|(?:not|n't|never) (?:re-?)?(?:create|add|introduce|exist))\b|\bno `",
    re.IGNORECASE,
)
_REJECTS = re.compile(r"\b(?:not|instead of|rather than|(?:not|n't|never) (?:use|import|run))\s+`?\Z", re.IGNORECASE)
_ASKS_FOR_IT = re.compile(r"\b(?:add|create|generate|write)(?: (?:an?|the|new|file))* `?\Z", re.IGNORECASE)
# A line break ends a sentence unless the next line carries on in lower case or code.
_SENTENCE_END = re.compile(r"[.!?]\s|\n(?![ \t]*(?:[a-z]|`(?!``)))")
_LONGEST_SENTENCE = 400


def stale_references(project: Project) -> Iterator[AgentFinding]:
    if (history := _history(project)) is None:
        return
    for agent in project.agents:
        loadout = project.loadout(agent)
        for file in referring_files(project, agent):
            find = functools.partial(_in_a_file, project, history, file)
            yield from (AgentFinding(finding, loadout) for finding in project.snapshot.derive(("stale", file), find))


def history_fault(project: Project) -> str:
    """Why `stale_references` may have missed some. Empty if git gave all that was asked."""
    history = _history(project)
    return history.fault if history else ""


def _history(project: Project) -> History | None:
    return project.snapshot.derive(("history", project.root), lambda files: history_of(files, project.root))


def _in_a_file(project: Project, history: History, file: Path, _: object) -> list[Finding]:
    text, bases = project.snapshot.text(file), bases_of(project, file)
    found = [
        finding for written in sorted(written_paths(text)) for finding in _path(project, history, file, bases, written)
    ]
    for runner in RUNNERS:
        found += _scripts(project, history, file, bases, runner)
    return [each for each in found if not _is_known_to_be_gone(text, each.span)]


def _is_known_to_be_gone(text: str, span: Span) -> bool:
    lead_in = _SENTENCE_END.split(text[max(0, span.start - _LONGEST_SENTENCE) : span.start])[-1]
    line = text[slice(*line_span(text, span.start))]
    return bool(_TELLS_OF_THE_PAST.search(f"{lead_in}\n{line}") or _REJECTS.search(lead_in))


def _path(project: Project, history: History, file: Path, bases: list[str], written: str) -> Iterator[Finding]:
    meant = meanings(written, bases)
    known = [(base, path, commit) for base, path in meant.items() if (commit := history.deleted_in(path)) is not None]
    if not known or any(_exists(project, path) for path in meant.values()):
        return
    base, path, commit = known[0]
    if (not commit and history.is_sparse) or _is_made_locally(project, path) or _is_in_a_submodule(project, path):
        return
    if _is_a_package(project, written):
        return
    text = project.snapshot.text(file)
    new = _successor(project, history, path, commit)
    if not new and _is_made_when_needed(project, path, text, written):
        return
    when = f"in commit {commit[:7]}" if commit else "since the last commit"
    for span in places_of(text, written):
        is_link = text.endswith(("](", "@"), 0, span.start)  # which leads to one place only
        if not is_link and _may_mean_something_else(history, project.name(file), text, span, path, new):
            continue
        if text[span.start - 1 : span.start] == "@" and not new:
            continue  # `import-not-loaded` says so already
        if new:
            name = respelt(written, base, new)
            if not is_link and f"`{name}`" in text[slice(*line_span(text, span.start))]:
                continue  # the line sets the old name against the new
            repair = Repair(f"Write {name}", file, (Edit(*span, name),))
            yield _finding(file, span, f"{path} became {new} {when}", f"Write {name}", repair)
        else:
            fate = "was split up" if commit and _renames_out_of(history, path, commit) else "was deleted"
            yield _finding(file, span, f"{path} {fate} {when}", "Name what took its place, or take this out")


def _exists(project: Project, path: str) -> bool:
    """A link is there even if it leads nowhere, or out of sight."""
    snapshot, place = project.snapshot, project.root / path
    if snapshot.observed.kind(place) != "missing":  # as nearly all are, so no link is followed for them
        return True
    return has_entry(snapshot, place) or snapshot.hides(place)


def _is_made_locally(project: Project, path: str) -> bool:
    """It left git because it is generated or personal. A folder that is not there is ignored by what it would hold."""
    return project.is_ignored(project.root / path) or project.is_ignored(project.root / path / "-")


def _is_made_when_needed(project: Project, path: str, text: str, written: str) -> bool:
    """The text asks for it to be written, in a folder that is still there. Release notes come and go like that."""
    lead_ins = (text[max(0, span.start - _LONGEST_SENTENCE) : span.start] for span in places_of(text, written))
    return any(map(_ASKS_FOR_IT.search, lead_ins)) and _exists(project, path.rpartition("/")[0])


def _is_a_package(project: Project, written: str) -> bool:
    """Packages are named like files: chart.js."""
    manifest = read_config(project.snapshot, project.root / "package.json").data
    return written == manifest.get("name") or written in table(manifest, "dependencies")


def _is_in_a_submodule(project: Project, path: str) -> bool:
    submodules = re.findall(r"path\s*=\s*(.+?)\s*$", project.snapshot.text(project.root / ".gitmodules"), re.MULTILINE)
    return any(f"{path}/".startswith(f"{submodule}/") for submodule in submodules)


def _may_mean_something_else(history: History, file: str, text: str, span: Span, path: str, new: str | None) -> bool:
    written = text[span.start : span.end]
    name = written.removeprefix("./").rstrip("/")
    if name.startswith(("/", "../")):
        return name.rfind("/") == 0  # a slash command, or the end of some path
    if file.endswith("/SKILL.md") and not history.were_together(path, file):
        return True  # skills are often copied in, and their paths are examples
    if "/" in name:  # perhaps inside a package that the text speaks of
        packages = (each.removesuffix(f"/{name}") for each in history.held_with_ending(f"/{name}"))
        return any(package.rpartition("/")[2] in text for package in packages)
    if new and new.endswith(f"/{written}"):
        return True  # it has only moved, and the bare name still finds it
    if written.endswith("/"):  # folders' names repeat, and a drawn tree gives them without their parents
        return bool(history.held_with_ending(f"/{name}")) or path.rpartition("/")[0] != file.rpartition("/")[0]
    if history.were_together(path, file):
        return False
    # It was gone before this text came, so a common name, or a word in prose, means something else.
    return history.times_named(name) > 1 or not text.count("`", line_span(text, span.start).start, span.start) % 2


def _successor(project: Project, history: History, path: str, commit: str | None) -> str | None:
    for _ in range(_MOST_RENAMES):
        if not commit:
            break
        moved = history.renames_in(commit).get(path) or _moved_folder(history, path, commit)
        if not moved or _exists(project, moved):
            return moved
        path, commit = moved, history.deleted_in(moved)
        if commit == "" and history.is_sparse:
            return path
    return None


def _moved_folder(history: History, folder: str, commit: str) -> str | None:
    """Where two thirds of its files went, keeping their own paths. A folder that was split up has no one new name."""
    inside = _renames_out_of(history, folder, commit)
    for place, count in Counter(new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest)).items():
        took_all = all(new.startswith(f"{place}/") for new in inside.values())
        if took_all and 3 * count >= 2 * history.files_deleted_with(folder, commit):
            return place
    return None


def _renames_out_of(history: History, folder: str, commit: str) -> dict[str, str]:
    """By each file's path below the folder, from its slash on."""
    renames = history.renames_in(commit)
    return {old.removeprefix(folder): new for old, new in renames.items() if old.startswith(f"{folder}/")}


def _scripts(project: Project, history: History, file: Path, bases: list[str], runner: Runner) -> Iterator[Finding]:
    snapshot, calls = project.snapshot, list(calls_in(project.snapshot.text(file), runner))
    manifests = [f"{base}/{runner.manifest}".lstrip("/") for base in bases] if calls else []

    @functools.cache
    def names_in(manifest: str) -> set[str]:
        return runner.names_in(snapshot.text(project.root / manifest))

    def may_hold(manifest: str, name: str) -> bool:
        return name in names_in(manifest) or snapshot.file(project.root / manifest).is_unknown

    for name, span in calls:
        if any(may_hold(manifest, name) for manifest in manifests):
            continue
        tracked = (manifest for manifest in manifests if history.deleted_in(manifest) is not None)
        removals = ((manifest, history.former_names(manifest, runner.names_in).get(name)) for manifest in tracked)
        manifest, commit = next(((manifest, commit) for manifest, commit in removals if commit), ("", ""))
        # The text may mean it to be run in a package, or a Makefile may include it from another.
        others = history.held_with_ending(f"/{runner.manifest}", ".mk") if commit else []
        if commit and not any(may_hold(other, name) for other in others):
            cause = f"the {runner.noun} {name} left {manifest} in commit {commit[:7]}"
            yield _finding(file, span, cause, f"Name a {runner.noun} that is there, or take this out")


def _finding(file: Path, span: Span, cause: str, remedy: str, *repairs: Repair) -> Finding:
    return Finding("stale-reference", file, span, _HEADLINE, cause, remedy, repairs=repairs)
