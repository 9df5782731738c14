"""What loading yields: the text as sent, with where each part came from."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from lsp_server.base.categories import CategoryId
from lsp_server.markdown.spans import Edit, Span

if TYPE_CHECKING:
    from lsp_server.tokens.models import Model
    from lsp_server.workspace.globs import Globs

# `prompt` is a file that stands in for the agent's system prompt or adds to it, and `hook` what a hook prints.
Kind = Literal[
    "instructions",
    "rule",
    "import",
    "memory",
    "skill",
    "command",
    "agent",
    "prompt",
    "style",
    "hook",
    "mcp-instructions",
]
Scope = Literal["managed", "user", "project", "local", "plugin", "builtin"]
State = Literal["loaded", "listed", "lazy", "ignored"]
Roots = list[tuple[Path, Scope]]

CATEGORIES = (CategoryId.SYSTEM_PROMPT, CategoryId.MEMORY_FILES, CategoryId.SKILLS, CategoryId.CUSTOM_AGENTS)


class Piece(NamedTuple):
    """Text as sent. `start` is its offset in the file, or None where the agent composed it."""

    text: str
    start: int | None = None


class Link(NamedTuple):
    """An import as written, and the file that it names."""

    span: Span
    target: Path


class Hook(NamedTuple):
    """Code that an agent runs before its first request, and whose output it sends."""

    path: Path  # of the file that declares it
    offset: int
    event: str
    command: str  # as written, so it may hold secrets
    label: str = ""  # what saved conversations call it, where that is not the command

    def __repr__(self) -> str:
        return f"Hook({self.path!r}, {self.event!r})"  # never the command


class Repair(NamedTuple):
    """Edits that would remove a finding."""

    title: str
    path: Path
    edits: tuple[Edit, ...]


class Rename(NamedTuple):
    """A move of a file or folder that would remove a finding."""

    old: Path
    new: Path


class Finding(NamedTuple):
    """One agent's view of a problem. It reads: `headline` AGENT: `cause`. `remedy`."""

    code: str
    path: Path
    span: Span
    headline: str
    cause: str
    remedy: str
    at_stake: str = ""  # the text that is lost or wasted
    lost: Span | None = None  # where that text stands in the file
    unless_sent: Path | None = None  # no problem if the agent gets this file's text some other way
    repairs: tuple[Repair, ...] = ()
    rename: Rename | None = None
    is_unknown: bool = False  # the agent may read what Tare cannot, so the total is a floor


class Source(NamedTuple):
    """One appearance of a file in a request. A file that is sent twice appears twice."""

    path: Path | None  # as the agent names it; None for what is not a file
    real: Path | None  # with links followed
    kind: Kind
    scope: Scope
    state: State
    parts: tuple[Piece | Source, ...] = ()  # for a lazy source, what will be sent; imports nest
    name: str = ""  # of a skill, command or agent
    title: str = ""  # the name in its front matter, where the agent goes by the path
    description: str = ""  # as listed
    tools: str = ""  # of a custom agent
    reason: str = ""  # why it is lazy, ignored or cut
    globs: Globs | None = None  # the files that a scoped rule waits for
    links: tuple[Link, ...] = ()
    cut_at: int | None = None  # the offset in the file at which the agent stops reading
    room_bytes: int | None = None  # what its cap leaves once it is loaded
    wrapper_text: str = ""  # what the agent puts around it: a path,
    wrapper_tokens: int = 0  # and words of its own, in o200k_base tokens
    unseen_tokens: int = 0  # built-in text that Tare does not hold, in o200k_base tokens
    plugin: str = ""  # the plugin or extension that brings it
    hook: Hook | None = None  # what prints it; such a source has no path
    size_unknown: bool = False  # it is sent, but only running something shows its text: its size is a floor
    seen_on: str = ""  # the ISO date of the request that its text was taken from
    uncertain: bool = False  # rests on an unverified fact, so it raises no problem
    is_manual: bool = False  # valid, but only the user can invoke it
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of_text(cls, text: str, path: Path | None = None) -> Source:
        """A text as if it were sent whole."""
        return cls(path, path, "instructions", "project", "loaded", (Piece(text, 0),))

    @property
    def category(self) -> CategoryId:
        match self.kind:
            case "instructions" | "rule" | "import" | "memory":
                return CategoryId.MEMORY_FILES
            case "skill" | "command":
                return CategoryId.SKILLS
            case "agent":
                return CategoryId.CUSTOM_AGENTS
            case "prompt" | "style" | "hook":
                return CategoryId.SYSTEM_PROMPT
            case "mcp-instructions":
                return CategoryId.MCP_TOOLS

    @property
    def patterns(self) -> tuple[str, ...]:
        return self.globs.patterns if self.globs else ()

    @property
    def is_sent(self) -> bool:
        return self.state in ("loaded", "listed")

    @property
    def pieces(self) -> list[Piece]:
        return [part for part in self.parts if isinstance(part, Piece)]

    @property
    def own_text(self) -> str:
        """Without its imports."""
        return "".join(piece.text for piece in self.pieces)

    @property
    def sent_text(self) -> str:
        """What every request holds of it and of its imports."""
        parts = (part for part in self.parts if self.is_sent or isinstance(part, Source))
        return "".join(part.sent_text if isinstance(part, Source) else part.text for part in parts)

    def walk(self) -> Iterator[Source]:
        """Itself, then all that it imports."""
        yield self
        for part in self.parts:
            if isinstance(part, Source):
                yield from part.walk()

    def withheld(self, state: Literal["lazy", "ignored"], reason: str) -> Source:
        """Not sent, and neither is what it imports."""
        if self.state == "ignored":
            return self
        parts = tuple(part.withheld(state, reason) if isinstance(part, Source) else part for part in self.parts)
        return self._replace(state=state, reason=reason, parts=parts)

    def unverified(self, what: str) -> Source:
        return self._replace(uncertain=True, reason=self.reason or what)

    def with_findings(self, *findings: Finding) -> Source:
        return self._replace(findings=(*self.findings, *findings)) if findings else self

    def size(self, model: Model) -> int:
        """Its own tokens, whether they are sent now or later."""
        return model.count(self.own_text) + model.from_o200k(self.unseen_tokens)

    def tokens(self, model: Model) -> int:
        """What it costs on every request, without its imports and wrapper."""
        return self.size(model) if self.is_sent else 0

    def wrapper(self, model: Model) -> int:
        return model.count(self.wrapper_text) + model.from_o200k(self.wrapper_tokens) if self.is_sent else 0
