"""OpenCode keeps all conversations in one database. Tare names one of them `…/opencode.db/ID`.

The database also holds logins, so it is opened read-only, and only its three tables of conversations can be read.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lsp_server.base.errors import TareError
from lsp_server.sessions.storage import is_a_date

if TYPE_CHECKING:
    import sqlite3

_TABLES = ("session", "message", "part")
_LOCK_SECONDS = 2
_PART_BYTES = 2000  # about; adding up their real sizes would read them all


class StoredSession(NamedTuple):
    path: Path
    folder: str
    size: int
    modified: float
    is_subagent: bool


def is_in_database(path: Path) -> bool:
    return os.path.isfile(path.parent)


def stored_sessions(database: Path) -> list[StoredSession]:
    """Empty for a database that is missing."""
    if not os.path.isfile(database):
        return []
    query = """SELECT id, directory, CAST(time_updated AS REAL) / 1000, parent_id,
                      (SELECT count(*) FROM part WHERE session_id = session.id) FROM session"""
    with connected(database) as connection:
        found, written = connection.execute(query).fetchall(), database.stat().st_mtime
    return [
        StoredSession(
            database / str(name).lstrip("/"),
            str(folder),
            parts * _PART_BYTES,
            updated if updated and is_a_date(updated) else written,
            bool(parent),
        )
        for name, folder, updated, parent, parts in found
    ]


@contextlib.contextmanager
def connected(database: Path) -> Iterator["sqlite3.Connection"]:
    """All that is read through it is of one moment."""
    import sqlite3  # on use: most machines have no such database

    def allows(action: int, table: str | None, *_: str | None) -> int:
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK

    try:
        real = database.resolve()
        before = real.stat()
        # A reader would make the journal of a closed database anew, and leave it there; in a read-only folder, fail.
        is_closed = not any(os.path.exists(f"{real}-{journal}") for journal in ("wal", "journal"))
        address = f"{real.as_uri()}?{'immutable=1' if is_closed else 'mode=ro'}"
        with contextlib.closing(sqlite3.connect(address, uri=True, timeout=_LOCK_SECONDS)) as connection:
            connection.row_factory, connection.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
            connection.set_authorizer(allows)
            connection.execute("BEGIN")
            yield connection
        if is_closed and real.stat().st_mtime_ns != before.st_mtime_ns:  # no lock was held
            raise TareError(f"{database} changed while it was being read. Try again.")
    except (sqlite3.Error, OSError, UnicodeError) as error:
        raise TareError(f"{database} cannot be read: {error}.") from None
