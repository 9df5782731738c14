"""The size of Claude Code's own prompt and tools under the settings in force."""

from lsp_server.agents.agent import Profile
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude import sizes, tools
from lsp_server.agents.claude.agents import main_agent
from lsp_server.agents.claude.memory import remembers
from lsp_server.agents.claude.models import ChosenModel, chosen_model, compacts, working_window
from lsp_server.agents.claude.preamble import agent_body, chosen_style
from lsp_server.agents.claude.settings import SIMPLE_MODE, Settings, read_settings
from lsp_server.agents.claude.tools import ToolRules
from lsp_server.agents.mechanisms.plugins import enabled_keys
from lsp_server.tokens.models import find_model
from lsp_server.workspace.config import table


def profile(start: AgentContext) -> Profile:
    settings, model, rules = read_settings(start), chosen_model(start), tools.read_tool_rules(start)
    auto_compact, style, main = compacts(start), chosen_style(start), main_agent(start)
    prompt, wording = sizes.PROMPTS.get(model.family, (None, sizes.SHORT))
    default = tools.default_tools(wording, has_tasks=not model.is_recent or model.family == "claude-opus-4-7")
    names = tools.own_tools(start, rules, default)
    unsized = Profile(
        model.name,
        working_window(settings, model, auto_compact=auto_compact),
        auto_compact=auto_compact,
        buffer=lambda _: 33_000,
        style=style.source.name if style else "",
        default_agent=main.source.name if main else "",
        tool_names=frozenset(names - {tools.PLACEHOLDER}),
        tools_off=frozenset(default - names - {tools.PLACEHOLDER}),
        plugins=tuple(key.partition("@")[0] for key in enabled_keys(settings.values)),
        settings_files=tuple(layer.path for layer in settings.layers),
    )
    if settings.bare_mode == SIMPLE_MODE:
        sized = unsized._replace(system_prompt=sizes.SIMPLE_PROMPT, system_tools=sizes.SIMPLE_TOOLS, deferred_tools=0)
        return sized._replace(tool_names=frozenset(), tools_off=frozenset())
    if prompt is None:
        return unsized
    if agent_body(start):
        prompt = wording.frame
    else:
        if not remembers(settings):
            prompt -= wording.memory
        if style and not style.keeps_coding_instructions:
            prompt -= wording.coding
        if not _has_git_instructions(settings):
            prompt -= sizes.GIT_STATUS
    deferred = names & sizes.DEFERRED_TOOLS if tools.defers(settings, rules) else set()
    prompt += _deferred_names(deferred, wording) - _deferred_names(default & sizes.DEFERRED_TOOLS, wording)
    prompt += _reminders_change(settings, rules, wording, model)
    if start.main_tree != start.root:
        prompt += sizes.WORKTREE
    if style:
        prompt += 2 * wording.reminder
    tokens = _tool_sizes(settings, rules, wording, model)
    return unsized._replace(
        system_prompt=prompt,
        system_tools=sum(tokens[name] for name in names - deferred),
        deferred_tools=sum(tokens[name] for name in deferred),
    )


def _deferred_names(names: set[str], wording: sizes.Wording) -> int:
    return sizes.DEFERRED_HEADING + wording.reminder + sizes.DEFERRED_NAME * len(names) if names else 0


def _reminders_change(settings: Settings, rules: ToolRules, wording: sizes.Wording, model: ChosenModel) -> int:
    change = sum(sizes.AGENTS[name] for name in tools.own_agents(settings, rules)) - sum(sizes.AGENTS.values())
    if not rules.has("Agent"):
        change -= sizes.AGENTS_HEADING + wording.reminder + wording.on_agents
    if not tools.lists_skills(settings, rules):
        change -= sizes.SKILLS_HEADING + wording.reminder
    if not (rules.has("Bash") and _has_git_instructions(settings) and _signs_commits(settings)):
        change -= _in_o200k(sizes.ATTRIBUTION, model)
    if settings.get("language"):
        change += sizes.LANGUAGE
    if settings.get("permissions", "defaultMode") == "plan":
        change += sizes.PLAN_MODE
    if rules.has("Bash") and _has_sandbox(settings):
        change += sizes.SANDBOX
        if settings.get("sandbox", "allowUnsandboxedCommands") is not False:
            change += sizes.UNSANDBOXED_COMMANDS
    return change


def _tool_sizes(settings: Settings, rules: ToolRules, wording: sizes.Wording, model: ChosenModel) -> dict[str, int]:
    tokens = {name: _in_o200k(size, model) for name, size in wording.tools.items()}
    if not rules.has("Skill") or "workflow-authoring" not in tools.own_skills(settings):
        tokens["Workflow"] += sizes.WORKFLOW_GUIDE
    if not _has_git_instructions(settings):
        tokens["Bash"] -= wording.git_in_bash
    if _has_sandbox(settings):
        tokens["Bash"] += sizes.SANDBOX_IN_BASH
    if settings.is_set("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"):
        for name, saved in sizes.BACKGROUND_TASKS.items():
            tokens[name] -= saved
    return tokens


def _in_o200k(size: sizes.ClaudeTokens, model: ChosenModel) -> int:
    old, new = size
    return find_model(model.family, window=1).to_o200k(new if model.is_recent else old)


def _has_sandbox(settings: Settings) -> bool:
    """Taken to work: on Linux it needs bubblewrap and socat."""
    return settings.get("sandbox", "enabled") is True


def _has_git_instructions(settings: Settings) -> bool:
    is_off = settings.get("includeGitInstructions") is False
    return not is_off and not settings.is_set("CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS")


def _signs_commits(settings: Settings) -> bool:
    if texts := table(settings.values, "attribution"):
        return (texts.get("commit"), texts.get("pr")) != ("", "")
    return settings.get("attribution") is not False and settings.get("includeCoAuthoredBy") is not False
