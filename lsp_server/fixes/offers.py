"""The changes on offer at one place in a file. Listing them is quick; working one out loads the project again."""

import enum
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.sources import Link
from lsp_server.checks.problem import Problem
from lsp_server.checks.repeats import sent_passages
from lsp_server.checks.run import find_problems
from lsp_server.file_costs.parts import import_costs
from lsp_server.file_costs.status import FileStatus, file_statuses
from lsp_server.fixes import sharing
from lsp_server.fixes.budget_plan import fit
from lsp_server.fixes.change import Change, can_rearrange, is_editable, is_markdown, priced
from lsp_server.fixes.departure import Departure
from lsp_server.fixes.duplicates import without_repeats
from lsp_server.fixes.memory_files import memory_sources
from lsp_server.fixes.moving import carried_out, move_title, possible_moves
from lsp_server.fixes.pointers import to_pointer
from lsp_server.fixes.repairs import repaired
from lsp_server.fixes.safe import safe_fixes_in
from lsp_server.fixes.whitespace import may_have_spare_whitespace, without_spare_whitespace
from lsp_server.markdown.outline import top_blocks
from lsp_server.markdown.sections import Section, sections
from lsp_server.markdown.spans import Span, line_span
from lsp_server.project.project import Project

_MOST = 20  # sections or imports in one selection
_OF_TWO_SOURCES = ("sent-twice", "not-shared", "shadowed")
_OF_SIZE = ("truncated", "file-too-large", "memory-too-large")
_LONG_TEXT_CHARS = 20_000


class FixKind(enum.StrEnum):
    REPAIR = enum.auto()  # ends one problem
    SAFE = enum.auto()  # needs no one's judgement
    REFACTORING = enum.auto()  # moves text


class Proposal(NamedTuple):
    key: str  # tells it from the others at its place
    kind: FixKind
    title: str
    work_out: Callable[[], Change | None]  # None: on a closer look, it would lose text or change nothing
    problem: Problem | None = None


def proposals(project: Project, path: Path, span: Span) -> Iterator[Proposal]:
    """For the lines that `span` touches. Fixes of a whole file are offered on its first line and on its tables."""
    real, text = project.snapshot.real(path), project.snapshot.text(path)
    lines = Span(line_span(text, span.start).start, line_span(text, span.end).end)
    is_first_line = lines.start == 0

    def touches(start: int, end: int) -> bool:
        return start <= lines.end and end >= lines.start

    found = file_statuses(project, path)
    if not found and path.suffix != ".toml":
        return
    problems = [problem for problem in find_problems(project) if problem.path == real]
    here = [problem for problem in problems if touches(*problem.span)]
    for problem in here:
        yield from _repairs(project, problem)
    cut = next((p for p in problems if p.code in ("truncated", "over-budget") and (p in here or is_first_line)), None)
    is_over = found and is_first_line and any(problem.code == "over-budget" for problem in find_problems(project))
    if cut or is_over:
        title = "Move sections until everything fits"
        yield Proposal("fit", FixKind.REFACTORING, title, lambda: project.derive(fit).change, cut)
    if not found or not can_rearrange(project, real):
        return
    codes = {problem.code for problem in here}
    is_on_size = is_first_line or not codes.isdisjoint(_OF_SIZE)
    is_on_padding = is_on_size or any(touches(table.start, table.end) for table in top_blocks(text, "Table"))
    yield from _tidying(project, real, for_padding=is_on_padding, for_repeats=is_on_size or "sent-twice" in codes)
    if is_first_line or any(problem.code in _OF_TWO_SOURCES for problem in here):
        yield from _sharing(project, path, found, problems, whole=any(p.code == "not-shared" for p in here))
    for cost in [cost for cost in import_costs(found) if touches(*cost.span) and any(cost.tokens.values())][:_MOST]:
        if text[cost.span.start] == "@":
            title = f"Turn the import of {text[cost.span.start + 1 : cost.span.end]} into a pointer"
            work_out = partial(to_pointer, project, path, Link(cost.span, cost.target))
            yield Proposal(f"pointer:{cost.span.start}", FixKind.REFACTORING, title, work_out)
    for section in [section for section in sections(text) if touches(*section.heading) and is_markdown(real)][:_MOST]:
        yield from _moves(project, real, section)


