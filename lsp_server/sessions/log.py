"""A file of JSON records that an agent is appending to, read from where the last reading stopped."""

import codecs
import io
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.errors import TareError
from lsp_server.base.wording import listed, plural
from lsp_server.sessions.formats.claude import ClaudeFormat
from lsp_server.sessions.formats.codex import CodexFormat
from lsp_server.sessions.formats.copilot import CopilotFormat
from lsp_server.sessions.formats.exported import ClineFormat, OpenCodeFormat
from lsp_server.sessions.formats.gemini import GeminiFormat
from lsp_server.sessions.formats.plain import PlainFormat
from lsp_server.sessions.formats.session_format import WRONG_DATA, Record, SessionFormat

RECORD_BYTES = 32 * 2**20  # several times the largest image or PDF that providers take
_FORMATS: tuple[type[SessionFormat], ...] = (
    ClaudeFormat,
    CodexFormat,
    GeminiFormat,
    CopilotFormat,
    OpenCodeFormat,
    ClineFormat,
    PlainFormat,
)
TOO_LONG = b"too long\n"  # stands for a line that is over the limit, and is no record
_MARK_BYTES = 256


class Log:
    def __init__(self) -> None:
        self.identity = object()  # an offset names the same record for as long as this stays the same
        self.replay: SessionFormat | None = None
        self.is_document = False  # one JSON value over many lines
        self.export: bytes | None = None  # the lines that were read, where no file holds them
        self.fault = ""  # of the first damaged record
        self._end = self._lines = 0
        self._mark = b""
        self._status: os.stat_result | None = None
        self._damaged: list[int] = []
        self._too_long: list[int] = []
        self._unknown: Counter[str] = Counter()
        self._is_unfinished = False

    def continues_in(self, file: IO[bytes]) -> bool:
        """Whether the file has only grown since it was last read."""
        if self._status is None:
            return False
        now, before = os.fstat(file.fileno()), self._status
        if now.st_ino != before.st_ino or self._mark != ends_of(file, self._end):
            return False
        if now.st_size == before.st_size:
            return now.st_mtime_ns == before.st_mtime_ns
        return not self.is_document

    def read_on(self, file: IO[bytes], path: Path) -> None:
        if isinstance(file, io.BytesIO):
            self.export = file.getvalue()
        else:
            self._status = os.fstat(file.fileno())
        if self._end == 0:
            self._read_start(file, path)
        file.seek(self._end)
        self._is_unfinished = False
        for line in lines_in(file):
            if line == TOO_LONG:
                self._too_long.append(self._lines + 1)
            elif not line.isspace() and not self._take(line, is_whole=line.endswith(b"\n")):
                self._is_unfinished = True
                break
            self._end = file.tell()
            if line.endswith(b"\n"):
                self._lines += 1
        self._mark = ends_of(file, self._end)

    def record(self, file: IO[bytes], offset: int) -> Record:
        file.seek(offset)
        return parse_record(file.read(RECORD_BYTES) if self.is_document else file.readline(RECORD_BYTES))

    @property
    def damage(self) -> tuple[str, ...]:
        def lines(numbers: list[int], what: str) -> str:
            return f"Skipped {plural(len(numbers), what)} (line {listed(map(str, numbers), most=5)})"

        notes = []
        if self._damaged:
            notes.append(f"{lines(self._damaged, 'damaged line')}.")
        if self._too_long:
            notes.append(f"{lines(self._too_long, 'line')} over the limit of {RECORD_BYTES // 2**20} MiB.")
        if self._is_unfinished:
            notes.append(f"Skipped line {self._lines + 1}, which is damaged or still being written.")
        return tuple(notes)

    @property
    def skipped(self) -> tuple[str, ...]:
        if not self._unknown:
            return self.damage
        kinds = listed((f"{kind or '(none)'} ×{count}" for kind, count in self._unknown.most_common()), most=5)
        return (*self.damage, f"Skipped {plural(self._unknown.total(), 'record')} of an unknown type: {kinds}.")

    def _read_start(self, file: IO[bytes], path: Path) -> None:
        require_utf_8(file, path)
        start = file.read(4096)
        first_line, has_more, _ = start.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")
        if not has_more or not first_line.rstrip().endswith((b"[", b"{", b",")):
            return
        is_sure = first_line.strip() in (b"[", b"{")  # or else a first record that is cut short
        if file.seek(0, os.SEEK_END) >= RECORD_BYTES:
            if is_sure:
                raise TareError(f"{path} is one JSON value over the limit of {RECORD_BYTES // 2**20} MiB.")
            return
        file.seek(0)
        try:
            parse_record(text := file.read())
        except WRONG_DATA as error:
            if is_sure:
                raise TareError(f"{path} is not valid JSON: {error}.") from None
            return
        self.is_document, self._end = True, len(text)
        self._take(text, is_whole=True)

    def _take(self, line: bytes, *, is_whole: bool) -> bool:
        """False for a last line that may yet be completed."""
        stop_if_abandoned()
        record = None
        try:
            record = parse_record(line)
            replay = self.replay or next((kind() for kind in _FORMATS if kind.claims(record)), None)
            if replay and (kind := replay.take(record, 0 if self.is_document else self._end)) is not None:
                self._unknown[kind[:40] if len(self._unknown) < 100 else "others"] += 1
            self.replay = replay  # only a sound record settles the format
        except WRONG_DATA as error:
            if record is None and not is_whole:
                return False
            self._damaged.append(self._lines + 1)
            self.fault = self.fault or (str(error) if isinstance(error, TareError) else "")
        return True


def require_utf_8(file: IO[bytes], path: Path) -> None:
    """Two zeros are no character of UTF-16, but what a crash leaves in place of a line."""
    file.seek(0)
    start = file.read(2)
    file.seek(0)
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or start.count(0) == 1:
        raise TareError(f"{path} is not UTF-8. Save it as UTF-8, as agents do.")


def lines_in(file: IO[bytes]) -> Iterator[bytes]:
    """From where it stands. A line that is being written is the last: the rest of it would be no line."""
    while line := file.readline(RECORD_BYTES):
        is_too_long = len(line) == RECORD_BYTES
        while is_too_long and line and not line.endswith(b"\n"):
            line = file.readline(2**20)
        yield TOO_LONG if is_too_long else line
        if not line.endswith(b"\n"):
            return


def ends_of(file: IO[bytes], end: int) -> bytes:
    """The first and last bytes of what has been read."""
    length = min(end, _MARK_BYTES)
    file.seek(0)
    first = file.read(length)
    file.seek(end - length)
    return first + file.read(length)


def parse_record(line: bytes) -> Record:
    try:
        value: Any = msgspec.json.decode(line)
    except ValueError:  # an agent that cuts a text may leave half a surrogate pair, which only this parser takes
        value = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    if isinstance(value, list):
        return {"messages": value}
    if not isinstance(value, dict):
        raise TypeError("a record is an object")
    return value
