"""Whether a section may leave the file that every request holds, what of it stays behind, and why."""

import enum
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.fixes import cues
from lsp_server.fixes.pieces import Force, Piece
from lsp_server.markdown.spans import Span

_RECIPE_BOOK_CHARS = 2_500  # past this, commands other than those of every day are looked up, not known
_INTRODUCTION_CHARS = 2_000
_SHORT_LIST_ITEMS, _SHORT_LIST_CHARS = 6, 1_500
_FORMS = {"Table": "tables", "CodeBlock": "code and diagrams", "Item": "lists", "List": "numbered steps"}


class Rank(enum.IntEnum):
    """The order in which sections leave."""

    ASKED_FOR = enum.auto()
    REFERENCE = enum.auto()
    MIXED = enum.auto()  # reference with some advice, or a bare list, which may be rules that no word gives away
    DIVIDED = enum.auto()  # reference that leaves rules behind, so that its topic is in two places
    SCOPED = enum.auto()  # rules for one part of the tree, which still arrive there
    DOUBTFUL = enum.auto()  # it has signs of rules, so it goes only if that makes all fit
    LAST_RESORT = enum.auto()  # reference that is full of rules, which goes only if that ends a cut
    STAYS = enum.auto()


class Verdict(NamedTuple):
    rank: Rank
    reason: str

    @property
    def should_stay(self) -> bool:
        return self.rank >= Rank.LAST_RESORT


INTRODUCTION = Verdict(Rank.STAYS, "introduction")


class Remainder(NamedTuple):
    """What a moved section leaves under its heading."""

    held: tuple[Span, ...] = ()  # stays, and does not move
    repeated: tuple[Span, ...] = ()  # stays and moves, as both places need it: a lead-in, a subheading, a command
    orders: tuple[str, ...] = ()  # sentences that are repeated out of explanations that move
    subsections: tuple[Span, ...] = ()  # that stay, or move by themselves

    @property
    def has_rules(self) -> bool:
        return bool(self.held or self.repeated or self.orders)

    @property
    def unmoved(self) -> tuple[Span, ...]:
        return tuple(sorted((*self.held, *self.subsections)))


def judge(text: str, found: Sequence[Piece], titles: Sequence[str]) -> Verdict:
    """`titles` are the section's own and, before it, those above it."""
    sizes: Counter[object] = Counter()
    for piece in found:
        size = piece.span.end - piece.span.start
        sizes.update({"all": size, piece.force: size, piece.form: size})
        words = text[slice(*piece.span)]
        if _is_everyday(text, piece):
            sizes["everyday"] += size
        if piece.force is Force.RUNS and (cues.COMMAND_LINE.search(words) or cues.COMMAND_IN_CODE.search(words)):
            sizes["tooling"] += size  # not, say, examples of the use of the project's own program
        if piece.form in ("Item", "Table") and 2 * len(cues.OTHER_DOCUMENT.findall(words)) >= words.count("\n"):
            sizes["pointers"] += size

    def share(*keys: object) -> float:
        return sum(sizes[key] for key in keys) / max(sizes["all"], 1)

    title, telling = titles[-1], share(Force.ADVISES, Force.BINDS, Force.BANS)
    if any(map(cues.BANNING_TITLE.search, titles)) or cues.BINDING_TITLE.search(title):
        return Verdict(Rank.STAYS, "rules")
    is_occasional = cues.OCCASIONAL_TITLE.search(title) and not any(map(cues.BINDING_TITLE.search, titles))
    if is_occasional and not cues.COMMANDS_TITLE.search(title) and share(Force.BINDS, Force.BANS) < 0.25:
        return Verdict(Rank.MIXED, "how to do an occasional task")
    if telling >= 0.4:
        return Verdict(Rank.STAYS, "rules")
    is_small, words = sizes["all"] <= _RECIPE_BOOK_CHARS, "".join(text[slice(*piece.span)] for piece in found)
    has_commands = share(Force.RUNS if is_small else "everyday") >= 0.1
    has_commands |= is_small and not cues.MAP_TITLE.search(title) and bool(cues.COMMAND_IN_CODE.search(words))
    if share("tooling" if is_small else "everyday") >= 0.35 or (
        has_commands and any(map(cues.COMMANDS_TITLE.search, titles))
    ):
        return Verdict(Rank.STAYS, "commands")
    if is_small and (share("tooling") + telling >= 0.6 or (telling >= 0.15 and share(Force.RUNS) + telling >= 0.6)):
        return Verdict(Rank.STAYS, "rules")
    if is_small and share("pointers") >= 0.5:
        return Verdict(Rank.STAYS, "pointers")  # behind another pointer, nobody would follow them
    form = max(("Paragraph", *_FORMS), key=lambda form: sizes[form])
    reason = f"reference material, mostly {_FORMS.get(form, 'description')}"
    if any(cues.BINDING_TITLE.search(each) or cues.ADVISING_TITLE.search(each) for each in titles):
        if telling >= 0.15 or share("Item", "List") >= 0.4:
            return Verdict(Rank.STAYS, "rules")
        return Verdict(Rank.DOUBTFUL, reason)
    if (
        cues.OPENING_TITLE.fullmatch(re.sub(r"^\W+|(?:project|repo|repository|codebase) ", "", title.lower()))
        and len(titles) == 1
    ):
        is_essay = sizes["all"] > _INTRODUCTION_CHARS and not sizes["Heading"]  # subsections can go by themselves
        return Verdict(Rank.DOUBTFUL, reason) if is_essay else INTRODUCTION
    if is_small and sum(len(piece.orders) or piece.force >= Force.BINDS for piece in found) >= 2:
        return Verdict(Rank.DOUBTFUL, reason)  # the rest is likely to be the same policy in milder words
    is_mixed = telling >= 0.15 or (form == "Item" and not cues.MAP_TITLE.search(title))
    return Verdict(Rank.MIXED if is_mixed else Rank.REFERENCE, reason)


