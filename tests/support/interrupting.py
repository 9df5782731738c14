"""Stepping in before each change to the disk, by Python's audit events: to fail it, to look, or to write as well."""

import contextlib
import functools
import os
import sys
from pathlib import Path

_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.utime")
_watchers = []


@contextlib.contextmanager
def before_each_write(below, step_in):
    """Calls `step_in(event, path)`. What that itself writes is not reported."""
    _listen()
    _watchers.append((below, step_in))
    try:
        yield
    finally:
        _watchers.clear()


@functools.cache
def _listen():
    sys.addaudithook(_hear)  # which cannot be removed


def _hear(event, arguments):
    if not _watchers or not (event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        return
    below, step_in = watcher = _watchers.pop()
    try:
        if not isinstance(arguments[0], int) and (path := Path(arguments[0])).is_relative_to(below):
            step_in(event, path)
    finally:
        _watchers.append(watcher)
