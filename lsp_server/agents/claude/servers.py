"""Claude Code's MCP servers, and the settings that switch them or their tools off."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from lsp_server.agents.agent import McpServer, McpSetup
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude import sizes, tools
from lsp_server.agents.claude.agents import main_agent
from lsp_server.agents.claude.plugins import enabled_plugins
from lsp_server.agents.claude.settings import (
    Settings,
    config_folder,
    managed_folder,
    project_state,
    read_settings,
    state_file,
)
from lsp_server.agents.claude.tools import ToolRules
from lsp_server.agents.claude.validation import is_server
from lsp_server.agents.mechanisms.mcp_settings import servers_in
from lsp_server.agents.mechanisms.plugins import BUNDLE_SUFFIXES, MANIFEST, plugin_servers
from lsp_server.agents.mechanisms.shapes import key_offset
from lsp_server.agents.sources import Scope
from lsp_server.base import limits
from lsp_server.workspace.config import dig, string, strings, table


def mcp(start: AgentContext) -> McpSetup:
    settings, rules = read_settings(start), tools.read_tool_rules(start)
    managed = managed_folder(start) / "managed-mcp.json"
    if start.snapshot.is_file(managed):  # then no other server counts
        servers = list(_switched(start, settings, list(_in_file(start, managed, "managed"))))
    else:
        own = [] if settings.locks("mcp") else _own(start)
        declared = [*own, *_of_plugins(start, settings), *_of_policy(start, settings)]
        servers = [*_switched(start, settings, declared), *_bundles(start)]
    if settings.bare_mode:
        servers = [replace(server, enabled=False) for server in servers]
    return McpSetup(
        tuple(replace(server, denied_tools=_denied_tools(server, rules)) for server in servers),
        tool_name="mcp__{server}__{tool}",
        sends="names" if tools.defers(settings, rules) else "definitions",
        sends_instructions=True,
        description_chars=4_096,
        instruction_chars=4_096,
        servers_wrapper=sizes.MCP_HEADING,
    )


def _in_file(start: AgentContext, path: Path, scope: Scope) -> Iterator[McpServer]:
    if start.settings(path, plain_json=True):
        yield from servers_in(start, path, scope)


def _own(start: AgentContext) -> Iterator[McpServer]:
    """Later ones win."""
    yield from servers_in(start, state_file(start), "user")
    for folder in start.ancestors:
        yield from _in_file(start, folder / ".mcp.json", "project")
    yield from servers_in(start, state_file(start), "local", "projects", start.main_tree.as_posix(), "mcpServers")
    main = main_agent(start)
    if main and main.source.path and not main.source.plugin and isinstance(main.fields.get("mcpServers"), list):
        path = main.source.path
        for name, entry in (pair for item in main.fields["mcpServers"] for pair in table(item).items()):
            if isinstance(entry, Mapping):
                yield McpServer(name, path, _offset(start, path, name), main.source.scope, entry)


def _of_plugins(start: AgentContext, settings: Settings) -> Iterator[McpServer]:
    for plugin in enabled_plugins(start):
        data = config_folder(start) / "plugins/data" / re.sub(r"[^\w-]", "-", plugin.key)
        variables = {
            "CLAUDE_PLUGIN_ROOT": str(plugin.folder),
            "CLAUDE_PLUGIN_DATA": str(data),
            "CLAUDE_PROJECT_DIR": str(start.folder),
        }
        options = {name: dig(option, "default") for name, option in table(plugin.manifest, "userConfig").items()}
        options |= table(settings.of_scope("user", "managed"), "pluginConfigs", plugin.key, "options")
        for path, entries in plugin_servers(start, plugin, "mcpServers", ".mcp.json"):
            for name, entry in _with_options(entries, options).items():
                if isinstance(entry, Mapping):
                    full_name, offset = f"plugin:{plugin.name}:{name}", _offset(start, path, name)
                    yield McpServer(full_name, path, offset, "plugin", entry, plugin=plugin.name, variables=variables)


def _of_policy(start: AgentContext, settings: Settings) -> Iterator[McpServer]:
    for path, scope, values in settings.layers:
        if scope == "managed" and values:
            yield from servers_in(start, path, scope, "managedMcpServers")


def _bundles(start: AgentContext) -> Iterator[McpServer]:
    """A bundle has its entry inside an archive, so it stays unmeasured, and the total a floor."""
    for plugin in enabled_plugins(start):
        path = plugin.folder / MANIFEST
        for written in strings(plugin.manifest, "mcpServers"):
            if written.endswith(BUNDLE_SUFFIXES):
                name = f"plugin:{plugin.name}:{Path(written).stem}"
                yield McpServer(name, path, _offset(start, path, name), "plugin", {}, plugin=plugin.name)


def _with_options(entries: Mapping[str, Any], options: Mapping[str, Any]) -> Mapping[str, Any]:
    """With the user's choices for a plugin in place of each `${user_config.NAME}`."""

    def choice(placeholder: re.Match[str]) -> str:
        value = options.get(placeholder[1])
        text = value if isinstance(value, str) else json.dumps(value)
        return "" if value is None else json.dumps(text)[1:-1]

    return table(json.loads(re.sub(r"\$\{user_config\.(\w+)\}", choice, json.dumps(entries))))


