"""The declaration of an agent, and what it loads when started in a folder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.sources import Finding, Scope, Source
from lsp_server.base.categories import CategoryId
from lsp_server.sessions.storage import FormatName, ShorteningTier
from lsp_server.tokens import counting
from lsp_server.tokens.models import Model


class Profile(NamedTuple):
    """The model, and what the agent sends of its own, in o200k_base tokens. None is unknown."""

    model: str | None = None
    window: int | None = None
    system_prompt: int | None = None
    system_tools: int | None = None
    deferred_tools: int | None = None
    auto_compact: bool = True
    buffer: Callable[[int], int] | None = None  # window -> the tokens held back while auto-compact is on
    plugins: tuple[str, ...] = ()  # the names of those that settings switch on, installed or not
    # What decides whether the figures of a saved request still hold.
    style: str = ""  # the output style that is chosen; "" is the default
    default_agent: str = ""  # the custom agent that it runs as
    tool_names: frozenset[str] = frozenset()  # its own, deferred too, as the checked version has them here
    tools_off: frozenset[str] = frozenset()  # those that settings switch off
    settings_files: tuple[Path, ...] = ()  # all that it would read, present or not, but none that it rewrites itself
    seen_on: str = ""  # the ISO date of the request that the figures were taken from,
    seen_version: str = ""  # and the version that sent it


class SeenServer(NamedTuple):
    """What a real request held of an MCP server."""

    instructions: str  # as sent, so after any cut
    tool_names: tuple[str, ...]  # as sent, of the tools that were deferred
    definitions: tuple[tuple[str, str], ...]  # the name and JSON text of each tool that was sent whole
    seen_on: str  # an ISO date
    unseen_tokens: int = 0  # o200k_base tokens on every request, of text that was counted and not kept


@dataclass(frozen=True, slots=True)
class McpServer:
    name: str
    path: Path  # the settings file
    offset: int  # of its name in that file
    scope: Scope
    entry: Mapping[str, Any] = field(repr=False)  # as written, so it may hold secrets
    enabled: bool = True
    plugin: str = ""  # the plugin or extension that brings it
    variables: Mapping[str, str] = field(
        default_factory=dict
    )  # that the agent sets for it, such as the plugin's folder
    cwd: Path | None = None  # where the agent starts it, if not in the project
    denied_tools: tuple[str, ...] = ()  # patterns for the names, as sent, of tools that settings switch off
    seen: SeenServer | None = None


class McpSetup(NamedTuple):
    """An agent's MCP servers, and how it sends their tools."""

    servers: tuple[McpServer, ...] = ()
    tool_name: str = "{server}_{tool}"
    # What stands in a request for a tool: all of it, its name, one line a server, or nothing.
    sends: Literal["definitions", "names", "servers", "nothing"] = "definitions"
    sends_instructions: bool = False
    description_chars: int | None = None  # the rest of a tool's description is cut
    instruction_chars: int | None = None  # and of a server's instructions
    servers_wrapper: int = 0  # o200k_base tokens sent once if any server is on: headings, tools that read resources
    follows_empty_cursor: bool = False  # it asks for another page of tools when `nextCursor` is ""
    tool_wrapper: int = 0  # o200k_base tokens added to each definition
    most_tools: int | None = None


class Layout(NamedTuple):
    """Where a project puts text that this agent is to load on demand."""

    skills: tuple[str, ...] = ()  # the folders that it lists skills from, its own first
    rule: str | None = None  # path of a scoped rule; `{name}` stands for its name
    rule_header: Callable[[list[str]], str] | None = None  # globs -> that rule's front matter lines
    nested: str | None = None  # the file that it adds when it reads in a subfolder


class SessionStore(NamedTuple):
    """Where and how an agent saves its conversations."""

    format: FormatName
    roots: Callable[[AgentContext], list[Path]]
    versions: str = ""  # a pattern for its version numbers, which tell it from another agent with its format
    resume: tuple[str, ...] = ()  # the command that opens one, before its id; empty if Tare writes none
    saves_request: bool = False  # a conversation also holds what was sent before the first message
    shortening: tuple[ShorteningTier, ...] = ()  # of old tool results, which it saves whole


@dataclass(frozen=True, slots=True, eq=False)
class Agent:
    id: str
    name: str
    version: str  # what the declaration was checked against
    evidence: Literal["observed", "source", "docs"]
    traces: tuple[str, ...]  # paths in a project that show the agent is in use
    home_traces: tuple[str, ...]
    files: tuple[str, ...]  # the instruction files and rule folders that a folder may hold for it
    config_folder: Callable[[AgentContext], Path]  # the user's own
    profile: Callable[[AgentContext], Profile]
    memory: Callable[[AgentContext], Iterable[Source]]  # instruction files, rules, imports and the memory index
    listings: Callable[[AgentContext], Iterable[Source]]  # skills, commands and custom agents
    mcp: Callable[[AgentContext], McpSetup]
    preamble: Callable[[AgentContext], Iterable[Source]] = lambda _: ()  # prompt files, a style, hooks' output
    layout: Layout = field(default_factory=Layout)
    sessions: SessionStore | None = None  # None: Tare does not read them
    memory_wrapper: int = 0  # o200k_base tokens, sent once if any memory file is
    starts_anywhere: bool = True  # False for an editor, which starts at the root of its workspace


class Loadout(NamedTuple):
    """All that one agent sends before the first message."""

    agent: Agent
    folder: Path
    model: Model
    profile: Profile
    sources: tuple[Source, ...]  # in request order
    mcp: McpSetup
    findings: tuple[Finding, ...] = ()  # those that belong to no source, such as broken settings

    def walk(self) -> Iterator[Source]:
        for source in self.sources:
            yield from source.walk()

    def declaring_files(self) -> set[Path]:
        """The settings files that name its MCP servers and hooks."""
        return {server.path for server in self.mcp.servers} | {s.hook.path for s in self.sources if s.hook}

    def settings_files(self) -> set[Path]:
        return {*self.declaring_files(), *self.profile.settings_files}

    def unknown_settings(self) -> list[Finding]:
        """On the settings files and folders that Tare could not read whole, though the agent may."""
        return [finding for finding in self.findings if finding.is_unknown]

    def memory_files(self) -> list[Source]:
        """Those that are surely in every request: what the limit on memory is held against."""
        sent = (source for source in self.walk() if source.is_sent and source.path and not source.uncertain)
        return [source for source in sent if source.category == CategoryId.MEMORY_FILES]

    def count_ahead(self) -> None:
        """Before its sources are counted one by one."""
        counting.count_ahead(text for source in self.walk() for text in (source.own_text, source.wrapper_text))

    def tokens(self, category: CategoryId) -> int:
        """Per request, with the agent's wrapper text."""
        sent = [source for source in self.walk() if source.category == category and source.is_sent]
        once = self.agent.memory_wrapper if sent and category == CategoryId.MEMORY_FILES else 0
        return self.model.from_o200k(once) + sum(s.tokens(self.model) + s.wrapper(self.model) for s in sent)
