"""Does the project pass, by itself or against an earlier commit?"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_server.api.placing import PlacedProblem, placed
from lsp_server.base.secrets import masked_text
from lsp_server.base.wire import Wire
from lsp_server.base.wording import plural
from lsp_server.checks.run import find_problems
from lsp_server.checks.stale import history_fault
from lsp_server.project.project import Project, open_project
from lsp_server.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from lsp_server.checks.changes import Addition, AgentChange


@dataclass(frozen=True, slots=True)
class CheckParams(Wire):
    agent: str | None = None
    base: str | None = None
    strict: bool = False


@dataclass(frozen=True, slots=True)
class CheckReport(Wire):
    root: Path
    agents: tuple[str, ...]
    agent_names: tuple[str, ...]
    unchecked: tuple[str, ...]  # whose text only running it shows: "1 hook", "2 MCP servers"
    problems: tuple[PlacedProblem, ...] = ()  # with a base, only those that the change is to blame for
    passed: bool = True
    base: str | None = None
    existing: tuple[PlacedProblem, ...] = ()
    changes: tuple["AgentChange", ...] = ()
    additions: tuple["Addition", ...] = ()
    notes: tuple[str, ...] = ()  # what could not be checked, and why


def check(project: Project, params: CheckParams) -> CheckReport:
    chosen = project.only(params.agent)
    ids, names = tuple(agent.id for agent in chosen.agents), tuple(agent.name for agent in chosen.agents)
    report = CheckReport(project.root, ids, names, _unchecked(chosen))
    if params.base is None:
        report = replace(report, problems=placed(chosen, find_problems(chosen)))
    else:
        report = _against(params.base, project, chosen, report)
    if "stale-reference" not in project.settings.ignore and (fault := history_fault(chosen)):
        report = replace(report, notes=(f"Stale references may be missed. {masked_text(fault)}",))
    return replace(report, passed=not any(params.strict or each.severity == "error" for each in report.problems))


def _against(commit: str, project: Project, chosen: Project, report: CheckReport) -> CheckReport:
    # On use: most checks have no base.
    from lsp_server.checks.baseline import blame
    from lsp_server.checks.changes import additions, cost_changes
    from lsp_server.checks.loosening import loosenings
    from lsp_server.checks.renames import find_renames
    from lsp_server.workspace.revision import Revision

    as_it_was = open_project(Snapshot.of_project(project.root, Revision(project.root, commit)), project.folder)
    # With today's settings, so that adding a budget that is already passed fails nothing.
    base = chosen._replace(snapshot=as_it_was.snapshot, faults=as_it_was.faults)
    renamed = find_renames(base, chosen)
    blamed = blame(base, chosen, renamed)
    losses = (
        replace(problem, severity="error", message=f"This text arrived before the change. {problem.message}")
        for problem in placed(chosen, blamed.losses)
    )
    loosened = placed(project, loosenings(as_it_was, project, renamed))
    return replace(
        report,
        problems=(*loosened, *losses, *placed(chosen, blamed.new)),
        base=commit,
        existing=placed(chosen, blamed.old),
        changes=tuple(cost_changes(base, chosen, renamed)),
        additions=tuple(additions(base, chosen, renamed)),
    )


def _unchecked(project: Project) -> tuple[str, ...]:
    loadouts = [project.loadout(agent) for agent in project.agents]
    hooks = {source.hook for loadout in loadouts for source in loadout.sources if source.hook and source.is_sent}
    servers = {server.name for loadout in loadouts for server in loadout.mcp.servers if server.enabled}
    plugins = {name for loadout in loadouts for name in loadout.profile.plugins}
    kinds = ((hooks, "hook"), (servers, "MCP server"), (plugins, "plugin"))
    return tuple(plural(len(things), noun) for things, noun in kinds if things)
