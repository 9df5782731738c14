"""The ledger of a saved conversation. It is kept in the cache folder, and only what was appended since is read."""

import contextlib
import hashlib
import os
from pathlib import Path

import msgspec

from lsp_server import __version__
from lsp_server.base.cache_files import keep_newest, read_sealed, write_sealed
from lsp_server.base.folders import cache_folder
from lsp_server.sessions.finding import SessionFile
from lsp_server.sessions.requests import Ledger
from lsp_server.sessions.storage import FormatName

_MADE_FOR = f"ledger 4 {__version__}"
_CACHE_FILES = 20_000


class KeptLedger(msgspec.Struct):
    ledger: Ledger
    status: tuple[int, float] = (0, 0)  # the size and time of the file when it was read
    end: int = 0  # of the last whole record
    mark: str = ""  # a digest of the first and last bytes before `end`


def read_ledger(file: SessionFile, format_name: FormatName) -> Ledger:
    path, kept = _cache_file(file.path), KeptLedger(Ledger())
    with contextlib.suppress(msgspec.DecodeError):
        kept = msgspec.json.decode(read_sealed(path, _MADE_FOR) or b"", type=KeptLedger)
    if kept.status == (file.size, file.modified):
        return kept.ledger
    from lsp_server.sessions.billing.scanning import read_on  # on use: most runs find nothing new

    kept = read_on(kept, file, format_name)
    with contextlib.suppress(UnicodeEncodeError):  # an id or a folder that is not text
        write_sealed(path, msgspec.json.encode(kept), _MADE_FOR)
    return kept.ledger


def forget_old_ledgers() -> None:
    with contextlib.suppress(OSError):
        if len(os.listdir(folder := cache_folder() / "ledgers")) > _CACHE_FILES:
            keep_newest(folder, _CACHE_FILES)


def _cache_file(path: Path) -> Path:
    return cache_folder() / "ledgers" / f"{hashlib.sha256(bytes(path)).hexdigest()[:32]}.json"
