"""How likely the next edits are to touch each piece of code, from the signs that the conversation gives."""

import bisect
import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.compaction.assignment import Assignment
from lsp_server.compaction.excerpts import Excerpt, excerpts_by_file
from lsp_server.compaction.facts import ConversationFacts
from lsp_server.compaction.files import NEVER, TrackedFile
from lsp_server.compaction.focus import Focus
from lsp_server.compaction.names import words_in
from lsp_server.compaction.ranking_weights import RankingWeights

Signs = dict[str, float]  # by the name of their weight

_UNFINISHED = re.compile(r"NotImplemented|\b(?:TODO|FIXME)\b|(?:todo|unimplemented)!\(")
_NOT_THE_PROJECTS = re.compile(r"(?:^|/)(?:\.(?:claude|codex|agents|venv)|node_modules|site-packages|skills)/")
_DOCUMENT = re.compile(r"\.(?:mdx?|txt|rst)$")
_DATA = re.compile(r"\.(?:jsonl?|lock|csv|log|svg|xml)$")
_TEST = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-]")
_STEM = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
# Half-lives, in tool calls: at that age a sign counts half.
_READ, _WORKING_DOWN, _ERROR, _MENTION = 8, 4, 6, 5
_NARROW_READ = 30  # lines; a read of more says less about each
_LONGEST_TOPIC = 20_000
_USUAL_LINE = 45  # characters
_LINES_OFF = 4  # how far a line may be from where a request says it is


@dataclass(frozen=True, slots=True)
class _Topic:
    """What someone has been talking about, each word from 1 for the latest towards 0."""

    words: dict[str, float]
    stems: dict[str, float]  # so that "the header" finds `renderHeader`

    @classmethod
    def of(cls, texts: Iterable[tuple[str, float]]) -> "_Topic":
        topic = cls({}, {})
        for text, weight in sorted(texts, key=lambda pair: pair[1]):
            topic.words.update(dict.fromkeys(words_in(text[:_LONGEST_TOPIC]), weight))
            topic.stems.update(dict.fromkeys(_stems(text[:_LONGEST_TOPIC]), weight))
        return topic


def ranked_excerpts(facts: ConversationFacts, focus: Focus, weights: RankingWeights) -> list[tuple[Excerpt, float]]:
    """Each with the logarithm of its worth per token."""
    files = list(signs_by_file(facts))
    wanted = {id(p): focus.found_in(f"{p.file.path} {p.owner} {p.text}") for pieces in files for p, _ in pieces}
    focus_weights = focus.weights(wanted.values())
    ranked = []
    for pieces in files:
        factors = [getattr(weights, name) for name in pieces[0][1]]
        own = [
            (
                piece,
                sum(map(operator.mul, factors, signs.values()))
                + weights.focus * math.fsum(map(focus_weights.__getitem__, wanted[id(piece)])),
            )
            for piece, signs in pieces
        ]
        own.sort(key=lambda pair: -pair[1])
        ranked += [(p, worth + weights.rank_in_file * math.log1p(rank / 3)) for rank, (p, worth) in enumerate(own)]
    return sorted(ranked, key=lambda pair: -pair[1])


def signs_by_file(facts: ConversationFacts) -> Iterator[list[tuple[Excerpt, Signs]]]:
    files = [[(piece, _stems(piece.text)) for piece in pieces] for pieces in excerpts_by_file(facts.files.all)]
    name_spread = Counter(name for pieces in files for piece, _ in pieces for name in piece.names)
    stem_spread = Counter(stem for pieces in files for _, stems in pieces for stem in stems)
    discussed, requested, now = _discussed(facts), _requested(facts), facts.now
    assignment = Assignment.of(facts)
    for pieces in files:
        stop_if_abandoned()
        file = pieces[0][0].file
        shared = _of_file(file, facts, discussed, requested) | _in_assignment(file, assignment)
        shared["file_size"] = math.log(len(pieces))
        named_lines = assignment.lines_in(file)
        alike = [_overlap(stems, discussed.stems, stem_spread) for _, stems in pieces]
        errors = [_fade(now - max(line.blamed_at for line in piece.lines), _ERROR) for piece, _ in pieces]
        edits = [max(line.edited_at for line in piece.lines) for piece, _ in pieces]
        # An agent works through a file from the top down.
        last_edit = edits.index(max(edits))
        below_last_edit = _fade(now - edits[last_edit], _WORKING_DOWN)
        yield [
            (
                piece,
                {
                    **shared,
                    **_of_lines(piece, now, discussed, is_document=bool(shared["file_is_document"])),
                    "names_discussed": _overlap(piece.names, discussed.words, name_spread),
                    "names_requested": _overlap(piece.names, requested.words, name_spread),
                    "words_discussed": alike[index],
                    "near_words_discussed": _around(alike, index),
                    "error": errors[index],
                    "near_error": _around(errors, index),
                    "edited": edits[index] > NEVER,
                    "below_last_edit": below_last_edit if index > last_edit else 0,
                    "lines_requested": _is_near(piece, named_lines),
                },
            )
            for index, (piece, _) in enumerate(pieces)
        ]


