"""Fixes that need no one's judgement: no agent loses a word, and none pays more."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from lsp_server.agents.registry import AGENTS
from lsp_server.base.wording import listed
from lsp_server.fixes.change import Change, can_rearrange, is_markdown, loadouts_by_folder, loses_words, priced
from lsp_server.fixes.duplicates import without_repeats
from lsp_server.fixes.whitespace import without_spare_whitespace
from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.paths import written_paths
from lsp_server.project.project import Project

_Fix = Callable[[Project, Sequence[Path]], Change | None]


def safe_fixes(project: Project) -> Iterator[Change]:
    """Each applies after the ones before it. Once all are applied, there are no more."""
    return _until_settled(project, (_tidied, _without_repeats))


def dropped_repeats(project: Project) -> Iterator[Change]:
    """Those of the safe fixes that end a `sent-twice`."""
    return _until_settled(project, (_without_repeats,))


def _until_settled(project: Project, fixes: Sequence[_Fix]) -> Iterator[Change]:
    is_settled = False
    while not is_settled:
        is_settled = True
        for fix in fixes:
            for change in _in_bulk(project, fix, _least_read_first(project)):
                yield change
                project, is_settled = change.after, False


def safe_fixes_in(project: Project, path: Path) -> Iterator[Change]:
    """Each applies to the project as it is."""
    for fix in (_tidied, _without_repeats) if path in fixable_files(project) else ():
        if (change := fix(project, [path])) and any(change.savings.values()) and _is_harmless(project, change):
            yield change


def _in_bulk(project: Project, fix: _Fix, paths: Sequence[Path]) -> Iterator[Change]:
    """All files in one change, so that the project is loaded again once. If that does harm, each half by itself."""
    if not (change := fix(project, paths)) or not any(change.savings.values()):
        return
    if _is_harmless(project, change):
        yield change
    elif len(paths := [path for path in paths if path in change.texts]) > 1:
        for half in (paths[: len(paths) // 2], paths[len(paths) // 2 :]):
            for change in _in_bulk(project, fix, half):
                yield change
                project = change.after


def _tidied(project: Project, paths: Sequence[Path]) -> Change | None:
    text = project.snapshot.text
    tidy = {old: new for old in set(map(text, paths)) if (new := without_spare_whitespace(old)) != old}
    # Copies that are kept alike change together: one agent sends equal files only once.
    texts = {file: tidy[text(file)] for file in fixable_files(project) if text(file) in tidy}
    return priced(project, f"Remove padding and spare white space in {listed(map(project.name, texts), most=5)}", texts)


def _without_repeats(project: Project, paths: Sequence[Path]) -> Change | None:
    """A rule that is left with nothing to say is deleted. Any other file keeps its text."""
    texts = without_repeats(project, paths)
    emptied = {path for path, text in texts.items() if not text[body_start(text) :].strip()}
    if kept := emptied - _plain_rules(project) if emptied else set():
        return _without_repeats(project, [path for path in paths if path not in kept])
    what = f"Drop paragraphs that arrive from another file in {listed(map(project.name, texts), most=5)}"
    return priced(project, what, texts | dict.fromkeys(emptied, ""), deleted=tuple(sorted(emptied)))


def _plain_rules(project: Project) -> set[Path]:
    """Those that no import, symbolic link or other instruction leads to."""
    sources = [source for loadout in loadouts_by_folder(project) for source in loadout.walk()]
    named = {source.real for source in sources if source.kind != "rule" or source.path != source.real}
    mentioned = {Path(written).name for source in sources for written in written_paths(source.own_text)}
    return {source.real for source in sources if source.real and source.real.name not in mentioned} - named


def _least_read_first(project: Project) -> list[Path]:
    """Of two copies, the one that fewer agents would read goes, be they active here or not."""
    by_name = [project.root / name for agent in AGENTS.values() for name in agent.files]

    def readers(path: Path) -> int:
        """An imported document may have any number, so it comes last."""
        if path in by_name or project.name(path).startswith("."):
            return by_name.count(path)
        return len(AGENTS)

    latest_first = fixable_files(project)[::-1]
    return sorted(latest_first, key=readers)


def fixable_files(project: Project) -> list[Path]:
    return [path for path in project.loaded_files() if is_markdown(path) and can_rearrange(project, path)]


def _is_harmless(project: Project, change: Change) -> bool:
    pays = any(saving < 0 and agent_id not in change.less_cut for agent_id, saving in change.savings.items())
    return not pays and not loses_words(project, change)