def _repairs(project: Project, problem: Problem) -> Iterator[Proposal]:
    for number, repair in enumerate(problem.repairs):
        if is_editable(project, repair.path):
            key, work_out = f"{problem.code}:{problem.span.start}:{number}", partial(repaired, project, problem, repair)
            yield Proposal(key, FixKind.REPAIR, repair.title, work_out, problem)


def _tidying(project: Project, path: Path, *, for_padding: bool, for_repeats: bool) -> Iterator[Proposal]:
    def work_out() -> Change | None:
        steps: list[Change] = []
        while step := next(safe_fixes_in(steps[-1].after if steps else project, path), None):
            steps.append(step)
        texts = {file: text for step in steps for file, text in step.texts.items()}
        return priced(project, "; ".join(step.what for step in steps), texts)

    if not (for_padding or for_repeats) or not is_markdown(path) or path not in project.loaded_files():
        return
    if (for_padding and _has_padding(project, path)) or (for_repeats and _has_spare_repeats(project, path)):
        yield Proposal("tidy", FixKind.SAFE, f"Remove padding and repeats in {project.name(path)}", work_out)


def _has_spare_repeats(project: Project, path: Path) -> bool:
    """A repeat must stay if another agent has only this copy. That takes longer to see than that there is one."""
    return _has_repeats(project, path) and bool(without_repeats(project, [path]))


def _has_repeats(project: Project, path: Path) -> bool:
    """Whether some agent gets one of its passages from another file too. A short one raises no problem."""
    for agent in project.agents:
        sources = [source for source in memory_sources(project.loadout(agent)) if source.real and source.is_sent]
        others = {each.words for source in sources if source.real != path for each in sent_passages(project, source)}
        own = (each for source in sources if source.real == path for each in sent_passages(project, source))
        if others and any(each.words in others for each in own):
            return True
    return False


def _has_padding(project: Project, path: Path) -> bool:
    """That costs a token. The full test renders the text, so in a long one it has to do that there is padding."""
    text = project.snapshot.text(path)
    if len(text) > _LONG_TEXT_CHARS:
        return may_have_spare_whitespace(text)
    tidy = without_spare_whitespace(text)
    models = (status.loadout.model for status in file_statuses(project, path) if status.is_used)
    return any(model.count(tidy) < model.count(text) for model in models)


def _sharing(
    project: Project, path: Path, found: list[FileStatus], problems: list[Problem], *, whole: bool
) -> Iterator[Proposal]:
    shared, own = path.with_name(sharing.SHARED), path.with_name(sharing.OWN)
    snapshot = project.snapshot
    if path not in (shared, own) or path.parent.name.startswith(".") or not snapshot.is_file(own):
        return
    if snapshot.real(own) != own or snapshot.real(shared) != shared:
        return
    if not snapshot.is_file(shared) and all(status.is_used for status in found):
        return  # there is one source, and its repeats are in other files
    is_one_source = snapshot.is_file(shared) and f"@{sharing.SHARED}" in snapshot.text(own).replace("@./", "@")
    has_problem = any(problem.code in ("sent-twice", "not-shared") for problem in problems)
    if not is_one_source or has_problem or _has_repeats(project, own):
        work_out = partial(sharing.share_source, project, path.parent, whole=whole)
        yield Proposal("share", FixKind.REFACTORING, f"Share one source for {shared.name} and {own.name}", work_out)


def _moves(project: Project, path: Path, section: Section) -> Iterator[Proposal]:
    if leaving := Departure.of(project, path, section):
        for kind, move in possible_moves(leaving).items():
            key = f"{kind}:{section.heading.start}"
            yield Proposal(key, FixKind.REFACTORING, move_title(move), partial(carried_out, move))
