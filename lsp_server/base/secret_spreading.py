"""Secrets in UTF-16 that is passed on as UTF-8, with a NUL after each letter: a model still reads them."""

import re
from collections.abc import Callable, Iterable

_SPREAD = re.compile(r"\x00[^\x00]\x00[^\x00]\x00")


def spread_spans(text: str, find: Callable[[str], Iterable[tuple[int, int]]]) -> list[tuple[int, int]]:
    """What `find` finds once the NULs and the garbled byte-order mark are taken out, as offsets in `text`."""
    if "\0" not in text or not _SPREAD.search(text):
        return []
    kept = [at for at, char in enumerate(text) if char not in "\0\ufffd"]
    found = find("".join(text[at] for at in kept))
    return [(kept[start], kept[end - 1] + 1) for start, end in found if start < end]
