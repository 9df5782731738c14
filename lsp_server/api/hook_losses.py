"""Has an edit made a cut, or passed a budget?"""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from lsp_server.api.projects import project_at
from lsp_server.base.secrets import masked_text
from lsp_server.checks.loading import found_on_loading, in_subfolders
from lsp_server.checks.problem import AgentFinding, Problem, merge
from lsp_server.checks.silencing import is_silenced
from lsp_server.checks.sizes import over_budget
from lsp_server.markdown.spans import line_number
from lsp_server.project.project import Project
from lsp_server.tokens.counting import keeping_counts

_TOLD_CODES = ("truncated", "skill-description-cut", "over-budget")


class KnownLosses(NamedTuple):
    """It holds no text of any file."""

    root: str
    keys: list[str]


@keeping_counts()
def new_losses(agent: str, folder: Path, earlier: Mapping[Path, str]) -> list[str]:
    """The cuts and passed budgets that the project has, and would not have with the `earlier` texts of some files."""
    project = _with(agent, _project_of(next(iter(earlier)), folder))
    losses = _losses(project)
    return _in_words(project, losses, known=_losses(project.changed(earlier))) if losses else []


@keeping_counts()
def known_losses(agent: str, folder: Path, file: Path) -> KnownLosses:
    """Those of the project of `file`, for `losses_since`."""
    project = _with(agent, _project_of(file, folder))
    return KnownLosses(str(project.root), sorted(_losses(project)))


@keeping_counts()
def losses_since(agent: str, known: KnownLosses) -> list[str]:
    project = _with(agent, project_at(Path(known.root)))
    return _in_words(project, _losses(project), known.keys)


def _in_words(project: Project, losses: dict[str, list[AgentFinding]], known: Collection[str]) -> list[str]:
    """Only the new ones: counting what is lost takes the vocabulary."""
    new = (seen for key, found in losses.items() if key not in known for seen in found)
    lines = []
    for problem in sorted(merge(project.snapshot, new), key=lambda problem: (problem.path, problem.span)):
        line = line_number(project.snapshot.text(problem.path), problem.span.start)
        lines.append(f"{project.name(problem.path)}:{line}: {masked_text(problem.message)}")
    return lines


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
    return project._replace(agents=(*project.agents, project.agent(agent)))


def _losses(project: Project) -> dict[str, list[AgentFinding]]:
    """By a key that stays the same for a cut that has only moved or grown."""
    losses: dict[str, list[AgentFinding]] = {}
    for seen in (seen for seen in _findings(project) if seen.finding.code in _TOLD_CODES):
        code, path = seen.finding.code, project.snapshot.real(seen.finding.path)
        if not is_silenced(project, Problem(code, path, seen.finding.span, (), "")):
            losses.setdefault(f"{code} {seen.loadout.agent.id} {path}", []).append(seen)
    return losses


def _findings(project: Project) -> Iterator[AgentFinding]:
    """Without the checks that find no loss: an agent waits for this."""
    for agent in project.agents:
        here = project.loadout(agent)
        yield from (AgentFinding(finding, here) for finding in found_on_loading(here))
        yield from in_subfolders(project, agent, found_on_loading)
    yield from over_budget(project)
