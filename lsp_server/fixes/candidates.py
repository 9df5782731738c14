"""What could leave each file that every request holds: sections, split as far as they need, and imports."""

import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.sources import Link, Source
from lsp_server.fixes.change import can_rearrange, is_for_people, is_instruction_file, is_main_file, is_markdown
from lsp_server.fixes.judging import INTRODUCTION, Rank, Remainder, Verdict, judge, remainder
from lsp_server.fixes.pieces import Force, Piece, pieces
from lsp_server.fixes.pins import full_title, heading_key, pinned_spans
from lsp_server.fixes.pointers import pointer_edit
from lsp_server.fixes.scoping import subject_folder
from lsp_server.markdown.anchors import links_within
from lsp_server.markdown.sections import Section, document_title, sections
from lsp_server.markdown.spans import Edit, Span
from lsp_server.project.project import Project

LEAST_BYTES = 500  # a smaller section saves little more than its pointer and its skill's header cost
_CHARS_A_RULE = 2_500  # where rules stand closer, the text between them is what they mean
_MOST_ORDERS = 6  # more sentences than this, each out of its context, are no section that anyone would keep
_LARGE_BYTES = 8_000  # about 2,000 tokens: more than a task should have to read to get one topic


class Steering(NamedTuple):
    """Headings, as `heading_key` gives them."""

    keep: frozenset[str] = frozenset()
    move: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Candidate:
    path: Path
    heading: str  # of an import, the file's name
    verdict: Verdict
    leaving: str  # the text that requests would no longer hold
    section: Section | None = None
    remainder: Remainder = field(default_factory=Remainder)
    folder: Path | None = None  # the one part of the tree that it is about
    link: Link | None = None  # the import,
    edit: Edit | None = None  # and what makes it a pointer
    asked_as: str = ""  # the heading in `Steering.move` that it falls under


