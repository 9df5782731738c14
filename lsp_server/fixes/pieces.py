"""A document cut into the smallest pieces that can stay or move by themselves, each with what it does."""

import enum
import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_server.fixes import cues
from lsp_server.markdown.outline import Block, blocks
from lsp_server.markdown.spans import Span, line_span

_SHORT_CHARS = 400  # a longer piece explains, unless it opens with an order or is largely made of them
_ESSAY_CHARS = 1_000  # past this, even one that opens with an order mainly explains it
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\d)(?:(?<!\betc)|(?!\.\W*[a-z]))[.!?][*_)\"”]*\s+"
    r"|[。！？]\s*|\n(?=\s*(?:[-*+|]|\d+\.) )"
)
_WHOLE_LINE = re.compile(r"[^\n]*[.!?。！？][*_)]*[ \t\r]*(?:\n|\Z)")
_LEADS_IN = re.compile(r"(?:[:：][*_]*|\A\*\*[^*\n]+\*\*(?:[^\n]*[^\n.!?。])?)\Z")
_ASIDE = re.compile(r"\((?![^()]*\b(?:[Yy]ou|MUST)\b)[^()]*\)")  # there, "must" says how the code works
_INLINE_CODE = re.compile(r"`[^`\n]*`")


class Force(enum.IntEnum):
    """How much it matters that every request holds a piece."""

    DESCRIBES = enum.auto()
    ADVISES = enum.auto()
    RUNS = enum.auto()  # a command
    BINDS = enum.auto()
    BANS = enum.auto()


class Piece(NamedTuple):
    span: Span  # whole lines, up to the next piece
    form: str  # the kind of its block; "Item" for a bullet and "List" for numbered steps
    force: Force
    orders: tuple[str, ...] = ()  # the sentences that ban or bind, in a piece that mainly explains
    lead_in: Span | None = None


def pieces(text: str) -> list[Piece]:
    starts = list(_starts(text))
    edges = [*(start for start, _ in starts), len(text)]
    found: list[Piece] = []
    lead_in: Piece | None = None
    for (start, end), (_, form) in zip(itertools.pairwise(edges), starts, strict=True):
        piece = Piece(Span(start, end), form, *_force(text[start:end].strip(), form))
        before = found[-1] if found else None
        if not (before and before.form == form == "Item"):
            is_lead_in = before and before.form == "Paragraph" and form != "Heading"
            is_lead_in = is_lead_in and before and (form == "CodeBlock" or _leads_in(text, before))
            lead_in = before if is_lead_in else None
        if lead_in:
            is_passed_on = lead_in.force >= Force.BINDS or (lead_in.force is Force.ADVISES and form == "Item")
            force = max(piece.force, lead_in.force) if is_passed_on else piece.force
            piece = piece._replace(force=force, lead_in=lead_in.span)
        found.append(piece)
    return found


def sentences(text: str) -> list[str]:
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    return [words for start, end in itertools.pairwise(edges) if (words := " ".join(text[start:end].split()))]


def _leads_in(text: str, piece: Piece) -> bool:
    return bool(_LEADS_IN.search(text[slice(*piece.span)].strip()[-_SHORT_CHARS:]))


def _starts(text: str) -> Iterator[tuple[int, str]]:
    is_bulleted = False
    for block in blocks(text):
        start = line_span(text, block.start).start if block.depth < 2 else 0
        if block.depth == 0:
            is_bulleted = block.kind == "List" and not text[block.start : block.end].lstrip()[0].isdigit()
            if not is_bulleted:
                yield start, block.kind
                yield from ((line, block.kind) for line in _later_lines(text, block))
        elif block.depth == 1 and is_bulleted:
            yield start, block.kind


def _later_lines(text: str, block: Block) -> list[int]:
    """Of a paragraph that is written one sentence to a line."""
    if block.kind != "Paragraph":
        return []
    starts = [block.start]
    while starts[-1] < block.end and (line := _WHOLE_LINE.match(text, starts[-1], block.end)):
        starts.append(line.end())
    return starts[1:-1] if starts[-1] == block.end else []


