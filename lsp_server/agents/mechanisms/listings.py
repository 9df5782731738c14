"""The list of skills or agents that a request carries: name clashes, description caps and budgets."""

import bisect
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.caps import first_units
from lsp_server.agents.sources import Finding, Kind, Piece, Scope, Source
from lsp_server.base.wording import short_path
from lsp_server.markdown.front_matter import front_matter
from lsp_server.markdown.spans import line_span

_SHORTEN = "Shorten descriptions, or hide skills that only you invoke"


def plain_entry(source: Source) -> str:
    return f"- {source.name}: {source.description}" if source.description else f"- {source.name}"


def entry_with_tools(source: Source) -> str:
    return f"{plain_entry(source)} (Tools: {source.tools or 'All tools'})"


def last_of_a_name_first(sources: Iterable[Source]) -> list[Source]:
    """For `first_wins`, where it is the last file of a name in one folder that counts."""
    by_name: dict[str, list[Source]] = {}
    for source in sources:
        by_name.setdefault(source.name, []).append(source)
    return [source for namesakes in by_name.values() for source in reversed(namesakes)]


def built_in(tokens: int) -> Source:
    return Source(None, None, "skill", "builtin", "listed", name="built-in skills", unseen_tokens=tokens)


def stand_in(chars: int) -> Source:
    """For a built-in skill with a description of that length. It has no name, and gets no entry."""
    return Source(None, None, "skill", "builtin", "listed", description="." * chars)


def unknown(kind: Kind, scope: Scope, name: str, *, plugin: str = "") -> Source:
    """What only running or fetching something would show."""
    return Source(None, None, kind, scope, "loaded", name=name, plugin=plugin, size_unknown=True)


