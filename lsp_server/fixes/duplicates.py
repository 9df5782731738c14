"""Paragraphs that every reader of a file already gets from another, to the same effect."""

import bisect
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.checks.repeats import file_passages, sent_passages
from lsp_server.fixes.change import is_for_people, is_main_file, is_shared, loadouts_by_folder, scope_of
from lsp_server.fixes.inbound import linked_anchors
from lsp_server.markdown.anchors import anchors, links_within
from lsp_server.markdown.passages import Passage, passages
from lsp_server.markdown.spans import Edit, apply_edits, line_span
from lsp_server.project.project import Project
from lsp_server.workspace.keeping import hard_link_count, is_tracked

_DEPENDS_ON_PLACE = re.compile(r"(?:^|\s)@|\]\((?!\w+:)|^\d")  # an import, a link, a numbered step
_REFERS = re.compile(r"\b(?:th(?:is|ese|ose|ey|em|eir|ere)|here|such|above|below|same|also|otherwise)\b|^\W*it", re.I)
_ENGLISH = re.compile(r"\b(?:the|and|with|you|every|never|always|should|must)\b", re.IGNORECASE)
_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")


class _Meaning(NamedTuple):
    """The words, and all that says what they are about."""

    words: str
    folder: Path
    topics: tuple[str, ...]
    lead_in: str
    after: int  # a hash of its section's text before it, if it may refer to that


class _View(NamedTuple):
    """What one agent, started in one folder, makes of a file."""

    meanings: dict[Passage, _Meaning]
    copies: "Counter[tuple[_Meaning, bool]]"  # in all files that can be relied on, and whether git tracks them
    counted: list[tuple[Passage, tuple[_Meaning, bool]]]  # this file's share of `copies`


def without_repeats(project: Project, paths: Sequence[Path]) -> dict[Path, str]:
    """The new texts of those that have any. Earlier files give way to later ones."""
    views, texts = _views(project, set(paths)), {}
    for path in paths:
        text = project.snapshot.text(path)
        if is_for_people(path) or hard_link_count(path) > 1 or path not in views:
            continue
        spare = _spare(project, path, views[path])
        if spare and (new := _without(project, path, spare)) != text:
            texts[path] = new
            # A file that is sent twice has two views of one count.
            for view in {id(view.copies): view for view in views[path]}.values():
                view.copies.subtract(key for passage, key in view.counted if passage in spare)
    return texts


def _views(project: Project, paths: set[Path]) -> dict[Path, list[_View]]:
    """Of `paths` at least."""
    views: dict[Path, list[_View]] = {}
    scope = functools.cache(functools.partial(scope_of, project))
    is_everyones = functools.cache(functools.partial(is_shared, project))
    for loadout in loadouts_by_folder(project):
        copies: Counter[tuple[_Meaning, bool]] = Counter()
        counted: dict[Path, list[tuple[Passage, tuple[_Meaning, bool]]]] = {}
        for top in (source for source in loadout.sources if source.category == CategoryId.MEMORY_FILES):
            if not any(source.state == "loaded" or source.real in paths for source in top.walk()):
                continue
            for source, meanings in _meanings(project, top, scope(top.path or project.root), ()):
                assert source.real
                own = counted.setdefault(source.real, [])
                is_sure = source.state == "loaded" and source.scope == "project" and not source.uncertain
                if is_sure and is_everyones(source.real):
                    tracked = is_tracked(project.snapshot, project.root, source.real)
                    sent = [(passage, (meanings[passage], tracked)) for passage in sent_passages(project, source)]
                    own += sent
                    copies.update(key for _, key in sent)
                views.setdefault(source.real, []).append(_View(meanings, copies, own))
    return views


