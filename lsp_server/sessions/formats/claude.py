"""Claude Code's files, and Verboo Code's and Qoder's, which share the format: a tree of records linked by parent."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lsp_server.conversation.messages import Message
from lsp_server.sessions.billed import Billed
from lsp_server.sessions.formats.claude_rows import PREAMBLE, attached_text, is_subagents, message_of, with_line
from lsp_server.sessions.formats.session_format import (
    MOST_PIECES,
    Author,
    Output,
    Record,
    SavedMessage,
    SessionFormat,
    is_wrapped,
    string,
)

_LINKED = ("user", "assistant", "attachment", "system")
_BOOKKEEPING = re.compile(
    r"api-request.*|agent-\w+|ai-title|atis-latch|attribution-snapshot|call-started|cost-state|custom-title"
    r"|file-history-\w+|last-prompt|mode|permission-mode|pr-link|progress|queue-operation|summary|tag|tools-used"
    r"|worktree-state|result|stream_event|rate_limit_event"
)
# Sent at the start, and again after each compaction. The rows of fixed cost stand for them, but not for later changes.
_LISTINGS = ("skill_listing", "agent_listing_delta", "deferred_tools_delta", "mcp_instructions_delta")
_START_UP = (*PREAMBLE, *_LISTINGS, "instructions", "output_style_instructions", "output_style")
_AGENT_TAGS = ("command-name", "local-command-", "system-reminder", "task-notification", "teammate-", "bash-", "ide_")
_AGENT_OPENINGS = ("[Request interrupted", "Caveat: The messages below")
_NEVER_SHORTENED = ("Agent", "Task", "Skill", "TodoWrite", "ToolSearch", "AskUserQuestion", "ExitPlanMode")


@dataclass(slots=True)
class _Reply:
    """Each block of a reply has a line of its own, which repeats its usage. Each result hangs from its call's line."""

    offset: int
    entries: tuple[SavedMessage, ...]  # the reply, then its results


@dataclass(slots=True)
class _Node:
    offset: int
    parent: int | None
    previous: int | None  # in the file: it stands in for a parent whose line is damaged
    # Who wrote it, or the reply that it is a line or a result of. None: nothing of it is sent.
    source: Author | Literal["boundary"] | _Reply | None


class _Preserved(NamedTuple):
    """Messages from before a boundary that stay, after the record `anchor`."""

    anchor: int
    keys: list[int]


