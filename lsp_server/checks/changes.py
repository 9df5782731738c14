"""What a change does to the context: the cost of every request, and what it adds that arrives in other ways."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lsp_server.agents.agent import Agent
from lsp_server.base.categories import CategoryId
from lsp_server.base.secrets import masked_text
from lsp_server.base.wire import Wire
from lsp_server.project.project import Project
from lsp_server.tokens.counting import count_ahead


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


@dataclass(frozen=True, slots=True)
class Addition(Wire):
    """Something new or changed that no budget counts."""

    kind: Literal["hook", "MCP server", "plugin", "scoped rule", "nested file", "prompt"]
    name: str
    tokens: int | None  # once it arrives; None where only running it shows
    agent_names: tuple[str, ...] = ()


def cost_changes(base: Project, project: Project, renamed: Mapping[Path, Path]) -> list[AgentChange]:
    loadouts = (each.loadout(agent, nested=True) for each in (base, project) for agent in project.agents)
    count_ahead(source.own_text for loadout in loadouts for source in loadout.walk())  # `additions` needs the nested
    changes = []
    for agent in project.agents:
        before, after = _file_costs(base, agent, renamed), _file_costs(project, agent, {})
        files = [FileChange(path, before[path], after[path]) for path in before | after if before[path] != after[path]]
        files.sort(key=lambda change: -abs(change.after - change.before))
        changes.append(AgentChange(agent.id, agent.name, before.total(), after.total(), tuple(files)))
    return changes


def additions(base: Project, project: Project, renamed: Mapping[Path, Path]) -> list[Addition]:
    found: dict[tuple[str, str], Addition] = {}
    for agent in project.agents:
        before = dict(_uncounted(base, agent, renamed))
        for identity, now in _uncounted(project, agent, {}):
            if identity not in before or (now.tokens or 0) > (before[identity].tokens or 0):
                known = found.get((now.kind, now.name), now)
                names = tuple(dict.fromkeys([*known.agent_names, agent.name]))
                found[now.kind, now.name] = replace(known, agent_names=names)
    return list(found.values())


def _file_costs(project: Project, agent: Agent, renamed: Mapping[Path, Path]) -> Counter[Path]:
    loadout, costs = project.loadout(agent), Counter[Path]()
    for source in project.own_sources(loadout):
        assert source.real
        costs[renamed.get(source.real, source.real)] += source.tokens(loadout.model)
    return costs


def _uncounted(project: Project, agent: Agent, renamed: Mapping[Path, Path]) -> Iterator[tuple[Hashable, Addition]]:
    """Each with what makes it the same thing in another commit."""
    loadout = project.loadout(agent, nested=True)
    for name in loadout.profile.plugins:
        yield ("plugin", name), Addition("plugin", masked_text(name), None)
    for server in (server for server in loadout.mcp.servers if server.enabled):
        yield ("mcp", server.name, repr(server.entry)), Addition("MCP server", server.name, None)
    for source in loadout.walk():
        if source.hook and source.is_sent:
            yield (source.hook.event, source.hook.command), Addition("hook", source.name, None)
        elif source.real and source.state != "ignored":
            path, size = renamed.get(source.real, source.real), source.size(loadout.model)
            if source.category == CategoryId.SYSTEM_PROMPT:
                yield path, Addition("prompt", project.name(path), size)
            elif source.category == CategoryId.MEMORY_FILES and source.state != "loaded":
                size = size if source.state == "lazy" else loadout.model.count(project.snapshot.text(source.real))
                yield (
                    path,
                    Addition("scoped rule" if source.kind == "rule" else "nested file", project.name(path), size),
                )
