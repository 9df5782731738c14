"""The head of a saved conversation, read once however long the file grows."""

import contextlib
import dataclasses
import json
import os
from pathlib import Path
from typing import IO, NamedTuple

from lsp_server.sessions.first_request.claude import ClaudeHead
from lsp_server.sessions.first_request.codex import CodexHead
from lsp_server.sessions.first_request.head import HeadReader
from lsp_server.sessions.formats.session_format import WRONG_DATA
from lsp_server.sessions.storage import FormatName
from lsp_server.sessions.witness import Witness

HEAD_BYTES = 16 * 2**20  # a first request with several screenshots fits
_MOST_REMEMBERED = 64
_CLOCKS_APART = 3600  # seconds. A request that is dated later than its file by more has no usable date
HEAD_READERS: dict[FormatName, type[HeadReader]] = {"claude": ClaudeHead, "codex": CodexHead}


class _Head(NamedTuple):
    status: tuple[int, int, int]  # the file's inode, size and time when it was last looked at
    size: int
    content: int | None  # a hash; None where more of the file may change the witness
    witness: Witness | None


_heads: dict[Path, _Head] = {}


def read_witness(path: Path, format_name: FormatName) -> Witness | None:
    """None for a file that holds no request that was answered, or cannot be read."""
    if format_name not in HEAD_READERS:
        return None
    try:
        now = os.stat(path)
        status, head = (now.st_ino, now.st_size, now.st_mtime_ns), _heads.get(path)
        if head and head.status == status:
            return head.witness
        if not path.is_file():  # opening a pipe would wait for ever
            return None
        with path.open("rb") as file:
            if head is None or head.content != _hash_of_start(file, head.size):
                head = _read(file, path, HEAD_READERS[format_name]())
    except OSError:
        return None
    if len(_heads) >= _MOST_REMEMBERED:
        _heads.clear()
    _heads[path] = head._replace(status=status)
    return head.witness


def _read(file: IO[bytes], path: Path, reader: HeadReader) -> _Head:
    file.seek(0)
    is_damaged = False
    while not reader.is_done and (line := file.readline(HEAD_BYTES - file.tell())):
        try:
            reader.take(json.loads(line))
        except WRONG_DATA:
            is_damaged |= line.endswith(b"\n") and not line.isspace()
    size, witness = file.tell(), None
    with contextlib.suppress(*WRONG_DATA):
        if found := reader.witness(path):
            witness = dataclasses.replace(found, is_damaged=is_damaged)
    written = os.fstat(file.fileno()).st_mtime
    if witness and not 0 < witness.time < written + _CLOCKS_APART:
        witness = dataclasses.replace(witness, time=written)
    is_settled = reader.is_done or size == HEAD_BYTES
    return _Head((0, 0, 0), size, _hash_of_start(file, size) if is_settled else None, witness)


def _hash_of_start(file: IO[bytes], size: int) -> int:
    file.seek(0)
    return hash(file.read(size))
