"""The script that agents start Tare by. Its place never changes, so an upgrade changes no settings and no trust."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from lsp_server.base.errors import TareError
from lsp_server.base.folders import data_folder, write_atomically

WINDOWS_WORD = r"[\w:/.~-]+"  # needs no quotes in any shell


def launcher_path() -> Path:
    return data_folder() / "bin" / ("tare.cmd" if os.name == "nt" else "tare")


def launcher_word() -> str:
    """How an agent's shell names it. On Windows that is Git Bash or PowerShell, which quote a program differently."""
    path = launcher_path()
    if os.name != "nt":
        return shlex.quote(str(path))
    if re.fullmatch(WINDOWS_WORD, path.as_posix()):
        return path.as_posix()
    if path.is_relative_to(Path.home()):  # a user's name may have a space, and both shells know `~`
        word = f"~/{path.relative_to(Path.home()).as_posix()}"
        if re.fullmatch(WINDOWS_WORD, word):
            return word
    raise TareError(f"No hook could start {path}, which has a space or a special sign. Nothing was changed.")


def launcher_text() -> str:
    """It names every program in full. -E and -P keep PYTHONPATH and the working folder out of the imports."""
    return _batch_file() if os.name == "nt" else _shell_script()


def launched_python() -> Path | None:
    """The one that the written script names."""
    for line in (written_launcher() or "").splitlines():
        if line.startswith("python="):
            return Path(shlex.split(line)[0].removeprefix("python="))
        if line.startswith('set "python='):
            return Path(line.removeprefix('set "python=').removesuffix('"').replace("%%", "%"))
    return None


def _batch_file() -> str:
    """It keeps a hook quiet itself, since the shells share no words for that either."""
    python, start = sys.executable.replace("%", "%%"), '"%python%" -E -P -m lsp_server %*'
    lines = ["@echo off", "rem Written by `tare install`: agents start Tare by this script.", "setlocal"]
    if not (python + launcher_word()).isascii():  # cmd.exe reads each line in the console's code page
        lines.append(r'"%SystemRoot%\System32\chcp.com" 65001 <nul >nul')
    lines += [f'set "python={python}"', f'set "TARE_PROGRAM={launcher_word()}"']
    lines += ['if "%~1%TARE_HOOK_ERRORS%"=="hook" goto hook', start, "exit /b %errorlevel%"]
    lines += [":hook", f'if exist "%python%" {start} 2>nul', "exit /b 0"]
    return "".join(f"{line}\r\n" for line in lines)


def _shell_script() -> str:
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
