"""Cline rewrites one JSON value of messages in Anthropic's shape. Its latest compaction lies beside that."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lsp_server.base.errors import TareError
from lsp_server.conversation.messages import compact_json
from lsp_server.sessions.billed import Billed, WrongCount, count_in
from lsp_server.sessions.exports import rows
from lsp_server.sessions.exports.cline_files import MESSAGES, MOST_BYTES, OLD_MESSAGES, beside, manifest
from lsp_server.sessions.formats.session_format import WRONG_DATA, Record, string

_COUNTS = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")
_OLD_COUNTS = ("tokensIn", "cacheReads", "cacheWrites", "tokensOut")
_TYPED = re.compile(r"\s*<(user_input|task)\b[^>]*>\n?(.*?)\n?</\1>\s*", re.DOTALL)


def export(path: Path) -> list[bytes]:
    if path.stat().st_size > MOST_BYTES:
        raise TareError(f"{path} is one JSON value over the limit of {MOST_BYTES // 2**20} MiB.")
    saved = beside(path, path.name, dict if path.name != OLD_MESSAGES else list)
    messages = saved.get("messages") if isinstance(saved, dict) else saved
    if not isinstance(messages, list):
        raise TareError(f"{path} holds no messages that can be read. Cline may be writing it: try again.")
    about, old_counts = manifest(path), _old_counts(path)
    name = path.parent.name if path.name == OLD_MESSAGES else path.name.removesuffix(MESSAGES)
    compaction = beside(path, f"{name}.compaction.json", dict) or {}
    lines = [rows.heading("cline", id=name, folder=about.get("cwd") or about.get("workspace_root"))]
    for count, message in enumerate(messages, 1):
        try:
            lines.append(_line(message, about.get("model"), old_counts))
            if count == compaction.get("source_message_count"):
                lines.append(_summary(compaction["messages"], messages[:count]))
        except WRONG_DATA:
            lines.append(rows.DAMAGED)
    return lines


def _line(message: Record, model: Any, old_counts: Iterator[Billed]) -> bytes:
    blocks = _blocks(message)
    if message["role"] != "assistant":
        return rows.said("result" if any(block["type"] == "tool_result" for block in blocks) else "prompt", blocks)
    billed = _billed(message.get("metrics"), _COUNTS)
    billed = billed if billed.total else next(old_counts, Billed())
    return rows.replied(blocks, billed, (message.get("modelInfo") or {}).get("id") or model, message.get("ts"))


def _summary(stand_ins: list[Record], replaced: list[Record]) -> bytes:
    """The stand-ins end with those of the latest messages that were kept."""
    pairs = zip(reversed(stand_ins), reversed(replaced), strict=False)
    keeps = next((n for n, (new, old) in enumerate(pairs) if new["content"] != old["content"]), len(stand_ins))
    blocks = (block for message in stand_ins[: len(stand_ins) - keeps] for block in _blocks(message))
    return rows.compacted(
        [{"type": "text", "text": block.get("text") or compact_json(block)} for block in blocks], keeps
    )


def _blocks(message: Record) -> list[Record]:
    content = message["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(map(dict, content))
    for block in blocks:
        if block["type"] == "text" and (typed := _TYPED.fullmatch(block["text"])):
            block["text"] = typed[2]
        elif block["type"] == "tool_result" and not isinstance(output := block.get("content", ""), str):
            is_blocks = isinstance(output, list) and all(isinstance(each, dict) and "type" in each for each in output)
            block["content"] = output if is_blocks else compact_json(output)
    return blocks


def _billed(counts: Any, keys: tuple[str, ...]) -> Billed:
    """The input holds what the cache served. In older versions, with Anthropic's models, it did not."""
    try:
        given, read, written, output = (count_in(counts, key) for key in keys)
    except WrongCount:
        return Billed()
    return Billed(given if given >= read + written else given + read + written, read, written, output=output)


def _old_counts(path: Path) -> Iterator[Billed]:
    """Older versions keep each request's count in the log of what they showed."""
    shown = beside(path, "ui_messages.json", list) if path.name == OLD_MESSAGES else None
    for each in shown or ():
        with contextlib.suppress(*WRONG_DATA):
            if each.get("say") == "api_req_started":
                billed = _billed(json.loads(string(each["text"])), _OLD_COUNTS)
                if billed.total:
                    yield billed