def _of_file(file: TrackedFile, facts: ConversationFacts, discussed: _Topic, requested: _Topic) -> Signs:
    files, now = file.members or [file], facts.now
    path, changed_at = files[0].path.replace("\\", "/"), max(each.changed_at for each in files)
    name = path.rpartition("/")[2].partition(".")[0]
    parts, is_untouched = _stems(name), changed_at <= facts.asked_at
    return {
        "file_written": file.written,
        "file_just_changed": _fade(now - changed_at, _READ),
        "file_read_for_request": files[0].read_at > max(facts.asked_at, changed_at),
        "file_read_in_part": files[0].read_at > NEVER and not all(file.lines),
        "file_discussed": discussed.words.get(name, 0),
        "file_still_to_change": requested.words.get(name, 0) if is_untouched else 0,
        "file_like_request": math.fsum(requested.stems.get(part, 0) for part in parts) / max(1, len(parts)),
        "file_not_the_projects": bool(_NOT_THE_PROJECTS.search(path)),
        "file_is_document": bool(_DOCUMENT.search(path)),
        "file_is_data": bool(_DATA.search(path)),
        "file_is_test": bool(_TEST.search(path[-60:])),
    }


def _in_assignment(file: TrackedFile, assignment: Assignment) -> Signs:
    file = file.members[0] if file.members else file
    is_untouched = file.changed_at <= assignment.given_at
    is_waiting = is_untouched and file.read_at > assignment.given_at
    return {
        "file_often_requested": math.log1p(assignment.mentions_of(file)) if is_untouched else 0,
        # An agent opens what it has to change first, and what it only consults later.
        "file_read_first": 1 / (1 + bisect.bisect_left(assignment.reads, file.read_at)) if is_waiting else 0,
        "file_is_briefing": not assignment.has_led_to_edits and bool(_DOCUMENT.search(file.path)),
    }


def _around(values: Sequence[float], index: int) -> float:
    """The mean over a piece and the two on either side."""
    near = values[max(0, index - 2) : index + 3]
    return sum(near) / len(near)


def _is_near(piece: Excerpt, ranges: Sequence[tuple[int, int]]) -> bool:
    if (top := piece.number) is None:
        return False
    return any(first - _LINES_OFF <= top + len(piece.lines) and top <= last + _LINES_OFF for first, last in ranges)


def _of_lines(piece: Excerpt, now: int, discussed: _Topic, *, is_document: bool) -> Signs:
    lines = piece.lines
    length = math.log((10 + len(piece.text) / len(lines)) / _USUAL_LINE)
    return {
        "read": max(_fade(now - line.read_at, _READ) / math.sqrt(1 + line.read_among / _NARROW_READ) for line in lines),
        "found_by_search": _fade(now - max(line.found_at for line in lines), _READ),
        "owner_discussed": discussed.words.get(piece.owner, 0),
        "unfinished": bool(_UNFINISHED.search(piece.text)),
        "line_length": length,
        "paragraph_length": length if is_document else 0,
        "dense_with_names": math.log1p(len(piece.names) / len(lines)),
        "scrap": math.log1p(40 / len(piece.text)),
    }


def _discussed(facts: ConversationFacts) -> _Topic:
    lately = (passage for passage in (*facts.passages, *facts.thoughts) if facts.now - passage.at < 30)
    said = (passage for passage in lately if passage.voice in ("assistant", "call"))
    return _Topic.of((passage.text[:6000], _fade(facts.now - passage.at, _MENTION)) for passage in said)


def _requested(facts: ConversationFacts) -> _Topic:
    """What the user asked for, and what the agent has planned to do about it."""
    requests = [passage for passage in facts.passages if passage.voice == "user"][-10:]
    texts = [(request.text, _fade(max(0, facts.asked_at - request.at), _MENTION)) for request in requests]
    return _Topic.of([*texts, (facts.plans.written, 0.7), *((task, 1) for task in facts.plans.unfinished)])


def _overlap(words: Iterable[str], topic: dict[str, float], spread: Mapping[str, int]) -> float:
    """A word says less the more pieces have it."""
    return math.log1p(math.fsum([topic[word] / spread[word] ** 0.5 for word in words if word in topic]))


def _stems(text: str) -> frozenset[str]:
    return frozenset([word.lower().removesuffix("s")[:6] for word in set(_STEM.findall(text))])


def _fade(age: int, half_life: float) -> float:
    return 1 / (1 + age / half_life)