class ClaudeFormat(SessionFormat):
    name = "claude"

    def __init__(self) -> None:
        super().__init__()
        self._nodes: dict[int, _Node] = {}
        self._leaf: int | None = None
        self._is_subagent = False
        self._preserved: dict[int, _Preserved] = {}  # by the offset of their boundary
        self._reply: tuple[object, _Reply] | None = None  # the latest, with its message id
        self._kept_calls: set[str] = set()
        self._has_replied = False  # since the start or the last compaction

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in _LINKED and "uuid" in record

    def take(self, record: Record, offset: int) -> str | None:
        kind = string(record.get("type"))
        if kind in ("custom-title", "ai-title"):
            self.title = string(record.get("customTitle") or record.get("aiTitle")) or self.title
        if "uuid" in record:
            self._link(record, offset, is_leaf=kind in _LINKED)
        elif kind in ("user", "assistant"):
            raise KeyError("uuid")
        return None if kind in _LINKED or _BOOKKEEPING.fullmatch(kind) else kind

    def _link(self, record: Record, offset: int, *, is_leaf: bool) -> None:
        key = _key(record["uuid"])
        if self._leaf is None and is_leaf:
            self._start(record)
        if is_subagents(record) and not self._is_subagent:  # older versions and logs have them among the parent's
            return
        if key in self._nodes:  # written again on a resume
            return
        parent = None if record.get("parentUuid") is None else _key(record["parentUuid"])
        if parent == self._leaf or "parentUuid" not in record:  # the rows of a log follow one another
            parent = self._leaf  # one object for both
        author, reply = self._author(record), None
        if author == "assistant":
            reply = self._add_line(record["message"], offset)
        elif author == "result" or author == "kept result":
            asker = self._nodes.get(parent or 0)
            if asker and isinstance(asker.source, _Reply) and len(asker.source.entries) < MOST_PIECES:
                reply = asker.source
                reply.entries += (SavedMessage(author, (offset,)),)
        elif author == "prompt":
            self._reply = None
        elif author == "boundary":
            self.compactions += 1
            self.has_opening = self.has_opening and not self._has_replied
            self._reply, self._has_replied = None, False
            self._preserve(offset, record.get("compactMetadata") or {})
        previous = None if record.get("isCompactSummary") else self._leaf
        self._nodes[key] = _Node(offset, parent, previous, reply or author)
        if is_leaf:
            self._leaf = key

    def _start(self, record: Record) -> None:
        self.id, self.folder = string(record.get("sessionId") or record.get("session_id")), string(record.get("cwd"))
        self.starts_whole = record.get("parentUuid", "unsaid") is None
        self._is_subagent = bool(record.get("isSidechain"))
        self.version = string(record.get("version") or record.get("claude_code_version"))

    def _author(self, record: Record) -> Author | Literal["boundary"] | None:
        kind = record.get("type")
        if kind == "system":
            return "boundary" if record.get("subtype") == "compact_boundary" else None
        if kind == "attachment":
            return self._attachment_author(record)
        if kind not in _LINKED or record.get("isApiErrorMessage"):
            return None
        message, author = self.message(record, "prompt"), _message_author(record)
        self._kept_calls.update(call.id for call in message.calls if call.name in _NEVER_SHORTENED)
        if message.results:
            author = "kept result" if message.results[0].call_id in self._kept_calls else "result"
        elif author == "prompt" and (
            is_wrapped(message.text, *_AGENT_TAGS) or message.text.startswith(_AGENT_OPENINGS)
        ):
            author = "injected"
        self.notice(message, author)
        return author

    def _attachment_author(self, record: Record) -> Author | None:
        attachment = record["attachment"]
        kind = string(attachment.get("type"))
        is_start_up = kind in _START_UP and attachment.get("isInitial") is not False
        is_first_hook = kind.startswith("hook_") and self.has_opening
        if ((is_start_up or is_first_hook) and not self._has_replied) or not attached_text(record):
            return None
        return "prompt" if kind == "queued_command" and attachment.get("commandMode") == "prompt" else "injected"

    def _add_line(self, message: Record, offset: int) -> _Reply:
        name, reply = self._reply or (None, None)
        if not reply or name is None or name != message.get("id") or len(reply.entries[0].places) == MOST_PIECES:
            reply = _Reply(offset, (SavedMessage("assistant", ()),))
            self._reply = (message.get("id"), reply)
        whole = reply.entries[0]
        if (model := string(message.get("model"))) != "<synthetic>":
            self._has_replied = True
            self.model = model or self.model
        whole = whole._replace(
            places=(*whole.places, offset),
            reported=Billed.of_context(message.get("usage")).total or whole.reported,
            output=with_line(whole.output or Output(), message),
        )
        reply.entries = (whole, *reply.entries[1:])
        return reply

    def _preserve(self, boundary: int, metadata: Record) -> None:
        if listed := metadata.get("preservedMessages"):
            keys = list(dict.fromkeys(map(_key, listed["uuids"])))
            self._preserved[boundary] = _Preserved(_key(listed["anchorUuid"]), keys)
        elif segment := metadata.get("preservedSegment"):
            head = _key(segment["headUuid"])
            keys = self._ancestry(_key(segment["tailUuid"]), until=head)
            self._preserved[boundary] = _Preserved(_key(segment["anchorUuid"]), keys if keys[:1] == [head] else [])

    def _ancestry(self, key: int | None, until: int | None = None) -> list[int]:
        """From the last boundary, or from `until`, down to `key`."""
        chain: dict[int, None] = {}
        while key is not None and key not in chain and (node := self._nodes.get(key)):
            chain[key] = None
            if node.source == "boundary" or key == until or node.parent is None:
                break
            is_sound = node.parent in self._nodes and node.parent not in chain  # neither lost nor a loop
            key = node.parent if is_sound else node.previous
        return list(reversed(chain))

    def entries(self) -> list[SavedMessage]:
        keys = self._ancestry(self._leaf)
        start = self._nodes[keys[0]].offset if keys else 0
        if preserved := self._preserved.get(start):
            place = keys.index(preserved.anchor) + 1 if preserved.anchor in keys else 1
            keys[place:place] = [key for key in preserved.keys if key in self._nodes]
        return self._entries_at(keys, stale_before=start if preserved else 0)

    def all_entries(self) -> list[SavedMessage]:
        stretches: list[list[int]] = []  # between compactions, the newest first
        seen: set[int] = set()
        key = self._leaf
        while key not in seen and (keys := [each for each in self._ancestry(key) if each not in seen]):
            stretches.append(keys)
            seen.update(keys)
            first = self._nodes[keys[0]]
            key = first.previous if first.source == "boundary" else None
        return self._entries_at([each for keys in reversed(stretches) for each in keys])

    def _entries_at(self, keys: list[int], stale_before: int = 0) -> list[SavedMessage]:
        entries: list[SavedMessage] = []
        placed = None
        for node in map(self._nodes.__getitem__, keys):
            source = node.source
            if not isinstance(source, _Reply):
                if source is not None and source != "boundary":
                    entries.append(SavedMessage(source, (node.offset,)))
            elif source is not placed:
                # Parallel calls fork the tree, and the chain runs through only one of them. The reply has them all.
                placed, reply = source, source.entries
                # A preserved reply still bears the size of the conversation before it was compacted.
                is_stale = source.offset < stale_before
                entries += (reply[0]._replace(reported=None), *reply[1:]) if is_stale else reply
        return entries

    @staticmethod
    def message(item: Any, author: Author) -> Message:
        return message_of(item)


def _message_author(record: Record) -> Author:
    if record["type"] == "assistant":
        return "assistant"
    if record.get("isCompactSummary"):
        return "summary"
    return "injected" if record.get("isMeta") or record.get("isSynthetic") else "prompt"


def _key(uuid: Any) -> int:
    """A hash of 60 bits, which Python holds in under half the room of the id."""
    return hash(uuid) & (2**60 - 1)
