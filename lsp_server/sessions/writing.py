"""Saving messages as a new conversation that an agent can resume. No existing file is ever touched."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lsp_server.base.errors import TareError
from lsp_server.base.folders import write_atomically
from lsp_server.conversation.messages import Message, compact_json
from lsp_server.sessions.storage import ORIGINATOR, SLUG_CHARS, FormatName, slug


@dataclass(frozen=True, slots=True)
class NewSession:
    folder: Path  # where it is to be resumed
    version: str  # of the agent, whose format this is
    title: str
    messages: Sequence[Message]  # text only: tool calls are each agent's own
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def timestamp(self) -> str:
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def write_session(format_name: FormatName, root: Path, session: NewSession) -> Path:
    """`root` is where the agent keeps its conversations."""
    if format_name == "claude":
        path, records = _project_folder(root, session.folder) / f"{session.id}.jsonl", _claude_records(session)
    else:
        local = session.time.astimezone()
        path = root / f"{local:%Y/%m/%d}/rollout-{local:%Y-%m-%dT%H-%M-%S}-{session.id}.jsonl"
        records = _codex_records(session)
    # Half a surrogate pair makes Codex drop its line, and providers refuse the request.
    data = "".join(f"{compact_json(record)}\n" for record in records).encode(errors="replace")
    try:
        write_atomically(path, data)
    except OSError as error:
        raise TareError(f"The copy cannot be saved in {path.parent}: {error.strerror}. Nothing was changed.") from None
    return path


def _project_folder(root: Path, folder: Path) -> Path:
    name = slug(folder)
    if len(name) <= SLUG_CHARS:
        return root / name
    # The agent cuts a long name and adds a hash of its own.
    found = list(root.glob(f"{name[:SLUG_CHARS]}*"))
    if len(found) != 1:
        raise TareError(f"The path {folder} is too long for Tare to tell where its conversations go. Try --to codex.")
    return found[0]


def _claude_records(session: NewSession) -> Iterator[dict[str, Any]]:
    parent = None
    for message in session.messages:
        content = message.text if message.role == "user" else [{"type": "text", "text": message.text}]
        record = {
            "type": message.role,
            "uuid": str(uuid.uuid4()),
            "parentUuid": parent,
            "isSidechain": False,
            "sessionId": session.id,
            "cwd": str(session.folder),
            "version": session.version,
            "timestamp": session.timestamp,
            "message": {"role": message.role, "content": content},
        }
        yield record
        parent = record["uuid"]
    yield {"type": "custom-title", "customTitle": session.title, "sessionId": session.id}


def _codex_records(session: NewSession) -> Iterator[dict[str, Any]]:
    def record(kind: str, **payload: Any) -> dict[str, Any]:
        return {"timestamp": session.timestamp, "type": kind, "payload": payload}

    yield record(
        "session_meta",
        id=session.id,
        timestamp=session.timestamp,
        cwd=str(session.folder),
        originator=ORIGINATOR,
        cli_version=session.version,
        source="cli",
    )
    for message in session.messages:
        # The model gets the items, and the user sees the events: there the title stands for a long note.
        if message.role == "user":
            part, event = "input_text", record("event_msg", type="user_message", message=session.title)
        else:
            part, event = "output_text", record("event_msg", type="agent_message", message=message.text)
        yield record("response_item", type="message", role=message.role, content=[{"type": part, "text": message.text}])
        yield event
