"""Cutting text only where o200k_base always cuts, so that the tokens of the chunks are the tokens of the whole."""

import re
from collections.abc import Iterator

SHORTEST, LONGEST = 1024, 16_384  # characters, for chunks that end at no heading

# Each ends at a cut. The coarser the better: after an edit the later cuts then fall where they fell before.
# A run of punctuation takes the line ends and slashes that follow it, and a word takes its 's.
_CUTS = (
    re.compile(r"\n\r?\n(?=[^\s/])"),
    re.compile(r"\n(?=[^\s/])"),
    re.compile(r"\S(?= )|[^\W_](?=[\t\n!-&(-/:-@，。、])|[A-Za-z](?=[0-9])"),
)
_HEADING = re.compile(r"\n#")


def chunks(text: str) -> Iterator[str]:
    """Every heading starts one, so counting a section reuses the chunks of its file.

    A run of LONGEST characters with no cut is cut by force, which may add a token: tiktoken panics on far longer runs.
    """
    start = 0
    for end in [*(heading.start() + 1 for heading in _HEADING.finditer(text)), len(text)]:
        while end - start > 2 * SHORTEST and (cut := _cut(text, start, end)) < end:
            yield text[start:cut]
            start = cut
        yield text[start:end]
        start = end


def _cut(text: str, start: int, end: int) -> int:
    for reach in (3 * SHORTEST, LONGEST):
        for pattern in _CUTS:
            if found := pattern.search(text, start + SHORTEST, min(start + reach, end)):
                return found.end()
    return min(start + LONGEST, end)
