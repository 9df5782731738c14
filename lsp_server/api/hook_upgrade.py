"""Let the installed hooks follow an upgrade. Apart from `install`, so that it loads no agent."""

import shlex
import sys
from pathlib import Path

from lsp_server.fixes.install_launcher import write_launcher, written_launcher


def follow_upgrade() -> None:
    """Points the script at this Tare, if its own is gone or is another version in a folder beside this one."""
    words = shlex.split(written_launcher() or "", comments=True)
    for python in (Path(word.removeprefix("python=")) for word in words if word.startswith("python=")):
        if not python.exists() or python.parents[2:3] == Path(sys.executable).parents[2:3]:
            write_launcher()
