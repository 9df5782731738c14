"""The texts of all files once some sections have moved. Each file is gone through once, however many leave it."""

import bisect
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lsp_server.fixes.departure import Departure, Move
from lsp_server.fixes.relinking import Place, following, import_edits, link_to, relinked, with_definitions
from lsp_server.markdown.anchors import anchors
from lsp_server.markdown.sections import sections
from lsp_server.markdown.spans import Edit, Span, apply_edits, line_ending
from lsp_server.project.project import Project

_BULLET = re.compile(r"[ \t]*[-*+] ")
_ENDS_IN_BLANK_LINE = re.compile(r"\n[ \t]*\r?\n\Z")
# Such lines at a section's end stay: they close a marked region, or belong to the next heading.
_BETWEEN_SECTIONS = re.compile(r"""<!--(?:(?!-->).)*-->|<a (?:id|name)=[^<>]*>(?:</a>)?|-{3,}|\*{3,}|<[\w-]+>""")
_CLOSING_TAG = re.compile(r"</([\w-]+)>")


def texts_after(project: Project, moves: Sequence[Move], more_edits: Mapping[Path, list[Edit]]) -> dict[Path, str]:
    """The new homes come first. No two of the sections, nor a section's moving text and an edit, may overlap."""
    snapshot, texts = project.snapshot, dict[Path, str]()
    edits = {path: list(own) for path, own in more_edits.items()}
    old_anchors: dict[Path, list[tuple[int, str]]] = {}
    moved: dict[Place, Place] = {}
    for move in moves:
        before = texts.get(move.home, snapshot.text(move.home))
        newline = line_ending(before or move.departure.text)
        start = before.rstrip("\r\n") + 2 * newline if before.strip() else move.header
        arriving = _arriving(move.departure, move.home)
        texts[move.home] = start + (_promoted(arriving) if before.strip() else arriving).rstrip("\r\n") + newline
        texts.update(move.more)
        for leaving in (move.departure, *move.twins):
            edits.setdefault(leaving.origin, []).extend(_left_behind(leaving, move))
            if leaving.origin not in old_anchors:
                old_anchors[leaving.origin] = list(anchors(leaving.text).items())
            moved.update(_anchors_that_leave(leaving, old_anchors[leaving.origin], move.home, texts[move.home]))
    for path, own in edits.items():
        old = snapshot.text(path)
        new = apply_edits(old, own)
        if grown := texts.pop(snapshot.real(path), None):  # it also takes in text, after all that it had
            new = new.rstrip("\r\n") + grown.removeprefix(old.rstrip("\r\n"))
        texts[path] = with_definitions(new, old)
        moved = dict(_anchors_that_shift(snapshot.real(path), old_anchors.get(path, []), own, texts[path])) | moved
    return following(project, texts, moved)


def _arriving(leaving: Departure, home: Path) -> str:
    text, span, held = leaving.text, Span(leaving.section.heading.start, _end(leaving)), leaving.remainder.unmoved
    edits = _deletions(text, _joined(held, span.end))
    if home.parent != leaving.origin.parent:
        inside = (link for link in leaving.imports if _is_in([span], link.span.start))
        edits += import_edits(text, (link for link in inside if not _is_in(held, link.span.start)), home)
    shifted = (Edit(start - span.start, end - span.start, new) for start, end, new in edits)
    return relinked(leaving.project.snapshot, apply_edits(text[slice(*span)], shifted), leaving.origin, home)


def _promoted(section: str) -> str:
    """To the second level, or it would become a part of whatever comes last in its new file."""
    spare = max(len(section) - len(section.lstrip("#")) - 2, 0)
    starts = (each.heading.start for each in sections(section))
    return apply_edits(section, [Edit(at, at + spare, "") for at in starts if section.startswith("###", at)])


