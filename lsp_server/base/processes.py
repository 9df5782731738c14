"""Ending a process that Tare started."""

import contextlib
import os
import signal
import subprocess
import sys


def end_with_its_children(pid: int) -> None:
    """Of a process that was started with `start_new_session`."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