class Listing(NamedTuple):
    """Each step gives a new listing; `entries` ends the chain."""

    start: AgentContext
    sources: tuple[Source, ...]
    entry: Callable[[Source], str] = plain_entry
    measure: Callable[[str], int] = len  # of an entry's line, in the unit of the budget
    ellipsis: str = "…"  # what ends a description that is cut

    @classmethod
    def of(
        cls,
        start: AgentContext,
        sources: Iterable[Source],
        entry: Callable[[Source], str] = plain_entry,
        measure: Callable[[str], int] = len,
    ) -> "Listing":
        """One file reached by two links counts once. What settings declare has no file, and goes by its name."""
        unique: dict[object, Source] = {}
        for source in sources:
            key = source.real or source.name
            if key not in unique or unique[key].state == "ignored":
                unique[key] = source
        return cls(start, tuple(unique.values()), entry, measure)

    def first_wins(
        self, name: Callable[[Source], str] = lambda source: source.name, *, manual_too: bool = False
    ) -> "Listing":
        """With `manual_too`, one that only the user can invoke also keeps its name from those after it."""
        winners: dict[str, Source] = {}

        def settle(source: Source) -> Source:
            if source.state != "listed" and not (manual_too and source.is_manual):
                is_beaten = (winner := winners.get(name(source))) and winner.path and winner.scope == source.scope
                # A repair would not get it listed.
                kept = (each for each in source.findings if not (is_beaten and each.code == "skill-not-listed"))
                return source._replace(findings=tuple(kept)) if source.findings else source
            winner = winners.setdefault(name(source), source)
            if winner is source or not winner.path:
                return source
            return source.withheld(
                "ignored", f"{short_path(winner.path, self.start.root, self.start.home)} has the same name"
            )

        return self._replace(sources=tuple(map(settle, self.sources)))

    def hiding(self, reason: Callable[[Source], str]) -> "Listing":
        return self.each(lambda source: source.withheld("ignored", why) if (why := reason(source)) else source)

    def without(self, names: Container[str], reason: str) -> "Listing":
        return self.hiding(lambda source: reason if source.name in names else "")

    def after(self, own: Iterable[Source]) -> "Listing":
        """With stand-ins for the agent's own skills, which take their share of a budget."""
        return self._replace(sources=(*own, *self.sources))

    def cut_at(self, chars: int, *, in_utf16: bool = True) -> "Listing":
        cause = f"descriptions are cut at {chars:,} characters"

        def cut(source: Source) -> Source:
            kept = len(first_units(source.description, chars)) if in_utf16 else chars
            return self._shortened(source, kept, cause, "Shorten it, with what matters first")

        return self.each(cut)

    def names_past(self, budget: int, *, taken: int = 0, stops: bool = False) -> "Listing":
        """Entries that do not fit keep only their names. With `stops`, so do all after the first such."""
        room = budget - taken - (0 if stops else sum(self._size(s, 0) for s in self._listed))
        cause = f"the skill listing is over its budget of {budget:,} characters, so only the name is sent"

        def fit(source: Source) -> Source:
            nonlocal room
            extra = self._size(source) - (0 if stops else self._size(source, 0))
            fits = extra <= room
            if fits or stops:
                room -= extra
            return source if fits else self._shortened(source, 0, cause, _SHORTEN)

        return self.each(fit)

    def shrunk_evenly(self, budget: int, *, taken: int = 0, least: int = 0, shares_spare: bool = False) -> "Listing":
        """All descriptions shrink to one length; to nothing if that would be under `least`."""
        listed, room = self._listed, budget - taken
        if not listed or sum(map(self._size, listed)) <= room:
            return self
        if shares_spare:  # what short descriptions leave over goes to the long ones
            lengths = range(max(len(source.description) for source in listed) + 1)
            chars = bisect.bisect(lengths, room, key=lambda n: sum(self._size(source, n) for source in listed)) - 1
        else:
            chars = (room - sum(self._size(source, 0) + 2 for source in listed)) // len(listed)
        chars = chars if chars >= max(least, 1) else 0
        cause = f"the skill listing is over its budget of {budget:,} characters, so "
        cause += f"descriptions shrink to {chars:,}" if chars else "only names are sent"
        return self.each(lambda source: self._shortened(source, chars, cause, _SHORTEN))

    def dropped_past(
        self, budget: int, *, taken: int = 0, free: Callable[[Source], bool] = lambda _: False
    ) -> "Listing":
        room = budget - taken

        def fit(source: Source) -> Source:
            nonlocal room
            room -= 0 if free(source) else self._size(source)
            if room >= 0 or not source.path:
                return source
            cause = f"the skill listing is full at {budget:,} characters"
            span = line_span(self.start.snapshot.text(source.path), 0)
            lost = Finding(
                "skill-not-listed", source.path, span, "Not listed by", cause, "Remove skills", self.entry(source)
            )
            return source.withheld("ignored", cause)._replace(findings=(lost,))

        return self.each(fit)

    def each(self, change: Callable[[Source], Source]) -> "Listing":
        return self._replace(sources=tuple(change(s) if s.state == "listed" else s for s in self.sources))

    def entries(self, *, wrapper_tokens: int = 0, with_path: bool = False, heading_tokens: int = 0) -> list[Source]:
        """The first that is sent bears the heading."""
        entries = [
            source._replace(
                parts=(Piece(self.entry(source) + "\n"),),
                wrapper_tokens=wrapper_tokens if source.description or with_path else 0,
                wrapper_text=str(source.path) if with_path else "",
            )
            for source in self.sources
            if source.name or source.path
        ]
        first = next((entry for entry in entries if entry.is_sent), None)
        return [e._replace(wrapper_tokens=e.wrapper_tokens + heading_tokens) if e is first else e for e in entries]

    @property
    def _listed(self) -> list[Source]:
        return [source for source in self.sources if source.state == "listed"]

    def _size(self, source: Source, chars: int | None = None) -> int:
        cut = source if chars is None else source._replace(description=source.description[:chars])
        return self.measure(self.entry(cut) + "\n")

    def _shortened(self, source: Source, chars: int, cause: str, remedy: str) -> Source:
        if len(source.description) <= chars:
            return source
        kept = source.description[: chars - len(self.ellipsis)] + self.ellipsis if chars else ""
        if not source.path:
            return source._replace(description=kept, reason=cause)
        text = self.start.snapshot.text(source.path)
        header = front_matter(text)
        span = (header and header.keys.get("description")) or line_span(text, 0)
        lost = source.description[max(chars - len(self.ellipsis), 0) :]
        finding = Finding("skill-description-cut", source.path, span, "Description cut by", cause, remedy, lost)
        earlier = tuple(found for found in source.findings if found.code != finding.code)
        return source._replace(description=kept, reason=cause, findings=(*earlier, finding))
