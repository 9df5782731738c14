"""Places in a text. Offsets count characters; only the interfaces turn them into lines and columns."""

import bisect
import re
from collections.abc import Iterable
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")  # not str.splitlines, which also breaks at U+2028 and form feed
_LONE_RETURN = re.compile(r"\r(?!\n)")


class Span(NamedTuple):
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits must not overlap."""
    parts, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, text[done:]])


def line_span(text: str, offset: int) -> Span:
    """The line that holds `offset`, without its line end."""
    if offset and text.startswith("\r\n", offset - 1):
        offset -= 1
    after_lf = text.rfind("\n", 0, offset) + 1
    start = max(after_lf, text.rfind("\r", after_lf, offset) + 1)
    end = _LINE_END.search(text, start)
    return Span(start, end.start() if end else len(text))


def line_number(text: str, offset: int) -> int:
    """Counted from 1. For many offsets in one text, `Lines` is quicker."""
    lone_returns = text.count("\r", 0, offset) - text.count("\r\n", 0, offset + 1) if "\r" in text else 0
    return 1 + text.count("\n", 0, offset) + lone_returns


def line_ending(text: str) -> str:
    match = _LINE_END.search(text)
    return match[0] if match else "\n"


def with_line_feeds(text: str) -> str:
    """For parsers that take no lone CR for a line end, as Markdown and editors do. Offsets stay."""
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


class Lines:
    """Offsets to lines and columns, both counted from 0, and back."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *(match.end() for match in _LINE_END.finditer(text))]

    def locate(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self.starts, offset) - 1
        return line, offset - self.starts[line]

    def span(self, line: int) -> Span:
        if line >= len(self.starts):
            return Span(len(self.text), len(self.text))
        return line_span(self.text, self.starts[line])
