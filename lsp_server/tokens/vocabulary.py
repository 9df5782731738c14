"""o200k_base and the weights fitted to it, from package data, so that nothing is downloaded."""

import array
import functools
import re
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_server.base.errors import TareError
from lsp_server.tokens.sorted_tokens import SIZE, SortedTokens, little_endian_numbers

if TYPE_CHECKING:
    import tiktoken

# For each token, by rank, two little-endian 32-bit weights: up to 4.6, and from 4.7.
WEIGHTS = Path(__file__).with_name("data") / "claude_weights.bin"

# Part of the encoding's definition. tiktoken gives it out only together with a download.
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _SUFFIX = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_BETWEEN_WORDS = re.compile(  # no token lies across this
    rb"(?<=[!-~])(?= )|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z0-9])(?=[\t\n!-&(-/:-@\[-`{-~])"
)

# Work, in steps of about 0.1 µs. Loading the whole vocabulary takes three million.
_STEPS_OF_A_NEW_BYTE, _STEPS_OF_AN_ENCODING, _MOST_STEPS = 10, 50_000, 900_000

_loading = threading.Lock()


def encoding() -> "tiktoken.Encoding":
    """Loaded once, so a thread may call this early to have it ready."""
    with _loading:
        return _load()


def is_loaded() -> bool:
    return _load.cache_info().currsize > 0


def encoding_for(texts: Iterable[str]) -> "tiktoken.Encoding":
    """Right for these texts, and quick to load: it may have only the tokens that occur in them."""
    partial = None if is_loaded() else _searches().encoding_for(texts)
    return partial or encoding()


def expect_many_texts() -> None:
    """The first text that has to be counted then loads the whole vocabulary, and no time goes on searches."""
    _searches().steps_left = -1


@functools.cache
def claude_weights() -> "array.array[int]":
    data = WEIGHTS.read_bytes()
    if len(data) != 8 * SIZE:
        raise TareError("The Claude weights in this installation are damaged. Install Tare again.")
    return little_endian_numbers("Q", data)


class Searches:
    """Gathers the tokens that occur in texts, until that has cost a third of what loading them all does."""

    def __init__(self) -> None:
        self.steps_left = _MOST_STEPS
        self._searching = threading.Lock()
        self._words: set[bytes] = set()
        self._found: dict[bytes, int] = {}
        self._encoding: tiktoken.Encoding | None = None

    def encoding_for(self, texts: Iterable[str]) -> "tiktoken.Encoding | None":
        with self._searching:
            words = {b" "}  # tiktoken needs at least one token
            for text in texts:
                mended = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # as tiktoken does
                new = set(_BETWEEN_WORDS.split(mended.encode())) - words - self._words
                self.steps_left -= len(text) + _STEPS_OF_A_NEW_BYTE * sum(map(len, new))
                if self.steps_left < 0:
                    return None
                words |= new
            found = self._tokens.inside(words)
            if not found.keys() <= self._found.keys():
                self.steps_left -= _STEPS_OF_AN_ENCODING
                self._found |= found
                self._encoding = _encoding(dict(self._found))
            self._words |= words
            return self._encoding

    @functools.cached_property
    def _tokens(self) -> SortedTokens:
        return SortedTokens()


_searches = functools.cache(Searches)


@functools.cache
def _load() -> "tiktoken.Encoding":
    ranks = SortedTokens().all()
    loaded = _encoding(ranks)
    _searches.cache_clear()
    ranks.clear()  # tiktoken has its own copy and keeps this one, of 35 MB, only for pickling
    vars(loaded)["itself"] = loaded  # a cycle is not freed at the exit, where that would take 50 ms
    return loaded


def _encoding(ranks: dict[bytes, int]) -> "tiktoken.Encoding":
    import tiktoken

    return tiktoken.Encoding("o200k_base", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
