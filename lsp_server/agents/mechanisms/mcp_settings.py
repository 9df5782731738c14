"""MCP servers as settings files declare them. Nothing is started here."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsp_server.agents.agent import McpServer
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.sources import Scope
from lsp_server.base import limits
from lsp_server.workspace.config import merged, table


def servers_in(start: AgentContext, path: Path, scope: Scope, *keys: str) -> Iterator[McpServer]:
    """The table at `keys`, by default `mcpServers`."""
    keys = keys or ("mcpServers",)
    return servers_of(start, path, scope, table(start.settings(path), *keys), keys)


def servers_of(
    start: AgentContext, path: Path, scope: Scope, entries: Mapping[str, Any], keys: tuple[str, ...] = ()
) -> Iterator[McpServer]:
    """`entries`, which stand at `keys` in the file."""
    text = start.snapshot.file(path, limits.SETTINGS_BYTES).text if entries else ""
    after = 0
    for key in keys:
        after = max(text.find(key, after), after)
    reached = after  # the entries come in the file's order, so each is looked for past the last
    for name, entry in entries.items():
        if isinstance(entry, Mapping):
            key_pattern = re.compile(rf"""(?<![\w-]){re.escape(name)}["']?\s*(?::\s*\{{|=\s*\{{|[\].])""")
            place = key_pattern.search(text, reached) or key_pattern.search(text, after)
            reached = place.end() if place else reached
            yield McpServer(name, path, place.start() if place else after, scope, entry, _is_on(entry))


def layered(*groups: Iterable[McpServer]) -> Iterable[McpServer]:
    """For agents that merge settings key by key, so that a later file may give only a part of an entry."""
    by_name: dict[str, McpServer] = {}
    for server in (server for group in groups for server in group):
        earlier = [by_name[server.name].entry] if server.name in by_name else []
        entry = merged([*earlier, server.entry], join_lists=False)
        by_name[server.name] = replace(server, entry=entry, enabled=_is_on(entry))
    return by_name.values()


def last_wins(
    *groups: Iterable[McpServer], off: Callable[[McpServer], bool] = lambda _: False
) -> tuple[McpServer, ...]:
    by_name = {server.name: server for group in groups for server in group}
    return tuple(replace(server, enabled=False) if off(server) else server for server in by_name.values())


def _is_on(entry: Mapping[str, Any]) -> bool:
    return entry.get("enabled") is not False and entry.get("disabled") is not True
