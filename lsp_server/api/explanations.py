"""Where do a file's tokens go, at one place in it or as a whole?"""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed, markdown_text, tokens_label
from lsp_server.file_costs import breakdown
from lsp_server.file_costs.parts import import_costs
from lsp_server.file_costs.status import FileStatus, file_statuses
from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.sections import sections
from lsp_server.markdown.spans import Span, line_span
from lsp_server.project.project import Project

_WAIT_SECONDS = 3  # for history that is being read. Past that, the answer goes without it


class Explanation(NamedTuple):
    span: Span
    markdown: str


@dataclass(frozen=True, slots=True)
class Breakdown(Wire):
    markdown: str


def explanation_at(project: Project, path: Path, offset: int) -> Explanation | None:
    found, text = file_statuses(project, path), project.snapshot.text(path)
    if not found:
        return _of_a_server(project, path, line_span(text, offset))
    for cost in import_costs(found):
        if cost.span.start <= offset <= cost.span.end:
            return Explanation(cost.span, breakdown.one_import(project, found, cost))
    for section in sections(text):
        if section.heading.start <= offset <= section.heading.end:
            return Explanation(section.heading, breakdown.one_section(found, section, text))
    if offset < body_start(text) or offset <= line_span(text, 0).end:
        markdown = breakdown.by_agent(found, text) + _monthly_cost(project, path, found)
        if any(status.source and status.source.state == "listed" for status in found):
            markdown += _never_used(project, path)
        return Explanation(line_span(text, offset), markdown)
    return None


def file_breakdown(project: Project, path: Path, first_agent: str | None) -> Breakdown:
    found = file_statuses(project, path)
    if not found:
        raise TareError("No active agent reads this file.")
    found.sort(key=lambda status: status.loadout.agent.id != first_agent)
    return Breakdown(breakdown.whole_file(project, path, found) + _monthly_cost(project, path, found))


def _monthly_cost(project: Project, path: Path, found: list[FileStatus]) -> str:
    from lsp_server.api.recent_bills import RECENT_BILLS  # on use: it slows the first lens
    from lsp_server.bill.wording import dollars

    real, costs, deadline = project.snapshot.real, [], time.monotonic() + _WAIT_SECONDS
    for agent in (status.loadout.agent for status in found):
        bill = RECENT_BILLS.of(project, agent, wait_seconds=max(0, deadline - time.monotonic()))
        for row in bill.rows if bill else ():
            if row.path and real(row.path) == real(path) and not row.name.startswith("plugin:"):
                cost = tokens_label(row.tokens) if row.cost is None else dollars(row.cost)
                costs.append(f"{markdown_text(cost)} in {agent.name}")
    return f"\n**Cost per month:** {listed(costs)}, going by the last 30 days at list price.\n" if costs else ""


def _of_a_server(project: Project, path: Path, line: Span) -> Explanation | None:
    for agent in project.agents:
        for server in project.loadout(agent).mcp.servers:
            if server.path == path and line.start <= server.offset <= line.end:
                markdown = _never_used(project, path, server.name)
                return Explanation(line, markdown) if markdown else None
    return None


def _never_used(project: Project, path: Path, server: str | None = None) -> str:
    from lsp_server.api.unused import UnusedParams, unused_report  # on use: it slows the first lens

    real, paragraphs = project.snapshot.real, []
    for report in unused_report(project, UnusedParams()).agents:
        for item in report.items:
            if real(item.path) == real(path) and server in (None, item.name):
                switch = f" To turn it off: {item.switch}." if item.switch else ""
                words = markdown_text(f"{item.summary}{switch} {report.basis}")
                paragraphs.append(f"\n**{report.agent_name}:** {words}\n")
    return "".join(paragraphs)
