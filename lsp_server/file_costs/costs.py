"""What parts of a file cost, as one agent sends it."""

import bisect
import itertools
from collections.abc import Iterable, Iterator

from lsp_server.agents.sources import Source
from lsp_server.base.wording import short_number
from lsp_server.markdown.sections import Section, main_sections
from lsp_server.markdown.spans import Span
from lsp_server.tokens.counting import rounded, unrounded
from lsp_server.tokens.models import Model


def sent_parts(source: Source, spans: Iterable[Span]) -> Iterator[str]:
    """Of each span, the text that is neither stripped nor cut."""
    pieces = [(start, text) for text, start in source.pieces if start is not None]
    starts = [start for start, _ in pieces]
    for start, end in spans:
        touched = pieces[max(bisect.bisect_right(starts, start) - 1, 0) : bisect.bisect_left(starts, end)]
        yield "".join(text[max(start - at, 0) : end - at] for at, text in touched)


def section_costs(source: Source, model: Model, found: Iterable[Section]) -> list[int]:
    """Each section with its subsections, without what it imports."""
    spans = [section.span for section in found]
    edges = sorted({edge for span in spans for edge in span})
    parts = sent_parts(source, itertools.starmap(Span, itertools.pairwise(edges)))
    sizes = (unrounded(part, model.tokenizer) for part in parts)
    before = dict(zip(edges, itertools.accumulate(sizes, initial=0.0), strict=False))
    return [rounded(before[end] - before[start]) for start, end in spans]


def heaviest_sections(text: str, source: Source, model: Model) -> list[str]:
    """The three heaviest, each as “title” (tokens)."""
    found = main_sections(text)
    costs = zip((section.title for section in found), section_costs(source, model, found), strict=True)
    heaviest = sorted((cost for cost in costs if cost[1]), key=lambda cost: -cost[1])[:3]
    return [f"“{title}” ({short_number(tokens)})" for title, tokens in heaviest]


def with_imports(source: Source, model: Model) -> int:
    """Its size with all that it pulls in."""
    return sum(part.size(model) for part in source.walk() if part.state != "ignored")
