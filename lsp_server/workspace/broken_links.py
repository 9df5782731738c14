"""Symbolic links that lead nowhere, and where they were meant to lead."""

import os
from pathlib import Path

from lsp_server.workspace.snapshot import Snapshot


def absent_target(snapshot: Snapshot, path: Path) -> Path | None:
    """Where `path` leads, if it is a link and nothing is there."""
    if snapshot.kind(path) != "missing" or (target := snapshot.real(path)) == path:
        return None
    is_own_link = snapshot.is_folder(path.parent) and target != snapshot.real(path.parent) / path.name
    return target if is_own_link else None


def has_entry(snapshot: Snapshot, path: Path) -> bool:
    """Whether anything is at `path`, if only a broken link."""
    return snapshot.kind(path) != "missing" or absent_target(snapshot, path) is not None


def meant_target(snapshot: Snapshot, root: Path, link: Path) -> Path | None:
    """What a broken link would reach but for a slip.

    A web editor ends its text with a line break, and `ln -s` invites a path that counts from the working folder.
    """
    target = absent_target(snapshot, link)
    if target is None or not target.is_relative_to(root):
        return None
    folder = snapshot.real(link.parent)
    written = os.path.relpath(target, folder).rstrip()
    for base in (folder, *folder.parents):
        meant = Path(os.path.normpath(base / written))
        if base.is_relative_to(root) and meant.is_relative_to(root) and snapshot.kind(meant) != "missing":
            return meant
    return None