@functools.lru_cache(maxsize=4096)  # an edit leaves most pieces of a file as they were
def _force(words: str, form: str) -> tuple[Force, tuple[str, ...]]:
    if form in ("Heading", "Rule") or (words.startswith("<!--") and words.endswith("-->")):
        return Force.DESCRIBES, ()
    if form == "CodeBlock":
        if (cues.SHELL_FENCE.match(words) and cues.NOT_A_SETTING.search(words)) or cues.COMMAND_LINE.search(words):
            return Force.RUNS, ()
        lines = words.splitlines()[1:-1]
        is_orders = 3 * sum(_sentence_force(line) >= Force.BINDS for line in lines) > len(lines)
        return (Force.BINDS if is_orders else Force.DESCRIBES), ()
    if form == "Table":  # in a cell, "No" and a cross are answers
        words = cues.CELL_ANSWER.sub("|", words)
    force, orders = _prose_force(words, is_short=len(words) <= _SHORT_CHARS and form != "Table")
    if orders and (words.startswith(">") or "```" in words):  # a sentence cannot be lifted out of those
        return max(map(_sentence_force, orders)), ()
    holds_commands = form == "Item" and "```" in words and cues.COMMAND_LINE.search(words)
    return (max(force, Force.RUNS) if holds_commands else force), orders


def _prose_force(words: str, *, is_short: bool) -> tuple[Force, tuple[str, ...]]:
    judged = [(sentence, _sentence_force(sentence)) for sentence in sentences(words)]
    strongest = max((force for _, force in judged), default=Force.DESCRIBES)
    one_in = 3 if len(words) <= _ESSAY_CHARS else 2  # the share that counts as large

    def is_largely(*forces: Force) -> bool:
        return one_in * sum(len(sentence) for sentence, force in judged if force in forces) >= len(words)

    orders = [sentence for sentence, force in judged if force >= Force.BINDS and _is_order(sentence)]
    if strongest >= Force.BINDS:
        opens_with_order = judged[0][1] >= Force.BINDS
        if (
            is_short
            or one_in * sum(map(len, orders)) >= len(words)
            or (opens_with_order and len(words) <= _ESSAY_CHARS)
        ):
            return strongest, ()
        if opens_with_order and judged[0][0] not in orders:
            orders.insert(0, judged[0][0])
    before = {sentence: earlier for (earlier, _), (sentence, _) in itertools.pairwise(judged) if earlier not in orders}
    # Out of its paragraph, "It must not be edited" would not say what.
    orders = [f"{before[each]} {each}" if each in before and cues.REFERS_BACK.match(each) else each for each in orders]
    if is_largely(Force.RUNS):
        return Force.RUNS, tuple(orders)
    is_advice = is_largely(Force.ADVISES, Force.RUNS, Force.BINDS, Force.BANS)
    return (Force.ADVISES if is_advice else Force.DESCRIBES), tuple(orders)


def _sentence_force(sentence: str) -> Force:
    prose = _INLINE_CODE.sub("`code`", sentence)
    if cues.BANS.search(prose) or cues.BANNING_ORDER.search(prose) or cues.TERSE_BAN.search(prose):
        return Force.BANS
    if cues.DUTIES.search(_ASIDE.sub("", prose)) or cues.BINDING_ORDER.search(prose):
        return Force.BINDS
    if len(sentence) <= _SHORT_CHARS / 2 and cues.COMMAND_IN_CODE.search(sentence):
        return Force.RUNS
    return Force.ADVISES if cues.ADVICE.search(prose) else Force.DESCRIBES


def _is_order(sentence: str) -> bool:
    """In an explanation, "never" and "must" also say how code behaves, as in "it is never cached"."""
    prose = _INLINE_CODE.sub("`code`", sentence)
    is_terse_ban = cues.TERSE_BAN.search(prose) and not prose.startswith("No ")  # there, "No X" describes
    if cues.BANNING_ORDER.search(prose) or cues.BINDING_ORDER.search(prose) or is_terse_ban:
        return True
    if "must never" in prose or "ou must" in prose or any(cue != "never" for cue in cues.BANS.findall(prose)):
        return True
    return any(cue != "must" or len(sentence) <= _SHORT_CHARS / 4 for cue in cues.DUTIES.findall(prose))
