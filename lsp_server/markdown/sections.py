"""Headings with the text that they govern."""

import functools
from typing import NamedTuple

from lsp_server.markdown.outline import top_blocks
from lsp_server.markdown.spans import Span, line_span

TITLE_CHARS = 60


class Section(NamedTuple):
    title: str
    level: int
    heading: Span  # its first line
    body: int  # where the text under the heading starts
    own_end: int  # the next heading of any level
    end: int  # the next heading of its own level or a higher one

    @property
    def span(self) -> Span:
        return Span(self.heading.start, self.end)


@functools.lru_cache(maxsize=4)
def sections(text: str) -> tuple[Section, ...]:
    found: list[Section] = []
    following = [len(text)] * 7  # by level, where a section that starts here would end
    for block in reversed(top_blocks(text, "Heading")):
        line = line_span(text, block.start)
        title = text[line.start : line.end].strip().strip("#").strip()
        if len(title) > TITLE_CHARS:
            title = title[: TITLE_CHARS - 1] + "…"
        found.append(Section(title, block.level, line, block.end, following[6], following[block.level]))
        following[block.level :] = [line.start] * (7 - block.level)
    return tuple(reversed(found))


def main_sections(text: str) -> list[Section]:
    """The sections that a reader would name: the outermost, looking inside a title that spans the document."""
    found = [section for section in sections(text) if text[section.heading.end : section.end].strip()]
    while len(found) > 1 and found[0].end == len(text):
        del found[0]
    outermost: list[Section] = []
    for section in found:
        if not outermost or section.heading.start >= outermost[-1].end:
            outermost.append(section)
    return outermost


def document_title(text: str) -> Section | None:
    """A first heading of the first level."""
    found = sections(text)
    return found[0] if found and found[0].level == 1 else None
