"""The edit tool. The user approves a diff, and that diff is all that happens to the file."""

import asyncio
import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from lsp_server.base.errors import TareError
from lsp_server.base.secrets import MASK, masked_file
from lsp_server.chat.tools.reading import text_file, why_guarded
from lsp_server.chat.tools.tool import PreparedCall, ToolContext, ToolOutcome, tool
from lsp_server.chat.transcript import FileChange
from lsp_server.chat.unsaved import refuse_unsaved
from lsp_server.markdown.spans import line_ending, with_line_feeds
from lsp_server.workspace.snapshot import File, Snapshot
from lsp_server.workspace.writing import save

_DIFF_TEXT = re.compile(r"(?<=^[ +-])(?!-- |\+\+ ).+", re.MULTILINE)  # of the file, after the sign


@dataclass(frozen=True, slots=True)
class FileEdit:
    """Replace `old_text`, which must occur once, with `new_text`. With an empty `old_text`, create the file."""

    path: str
    old_text: str
    new_text: str


def _edit(context: ToolContext, call: FileEdit) -> PreparedCall:
    path, disk = context.locate(call.path), Snapshot.of_machine()
    exists = disk.kind(path) != "missing"
    # Whether a text matches tells of a file's content, so the consent to read it comes first.
    if exists and why_guarded(context, call.path) and path not in context.read:
        raise TareError(f"Read {path} before you edit it.")
    old = text_file(disk, path) if exists or call.old_text else File()
    refuse_unsaved(context.project, [path])
    new = replaced(old.text, call)
    change = FileChange(old.text, new)

    async def write() -> ToolOutcome:
        refuse_unsaved(await asyncio.to_thread(context.host.project, context.project.folder), [path])
        now = Snapshot.of_machine()
        if now.file(path) != old or now.real(path) != path:
            raise TareError("The file changed while the edit waited. Read it again.")
        if exists and not os.access(path, os.W_OK):
            raise TareError("The file is read-only.")
        if not await context.questions.edit_in_buffer(path, change):
            await asyncio.to_thread(save, now, {path: new})
        return ToolOutcome(f"{'Edited' if exists else 'Created'} {context.name(path)}.")

    title = f"{'Edit' if exists else 'Create'} {context.name(path)}"
    diff = stored_diff = _diff(old.text, new, Path(context.name(path)))
    if key_file := context.key_file_name(call.path):
        stored_diff = _DIFF_TEXT.sub(lambda line: masked_file(key_file, line[0]), diff)
    return PreparedCall(title, write, "Allow", diff=diff, stored_diff=stored_diff, path=path, change=change)


def replaced(text: str, call: FileEdit) -> str:
    """The model reads and writes LF. The file keeps its own line endings."""
    old, new = (each.replace("\r\n", "\n") for each in (call.old_text, call.new_text))
    if not old and text:
        raise TareError("The file exists. Give the old_text to replace.")
    found = list(re.finditer(r"(?:\r\n|\r(?!\n)|\n)".join(map(re.escape, old.split("\n"))), text))
    if len(found) != 1:
        cause = f"old_text occurs {len(found)} times, and must occur once."
        if MASK in old:
            cause += f" {MASK} stands for text that is hidden from you: edit around it."
        raise TareError(cause)
    return text[: found[0].start()] + new.replace("\n", line_ending(text)) + text[found[0].end() :]


def _diff(old: str, new: str, path: Path) -> str:
    old, new = with_line_feeds(old), with_line_feeds(new)
    before, after = (text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else [] for text in (old, new))
    return "\n".join([*difflib.unified_diff(before, after, path.as_posix(), path.as_posix(), lineterm=""), ""])


EDIT = tool("edit", FileEdit, _edit)