class Outline:
    """One file. Each of its pieces is judged once."""

    def __init__(self, project: Project, path: Path, source: Source, steering: Steering) -> None:
        self.project, self.path, self.source, self.steering = project, path, source, steering
        self.text = project.snapshot.text(path)
        self.pieces = pieces(self.text)
        self.pinned = pinned_spans(self.text, steering.keep)
        self.sections = sections(self.text)
        self._piece_starts = [piece.span.start for piece in self.pieces]
        self._section_starts = [section.heading.start for section in self.sections]

    def candidates(self) -> Iterator[Candidate]:
        """With those that have to stay, for the account of what is left."""
        if is_markdown(self.path) and not is_for_people(self.path) and can_rearrange(self.project, self.path):
            for section in self._outermost(Span(0, len(self.text))):
                yield from self._of_section(section, (), "")

    def as_document(self, titles: tuple[str, ...]) -> Verdict:
        """Whether it could be left whole, with a pointer in place of its import."""
        asked = (heading_key(full_title(self.text, section)) in self.steering.move for section in self.sections)
        least = Force.BANS if is_for_people(self.path) else Force.BINDS
        has_rules = any(piece.force >= least or piece.orders for piece in self.pieces)
        if has_rules or self.pinned or any(asked) or is_instruction_file(self.source.path or self.path):
            return Verdict(Rank.STAYS, "rules")
        if not is_markdown(self.path) and self.path.suffix not in ("", ".txt"):
            return Verdict(Rank.REFERENCE, "code or data, which the agent can open")
        parts = [] if is_for_people(self.path) else list(self.candidates())
        if any(part.verdict.should_stay for part in parts):
            return Verdict(Rank.STAYS, "rules")
        return judge(self.text, self.pieces, (*titles, self.path.stem.replace("-", " ").replace("_", " ")))

    def titles_at(self, offset: int) -> tuple[str, ...]:
        above = (section for section in self.sections if section.heading.start <= offset < section.end)
        return tuple(full_title(self.text, section) for section in above if not self._is_main_title(section))

    def is_pinned(self, span: Span) -> bool:
        return any(pin.start < span.end and span.start < pin.end for pin in self.pinned)

    def _of_section(self, section: Section, above: tuple[str, ...], asked_as: str) -> list[Candidate]:
        """Its subsections move with it, but for those that stay or are better off by themselves."""
        title = full_title(self.text, section)
        if heading_key(title) in self.steering.move:
            asked_as = heading_key(title)
        titles, is_title = (*above, title), self._is_main_title(section)
        inner = {
            each.span: self._of_section(each, above if is_title else titles, asked_as)
            for each in self._outermost(Span(section.own_end, section.end))
        }
        is_large = len(self.text[slice(*section.span)].encode()) > _LARGE_BYTES

        def is_apart(part: Candidate) -> bool:
            size = len(part.leaving.encode())
            is_own_topic = size >= LEAST_BYTES and (part.folder or (is_large and size >= 2 * LEAST_BYTES))
            # What it leaves behind would make no sense without a pointer under its own heading.
            leaves_some = not asked_as and part.remainder.has_rules
            return (
                bool(is_own_topic or leaves_some)
                or part.verdict.should_stay
                or part.verdict.rank is Rank.SCOPED
                or part.asked_as != asked_as
            )

        apart = {span: parts for span, parts in inner.items() if is_title or any(map(is_apart, parts))}
        if len(apart) < len(inner):
            whole = self._candidate(section, titles, asked_as, list(apart))
            others = [part for parts in apart.values() for part in parts]
            staying = sum(len(part.leaving) for part in others if part.verdict.should_stay)
            # Its heading would be the wrong name for a lone subsection, or for odds and ends from between its rules.
            is_lone = len(inner) - len(apart) == 1 and section.own_end - section.body < LEAST_BYTES
            is_lone &= bool(apart or (whole and whole[0].remainder.has_rules))
            together = (part for span, parts in inner.items() if span not in apart for part in parts)
            breaks_series = staying and any(part.heading[:1].isdigit() for part in together)
            is_one_topic = whole and (asked_as or not (is_lone or breaks_series or 2 * len(whole[0].leaving) < staying))
            if is_one_topic and not whole[0].verdict.should_stay:
                return [*whole, *others]
        own = self._candidate(section._replace(end=section.own_end), titles, asked_as, [])
        return [*own, *(part for parts in inner.values() for part in parts)]

    def _candidate(
        self, section: Section, titles: tuple[str, ...], asked_as: str, apart: list[Span]
    ) -> list[Candidate]:
        """Of the section without the subsections that are `apart`."""
        edges = [section.body, *(edge for span in apart for edge in span), section.end]
        spans = [Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True)]
        text, found = self.text, [piece for span in spans for piece in self._pieces_in(span)]
        body = "".join(text[slice(*span)] for span in spans)
        if not found:
            return []
        if any(self.is_pinned(Span(start, start + len(text[start:end].rstrip()))) for start, end in spans):
            return [Candidate(self.path, titles[-1], Verdict(Rank.STAYS, "pinned"), body, section, asked_as=asked_as)]
        verdict, least = judge(text, found, ("",) if self._is_main_title(section) else titles), Force.BINDS
        folder = subject_folder(self.project, f"{titles[-1]}\n{body}", self.source.path or self.path)
        imports = [link for link in self.source.links if section.body <= link.span.start < section.end]
        if asked_as:
            verdict, imports = Verdict(Rank.ASKED_FOR, "asked for"), self._main(imports)
            found = [piece._replace(force=Force.DESCRIBES, orders=()) for piece in found]
        elif self._is_main_title(section):
            is_all = len(self.sections) == 1
            verdict = Verdict(max(verdict.rank, Rank.DOUBTFUL), verdict.reason) if is_all else INTRODUCTION
        elif "](#" in body and 100 * len(list(links_within(body))) > len(body):
            verdict = INTRODUCTION  # a table of contents
        elif folder and verdict == (Rank.STAYS, "rules"):
            verdict, least = Verdict(Rank.SCOPED, "rules"), Force.BANS
        left = remainder(text, found, least, [link.span for link in imports])
        staying = {*left.held, *left.repeated}
        leaving = "".join(text[slice(*piece.span)] for piece in found if piece.span not in staying)
        rules = len(left.orders) + len({piece.lead_in or piece.span for piece in found if piece.force >= least})
        is_mostly_rules = 2 * (len(leaving) - sum(map(len, left.orders))) < len(body)
        if verdict.rank is Rank.STAYS or (is_mostly_rules and not asked_as):
            reason = verdict.reason if verdict.rank is Rank.STAYS else "rules"
            return [Candidate(self.path, titles[-1], Verdict(Rank.STAYS, reason), body, section)]
        if not asked_as and (rules > 1 + len(body) // _CHARS_A_RULE or len(left.orders) > _MOST_ORDERS):
            if verdict.rank is Rank.SCOPED:
                return [Candidate(self.path, titles[-1], Verdict(Rank.STAYS, "rules"), body, section)]
            verdict = Verdict(Rank.LAST_RESORT, verdict.reason)
        left = left._replace(subsections=tuple(apart))
        return [Candidate(self.path, titles[-1], verdict, leaving, section, left, folder, asked_as=asked_as)]

    def _main(self, imports: list[Link]) -> list[Link]:
        return [link for link in imports if is_instruction_file(link.target)]

    def _is_main_title(self, section: Section) -> bool:
        title = document_title(self.text)
        spans_most = section.level == 1 and 2 * (section.end - section.own_end) > len(self.text)  # as after a banner
        is_title = spans_most or bool(title and title.heading == section.heading)
        return is_title and is_main_file(self.source.path or self.path)

    def _pieces_in(self, span: Span) -> list[Piece]:
        return self.pieces[slice(*(bisect.bisect_left(self._piece_starts, edge) for edge in span))]

    def _outermost(self, span: Span) -> Iterator[Section]:
        index = bisect.bisect_left(self._section_starts, span.start)
        while index < len(self.sections) and self.sections[index].heading.start < span.end:
            yield self.sections[index]
            index = bisect.bisect_left(self._section_starts, self.sections[index].end)


class Candidates:
    """Of a project's files, each worked out once, however many agents and folders have it."""

    def __init__(self, project: Project, sources: Iterable[Source], steering: Steering) -> None:
        self._project, self._steering = project, steering
        self._links: dict[Path | None, dict[Span, Link]] = {}  # the imports that any agent follows in a file
        for source in sources:
            self._links.setdefault(source.real, {}).update((link.span, link) for link in source.links)
        self._outlines: dict[Path, Outline] = {}
        self._by_file: dict[Path, list[Candidate]] = {}
        self._by_import: dict[tuple[Path, int], Candidate | None] = {}

    def of(self, source: Source) -> Iterator[Candidate]:
        """In a file and in what it imports."""
        if not (path := source.real):
            return
        if path not in self._by_file:
            if not can_rearrange(self._project, path):
                return
            self._by_file[path] = list(self._outline(source).candidates())
        yield from self._by_file[path]
        sent = (part for part in source.parts if isinstance(part, Source) and (part.is_sent or part.cut_at is not None))
        links = {link.target: link for link in source.links}
        for part in sent:
            if part.path in links and (pointer := self._import(source, links[part.path], part)):
                yield pointer
            else:
                yield from self.of(part)

    def _import(self, source: Source, link: Link, part: Source) -> Candidate | None:
        assert source.real
        if (key := (source.real, link.span.start)) not in self._by_import:
            self._by_import[key] = self._judged_import(self._outline(source), link, part)
        return self._by_import[key]

    def _judged_import(self, outline: Outline, link: Link, part: Source) -> Candidate | None:
        name, titles = self._project.name(link.target), outline.titles_at(link.span.start)
        leaves_anyway = any(heading_key(title) in self._steering.move for title in titles)
        if leaves_anyway or is_for_people(outline.path) or outline.is_pinned(link.span):
            return None
        if outline.text[link.span.start] != "@" or heading_key(name) in self._steering.keep:
            return None
        if heading_key(name) in self._steering.move:
            verdict, asked_as = Verdict(Rank.ASKED_FOR, "asked for"), heading_key(name)
        else:
            verdicts = [self._outline(each).as_document(titles) for each in part.walk() if each.real]
            verdict, asked_as = max(verdicts, default=INTRODUCTION), ""
        if verdict.rank is Rank.STAYS:
            return None
        edit = pointer_edit(outline.text, outline.source.path or outline.path, link)
        return Candidate(outline.path, name, verdict, part.sent_text, link=link, edit=edit, asked_as=asked_as)

    def _outline(self, source: Source) -> Outline:
        assert source.real
        if source.real not in self._outlines:
            for_all = source._replace(links=tuple(self._links[source.real].values()))
            self._outlines[source.real] = Outline(self._project, source.real, for_all, self._steering)
        return self._outlines[source.real]
