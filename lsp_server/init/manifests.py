"""The files of one folder, and what a manifest in it yields."""

import fnmatch
import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lsp_server.base.errors import TareError
from lsp_server.markdown.spans import line_number
from lsp_server.workspace.config import parse_settings

Purpose = Literal["install", "run", "build", "test", "lint", "check-types", "format", "check"]
# What a command is for, with the names that scripts and targets usually have, best first.
PURPOSES: dict[Purpose, tuple[str, ...]] = {
    "install": ("setup", "bootstrap", "deps", "install_deps", "install-deps"),
    "run": ("dev", "start", "serve", "run"),
    "build": ("build", "compile", "build:all", "assembleDebug"),
    "test": ("test", "tests", "test:unit", "test:all", "testDebugUnitTest"),
    "lint": ("lint", "test:lint", "lint:all"),
    "check-types": ("typecheck", "type-check", "check-types", "check:types", "test:types", "types", "mypy"),
    "format": ("format", "fmt", "fix:format"),
    "check": ("check", "ci", "verify"),
}


@dataclass(frozen=True, slots=True)
class Toolchain:
    about: str  # "Python >=3.11, managed with uv"
    commands: Mapping[str, str]  # by `Purpose`
    name: str = ""
    description: str = ""
    members: Sequence[str] = ()  # the packages of a workspace, as globs
    is_locked: bool = False  # it has a lock file of its own, so no workspace above installs it
    is_aside: bool = False  # the manifest only pins tools, such as those that build the documentation


@dataclass(frozen=True)
class ManifestFolder:
    """`files` are relative to the folder, and `read` takes one of them."""

    files: frozenset[str]
    read: Callable[[str], str]

    @functools.cached_property
    def _top(self) -> list[str]:
        return sorted({"".join(name.partition("/")[:2]) for name in self.files})

    def find(self, *patterns: str) -> str | None:
        """The first name at the top that matches. A folder's ends in a slash."""
        return next((name for pattern in patterns for name in self._top if fnmatch.fnmatchcase(name, pattern)), None)

    def has_folder(self, name: str) -> bool:
        return any(path.startswith(f"{name}/") for path in self.files)

    def has_ending(self, *endings: str) -> bool:
        return any(path.endswith(endings) for path in self.files)

    def text(self, name: str | None) -> str:
        return re.sub("\r\n?", "\n", self.read(name)) if name and name in self.files else ""

    def data(self, name: str | None) -> Mapping[str, Any]:
        """A TOML or JSON manifest; empty if there is none."""
        text = self.text(name)
        config = parse_settings(text, Path(name or ""))
        if config.fault:
            place = f"line {line_number(text, config.fault_at)}"
            raise TareError(f"{name} cannot be parsed: {config.fault} ({place}). Repair it, then try again.")
        return config.data

    def below(self, folder: str, names: Iterable[str]) -> "ManifestFolder":
        """A subfolder, with `names` as its files."""
        return ManifestFolder(frozenset(names), lambda name: self.read(f"{folder}/{name}"))


def named_commands(runner: str, names: Iterable[str]) -> dict[str, str]:
    """Of a manifest's scripts or targets, those whose names say what they are for."""
    present = set(names)
    found = {purpose: [name for name in usual if name in present] for purpose, usual in PURPOSES.items()}
    return {purpose: f"{runner} {matches[0]}" for purpose, matches in found.items() if matches}
