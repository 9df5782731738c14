"""One consistent view of the files: each is read once, and open buffers win over the disk."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from lsp_server.base import limits
from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.giving_way import give_way
from lsp_server.workspace.disk import Disk, FileKind, FileSystem, Tree, TreeKey
from lsp_server.workspace.ignoring import IgnoreFile, Ignores, ignore_file, is_ignored
from lsp_server.workspace.observations import Observations
from lsp_server.workspace.overlay import pruned, with_files
from lsp_server.workspace.spellings import is_on_another_host
from lsp_server.workspace.texts import File, unreadable, with_text

__all__ = ["File", "Snapshot"]

T = TypeVar("T")

# What the result now being derived has read: files and folders, the names that it missed, and _ANY_TREE.
_reads: ContextVar[set[Path | str] | None] = ContextVar("reads", default=None)
_ANY_TREE = "/"


class Snapshot:
    def __init__(
        self,
        system: FileSystem,
        *,
        home: Path,
        env: Mapping[str, str],
        buffers: Mapping[Path, str] | None = None,
        within: Path | None = None,
    ) -> None:
        self.system, self.home, self.env, self.within = system, home, env, within
        self.observed = Observations(system)  # the disk alone, so every changed snapshot shares it
        self.buffers = {self.real(path): text for path, text in (buffers or {}).items()}
        self._new_files = [path for path in self.buffers if self.observed.kind(path) == "missing"]
        self._new_names = _folders_of(self._new_files)
        self._kinds: dict[Path, FileKind] = {}
        self._trees: dict[TreeKey, Tree] = {}
        self._derived: dict[Hashable, tuple[Any, set[Path | str]]] = {}

    @classmethod
    def of_machine(cls, buffers: Mapping[Path, str] | None = None) -> Snapshot:
        return cls(Disk(), home=Path(os.path.realpath(Path.home())), env=dict(os.environ), buffers=buffers)

    @classmethod
    def of_project(cls, root: Path, system: FileSystem | None = None) -> Snapshot:
        """Nothing exists outside `root`: no home folder, no variables, no folders above."""
        return cls(system or Disk(), home=Path(root.anchor, "~"), env={}, within=root)

    @property
    def contents(self) -> set[Path]:
        """The files that have been read so far."""
        return self.observed.files_read()

    def changed(self, texts: Mapping[Path, str]) -> Snapshot:
        """As it would be with these texts saved, new files too. Only the results that this can alter are forgotten."""
        texts = {self.real(path): text for path, text in texts.items()}
        new = copy.copy(self)
        new.buffers = {**self.buffers, **texts}
        # Copied first: a result that another thread adds later may have missed a path that is not known below.
        derived = self._derived.copy()
        stale: set[Path | str] = {*texts}
        if created := [path for path in texts if self.kind(path) == "missing"]:
            made = {place for path in created for place in (path, *path.parents) if self.kind(place) == "missing"}
            stale.update(place.parent for place in made)
            # Links give a file many paths, and names other than its own.
            stale.update(path.name for path in self.observed.missing() if self.real(path) in made)
            new._new_files = [*self._new_files, *created]
            new._new_names = _folders_of(new._new_files)
            new._kinds = {path: kind for path, kind in self._kinds.copy().items() if kind != "missing"}
        if created or any(path.name == ".gitignore" for path in texts):
            stale.add(_ANY_TREE)
            new._trees = {}
        new._derived = {key: kept for key, kept in derived.items() if kept[1].isdisjoint(stale)}
        return new

    def reread(self, buffers: Mapping[Path, str] | None = None) -> Snapshot:
        """The files as they are now. One that is not on disk is gone, whatever buffer holds its text."""
        new = Snapshot(self.system, home=self.home, env=self.env, within=self.within)
        buffers = self.buffers if buffers is None else buffers
        return new.changed({path: text for path, text in buffers.items() if new.is_file(path)})

    def derive(self, key: Hashable, compute: Callable[[Snapshot], T]) -> T:
        """`compute(snapshot)`, remembered until a file that it read changes."""
        give_way()
        if (kept := self._derived.get(key)) is None:
            stop_if_abandoned()
            reads: set[Path | str] = set()
            outer = _reads.set(reads)
            try:
                kept = self._derived[key] = compute(self), reads
            finally:
                _reads.reset(outer)
        if (outer_reads := _reads.get()) is not None:
            outer_reads.update(kept[1])
        value: T = kept[0]
        return value

    def kind(self, path: Path) -> FileKind:
        if (kind := self._kinds.get(path)) is None:
            kind = self.observed.kind(path)
            if kind == "missing" and self._new_files:
                kind = self._unsaved_kind(self.real(path))
            if kind != "missing" and self.hides(path):
                kind = "missing"
            self._kinds[path] = kind
        if kind == "missing":
            _note(path.name)
        return kind

    def hides(self, path: Path) -> bool:
        """Whether `path` lies outside of what this snapshot may see."""
        return self.within is not None and not self.real(path).is_relative_to(self.within)

    def is_file(self, path: Path) -> bool:
        return self.kind(path) == "file"

    def is_folder(self, path: Path) -> bool:
        return self.kind(path) == "folder"

    def is_there(self, path: Path) -> bool:
        """Whether an agent that looks for a file here finds something, readable or not."""
        return self.kind(path) not in ("missing", "folder")

    def locate(self, written: str, base: Path) -> Path:
        """A path as someone wrote it: from the home folder after `~/`, else from `base`."""
        path = self.home / written[2:] if written.startswith(("~/", f"~{os.sep}")) else base / written
        # To look at `//host/share`, Windows signs in to that host. No text may choose one, so this leads nowhere.
        if is_on_another_host(path, base, self.home):
            return base.joinpath(path.drive.strip("\\"), *path.parts[1:])
        return path

    def real(self, path: Path) -> Path:
        return self.observed.real(path)

    def names(self, folder: Path) -> list[str]:
        """Sorted; empty for what is no folder or cannot be listed."""
        if not self.is_folder(folder):
            return []
        _note(real := self.real(folder))
        if (names := self.observed.names(folder)) is None:
            self._kinds[folder] = "denied"
            return []
        return sorted({*names, *self._new_names[real]}) if real in self._new_names else names

    def file(self, path: Path, most_bytes: int = limits.TEXT_BYTES) -> File:
        _note(real := self.real(path))
        if (kind := self.kind(real)) != "file":
            return unreadable(kind)
        file = self.observed.file(real, most_bytes)
        text = self.buffers.get(real)
        return file if text is None else with_text(file, text, most_bytes)

    def text(self, path: Path) -> str:
        return self.file(path).text

    def tree(self, root: Path, names: tuple[str, ...] = (), *, ignored_too: bool = False) -> Tree:
        _note(_ANY_TREE)
        if (key := (root, names, ignored_too)) not in self._trees:
            self._trees[key] = self._walk(*key)
        return self._trees[key]

    def files(self, root: Path) -> list[str]:
        """Every file below `root` that git does not ignore, as a relative path."""

        def is_file(path: Path) -> bool:
            kind = self.system.kind(path)  # not remembered: there can be a million
            return self.is_file(path) if kind == "missing" else kind == "file"

        return [path for path in self.tree(root).paths if is_file(root / path)]

    def is_ignored(self, root: Path, path: Path) -> bool:
        """Whether git ignores `path`, which need not exist yet."""
        ignores: Ignores = (("", ignore_file(self.text(root / ".git/info/exclude"))),)
        prefix, parts = "", path.relative_to(root).parts
        for depth, name in enumerate(parts, start=1):
            ignores = ((prefix, self._ignore_file_in(root / prefix)), *ignores)
            if is_ignored(ignores, prefix + name, name, depth < len(parts) or self.is_folder(path)):
                return True
            prefix += f"{name}/"
        return False

    def _walk(self, root: Path, names: tuple[str, ...], ignored_too: bool) -> Tree:
        def ignore_file_in(prefix: str) -> IgnoreFile:
            return ignore_file("") if ignored_too else self._ignore_file_in(root / prefix)

        real = self.real(root)
        ignore_files = (path for path in self.buffers if path.name == ".gitignore" and path.is_relative_to(real))
        if any(self.text(path) != self.observed.file(path, limits.TEXT_BYTES).text for path in ignore_files):
            tree = pruned(self.observed.tree((root, names, True)), names, ignore_file_in)
        else:
            tree = self.observed.tree((root, names, ignored_too))
        new_files = [path.relative_to(real) for path in self._new_files if path.is_relative_to(real)]
        return with_files(tree, new_files, names, ignore_file_in) if new_files else tree

    def _ignore_file_in(self, folder: Path) -> IgnoreFile:
        path = self.real(folder) / ".gitignore"
        return ignore_file(self.text(path) if self.real(path) == path else "")  # git follows no link to one

    def _unsaved_kind(self, real: Path) -> FileKind:
        if real in self.buffers:
            return "file"
        return "folder" if real in self._new_names and self.observed.kind(real) == "missing" else "missing"


def _note(read: Path | str) -> None:
    if (reads := _reads.get()) is not None:
        reads.add(read)


def _folders_of(paths: Iterable[Path]) -> dict[Path, set[str]]:
    """Each folder on the way to one of `paths`, with the names that lead on."""
    folders: dict[Path, set[str]] = {}
    for path in paths:
        while path.name and path.name not in (names := folders.setdefault(path.parent, set())):
            names.add(path.name)
            path = path.parent
    return folders
