"""Printing a diff."""

import sys
from collections.abc import Iterable

from lsp_server.cli import output

_STYLES = {"+": "green", "-": "red", "@": "cyan", "#": "bold"}


def print_diff(titles: Iterable[str], lines: Iterable[str]) -> None:
    """Only a terminal gets the lines escaped: a file or a pipe gets the bytes that `git apply` needs."""
    for title in titles:
        sys.stdout.write(_shown(f"# {title}\n"))
    if sys.stdout.isatty():
        sys.stdout.writelines(_shown(line) for line in lines)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write("".join(lines).encode(errors="backslashreplace"))


def _shown(line: str) -> str:
    """Safe for a terminal, with its own line end."""
    body = line.rstrip("\r\n")
    shown = "\f".join(map(output.one_line, body.split("\f")))
    if line[0] in _STYLES:
        shown = output.painted(shown, _STYLES[line[0]])
    return shown + line[len(body) :]