def _left_behind(leaving: Departure, move: Move) -> list[Edit]:
    """The heading stays, so that links to it hold and the pointer has a topic."""
    text, start, end = leaving.text, leaving.section.body, _end(leaving)
    kept = _joined((*leaving.remainder.unmoved, *leaving.remainder.repeated), end)
    lines = ["", move.pointer.replace("{link}", link_to(move.home, leaving.origin))]
    if orders := leaving.remainder.orders:
        lines += ["", *(f"- {_as_bullet(order)}" for order in orders)]
    if kept or end < len(text):
        lines.append("")
    edges = [start, *(edge for span in kept for edge in span), end]
    first, *gaps = (Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True))
    pointer = Edit(*first, "".join(line + line_ending(text) for line in lines))
    return [pointer, *_deletions(text, [gap for gap in gaps if gap.start < gap.end])]


def _as_bullet(sentence: str) -> str:
    words = re.sub(r"^(?:[-*+>]|\d+\.) ", "", sentence)
    if words.startswith("|"):
        words = " — ".join(cell.strip() for cell in words.strip("|").split(" | "))
    return words.replace("**", "") if words.count("**") % 2 else words


def _deletions(text: str, spans: Iterable[Span]) -> list[Edit]:
    """What stood on either side stays apart, unless both are bullets."""
    edits = []
    for start, end in spans:
        line_before = text.rfind("\n", 0, start - 1) + 1
        is_apart = _ENDS_IN_BLANK_LINE.search(text, max(line_before - 1, 0), start) or end == len(text)
        is_one_list = _BULLET.match(text, end) and text.startswith(("-", "*", "+", " "), line_before)
        edits.append(Edit(start, end, "" if is_apart or is_one_list else line_ending(text)))
    return edits


def _joined(spans: Iterable[Span], limit: int) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(span for span in spans if span.start < limit):
        if joined and joined[-1].end == start:
            start = joined.pop().start
        joined.append(Span(start, min(end, limit)))
    return joined


def _end(leaving: Departure) -> int:
    body, end = leaving.section.body, leaving.section.end
    lines = leaving.text[body:end].split("\n")
    at = end + 1
    for number in reversed(range(1, len(lines))):
        at -= len(lines[number]) + 1
        line = lines[number].strip()
        is_underline = line.startswith("-") and lines[number - 1].strip()
        closes_outer = (tag := _CLOSING_TAG.fullmatch(line)) and leaving.text.find(f"<{tag[1]}", body, end) < 0
        if line and (is_underline or not (closes_outer or _BETWEEN_SECTIONS.fullmatch(line))):
            break
        if line:
            end = at
    return end


def _is_in(spans: Iterable[Span], offset: int) -> bool:
    return any(start <= offset < end for start, end in spans)


def _anchors_that_leave(
    leaving: Departure, every: list[tuple[int, str]], home: Path, new_text: str
) -> Iterator[tuple[Place, Place]]:
    """They are the last of the home's so far. The section's own heading is among them, and stays as well."""
    first, last = (bisect.bisect_left(every, (at, "")) for at in (leaving.section.heading.start, _end(leaving)))
    gone = [(at, name) for at, name in every[first:last] if not _is_in(leaving.remainder.unmoved, at)]
    real = leaving.project.snapshot.real(leaving.origin)
    for (at, name), new in zip(reversed(gone), reversed(anchors(new_text).values()), strict=False):
        if at >= leaving.section.body:
            yield (real, name), (home, new)


def _anchors_that_shift(
    path: Path, every: list[tuple[int, str]], edits: list[Edit], new_text: str
) -> Iterator[tuple[Place, Place]]:
    """Once the first "Setup" has left, `setup-1` is `setup`."""
    ordered = sorted(edits)
    starts = [edit.start for edit in ordered]
    staying = (name for at, name in every if not (n := bisect.bisect_right(starts, at)) or ordered[n - 1].end <= at)
    for old, new in zip(staying, anchors(new_text).values(), strict=False):
        if old != new:
            yield (path, old), (path, new)
