"""Copilot CLI's MCP servers."""

from collections.abc import Iterator
from dataclasses import replace

from lsp_server.agents.agent import McpServer, McpSetup
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.copilot.plugins import plugins
from lsp_server.agents.copilot.settings import config_folder, settings
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.workspace.config import strings

_ROOT_VARIABLES = ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT")
_FILES = (".mcp.json", ".github/mcp.json")


def mcp(start: AgentContext) -> McpSetup:
    project = list(filter(start.snapshot.is_there, (start.folder / name for name in _FILES)))[:1]
    disabled = strings(settings(start), "disabledMcpServers")
    servers = last_wins(
        servers_in(start, config_folder(start) / "mcp-config.json", "user"),
        *(servers_in(start, path, "project") for path in project),
        _of_plugins(start),
        off=lambda server: server.name in disabled,
    )
    # Above 30 tools a search tool appears, but the definitions were still seen on the wire.
    return McpSetup(servers, "{server}-{tool}", follows_empty_cursor=True, tool_wrapper=5)


def _of_plugins(start: AgentContext) -> Iterator[McpServer]:
    for manifest in plugins(start):
        variables = dict.fromkeys(_ROOT_VARIABLES, str(manifest.folder))
        in_usual_file = list(manifest._replace(fields={}).servers(start, *_FILES))  # which beats the manifest
        for server in in_usual_file or manifest.servers(start):
            yield replace(server, cwd=manifest.folder, variables=variables)
