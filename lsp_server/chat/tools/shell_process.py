"""A shell command that ends with all its children: after its use, and also when the server is killed.

It never gets the server's own standard input, which is the protocol.
"""

import asyncio
import contextlib
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from lsp_server.base.processes import end_with_its_children

_OUTPUT: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

if sys.platform == "win32":
    import ctypes

    import win32api
    import win32con
    import win32job

    @contextlib.asynccontextmanager
    async def started(command: str, folder: Path) -> AsyncIterator[asyncio.subprocess.Process]:
        """In a job object that only the server holds. It joins before it runs, so no child escapes."""
        with contextlib.closing(win32job.CreateJobObject(None, "")) as job:
            limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
            flags = win32con.CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
            process = await asyncio.create_subprocess_shell(
                command, cwd=folder, stdin=subprocess.DEVNULL, creationflags=flags, **_OUTPUT
            )
            with contextlib.closing(win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, process.pid)) as handle:
                win32job.AssignProcessToJobObject(job, handle)
                ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(int(handle)))
            yield process

else:
    # Standard input is a pipe that only the server holds. However the server ends, that closes, and the group goes.
    _WATCHED = 'exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$1" 3<&-'

    @contextlib.asynccontextmanager
    async def started(command: str, folder: Path) -> AsyncIterator[asyncio.subprocess.Process]:
        words = ("/bin/sh", "-c", _WATCHED, "sh", command)
        process = await asyncio.create_subprocess_exec(
            *words, cwd=folder, stdin=subprocess.PIPE, start_new_session=True, **_OUTPUT
        )
        try:
            yield process
        finally:
            end_with_its_children(process.pid)
            if process.stdin:
                process.stdin.close()
