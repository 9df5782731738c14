"""A plugin or extension whose manifest says where its parts are. What the manifest names replaces the usual place."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.agent import McpServer
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.mcp_settings import servers_of
from lsp_server.agents.mechanisms.shapes import SettingsFormat, accepts
from lsp_server.agents.sources import Source
from lsp_server.workspace.config import strings, table

PLAIN_JSON = SettingsFormat(syntax="plain")


class Manifest(NamedTuple):
    plugin: str  # its name
    folder: Path
    path: Path
    fields: Mapping[str, Any]

    def places(self, start: AgentContext, written: Iterable[str]) -> list[Path]:
        """Those that stay inside the plugin."""
        paths = dict.fromkeys(start.path(text, self.folder) for text in written)
        return [path for path in paths if path.is_relative_to(self.folder)]

    def tables(self, start: AgentContext, key: str, *usual: str) -> list[tuple[Path, Mapping[str, Any]]]:
        """The tables that `key` holds or names, else the first of the `usual` files. Each may repeat `key` inside."""
        value = self.fields.get(key)
        found = [(self.path, t) for t in (value if isinstance(value, list) else [value]) if isinstance(t, Mapping)]
        files = self.places(start, strings(self.fields, key))
        if not found and not files:
            files = list(filter(start.snapshot.is_there, self.places(start, usual)))[:1]
        found += [(path, start.settings(path)) for path in files if accepts(start, path, PLAIN_JSON)]
        return [(path, table(content, key) if key in content else content) for path, content in found]

    def servers(self, start: AgentContext, *usual: str) -> Iterator[McpServer]:
        for path, entries in self.tables(start, "mcpServers", *usual):
            yield from (replace(server, plugin=self.plugin) for server in servers_of(start, path, "plugin", entries))

    def brings(self, sources: Iterable[Source]) -> list[Source]:
        """Marked as the plugin's, with all that they import."""
        return [self._marked(source) for source in sources]

    def _marked(self, source: Source) -> Source:
        parts = tuple(self._marked(part) if isinstance(part, Source) else part for part in source.parts)
        return source._replace(plugin=self.plugin, parts=parts)
