"""What the agents' own declarations find as they load a project, from every folder that they may start in."""

import functools
from collections.abc import Callable, Iterable, Iterator

from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.sources import Finding
from lsp_server.checks.problem import AgentFinding
from lsp_server.project.project import Project

# A hidden file of which the agent gets this much anyway is a copy, not a loss.
_COPY_SHARE = 0.9


def in_subfolders(
    project: Project, agent: Agent, check: Callable[[Loadout], Iterable[Finding]]
) -> Iterator[AgentFinding]:
    """What `check` finds that holds only for an agent that starts in one of them."""
    for folder in project.working_folders(agent) if agent.starts_anywhere else ():
        there = project.started_in(agent, folder)
        for finding in check(there):
            # Imports and rules are judged from the top; from here most would only seem to lie outside.
            is_local = finding.code in ("truncated", "sent-twice", "unreadable") and finding.path.is_relative_to(folder)
            if is_local or finding.code == "shadowed":
                yield AgentFinding(finding, there, project.name(folder))


def found_on_loading(loadout: Loadout) -> Iterator[Finding]:
    sources = list(loadout.walk())
    reached = {source.real: source for source in sources if source.state in ("loaded", "lazy")}
    imported = {source.real for source in sources if source.kind == "import"}

    @functools.cache
    def sent_lines() -> set[str]:
        return {line.strip() for source in reached.values() for line in source.own_text.splitlines()}

    def arrives_anyway(finding: Finding) -> bool:
        if finding.unless_sent and finding.unless_sent in reached:
            return True
        if finding.code != "shadowed":
            return False
        # Whether an import of it loads is a problem of its own.
        return finding.unless_sent in imported or _is_copy(finding.at_stake, sent_lines())

    yield from loadout.findings
    for source in sources:
        for finding in source.findings:
            if (finding.code == "unreadable" or not source.uncertain) and not arrives_anyway(finding):
                yield finding


def _is_copy(text: str, sent: set[str]) -> bool:
    lines = [line.strip() for line in text.splitlines() if not line.startswith("#")]
    return any(lines) and sum(len(line) for line in lines if line in sent) >= _COPY_SHARE * sum(map(len, lines))
