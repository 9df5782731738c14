"""Noticing changes on disk, whether or not the editor offers to. An event only says that it is time to look."""

import asyncio
import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable

from lsp_server.api.workspace import Dependencies, EditorFiles
from lsp_server.lsp.state import TareServer
from lsp_server.lsp.transport import log_failure

_BATCH_MS, _QUIET_MS = 400, 100
_TICK_SECONDS = 1.0
# How many times as long as a look took the next one waits: after an event, and where no event would come.
_REST, _POLLING_REST = 10, 100
# inotify needs a watch for each folder, so there it pays to leave out the ignored ones.
_NATIVELY_RECURSIVE = sys.platform != "linux"

Changes = list[tuple[str, bool]]  # each path, and whether it came or went


class Watcher:
    """Watches the folders that the answers depend on. Ignored trees, and what the system refuses, it polls."""

    def __init__(self, server: TareServer) -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        # Two, so that an import from a new place does not renew the watch of a large tree.
        self._walked = _Watch(self._report, recursive=_NATIVELY_RECURSIVE)
        self._looked_into = _Watch(self._report, recursive=False)
        self._analysed: EditorFiles | None = None
        self._followed: object = None
        self._needed: Dependencies | None = None
        self._woken = asyncio.Event()
        self._polls, self._poll_at = False, 0.0
        self._task = asyncio.create_task(self._run())

    def follow(self, analysed: EditorFiles) -> None:
        self._analysed = analysed
        if analysed.read_so_far() != self._followed:
            self._woken.set()

    def stop(self) -> None:
        self._task.cancel()
        self._walked.stop()
        self._looked_into.stop()

    async def _run(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), _TICK_SECONDS)
            is_woken, is_due = self._woken.is_set(), self._polls and time.monotonic() >= self._poll_at
            self._woken.clear()
            # A request may have read what the analysis did not.
            if self._analysed and (is_woken or is_due or self._analysed.read_so_far() != self._followed):
                try:
                    await self._catch_up(self._analysed, thorough=is_due)
                except Exception as error:
                    log_failure(error)

    async def _catch_up(self, analysed: EditorFiles, *, thorough: bool) -> None:
        files, self._followed = self._server.files, analysed.read_so_far()

        def look() -> tuple[bool, float]:
            began = time.thread_time()
            if not files.are_current("all" if thorough else "not ignored"):
                return False, 0
            self._watch(analysed)
            return True, time.thread_time() - began

        is_current, seconds = await asyncio.to_thread(look)
        if not is_current:
            self._server.renew(files)
        if thorough:
            self._poll_at = time.monotonic() + seconds * _POLLING_REST
        await asyncio.sleep(min(seconds * _REST, _TICK_SECONDS))

    def _watch(self, files: EditorFiles) -> None:
        needed = self._needed = files.dependencies()
        if self._looked_into.is_broken:  # it may have been a folder above the walk
            self._walked.is_broken = True
        self._walked.cover(needed.roots if _NATIVELY_RECURSIVE else needed.walked)
        self._looked_into.cover(needed.looked_into | self._looked_into.folders)
        self._polls = needed.has_ignored or self._walked.is_refused or self._looked_into.is_refused

    def _report(self, changes: Changes | None) -> None:
        """From a watch's thread. None: anything may have changed."""
        needed = self._needed
        if not (changes and needed) or any(needed.include(path, came_or_went=moved) for path, moved in changes):
            with contextlib.suppress(RuntimeError):  # the loop has ended
                self._loop.call_soon_threadsafe(self._woken.set)


class _Watch:
    def __init__(self, report: Callable[[Changes | None], None], *, recursive: bool) -> None:
        self.folders: frozenset[str] = frozenset()
        self.is_refused = self.is_broken = False
        self._report, self._recursive = report, recursive
        self._stop, self._threads = threading.Event(), list[threading.Thread]()
        self._has_ended = False
        self._changing = threading.Lock()  # or `stop` could wait for a thread that began just after it

    def cover(self, folders: Iterable[str]) -> None:
        wanted = frozenset(folders)
        if wanted != self.folders:
            wanted = frozenset(filter(os.path.isdir, wanted))
        with self._changing:
            if not self._has_ended and (wanted != self.folders or self.is_broken):
                self._begin(wanted)

    def _begin(self, wanted: frozenset[str]) -> None:
        self._stop.set()
        self.folders, self.is_broken, self.is_refused = wanted, False, False
        self._stop = _Stop(on_begin=lambda: self._report(None))  # a change before that has no event
        thread = threading.Thread(target=self._run, args=(self.folders, self._stop), daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def stop(self) -> None:
        with self._changing:
            self._has_ended = True
            self._stop.set()
        for thread in self._threads:
            thread.join()

    def _run(self, folders: frozenset[str], stop: threading.Event) -> None:
        from watchfiles import Change, watch

        try:
            for changes in watch(
                *folders,
                watch_filter=None,
                debounce=_BATCH_MS,
                step=_QUIET_MS,
                stop_event=stop,
                rust_timeout=0,
                debug=False,
                force_polling=False,
                recursive=self._recursive,
                ignore_permission_denied=True,
            ):
                found = [(path, change != Change.modified) for change, path in changes]
                # A folder that was replaced needs a new watch.
                if any(moved and path in folders for path, moved in found):
                    self.is_broken = True
                self._report(None if self.is_broken else found)
        except FileNotFoundError:  # gone since it was listed
            self.is_broken = True
        except (OSError, RuntimeError, ValueError):  # the system's limit on watches, or a name that is no UTF-8
            self.is_refused = True
        self._report(None)


class _Stop(threading.Event):
    """`watch` does not say when it has begun, but from then on it asks whether to stop."""

    def __init__(self, on_begin: Callable[[], None]) -> None:
        super().__init__()
        self._on_begin: Callable[[], None] | None = on_begin

    def is_set(self) -> bool:
        if self._on_begin:
            self._on_begin()
            self._on_begin = None
        return super().is_set()