def _offset(start: AgentContext, path: Path, name: str) -> int:
    return key_offset(start.snapshot.file(path, limits.SETTINGS_BYTES).text, ("mcpServers", name))


def _switched(start: AgentContext, settings: Settings, declared: list[McpServer]) -> Iterator[McpServer]:
    state = project_state(start)
    refused = {
        _plain(name) for values in (settings.values, state) for name in strings(values, "disabledMcpjsonServers")
    }
    by_name: dict[str, McpServer] = {}
    for server in declared:
        # Claude Code knows no `disabled` or `enabled` in an entry.
        is_refused = server.path.name == ".mcp.json" and not server.plugin and _plain(server.name) in refused
        enabled = is_server(server.entry) and not is_refused
        if enabled or server.name not in by_name:
            by_name[server.name] = replace(server, enabled=enabled)
    running: set[tuple[str, ...]] = set()
    for server in by_name.values():
        is_off = server.name in strings(state, "disabledMcpServers") or not _is_permitted(server, settings)
        is_repeat = bool(server.plugin) and _target(server) in running
        if server.enabled and not is_off and not is_repeat:
            running.add(_target(server))
            yield server
        else:
            yield replace(server, enabled=False)


def _target(server: McpServer) -> tuple[str, ...]:
    """Its address, or its command line."""
    words = strings(server.entry, "url") or [string(server.entry, "command"), *strings(server.entry, "args")]
    for name, value in server.variables.items():
        words = [word.replace(f"${{{name}}}", value) for word in words]
    return tuple(words)


def _is_permitted(server: McpServer, settings: Settings) -> bool:
    denied, managed = settings.get("deniedMcpServers"), settings.of_scope("managed")
    if isinstance(denied, list) and any(_names(rule, server) for rule in denied):
        return False
    allowed = (managed if managed.get("allowManagedMcpServersOnly") is True else settings.values).get(
        "allowedMcpServers"
    )
    if not isinstance(allowed, list):
        return True
    # Once the list holds a command or an address, a name no longer admits a server of that kind.
    exact = [rule for rule in allowed if dig(rule, "serverUrl" if "url" in server.entry else "serverCommand")]
    return any(_names(rule, server) for rule in exact or allowed)


def _names(rule: Any, server: McpServer) -> bool:
    if pattern := string(rule, "serverUrl"):
        return fnmatchcase(string(server.entry, "url"), pattern)
    return string(rule, "serverName") == server.name or tuple(strings(rule, "serverCommand")) == _target(server)


def _denied_tools(server: McpServer, rules: ToolRules) -> tuple[str, ...]:
    whole = f"mcp__{_plain(server.name)}"
    is_named = any(rule == whole or rule.startswith(f"{whole}__") for rule in rules.allowed)
    if whole in rules.denied_tools or (rules.allowed and not is_named):
        return (f"{whole}__*",)
    return tuple(rule for rule in rules.denied_tools if rule.startswith(f"{whole}__") or "*" in rule)


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)