def _meanings(
    project: Project, source: Source, folder: Path, topics: tuple[str, ...]
) -> Iterator[tuple[Source, dict[Passage, _Meaning]]]:
    """Of a file and its imports, which also take their topic from where they are imported."""
    if not source.real or not source.path or source.state == "ignored":
        return
    every = file_passages(project, real := source.real)
    if is_main_file(source.path):
        topics = ()
    elif title := next((passage for passage in every if passage.block.level == 1), None):
        topics = (*topics, title.words.strip("# ").lower())
    key = "meanings", real, folder, topics  # every starting folder meets the files above it
    yield source, project.snapshot.derive(key, lambda _: _of_passages(file_passages(project, real), folder, topics))
    places = {link.target: link.span.start for link in source.links}
    for part in source.parts:
        if isinstance(part, Source):
            place = places.get(part.path, -1) if part.path else -1
            index = bisect.bisect_right(every, place, key=lambda passage: passage.block.start) - 1
            inner = (*topics, *every[index].topics, every[index].lead_in) if index >= 0 else topics
            yield from _meanings(project, part, folder, tuple(filter(None, inner)))


def _of_passages(every: list[Passage], folder: Path, topics: tuple[str, ...]) -> dict[Passage, _Meaning]:
    meanings, before = {}, 0
    for passage in every:
        after = before if _may_refer(passage) else 0
        meanings[passage] = _Meaning(passage.words, folder, topics + passage.topics, passage.lead_in, after)
        if passage.block.level:
            before = 0
        elif not passage.words.startswith("@"):
            before = hash((before, passage.words))
    return meanings


def _may_refer(passage: Passage) -> bool:
    """To the text before it, as "these files" does. In another language than English, any text may."""
    return bool(_REFERS.search(passage.words)) or not _ENGLISH.search(passage.words)


def _spare(project: Project, path: Path, views: list[_View]) -> set[Passage]:
    long = set(sent_passages(project, Source.of_text(project.snapshot.text(path), path)))
    found = {passage for passage in long if _can_go(passage)}
    # What git tracks never gives way to a file that it does not.
    kinds = (True,) if is_tracked(project.snapshot, project.root, path) else (True, False)
    for view in views:
        own = Counter(key for _, key in view.counted)
        keys = {passage: [(view.meanings[passage], tracked) for tracked in kinds] for passage in found}
        found = {passage for passage in found if any(view.copies[key] > own[key] for key in keys[passage])}
    # What stays keeps its lead-in, and the text that it may refer to.
    for later, earlier in itertools.pairwise(reversed(file_passages(project, path))):
        is_needed = later.lead_in == earlier.words or (later in long and _may_refer(later))
        if later not in found and not later.block.level and (is_needed or _REFERS.search(later.words)):
            found.discard(earlier)
    return found


def _can_go(passage: Passage) -> bool:
    return passage.block.kind in ("Paragraph", "Item") and not (
        passage.leads_in or _DEPENDS_ON_PLACE.search(passage.words)
    )


def _without(project: Project, path: Path, spare: set[Passage]) -> str:
    """Also without the headings that are left with nothing under them. The text as it is, if that is not safe."""
    text, every = project.snapshot.text(path), file_passages(project, path)
    gone = spare | _emptied_headings(every, spare)
    edits = []
    for block in (passage.block for passage in gone):
        blanks = _BLANK_LINES.match(text, block.end) if block.kind != "Item" else None
        end = blanks.end() if blanks else text.find("\n", block.start + len(text[block.start : block.end].rstrip())) + 1
        edits.append(Edit(line_span(text, block.start).start, end or len(text), ""))
    new = apply_edits(text, edits)
    if every[-1] in gone and new.strip():
        new = new.rstrip("\r\n") + text[len(text.rstrip("\r\n")) :]
    if gone != spare and (lost := set(anchors(text).values()) - set(anchors(new).values())):
        linked = {*project.derive(linked_anchors).get(path, ()), *(link.anchor for link in links_within(text))}
        if not lost.isdisjoint(linked):
            return text
    # Dropping a paragraph can join what stood on either side of it, or leave a lead-in to the wrong text.
    expected = [(passage.words, passage.lead_in) for passage in every if passage not in gone]
    return new if [(passage.words, passage.lead_in) for passage in passages(new)] == expected else text


def _emptied_headings(every: list[Passage], spare: set[Passage]) -> set[Passage]:
    above: list[Passage] = []
    losing: set[Passage] = set()
    keeping: set[Passage] = set()
    for passage in every:
        if level := passage.block.level:
            above = [*(heading for heading in above if heading.block.level < level), passage]
        else:
            (losing if passage in spare else keeping).update(above)
    return losing - keeping
