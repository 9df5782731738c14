"""What the readers of a file's head share."""

from abc import ABC, abstractmethod
from datetime import datetime
from pathlib import Path

from lsp_server.sessions.formats.session_format import Record, string
from lsp_server.sessions.witness import Witness


class HeadReader(ABC):
    """Follows a file until it has seen the first request. A malformed record may raise any error of wrong data."""

    def __init__(self) -> None:
        self.is_done = False  # no later record can change the witness

    @abstractmethod
    def take(self, record: Record) -> None: ...

    @abstractmethod
    def witness(self, path: Path) -> Witness | None:
        """None unless a model has answered."""


def time_of(record: Record) -> float:
    """0 where it has none that can be used."""
    try:
        return datetime.fromisoformat(string(record.get("timestamp"))).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
