"""Which changes are on offer at one place in a file?"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.sources import Rename
from lsp_server.base.codes import CODES
from lsp_server.base.errors import TareError
from lsp_server.base.wording import listed
from lsp_server.checks.misplaced import misplaced_files
from lsp_server.checks.problem import Problem, merge
from lsp_server.checks.silencing import is_silenced
from lsp_server.fixes.change import is_editable
from lsp_server.fixes.offers import FixKind, Proposal, proposals
from lsp_server.fixes.silencing import Silencer, silencers
from lsp_server.markdown.spans import Span
from lsp_server.project.project import Project
from lsp_server.workspace.saving_order import in_safe_order
from lsp_server.workspace.writing import save


class NewText(NamedTuple):
    path: Path  # with links followed
    text: str | None  # None: the file is deleted
    is_new: bool
    receives: bool  # text may move into it, so it must be on disk before any other file is


class FileFix(NamedTuple):
    title: str  # with its saving
    changes: tuple[NewText, ...]  # in the order in which they are safe to save
    rename: Rename | None = None


class ListedFix(NamedTuple):
    key: str
    title: str
    work_out: Callable[[], FileFix | None]  # slow. None: it would lose text, or change nothing
    problem: Problem | None  # that it ends
    is_refactoring: bool = False
    is_previewed: bool = False  # it moves text or writes another file, so it is more than an edit of a buffer


def fixes_at(project: Project, path: Path, span: Span, marked: Iterable[tuple[str, int]] = ()) -> list[ListedFix]:
    """`marked` are the problems that the editor shows there, each as its code and its offset."""
    fixes = list(_renames(project, path, span))
    for proposal in proposals(project, path, span):
        moves, work_out = proposal.kind is FixKind.REFACTORING, partial(_worked_out, project, proposal)
        fixes.append(ListedFix(proposal.key, proposal.title, work_out, proposal.problem, moves, moves))
    for code, offset in dict(marked).items():
        if code in CODES and code != "file-cost":
            problem = Problem(code, project.snapshot.real(path), Span(offset, offset), (), "")
            for each in silencers(project, problem):
                key, work_out = f"ignore:{code}:{each.key}", partial(_silenced, project, each)
                fixes.append(ListedFix(key, each.title, work_out, None, is_previewed=each.path != problem.path))
    return fixes


def save_beside_editor(project: Project, fix: FileFix, open_files: Collection[Path]) -> None:
    """Saves all but the open files that text leaves, where the editor may then save or undo as it likes."""
    on_disk = project.snapshot.reread({})
    saved = [change for change in fix.changes if change.receives or change.path not in open_files]
    for change in saved:
        if on_disk.text(change.path).splitlines() != project.snapshot.text(change.path).splitlines():
            raise TareError(f"Save {project.name(change.path)} first. Nothing was changed.")
    # An undo there would take the text out of that file alone, even once the editor had only reloaded it.
    open_destinations = [change.path for change in saved if change.path in open_files]
    if open_destinations and not all(change.receives for change in fix.changes):
        names = listed(map(project.name, open_destinations))
        raise TareError(f"Close {names} first: an undo there would drop the text that moves. Nothing was changed.")
    save(project.snapshot, {change.path: change.text for change in saved})


def _worked_out(project: Project, proposal: Proposal) -> FileFix | None:
    if not (change := proposal.work_out()):
        return None
    return FileFix(change.title, _in_safe_order(project, change.texts, change.deleted))


def _silenced(project: Project, silencer: Silencer) -> FileFix | None:
    try:
        return FileFix(silencer.title, _in_safe_order(project, {silencer.path: silencer.new_text()}))
    except TareError:  # the settings file is broken, which is a problem of its own
        return None


def _in_safe_order(project: Project, texts: Mapping[Path, str], deleted: Collection[Path] = ()) -> tuple[NewText, ...]:
    new = {path: None if path in deleted else text for path, text in texts.items()}
    order = in_safe_order(project.snapshot, new)
    return tuple(NewText(path, new[path], not project.snapshot.is_file(path), order[path]) for path in order)


def _renames(project: Project, path: Path, span: Span) -> Iterator[ListedFix]:
    """A true rename, not a copy and a deletion: where letter case does not count, those would lose the file."""
    for problem in project.derive(_misplaced):
        is_here = problem.path == path and span.start <= problem.span.end
        if is_here and problem.rename and is_editable(project, path) and not is_silenced(project, problem):
            old, new = map(project.name, problem.rename)
            title = f"Rename {old} to {new}"
            yield ListedFix("rename", title, partial(FileFix, title, (), problem.rename), problem)


def _misplaced(project: Project) -> list[Problem]:
    return merge(project.snapshot, misplaced_files(project))
