"""Which folder each of Codex's rollouts was started in. They are filed by day, so only their first lines say."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from lsp_server.base.cache_files import keep_newest, read_sealed, write_sealed
from lsp_server.base.folders import cache_folder

HEAD_BYTES, HEAD_LINES = 2**20, 20
_CACHE_FORMAT = "rollouts 2"
_CACHE_FILES = 10
_WORTH_STORING = 50  # first lines read in one go
_CLOCK_STEP_NS = 2 * 10**9  # of the coarsest file systems

Rollouts = dict[str, dict[str, bool]]  # by the folder that they were started in, then by name: is it a subagent's?
Day = tuple[int | None, Rollouts]  # with the `settled_time` of the day's folder
_days: dict[Path, dict[str, Day]] = {}


def rollouts_by_day(root: Path, started_in: Callable[[str], bool]) -> Iterator[tuple[Path, str, bool]]:
    """Newest first, each with its folder and whether it is a subagent's. Of an unchanged day, no file is opened."""
    folders = _day_folders(str(root))
    if folders and root not in _days:
        _days[root] = json.loads(read_sealed(_cache_file(root), _CACHE_FORMAT) or "{}")
    read = 0
    try:
        for folder in folders:
            stamp, rollouts = _days[root].get(folder, (None, {}))
            if (now := settled_time(folder)) is None or now != stamp:
                rollouts, opened, is_whole = _read_day(folder, rollouts)
                _days[root][folder] = (now if is_whole else None, rollouts)
                read += opened
            starts = {name: start for start, names in rollouts.items() if started_in(start) for name in names}
            for name, start in sorted(starts.items(), reverse=True):
                yield Path(folder, name), start, rollouts[start][name]
    finally:
        if read >= _WORTH_STORING:
            write_sealed(path := _cache_file(root), json.dumps(dict(_days[root])).encode(), _CACHE_FORMAT)
            keep_newest(path.parent, _CACHE_FILES)


def settled_time(folder: str | Path) -> int | None:
    """When a name in it last came or went. None while one more change could leave that time as it is."""
    try:
        changed = os.stat(folder).st_mtime_ns
    except OSError:
        return None
    return changed if time.time_ns() - changed > _CLOCK_STEP_NS else None


def _day_folders(root: str) -> list[str]:
    folders = [root]
    for _ in ("year", "month", "day"):
        folders = [os.path.join(folder, name) for folder in folders for name in _names(folder)]
    return sorted(folders, reverse=True)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _read_day(folder: str, known: Rollouts) -> tuple[Rollouts, int, bool]:
    """With how many files were opened, and whether no more lines can change the answer."""
    starts = {name: (start, is_subs) for start, names in known.items() if start for name, is_subs in names.items()}
    rollouts: Rollouts = {}
    opened, is_whole = 0, True
    for name in _names(folder):
        if not (name.startswith("rollout-") and name.endswith(".jsonl")):
            continue
        if (found := starts.get(name)) is None:
            found = _start_of(Path(folder, name))
            opened += 1
        is_whole = is_whole and found is not None
        start, is_subagent = found or ("", False)
        rollouts.setdefault(start, {})[name] = is_subagent
    return rollouts, opened, is_whole


def _start_of(path: Path) -> tuple[str, bool] | None:
    """A file that names no folder has "" for it. None for one that may yet name it."""
    with contextlib.suppress(OSError):
        if not path.is_file():
            return "", False
        with path.open("rb") as file:
            for _ in range(HEAD_LINES):  # where the first is damaged, that of the first turn names the folder too
                line = file.readline(HEAD_BYTES)
                with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                    meta = json.loads(line)["payload"]
                    if isinstance(meta["cwd"], str):
                        return meta["cwd"], isinstance(meta.get("source"), dict) and "subagent" in meta["source"]
                if not line.endswith(b"\n") and len(line) < HEAD_BYTES:
                    return None
        return "", False
    return None


def _cache_file(root: Path) -> Path:
    return cache_folder() / "rollouts" / f"{hashlib.sha256(bytes(root)).hexdigest()[:32]}.json"
