"""What lines in the form of .gitignore leave out."""

import contextlib
import functools
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lsp_server.base import limits

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

TOO_COMPLEX = re.compile(rf"(?:\*++[^/*]++){{{limits.GLOB_STARS}}}\*|\A.{{4096}}")
# pathspec lets a line match all that lies below its match, where git asks about one path at a time. A last part that
# no file can have, on both the line and the path, holds the line to the path itself.
_FOLDER, _FILE, _EITHER = "/\0d", "/\0f", "/\0?"
_SPECIAL = re.compile(r"[*?[\\]")
_TRIMMED = re.compile(r"(?:\\.| *+[^ ])*+")  # up to the spaces at the end that no backslash keeps


class _Line:
    def __init__(self, number: int, text: str) -> None:
        self.number, self._text = number, text
        self._pattern = text.removeprefix("!").removesuffix("/")
        self._folders, _, self.last_part = self._pattern.rpartition("/")

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        if _SPECIAL.search(self._pattern):
            if not self._may_match(path.removesuffix(name), name):
                return None
            return self._spec.check_file(path + (_FOLDER if is_folder else _FILE)).include
        meant = path if "/" in self._pattern else name
        if meant == self._pattern.removeprefix("/") and (is_folder or not self._text.endswith("/")):
            return not self._text.startswith("!")
        return None

    def _may_match(self, folder: str, name: str) -> bool:
        in_folder, in_name = self._plain_parts
        return all(part in folder for part in in_folder) and all(part in name for part in in_name)

    @functools.cached_property
    def _plain_parts(self) -> tuple[list[str], list[str]]:
        return plain_parts(self._folders), plain_parts(self.last_part)

    @functools.cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        # Git passes over a line that makes no sense. One with too many stars could take for ever.
        with contextlib.suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
            if not TOO_COMPLEX.search(self._text):
                return GitIgnoreSpec.from_lines([_about_one_path(self._text)])
        return GitIgnoreSpec([])


class IgnoreFile:
    """A walk asks about every path, so most lines are ruled out by a glance, and never compiled."""

    def __init__(self, text: str) -> None:
        self._by_name: dict[str, list[_Line]] = {}
        self._wild: list[tuple[str, _Line]] = []  # each with a part that a path must have
        for number, written in enumerate(re.split(r"\r?\n|\r\Z", text)):
            trimmed = _TRIMMED.match(written)
            if written.startswith("#") or not trimmed or not trimmed[0].strip("!/"):
                continue
            line = _Line(number, trimmed[0])
            if _SPECIAL.search(line.last_part):
                self._wild.append((max(plain_parts(trimmed[0].removeprefix("!")), key=len), line))
            else:
                self._by_name.setdefault(line.last_part, []).append(line)

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        """Whether it ignores `path` itself; None if no line is about it."""
        lines = [line for part, line in self._wild if part in path]
        lines += self._by_name.get(name, ())
        if lines:
            for line in sorted(lines, key=lambda line: -line.number):
                if (verdict := line.verdict(path, name, is_folder)) is not None:
                    return verdict
        return None

    def covers(self, parts: Sequence[str], is_folder: bool) -> bool:
        """Whether it ignores the path or a folder above it, out of which no `!` takes anything back."""
        return any(
            self.verdict("/".join(parts[:depth]), name, is_folder or depth < len(parts))
            for depth, name in enumerate(parts, start=1)
        )


def pattern_for(name: str) -> str:
    """The pattern that matches this path alone, which counts from the root."""
    return "/" + _SPECIAL.sub(r"\\\g<0>", name)


def plain_parts(pattern: str) -> list[str]:
    """Texts that stand in every path that a glob matches. Some may be empty."""
    without_choices = re.sub(r"\[[\w-]+\]|\{[^{}[\\]*\}", "*", pattern)
    return re.split(r"[*?/]", re.split(r"[\[{\\]", without_choices)[0])


def _about_one_path(line: str) -> str:
    sign = "!" if line.startswith("!") else ""
    pattern = re.sub(r"(?<![^/])\*{3,}(?![^/])", "**", line.removeprefix("!").removesuffix("/"))
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    if pattern.endswith("/**"):  # what is inside, not the folder
        pattern += "/*"
    return sign + pattern + (_FOLDER if line.endswith("/") else _EITHER)


ignore_file = functools.lru_cache(maxsize=512)(IgnoreFile)
Ignores = tuple[tuple[str, IgnoreFile], ...]  # each with its folder's path and a slash, the deepest first


def is_ignored(ignores: Iterable[tuple[str, IgnoreFile]], path: str, name: str, is_folder: bool) -> bool:
    """By itself: what lies in an ignored folder is for the caller to leave out."""
    for folder, file in ignores:
        if (verdict := file.verdict(path[len(folder) :], name, is_folder)) is not None:
            return verdict
    return False
