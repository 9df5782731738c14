"""The one detector of keys and passwords, for every way out. Code that only names a secret stays whole.

The patterns are Tare's own. detect-secrets 1.5 is made to point a reviewer at a line, not to cut a value out of it: on
the samples in tests/support/secret_samples.py it found a quarter of the secrets and flagged a third of the look-alikes,
and loading it takes a tenth of a second.
"""

import bisect
import itertools
import json
import math
import re
from collections.abc import Callable, Iterable

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.recent import RecentResults
from lsp_server.base.secret_spreading import spread_spans

MASK = "[secret]"
Spans = list[tuple[int, int]]

# What stands between the parts of a form: the end of a line that continues, the escapes of text that was quoted as JSON
# once or more, and the numbers or marks that a tool puts before lines. A lone CR ends a line.
_ESCAPE = re.compile(
    r"""\\(?<!\\\\)(?:\\?(?:\r\n?|\n)(?: {0,9}\d{1,9}[\t→])?|(?:\\\\|\\{5})(?:r\\\\?)?n|\\{0,6}(["/nrt]))"""
    r"|\n(?: {0,9}\d{1,9}[\t→]|> )()|&(quot);|\r(?!\n)()"
)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "/": "/", "": "\n", "quot": '"'}
_found = RecentResults[Spans](8_000)  # each step of a chat masks all of the instructions again


def secret_spans(text: str, *, any_value: bool = False) -> Spans:
    """Where secrets stand, in order and without overlaps.

    `any_value` is for text that is neither prose nor code: whatever follows a telling name counts, however plain.
    """
    return list(_found.get(text, lambda _: _spans_in_any_form(text, any_value), salt=(any_value, len(text))))


def _spans_in_any_form(text: str, any_value: bool) -> Spans:
    # Imported here, so that a command that masks nothing does not wait for their patterns.
    from lsp_server.base.secret_encodings import encoded_words

    spans = _spans_as_written(text, any_value=any_value)
    starts = [start for start, _ in spans]
    for (start, end), plain in encoded_words(text):
        is_found = bisect.bisect_left(starts, start) < bisect.bisect_left(starts, end)
        if not is_found and _spans_as_written(plain, any_value=False):
            spans.append((start, end))
    return merged([*spans, *spread_spans(text, lambda plain: _spans_as_written(plain, any_value=any_value))])


def _spans_as_written(text: str, *, any_value: bool) -> Spans:
    from lsp_server.base.secret_forms import spans_by_form
    from lsp_server.base.secret_names import spans_by_name

    stop_if_abandoned()
    plain = _ESCAPE.sub(lambda escape: _ESCAPED[escape[escape.lastindex]] if escape.lastindex else " ", text)
    lower = plain.replace("İ", "I").lower()  # the one letter whose lower case is longer
    by_form = spans_by_form(plain, lower, any_value=any_value)
    spans = merged([*by_form, *spans_by_name(plain, lower, any_value=any_value)])
    return _with_escapes(text, spans) if spans and len(plain) < len(text) else spans


def secrets_in(text: str) -> set[str]:
    return {text[start:end] for start, end in secret_spans(text)}


def masked_text(text: str) -> str:
    """What is known for a secret in one place is masked in every place."""
    spans = secret_spans(text)
    return with_masks(text, [*spans, *finder({text[start:end] for start, end in spans})(text)])


def holds_keys(path: str) -> bool:
    """Such a file is listed, and its values are never quoted."""
    from lsp_server.base.secret_files import is_key_file

    return is_key_file(path)


def masked_file(path: str, text: str) -> str:
    """In a file of keys any value may be a secret, so only the names stay."""
    from lsp_server.base.secret_files import value_spans

    return masked_text(with_masks(text, value_spans(text)) if holds_keys(path) else text)


def title_of(text: str, size: int) -> str:
    """The start of a message, masked, as one line of at most `size` characters."""
    words = " ".join(masked_text(text.lstrip()[:8000]).split())
    return words if len(words) <= size else words[: size - 1] + "…"


def finder(secrets: Iterable[str]) -> Callable[[str], Spans]:
    """Finds known secrets wherever else they stand, encoded too. Thousands of them cost no more than one."""
    from lsp_server.base.secret_encodings import encoded_words

    forms = {form for secret in secrets if len(secret) >= 6 for form in (secret, json.dumps(secret)[1:-1])}
    known = {stretch for form in forms for stretch in _stretches(form)}
    sizes: dict[str, set[int]] = {}
    for secret in known:
        sizes.setdefault(secret[:6], set()).add(len(secret))
    # `re` tries alternatives one by one, so past a few it is given only their first characters.
    cues = sizes if len(sizes) < 50 else {start[0] for start in sizes}
    starts = re.compile("|".join(map(re.escape, cues)) or "(?!)")

    def find(text: str) -> Spans:
        encoded = encoded_words(text) if known else ()
        holding = (span for span, plain in encoded if plain in known or as_written(plain))
        encoded_only = (span for span in holding if not as_written(text[slice(*span)]))
        return merged([*as_written(text), *encoded_only, *spread_spans(text, as_written)])

    def as_written(text: str) -> Spans:
        spans, position = [], 0
        while known and (match := starts.search(text, position)):
            start = match.start()
            fitting = (size for size in sizes.get(text[start : start + 6], ()) if text[start : start + size] in known)
            end = min(start + max(fitting, default=0), len(text))
            position = max(end, start + 1)
            # A password such as `postgres` is a word too: that is masked only where it stands as a value.
            is_word = end - start < 12 and text[start:end].isalpha()
            if end > start and (not is_word or _stands_as_value(text, start, end)):
                spans.append((start, end))
        return spans

    return find


def hider(secrets: Iterable[str]) -> Callable[[str], str]:
    """Masks known secrets, and looks for no others."""
    find = finder(secrets)
    return lambda text: with_masks(text, find(text))


def with_masks(text: str, spans: Iterable[tuple[int, int]], mask: str = MASK) -> str:
    pieces, copied = [], 0
    for start, end in merged(spans):
        pieces += [text[copied:start], mask]
        copied = end
    return "".join(pieces) + text[copied:]


def merged(spans: Iterable[tuple[int, int]]) -> Spans:
    joined: Spans = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _stretches(secret: str) -> list[str]:
    """A long secret is looked for in stretches, which bounds the work at each place in a text."""
    count = math.ceil(len(secret) / 64)
    edges = (len(secret) * number // count for number in range(count + 1))
    return [secret[start:end] for start, end in itertools.pairwise(edges)]


def _with_escapes(text: str, spans: Spans) -> Spans:
    """From offsets in the unescaped text to offsets in `text`."""
    escapes = [escape.span() for escape in _ESCAPE.finditer(text)]
    dropped = [0, *itertools.accumulate(end - start - 1 for start, end in escapes)]
    places = [start - earlier for (start, _), earlier in zip(escapes, dropped, strict=False)]

    def moved(offset: int) -> int:
        return offset + dropped[bisect.bisect_left(places, offset)]

    return [(moved(start), moved(end)) for start, end in spans]


def _stands_as_value(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 20) : start]
    return (
        bool(re.search(r"(?i)(?:[=:]|-p|(?:pass\w*|pwd|secret)\W{1,5})$", before)) and not text[end : end + 1].isalnum()
    )
