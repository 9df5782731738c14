"""Finding a program, and ending a process that Tare started."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping

_WINDOWS_ENDINGS = (".exe", ".com", ".cmd", ".bat")


def programs_named(name: str, env: Mapping[str, str]) -> Iterator[str]:
    """In the order of PATH. On Windows `shutil.which` would look in the working folder first, which is a project's."""
    endings = [""]
    if sys.platform == "win32" and not name.lower().endswith(_WINDOWS_ENDINGS):
        endings = list(_WINDOWS_ENDINGS)  # beside `npx.cmd` lies `npx`, a script for Git Bash
    for folder in os.get_exec_path(env):
        for program in (os.path.join(folder, name + ending) for ending in endings):
            if os.path.isfile(program) and os.access(program, os.X_OK):
                yield program


def end_with_its_children(pid: int) -> None:
    """Of a process that was started with `start_new_session`."""
    if sys.platform == "win32":
        taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
