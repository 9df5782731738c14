"""Words that are text in another encoding, which hides a secret from a pattern and from nobody else."""

import base64
import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

_BASE64_OR_HEX = re.compile(r"[A-Za-z\d+/]{11,}+={0,2}", re.ASCII)
_HEX = re.compile(r"(?:[\da-fA-F]{2})++")
_IN_AN_ADDRESS = re.compile(r"(?<![\w.~+%-])[\w.~+-]*+%[\dA-Fa-f]{2}[\w.~+%-]*+", re.ASCII)


def encoded_words(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Each in base64, in hex or with percent signs: where it stands, and what it says."""
    for word in _BASE64_OR_HEX.finditer(text):
        if plain := _decoded(word[0]):
            yield word.span(), plain
    if "%" in text:
        yield from ((word.span(), unquote_plus(word[0])) for word in _IN_AN_ADDRESS.finditer(text))


def _decoded(word: str) -> str:
    """Empty for a name, a hash or a picture, whose bytes are no text."""
    try:
        if _HEX.fullmatch(word):
            return bytes.fromhex(word).decode()
        return base64.b64decode(word).decode() if len(word) % 4 == 0 else ""
    except ValueError:
        return ""
