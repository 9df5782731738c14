"""A project against an earlier commit: what changed in cost, and which problems are new or worse."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent import Agent
from lsp_server.checks.problem import Problem
from lsp_server.checks.run import find_problems
from lsp_server.project import Project
from lsp_server.wire import Wire


@dataclass(frozen=True, slots=True)
class FileChange(Wire):
    path: Path
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class AgentChange(Wire):
    agent: str
    name: str
    before: int
    after: int
    files: tuple[FileChange, ...]


def cost_changes(base: Project, project: Project) -> list[AgentChange]:
    changes = []
    for agent in project.agents:
        before, after = _file_costs(base, agent), _file_costs(project, agent)
        files = [FileChange(path, before[path], after[path]) for path in before | after if before[path] != after[path]]
        files.sort(key=lambda change: -abs(change.after - change.before))
        changes.append(AgentChange(agent.id, agent.name, before.total(), after.total(), tuple(files)))
    return changes


def split_new(base: Project, project: Project, problems: list[Problem]) -> tuple[list[Problem], list[Problem]]:
    """Those of `problems` that are new or have grown, and the rest."""
    earlier: dict[Hashable, list[int]] = {}
    for problem in find_problems(base):
        for identity in _identities(base, problem):
            earlier.setdefault(identity, []).append(problem.tokens)
    new: list[Problem] = []
    old: list[Problem] = []
    for problem in problems:
        sizes = [
            earlier[identity].pop(0) if earlier.get(identity) else -1 for identity in _identities(project, problem)
        ]
        (new if min(sizes) < 0 or problem.tokens > max(sizes) else old).append(problem)
    return new, old


def _file_costs(project: Project, agent: Agent) -> Counter[Path]:
    loadout, costs = project.loadout(agent), Counter[Path]()
    for source in project.own_sources(loadout):
        assert source.real
        costs[source.real] += source.tokens(loadout.model)
    return costs


def _identities(project: Project, problem: Problem) -> list[Hashable]:
    """What makes it the same problem in another commit, where lines have moved."""
    path = None if problem.code in ("memory-too-large", "over-budget") else problem.path
    written = project.snapshot.text(problem.path)[slice(*problem.span)] if problem.code == "import-not-loaded" else ""
    return [(problem.code, path, written, agent) for agent in problem.agents or ("",)]
