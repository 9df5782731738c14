"""Whether a file may hold instructions, judged without the core: it is asked after every edit, and mostly says no."""

import os
import re

_NAME = re.compile(
    r"(?:^|/)(?:(?:agents|claude|gemini|context|skill|memory|copilot-instructions)(?:\.local|\.override)?\.md"
    r"|\.(?:cursor|windsurf|cline)rules(?:/[^/]+)?"
    r"|\.\w+/(?:rules|instructions|steering|agents|commands)/.+\.mdc?)$",
    re.IGNORECASE,
)
_IMPORTERS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_SHARE = re.compile(r"[/\\]{2}")
_MOST_FILES, _MOST_CHARACTERS = 200, 1_000_000


def may_hold_instructions(path: str, folder: str) -> bool:
    """By its name, or since an instruction file above it or above `folder` links to it or imports it."""
    if _NAME.search(path.replace(os.sep, "/")):
        return True
    folders = {*_up_from(os.path.dirname(path)), *_up_from(folder), os.path.expanduser("~")}
    waiting = [os.path.join(each, name) for each in folders for name in _IMPORTERS]
    target, seen = os.path.realpath(path), set[str]()
    while waiting and len(seen) < _MOST_FILES:
        file = waiting.pop()
        if not os.path.isfile(file) or (real := os.path.realpath(file)) in seen:
            continue
        if real == target:
            return True
        seen.add(real)
        for written in set(_IMPORT.findall(read_text(real))):
            name = os.path.expanduser(written.replace("\\ ", " "))
            if not _SHARE.match(written):  # to look there, Windows would sign in to a host that the project chose
                waiting += {os.path.join(os.path.dirname(each), name) for each in (file, real)}
    return False


def read_text(path: str) -> str:
    """Empty for what cannot be read. Opening a pipe would keep the agent waiting."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
            return file.read(_MOST_CHARACTERS)
    except OSError:
        return ""


def _up_from(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *_up_from(parent)]
