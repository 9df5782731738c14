"""Claude Code's custom agents, and the one that the `agent` setting makes it run as."""

import re
from typing import NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude.plugins import enabled_plugins
from lsp_server.agents.claude.settings import folders_of, read_settings
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.dot_claude import AgentSettings
from lsp_server.agents.mechanisms.headers import read_markdown
from lsp_server.agents.mechanisms.listings import last_of_a_name_first
from lsp_server.agents.mechanisms.plugins import plugin_agents
from lsp_server.agents.mechanisms.shapes import Text
from lsp_server.agents.sources import Source
from lsp_server.workspace.config import string, strings

_TOOL = re.compile(r"[^\s,(]+(?:\([^)]*\))?")
_AGENTS = dot_claude.AGENTS._replace(
    shape={"name": str, "description": str},
    names=Text("[^-:][^:]*", "a name that has no colon and does not start with a hyphen"),
)


class MainAgent(NamedTuple):
    source: Source
    fields: AgentSettings


def custom_agents(start: AgentContext) -> list[Source]:
    """Of two with one name, the earlier counts."""
    roots = folders_of(start, "agents", locked=read_settings(start).locks("agents"))
    found: list[Source] = []
    for root, scope in roots:
        found += last_of_a_name_first(read_markdown(start, root, "agent", scope, _AGENTS))
    found += [agent for plugin in enabled_plugins(start) for agent in plugin_agents(start, plugin)]
    return [agent._replace(tools=_tools_label(dot_claude.fields_of(start, agent))) for agent in found]


def main_agent(start: AgentContext) -> MainAgent | None:
    return start.remembered(_main_agent)


def tool_rules(fields: AgentSettings, key: str) -> list[str]:
    """Such as `Read` or `Bash(git diff)`. Empty also stands for all tools."""
    rules = _TOOL.findall(",".join(strings(fields, key)))
    return [] if "*" in rules else rules


def _main_agent(start: AgentContext) -> MainAgent | None:
    name = string(read_settings(start).values, "agent")
    for plugin in reversed(enabled_plugins(start)):
        own = start.settings(plugin.folder / "settings.json")
        name = name or string(own, "agent") or string(plugin.manifest, "settings", "agent")
    if not name or read_settings(start).bare_mode:
        return None
    agents = [agent for agent in custom_agents(start) if agent.state == "listed"]
    named = [agent for agent in agents if agent.name == name] or [a for a in agents if a.name.endswith(f":{name}")]
    return MainAgent(named[0], dot_claude.fields_of(start, named[0])) if named else None


def _tools_label(fields: AgentSettings) -> str:
    allowed, denied = tool_rules(fields, "tools"), tool_rules(fields, "disallowedTools")
    if allowed:
        return ", ".join(tool for tool in allowed if tool not in denied) or "None"
    return f"All tools except {', '.join(denied)}" if denied else ""
