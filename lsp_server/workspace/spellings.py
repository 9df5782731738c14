"""What a path can mean on macOS and Windows, and not on Linux."""

import os
import sys
import unicodedata
from pathlib import Path, PurePath


def is_on_another_host(path: PurePath, *known: PurePath) -> bool:
    """Whether it is on a Windows share that none of `known` is on."""
    return path.drive.startswith("\\\\") and path.drive.lower() not in (each.drive.lower() for each in known)


def as_stored(real: Path) -> Path:
    """macOS finds a name in any letter case and either form of its accents, and `realpath` leaves those as given."""
    there = next((place for place in (real, *real.parents) if os.path.isfile(place) or os.path.isdir(place)), real)
    try:
        stored = _name_of_open_file(there) / real.relative_to(there)
    except OSError:
        return real
    return stored if _folded(stored) == _folded(real) else real  # a hard link has other names too


def _name_of_open_file(path: Path) -> Path:
    handle = os.open(path, os.O_RDONLY)
    try:
        if sys.platform == "darwin":
            import fcntl

            path = Path(os.fsdecode(fcntl.fcntl(handle, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")))
        return path
    finally:
        os.close(handle)


def _folded(path: Path) -> str:
    return unicodedata.normalize("NFD", str(path)).casefold()
