"""After an edit: what the instruction files held before it, and a word if it made a cut or passed a budget."""

import json
import os
import re

from lsp_server.hooks.instruction_files import may_hold_instructions, read_text
from lsp_server.hooks.shell_edits import losses_of_command

TYPE_CHECKING = False  # `typing` takes as long to import as all the rest
if TYPE_CHECKING:
    from typing import Any

_MOST_TOLD = 3
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?((?:(?!\*\*\*).*\n)*)", re.M)


def after_edit(agent: str, event: "Any", program: str) -> str:
    is_command = event.get("tool_name") in ("Bash", "PowerShell")
    losses = losses_of_command(agent, event) if is_command else _losses_of_tool(agent, event)
    if not losses:
        return ""
    lines = ["Tare: since this edit,", *losses[:_MOST_TOLD]]
    if len(losses) > _MOST_TOLD:
        lines.append(f"There are {len(losses) - _MOST_TOLD} more.")
    lines.append(f"`{program} fix --fit` prints a way out. Mend it or tell the user.")
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "\n".join(lines)}})


def earlier_texts(event: "Any") -> dict[str, str]:
    return _before_edit(event) if "file_path" in event["tool_input"] else _before_patch(event)


def _losses_of_tool(agent: str, event: "Any") -> list[str]:
    if not (earlier := earlier_texts(event)):
        return []
    from pathlib import Path

    from lsp_server.api.hook_losses import new_losses

    return new_losses(agent, Path(event["cwd"]), {Path(path): text for path, text in earlier.items()})


def _before_edit(event: "Any") -> dict[str, str]:
    """Of a tool that names one file. A new file held nothing."""
    given, result = event["tool_input"], event.get("tool_response") or {}
    path = os.path.join(event["cwd"], given["file_path"])
    if not may_hold_instructions(path, event["cwd"]):
        return {}
    text, original = read_text(path), result.get("originalFile")
    if original is not None:
        return {path: _with_line_ends_of(text, original)}
    if "old_string" in given:
        old, new = (_with_line_ends_of(text, given[key]) for key in ("old_string", "new_string"))
        return {path: text.replace(new, old, -1 if new and given.get("replace_all") else 1)}
    return {path: ""}


def _before_patch(event: "Any") -> dict[str, str]:
    """Of a patch in the form of `apply_patch`."""
    earlier = {}
    for action, name, moved_to, body in _PATCHED_FILE.findall(event["tool_input"]["command"].replace("\r\n", "\n")):
        path = os.path.join(event["cwd"], (moved_to or name).strip())
        if may_hold_instructions(path, event["cwd"]):
            earlier[path] = "" if action == "Add" or moved_to else _unpatched(read_text(path), body)
    return earlier


def _unpatched(text: str, body: str) -> str:
    """A hunk fits loosely, as to spaces, and one with no old lines goes at the end."""
    lines, at = text.splitlines(keepends=True), 0
    bare, line_end = [line.strip() for line in lines], _with_line_ends_of(text, "\n")
    for hunk in re.split(r"^@@.*\n", body, flags=re.M):
        rows = [row or " " for row in hunk.splitlines()]
        old = [row[1:] + line_end for row in rows if row[0] != "+"]
        new = [row[1:].strip() for row in rows if row[0] != "-"]
        starts = range(at, len(lines) - len(new) + 1)
        for start in starts if old else reversed(starts):
            if bare[start : start + len(new)] == new:
                lines[start : start + len(new)] = old
                bare[start : start + len(new)] = (line.strip() for line in old)
                at = start + len(old) if old else at
                break
    return "".join(lines)


def _with_line_ends_of(text: str, other: str) -> str:
    """Agents report text with LF, and a cap in bytes counts the CR."""
    return other.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else other
