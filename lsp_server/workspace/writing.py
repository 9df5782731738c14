"""Saving edited texts as their files were saved: all of them, or none."""

import contextlib
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from lsp_server.base import limits
from lsp_server.base.errors import TareError
from lsp_server.base.folders import replace_file
from lsp_server.base.locking import sole_writer
from lsp_server.workspace.saving_order import in_safe_order
from lsp_server.workspace.snapshot import Snapshot
from lsp_server.workspace.texts import read_file


def save(
    snapshot: Snapshot,
    texts: Mapping[Path, str | None],
    most_bytes: int = limits.TEXT_BYTES,
    renames: Iterable[tuple[Path, Path]] = (),
) -> None:
    """The paths are real, so links stay links. None deletes. The renames come last.

    A file that no longer holds what the snapshot read from the disk is never overwritten.
    """
    paths, renames = in_safe_order(snapshot, texts, most_bytes), list(renames)
    if not paths and not renames:
        return
    drafts: dict[Path, Path] = {}
    earlier: list[Path] = []  # what files held, kept until all are written
    with sole_writer(), ExitStack() as undo:
        _remove_leftovers({path.parent for path in paths})
        try:
            for path in paths:  # every new text is first written beside its file, which is where a full disk shows
                if path.exists() and not os.access(path, os.W_OK):
                    raise TareError(f"{path} is read-only. Nothing was written.")
                _refuse_if_torn(path)
                if (text := texts[path]) is not None:
                    encoding = "utf-8-sig" if snapshot.file(path, most_bytes).bom else "utf-8"
                    drafts[path] = _draft(path, text.encode(encoding), undo)
            for path in paths:
                # At the last moment, since agents and editors take no turns with Tare.
                _refuse_if_changed(snapshot, path, texts[path], most_bytes)
                if path not in drafts:
                    if path.exists():
                        earlier.append(_spare_name(path))
                        _rename(path, earlier[-1], undo)
                elif not path.exists():
                    _give_to_folders_owner(drafts[path])
                    _rename(drafts[path], path, undo)
                elif _can_replace(drafts[path], path):
                    _replace(drafts[path], path, undo)
                else:
                    earlier.append(_write_in_place(drafts[path], path, undo))
            for path, new in renames:
                _rename(path, new, undo)
        except OSError as error:
            raise TareError(f"{path} cannot be written: {error.strerror}. Nothing was changed.") from None
        except UnicodeEncodeError:
            raise TareError(f"The new text of {path} is not valid Unicode. Nothing was changed.") from None
        undo.pop_all()
        for spare in (*drafts.values(), *earlier):
            spare.unlink(missing_ok=True)


def _refuse_if_changed(snapshot: Snapshot, path: Path, text: str | None, most_bytes: int) -> None:
    now = read_file(snapshot.system, path, snapshot.system.kind(path), most_bytes)
    is_saved_already = now.text == text  # under another name, if it is hard-linked
    if now != snapshot.observed.file(path, most_bytes) and not is_saved_already:
        raise _changed_meanwhile(path)


def _refuse_if_torn(path: Path) -> None:
    if (copy := _rescue_name(path)).is_file() and path.is_file():
        if copy.read_bytes() != path.read_bytes():
            raise TareError(
                f"A write to {path} was interrupted, and its earlier text is in {copy}. "
                "Copy that back if the file is damaged, or else delete it. Nothing was written."
            )
        copy.unlink()


def is_leftover(name: str) -> bool:
    """Of a Tare that was killed while it wrote. The next write to its folder removes it."""
    return bool(re.fullmatch(r"\.tare-[0-9a-f]{16}", name))


def _remove_leftovers(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            for name in filter(is_leftover, os.listdir(folder)):
                (folder / name).unlink()


def _draft(path: Path, data: bytes, undo: ExitStack) -> Path:
    _make_folder(path.parent, undo)
    draft = _spare_name(path)
    draft.touch(0o600 if path.exists() else 0o666, exist_ok=False)  # a new file takes its mode from the umask
    undo.callback(draft.unlink, missing_ok=True)
    _overwrite(draft, data)
    return draft


def _can_replace(draft: Path, path: Path) -> bool:
    """A file that replaced it would have neither its links nor its owner, and a mounted file cannot be replaced."""
    old, ours = path.stat(), draft.stat()
    return old.st_nlink <= 1 and (old.st_uid, old.st_gid, old.st_dev) == (ours.st_uid, ours.st_gid, ours.st_dev)


def _replace(draft: Path, path: Path, undo: ExitStack) -> None:
    def put_in_place(new: Path) -> None:
        shutil.copystat(path, new)
        os.utime(new)
        replace_file(new, path)

    def restore() -> None:
        with _stopping_if_stuck(path, undo, "It holds its new text, and nothing is lost"), ExitStack() as tidy:
            put_in_place(_draft(path, before, tidy))

    before = path.read_bytes()
    put_in_place(draft)
    undo.callback(restore)


def _write_in_place(draft: Path, path: Path, undo: ExitStack) -> Path:
    """A kill or a full disk can tear the file, so its text is first copied beside it. Returns that copy."""

    def restore() -> None:
        with _stopping_if_stuck(path, undo, f"Its earlier text is in {copy}"):
            if path.read_bytes() != before:
                _overwrite(path, before)

    before, data, copy = path.read_bytes(), draft.read_bytes(), _rescue_name(path)
    _rename(_draft(path, before, undo), copy, undo)
    draft.unlink()  # which leaves room for the text
    undo.callback(restore)
    _overwrite(path, data)
    return copy


@contextlib.contextmanager
def _stopping_if_stuck(path: Path, undo: ExitStack, state: str) -> Iterator[None]:
    """If a file cannot be put back, the files that its text has moved to must stay too."""
    try:
        yield
    except OSError as error:
        undo.pop_all()
        cause = f"{path} cannot be put back: {error.strerror}"
        raise TareError(f"The change failed half-way, and {cause}. {state}.") from None


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _rename(old: Path, new: Path, undo: ExitStack) -> None:
    if new.exists() and not new.samefile(old):  # where letter case does not count, both names are the file's
        raise _changed_meanwhile(new)
    _make_folder(new.parent, undo)
    old.rename(new)
    undo.callback(new.rename, old)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(remove_empty_folders, [folder])
        _give_to_folders_owner(folder)


def remove_empty_folders(folders: Iterable[Path]) -> None:
    """The innermost first. One that holds something stays."""
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _give_to_folders_owner(path: Path) -> None:
    """What root makes in a user's checkout, as in a container, is the user's."""
    if sys.platform != "win32" and os.geteuid() == 0 and (folder := path.parent.stat()).st_uid != 0:
        os.chown(path, folder.st_uid, folder.st_gid)


def _spare_name(path: Path) -> Path:
    return path.with_name(f".tare-{secrets.token_hex(8)}")


def _rescue_name(path: Path) -> Path:
    return path.with_name(f".tare-{path.name}.old")


def _changed_meanwhile(path: Path) -> TareError:
    return TareError(f"{path} changed while Tare was working on it. Nothing was written: run it again.")
