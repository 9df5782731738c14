"""Where agents keep the conversations of a folder. Light to import, since most folders have none."""

import contextlib
import functools
import hashlib
import itertools
import json
import math
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.base.errors import TareError
from lsp_server.sessions import storage
from lsp_server.sessions.exports import cline_files
from lsp_server.sessions.exports.opencode_database import is_in_database, stored_sessions
from lsp_server.sessions.rollouts import HEAD_BYTES, HEAD_LINES, rollouts_by_day, settled_time
from lsp_server.sessions.storage import FormatName

_RECENT_FILES = 20
_NAMED_FAULTS = 5


class SessionRoot(NamedTuple):
    """A folder that an agent's declaration names."""

    path: Path
    format: FormatName


class SessionFile(NamedTuple):
    path: Path
    size: int
    modified: float
    is_subagent: bool


class NothingSaid(TareError):
    """Agents also leave sound files that hold no message."""


class Unread(NamedTuple):
    """What may hold conversations that an answer lacks."""

    cause: str  # a sentence that names it
    modified: float = math.inf


class Saved(NamedTuple):
    files: list[SessionFile]  # newest first
    unread: list[Unread]


@dataclass(frozen=True, slots=True)
class _Search:
    folder: Path | None  # None: every project
    related: bool = False
    unread: list[Unread] = field(default_factory=list)

    def covers(self, started_in: Any) -> bool:
        if self.folder is None:
            return True
        if not isinstance(started_in, str):
            return False
        return Path(started_in).is_relative_to(self.folder) if self.related else Path(started_in) == self.folder

    def takes(self, path: Path, started_in: Any) -> bool:
        """Of a file whose place does not say which folder it belongs to."""
        if self.folder and not (started_in and isinstance(started_in, str)):
            cause = f"{path} does not say which folder it was started in."
            self.unread.extend(Unread(cause, file.modified) for file in _newest_first([(path, False)]))
        return self.covers(started_in)

    def enter(self, folder: Path) -> Path:
        if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
            self.unread.append(Unread(f"{folder} cannot be read: permission denied."))
        return folder


def find_sessions(roots: Iterable[SessionRoot], folder: Path | None, *, related: bool = False) -> Saved:
    """`related` adds those of subagents, and those that were started in a folder below.

    With no folder, those of every project.
    """
    finders = {"claude": _by_slug, "codex": _rollouts, "gemini": _chats, "copilot": _events, "cline": _tasks}
    search = _Search(folder, related)
    found: list[SessionFile] = []
    for root in dict.fromkeys(roots):
        if root.format == "opencode":
            found += _stored(root.path, search)
        else:
            found += _newest_first(finders[root.format](search.enter(root.path), search))
    wanted = {file.path: file for file in found if related or not file.is_subagent}
    return Saved(sorted(wanted.values(), key=lambda file: (file.modified, file.path), reverse=True), search.unread)


def left_out(unread: Iterable[Unread], since: float = 0) -> tuple[str, ...]:
    """As notes, of what has changed since then."""
    causes = list(dict.fromkeys(each.cause for each in unread if each.modified >= since))
    if more := causes[_NAMED_FAULTS:]:
        causes[_NAMED_FAULTS:] = [f"And so on, for {len(more):,} more."]
    return tuple(causes)


def last_change(path: Path) -> tuple[int, float]:
    """The size and time of a saved conversation."""
    if is_in_database(path):
        stored = _stored(path.parent, _Search(None))
        return next(((each.size, each.modified) for each in stored if each.path == path), (0, 0))
    return (status := path.stat()).st_size, status.st_mtime


def recently_started(root: SessionRoot, folder: Path) -> list[SessionFile]:
    """The few among which the latest to have started is, newest first. Quick enough to ask at every keystroke."""
    found: Iterable[tuple[Path, bool]] = ()
    if root.format == "codex":
        started_here = rollouts_by_day(root.path, functools.cache(_Search(folder).covers))
        own = ((path, False) for path, _, is_subagent in started_here if not is_subagent)
        found = itertools.islice(own, _RECENT_FILES)
    elif root.format == "claude":
        # A conversation that starts adds a name to the folder. One that only grows keeps its first request.
        changed = settled_time(root.path / storage.slug(folder))
        found = (_recent_by_slug if changed else _recent_by_slug.__wrapped__)(root.path, folder, changed)
    return _newest_first(found)


@functools.lru_cache(maxsize=16)
def _recent_by_slug(root: Path, folder: Path, changed: int | None) -> list[tuple[Path, bool]]:
    files = _newest_first((each for each in _by_slug(root, _Search(folder)) if not each[1]), empty_too=True)
    return [(file.path, False) for file in files[:_RECENT_FILES]]


