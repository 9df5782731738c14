"""The quick fixes of every problem of one code."""

from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.sources import Rename, Repair
from lsp_server.base.wording import listed
from lsp_server.checks.problem import Problem
from lsp_server.checks.reach import compared_agents, differing_folders, section_reach
from lsp_server.checks.run import find_problems
from lsp_server.fixes.budget_plan import fit
from lsp_server.fixes.change import Change, is_editable, is_shared
from lsp_server.fixes.repairs import repaired
from lsp_server.fixes.safe import dropped_repeats
from lsp_server.fixes.sharing import share_source
from lsp_server.markdown.spans import Edit
from lsp_server.project.project import Project


def quick_fixes(project: Project, code: str) -> Iterator[Change]:
    """Each applies after the ones before it."""
    problems = [problem for problem in find_problems(project) if problem.code == code]
    if code == "not-shared":  # also without `same-for`, for the differences that `tare compare` shows
        for folder in differing_folders(project, section_reach(project, compared_agents(project))):
            if change := share_source(project, folder, whole=True):
                project = change.after
                yield change
    elif problems and code in ("truncated", "over-budget"):
        yield from filter(None, [fit(project).change])
    elif problems and code == "sent-twice":
        yield from dropped_repeats(project)
    else:
        yield from _repairs(project, problems)


def renames(project: Project, code: str) -> list[Rename]:
    """Those that do not get in each other's way, and take no file into or out of version control."""
    by_new: dict[Path, Rename] = {}
    for problem in find_problems(project):
        if problem.code == code and problem.rename and is_editable(project, problem.path):
            old, new = problem.rename
            if is_shared(project, old) == is_shared(project, new):
                by_new.setdefault(new, problem.rename)
    return list(by_new.values())


def _repairs(project: Project, problems: list[Problem]) -> Iterator[Change]:
    """One change for each file, so that the project is loaded again once a file and not once a problem."""
    by_file: dict[Path, list[Problem]] = {}
    for problem in problems:
        if problem.repairs:
            by_file.setdefault(project.snapshot.real(problem.repairs[0].path), []).append(problem)
    for path, its_own in by_file.items():
        edits: list[Edit] = []
        for edit in sorted({edit for problem in its_own for edit in problem.repairs[0].edits}):
            if not edits or edit.start >= edits[-1].end:
                edits.append(edit)
        titles = listed(dict.fromkeys(problem.repairs[0].title for problem in its_own), most=3)
        if change := repaired(project, its_own[0], Repair(f"{project.name(path)}: {titles}", path, tuple(edits))):
            project = change.after
            yield change
