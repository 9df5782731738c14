"""Text that reaches one agent twice."""

import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Loadout
from lsp_server.agents.sources import Finding, Source
from lsp_server.base.wording import plural
from lsp_server.file_costs.costs import sent_parts
from lsp_server.markdown.outline import Block
from lsp_server.markdown.passages import Passage, passages
from lsp_server.markdown.spans import Span, line_span
from lsp_server.project.project import Project

# Shorter text repeats by chance: a command, a warning, a stock phrase.
BLOCK_CHARS, FILE_PAIR_CHARS = 60, 100


class _SentText(NamedTuple):
    words: str  # with white space folded
    passages: list[Passage]


def sent_twice(project: Project, loadout: Loadout) -> Iterator[Finding]:
    files: dict[Path, Source] = {}
    repeated = set()
    for parent in (None, *loadout.walk()):
        for source in parent.parts if parent else loadout.sources:
            if not (isinstance(source, Source) and source.real and source.state == "loaded") or source.uncertain:
                continue
            if (first := files.setdefault(source.real, source)) is not source:
                if id(parent) not in repeated:  # what a repeated file imports is part of its problem
                    yield _same_file(project, source, first, parent)
                repeated.add(id(source))
    if len(files) > 1:
        order = {id(source): index for index, source in enumerate(loadout.walk())}
        yield from _same_passages(project, sorted(files.values(), key=lambda source: order[id(source)]))
    yield from _same_skills(project, loadout)


def file_passages(project: Project, path: Path) -> list[Passage]:
    return project.snapshot.derive(("passages", path), lambda snapshot: passages(snapshot.text(path)))


def sent_passages(project: Project, source: Source) -> list[Passage]:
    """The paragraphs, list items, tables and code blocks that are sent whole."""
    return _as_sent(project, source).passages


def _as_sent(project: Project, source: Source) -> _SentText:
    """Every starting folder meets the files above it, mostly as the same pieces."""
    real = source.real
    assert real

    def find(_: object) -> _SentText:
        every = file_passages(project, real)
        if source.cut_at is not None:
            every = every[: bisect.bisect_left(every, source.cut_at, key=lambda passage: passage.block.start)]
        found = [p for p in every if not p.block.level and p.block.end - p.block.start >= BLOCK_CHARS]
        sent = sent_parts(source, (Span(p.block.start, p.block.end) for p in found))
        whole = [p for p, text in zip(found, sent, strict=True) if len(text) == p.block.end - p.block.start]
        return _SentText(" ".join(source.own_text.split()), whole)

    if source.cut_at is not None:  # the cut can move with each keystroke in another file, and all would be kept
        return find(None)
    return project.snapshot.derive(("as sent", real, *source.pieces), find)


def _same_file(project: Project, source: Source, first: Source, importer: Source | None) -> Finding:
    assert source.path and first.path
    name = project.name(first.path)
    if importer and importer.path:
        span = [link.span for link in importer.links if link.target == source.path][-1]
        remedy = "Remove this import"
        if first.kind == "instructions":
            remedy = f"If another agent needs the import, make this file a link to {name}; otherwise remove the import"
        cause = f"{name} is already loaded, and this import sends it again"
        return _finding(importer.path, span, cause, source.sent_text, remedy)
    span = line_span(project.snapshot.text(source.path), 0)
    cause = f"it is loaded as both {name} and {project.name(source.path)}"
    return _finding(source.path, span, cause, source.sent_text, "Remove one of them")


def _same_passages(project: Project, sources: list[Source]) -> Iterator[Finding]:
    firsts: dict[str, Source] = {}
    whole_texts: dict[str, Source] = {}
    for source in sources:
        assert source.path
        text, sent = project.snapshot.text(source.path), _as_sent(project, source)
        twin = whole_texts.setdefault(sent.words, source)
        if twin is not source and twin.path and len(sent.words) >= BLOCK_CHARS // 2:
            cause = f"{project.name(twin.path)} has the same text"
            yield _finding(source.path, line_span(text, 0), cause, source.own_text)
            continue
        shared: dict[Path, list[Block]] = {}
        for passage in sent.passages:
            if (first := firsts.setdefault(passage.words, source)) is not source and first.path:
                shared.setdefault(first.path, []).append(passage.block)
        for other, found in shared.items():
            repeated = "".join(text[block.start : block.end] for block in found)
            if len(repeated) >= FILE_PAIR_CHARS:
                span = Span(found[0].start, found[0].start + len(text[found[0].start : found[0].end].rstrip()))
                what = f"this and {plural(len(found) - 1, 'more passage')} are" if found[1:] else "this passage is"
                cause = f"{what} also in {project.name(other)}"
                yield _finding(source.path, span, cause, repeated)


def _same_skills(project: Project, loadout: Loadout) -> Iterator[Finding]:
    firsts: dict[tuple[str, str], Path] = {}
    for source in loadout.sources:
        if source.kind == "skill" and source.state == "listed" and source.path and not source.uncertain:
            text = project.snapshot.text(source.path)
            if (first := firsts.setdefault((source.name, text), source.path)) != source.path:
                cause = f"{project.name(first)} is the same skill, and both are listed"
                yield _finding(source.path, line_span(text, 0), cause, source.own_text)


def _finding(path: Path, span: Span, cause: str, repeated: str, remedy: str = "Keep one copy") -> Finding:
    return Finding("sent-twice", path, span, "Sent twice to", cause, remedy, repeated)
