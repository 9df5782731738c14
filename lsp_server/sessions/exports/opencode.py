"""An assistant's message of OpenCode is one request, and a tool's part holds both call and result."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lsp_server.base.errors import TareError
from lsp_server.sessions.billed import Billed, WrongCount, count_in
from lsp_server.sessions.exports import rows
from lsp_server.sessions.exports.opencode_database import connected
from lsp_server.sessions.formats.session_format import WRONG_DATA, Record, string


def export(path: Path) -> list[bytes]:
    with connected(path.parent) as database:
        if not (found := database.execute("SELECT * FROM session WHERE id = ?", [path.name]).fetchone()):
            raise TareError(f"{path.parent} has no conversation {path.name}. `tare sessions` lists them.")
        order = "WHERE session_id = ? ORDER BY time_created, id"
        messages = database.execute(f"SELECT id, time_created, data FROM message {order}", [path.name]).fetchall()
        saved_parts = database.execute(f"SELECT message_id, data FROM part {order}", [path.name]).fetchall()
    session = {key: string(value) for key, value in dict(found).items()}
    facts = {"folder": session.get("directory"), "version": session.get("version"), "title": session.get("title")}
    lines, parts = [rows.heading("opencode", id=path.name, **facts)], defaultdict[str, list[Record]](list)
    for name, data in saved_parts:
        try:
            parts[name].append(dict(json.loads(data)))
        except WRONG_DATA:
            lines.append(rows.DAMAGED)
    places: dict[str, int] = {}
    keeps = 0
    for name, created, data in messages:
        places[name] = len(lines)
        try:
            message = json.loads(data)
            if asked := [part for part in parts[name] if part.get("type") == "compaction"]:
                keeps = len(lines) - places.get(string(asked[0].get("tail_start_id")), len(lines))
            else:
                lines += list(_lines(message, parts[name], created, keeps))
        except WRONG_DATA:
            lines.append(rows.DAMAGED)
    return lines


def _lines(message: Record, parts: list[Record], created: int, keeps: int) -> Iterator[bytes]:
    blocks = [block for part in parts if not part.get("ignored") and (block := _block(part))]
    if message["role"] == "user":
        is_typed = any(part.get("type") == "text" and not part.get("synthetic") for part in parts)
        yield rows.said("prompt" if is_typed else "injected", blocks)
        return
    billed = _billed(message.get("tokens") or {})
    created = (message.get("time") or {}).get("created", created)  # which a fork's copy keeps
    if message.get("summary") is True:
        yield rows.replied([], billed, message.get("modelID"), created)
        if not message.get("error") and (texts := [block for block in blocks if block["type"] == "text"]):
            yield rows.compacted(texts, keeps)
        return
    yield rows.replied(blocks, billed, message.get("modelID"), created)
    for part in parts:
        if part.get("type") == "tool" and (state := part["state"]).get("status") in ("completed", "error"):
            text, is_error = string(state.get("output") or state.get("error")), state["status"] == "error"
            result = {"type": "tool_result", "tool_use_id": part["callID"], "content": text, "is_error": is_error}
            yield rows.said("result", [result], is_cleared=bool((state.get("time") or {}).get("compacted")))


def _billed(tokens: Record) -> Billed:
    with contextlib.suppress(WrongCount):
        read, written = count_in(tokens.get("cache"), "read"), count_in(tokens.get("cache"), "write")
        output = count_in(tokens, "output") + count_in(tokens, "reasoning")
        return Billed(count_in(tokens, "input") + read + written, read, written, output=output)
    return Billed()


def _block(part: Record) -> Record | None:
    match part.get("type"):
        case "text":
            return {"type": "text", "text": part["text"]}
        case "reasoning":
            return {"type": "thinking", "thinking": part["text"]}
        case "tool":
            return {"type": "tool_use", "id": part["callID"], "name": part["tool"], "input": part["state"].get("input")}
        case "file" if string(part.get("mime")).startswith("image/"):  # a text file's content is a part of its own
            return {"type": "image"}
    return None
