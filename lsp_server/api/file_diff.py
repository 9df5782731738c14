"""One file's part in a change of settings, as it is shown before it is written."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire


@dataclass(frozen=True, slots=True)
class FileDiff(Wire):
    path: Path
    diff: tuple[str, ...]  # lines, with secrets masked


def preview_id(change: object) -> str:
    """What a client hands back, so that only the change that it showed is written."""
    return hashlib.sha256(repr(change).encode()).hexdigest()[:16]


def refuse_unless_shown(preview: str, shown: str | None) -> None:
    if shown not in (None, preview):
        raise TareError("The settings have changed since the change was shown. Nothing was written.")
