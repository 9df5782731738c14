"""What did the saved conversations pay, and for what?"""

import re
import time
from dataclasses import dataclass
from datetime import datetime

from lsp_server.agents.registry import AGENTS
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed
from lsp_server.bill.attribution import Books
from lsp_server.bill.building import build_bill
from lsp_server.bill.report import Bill
from lsp_server.bill.statement import Progress, statements
from lsp_server.project.conversations import saved_anywhere, saved_here
from lsp_server.project.project import Project

_DAY_SECONDS = 86_400


@dataclass(frozen=True, slots=True)
class BillParams(Wire):
    folder: str | None = None
    agent: str | None = None  # default: every agent that has saved something
    since: str | None = None  # a date, or a number of days as in 30d, which is the default
    all: bool = False  # every project


def bill(project: Project, params: BillParams, progress: Progress | None = None) -> Bill:
    books, agents = Books(_start(params.since)), [agent for agent in AGENTS.values() if agent.sessions]
    if params.agent:
        if (named := project.agent(params.agent)) not in agents:
            known = listed(agent.name for agent in agents)
            raise TareError(f"Tare does not read the conversations of {named.name}, only those of {known}.")
        agents = [named]
    files = {}
    for agent in agents:
        saved = saved_anywhere(project, agent) if params.all else saved_here(project, agent, related=True)
        files[agent] = [file for file in saved.files if file.modified >= books.since]
        books.unread += saved.unread
    found = statements(project, files, books, everywhere=params.all, progress=progress)
    return build_bill(found, books, None if params.all else project.folder)


def _start(since: str | None) -> float:
    if days := re.fullmatch(r"([0-9]{1,9})d", since or "30d"):
        return max(_DAY_SECONDS, time.time() - int(days[1]) * _DAY_SECONDS)
    try:
        start = datetime.fromisoformat(since or "")
        return start.timestamp() if start.year > 1970 else _DAY_SECONDS
    except (ValueError, OverflowError, OSError):
        raise TareError(f"since must be a date such as 2027-01-31 or days such as 30d, not {since}.") from None
