"""The model that Claude Code starts with, and the window that it works in."""

import re
from typing import NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude.agents import main_agent
from lsp_server.agents.claude.settings import Settings, read_settings, state
from lsp_server.workspace.config import number, string

_NEWEST = {
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}
_ALIASES = {"default": "opus", "best": "opus", "opusplan": "sonnet"}
_FAMILY = re.compile(r"claude-(opus|sonnet|haiku|fable)-(\d+)(?:-(\d\d?))?(?!\d)")
_FIGURE = re.compile(r"(\d{1,9})([km]?)")
_LEAST_WINDOW, _SMALL_WINDOW, _WORKING_WINDOW, _LARGE_WINDOW = 100_000, 200_000, 400_000, 1_000_000


class ChosenModel(NamedTuple):
    name: str
    family: str  # the name without a provider's prefix or a date; "" if it is not Claude's
    is_recent: bool  # 4.7 or later
    whole_window: int | None  # whatever auto-compact leaves of it


def chosen_model(start: AgentContext) -> ChosenModel:
    settings, main = read_settings(start), main_agent(start)
    of_agent = string(main.fields, "model") if main and main.fields.get("model") != "inherit" else ""
    written = start.model or settings.variable("ANTHROPIC_MODEL") or of_agent or string(settings.values, "model")
    alias = written.lower().removesuffix("[1m]") or "default"
    is_large = written.lower().endswith("[1m]") or alias == "default"
    if (tier := _ALIASES.get(alias, alias)) in _NEWEST:
        written = settings.variable(f"ANTHROPIC_DEFAULT_{tier.upper()}_MODEL") or _NEWEST[tier]
    name = written.removesuffix("[1m]")
    family = _FAMILY.search(name)
    is_recent = bool(family and (int(family[2]), int(family[3] or 0)) >= (4, 7))
    window = _SMALL_WINDOW if family else _tokens(settings.variable("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    if (is_large or is_recent or name != written) and not settings.is_set("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        window = _LARGE_WINDOW
    return ChosenModel(name, family[0] if family else "", is_recent, window)


def compacts(start: AgentContext) -> bool:
    settings = read_settings(start)
    is_enabled = settings.values.get("autoCompactEnabled", state(start).get("autoCompactEnabled")) is not False
    return is_enabled and not settings.is_set("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")


def working_window(settings: Settings, model: ChosenModel, *, auto_compact: bool) -> int | None:
    asked = _tokens(settings.variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
    window = max(asked, _LEAST_WINDOW) if asked else None
    for keys in (("modelSettings", model.family), ()):
        figure = int(number(settings.values, *keys, "autoCompactWindow") or 0)
        if not window and figure >= _LEAST_WINDOW:  # a smaller one is ignored
            window = figure
    if not window and model.is_recent and auto_compact:
        window = _WORKING_WINDOW
    return min(filter(None, (window, model.whole_window)), default=None)


def _tokens(written: str) -> int | None:
    if not (figure := _FIGURE.fullmatch(written.strip().lower())):
        return None
    return int(figure[1]) * {"": 1, "k": 1_000, "m": 1_000_000}[figure[2]] or None