def _newest_first(found: Iterable[tuple[Path, bool]], *, empty_too: bool = False) -> list[SessionFile]:
    sessions = {}
    for path, is_subagent in found:
        with contextlib.suppress(OSError):  # deleted meanwhile
            if stat.S_ISREG((status := path.stat()).st_mode) and (status.st_size or empty_too):
                sessions[path] = SessionFile(path, status.st_size, status.st_mtime, is_subagent)
    return sorted(sessions.values(), key=lambda session: (session.modified, session.path), reverse=True)


def subagent_files(path: Path) -> list[Path]:
    return _glob(path.with_suffix(""), "subagents/**/agent-*.jsonl")


def _by_slug(root: Path, search: _Search) -> Iterator[tuple[Path, bool]]:
    slug = storage.slug(search.folder) if search.folder else ""
    is_cut = len(slug) > storage.SLUG_CHARS
    for project in _glob(root, f"{slug[: storage.SLUG_CHARS]}*") if is_cut or search.related else [root / slug]:
        for path in _glob(search.enter(project), "*.jsonl"):
            # `/app-old` and `/app/old` have one slug, so beyond the folder's own the file has to say.
            if not search.folder or project.name == slug or search.covers(_first(path, "cwd").get("cwd")):
                yield path, path.name.startswith("agent-")
                yield from ((each, True) for each in (subagent_files(path) if search.related else ()))


def _rollouts(root: Path, search: _Search) -> Iterator[tuple[Path, bool]]:
    may_be_here = functools.cache(lambda start: not start or search.covers(start))
    for path, start, is_subagent in rollouts_by_day(root, may_be_here):
        if start or search.takes(path, start):
            yield path, is_subagent


def _chats(root: Path, search: _Search) -> Iterator[tuple[Path, bool]]:
    if search.folder is None:
        slugs = [each.name for each in _glob(root, "tmp/*")]
    else:  # a hash is the name that older versions gave
        slugs = [hashlib.sha256(bytes(search.folder)).hexdigest(), *_gemini_slugs(root / "projects.json", search)]
    for chats in (search.enter(root / "tmp" / slug / "chats") for slug in slugs):
        yield from ((path, _first(path, "kind").get("kind") == "subagent") for path in _glob(chats, "session-*.json*"))
        yield from ((path, True) for path in (_glob(chats, "*/*.json*") if search.related else ()))


def _gemini_slugs(registry: Path, search: _Search) -> list[str]:
    try:
        known = json.loads(registry.read_bytes())["projects"] if os.path.isfile(registry) else {}
        return [str(slug) for path, slug in known.items() if search.covers(path)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        search.unread.append(Unread(f"{registry}, which says where Gemini CLI's conversations are, cannot be read."))
        return []


def _events(root: Path, search: _Search) -> Iterator[tuple[Path, bool]]:
    for path in _glob(root, "*/events.jsonl"):
        started_in = None
        with contextlib.suppress(LookupError, TypeError):
            started_in = _first(path, "data")["data"]["context"]["cwd"]
        if search.takes(path, started_in):
            yield path, False


def _tasks(root: Path, search: _Search) -> Iterator[tuple[Path, bool]]:
    for path in _glob(root, f"*/*{cline_files.MESSAGES}"):
        about = cline_files.manifest(path)
        if search.takes(path, about.get("cwd") or about.get("workspace_root")):
            yield path, cline_files.is_subagents(path)
    tasks = cline_files.old_tasks(root) if root.name == "tasks" else {}
    for path in _glob(root, f"*/{cline_files.OLD_MESSAGES}"):
        if search.takes(path, tasks.get(path.parent.name, {}).get("cwd")):
            yield path, False


def _stored(database: Path, search: _Search) -> list[SessionFile]:
    try:
        stored = (each for each in stored_sessions(database) if search.covers(each.folder))
    except TareError as error:
        search.unread.append(Unread(str(error)))
        return []
    return [SessionFile(each.path, each.size, each.modified, each.is_subagent) for each in stored]


def _first(path: Path, key: str) -> dict[str, Any]:
    """The first record near the start of a file that has `key`."""
    for line in _head(path):
        with contextlib.suppress(ValueError, RecursionError):
            if f'"{key}"'.encode() in line and isinstance(record := json.loads(line), dict) and key in record:
                return record
    return {}


def _head(path: Path) -> Iterable[bytes]:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                yield from (file.readline(HEAD_BYTES) for _ in range(HEAD_LINES))


def _glob(folder: Path, pattern: str) -> list[Path]:
    try:
        return list(folder.glob(pattern))
    except (OSError, ValueError):
        return []
