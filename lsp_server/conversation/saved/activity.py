"""What a conversation carried, called and was billed for: names and counts, never its text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lsp_server.conversation.messages import Message, ToolCall

Offering = Literal["skill", "agent", "tool"]

_LARGEST_COUNT = 10**9
_NAME = re.compile(r"[\w:./ -]{1,200}")
_NAMING_KEYS: dict[str, Offering] = {
    "skill": "skill",
    "skill_name": "skill",
    "subagent_type": "agent",
    "agent_type": "agent",
    "agent_name": "agent",
    "server": "tool",
    "server_name": "tool",
    "serverName": "tool",
    "toolName": "tool",
}
_SKILL_FILE = re.compile(r"([\w.-]{1,99})[/\\]{1,2}SKILL\.md")
_SCRIPTED_TOOL = re.compile(r"\bmcp__[\w-]{1,199}")  # Codex's default model calls tools from a script
_INVOKED = re.compile(r"(?:<command-name>/?|<skill>\s<name>)([\w:.-]{1,99})<")


class Billed(NamedTuple):
    """The input of one request, as its provider counted it."""

    total: int
    cached: int
    written: int  # to the cache

    @classmethod
    def of(cls, usage: Any) -> "Billed":
        """From the usage object of Anthropic, OpenAI, Codex or Gemini CLI. All 0 where there is none."""
        if not isinstance(usage, Mapping):
            return cls(0, 0, 0)

        def count(*keys: str) -> int:
            return next((n for n in map(usage.get, keys) if type(n) is int and 0 < n < _LARGEST_COUNT), 0)

        # Anthropic's input leaves out what the cache served. Everyone else's holds it.
        cached, written = count("cache_read_input_tokens"), count("cache_creation_input_tokens")
        total = count("input_tokens", "prompt_tokens", "input") + cached + written
        return cls(
            total, cached or count("cached_input_tokens", "cached"), written or count("cache_write_input_tokens")
        )


@dataclass(slots=True)
class Requests:
    """The requests to one model. Each is shared out by how its opening, which holds the fixed cost, was billed."""

    count: int = 0
    cached: float = 0
    written: float = 0


@dataclass(slots=True)
class Activity:
    requests: dict[str, Requests] = field(default_factory=dict)  # by model
    called: set[tuple[Offering, str]] = field(default_factory=set)
    offered: dict[Offering, set[str]] = field(default_factory=dict)  # only the kinds that the file lists
    opening: int = 0  # the smallest request, which is little more than the fixed cost

    def add_request(self, model: str, billed: Billed) -> None:
        requests = self.requests.setdefault(model, Requests())
        requests.count += 1
        if billed.total:
            self.opening = min(self.opening or billed.total, billed.total)
            cached = min(1, billed.cached / self.opening)
            requests.cached += cached
            requests.written += min(1 - cached, billed.written / self.opening)

    def add_offer(self, kind: Offering, names: Iterable[Any]) -> None:
        if known := {name for name in names if _is_name(name)}:
            self.offered.setdefault(kind, set()).update(known)

    def add_message(self, message: Message, *, by_user: bool) -> None:
        for call in message.calls:
            self.called.update(use for use in _uses(call) if _is_name(use[1]))
        if message.role == "user" and (by_user or message.text.startswith(("<command-", "<skill>"))):
            self.called.update(("skill", name) for name in _INVOKED.findall(message.text))


def _uses(call: ToolCall) -> Iterable[tuple[Offering, Any]]:
    given = call.input
    yield "tool", call.name
    yield from ((kind, given[key]) for key, kind in _NAMING_KEYS.items() if key in given)
    if "skill" in call.name.lower() or call.name == "SlashCommand":
        yield "skill", str(given.get("name") or given.get("command") or "").lstrip("/").partition(" ")[0]
    if "SKILL.md" in call.arguments:  # Codex has no skill tool: it reads the file
        yield from (("skill", name) for name in _SKILL_FILE.findall(call.arguments))
    if "input" in given:
        yield from (("tool", name) for name in _SCRIPTED_TOOL.findall(call.arguments))


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_NAME.fullmatch(value))
