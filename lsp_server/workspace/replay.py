"""An answer kept on disk, and given again while every file and folder that it was read from has the same content."""

import codecs
import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsp_server import limits
from lsp_server.cache_files import read_sealed, write_sealed
from lsp_server.folders import cache_folder
from lsp_server.workspace.disk import Disk

if TYPE_CHECKING:
    from lsp_server.workspace.snapshot import Snapshot

Answer = tuple[str, int]  # the output and the exit status

_SLOTS = 64
_MOST_BYTES = 4 * limits.MIB


def recall(question: str) -> Answer | None:
    """None for an entry that is absent, outdated or damaged."""
    disk = Disk()
    try:
        if (body := read_sealed(_slot(question), _made_for(question))) is None:
            return None
        kept = json.loads(body)
        holds = (
            all(disk.kind(path) == kind for path, kind in kept["kinds"].items())
            and all(os.path.realpath(path) == real for path, real in kept["reals"].items())
            and all(_digest([disk.read(path, limits.SETTINGS_BYTES)]) == was for path, was in kept["files"].items())
            and all(sorted(disk.names(path)) == names for path, names in kept["listings"].items())
            and _digest(_entries(kept["walked"])) == kept["entries"]
        )
    except (OSError, ValueError):
        return None
    return (kept["output"], kept["status"]) if holds else None


def remember(question: str, answer: Answer, snapshot: "Snapshot") -> None:
    if any(file.fault for file in snapshot.contents.values()) or not all(t.complete for t in snapshot.trees.values()):
        return  # the content of an unreadable file is not known
    seen = {path: kind for path, kind in snapshot.kinds.items() if kind != "missing" or not snapshot.hides(path)}
    with contextlib.suppress(OSError):
        walked = sorted({f"{root}/{f}" for (root, _, _), tree in snapshot.trees.items() for f in tree.folders})
        kept: dict[str, Any] = {
            "kinds": {str(path): kind for path, kind in seen.items()},
            "reals": {str(path): str(real) for path, real in snapshot.reals.items()},
            "files": {
                str(path): _digest([codecs.BOM_UTF8 * file.bom + file.text.encode()])
                for path, file in snapshot.contents.items()
                if seen.get(path) == "file"
            },
            "listings": {str(path): names for path, names in snapshot.listings.items() if seen.get(path) == "folder"},
            "walked": walked,
            "entries": _digest(_entries(walked)),
            "output": answer[0],
            "status": answer[1],
        }
        if len(body := json.dumps(kept).encode()) <= _MOST_BYTES:
            write_sealed(_slot(question), body, _made_for(question))


def _entries(folders: Iterable[str]) -> Iterator[bytes]:
    """All that a walk of these folders depends on."""
    for folder in folders:
        names = sorted([entry.name + "/" if entry.is_dir() else entry.name for entry in os.scandir(folder)])
        yield os.fsencode("\0".join(names) + "\n")
        if ".gitignore" in names and Disk().kind(path := Path(folder, ".gitignore")) == "file":
            yield Disk().read(path, limits.TEXT_BYTES)


def _slot(question: str) -> Path:
    return cache_folder() / "answers" / str(int(_digest([os.fsencode(question)]), 16) % _SLOTS)


def _made_for(question: str) -> str:
    """Ties an entry to its question and to this very installation of Tare."""
    package = os.path.dirname(os.path.dirname(__file__))
    files = (
        f"{folder}/{name}" for folder, _, names in os.walk(package) if "__pycache__" not in folder for name in names
    )
    return question + repr([(file, os.lstat(file).st_mtime_ns) for file in files])


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()
