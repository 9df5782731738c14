"""A moved section's name and description, in its own words."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lsp_server.base.secrets import masked_text
from lsp_server.fixes.pieces import sentences
from lsp_server.markdown.outline import blocks
from lsp_server.markdown.sections import sections

_NAME_CHARS, _DESCRIPTION_CHARS = 40, 200  # below every agent's cut
_ENOUGH_TOPICS = 3  # so many subheadings say what a section is about, and names from its code would only blur that
_CLAUSE_END = re.compile(r"[,;:] | [(—–]|[，；]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_LABEL = re.compile(
    r"^[ \t]*(?:[-*+] |\d+\. )?\*\*([^*\n]{3,40}?)[.:：]?\*\*|^\| *([^|\n]{3,40}?) *\|(?!.*\n[|: ]*-)"
    r"|^[-*+] `/?([^`\n]{3,40})`",
    re.MULTILINE,
)
_CODE_WORD = re.compile(r"`(?=[./@]*+\w)([A-Za-z@.][\w./@-]{2,30})(?:[ (][^`\n]*)?`")
_PROPER_NOUN = re.compile(r"(?:(?<=[a-z,] )|(?<=[^\x00-\u2fff]) ?)([A-Z][A-Za-z\d]{2,20}(?: [A-Z][A-Za-z]{2,20})?)")
_FOLDER_IN_TREE = re.compile(r"^(?:(?:[│ ]{4})?[├└]─+ | {0,2})([\w.-]+/)(?=\s)", re.MULTILINE)
_SMALL_WORDS = re.compile(r"a|an|the|and|or|of|to|in|on|for|with|is|are|it|its|your?|as|at|by|s|\d+")
# Such a heading says nothing once it has left its place.
_VAGUE = re.compile(
    r"(?:(?:key|common|known|other|more|general|important|additional|quick|technical)-)?"
    r"(?:gotchas|resources|notes?|tips|misc\w*|details|overview|examples?|usage|references?|other|background|pitfalls|issues"
    r"|skills)"
)
# And such a one means something else under each heading above it.
_GENERIC = re.compile("architecture|design|structure|layout|configuration|setup|testing|tests")
_RESERVED = re.compile("claude|anthropic")  # in the name of a skill
_CONSTANTS = ("True", "False", "None")  # capitalised like names
_KANA = re.compile("[\u3040-\u30ff]")


def names(titles: Sequence[str], body: str, folder: str) -> Iterator[str]:
    """From the best on, without end. They are ASCII, as some agents take no other.

    `titles` ends with the section's own. `folder` is the one that its file speaks for, and empty for the root.
    """
    title, body = _plain(titles[-1]), masked_text(body)
    own = _slug(re.split(r"\s[(—–-]|[,:：（]", title)[0] if len(title) > _NAME_CHARS else title.partition(" (")[0])
    terms = [slug for term in _terms(body, least=3) if (slug := _slug(term)) and not _RESERVED.search(slug)]
    above = [slug for each in titles[-2:-1] if (slug := _slug(_plain(each)))]
    if _KANA.search(title + body) and not title.isascii() and terms:
        own = _slug(re.sub(r"[^\x00-\x7f]", " ", title)) or terms.pop(0)  # kanji would be spelt out as Chinese
    longer = [*(f"{word}-{own}" for word in above), *(f"{own}-{word}" for word in terms)]
    if (place := _slug(folder.rpartition("/")[2])) and place not in own:
        stems = [f"{place}-{stem}" for stem in (own, *longer)]
    elif not own or _VAGUE.fullmatch(own):
        stems = [*(f"{word}-{own}" for word in (*above, *terms)), own or "notes"]
    elif above and _GENERIC.fullmatch(own):
        stems = longer
    else:
        stems = [own, *longer]
    stems = [_clipped(stem.strip("-"), _NAME_CHARS, "-") for stem in stems]
    return itertools.chain(stems, (f"{stems[0]}-{number}" for number in itertools.count(2)))


def description(titles: Sequence[str], body: str, folder: str) -> str:
    """Its headings, its opening sentence and the things that it names: what a task would match."""
    body = masked_text(body)
    words = _clipped(" / ".join(map(_plain, titles[-2:])), _DESCRIPTION_CHARS // 2, " ")
    if folder:
        words += f", in {folder}/"
    topics = [_plain(section.title).rstrip(":") for section in sections(body)]
    terms = [*_FOLDER_IN_TREE.findall(body)[:12], *_terms(body)] if len(topics) < _ENOUGH_TOPICS else []
    if not topics:
        labels = (_plain("".join(forms)).rstrip(".:") for forms in _LABEL.findall(body))
        topics = [label for label in labels if label[:1].isalpha()][:6]
        if opening := _opening(body):
            room = max(_DESCRIPTION_CHARS * 3 // 4 - len(words), _NAME_CHARS)
            words += f": {_shortened(opening, room)}"
    # An English word is left out of a description in another script.
    form = "{}. Covers {}." if 2 * sum(map(str.isascii, words)) > len(words) else "{} ({})"
    chosen: list[str] = []
    for topic in (*topics, *terms):
        so_far = form.format(words, ", ".join(chosen))
        if topic.casefold() not in so_far.casefold() and len(so_far) + len(topic) + 2 <= _DESCRIPTION_CHARS:
            chosen.append(topic)
    if chosen:
        words = form.format(words, ", ".join(chosen)).replace("….", "…")
    return re.sub("-{3,}", "-", words)  # three hyphens would end the front matter


def topics_of(title: str, body: str) -> list[str]:
    """Its outermost subheadings, after its own heading if text stands right under that."""
    found = sections(body)
    ends = itertools.accumulate((section.end for section in found), max, initial=0)
    titles = [section.title for section, end in zip(found, ends, strict=False) if section.heading.start >= end]
    has_own_text = not found or body[: found[0].heading.start].strip()
    return [_plain(each).partition(" (")[0] for each in ([title, *titles] if has_own_text else titles)]


def _shortened(sentence: str, room: int) -> str:
    """To its first clauses, if they say enough."""
    if len(sentence) <= room:
        return sentence
    clause_ends = [end.start() for end in _CLAUSE_END.finditer(sentence, room // 3, room)]
    if whole := [end for end in clause_ends if sentence.count("(", 0, end) == sentence.count(")", 0, end)]:
        return sentence[: whole[-1]]
    return _clipped(sentence, room, " ").rstrip(",;:(—– ") + "…"


def _opening(body: str) -> str:
    """The first sentence of its first paragraph, or of a list whose items have no labels to give instead."""
    found = blocks(body)
    first = next((block for block in found if block.kind == "Paragraph" and not block.depth), None)
    if not _LABEL.search(body):
        first = next((block for block in found if block.kind in ("Paragraph", "Item")), None)
    said = sentences(body[first.start : first.end]) if first else []
    return _plain(said[0]).rstrip(".。:：") if said else ""


def _terms(body: str, least: int = 1) -> list[str]:
    """What it names most often: in code, or else with a capital in the middle of a sentence."""
    in_code = Counter(_CODE_WORD.findall(body))
    # A plain word in code, such as `include`, tells little unless it is what the section keeps coming back to.
    counts = Counter({word: count for word, count in in_code.items() if not word.islower() or not word.isalpha()})
    if not counts:
        counts = in_code or Counter(_PROPER_NOUN.findall(_LINK.sub(r"\1", body)))
    return [term for term, count in counts.most_common(5) if count >= least and term not in _CONSTANTS]


def _plain(words: str) -> str:
    """Without markup, emoji or a leading number. Some agents refuse angle brackets."""
    words = re.sub(r"[`*<>|\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]", "", _LINK.sub(r"\1", masked_text(words)))
    return " ".join(re.sub(r"^\s*(?:[-+]|\d+(?:\.\d+)*[.)、])\s*", "", words).split())


def _slug(words: str) -> str:
    from anyascii import anyascii  # on use: few edits need it

    spelt = anyascii(re.sub(r"([\u3400-\u9fff])", r" \1 ", re.sub(r"[^\w\s\u0300-\u0e7f]", " ", words)))
    found = re.findall("[a-z0-9]+", spelt.lower().replace("'", ""))
    while found and found[0].isdigit():
        del found[0]
    if len("-".join(found)) > _NAME_CHARS:
        found = [word for word in found if not _SMALL_WORDS.fullmatch(word)]
    return "-".join(found).removeprefix("the-")


def _clipped(words: str, most: int, between: str) -> str:
    return words if len(words) <= most else words[: most + 1].rpartition(between)[0] or words[:most]
