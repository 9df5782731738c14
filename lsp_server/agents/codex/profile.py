"""Codex's model, and what it sends of its own."""

from collections.abc import Mapping
from typing import Any

from lsp_server.agents.agent import Profile
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.codex.plugins import enabled_keys, plugins
from lsp_server.agents.codex.settings import settings, settings_folders
from lsp_server.workspace.config import dig, number, string

DEFAULT_MODEL = "gpt-6.3-astra"
UNKNOWN = ""  # any model that is not in its catalogue
BUILT_IN_SKILL_TOKENS = {False: 173, True: 481}  # with the listing's own words, by whether descriptions are on

_CATALOGUE = ("gpt-6", "gpt-5.5", "gpt-5.6", "gpt-daybreak")
_WINDOWS = {
    "gpt-6.2-sol": 500_000,
    "gpt-6.1-sol": 500_000,
    "gpt-6.1-terra": 500_000,
    "gpt-daybreak-red-latest": 372_000,
}
_OWN_TOKENS = {  # prompt, tools, other preamble
    DEFAULT_MODEL: (3_471, 4_817, 1_872),
    "gpt-5.5": (4_397, 1_056, 1_916),
    UNKNOWN: (3_523, 3_456, 1_361),
}
_SAVED_WHEN_FALSE = {  # of the preamble and of the tools
    "agents.enabled": {DEFAULT_MODEL: (520, 1_055), "gpt-5.5": (15, 56), UNKNOWN: (0, 1_896)},
    "features.shell_tool": {DEFAULT_MODEL: (0, 758), "gpt-5.5": (0, 500), UNKNOWN: (0, 500)},
    "features.view_image": {DEFAULT_MODEL: (0, 101), "gpt-5.5": (0, 75), UNKNOWN: (0, 75)},
    "include_permissions_instructions": dict.fromkeys(_OWN_TOKENS, (845, 0)),
    "include_environment_context": dict.fromkeys(_OWN_TOKENS, (273, 0)),
}
_PLUGIN_GUIDE_TOKENS = {"gpt-5.5": 220}


def profile(start: AgentContext) -> Profile:
    chosen = settings(start)
    model = start.model or string(chosen, "model") or DEFAULT_MODEL
    window = _WINDOWS.get(model, 272_000) if in_catalogue(model) or model.startswith("gpt-5") else None
    limit = number(chosen, "model_auto_compact_token_limit")
    unmeasured = Profile(
        model,
        int(number(chosen, "model_context_window") or 0) or window,
        buffer=lambda window: max(window // 10, window - int(limit or window)),
        plugins=tuple(key.partition("@")[0] for key in enabled_keys(chosen)),
        settings_files=tuple(folder / "config.toml" for folder, _ in settings_folders(start)),
    )
    measured = model if in_catalogue(model) else UNKNOWN
    if measured not in _OWN_TOKENS:
        return unmeasured
    prompt, tools, preamble = _OWN_TOKENS[measured]
    if string(chosen, "model_instructions_file") or string(chosen, "instructions"):
        prompt = 0
    if plugins(start):
        preamble += _PLUGIN_GUIDE_TOKENS.get(model, 0)
    for key, savings in _SAVED_WHEN_FALSE.items():
        is_off = not has_subagents(chosen, model) if key == "agents.enabled" else dig(chosen, *key.split(".")) is False
        if is_off:
            preamble, tools = preamble - savings[measured][0], tools - savings[measured][1]
    return unmeasured._replace(system_prompt=prompt + preamble - BUILT_IN_SKILL_TOKENS[False], system_tools=tools)


def in_catalogue(model: str) -> bool:
    return model.startswith(_CATALOGUE)


def defers_subagents(model: str) -> bool:
    """These have its older tools for subagents, which wait behind the search for tools."""
    return model in ("gpt-5.5", "gpt-5.6-luna")


def has_subagents(chosen: Mapping[str, Any], model: str) -> bool:
    has_older_tools = defers_subagents(model) or not in_catalogue(model)
    if has_older_tools and dig(chosen, "features", "multi_agent") is False:
        return False
    return dig(chosen, "agents", "enabled") is not False
