"""Markdown links and images that name a file by a relative path."""

import re
from urllib.parse import unquote

from lsp_server.markdown.outline import PARSER, blocks, char_offsets, event_name
from lsp_server.markdown.spans import Span, with_line_feeds

_HTML_ADDRESS = re.compile(r"""(?<!`)<(?:a|img|source)\b[^<>]{0,300}?\b(?:href|src)=["']([^"'#<>]*)""")
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|[/#?]|$")


def relative_links(text: str) -> list[tuple[Span, str]]:
    """Where each path is written (without its #fragment), and the path."""
    return [(span, unquote(name)) for span, name in destinations(text) if not _NOT_RELATIVE.match(name)]


def destinations(text: str) -> list[tuple[Span, str]]:
    """Of links and images, in Markdown or HTML, and of reference definitions, up to any #fragment."""
    text = with_line_feeds(text)
    data, found = text.encode(), []
    places = [
        (definition["dest"], definition["span"], b"]:") for definition in PARSER.reference_definitions(text).values()
    ]
    for event, where in PARSER.events_with_range(text) if "](" in text else ():
        step, name, detail = event_name(event)
        if step == "Start" and name in ("Link", "Image") and detail["link_type"] == "Inline":
            places.append((detail["dest_url"], where, b"]("))
    for url, where, opening in places:
        name = url.partition("#")[0]
        start = data.find(name.encode(), data.rfind(opening, where["start"], where["end"]) + 2, where["end"])
        if start >= 0:
            found.append((start, name))
    at = char_offsets(text, {start for start, _ in found})
    spans = [(Span(at[start], at[start] + len(name)), name) for start, name in found]
    code = [block for block in blocks(text) if block.kind == "CodeBlock"] if _HTML_ADDRESS.search(text) else []
    for address in _HTML_ADDRESS.finditer(text):
        if not any(block.start <= address.start() < block.end for block in code):
            spans.append((Span(*address.span(1)), address[1]))
    return sorted(spans)
