"""A commit as a file system, read from git's objects. The work tree and the index are not touched."""

import os
from pathlib import Path

from lsp_server.workspace.disk import SKIPPED_FOLDERS, Disk, FileKind, Tree
from lsp_server.workspace.git import LINK_MODE, SUBMODULE_MODE, Git, GitEntry

_LINK_BYTES = 4096
_MOST_LINKS = 40


class Revision:
    """What no commit holds (ignored files, submodules) is taken from the disk, so that it never shows as a change.

    The commit is the merge base of `name` and HEAD, so what happened there since is not taken for a change here.
    """

    def __init__(self, root: Path, name: str) -> None:
        self._root, self._disk, self._git = root, Disk(), Git(root)
        self._commit = self._git.merge_base(self._git.commit_id(name))
        self._index = self._git.index()
        self._on_disk = {".git", *self._git.ignored()}
        self._blobs: dict[str, GitEntry] = {}
        self._folders: dict[str, set[str]] = {"": set()}
        for path, entry in self._git.files_of(self._commit).items():
            if entry.mode == SUBMODULE_MODE:
                self._on_disk.add(path)
            else:
                self._blobs[path] = entry
                self._add(path)
        for path in self._on_disk:
            self._add(path)
        self._link_targets: dict[str, Path] = {}
        self._resolved: dict[tuple[str, ...], Path | None] = {}  # by the parts of a path

    def kind(self, path: Path) -> FileKind:
        real = self._resolve(path)
        if real is None:
            return "loop"
        if (name := self._committed(real)) is None:
            return self._disk.kind(real)
        return "file" if name in self._blobs else "folder" if name in self._folders else "missing"

    def names(self, folder: Path) -> list[str]:
        name = self._committed(real := self.real(folder))
        return self._disk.names(real) if name is None else list(self._folders[name])

    def real(self, path: Path) -> Path:
        return self._resolve(path) or path

    def read(self, path: Path, most_bytes: int) -> bytes:
        name = self._committed(path)
        if name is None:
            return self._disk.read(path, most_bytes)
        data = self._git.content(self._blobs[name], most_bytes, path=name, commit=self._commit)
        if b"\r" not in data and self._is_checked_out_with_crlf(name, most_bytes):
            return data.replace(b"\n", b"\r\n")
        return data

    def tree(self, root: Path, names: tuple[str, ...], ignored_too: bool) -> Tree:
        prefix = "".join(f"{part}/" for part in root.relative_to(self._root).parts)
        files = (path for path in self._blobs if not names or path.rpartition("/")[2] in names)
        paths = {path[len(prefix) :] for path in (*self._folders, *files) if path.startswith(prefix)}
        on_disk = self._disk.tree(root, names, ignored_too).paths
        paths.update(path for path in on_disk if self._is_on_disk(prefix + path))
        return Tree(tuple(sorted(path for path in paths if path and set(path.split("/")).isdisjoint(SKIPPED_FOLDERS))))

    def _add(self, path: str) -> None:
        while path:
            path, _, name = path.rpartition("/")
            if name in (names := self._folders.setdefault(path, set())):
                return
            names.add(name)

    def _is_on_disk(self, name: str) -> bool:
        if name in self._blobs or name in self._folders:
            return False
        while name and name not in self._on_disk:
            name = name.rpartition("/")[0]
        return bool(name)

    def _committed(self, path: Path) -> str | None:
        """Its name in the commit; None where the disk answers."""
        depth = len(self._root.parts)
        if path.parts[:depth] != self._root.parts:
            return None
        name = "/".join(path.parts[depth:])
        return None if self._is_on_disk(name) else name

    def _resolve(self, path: Path) -> Path | None:
        """None for a loop of links."""
        done, parts = Path(path.anchor), path.parts
        for depth in range(2, len(parts) + 1):
            if (start := parts[:depth]) not in self._resolved:
                self._resolved[start] = self._followed(done, start[-1])
            if (step := self._resolved[start]) is None:
                return None
            done = step
        return done

    def _followed(self, folder: Path, name: str) -> Path | None:
        done, ahead, links = folder, [name], 0
        while ahead:
            part = ahead.pop()
            step = done.parent if part == ".." else done / part
            committed = self._committed(step)
            if committed in self._blobs and self._blobs[committed].mode == LINK_MODE:
                if (links := links + 1) > _MOST_LINKS:
                    return None
                ahead += reversed(self._link_target(committed).parts)
            else:
                done = step
        return done if self._committed(done) is not None else self._disk.real(done)

    def _link_target(self, name: str) -> Path:
        if name not in self._link_targets:
            target = self._git.content(self._blobs[name], _LINK_BYTES, path=name, commit=self._commit)
            self._link_targets[name] = Path(os.fsdecode(target))
        return self._link_targets[name]

    def _is_checked_out_with_crlf(self, name: str, most_bytes: int) -> bool:
        """Not by `ls-files --eol`, which reads files that nobody needs and that a partial clone may lack."""
        path, staged = self._root / name, self._index.get(name)
        if staged is None or staged.mode in (LINK_MODE, SUBMODULE_MODE) or self._disk.kind(path) != "file":
            return False
        try:
            on_disk = self._disk.read(path, most_bytes)
        except OSError:  # today's file is unreadable, which says nothing about the commit's
            return False
        if not 0 < on_disk.count(b"\r\n") == on_disk.count(b"\n"):
            return False
        return b"\r" not in self._git.content(staged, most_bytes, path=name, commit="HEAD")
