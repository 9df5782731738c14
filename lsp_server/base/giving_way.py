"""Pausing work that no one waits for while someone waits for other work.

Python runs one thread at a time, and a thread that has asked the disk waits for its next turn. So beside a busy
thread, an answer that looks at a thousand files takes a thousand turns.
"""

import contextlib
import threading
from collections.abc import Iterator
from contextvars import ContextVar

_is_free: ContextVar[threading.Event | None] = ContextVar("is_free", default=None)


class RightOfWay:
    """Both blocks are entered on the event loop, and hold for what `asyncio.to_thread` starts inside them."""

    def __init__(self) -> None:
        self._holders, self._is_free = 0, threading.Event()
        self._is_free.set()

    @contextlib.contextmanager
    def taken(self) -> Iterator[None]:
        self._holders += 1
        self._is_free.clear()
        try:
            yield
        finally:
            self._holders -= 1
            if not self._holders:
                self._is_free.set()

    @contextlib.contextmanager
    def heeded(self) -> Iterator[None]:
        token = _is_free.set(self._is_free)
        try:
            yield
        finally:
            _is_free.reset(token)


def give_way() -> None:
    """Where no lock is held."""
    if is_free := _is_free.get():
        is_free.wait()
