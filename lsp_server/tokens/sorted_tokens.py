"""The tokens of o200k_base, stored so that a few can be looked up without reading them all.

The file has every token's rank as a little-endian 32-bit number, and then the tokens, both in the order of the tokens'
bytes. Two bytes that no text has stand between tokens and between pages. As tokens, those two come last and are left
out. tests/support/vocabulary.py makes tiktoken's own file of it again.
"""

import array
import bisect
import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

from lsp_server.base.errors import TareError

SIZE = 199_998  # tokens
LONGEST_TOKEN = 128  # bytes
_FILE = Path(__file__).with_name("data") / "o200k_base.bin"
_SHA256 = "98440803b33e6df61157d1f63a952a81ca373116fc0c61b16b2dd92e27f7d429"
_BETWEEN_PAGES, _BETWEEN_TOKENS = b"\xfe", b"\xff"
_PAGE_TOKENS = 64


class SortedTokens:
    def __init__(self) -> None:
        data = _FILE.read_bytes()
        if hashlib.sha256(data).hexdigest() != _SHA256:
            raise TareError("The o200k_base vocabulary in this installation is damaged. Install Tare again.")
        self._ranks = little_endian_numbers("I", data[: 4 * SIZE])
        self._pages = data[4 * SIZE :].split(_BETWEEN_PAGES)
        self._last_tokens = [page.rpartition(_BETWEEN_TOKENS)[2] for page in self._pages]
        self._opened: dict[int, list[bytes]] = {}

    def all(self) -> dict[bytes, int]:
        """With their ranks."""
        tokens = _BETWEEN_TOKENS.join(self._pages).split(_BETWEEN_TOKENS)
        return dict(zip([*tokens, _BETWEEN_PAGES, _BETWEEN_TOKENS], self._ranks, strict=True))

    def inside(self, words: Iterable[bytes]) -> dict[bytes, int]:
        """Those that occur anywhere in these words of UTF-8. A part grows only while some token starts with it."""
        found, length = {}, 1
        endings = {word[start : start + LONGEST_TOKEN] for word in words for start in range(len(word))}
        while endings:
            promising = set()
            for part in {ending[:length] for ending in endings}:
                token, rank = self._first_from(part)
                if token == part:
                    found[token] = rank
                if token.startswith(part):
                    promising.add(part)
            endings = {ending for ending in endings if len(ending) > length and ending[:length] in promising}
            length += 1
        return found

    def _first_from(self, part: bytes) -> tuple[bytes, int]:
        page = bisect.bisect_left(self._last_tokens, part)
        if (tokens := self._opened.get(page)) is None:
            tokens = self._opened[page] = self._pages[page].split(_BETWEEN_TOKENS)
        place = bisect.bisect_left(tokens, part)
        return tokens[place], self._ranks[page * _PAGE_TOKENS + place]


def little_endian_numbers(kind: str, data: bytes) -> "array.array[int]":
    numbers = array.array(kind, data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
