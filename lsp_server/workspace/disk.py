"""Files as a snapshot sees them, and the real disk."""

import errno
import os
import stat
import sys
import time
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from lsp_server.base import limits
from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.workspace.ignoring import Ignores, ignore_file, is_ignored
from lsp_server.workspace.spellings import as_stored

FileKind = Literal["file", "folder", "special", "loop", "denied", "missing"]

# Never part of a project, whether or not .gitignore says so.
SKIPPED_FOLDERS = (".git", "node_modules")
# The coarsest clock of a file system. A second change within one tick would leave the same times.
_TICK_NS = 2_000_000_000

Stamp = tuple[int, int, int, int]
TreeKey = tuple[Path, tuple[str, ...], bool]


class Tree(NamedTuple):
    paths: tuple[str, ...]  # relative, with forward slashes
    folders: tuple[str, ...] = ()  # those that were listed, each empty or ending in a slash
    complete: bool = True
    omits_folders: bool = False  # that git ignores


class _Listing(NamedTuple):
    """What a walk found in one folder, and what that rests on."""

    stamp: Stamp | None
    inherited: Ignores
    ignores: Ignores
    ignore_stamp: Stamp | None  # of its own .gitignore
    paths: list[str]
    folders: list[str]
    omits_folders: bool


class FileSystem(Protocol):
    def kind(self, path: Path) -> FileKind:
        """With links followed."""

    def names(self, folder: Path) -> list[str]: ...

    def real(self, path: Path) -> Path: ...

    def read(self, path: Path, most_bytes: int) -> bytes: ...

    def tree(self, root: Path, names: tuple[str, ...], ignored_too: bool) -> Tree:
        """The folders below `root` and the files with one of `names`, ignored or not; with no names, every file."""


class Disk:
    def __init__(self, *, walks_again: bool = True) -> None:
        """Without `walks_again`, a walk is quicker, and the next one has to list every folder."""
        self._stamp = stamp if walks_again else lambda _: None
        self._walks: dict[TreeKey, tuple[Tree, dict[str, _Listing]]] = {}

    def kind(self, path: Path) -> FileKind:
        if sys.platform == "win32" and path.name.rstrip(". ") not in ("", path.name):
            return "missing"  # Windows would take `a.md.` for `a.md`, which Node.js, and so an agent, does not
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
        if "\0" in str(path):
            return path
        try:
            real = Path(os.path.realpath(path))
        except OSError:  # Windows cannot resolve a path on some virtual drives
            return Path(os.path.abspath(path))
        return as_stored(real) if sys.platform == "darwin" else real

    def read(self, path: Path, most_bytes: int) -> bytes:
        with open(path, "rb") as file:
            return file.read(min(most_bytes, os.fstat(file.fileno()).st_size + 1))

    def tree(self, root: Path, names: tuple[str, ...], ignored_too: bool) -> Tree:
        """Always as it is now. Of the last walk, only the folders that have changed are listed again."""
        # Not rignore: it opens whatever is named .gitignore, and a project may link that to a device.
        tree, earlier = self._walks.get((root, names, ignored_too), (Tree(()), {}))
        listings: dict[str, _Listing] = {}
        waiting: list[tuple[str, Ignores]] = [("", ())]
        top, entries, differs = os.path.join(root, ""), 0, False
        while waiting and entries <= limits.TREE_ENTRIES:
            stop_if_abandoned()
            prefix, ignores = waiting.pop()
            listing = before = earlier.get(prefix)
            if listing is None or not _still_holds(listing, top + prefix, ignores):
                try:
                    listing = self._list(top + prefix, prefix, ignores, names, ignored_too)
                except OSError:  # unreadable, or gone meanwhile
                    continue
                differs |= (
                    before is None or before.paths != listing.paths or before.omits_folders != listing.omits_folders
                )
            listings[prefix] = listing
            entries += len(listing.paths)
            for folder in listing.folders:
                waiting.append((folder, listing.ignores))
        if differs or len(listings) != len(earlier):
            paths = sorted(path for listing in listings.values() for path in listing.paths)
            omits_folders = any(listing.omits_folders for listing in listings.values())
            tree = Tree(tuple(paths), tuple(listings), complete=not waiting, omits_folders=omits_folders)
        self._walks[root, names, ignored_too] = tree, listings
        return tree

    def _list(self, folder: str, prefix: str, inherited: Ignores, names: tuple[str, ...], every: bool) -> _Listing:
        listed_at, ignores, ignore_stamp = self._stamp(folder), inherited, None
        entries = {entry.name: entry for entry in os.scandir(folder)}
        # Like git, it follows no link to a .gitignore.
        if not every and (own := entries.get(".gitignore")) and own.is_file(follow_symlinks=False):
            ignore_stamp = stamp(own.path)
            text = self.read(Path(own.path), limits.TEXT_BYTES).decode("utf-8-sig", "replace")
            ignores = ((prefix, ignore_file(text)), *inherited)
        paths, folders, omits_folders = [], [], False
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if belongs_in_tree(prefix, name, is_folder, names, ignores):
                paths.append(prefix + name)
                if is_folder:
                    folders.append(f"{prefix}{name}/")
            elif is_folder and name not in SKIPPED_FOLDERS:
                omits_folders = True
        return _Listing(listed_at, inherited, ignores, ignore_stamp, paths, folders, omits_folders)


def belongs_in_tree(prefix: str, name: str, is_folder: bool, names: tuple[str, ...], ignores: Ignores) -> bool:
    if name in names:
        return True
    if (names and not is_folder) or name in SKIPPED_FOLDERS:
        return False
    return not is_ignored(ignores, prefix + name, name, is_folder)


def stamp(path: str | Path) -> Stamp | None:
    """Differs after any change. None for what is not there, or has changed too lately to tell."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    now, written, changed = time.time_ns(), status.st_mtime_ns, status.st_ctime_ns
    if -_TICK_NS < now - written < _TICK_NS or -_TICK_NS < now - changed < _TICK_NS:
        return None
    return status.st_ino, status.st_size, written, changed


def is_unchanged(path: str | Path, since: Stamp | None) -> bool:
    return since is not None and stamp(path) == since


def _still_holds(listing: _Listing, folder: str, inherited: Ignores) -> bool:
    if listing.inherited != inherited or not is_unchanged(folder, listing.stamp):
        return False
    return listing.ignores is listing.inherited or is_unchanged(f"{folder}.gitignore", listing.ignore_stamp)
