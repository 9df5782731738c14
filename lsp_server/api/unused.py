"""What was paid for and never used?"""

import itertools
from dataclasses import dataclass

from lsp_server.base.wire import Wire
from lsp_server.bill.unused import UnusedReport, find_unused
from lsp_server.project.conversations import session_files
from lsp_server.project.project import Project
from lsp_server.sessions.finding import SessionFile

MOST_FILES, MOST_BYTES = 200, 256 * 2**20  # the newest; a first reading of that takes a few seconds


@dataclass(frozen=True, slots=True)
class UnusedParams(Wire):
    folder: str | None = None
    agent: str | None = None


def unused_report(project: Project, params: UnusedParams) -> UnusedReport:
    files = {agent: session_files(project, agent, related=True) for agent in project.only(params.agent).agents}
    newest = {agent: _newest(own) for agent, own in files.items() if own}
    if not newest:
        return UnusedReport(())
    from lsp_server.bill.attribution import Books  # on use: most folders have no conversation
    from lsp_server.bill.statement import statements

    reports = []
    for statement in statements(project, newest, Books(since=0)):
        agent = statement.set_up.agent
        if statement.account.own_requests:
            reports.append(find_unused(statement, is_whole=newest[agent] == files[agent]))
    return UnusedReport(tuple(reports))


def _newest(files: list[SessionFile]) -> list[SessionFile]:
    before = itertools.accumulate((file.size for file in files), initial=0)
    return [file for file, size in zip(files[:MOST_FILES], before, strict=False) if size <= MOST_BYTES]
