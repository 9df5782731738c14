"""A chat as its records leave it. The records are the stored format: a change to one needs a migration."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.base.errors import TareError
from lsp_server.base.wire import from_json, to_json
from lsp_server.chat.choices import ChatChoices
from lsp_server.chat.format_1 import models_shown, upgraded
from lsp_server.chat.store import ChatRecord
from lsp_server.chat.transcript import Point, TranscriptEntry
from lsp_server.conversation.messages import Message


class SentMessage(NamedTuple):
    """`native` is the provider's own form of the message, which is valid only in requests with that `binding`."""

    message: Message
    native: dict[str, Any] | None = None
    binding: str = ""


class Checkpoint(NamedTuple):
    """What a compaction or /clear replaced."""

    entry_id: str  # of the entry that offers the undo
    sent: list[SentMessage]
    replaced_by: int  # how many messages
    entries: dict[str, TranscriptEntry]  # those that /clear hid
    read: list[Path]


@dataclass(slots=True)
class ChatHistory:
    title: str = ""
    entries: dict[str, TranscriptEntry] = field(default_factory=dict)
    sent: list[SentMessage] = field(default_factory=list)  # what the model receives
    read: list[Path] = field(default_factory=list)
    choices: ChatChoices = field(default_factory=ChatChoices)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    growth: list[Point] = field(default_factory=list)
    uncounted_tokens: int = 0  # what the provider counted in the last request beyond Tare's figure
    cached_tokens: int | None = None
    damaged: int = 0
    revision: int = 0  # how often `sent` has changed
    planning_since: int = 0  # the revision
    shown_at: dict[str, int] = field(default_factory=dict)  # the revision, by entry id
    latest_of_view: dict[str, str] = field(default_factory=dict)  # the id of the last card that each command drew
    _streamed: dict[str, list[str]] = field(default_factory=dict)

    @property
    def messages(self) -> tuple[Message, ...]:
        return tuple(each.message for each in self.sent)

    def entry(self, entry_id: str) -> TranscriptEntry:
        """With the text that has been streamed into it."""
        entry = self.entries[entry_id]
        return replace(entry, text=entry.text + "".join(parts)) if (parts := self._streamed.get(entry_id)) else entry

    def apply(self, record: ChatRecord) -> None:
        try:
            self._apply(upgraded(record))
        except (LookupError, TypeError, ValueError, AttributeError, TareError):
            self.damaged += 1

    def _apply(self, record: ChatRecord) -> None:
        if "format" in record:  # the header
            return
        if record["type"] in ("message", "compaction", "clear", "undo", "retry"):
            self.revision += 1
        if record["type"] == "planning" and not self.choices.planning:
            self.planning_since = self.revision
        match record["type"]:
            case "title":
                self.title = self.title or record["title"]
            case "entry":
                entry = _entry(record["entry"])
                if entry.id in self.entries and self.entries[entry.id].status == "queued":
                    del self.entries[entry.id]  # it takes its place after all that it waited for
                self.entries[entry.id], self.shown_at[entry.id] = entry, self.revision
                for host, model in models_shown(entry):
                    if host not in self.choices.models:
                        self.choices.earlier_models[host] = model
                if entry.view:
                    self.latest_of_view[entry.view] = entry.id
                self._streamed.pop(entry.id, None)
            case "delta":
                self._streamed.setdefault(record["id"], []).append(str(record["text"]))
            case "message":
                self.sent.append(_sent(record))
            case "retry":
                if self.sent and self.sent[-1].message.role == "assistant":  # the half of a reply that broke off
                    self.sent = self.sent[:-1]
            case "usage":
                self.uncounted_tokens = max(0, record["input"] - record["counted"])
                self.cached_tokens = record["cached"]
            case "read":
                self.read.append(Path(record["path"]))
            case "size":
                turn = self.growth[-1].turn if self.growth else 0
                if not record["compacted"]:
                    turn += 1
                self.growth.append(Point(turn, record["tokens"], record["compacted"]))
            case "compaction":
                kept = [_sent(each) for each in record["messages"]]
                self.checkpoints.append(Checkpoint(record["entryId"], self.sent, len(kept), {}, []))
                self.sent, self.uncounted_tokens = kept, 0
            case "clear":
                self.checkpoints.append(Checkpoint(record["entryId"], self.sent, 0, self.entries, self.read))
                self.sent, self.entries, self.read, self.growth, self.uncounted_tokens = [], {}, [], [], 0
            case "undo":
                undone = self.checkpoints.pop()
                self.sent = undone.sent + self.sent[undone.replaced_by :]
                self.entries, self.read = undone.entries | self.entries, undone.read + self.read
                if offer := self.entries.get(undone.entry_id):
                    self.entries[offer.id] = replace(offer, actions=())
            case _:
                self.choices.apply(record)


def entry_record(entry: TranscriptEntry) -> ChatRecord:
    return {"type": "entry", "entry": to_json(entry)}


def message_record(message: Message, binding: str = "") -> ChatRecord:
    fields = {
        "text": message.text,
        "calls": [{"id": call.id, "name": call.name, "arguments": call.arguments} for call in message.calls],
        "results": [{"id": each.call_id, "text": each.text, "error": each.is_error} for each in message.results],
        "injected": message.injected,
        "is_summary": message.is_summary,
        **({"native": message.raw, "binding": binding} if binding and message.raw else {}),
    }
    return {"type": "message", "role": message.role, **{name: value for name, value in fields.items() if value}}


def kept_records(kept: tuple[Message, ...], before: list[SentMessage]) -> list[ChatRecord]:
    """A message that a compaction leaves as it was keeps its native form: Gemini refuses a call without it."""
    natives = {each.message: each for each in before if each.native}
    found = (natives.get(message, SentMessage(message)) for message in kept)
    return [message_record(replace(message, raw=native), binding) for message, native, binding in found]


def _sent(record: ChatRecord) -> SentMessage:
    results = record.get("results", ())
    results = [{"call_id": each["id"], "text": each["text"], "is_error": each["error"]} for each in results]
    message = from_json(Message, {**record, "results": results})
    return SentMessage(message, record.get("native"), record.get("binding", ""))


def _entry(data: dict[str, Any]) -> TranscriptEntry:
    try:
        return from_json(TranscriptEntry, data)
    except TareError:  # cards may change between releases, and the text says all that the card does
        return from_json(TranscriptEntry, {**data, "card": None})
