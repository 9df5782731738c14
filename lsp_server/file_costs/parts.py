"""What each heading and each import of a file costs."""

from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Agent
from lsp_server.agents.sources import Source
from lsp_server.file_costs.costs import section_costs, with_imports
from lsp_server.file_costs.status import FileStatus
from lsp_server.markdown.sections import Section, sections
from lsp_server.markdown.spans import Span


class HeadingCost(NamedTuple):
    section: Section
    tokens: int
    lost_to: list[str]  # the agents that stop reading before it


class ImportCost(NamedTuple):
    span: Span
    target: Path
    tokens: dict[Agent, int | None]  # with all that it pulls in; None where it does not load


def heading_costs(found: list[FileStatus], text: str) -> list[HeadingCost]:
    """As the first agent that uses the file counts them."""
    status = next((status for status in found if status.is_used), found[0])
    source = status.body(text)
    if source.cut_at is not None:
        source = Source.of_text(text)
    cuts = [(s.loadout.agent.name, s.source.cut_at) for s in found if s.source and s.source.cut_at is not None]
    costs = section_costs(source, status.loadout.model, sections(text))
    return [
        HeadingCost(section, tokens, [name for name, cut in cuts if cut <= section.heading.start])
        for section, tokens in zip(sections(text), costs, strict=True)
    ]


def import_costs(found: list[FileStatus]) -> list[ImportCost]:
    costs: dict[int, ImportCost] = {}
    for status in found:
        if not status.source or not status.source.links:
            continue
        # A file that was already loaded elsewhere has no place of its own under this one.
        loaded = {source.path: source for source in status.loadout.walk() if source.state != "ignored"}
        loaded |= {p.path: p for p in status.source.parts if isinstance(p, Source) and p.state != "ignored"}
        for span, target in status.source.links:
            tokens = with_imports(loaded[target], status.loadout.model) if target in loaded else None
            costs.setdefault(span.start, ImportCost(span, target, {})).tokens[status.loadout.agent] = tokens
    return [costs[start] for start in sorted(costs)]
