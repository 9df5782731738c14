"""The circumstances in which an agent starts: all that its declaration may look at."""

import functools
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from lsp_server.agents.sources import Finding
from lsp_server.base import limits
from lsp_server.markdown.spans import Span, line_span
from lsp_server.sessions.storage import SLUG_CHARS, slug
from lsp_server.tokens.models import ASSUMED_WINDOW
from lsp_server.workspace.broken_links import absent_target, has_entry, meant_target
from lsp_server.workspace.config import Config, merged, read_config
from lsp_server.workspace.globs import search_folder
from lsp_server.workspace.snapshot import Snapshot

T = TypeVar("T")
TOO_MANY_FOLDERS = f"it reaches Tare's limit of {limits.LISTED_FOLDERS:,} folders"
NOT_PLAIN_JSON = "it has a comment or a trailing comma, or something else that plain JSON forbids"
_UNKNOWN_SETTINGS = "Make it UTF-8 text within the limits: until then Tare can neither count nor check what it sets"
_TOP = Span(0, 0)


@dataclass(frozen=True)
class AgentContext:
    snapshot: Snapshot
    folder: Path
    read: tuple[Path, ...] = ()  # the files that it has read since
    model: str | None = None
    window: int = ASSUMED_WINDOW
    unreadable: dict[Path, Finding] = field(default_factory=dict)  # what it asked for and could not read

    @property
    def home(self) -> Path:
        return self.snapshot.home

    @property
    def env(self) -> Mapping[str, str]:
        return self.snapshot.env

    @functools.cached_property
    def ancestors(self) -> list[Path]:
        """From the top of the disk down to the folder."""
        return [*reversed(self.folder.parents), self.folder]

    @functools.cached_property
    def chain(self) -> list[Path]:
        """From the git root down to the folder; outside git, the folder alone."""
        return self.chain_from([".git"]) or [self.folder]

    @property
    def root(self) -> Path:
        return self.chain[0]

    @functools.cached_property
    def main_tree(self) -> Path:
        """The root, or the checkout that it is a linked work tree of."""
        link = re.match(r"gitdir: (.+)[/\\]\.git[/\\]worktrees[/\\]", self.snapshot.text(self.root / ".git"))
        return self.path(link[1], self.root) if link else self.root

    @functools.cached_property
    def visited(self) -> list[Path]:
        """The folders between the starting folder and each file that was read, outermost first."""
        depth = len(self.folder.parts)
        below = (path for path in self.read if path.is_relative_to(self.folder))
        return list(dict.fromkeys(f for path in below for f in reversed(path.parents) if len(f.parts) > depth))

    def chain_from(self, markers: Iterable[str]) -> list[Path]:
        """From the nearest folder that holds one of `markers`; empty if none does."""
        for index in reversed(range(len(self.ancestors))):
            if any(self.snapshot.kind(self.ancestors[index] / marker) != "missing" for marker in markers):
                return self.ancestors[index:]
        return []

    def holding(self, folders: Iterable[Path], names: tuple[str, ...]) -> list[Path]:
        """Those that have one of `names`, if only as a broken link. Most have none, and every edit meets them again."""

        def holds(folder: Path, snapshot: Snapshot) -> bool:
            return any(has_entry(snapshot, folder / name) for name in names)

        return [f for f in folders if self.snapshot.derive(("holds", f, names), functools.partial(holds, f))]

    def is_set(self, variable: str) -> bool:
        return is_true(self.env.get(variable, ""))

    def path(self, text: str, base: Path | None = None) -> Path:
        """A path from a setting or an import."""
        path = self.home if text == "~" else self.snapshot.locate(text, base or self.folder)
        return Path(os.path.normpath(path))

    def folder_from_env(self, variable: str, default: Path) -> Path:
        return self.path(self.env[variable]) if self.env.get(variable) else default

    def managed(self, *, linux: str, mac: str, windows: str) -> Path:
        """An administrator's folder."""
        return Path({"darwin": mac, "win32": windows}.get(sys.platform, linux))

    def settings(self, *paths: Path, join_lists: bool = True, plain_json: bool = False) -> Mapping[str, Any]:
        """Later files win. A broken one counts as empty, and is reported."""
        layers = []
        for path in paths:
            config = read_config(self.snapshot, path)
            if plain_json and config.lax_at is not None:
                config = Config({}, NOT_PLAIN_JSON, config.lax_at)
            layers.append(config.data)
            if config.is_unknown:
                self.report_unknown(path, config)
            elif config.fault:
                remedy = "Correct it: until then its settings are taken as unset"
                self.report(path, config.fault, remedy, line_span(self.snapshot.text(path), config.fault_at))
        return merged(layers, join_lists=join_lists)

    def remembered(self, compute: Callable[["AgentContext"], T], folder: Path | None = None) -> T:
        """`compute` as if started here or in `folder`, once for all parts of a declaration. It sees no model."""
        place = folder or self.folder

        def run(snapshot: Snapshot) -> tuple[T, dict[Path, Finding]]:
            own = AgentContext(snapshot, place)
            return compute(own), own.unreadable

        value, unreadable = self.snapshot.derive((compute, place), run)
        self.unreadable.update(unreadable)
        return value

    def searched(self, folder: Path) -> Path:
        """A folder of rules or skills. One that cannot be listed is reported, as are links that miss."""
        names = self.snapshot.names(folder)
        if not names and self.snapshot.kind(folder) in ("denied", "loop"):
            self.report(folder, self.snapshot.file(folder).fault)
        for path in (folder, *(folder / name for name in names)):
            self._report_if_mislinked(path)
        return folder

    def _report_if_mislinked(self, path: Path) -> None:
        """A link that misses what it was meant for. One whose target is simply gone loses nothing."""
        if meant := meant_target(self.snapshot, self.root, path):
            shown = Path(os.path.relpath(meant, self.snapshot.real(path.parent))).as_posix()
            has_space = self.snapshot.real(path).name[-1].isspace()
            slip = "ends in a space or line break" if has_space else "is not written from the link's own folder"
            self.report(path, f"it is a link whose target {slip}", f"Link it to {shown}")

    def files_in(self, folder: Path, *, depth: int = 64) -> list[Path]:
        """Below a folder of rules or skills. One that is too large to search whole is reported."""
        files, is_whole = search_folder(self.snapshot, self.searched(folder), depth)
        if not is_whole:
            self.report(folder, TOO_MANY_FOLDERS, is_unknown=True)
        return files

    def exists_or_report(self, path: Path) -> bool:
        """Whether there is something to read. A link to nothing is reported, unless its target is to be generated."""
        snapshot = self.snapshot
        target = absent_target(snapshot, path)
        if target and target.is_relative_to(self.root) and not snapshot.is_ignored(self.root, target):
            self.report(path, "it is a link to a file that does not exist")
            self._report_if_mislinked(path)
        return snapshot.is_there(path)

    def report(
        self, path: Path, cause: str, remedy: str = "Repair or remove it", span: Span = _TOP, is_unknown: bool = False
    ) -> None:
        self.unreadable[path] = Finding(
            "unreadable", path, span, "Unreadable for", cause, remedy, is_unknown=is_unknown
        )

    def report_unknown(self, path: Path, config: Config) -> None:
        """Settings that Tare cannot read, and the agent may."""
        span = line_span(self.snapshot.text(path), config.fault_at)
        self.report(path, config.fault, _UNKNOWN_SETTINGS, span, is_unknown=True)

    def project_data(self, projects: Path) -> Path:
        """The project's folder under `projects`, named after its main work tree."""
        name = slug(self.main_tree)
        if len(name) > SLUG_CHARS:
            name = next(
                (n for n in self.snapshot.names(projects) if n.startswith(name[:SLUG_CHARS])), name[:SLUG_CHARS]
            )
        return projects / name


def is_true(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on")
