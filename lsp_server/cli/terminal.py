"""Rich output in which users' text stays text."""

import sys

from rich.console import Console
from rich.text import Text

from lsp_server.base.wording import printable


def console() -> Console:
    # On Windows rich would take a pipe for an old console, which is one column narrower.
    return Console(markup=False, highlight=False, emoji=False, legacy_windows=None if sys.stdout.isatty() else False)


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)
