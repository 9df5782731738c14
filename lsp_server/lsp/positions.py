"""Offsets and paths as the editor's positions and URIs, and back."""

import functools
import re
from pathlib import Path

from lsprotocol import types
from pygls import uris

from lsp_server.markdown.spans import Lines, Span

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_DRIVE = re.compile("file:///([a-z])(:|%3a)", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Positions:
    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self._codec, self._unit = _UNITS[encoding]

    @functools.cached_property
    def _lines(self) -> Lines:
        return Lines(self.text)

    def position(self, offset: int) -> types.Position:
        line, column = self._lines.locate(offset) if offset else (0, 0)
        return types.Position(line, len(self.text[offset - column : offset].encode(self._codec)) // self._unit)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def offset(self, position: types.Position) -> int:
        """A column past the end of its line means that end."""
        start, end = self._lines.span(position.line)
        before = self.text[start:end].encode(self._codec)[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))


def path_of(uri: str) -> Path | None:
    """None for what is not a file, such as an unnamed buffer."""
    name = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return Path(name) if name else None


def uri_of(path: Path, *, like: str) -> str:
    """A Windows drive is spelled as in `like`, a URI from the editor: `c%3A` by VS Code, `C:` by Neovim."""
    uri = path.as_uri()
    if path.drive and (ours := _DRIVE.match(uri)) and (theirs := _DRIVE.match(like)):
        letter = ours[1].lower() if theirs[1].islower() else ours[1].upper()
        return f"file:///{letter}{theirs[2]}{uri[ours.end() :]}"
    return uri


def buffer_text(text: str) -> str:
    """As it would be read from disk. Half of a surrogate pair becomes one character, so columns hold."""
    text = text.removeprefix("\ufeff")
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
