"""What parts of a file cost, as one agent sends it."""

import bisect
import itertools
from collections.abc import Iterable

from lsp_server.agents.sources import Source
from lsp_server.markdown.sections import Section, main_sections
from lsp_server.markdown.spans import Span
from lsp_server.tokens.models import Model


def sent_part(source: Source, span: Span) -> str:
    """The text of `span` that is neither stripped nor cut."""
    return "".join(
        text[max(span.start - start, 0) : span.end - start]
        for text, start in source.pieces
        if start is not None and start < span.end and start + len(text) > span.start
    )


def section_costs(source: Source, model: Model, found: Iterable[Section]) -> list[int]:
    """Each section with its subsections, without what it imports."""
    spans = [section.span for section in found]
    edges = sorted({edge for span in spans for edge in span})
    before = [0]
    for start, end in itertools.pairwise(edges):
        before.append(before[-1] + model.count(sent_part(source, Span(start, end))))
    return [before[bisect.bisect_left(edges, end)] - before[bisect.bisect_left(edges, start)] for start, end in spans]


def heaviest_sections(text: str, source: Source, model: Model) -> list[tuple[str, int]]:
    found = main_sections(text)
    costs = zip((section.title for section in found), section_costs(source, model, found), strict=True)
    return sorted((cost for cost in costs if cost[1]), key=lambda cost: -cost[1])


def with_imports(source: Source, model: Model) -> int:
    """Its size with all that it pulls in."""
    return sum(part.size(model) for part in source.walk() if part.state != "ignored")
