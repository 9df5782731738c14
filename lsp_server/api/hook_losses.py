"""Has an edit made a cut, or passed a budget?"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lsp_server.api.placing import placed
from lsp_server.api.projects import project_at
from lsp_server.checks.problem import Problem
from lsp_server.checks.run import find_problems
from lsp_server.project.project import Project
from lsp_server.tokens.counting import keeping_counts

_TOLD_CODES = ("truncated", "skill-description-cut", "over-budget")


class KnownLosses(NamedTuple):
    """It holds no text of any file."""

    root: str
    keys: list[str]


def new_losses(agent: str, folder: Path, earlier: Mapping[Path, str]) -> list[str]:
    """The cuts and passed budgets that the project has, and would not have with the `earlier` texts of some files."""
    project = _with(agent, _project_of(next(iter(earlier)), folder))
    return _beyond(_all_keys(project.changed(earlier)), project) if _losses(project) else []


def known_losses(agent: str, folder: Path, file: Path) -> KnownLosses:
    """Those of the project of `file`, for `losses_since`."""
    project = _with(agent, _project_of(file, folder))
    return KnownLosses(str(project.root), _all_keys(project))


def losses_since(agent: str, known: KnownLosses) -> list[str]:
    return _beyond(known.keys, _with(agent, project_at(Path(known.root))))


def _beyond(keys: list[str], project: Project) -> list[str]:
    new = [problem for problem in _losses(project) if not _keys(problem).issubset(keys)]
    return [f"{project.name(each.path)}:{each.line}: {each.message}" for each in placed(project, new)]


def _project_of(file: Path, folder: Path) -> Project:
    """From its root. A file outside any repository, such as the user's own, is judged where the agent works."""
    project = project_at(file.parent)
    if project.snapshot.kind(project.root / ".git") == "missing":
        project = project.at(folder)
    return project.at(project.root)


def _with(agent: str, project: Project) -> Project:
    """The agent that edits is active, unless the project's settings say which are."""
    if project.settings.agents or project.agent(agent) in project.agents:
        return project
    return replace(project, agents=(*project.agents, project.agent(agent)))


def _losses(project: Project) -> list[Problem]:
    with keeping_counts():
        return [problem for problem in find_problems(project) if problem.code in _TOLD_CODES]


def _all_keys(project: Project) -> list[str]:
    return sorted(key for problem in _losses(project) for key in _keys(problem))


def _keys(problem: Problem) -> set[str]:
    """A cut that has only moved or grown is the same cut."""
    return {f"{problem.code} {agent} {problem.path}" for agent in problem.agents}
