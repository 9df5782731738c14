"""Which of its own tools, skills and agents Claude Code has, once settings and the main agent have had their say."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude import sizes
from lsp_server.agents.claude.agents import main_agent, tool_rules
from lsp_server.agents.claude.plugins import enabled_plugins
from lsp_server.agents.claude.settings import Settings, read_settings
from lsp_server.agents.mechanisms.plugins import plugin_servers

PLACEHOLDER = "DeferredToolPlaceholder"
_WHOLE_TOOL = re.compile(r"([^()]+)(?:\(\*?\))?")
_AGENT_RULE = re.compile(r"(?:Agent|Task)\((.+)\)")


class ToolRules(NamedTuple):
    denied: tuple[str, ...]  # rules, as permissions spell them
    allowed: tuple[str, ...] = ()  # by the main agent; empty for all

    @property
    def denied_tools(self) -> list[str]:
        """A rule with an argument, such as `Bash(rm *)`, leaves the tool in the request."""
        return [_current_name(whole[1]) for rule in self.denied if (whole := _WHOLE_TOOL.fullmatch(rule))]

    def has(self, tool: str) -> bool:
        if self.allowed and tool not in (_current_name(rule.partition("(")[0]) for rule in self.allowed):
            return False
        return not any(fnmatchcase(tool, pattern) for pattern in self.denied_tools)

    def has_agent(self, name: str) -> bool:
        only = _agent_names(self.allowed)
        return self.has("Agent") and name not in _agent_names(self.denied) and (not only or name in only)


def read_tool_rules(start: AgentContext) -> ToolRules:
    main = main_agent(start)
    fields = main.fields if main else {}
    denied = (*read_settings(start).denied, *tool_rules(fields, "disallowedTools"))
    allowed = tool_rules(fields, "tools")
    if allowed and fields.get("memory"):  # it keeps its notes in files
        allowed += ["Read", "Edit", "Write"]
    return ToolRules(denied, tuple(allowed))


def searches_tools(settings: Settings) -> bool:
    """`auto` defers only past a share of the window, which the built-in tools do not reach."""
    choice = settings.variable("ENABLE_TOOL_SEARCH").lower()
    is_off = choice in ("false", "0", "no", "off") or (choice.startswith("auto") and choice != "auto:0")
    return not is_off and not settings.is_set("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS")


def defers(settings: Settings, rules: ToolRules) -> bool:
    return searches_tools(settings) and rules.has("ToolSearch")


def default_tools(wording: sizes.Wording, *, has_tasks: bool) -> set[str]:
    tools = set(wording.tools) - {"Glob", "Grep", "LSP"}
    return tools if has_tasks else tools - sizes.TASK_TOOLS


def own_tools(start: AgentContext, rules: ToolRules, default: set[str]) -> set[str]:
    settings, tools = read_settings(start), set(default)
    if not rules.has("Bash"):
        tools = tools - {"Monitor"} | {"Glob", "Grep"}
    if settings.is_set("CLAUDE_CODE_ENABLE_TODO_TOOLS"):
        tools |= sizes.TASK_TOOLS
    if settings.is_set("CLAUDE_CODE_DISABLE_CRON"):
        tools -= sizes.CRON_TOOLS
    if not _has_workflows(settings):
        tools.remove("Workflow")
    plugins = enabled_plugins(start)
    if any(servers for plugin in plugins for _, servers in plugin_servers(start, plugin, "lspServers", ".lsp.json")):
        tools.add("LSP")
    tools = {tool for tool in tools if tool == PLACEHOLDER or rules.has(tool)}
    return tools if searches_tools(settings) else tools - {"ToolSearch", PLACEHOLDER}


def lists_skills(settings: Settings, rules: ToolRules) -> bool:
    return rules.has("Skill") and not settings.is_set("CLAUDE_CODE_DISABLE_ATTACHMENTS")


def own_skills(settings: Settings) -> list[str]:
    names = list(sizes.SKILLS)
    if settings.get("disableBundledSkills") is True or settings.is_set("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"):
        names = ["plugin-authoring"]
    gone = {name for name in names if settings.get("skillOverrides", name) in ("off", "user-invocable-only")}
    if not _has_workflows(settings):
        gone.add("workflow-authoring")
    if settings.is_set("CLAUDE_CODE_DISABLE_CRON"):
        gone.add("loop")
    return [name for name in names if name not in gone]


def own_agents(settings: Settings, rules: ToolRules) -> list[str]:
    gone = set()
    if settings.get("disableAgentView") is True:
        gone.add("claude")
    if settings.is_set("CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS"):
        gone |= {"Explore", "Plan"}
    return [name for name in sizes.AGENTS if name not in gone and rules.has_agent(name)]


def _has_workflows(settings: Settings) -> bool:
    is_off = settings.get("disableWorkflows") is True or settings.get("enableWorkflows") is False
    return not is_off and not settings.is_set("CLAUDE_CODE_DISABLE_WORKFLOWS")


def _current_name(tool: str) -> str:
    return "Agent" if tool == "Task" else tool


def _agent_names(rules: tuple[str, ...]) -> set[str]:
    return {name.strip() for rule in rules if (named := _AGENT_RULE.fullmatch(rule)) for name in named[1].split(",")}
