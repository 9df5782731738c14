"""Paragraphs that every reader of a file already gets from another."""

import re
from pathlib import Path

from lsp_server.agents.agent import Loadout
from lsp_server.agents.sources import Source
from lsp_server.checks.repeats import Passage, passages
from lsp_server.fixes.change import views
from lsp_server.markdown.outline import blocks
from lsp_server.markdown.spans import Edit, apply_edits, line_span
from lsp_server.project import Project

_DEPENDS_ON_PLACE = re.compile(r"(?:^|\s)@|\]\((?!\w+:)|[:：]$|^\d")  # an import, a link, a lead-in, a numbered step
_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")


def without_repeats(project: Project, path: Path) -> str:
    text, spare = project.snapshot.text(path), None
    for view in views(project):
        mine = [source for source in view.walk() if source.real == path and source.state != "ignored"]
        if mine:
            elsewhere = _elsewhere(project, view, mine[0])
            spare = elsewhere if spare is None else spare & elsewhere
    found = [p for p in passages(project, Source.of_text(text, path)) if p.words in (spare or ()) and _stands_alone(p)]
    edits = []
    for _, block in found:
        blanks = _BLANK_LINES.match(text, block.end) if block.kind == "Paragraph" else None
        end = blanks.end() if blanks else text.find("\n", block.start + len(text[block.start : block.end].rstrip())) + 1
        edits.append(Edit(line_span(text, block.start).start, end or len(text), ""))
    new = apply_edits(text, edits)
    # Dropping a paragraph can join what stood on either side of it.
    return new if _shape(new) == [words for words in _shape(text) if words not in {p.words for p in found}] else text


def _elsewhere(project: Project, view: Loadout, mine: Source) -> set[str]:
    """What everyone who has the project gets from its other files; a git-ignored file is no keeper."""
    own, found = {passage.words for passage in passages(project, mine)}, set()
    for other in project.own_sources(view):
        if other.state == "loaded" and other.scope == "project" and other.real not in (None, mine.real):
            common = own.intersection(passage.words for passage in passages(project, other))
            is_shared = common and other.real and project.name(other.real) in project.snapshot.tree(project.root).paths
            found |= common if is_shared and not other.uncertain else set()
    return found


def _stands_alone(passage: Passage) -> bool:
    return passage.block.kind in ("Paragraph", "Item") and not _DEPENDS_ON_PLACE.search(passage.words)


def _shape(text: str) -> list[str]:
    outer = (block for block in blocks(text) if block.depth == (block.kind == "Item") and block.kind != "List")
    return [" ".join(text[block.start : block.end].split()) for block in outer]
