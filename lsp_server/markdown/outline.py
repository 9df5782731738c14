"""A document's blocks and `@` signs. Parsed section by section, so that an edit costs only its own section."""

import functools
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pyromark

from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.spans import Span, with_line_feeds

Context = Literal[
    "text",
    "list code",
    "html",
    "other",  # other code, a comment, front matter, or markup such as a link's address
]

PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_BEFORE_HEADING = re.compile(r"\n\r?\n(?=#{1,6} )")
_BLOCKS = {"Heading", "Paragraph", "List", "Item", "BlockQuote", "Table", "CodeBlock", "HtmlBlock"}
_CACHED_CHARS = 32 * 1024


class Block(NamedTuple):
    kind: str  # a name from _BLOCKS, or "Rule"
    start: int
    end: int
    depth: int  # 0 at the top level
    level: int = 0  # of a heading


class Mention(NamedTuple):
    """An `@`, with the run of plain text or the block that holds it."""

    at: int
    context: Context
    run: Span


class _Part(NamedTuple):
    blocks: tuple[Block, ...]
    top_blocks: dict[str, list[Block]]
    text: str  # empty if it has no `@`
    runs: list[tuple[Context, int, int]]
    closed: bool  # a heading after it is a heading, not the inside of a fence or comment


def blocks(text: str) -> list[Block]:
    return [_moved(block, offset) for offset, part in _parts(text) for block in part.blocks]


def top_blocks(text: str, kind: str) -> list[Block]:
    return [_moved(block, offset) for offset, part in _parts(text) for block in part.top_blocks.get(kind, ())]


def mentions(text: str) -> Iterator[Mention]:
    if "@" not in text:
        return
    parts = _parts(text)
    header = text[: parts[0][0]]
    is_prose = not body_start(text)  # front matter with lone CRs is none to an agent
    yield from _mentions(header, [("text" if is_prose else "other", 0, len(header))])
    for offset, part in parts:
        for at, context, run in _mentions(part.text, part.runs) if part.text else ():
            yield Mention(at + offset, context, Span(run.start + offset, run.end + offset))


def block_comments(text: str) -> list[Span]:
    """The closed HTML comments of top-level blocks that start with one; a block of nothing else counts whole."""
    spans: list[Span] = []
    for block in top_blocks(text, "HtmlBlock") if "<!--" in text else ():
        if text[block.start : block.end].lstrip().startswith("<!--"):
            found = list(_comments(text, block.start, block.end))
            if found and not text[found[-1].end : block.end].strip():
                found[-1] = Span(found[-1].start, block.end)
            spans += found
    return spans


def event_name(event: Any) -> tuple[str, str, Any]:
    """pyromark's nested dictionaries as (Start, End or a leaf's name; a container's name; its details)."""
    if isinstance(event, str):
        return event, "", None
    ((step, tag),) = event.items()
    if step not in ("Start", "End"):
        return step, "", tag
    return (step, tag, None) if isinstance(tag, str) else (step, *next(iter(tag.items())))


def char_offsets(text: str, byte_offsets: set[int]) -> dict[int, int]:
    """pyromark counts UTF-8 bytes."""
    data, chars, done, result = text.encode(), 0, 0, {}
    for offset in sorted(byte_offsets):
        chars += len(data[done:offset].decode())
        result[offset], done = chars, offset
    return result


def _moved(block: Block, offset: int) -> Block:
    return Block(block.kind, block.start + offset, block.end + offset, block.depth, block.level)


@functools.lru_cache(maxsize=8)
def _parts(text: str) -> list[tuple[int, _Part]]:
    text = with_line_feeds(text)
    start = body_start(text)
    ends = [*(match.end() for match in _BEFORE_HEADING.finditer(text, start)), len(text)]
    parts, index, reach = [], 0, 0
    while index < len(ends):
        last = min(index + reach, len(ends) - 1)
        chunk = text[start : ends[last]]
        part = (_parse_cached if len(chunk) < _CACHED_CHARS else _parse)(chunk, last == len(ends) - 1)
        if part.closed:
            parts.append((start, part))
            start, index, reach = ends[last], last + 1, 0
        else:
            reach = 2 * reach + 1  # doubling keeps an unclosed fence linear
    return parts


def _parse(text: str, is_last: bool) -> _Part:
    found, runs = _scan(text if is_last else text + "#")
    if not text.isascii():
        at = char_offsets(
            text + "#", {edge for b in found for edge in (b.start, b.end)} | {e for run in runs for e in run[1:]}
        )
        found = [block._replace(start=at[block.start], end=at[block.end]) for block in found]
        runs = [(context, at[start], at[end]) for context, start, end in runs]
    closed = is_last or found.pop()[:2] == ("Heading", len(text))
    top: dict[str, list[Block]] = {}
    for block in found:
        if not block.depth:
            top.setdefault(block.kind, []).append(block)
    return _Part(tuple(found), top, text if "@" in text else "", runs, closed)


_parse_cached = functools.lru_cache(maxsize=1024)(_parse)


def _scan(text: str) -> tuple[list[Block], list[tuple[Context, int, int]]]:
    """The blocks, and the runs that may hold an `@`, in bytes."""
    found: list[Block] = []
    runs: list[tuple[Context, int, int]] = []
    open_blocks: list[str] = []
    for event, where in PARSER.events_with_range(text, merge_text=True):
        step, name, detail = event_name(event)
        start, end = where["start"], where["end"]
        if step == "Start" and name in _BLOCKS:
            level = int(detail["level"][1]) if name == "Heading" else 0
            found.append(Block(name, start, end, len(open_blocks), level))
            open_blocks.append(name)
            if name == "HtmlBlock":
                runs.append(("html", start, end))
        elif step == "End" and name in _BLOCKS:
            open_blocks.pop()
        elif step == "Rule":
            found.append(Block("Rule", start, end, len(open_blocks)))
        elif step in ("Text", "Code", "InlineHtml") and "@" in detail and open_blocks[-1] != "CodeBlock":
            code: Context = "list code" if "Item" in open_blocks[-2:] else "other"
            runs.append(("text" if step == "Text" else code if step == "Code" else "html", start, end))
    return found, runs


def _mentions(text: str, runs: list[tuple[Context, int, int]]) -> Iterator[Mention]:
    def signs(context: Context, start: int, end: int) -> Iterator[Mention]:
        at = start - 1
        while (at := text.find("@", at + 1, end)) >= 0:
            yield Mention(at, context, Span(start, end))

    done = 0
    for context, start, end in runs:
        yield from signs("other", done, start)
        if context == "html":
            context = "text" if text.startswith("<!--", start) else "html"  # what follows a comment is prose
            for comment in _comments(text, start, end):
                yield from signs(context, start, comment.start)
                yield from signs("other", *comment)
                start = comment.end
            context = "other" if text.startswith("<!--", start) else context
        yield from signs(context, start, end)
        done = end
    yield from signs("other", done, len(text))


def _comments(text: str, start: int, end: int) -> Iterator[Span]:
    while (start := text.find("<!--", start, end)) >= 0 and (close := text.find("-->", start + 2, end)) >= 0:
        yield Span(start, close + 3)
        start = close + 3
