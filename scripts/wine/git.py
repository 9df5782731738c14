"""`git.exe` under Wine: this machine's git, with Windows paths translated.

Wine can start a Linux program, but neither waits for it nor gives it a pipe. So its streams and status are files.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_SCRIPT = 'export PATH=/usr/bin:/bin; git "$@" <"$0/in" >"$0/out" 2>"$0/err"; echo $? >"$0/s"; mv "$0/s" "$0/status"'
_PREFIX = Path(sys.prefix).with_name("prefix").as_posix().removeprefix("Z:")
_PATH = re.compile(r"(file://|--[\w-]+=)?/?([A-Za-z]):[\\/](.*)")


def main() -> int:
    words = [_for_linux(word) for word in sys.argv[1:]]
    if "--batch" in words:  # each line is answered before the next is sent
        return next(filter(None, (_run(words, line) for line in sys.stdin.buffer)), 0)
    return _run(words, sys.stdin.buffer.read() if {"--stdin", "fast-import", "apply"} & set(words) else b"")


def _run(words: list[str], given: bytes) -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, "in").write_bytes(given)
        command = subprocess.list2cmdline(["Z:/bin/sh", "-c", _SCRIPT, _for_linux(scratch), *words])
        env = {**os.environ, "GIT_CEILING_DIRECTORIES": _PREFIX}  # drive C: lies inside Tare's own repository
        if sys.platform == "win32":
            import _winapi

            _winapi.CreateProcess(None, command, None, None, False, 0, env, None, subprocess.STARTUPINFO())
        while not Path(scratch, "status").exists():
            time.sleep(0.01)
        for name, stream in (("out", sys.stdout), ("err", sys.stderr)):
            stream.buffer.write(Path(scratch, name).read_bytes())
            stream.flush()
        return int(Path(scratch, "status").read_text())


def _for_linux(word: str) -> str:
    if found := _PATH.fullmatch(word):
        return f"{found[1] or ''}{_PREFIX}/dosdevices/{found[2].lower()}:/{Path(found[3]).as_posix()}"
    return word
