"""Token counts. One tiktoken pass serves o200k_base and both Claude families, and is remembered chunk by chunk."""

import contextlib
import functools
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

from lsp_server.base.recent import RecentResults
from lsp_server.tokens import vocabulary
from lsp_server.tokens.chunks import SHORTEST, chunks
from lsp_server.tokens.count_cache import CountCache

if TYPE_CHECKING:
    import tiktoken

O200K, CLAUDE_OLD, CLAUDE_NEW = "o200k", "claude-4.6", "claude-4.7"
WEIGHT_UNIT = 64  # a weight is in 64ths of a token

# The three counts of a text are the 32-bit fields of one integer, so that one sum adds them all up.
_SHIFTS = {CLAUDE_OLD: 0, CLAUDE_NEW: 32, O200K: 64}
_LONGEST_SUMMED = 4_000_000  # characters whose weights are sure to fit those fields


# A million tokens of conversation are some 5,000 to 30,000 chunks. Whole texts are kept apart, since
# every edit makes a new one.
_chunks, _texts = RecentResults[int](80_000), RecentResults[int](8_000)
_counting_ahead = threading.Lock()
_kept: ContextVar[CountCache | None] = ContextVar("kept", default=None)


def count(text: str, tokenizer: str) -> int:
    """`tokenizer` is one of the three above, or else a Hugging Face tokenizer."""
    return rounded(unrounded(text, tokenizer))


def rounded(tokens: float) -> int:
    """Any text is at least one token."""
    return max(1, round(tokens)) if tokens else 0


def unrounded(text: str, tokenizer: str) -> float:
    """A fitted count with its fraction, so that the parts of a text add up to the whole."""
    if not text:
        return 0
    if tokenizer not in _SHIFTS:
        from lsp_server.tokens import hugging_face

        return _texts.get(text, functools.partial(hugging_face.count, name=tokenizer), salt=tokenizer)
    shift = _SHIFTS[tokenizer]
    if len(text) <= 2 * SHORTEST:
        total = _chunks.get(text, _count_chunk) >> shift & 0xFFFFFFFF
    elif len(text) <= _LONGEST_SUMMED:
        total = _texts.get(text, _count_text) >> shift & 0xFFFFFFFF
    else:
        vocabulary.expect_many_texts()
        total = sum(_chunks.get(chunk, _count_chunk) >> shift & 0xFFFFFFFF for chunk in chunks(text))
    return total if tokenizer == O200K else max(1, total) / WEIGHT_UNIT


def count_ahead(texts: Iterable[str]) -> None:
    """Changes no count. Before many texts are counted, this saves a search of the vocabulary for each."""
    if vocabulary.is_loaded():
        return
    wanted = [chunk for text in texts for chunk in _chunks_of(text) if chunk]
    with _counting_ahead:  # another thread may be at the same texts
        if new := [chunk for chunk in wanted if not _is_known(chunk)]:
            encoding = _encoding_for(new)
            for chunk in new:
                _chunks.get(chunk, lambda chunk: _count_chunk(chunk, encoding))


def is_surely_within(texts: Iterable[str], limit: int, tokenizer: str) -> bool:
    """Without the vocabulary: what has not been counted yet is taken at a token for each byte."""
    most = 0
    for chunk in (chunk for text in texts for chunk in _chunks_of(text)):
        is_known = tokenizer in _SHIFTS and _is_known(chunk)
        most += count(chunk, tokenizer) + 1 if is_known else len(chunk.encode(errors="surrogatepass"))  # 1: rounding
        if most > limit:
            return False
    return True


@contextlib.contextmanager
def keeping_counts() -> Iterator[None]:
    """For a short-lived process: within the block, counts come from the disk and go back there."""
    token = _kept.set(kept := CountCache())
    try:
        yield
        kept.save()
    finally:
        _kept.reset(token)


def _count_text(text: str) -> int:
    count_ahead([text])
    return sum([_chunks.get(chunk, _count_chunk) for chunk in chunks(text)])


def _chunks_of(text: str) -> Iterable[str]:
    return [text] if len(text) <= 2 * SHORTEST else chunks(text)


def _is_known(chunk: str) -> bool:
    return chunk in _chunks or chunk in (_kept.get() or ())


def _count_chunk(text: str, encoding: "tiktoken.Encoding | None" = None) -> int:
    def encode(text: str) -> int:
        return _encode(text, encoding or _encoding_for([text]))

    kept = _kept.get()
    return kept.get(text, encode) if kept else encode(text)


def _encoding_for(texts: list[str]) -> "tiktoken.Encoding":
    return vocabulary.encoding_for(form for text in texts for form in {text, unicodedata.normalize("NFC", text)})


def _encode(text: str, encoding: "tiktoken.Encoding") -> int:
    tokens = composed = encoding.encode_ordinary(text)
    if not unicodedata.is_normalized("NFC", text):  # Claude composes accents before it counts, and OpenAI does not
        composed = encoding.encode_ordinary(unicodedata.normalize("NFC", text))
    weights = vocabulary.claude_weights()
    return len(tokens) << _SHIFTS[O200K] | sum([weights[token] for token in composed])
