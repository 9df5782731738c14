"""Chats on disk: one append-only file of JSON lines each, in the project's part of Tare's data folder."""

import errno
import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lsp_server.base.errors import TareError
from lsp_server.base.folders import data_folder
from lsp_server.chat.protocol import ChatSummary

FORMAT = 2
ChatRecord = dict[str, Any]


def project_folder(root: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:12]
    return data_folder() / "projects" / f"{re.sub(r'[^A-Za-z0-9._-]', '-', root.name)[:40]}-{digest}"


def make_folder(folder: Path) -> None:
    """Only the user may enter what Tare keeps."""
    (data_folder() / "projects").mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)


class Journal:
    """The file is the truth: a process learns even its own records by reading them, so all see one order."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder, self.lock_path = path, folder, path.with_suffix(".lock")
        self._read_bytes = 0
        self._is_marked_older = False

    @classmethod
    def new(cls, root: Path, folder: Path) -> "Journal":
        return cls(project_folder(root) / "chats" / f"{uuid.uuid4().hex[:16]}.jsonl", folder)

    @classmethod
    def find(cls, session_id: str) -> "Journal":
        path = stored_path(session_id)
        with path.open("rb") as file:
            header = _parse(file.readline())
        if not isinstance(header.get("format"), int) or not isinstance(header.get("folder"), str):
            raise TareError(f"{path} is damaged: its first line does not say which chat it is.")
        if header["format"] > FORMAT:
            raise TareError(f"A later Tare saved this chat, in format {header['format']}. Update Tare to open it.")
        journal = cls(path, Path(header["folder"]))
        journal._is_marked_older = header["format"] < FORMAT
        return journal

    @property
    def is_deleted(self) -> bool:
        return self._read_bytes > 0 and not self.path.exists()

    def append(self, records: Sequence[ChatRecord]) -> None:
        """One write, so that the records of two processes never interleave."""
        if not records:
            return
        if not self.path.exists():
            make_folder(self.path.parent)
            self._read_bytes = 0
        elif self._is_marked_older:
            self._mark_format()
        with open(self.path, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            lines = list(map(json.dumps, records))
            if file.seek(0, os.SEEK_END) == 0:
                lines.insert(0, json.dumps({"format": FORMAT, "folder": str(self.folder)}))
            else:
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a writer died in mid-line
                    lines.insert(0, "")
            content = "\n".join([*lines, ""]).encode()
            if (written := file.write(content)) < len(content):
                # All of the records or none. A part of the first line would make the whole chat unreadable.
                if (end := file.tell()) == file.seek(0, os.SEEK_END):
                    file.truncate(end - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _mark_format(self) -> None:
        """So that an older Tare refuses the chat, and does not open it without its switches.

        One digit changes in place: every line stays where it is for a window that is reading the file.
        """
        with self.path.open("r+b", buffering=0) as file:
            if digit := re.match(rb'\{"format": (1),', file.read(32)):
                file.seek(digit.start(1))
                file.write(b"%d" % FORMAT)
        self._is_marked_older = False

    def read_new(self) -> list[ChatRecord]:
        """The whole lines that were added since the last call. One that is damaged is empty."""
        try:
            with self.path.open("rb") as file:
                file.seek(self._read_bytes)
                whole, newline, _ = file.read().rpartition(b"\n")
        except (FileNotFoundError, NotADirectoryError):
            return []
        self._read_bytes += len(whole) + len(newline)
        return [_parse(line) for line in whole.splitlines() if line]


def stored_path(session_id: str) -> Path:
    valid = re.fullmatch(r"[\w-]{1,64}", session_id, re.ASCII)
    if path := valid and next(data_folder().glob(f"projects/*/chats/{session_id}.jsonl"), None):
        return path
    raise TareError(f"There is no chat {session_id[:64]!r}. It was deleted, or nothing was sent in it.")


def delete_chat(session_id: str) -> None:
    journal = Journal(stored_path(session_id), Path())
    try:
        with FileLock(journal.lock_path, blocking=False):
            journal.path.unlink(missing_ok=True)
    except Timeout:
        raise TareError("That chat is replying. Stop it first.") from None
    journal.lock_path.unlink(missing_ok=True)


def list_chats(root: Path) -> tuple[ChatSummary, ...]:
    """Newest first. A chat that holds only commands is not worth listing."""
    chats = []
    for path in (project_folder(root) / "chats").glob("*.jsonl"):
        try:
            with path.open("rb") as file:
                title = _title(file)
            updated = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="milliseconds")
        except OSError:  # deleted meanwhile
            continue
        if title:
            chats.append(ChatSummary(path.stem, title, updated))
    return tuple(sorted(chats, key=lambda chat: chat.updated, reverse=True))


def _title(lines: Iterable[bytes]) -> str:
    records = (_parse(line) for line in lines if b'"title"' in line[:20])
    return next((str(record.get("title", "")) for record in records if record.get("type") == "title"), "")


def _parse(line: bytes) -> ChatRecord:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
