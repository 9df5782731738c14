"""What did the last 30 days cost? For an editor, which must never wait for history.

Another process reads it, since a thread that parses would hold up every answer to a keystroke. Only when someone waits
for a bill that has been read before is it brought up to date here, which is quicker than starting a process.
"""

import contextlib
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_server.agents.agent import Agent
from lsp_server.base.errors import TareError
from lsp_server.base.wire import from_json
from lsp_server.project.conversations import session_files
from lsp_server.project.project import Project

if TYPE_CHECKING:
    from lsp_server.bill.report import Bill

_FRESH_SECONDS = 30
_LONGEST_SECONDS = 600
_HOLDS_THE_PACKAGE = Path(__file__).parents[2]  # never the project, whose files `python -m` would import


@dataclass(slots=True)
class _Reading:
    bill: "Bill | None" = None
    thread: threading.Thread | None = None
    started: float = 0
    made_from: object = None


@dataclass(slots=True)
class RecentBills:
    on_change: Callable[[], object] = lambda: None  # called in another thread
    _readings: dict[tuple[Path, Agent], _Reading] = field(default_factory=dict)

    def of(self, project: Project, agent: Agent, *, wait_seconds: float = 0) -> "Bill | None":
        """The latest that has been read. None until there is one, and where nothing is saved."""
        if agent.sessions is None:
            return None
        reading = self._readings.setdefault((project.folder, agent), _Reading())
        thread, is_due = reading.thread, wait_seconds or time.monotonic() - reading.started > _FRESH_SECONDS
        if thread is None or (is_due and not thread.is_alive()):
            read = _read_here if wait_seconds and reading.bill else _read_elsewhere
            thread = threading.Thread(target=self._update, args=(reading, project, agent, read), daemon=True)
            thread.start()
            reading.thread, reading.started = thread, time.monotonic()
        thread.join(wait_seconds)
        return reading.bill

    def _update(self, reading: _Reading, project: Project, agent: Agent, read: Callable[[Path, Agent], "Bill"]) -> None:
        files = session_files(project, agent, related=True)
        made_from = (files, time.time() // 3600)  # the 30 days move on
        if made_from == reading.made_from:
            return
        before = reading.bill
        try:
            reading.bill = read(project.folder, agent) if files else None
        except (OSError, ValueError, subprocess.TimeoutExpired, TareError):  # `tare bill` says why
            reading.bill = None
        reading.made_from = made_from
        if reading.bill != before:
            with contextlib.suppress(RuntimeError):  # the editor has gone
                self.on_change()


def _read_here(folder: Path, agent: Agent) -> "Bill":
    from lsp_server.api.bill import BillParams, bill
    from lsp_server.api.projects import project_at

    return bill(project_at(folder), BillParams(agent=agent.id))


def _read_elsewhere(folder: Path, agent: Agent) -> "Bill":
    from lsp_server.bill.report import Bill

    command = [sys.executable, "-m", "lsp_server", "bill", str(folder), "--agent", agent.id, "--format", "json"]
    done = subprocess.run(
        command, cwd=_HOLDS_THE_PACKAGE, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LONGEST_SECONDS
    )
    return from_json(Bill, json.loads(done.stdout))


RECENT_BILLS = RecentBills()
