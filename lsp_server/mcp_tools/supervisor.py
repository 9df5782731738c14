"""Runs a stdio server so that nothing of it outlives its use. Started as a script, as leader of a process group.

The SDK ends that group only when a server refuses to exit. This also ends it when the server exits and leaves
children behind, and when Tare itself is killed. On Windows the SDK sees to the last.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from typing import IO

LONGEST_MESSAGE = 32 * 2**20  # bytes; the SDK would buffer an endless line

if sys.platform == "win32":
    import ctypes

    # A job object is to Windows what a process group is elsewhere. The SDK holds one around this one.
    _JOB = ctypes.windll.kernel32.CreateJobObjectW(None, None)
    ctypes.windll.kernel32.AssignProcessToJobObject(_JOB, ctypes.c_void_p(-1))  # which stands for this process


def supervise(command: list[str]) -> None:
    if sys.platform != "win32":
        threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    try:
        server = subprocess.Popen(command, stdout=subprocess.PIPE)
        relay = threading.Thread(target=_relay, args=(server.stdout,), daemon=True)
        relay.start()
        status = server.wait()
        relay.join(0.2)  # a child may hold the pipe open
        _end(f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}")
    except OSError as error:
        _end(f"could not be started ({error.strerror})")


def _relay(output: IO[bytes]) -> None:
    while line := output.readline(LONGEST_MESSAGE):
        if len(line) == LONGEST_MESSAGE:
            _end(f"sent a message over the limit of {LONGEST_MESSAGE // 2**20} MB")
        if line.lstrip().startswith(b"{"):  # servers print banners and logs here too
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    _end("lost its client")


def _end(cause: str) -> None:
    try:
        os.write(2, f"\n\0{cause}\n".encode())  # NUL sets it apart from the server's own lines
    finally:
        if sys.platform == "win32":
            ctypes.windll.kernel32.TerminateJobObject(_JOB, 1)
        else:
            os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    supervise(sys.argv[1:])
