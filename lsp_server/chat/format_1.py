"""Reading the records of format 1, which went by labels. The tables are frozen: they hold the labels of that time.

Each record shows its own format, since a window that runs an older Tare may add to a chat that a newer one carries on.
"""

import re
from collections.abc import Iterator
from typing import Any

from lsp_server.chat.store import ChatRecord
from lsp_server.chat.transcript import TranscriptEntry

_SWITCHES = {"off Skills": "skill", "off Custom agents": "agent", "off MCP tools": "mcp"}
_CATEGORY_IDS = {
    "System prompt": "system-prompt",
    "System tools": "system-tools",
    "MCP tools": "mcp-tools",
    "MCP tools (deferred)": "deferred-mcp-tools",
    "System tools (deferred)": "deferred-system-tools",
    "Custom agents": "custom-agents",
    "Memory files": "memory-files",
    "Skills": "skills",
    "Messages": "messages",
    "Unexplained": "unexplained",
    "Free space": "free-space",
    "Autocompact buffer": "autocompact-buffer",
    "Compact buffer": "compact-buffer",
}


def upgraded(record: ChatRecord) -> ChatRecord:
    """In format 2. A record that is in it already stays as it is."""
    match record:
        case {"type": "choice", "name": str(name), "value": value}:
            return _choice(name, value)
        case {
            "type": "entry",
            "entry": {"card": {"report": {"categories": [{"name": _} as row, *_]} as report} as card},
        }:
            if "id" not in row:
                return record | {"entry": record["entry"] | {"card": {**card, "report": _report(dict(report))}}}
    return record


def models_shown(entry: TranscriptEntry) -> Iterator[tuple[str, str]]:
    """The host and model on a card of /config: the only place where format 1 stored which model was connected."""
    for section in entry.card.sections if entry.card and entry.card.title == "Settings" else ():
        for row in section.rows:
            if row.label == "Model" and (host := re.match(r"At (\S+)\. Window", row.detail)):
                yield host[1], row.figure


def _choice(name: str, value: Any) -> ChatRecord:
    label, _, item = name.partition(": ")
    if label in _SWITCHES:
        return {"type": "switch", "item": f"{_SWITCHES[label]}:{item}", "on": not value}
    match name.split(" ", 1):
        case ["agent"]:
            return {"type": "agent", "id": value}
        case ["planning"]:
            return {"type": "planning", "on": value}
        case ["model", host]:
            return {"type": "model", "host": host, "name": value}
        case ["send", path]:
            return {"type": "consent", "path": path, "agreed": value}
        case ["found", tool]:
            return {"type": "found-tool", "name": tool}
    raise ValueError("format 1 has no such choice")


def _report(report: dict[Any, Any]) -> dict[str, Any]:
    def with_ids(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [row | {"categoryId": _CATEGORY_IDS[row["category"]]} for row in rows]

    is_floor = any(row["tokens"] is None or row["label"].startswith("≥") for row in report["categories"])
    return report | {
        "categories": [row | {"id": _CATEGORY_IDS[row["name"]]} for row in report["categories"]],
        "grid": report["grid"] | {"cells": with_ids(report["grid"]["cells"])},
        "sources": with_ids(report["sources"]),
        "details": with_ids(report["details"]),
        "complete": report["reported"] or not is_floor,
    }