def remainder(text: str, found: Sequence[Piece], least: Force, imports: Sequence[Span]) -> Remainder:
    """The pieces of at least that force stay, and so do `imports`, which load only from where they are."""
    held: set[Span] = set()
    repeated: set[Span] = set()
    orders: dict[Span, tuple[str, ...]] = {}
    heading: Span | None = None
    for piece in found:
        if piece.form == "Heading":
            heading = piece.span
        elif piece.force >= least or any(piece.span.start <= at.start < piece.span.end for at in imports):
            held.add(piece.span)
            repeated.update(filter(None, (heading, piece.lead_in)))
        elif least is Force.BINDS and _is_everyday(text, piece):
            repeated.update(filter(None, (heading, piece.lead_in, piece.span)))
        else:
            orders[piece.span] = piece.orders
    # A short list under a lead-in is one thought, so it stays whole if a part of it does.
    lists: dict[Span, list[Span]] = {}
    for piece in found:
        if piece.lead_in:
            lists.setdefault(piece.lead_in, []).append(piece.span)
    begun = {lead_in for lead_in, items in lists.items() if _is_short(items) and not held.isdisjoint(items)}
    held.update(piece.span for piece in found if piece.lead_in in begun)
    leading_on = {piece.lead_in for piece in found if piece.span not in held}
    held.update(piece.lead_in for piece in found if piece.lead_in and piece.lead_in not in leading_on)
    said = dict.fromkeys(order for span, own in orders.items() if span not in held for order in own)
    return Remainder(tuple(sorted(held)), tuple(sorted(repeated - held)), tuple(said))


def _is_short(items: list[Span]) -> bool:
    return len(items) <= _SHORT_LIST_ITEMS and items[-1].end - items[0].start <= _SHORT_LIST_CHARS


def _is_everyday(text: str, piece: Piece) -> bool:
    if piece.force is not Force.RUNS:
        return False
    words = text[slice(*piece.span)]
    commands = cues.SHELL_COMMENT.sub("", words) if "```" in words or piece.form == "CodeBlock" else ""
    commands += " ".join(cues.COMMAND_IN_CODE.findall(words))
    return bool(cues.EVERYDAY_COMMAND.search(commands))
