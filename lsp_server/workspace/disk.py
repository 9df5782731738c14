"""Files as a snapshot sees them, and the real disk."""

import errno
import itertools
import os
import stat
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from lsp_server import limits

FileKind = Literal["file", "folder", "special", "loop", "denied", "missing"]

# Never part of a project, whether or not .gitignore says so.
SKIPPED_FOLDERS = (".git", "node_modules")


class Tree(NamedTuple):
    paths: tuple[str, ...]  # relative, with forward slashes
    complete: bool = True


class FileSystem(Protocol):
    def kind(self, path: Path) -> FileKind:
        """With links followed."""

    def names(self, folder: Path) -> list[str]: ...

    def real(self, path: Path) -> Path: ...

    def read(self, path: Path, most_bytes: int) -> bytes: ...

    def tree(self, root: Path, names: tuple[str, ...], ignored_too: bool) -> Tree:
        """The folders below `root` and the files with one of `names`; every file if there are no names."""


class Disk:
    def kind(self, path: Path) -> FileKind:
        try:
            mode = os.stat(path).st_mode
        except OSError as error:
            return "loop" if error.errno == errno.ELOOP else "denied" if error.errno == errno.EACCES else "missing"
        except ValueError:  # a NUL in the name
            return "missing"
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "special"

    def names(self, folder: Path) -> list[str]:
        return os.listdir(folder)

    def real(self, path: Path) -> Path:
        return path if "\0" in str(path) else Path(os.path.realpath(path))

    def read(self, path: Path, most_bytes: int) -> bytes:
        with open(path, "rb") as file:
            return file.read(min(most_bytes, os.fstat(file.fileno()).st_size + 1))

    def tree(self, root: Path, names: tuple[str, ...], ignored_too: bool) -> Tree:
        import rignore

        # Only the project's own ignore files count, so that every machine sees the same tree.
        walker = rignore.walk(
            root,
            ignore_hidden=False,
            read_ignore_files=False,
            read_parents_ignores=False,
            read_global_git_ignore=False,
            read_git_exclude=False,
            read_git_ignore=not ignored_too,
            require_git=False,
            overrides=[*names, *(f"!{name}" for name in SKIPPED_FOLDERS)],
        )
        prefix = len(os.path.join(root, ""))
        paths = []
        for _ in itertools.repeat(None, limits.TREE_ENTRIES):
            try:
                paths.append(str(next(walker))[prefix:].replace(os.sep, "/"))
            except StopIteration:
                return Tree(tuple(sorted(filter(None, paths))))
            except OSError:  # an unreadable folder; the walk goes on
                continue
        return Tree(tuple(sorted(filter(None, paths))), complete=False)
