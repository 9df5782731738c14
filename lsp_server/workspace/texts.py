"""A file's text, and why it cannot be read cleanly."""

import codecs
import functools
from pathlib import Path
from typing import NamedTuple

from lsp_server.base import limits
from lsp_server.workspace.disk import FileKind, FileSystem

_NOT_UTF_8 = "it is not UTF-8"
_FAULTS = {
    "special": "it is a pipe, socket or device, not a file",
    "loop": "it is a link that leads back to itself",
    "denied": "permission is denied",
}


class File(NamedTuple):
    text: str = ""  # without its byte-order mark, as an editor holds it
    bom: bool = False
    fault: str = ""  # why it cannot be read, or not cleanly
    fault_at: int = 0
    is_too_large: bool = False

    @property
    def is_unknown(self) -> bool:
        """Tare cannot read it whole, though an agent may: Claude Code takes settings in UTF-16."""
        return self.is_too_large or self.fault == _NOT_UTF_8


def read_file(system: FileSystem, path: Path, kind: FileKind, most_bytes: int) -> File:
    if kind != "file":
        return unreadable(kind)
    try:
        data = system.read(path, most_bytes + 1)
    except FileNotFoundError:
        return File()
    except OSError as error:
        return File(fault=(error.strerror or "reading failed").lower())
    if refusal := _too_large(len(data), data.count(b"\n"), most_bytes):
        return refusal
    try:
        return _decoded(data.decode("utf-8-sig"), data.startswith(codecs.BOM_UTF8))
    except UnicodeDecodeError:  # agents send such a file with replacement characters, so it still has a cost
        text = data.decode("utf-8-sig", "replace")
        return File(text, fault=_NOT_UTF_8, fault_at=text.index("\ufffd"))


def unreadable(kind: FileKind) -> File:
    """What is no file. Being missing, or a folder, is no fault."""
    return File(fault=_FAULTS.get(kind, ""))


@functools.lru_cache(maxsize=8)  # every loader asks, on every keystroke
def with_text(file: File, text: str, most_bytes: int) -> File:
    """As `file` would be read once `text` is saved in it."""
    if text == file.text:
        return file
    # Only a text that can be near a limit is measured.
    size = len(text.encode()) if 4 * len(text) > most_bytes else 0
    lines = text.count("\n") if len(text) > limits.TEXT_LINES else 0
    return _too_large(size, lines, most_bytes) or _decoded(text, file.bom)


def _decoded(text: str, bom: bool) -> File:
    if "\0" in text:  # as in UTF-16
        return File(text, bom, _NOT_UTF_8, text.index("\0"))
    return File(text, bom)


def _too_large(size: int, lines: int, most_bytes: int) -> File | None:
    if size > most_bytes:
        return File(fault=f"it is over Tare's limit of {most_bytes // limits.MIB} MiB", is_too_large=True)
    if lines > limits.TEXT_LINES and most_bytes == limits.TEXT_BYTES:
        return File(fault=f"it is over Tare's limit of {limits.TEXT_LINES:,} lines", is_too_large=True)
    return None
