"""Size caps: where an agent stops reading."""

import codecs
from dataclasses import dataclass

from lsp_server.agents.sources import Finding, Piece, Source
from lsp_server.markdown.spans import Span, line_span
from lsp_server.workspace.snapshot import Snapshot

MOVE_SECTIONS = "Move sections to skills or scoped rules (`tare fix --fit` plans it)"


@dataclass
class Cap:
    """Room that files take in the order in which they pass through `fill`."""

    snapshot: Snapshot
    what: str  # the files that share it
    total: int | None = None
    each: int | None = None
    in_chars: bool = False  # not UTF-8 bytes
    counts_bom: bool = False
    remedy: str = MOVE_SECTIONS
    used: int = 0

    def fill(self, source: Source) -> Source:
        if source.state not in ("loaded", "lazy") or not source.path:
            return source
        file = self.snapshot.file(source.path)
        shared = None if self.total is None or source.state == "lazy" else max(self.total - self.used, 0)
        rooms = [room for room in (shared, self.each) if room is not None]
        if not rooms:
            return source
        room, bom = min(rooms), len(codecs.BOM_UTF8) if self.counts_bom and file.bom else 0
        unit = "characters" if self.in_chars else "bytes"
        if room == self.each:
            cause = f"the limit for one file is {self.each:,} {unit}"
        else:
            cause = f"{self.what} share {self.total:,} {unit}"
            if self.used:
                cause += f", of which earlier files take {min(self.used, self.total or 0):,}"
        if "\r\n" in file.text[:4096]:
            cause += " (each CRLF line end counts as two)"
        source, left = self._cut(source, max(room - bom, 0), cause)
        if shared is not None:
            self.used += room - left
        return source if self.in_chars else source._replace(room_bytes=left)

    def _cut(self, source: Source, room: int, cause: str) -> tuple[Source, int]:
        parts: list[Piece | Source] = []
        cut_at = None
        for part in source.parts:
            if isinstance(part, Source):
                if part.state != "ignored":
                    part, room = self._cut(part, room, cause) if room else (part.withheld("ignored", cause), 0)
                parts.append(part)
            elif cut_at is None:
                size = len(part.text) if self.in_chars else len(data := part.text.encode())
                if size > room:
                    kept = part.text[:room] if self.in_chars else data[:room].decode(errors="ignore")
                    if part.text[len(kept) :].strip():
                        cut_at = (part.start or 0) + len(kept)
                    part = Piece(kept, part.start)
                parts.append(part)
                room = max(room - size, 0)
        if cut_at is None:
            return source._replace(parts=tuple(parts)), room
        return cut_short(self.snapshot, source, tuple(parts), cut_at, cause, self.remedy), 0


def unit_count(text: str) -> int:
    """Its length in JavaScript."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def first_units(text: str, units: int) -> str:
    """As JavaScript cuts it, where an emoji counts as two."""
    return text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "ignore")


def cap_index(snapshot: Snapshot, source: Source, *, lines: int, size: int, in_chars: bool) -> Source:
    """A memory index: the first `lines` lines and `size` units, cut at a line end."""
    if source.state != "loaded":
        return source
    text = source.own_text
    skipped = len(text) - len(text.lstrip())
    body = text.strip()
    kept = "\n".join(body.split("\n", lines)[:lines])
    cause = f"only its first {lines} lines are loaded"
    fitting = first_units(kept, size) if in_chars else kept.encode()[:size].decode(errors="ignore")
    if len(fitting) < len(kept):
        kept = kept[: len(fitting) + 1].rpartition("\n")[0] or fitting
        cause = f"only its first {size:,} {'characters' if in_chars else 'bytes'} are loaded"
    if len(kept) == len(body):
        return source
    if body[len(kept)] == "\n":
        kept += "\n"
    parts, room, cut_at = [], skipped + len(kept), 0
    for piece in source.pieces:
        if room >= 0:
            parts.append(Piece(piece.text[:room], piece.start))
            cut_at = (piece.start or 0) + len(parts[-1].text)
        room -= len(piece.text)
    return cut_short(
        snapshot, source, tuple(parts), cut_at, cause, "Keep one line a topic, and move detail to topic files"
    )


def cut_short(
    snapshot: Snapshot, source: Source, parts: tuple[Piece | Source, ...], at: int, cause: str, remedy: str
) -> Source:
    assert source.path
    text = snapshot.text(source.path)
    dropped = not any(part.text if isinstance(part, Piece) else part.state != "ignored" for part in parts)
    if text.startswith(("\n", "\r\n"), at):  # a cut at a line end loses the next line
        at = text.index("\n", at) + 1
    span = Span(at, max(line_span(text, at).end, at))
    headline = "Dropped whole by" if dropped else "Not read from here on by"
    finding = Finding("truncated", source.path, span, headline, cause, remedy, text[at:], Span(at, len(text)))
    if dropped:
        return source.withheld("ignored", cause)._replace(cut_at=at).with_findings(finding)
    return source._replace(parts=parts, cut_at=at, reason=source.reason or cause).with_findings(finding)
