"""What is every active agent's fixed cost?"""

from collections import Counter
from dataclasses import asdict, dataclass

from lsp_server.agents.agent import Loadout
from lsp_server.api.loadouts import whole_loadout
from lsp_server.api.problems import project_problems
from lsp_server.base.categories import CategoryId
from lsp_server.base.wire import Wire
from lsp_server.project.project import Project
from lsp_server.usage.building import build_report
from lsp_server.usage.missing import missing_in_words


@dataclass(frozen=True, slots=True)
class OverviewParams(Wire):
    folder: str | None = None
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class FixedCost(Wire):
    agent: str
    name: str
    model: str | None
    window: int
    window_assumed: bool
    accuracy: str
    total: int  # of what is known
    built_in: int | None  # its system prompt and tools, with what a style or a hook adds; None while a part is unknown
    mcp_tools: int | None  # None while a server is not measured
    built_in_known: int  # the known part of each
    mcp_tools_known: int
    memory_files: int
    skills: int
    custom_agents: int
    complete: bool  # False: `total` is a floor
    missing: tuple[str, ...]  # what the total leaves out, with the step that measures it


@dataclass(frozen=True, slots=True)
class AgentOverview(FixedCost):
    problems: int


@dataclass(frozen=True, slots=True)
class Overview(Wire):
    agents: tuple[AgentOverview, ...]


def overview(project: Project, params: OverviewParams) -> Overview:
    project = project.only(params.agent)
    counts = Counter(agent for problem in project_problems(project) for agent in problem.agents)
    return Overview(tuple(AgentOverview(**asdict(cost), problems=counts[cost.agent]) for cost in fixed_costs(project)))


def fixed_costs(project: Project) -> list[FixedCost]:
    return [_fixed_cost(project, whole_loadout(project, agent)) for agent in project.agents]


def _fixed_cost(project: Project, loadout: Loadout) -> FixedCost:
    report, agent, model = build_report(loadout, project), loadout.agent, loadout.model

    def known(*categories: CategoryId) -> int:
        return sum(row.tokens or 0 for row in report.categories if row.id in categories)

    def whole(*categories: CategoryId) -> int | None:
        return None if any(each.category_id in categories for each in report.missing) else known(*categories)

    return FixedCost(
        agent=agent.id,
        name=agent.name,
        model=model.name,
        window=model.window,
        window_assumed=model.window_assumed,
        accuracy=model.accuracy,
        total=report.total,
        built_in=whole(CategoryId.SYSTEM_PROMPT, CategoryId.SYSTEM_TOOLS),
        mcp_tools=whole(CategoryId.MCP_TOOLS),
        built_in_known=known(CategoryId.SYSTEM_PROMPT, CategoryId.SYSTEM_TOOLS),
        mcp_tools_known=known(CategoryId.MCP_TOOLS),
        memory_files=known(CategoryId.MEMORY_FILES),
        skills=known(CategoryId.SKILLS),
        custom_agents=known(CategoryId.CUSTOM_AGENTS),
        complete=report.complete,
        missing=tuple(missing_in_words(report.missing)),
    )
