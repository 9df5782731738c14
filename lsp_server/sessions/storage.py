"""The terms in which an agent's declaration says how it stores conversations. Light to import."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

FormatName = Literal["claude", "codex", "gemini", "copilot", "opencode", "cline", "plain"]
ORIGINATOR = "tare"  # of a conversation that Tare wrote for Codex
SLUG_CHARS = 200  # a longer one is cut, and a hash is added


class ShorteningTier(NamedTuple):
    below_room: float  # the tokens of the window that are left for input
    whole: int  # so many of the newest results stay whole,
    cut: int  # and so many more are cut; the rest become stubs


def is_a_date(seconds: float) -> bool:
    """A damaged time may be before or past what a date can hold on every system."""
    return 86_400 < seconds < 2**33


def slug(path: Path) -> str:
    """The name of the folder that holds what an agent keeps about `path`."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", str(path))  # by UTF-16 unit
