"""Counts kept on disk by a hash of their text, so that a command on unchanged text never loads the vocabulary."""

import functools
import hashlib
import itertools
from collections.abc import Callable

from lsp_server import __version__
from lsp_server.base.cache_files import read_sealed, write_sealed
from lsp_server.base.folders import cache_folder
from lsp_server.tokens.vocabulary import WEIGHTS

_KEY_BYTES, _VALUE_BYTES = 12, 12
_MOST = 8_000  # entries, the newest last
_MOST_ASKED = 2_000  # in one run: past this it is a conversation, which is not worth keeping


class CountCache:
    """A damaged file counts as empty, and of two processes the last to finish wins."""

    def __init__(self) -> None:
        self._asked, self._missed = 0, 0

    def __contains__(self, text: str) -> bool:
        return self._asked < _MOST_ASKED and _key(text) in self._entries

    def get(self, text: str, count: Callable[[str], int]) -> int:
        self._asked += 1
        if self._asked > _MOST_ASKED:
            return count(text)
        key = _key(text)
        if key not in self._entries:
            self._missed += 1
        value = self._entries[key] = self._entries.pop(key, b"") or count(text).to_bytes(_VALUE_BYTES)
        return int.from_bytes(value)

    def save(self) -> None:
        if self._missed and self._asked <= _MOST_ASKED:
            body = b"".join(itertools.chain.from_iterable(list(self._entries.items())[-_MOST:]))
            write_sealed(cache_folder() / "counts", body, _made_for())

    @functools.cached_property
    def _entries(self) -> dict[bytes, bytes]:
        body, size = read_sealed(cache_folder() / "counts", _made_for()) or b"", _KEY_BYTES + _VALUE_BYTES
        return {body[at : at + _KEY_BYTES]: body[at + _KEY_BYTES : at + size] for at in range(0, len(body), size)}


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=_KEY_BYTES).digest()


def _made_for() -> str:
    """Ties the file to the weights that it was counted with."""
    return f"{__version__} {WEIGHTS.stat().st_mtime_ns}"
