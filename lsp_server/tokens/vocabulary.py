"""o200k_base and the weights fitted to it, from package data, so that nothing is downloaded."""

import array
import functools
import itertools
import re
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_server.base.errors import TareError

if TYPE_CHECKING:
    import tiktoken

DATA = Path(__file__).with_name("data")
SIZE = 199_998  # tokens
# The tokens by rank, each after the other with a byte between that no text has. As a token, that byte is left out.
# This is quicker to read than tiktoken's own file, which tests/support/vocabulary.py makes of it again.
_TOKENS, _SEPARATOR = DATA / "o200k_base.bin", b"\xff"
_SHA256 = "75a984bf59dfb77b03d00f651cb144e88345efa853f75797f4fdb2eb674a1c7e"
WEIGHTS = DATA / "claude_weights.bin"  # for each token, two little-endian 32-bit weights: up to 4.6, and from 4.7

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
_LONGEST_TOKEN = 128  # bytes

# Work, in steps of about 0.1 µs. Loading the whole vocabulary takes three million.
_STEPS_OF_A_SEARCH, _MOST_STEPS = 70_000, 900_000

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
    weights = array.array("Q", data)
    if sys.byteorder == "big":
        weights.byteswap()
    return weights


class Searches:
    """Finds the tokens that occur in texts, until that has cost a third of what loading them all does."""

    def __init__(self) -> None:
        self.steps_left = _MOST_STEPS
        self._last: tuple[set[bytes], tiktoken.Encoding] | None = None  # with all that was searched for

    def encoding_for(self, texts: Iterable[str]) -> "tiktoken.Encoding | None":
        words: set[bytes] = set()
        for text in texts:
            mended = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # as tiktoken does
            new = set(_BETWEEN_WORDS.split(mended.encode())) - words
            self.steps_left -= len(text) + sum(len(word) * min(len(word), _LONGEST_TOKEN) for word in new) // 2
            if self.steps_left < 0:
                return None
            words |= new
        endings = {word[start : start + _LONGEST_TOKEN] for word in words for start in range(len(word))}
        parts = {ending[:length] for ending in endings for length in range(1, len(ending) + 1)}
        last = self._last
        if last is None or not parts <= last[0]:
            self.steps_left -= _STEPS_OF_A_SEARCH
            last = self._last = parts, _encoding_of(parts)
        return last[1]


_searches = functools.cache(Searches)


def _encoding_of(parts: set[bytes]) -> "tiktoken.Encoding":
    tokens = _tokens()
    ranks = itertools.compress(range(SIZE), map(parts.__contains__, tokens))
    return _encoding({tokens[rank]: rank for rank in (0, *ranks)})  # tiktoken needs at least one


@functools.cache
def _load() -> "tiktoken.Encoding":
    ranks = dict(zip(_tokens(), itertools.count()))
    loaded = _encoding(ranks)
    _tokens.cache_clear()
    _searches.cache_clear()
    ranks.clear()  # tiktoken has its own copy and keeps this one, of 35 MB, only for pickling
    vars(loaded)["itself"] = loaded  # a cycle is not freed at the exit, where that would take 50 ms
    return loaded


@functools.cache
def _tokens() -> list[bytes]:
    """By rank."""
    import hashlib

    data = _TOKENS.read_bytes()
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise TareError("The o200k_base vocabulary in this installation is damaged. Install Tare again.")
    tokens = data.split(_SEPARATOR)
    tokens[tokens.index(b"")] = _SEPARATOR
    return tokens


def _encoding(ranks: dict[bytes, int]) -> "tiktoken.Encoding":
    import tiktoken

    return tiktoken.Encoding("o200k_base", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
