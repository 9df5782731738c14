"""Codex's rollouts: a list of Responses API items, which a compaction replaces."""

from typing import Any

from lsp_server.conversation.messages import Message, ToolCall, ToolResult, compact_json
from lsp_server.conversation.parsing import parse_message
from lsp_server.sessions.billed import Billed, count_in
from lsp_server.sessions.formats.session_format import (
    MOST_PIECES,
    Author,
    Output,
    Place,
    Record,
    SavedMessage,
    SessionFormat,
    is_wrapped,
    string,
)
from lsp_server.sessions.storage import ORIGINATOR

_REPEATS = ("world_state", "token_usage_record")
_UNREADABLE_ITEMS = ("additional_tools", "reasoning", "compaction", "compaction_summary", "ghost_snapshot")
_START_UP = ("# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<skills_instructions>")
_AGENT_TAGS = ("skill>", "turn_aborted>", "user_shell_command>", "subagent_notification>", "user_action>")
_USABLE_SHARE = 0.95  # of the window: the figure that it saves
OUTPUT_CHARS = 48_000  # it saves a tool's whole output, and sends 12,000 tokens of it at 4 bytes each


class CodexFormat(SessionFormat):
    name = "codex"

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[SavedMessage] = []
        self._earlier: list[SavedMessage] = []  # all up to the last compaction
        self._carried = 0  # how many of the live entries that compaction left
        self._spent: object = None
        self._awaits_title = False
        self._has_replied = False  # since the start or the last compaction
        self._has_reasoned = False  # since the last count

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item", "turn_context") and "payload" in record

    def take(self, record: Record, offset: int) -> str | None:
        kind = string(record.get("type"))
        if kind == "response_item":
            return self._add(record["payload"], (offset, "payload"))
        if kind == "session_meta":
            self._start(record["payload"])
        elif kind == "turn_context":
            self.model = string(record["payload"].get("model")) or self.model
        elif kind == "compacted":
            self._compact(record["payload"], offset)
        elif kind == "event_msg":
            self._follow(record["payload"])
        elif kind not in _REPEATS:
            return kind
        return None

    def _start(self, meta: Record) -> None:
        is_fork = bool(meta.get("history_base"))  # what it inherited has come before; an older fork's comes after
        if is_fork and not self.id:
            self.starts_whole = False
        if is_fork or not self.id:
            self.id, self.folder = string(meta.get("id")), string(meta.get("cwd"))
            self.version = string(meta.get("cli_version"))
            self._awaits_title = meta.get("originator") == ORIGINATOR

    def _add(self, item: Record, place: Place, summary: str | None = None) -> str | None:
        """`summary` is given for the items that a compaction leaves."""
        kind = string(item.get("type"))
        self._has_reasoned |= kind == "reasoning"
        if kind in _UNREADABLE_ITEMS:
            return None
        if kind != "message" and not kind.endswith(("_call", "_output")):
            return kind
        if item.get("role") in ("developer", "system"):
            is_later_hook = not self.has_opening and any(label.startswith("hooks.") for label in labels_of(item))
            if self._has_replied or is_later_hook:  # or else it is its preamble, which is fixed cost
                self.notice(self.message(item, "injected"), "injected")
                self._entries.append(SavedMessage("injected", (place,)))
            return None
        message = self.message(item, "prompt")
        if message == Message("user"):
            return None
        author = _author(item, message, summary or "")
        if author == "injected" and summary is not None and summary in message.text:
            author = "summary"
        self.notice(message, author)
        self._has_replied |= author == "assistant" and summary is None
        last = self._entries[-1] if self._entries else None
        if (
            author == "assistant"
            and last
            and last.author == author
            and not last.reported
            and len(last.places) < MOST_PIECES
        ):
            self._entries[-1] = last._replace(places=(*last.places, place))
        else:
            self._entries.append(SavedMessage(author, (place,), most_chars=OUTPUT_CHARS if message.results else None))
        return None

    def _compact(self, payload: Record, offset: int) -> None:
        self.compactions += 1
        self.has_opening = self._has_replied = False
        self._earlier += self._entries[self._carried :]
        self._replace_history(payload, offset)
        self._earlier += [entry for entry in self._entries if entry.author == "summary" or not self._earlier]
        self._carried = len(self._entries)

    def _replace_history(self, payload: Record, offset: int) -> None:
        if payload.get("replacement_history") is None:  # older versions keep the user's messages and add the summary
            self._entries = [entry for entry in self._entries if entry.author == "prompt"]
            if string(payload.get("message")):
                self._entries.append(SavedMessage("summary", ((offset, "payload", "message"),)))
            return
        self._entries = []
        for index, item in enumerate(payload["replacement_history"]):
            self._add(item, (offset, "payload", "replacement_history", index), string(payload.get("message")))

    def _follow(self, event: Record) -> None:
        if event.get("type") == "user_message" and self._awaits_title:  # which Codex shows in place of the note
            self.title, self._awaits_title = string(event.get("message")), False
        elif event.get("type") == "thread_rolled_back":
            turns = event["num_turns"]
            while turns > 0 and self._entries:
                if self._entries.pop().author == "prompt":
                    turns -= 1
            self._carried = min(self._carried, len(self._entries))
        elif event.get("type") == "token_count" and (info := event.get("info")):
            if usable := count_in(info, "model_context_window"):
                self.window = round(usable / _USABLE_SHARE)
            billed, spent = Billed.of(info.get("last_token_usage")), info.get("total_token_usage")
            if billed.total and (spent is None or spent != self._spent):  # it says a count again when limits change
                self._spent = spent
                self._has_reasoned |= bool(count_in(info["last_token_usage"], "reasoning_output_tokens"))
                self._report(billed)

    def _report(self, billed: Billed) -> None:
        thinks, self._has_reasoned = self._has_reasoned, False
        for place in range(len(self._entries) - 1, max(-1, len(self._entries) - MOST_PIECES), -1):
            if self._entries[place].author == "assistant":
                self._entries[place] = self._entries[place]._replace(
                    reported=billed.total, output=Output(billed.output, thinks)
                )
                return

    def entries(self) -> list[SavedMessage]:
        return list(self._entries)

    def all_entries(self) -> list[SavedMessage]:
        return self._earlier + self._entries[self._carried :]

    @staticmethod
    def message(item: Any, author: Author) -> Message:
        if isinstance(item, str):
            return Message("user", item)
        kind, call_id = item["type"], string(item.get("call_id") or item.get("id"))
        if kind == "message":
            content = item["content"]
            if item["role"] == "user" and isinstance(content, list):
                content = [part for part in content if not string(part.get("text")).startswith(_START_UP)]
            return parse_message({"role": "user" if author == "injected" else item["role"], "content": content})
        if kind.endswith("_call"):
            name = string(item.get("name")) or kind.removesuffix("_call")
            if (server := string(item.get("namespace"))).startswith("mcp__"):
                name = f"{server.removesuffix('__')}__{name}"
            arguments = item.get("arguments") or item.get("input") or item.get("action") or ""
            return Message("assistant", calls=(ToolCall.of(call_id, name, arguments),))
        output = item.get("output", "") if "tools" not in item else compact_json(item["tools"])
        parts = parse_message({"role": "user", "content": output["content"] if isinstance(output, dict) else output})
        return Message("tool", results=(ToolResult(call_id, parts.text, images=parts.images),))


def labels_of(item: Record) -> list[str]:
    """What each block of a message is. Older versions do not say."""
    labels = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds")
    return list(map(string, labels or ()))


def _author(item: Record, message: Message, summary: str) -> Author:
    if message.role != "user":
        return "result" if message.results else "assistant"
    labels = labels_of(item) or ["unknown"]
    if "unknown" not in labels:
        return "prompt" if any(label.startswith("user.") for label in labels) else "injected"
    if message.text.startswith("Warning: apply_patch was requested via "):  # older versions say it as the user
        return "injected"
    return "injected" if is_wrapped(message.text, *_AGENT_TAGS) or (summary and summary in message.text) else "prompt"
