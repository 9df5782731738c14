"""Figures, lists and paths as every interface words them."""

import re
from collections.abc import Iterable
from pathlib import Path

# Control characters and the marks that reorder text: a terminal would obey them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|&]|(?<![^\W_])_|_(?![^\W_])|~(?!/)|\$(?=\()")
# With no character that could start a link, a tag or a cell, it is harmless even if a reader misses its backticks.
_CODE_SPAN = re.compile(r"(?<![^\s(])(`[^`\\\[\]<>|&$]+`)(?!`)")


def short_number(number: int) -> str:
    """950, 6.2k, 200k, 1m."""
    if abs(number) < 1000:
        return str(number)
    scaled, unit = (number / 1000, "k") if abs(number) < 999_950 else (number / 1_000_000, "m")
    return f"{scaled:.1f}".removesuffix(".0") + unit


def tokens_label(tokens: int | None) -> str:
    if tokens is None:
        return "unknown"
    return "1 token" if tokens == 1 else f"{short_number(tokens)} tokens"


def at_least(figure: str, *, complete: bool) -> str:
    """A figure that leaves out something unknown is a floor, and is always marked as one."""
    return figure if complete else f"≥ {figure}"


def percent(part: int, whole: int) -> str:
    return "<0.1%" if 0 < 2000 * part < whole else f"{100 * part / whole:.1f}%"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Iterable[str], *, most: int | None = None, last: str = "and") -> str:
    """a, b and c; or with `most`: a, b and 4 more."""
    names = list(items)
    if most is not None and len(names) > most:
        names[most:] = [f"{len(names) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def short_path(path: Path, folder: Path | None, home: Path | None = None) -> str:
    """Relative to `folder` or to `home` where it lies below one of them."""
    if folder and path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    if home and path.is_relative_to(home):
        return "~/" + path.relative_to(home).as_posix()
    return str(path)


def printable(text: str) -> str:
    """Users' text, safe for a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def markdown_text(text: str) -> str:
    """Users' text, safe on one line of Markdown or in a table cell. A plain `code span` stays one."""
    parts = _CODE_SPAN.split(printable(text).replace("\n", " "))
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", prose) for prose in parts[::2]]
    return "".join(parts)


def markdown_list(texts: Iterable[str]) -> str:
    return "\n".join(f"- {markdown_text(text)}" for text in texts)


def markdown_table(headers: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A header that ends in a colon aligns its column to the right."""
    names = list(headers)
    lines = [[name.removesuffix(":") for name in names], ["--:" if name.endswith(":") else "---" for name in names]]
    lines += [[markdown_text(cell) for cell in row] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
