"""Glob patterns, in the two dialects that agents use."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from lsp_server.base import limits
from lsp_server.workspace.disk import SKIPPED_FOLDERS
from lsp_server.workspace.ignoring import TOO_COMPLEX, plain_parts
from lsp_server.workspace.snapshot import Snapshot

# Where a pattern matches from. "gitignore", as agents read it: one with no folder at any depth, in any letter case.
Anchor = Literal["base", "anywhere", "gitignore"]

_TOP_LEVEL_ITEM = re.compile(r"(?:\{[^{}]*+\}|[^,])++")


class Globs(NamedTuple):
    patterns: tuple[str, ...]
    base: Path | None = None  # None: the patterns are absolute
    anchor: Anchor = "base"

    def matches(self, path: Path) -> bool:
        if not self.patterns or (self.base and not path.is_relative_to(self.base)):
            return False
        return self.match_any([(path.relative_to(self.base) if self.base else path).as_posix()])

    def match_any(self, paths: Sequence[str]) -> bool:
        """`paths` are relative to the base."""
        wanted, unwanted = _compile(self.patterns, self.anchor)
        found = filter(wanted.match, _likely(self.patterns, paths))
        if self.anchor == "gitignore":  # where a `!` cannot take a file out of a folder that matches
            return any(not unwanted.match(path) or wanted.match(path.rpartition("/")[0]) for path in found)
        return not all(map(unwanted.match, found))

    @property
    def too_complex(self) -> bool:
        return _compile(self.patterns, self.anchor)[0] is _NOTHING and bool(self.patterns)


def split_patterns(values: Iterable[str]) -> tuple[str, ...]:
    """Comma-separated lists, where a comma in braces does not separate."""
    items = (item.strip().strip("\"'") for value in values for item in _TOP_LEVEL_ITEM.findall(value))
    return tuple(filter(None, items))


def find_files(snapshot: Snapshot, folder: Path, *, depth: int = 64) -> list[Path]:
    """Whatever is no folder below `folder`, in name order. Links are followed, each folder once."""
    return search_folder(snapshot, folder, depth)[0]


def search_folder(snapshot: Snapshot, folder: Path, depth: int) -> tuple[list[Path], bool]:
    """What `find_files` gives, and whether the search ended within the limit on folders."""
    seen: set[Path] = set()

    def visit(snapshot: Snapshot, folder: Path, depth: int) -> Iterator[Path]:
        if snapshot.is_folder(folder) and snapshot.real(folder) not in seen and len(seen) < limits.LISTED_FOLDERS:
            seen.add(snapshot.real(folder))
            for name in snapshot.names(folder):
                if snapshot.is_there(path := folder / name):
                    yield path
                elif depth and name not in SKIPPED_FOLDERS:
                    yield from visit(snapshot, path, depth - 1)

    def search(snapshot: Snapshot) -> tuple[list[Path], bool]:
        return list(visit(snapshot, folder, depth)), len(seen) < limits.LISTED_FOLDERS

    return snapshot.derive(("files", folder, depth), search)


def expand(snapshot: Snapshot, folder: Path, pattern: str) -> list[Path]:
    """The files that `pattern` names, from `folder`."""
    parts = Path(pattern).parts
    fixed = next((index for index, part in enumerate(parts) if re.search(r"[*?[{]", part)), len(parts))
    base = folder.joinpath(*parts[:fixed])
    if fixed == len(parts):
        return [base] if snapshot.is_there(base) else []
    globs = Globs(("/".join(parts[fixed:]),), base)
    depth = 64 if "**" in pattern else len(parts) - fixed - 1
    return list(filter(globs.matches, find_files(snapshot, base, depth=depth)))


_NOTHING = re.compile("(?!)")


@functools.lru_cache(maxsize=1024)
def _compile(patterns: tuple[str, ...], anchor: Anchor) -> tuple[re.Pattern[str], re.Pattern[str]]:
    from wcmatch import glob

    def translate(patterns: Iterable[str]) -> re.Pattern[str]:
        forms = [form for pattern in patterns for form in _forms(pattern, anchor)]
        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
        if anchor == "gitignore":
            flags |= glob.IGNORECASE
        expressions = glob.translate(forms, flags=flags, limit=limits.GLOB_EXPANSIONS)[0]
        return re.compile("|".join(f"(?:{expression})" for expression in expressions) or "(?!)(?!)")

    if any(map(TOO_COMPLEX.search, patterns)):
        return _NOTHING, _NOTHING
    try:
        return translate(p for p in patterns if p[:1] != "!"), translate(p[1:] for p in patterns if p[:1] == "!")
    except Exception:  # past the limit, too deep or malformed; wcmatch's own error has no public name
        return _NOTHING, _NOTHING


def _likely(patterns: tuple[str, ...], paths: Sequence[str]) -> Iterator[str]:
    """The paths that hold all the plain text of some pattern. wcmatch's expressions take long to fail on the others."""

    def holding(part: str, paths: Iterable[str]) -> Iterator[str]:
        return (path for path in paths if part in path.casefold())

    for pattern in patterns:
        if not pattern.startswith("!"):
            found: Iterable[str] = paths
            for part in _plain_texts(pattern):
                found = holding(part, found)
            yield from found


@functools.lru_cache(maxsize=1024)
def _plain_texts(pattern: str) -> list[str]:
    """The longest few."""
    parts = filter(None, plain_parts(pattern.removeprefix("./").casefold()))
    return sorted(parts, key=len, reverse=True)[:8]


def _forms(pattern: str, anchor: Anchor) -> list[str]:
    if anchor == "base":
        return [pattern.removeprefix("./")]
    pattern = pattern.removesuffix("/**").rstrip("/")
    if anchor == "anywhere":
        pattern = "**/" + pattern.removeprefix("./").lstrip("/")
    else:
        pattern = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
    return [pattern, f"{pattern}/**"]
