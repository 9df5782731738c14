"""What one real first request held, part by part. Light to import."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

PartKind = Literal[
    "prompt",  # the system prompt, and whatever else the agent says of its own: the environment, the date
    "tool",  # a definition that is sent whole, as JSON
    "tool-name",  # the line that stands for a deferred tool
    "instructions",  # named by its path, where the agent sends one
    "skill",
    "agent",
    "style",
    "hook",  # what it printed
    "mcp-instructions",
    "message",  # what the user said, and what came with it
]


@dataclass(frozen=True, slots=True)
class Part:
    """Every character of a request is in the `text` or the `wrapper` of exactly one part."""

    kind: PartKind
    name: str = ""  # of a hook, its command as the agent saves it: it may hold secrets, and may be unknown
    text: str = field(default="", repr=False)  # as sent, unmasked
    wrapper: str = field(default="", repr=False)  # the agent's words around it. A listing's heading has no text
    server: str = ""  # the MCP server that brings it, as `sent_name` spells it
    is_built_in: bool = False  # of a skill or an agent: the request itself shows that the agent brings it
    event: str = ""  # of a hook
    lost_chars: int = 0  # of a hook's output, by the agent's cut
    full_chars: int = 0  # and its length before that cut
    unseen_tokens: int = 0  # in o200k_base tokens, in place of text that was not kept


@dataclass(frozen=True, slots=True)
class Witness:
    version: str  # of the agent
    model: str  # as the agent asked for it
    time: float  # when the request was sent, in seconds since the epoch
    reported: int | None  # the provider's count of the request
    parts: tuple[Part, ...]
    shows: frozenset[PartKind]  # the kinds that it holds whole, so that what it lacks of them was not sent
    path: Path | None = None  # the saved conversation; None for a recorded request
    folder: str = ""  # where the agent was started, if the file's place leaves that open
    default_agent: str = ""  # the custom agent that it ran as
    has_own_prompt: bool = True  # False where a flag or a setting replaced the system prompt
    is_fresh_start: bool = True  # False after /clear or a compaction, when other hooks run
    absent_servers: frozenset[str] = frozenset()  # configured, but not connected at the time
    is_damaged: bool = False  # a line could not be read, so what it lacks may have been sent

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(self.time, UTC).date().isoformat()

    @property
    def style(self) -> str:
        return next((part.name for part in self.of("style") if part.name), "")

    def of(self, *kinds: PartKind) -> Iterator[Part]:
        return (part for part in self.parts if part.kind in kinds)


def digest(text: str) -> str:
    """What is stored in place of a command or a setting, which may hold secrets."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def sent_name(name: str) -> str:
    """Of an MCP server or tool: providers take only letters, digits, `_` and `-`."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def server_of(tool_name: str) -> str:
    """Empty for a tool that is not named `mcp__SERVER__TOOL`."""
    return tool_name.removeprefix("mcp__").partition("__")[0] if tool_name.startswith("mcp__") else ""


def with_heading(kind: PartKind, whole: str, parts: Iterable[Part]) -> list[Part]:
    """`parts`, which stand in `whole` in this order, and one more for all the words between them."""
    found, between, end = [], [], 0
    for part in parts:
        if (start := whole.find(part.wrapper + part.text, end)) >= 0:
            between.append(whole[end:start])
            end = start + len(part.wrapper) + len(part.text)
            found.append(part)
    return [*found, Part(kind, wrapper="".join(between) + whole[end:])]
