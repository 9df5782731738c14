"""Let the installed hooks follow an upgrade. Apart from `install`, so that it loads no agent."""

import sys
from pathlib import Path

from lsp_server.fixes.install_launcher import launched_python, write_launcher


def follow_upgrade() -> None:
    """Points the script at this Tare, if its own is gone or is another version in a folder beside this one."""
    python = launched_python()
    if python and (not python.exists() or python.parents[2:3] == Path(sys.executable).parents[2:3]):
        write_launcher()
