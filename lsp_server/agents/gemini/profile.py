"""Gemini CLI's model, and what it sends of its own."""

from pathlib import Path

from lsp_server.agents.agent import Profile
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.gemini.extensions import excluded_tools, extensions
from lsp_server.agents.gemini.settings import settings, settings_files, variable
from lsp_server.workspace.config import dig, number, string, strings
from lsp_server.workspace.disk import SKIPPED_FOLDERS

DEFAULT_MODEL = "gemini-3.1-pro-preview"
_OWN_TOKENS = {DEFAULT_MODEL: (6_510, 3_096), "gemini-2.5-pro": (5_125, 4_895)}  # prompt, tools
_FIRST_MESSAGE_TOKENS = 165
_SUBAGENT_GUIDE_TOKENS = 770
TOOL_TOKENS = {  # with the default model
    "activate_skill": 147,
    "enter_plan_mode": 58,
    "glob": 225,
    "google_web_search": 138,
    "grep_search": 341,
    "invoke_agent": 156,
    "list_background_processes": 90,
    "list_directory": 185,
    "read_background_output": 182,
    "read_file": 229,
    "replace": 360,
    "run_shell_command": 500,
    "update_topic": 202,
    "web_fetch": 144,
    "write_file": 132,
}


def profile(start: AgentContext) -> Profile:
    chosen = settings(start)
    model = start.model or variable(start, "GEMINI_MODEL") or string(chosen, "model", "name") or DEFAULT_MODEL
    prompt, tools = _OWN_TOKENS.get(model, (None, None))
    off = tools_off(start)
    if tools and off:
        tools = tools - sum(TOOL_TOKENS[name] for name in off) if model == DEFAULT_MODEL else None
    if replacement := prompt_file(start):
        prompt = _SUBAGENT_GUIDE_TOKENS if "${SubAgents}" in start.snapshot.text(replacement) else 0
    elif prompt and "invoke_agent" in off:
        prompt -= _SUBAGENT_GUIDE_TOKENS
    if prompt is not None:
        prompt += _FIRST_MESSAGE_TOKENS
        if dig(chosen, "context", "includeDirectoryTree") is not False:
            prompt += 10 * _tree_entries(start)
    threshold = min(number(chosen, "model", "compressionThreshold") or 0.5, 1)
    return Profile(
        model,
        256_000 if model.startswith("gemma-4") else 1_048_576,
        prompt,
        tools,
        buffer=lambda window: int(window * (1 - threshold)),
        tools_off=off,
        plugins=tuple(extension.plugin for extension in extensions(start)),
        settings_files=tuple(path for path, _ in settings_files(start)),
    )


def prompt_file(start: AgentContext) -> Path | None:
    """The file that replaces its system prompt."""
    written = variable(start, "GEMINI_SYSTEM_MD").strip()
    if written.lower() in ("", "0", "false"):
        return None
    return start.path(".gemini/system.md" if written.lower() in ("1", "true") else written)


def tools_off(start: AgentContext) -> frozenset[str]:
    off = set(excluded_tools(start))
    core = {entry.partition("(")[0] for entry in strings(settings(start), "tools", "core")}
    if core and not any(name.endswith("Tool") for name in core):  # a class's name does not say which tool it is
        off |= TOOL_TOKENS.keys() - core
    if dig(settings(start), "experimental", "enableAgents") is False:
        off.add("invoke_agent")
    return frozenset(off & TOOL_TOKENS.keys())


def _tree_entries(start: AgentContext) -> int:
    """The first message draws the folder tree, up to 200 entries."""
    entries = [start.folder]
    for path in entries:
        if len(entries) > 200:
            break
        entries += [path / name for name in start.snapshot.names(path)[:200] if name not in SKIPPED_FOLDERS]
    return min(len(entries) - 1, 200)
