"""What should someone who opens a project know first?"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from lsp_server.api.overview import AgentOverview, OverviewParams, overview
from lsp_server.api.placing import PlacedProblem, placed
from lsp_server.api.problems import project_problems
from lsp_server.api.unused import UnusedParams, unused_report
from lsp_server.base.wire import Wire
from lsp_server.bill.unused import AgentUnused
from lsp_server.project.project import Project


@dataclass(frozen=True, slots=True)
class AgentTokens(Wire):
    agent_name: str
    tokens: int


@dataclass(frozen=True, slots=True)
class HeavyFile(Wire):
    path: Path
    costs: tuple[AgentTokens, ...]  # the highest first


@dataclass(frozen=True, slots=True)
class ProjectSummary(Wire):
    root: Path
    home: Path
    agents: tuple[AgentOverview, ...]
    files: tuple[HeavyFile, ...]  # the heaviest first
    problems: tuple[PlacedProblem, ...]  # the worst first
    unused: tuple[AgentUnused, ...]


def project_summary(project: Project, params: OverviewParams) -> ProjectSummary:
    project = project.only(params.agent)
    problems = sorted(project_problems(project), key=lambda problem: (problem.severity != "error", -problem.tokens))
    return ProjectSummary(
        root=project.root,
        home=project.snapshot.home,
        agents=overview(project, params).agents,
        files=_heavy_files(project),
        problems=placed(project, problems),
        unused=unused_report(project, UnusedParams()).agents,
    )


def _heavy_files(project: Project) -> tuple[HeavyFile, ...]:
    costs: dict[Path, Counter[str]] = {}
    for loadout in map(project.loadout, project.agents):
        for source in loadout.walk():
            if source.real and source.is_sent:
                costs.setdefault(source.real, Counter())[loadout.agent.id] += source.tokens(loadout.model)
    files = (
        HeavyFile(path, tuple(AgentTokens(project.agent(agent).name, tokens) for agent, tokens in each.most_common()))
        for path, each in costs.items()
    )
    return tuple(sorted(files, key=lambda file: -file.costs[0].tokens))
