"""White space that costs tokens and renders as nothing."""

import itertools
import re

from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.outline import PARSER, blocks
from lsp_server.markdown.spans import Edit, Span, apply_edits, with_line_feeds

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINE = re.compile(r"[^\r\n]+")
_ROW_PREFIX = re.compile(r"[ \t>]*")
_TRAILING = re.compile(r"(?<![ \t])[ \t]++(?=\r?\n|\Z)")
_BLANK_LINES = re.compile(r"(?<=\n)(\r?\n)(?:\r?\n)+")


def without_spare_whitespace(text: str) -> str:
    """Each step is kept only if the text renders exactly as before."""
    if "\r" in text and "\n" not in text:
        return without_spare_whitespace(with_line_feeds(text)).replace("\n", "\r")
    for step in (_unpadded_tables, _trimmed_lines, _single_blank_lines):
        new = apply_edits(text, step(text))
        if new != text and _rendered(new) == _rendered(text):
            text = new
    return text


def may_have_spare_whitespace(text: str) -> bool:
    """Quicker, since it renders nothing."""
    text = with_line_feeds(text)
    edits = (edit for step in (_single_blank_lines, _unpadded_tables, _trimmed_lines) for edit in step(text))
    return any(len(new) < end - start for start, end, new in edits)


def _rendered(text: str) -> str:
    text = with_line_feeds(text)
    return PARSER.html(text[body_start(text) :])


def _unpadded_tables(text: str) -> list[Edit]:
    edits = []
    for table in (block for block in blocks(text) if block.kind == "Table"):
        for number, line in enumerate(_LINE.finditer(text, table.start, table.end)):
            prefix = _ROW_PREFIX.match(line[0])
            start = line.start() + (prefix.end() if prefix else 0)
            cells = [cell.strip(" \t") for cell in _CELL_BORDER.split(text[start : line.end()])]
            # One space stays: an import in a cell needs it.
            row = "|".join(re.sub("-{4,}", "---", cell) for cell in cells) if number == 1 else " | ".join(cells)
            edits.append(Edit(start, line.end(), row.strip(" ").replace("|  |", "| |")))
    return edits


def _trimmed_lines(text: str) -> list[Edit]:
    prose = [block for block in blocks(text) if block.kind in ("Paragraph", "Item", "Heading")]
    ends = {block.start + len(text[block.start : block.end].rstrip()) for block in prose}
    edits = []
    for start, end in _outside_code(text):
        for space in _TRAILING.finditer(text, start, end):
            is_blank_line = text[space.start() - 1 : space.start()] in ("", "\n")
            is_break = space[0].endswith("  ") and not is_blank_line and space.start() not in ends
            if text[space.end() : space.end() + 1] in "\r\n" and text[space.start() - 1 : space.start()] != "\\":
                edits.append(Edit(*space.span(), "  " if is_break else ""))
    return edits


def _single_blank_lines(text: str) -> list[Edit]:
    return [
        Edit(*run.span(), run[1])
        for start, end in _outside_code(text)
        for run in _BLANK_LINES.finditer(text, start, end)
    ]


def _outside_code(text: str) -> list[Span]:
    literal = ((block.start, block.end) for block in blocks(text) if block.kind in ("CodeBlock", "HtmlBlock"))
    edges = [body_start(text), *itertools.chain.from_iterable(literal), len(text)]
    return [Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True)]
