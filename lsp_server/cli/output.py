"""Talking to the user without rich, which is slow to import. Results go to standard output, and all else to stderr."""

import contextlib
import json
import os
import signal
import sys
from collections.abc import Iterable
from typing import Any

from lsp_server.base.wording import printable

_ANSI = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_STANDARD_OUTPUT, _WRAPS_AND_OBEYS_CODES = -11, 7


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def tell(words: str) -> None:
    sys.stdout.flush()  # so that a log which holds both has them in order
    print(printable(words), file=sys.stderr)


def warn(notices: Iterable[str]) -> None:
    for notice in notices:
        tell(f"tare: {notice}")


def painted(words: str, style: str) -> str:
    """In that style on a terminal, and otherwise as it is."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or not _terminal_has_colours():
        return words
    return f"\x1b[{_ANSI[style]}m{words}\x1b[0m"


def _terminal_has_colours() -> bool:
    """A Windows console prints the codes as they are until it is asked to obey them."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        return bool(kernel.SetConsoleMode(kernel.GetStdHandle(_STANDARD_OUTPUT), _WRAPS_AND_OBEYS_CODES))
    return True


def one_line(words: str) -> str:
    """A line break in a file's name could start a line that CI takes for a command."""
    return printable(words).replace("\n", "\\n")


def working(words: str) -> contextlib.AbstractContextManager[object]:
    """A spinner, for a person at a terminal."""
    if not sys.stderr.isatty():
        return contextlib.nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(words)


def confirms(question: str) -> bool:
    """Consent to run something. Without a person to ask, the answer is no."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        print("Nothing was run, since there is no terminal to ask in. Pass --yes to run them.", file=sys.stderr)
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)  # an event loop would put Ctrl+C off
    try:
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    finally:
        signal.signal(signal.SIGINT, interrupt)
