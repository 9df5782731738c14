"""What changes a conversation runs one at a time. A line that has to wait is shown, and can be taken back."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from typing import Any

from lsp_server.chat import cards
from lsp_server.chat.transcript import Button, TranscriptEntry

Work = Callable[[], Coroutine[Any, Any, None]]
_TAKE_BACK = Button("Take back", "answer", "take-back")


class WorkQueue:
    def __init__(self, show: Callable[[TranscriptEntry], TranscriptEntry]) -> None:
        self.lock = asyncio.Lock()
        self._show = show
        self._running: asyncio.Task[None] | None = None
        self._waiting: dict[str, TranscriptEntry] = {}

    @property
    def is_running(self) -> bool:
        return self._running is not None

    @property
    def is_empty(self) -> bool:
        return not self.is_running and not self._waiting

    async def run(self, work: Work, line: TranscriptEntry | None, on_end: Callable[[bool], Awaitable[None]]) -> bool:
        """False if it was stopped or taken back. `on_end` hears whether it was stopped, before the next work starts."""
        queued = line if self.lock.locked() else None
        if queued:
            self._waiting[queued.id] = self._show(replace(queued, status="queued", actions=(_TAKE_BACK,)))
        async with self.lock:
            if queued and not self._waiting.pop(queued.id, None):
                return False
            self._running = task = asyncio.create_task(work())
            try:
                await asyncio.wait([task])
            finally:
                self._cancel()  # if the request itself was cancelled
                await asyncio.wait([task])
                self._running = None
                await on_end(task.cancelled())
        if not task.cancelled():
            task.result()  # raises what it raised
        return not task.cancelled()

    def take_back(self, entry_id: str) -> bool:
        """False if no such line waits."""
        if line := self._waiting.pop(entry_id, None):
            self._show(cards.not_sent(line))
        return line is not None

    def stop(self) -> None:
        """What was typed meanwhile is not sent either."""
        for entry_id in list(self._waiting):
            self.take_back(entry_id)
        self._cancel()

    def _cancel(self) -> None:
        if self._running and not self._running.cancelling():
            self._running.cancel()
