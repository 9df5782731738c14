"""Which problems a change is to blame for: those that are new since an earlier commit, or worse."""

import functools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lsp_server.agents.registry import AGENTS
from lsp_server.checks.problem import Problem
from lsp_server.checks.received import plain_lines, received_by
from lsp_server.checks.run import find_problems
from lsp_server.project.project import Project
from lsp_server.project.settings import settings_file
from lsp_server.workspace.config import read_config


@dataclass(slots=True)
class Blame:
    losses: list[Problem] = field(default_factory=list)  # of text that used to arrive, is still there, and does not
    new: list[Problem] = field(default_factory=list)  # or grown
    old: list[Problem] = field(default_factory=list)


def blame(base: Project, project: Project, renamed: Mapping[Path, Path]) -> Blame:
    """`renamed` gives today's path of each file of the base that has moved."""
    earlier: dict[Hashable, list[int]] = {}
    for problem in find_problems(base):
        for identity, tokens in _identities(base, problem, renamed.get(problem.path, problem.path)):
            earlier.setdefault(identity, []).append(tokens)

    @functools.cache
    def no_longer_arriving(agent: str) -> set[str]:
        return received_by(base, AGENTS[agent]).lines - received_by(project, AGENTS[agent]).lines

    def is_new(identity: Hashable, tokens: int) -> bool:
        """Each earlier problem excuses one of today's, and the smallest that is large enough does."""
        excuse = min((size for size in earlier.get(identity, ()) if size >= tokens), default=None)
        if excuse is not None:
            earlier[identity].remove(excuse)
        return excuse is None

    found = Blame()
    for problem in find_problems(project):
        grown = [is_new(*each) for each in _identities(project, problem, problem.path)]
        stakes = zip(problem.agents, problem.at_stake, strict=False)
        if any(text and not no_longer_arriving(agent).isdisjoint(plain_lines(text)) for agent, text in stakes):
            found.losses.append(problem)
        elif any(grown) or _hides_settings(project, problem):
            found.new.append(problem)
        else:
            found.old.append(problem)
    return found


def _hides_settings(project: Project, problem: Problem) -> bool:
    """However old that is: with none of Tare's own settings, no budget holds."""
    is_own = problem.path == settings_file(project.snapshot, project.root) and not problem.agents
    return is_own and bool(read_config(project.snapshot, problem.path).fault)


def _identities(project: Project, problem: Problem, path: Path) -> list[tuple[Hashable, int]]:
    """For each agent: what makes it the same problem in another commit, where lines have moved; and its size."""
    if not problem.agents:  # a fault in Tare's own settings
        return [((problem.code, problem.message), 0)]
    place = None if problem.code in ("memory-too-large", "over-budget") else path
    names_its_subject = problem.code in ("import-not-loaded", "stale-reference")
    written = project.snapshot.text(problem.path)[slice(*problem.span)] if names_its_subject else ""
    sizes = zip(problem.agents, problem.tokens_by_agent, strict=True)
    return [((problem.code, place, written, agent), tokens) for agent, tokens in sizes]
