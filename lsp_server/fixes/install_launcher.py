"""The script that agents start Tare by. Its place never changes, so an upgrade changes no settings and no trust."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from lsp_server.base.errors import TareError
from lsp_server.base.folders import data_folder, write_atomically


def launcher_path() -> Path:
    return data_folder() / "bin" / "tare"


def launcher_text() -> str:
    """It names every program in full. -E and -P keep PYTHONPATH and the working folder out of the imports."""
    lines = [
        "#!/bin/sh",
        "# Written by `tare install`: agents start Tare by this script.",
        f"python={shlex.quote(Path(sys.executable).as_posix())}",
        'export TARE_PROGRAM="$0"',
        '[ -x "$python" ] && exec "$python" -E -P -m lsp_server "$@"',
    ]
    # A package manager that gives each version a new folder keeps a link to the newest.
    link = shutil.which("tare")
    if link and os.path.isabs(link) and os.path.islink(link) and _is_in_this_environment(link):
        lines.append(f'unset PYTHONPATH; [ -x {shlex.quote(link)} ] && exec {shlex.quote(link)} "$@"')
    lines += ['echo "tare: it is no longer where it was. Run tare install again." >&2', "exit 127"]
    return "".join(f"{line}\n" for line in lines)


def written_launcher() -> str | None:
    return os.fsdecode(launcher_path().read_bytes()) if launcher_path().is_file() else None


def write_launcher() -> None:
    try:
        write_atomically(launcher_path(), os.fsencode(launcher_text()), mode=0o700)
    except OSError as error:
        raise TareError(f"{launcher_path()} cannot be written: {error.strerror}. Nothing was changed.") from None


def _is_in_this_environment(program: str) -> bool:
    return Path(program).resolve().is_relative_to(Path(sys.prefix).resolve())
