"""What a repository once had. Git is asked once for each HEAD, and its answers are kept in the cache folder."""

import bisect
import hashlib
import itertools
import json
import operator
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lsp_server import __version__
from lsp_server.base import limits
from lsp_server.base.cache_files import keep_newest, read_sealed, write_sealed
from lsp_server.base.errors import NoAnswer, TareError
from lsp_server.base.folders import cache_folder
from lsp_server.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from lsp_server.workspace.git import Git

_CACHE_FILES = 200
_answers: dict[str, tuple[str, Any]] = {}  # by the name of their cache file, with the state that they hold for
_faults: dict[tuple[Path, str], TareError] = {}  # the latest, by root and HEAD


class History(NamedTuple):
    """Paths are from `root`, with forward slashes. Where git cannot answer, the history is empty: see `fault`."""

    root: Path
    head: str  # differs whenever HEAD does
    is_sparse: bool  # then a file that HEAD holds need not be on disk

    @property
    def fault(self) -> str:
        """Of the questions that have been asked so far. Empty if git answered them all."""
        return str(_faults.get((self.root, self.head), ""))

    def deleted_in(self, path: str) -> str | None:
        """The commit that deleted a file or folder; "" if HEAD still holds it, and None if it never was there."""
        event = self._last_event(path)
        return event[1] if event else None

    def were_together(self, gone: str, held: str) -> bool:
        """Whether the first was still there when the second came."""
        deletion, addition = self._last_event(gone), self._last_event(held)
        return bool(deletion and addition) and (not deletion[1] or int(deletion[0]) < int(addition[0]))

    def held_with_ending(self, *endings: str) -> list[str]:
        """The paths in HEAD that end in one of these."""
        held = (line.partition("\0")[0] for line in self._paths() if line.endswith("\0"))
        return [path for path in held if path.endswith(endings)]

    def times_named(self, name: str) -> int:
        """How many files and folders have ever had this as their last part."""
        return sum(f"/{name}\0" in f"/{line}" for line in self._paths())

    def files_deleted_with(self, folder: str, commit: str) -> int:
        lines = self._paths()
        below = lines[bisect.bisect_left(lines, f"{folder}/") : bisect.bisect_left(lines, f"{folder}0")]
        paths = {line.partition("\0")[0] for line in below if line.endswith(f"\0{commit}")}
        return len(paths - {path.rpartition("/")[0] for path in paths})

    def held_with_part(self, names: Collection[str]) -> list[str]:
        """The paths in HEAD up to a part that is one of `names`."""

        def find(git: "Git") -> list[str]:
            paths = (path.split("/") for path in git.files_of("HEAD"))
            return sorted({"/".join(p[: n + 1]) for p in paths for n, part in enumerate(p) if part in names})

        return list(self._answer(self.head, f"held {sorted(names)}", find) or ())

    def renames_in(self, commit: str) -> dict[str, str]:
        renames = self._answer(commit, f"renames {commit}", lambda git: git.renames_in(commit))
        if renames is None:  # a partial clone lacks the files to compare
            renames = self._answer(commit, f"moves {commit}", lambda git: git.renames_in(commit, unchanged_only=True))
        return dict(renames or {})

    def former_names(self, path: str, names_in: Callable[[str], Iterable[str]]) -> dict[str, str]:
        """What `names_in` finds in earlier versions of a file, each with the commit that took it out."""

        def find(git: "Git") -> dict[str, str]:
            found: dict[str, str] = {}
            for event in git.file_changes(path):
                if event.before.object_id.strip("0"):
                    text = git.content(event.before, limits.TEXT_BYTES, path=path, commit=event.commit)
                    for name in names_in(text.decode("utf-8-sig", "replace")):
                        found.setdefault(name, event.commit)
            return found

        return dict(self._answer(self.head, f"names in {path}", find) or {})

    def _last_event(self, path: str) -> list[str]:
        """How many commits ago, and the commit if it was a deletion. Empty for a path that never was there."""
        lines = self._paths()
        place = bisect.bisect_left(lines, f"{path}\0")
        return lines[place].split("\0")[1:] if place < len(lines) and lines[place].startswith(f"{path}\0") else []

    def _paths(self) -> list[str]:
        return self._answer(self.head, "paths", _every_path) or []

    def _answer(self, state: str, question: str, ask: Callable[["Git"], Any]) -> Any:
        """None where git cannot answer. The answer for a new `state` takes the place of the old one."""
        name, made_for = _digest(f"{self.root} {question}"), f"{__version__} {state}"
        if name not in _answers or _answers[name][0] != made_for:
            answer, fault = None, _faults.get((self.root, self.head))
            try:
                if not isinstance(fault, NoAnswer):
                    answer = _stored_or_asked(self.root, name, made_for, ask)
            except TareError as error:
                _faults[self.root, self.head] = error.with_traceback(None)
            _answers[name] = made_for, answer
        return _answers[name][1]


def history_of(snapshot: Snapshot, root: Path) -> History | None:
    """Git's own files show when HEAD moves, without a process, and so that an editor's watcher notices."""

    def text(path: Path) -> str:  # a linked work tree has these outside the project
        real, disk = snapshot.real(path), snapshot.observed
        return disk.file(real, limits.SETTINGS_BYTES).text if disk.kind(real) == "file" else ""

    own = root / (text(root / ".git").removeprefix("gitdir:").strip() or ".git")
    if not (head := text(own / "HEAD").strip()):
        return None
    common = own / text(own / "commondir").strip()
    branch = text(common / head.removeprefix("ref: ")) if head.startswith("ref: refs/") else head
    state = (head, branch or text(common / "packed-refs"), text(own / "reftable/tables.list"), text(common / "shallow"))
    return History(root, _digest(repr(state)), bool(text(own / "info/sparse-checkout")))


def _stored_or_asked(root: Path, name: str, made_for: str, ask: Callable[["Git"], Any]) -> Any:
    path = cache_folder() / "history" / f"{name}.json"
    if body := read_sealed(path, made_for):
        return json.loads(body)
    from lsp_server.workspace.git import Git, GitError  # on use: a repeated check needs no process

    git = Git(root)
    try:
        answer = ask(git)
    except GitError:
        if git.is_unborn():
            return None
        raise
    write_sealed(path, json.dumps(answer).encode(), made_for)
    keep_newest(path.parent, _CACHE_FILES)
    return answer


def _every_path(git: "Git") -> list[str]:
    """Sorted lines of each path and its last event, which load far faster than a table."""
    newest: dict[str, str] = {}
    for age, (commit, events) in enumerate(itertools.groupby(git.path_events(), operator.itemgetter(0))):
        came, went = f"\0{age}\0", f"\0{age}\0{commit[:12]}"
        for _, path, is_deletion in events:
            newest.setdefault(path, went if is_deletion else came)
    return sorted(path + event for path, event in newest.items())


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
