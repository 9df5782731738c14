"""What does a file cost, as a whole and by its parts?"""

from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Agent
from lsp_server.base.items import ItemId
from lsp_server.base.wording import listed, short_number
from lsp_server.checks.reach import file_reach
from lsp_server.file_costs.parts import heading_costs, import_costs
from lsp_server.file_costs.status import FileStatus, file_statuses, summaries
from lsp_server.project.project import Project

_LENS_CHARS = 110  # a lens does not wrap
_NEAR_CAP_BYTES = 8_000


class Lens(NamedTuple):
    offset: int
    title: str
    agent: str
    server: str | None = None  # the MCP server that it stands above
    is_in_settings: bool = False
    switches: tuple[ItemId, bool] | None = None  # what a click switches, and whether on


class Hint(NamedTuple):
    offset: int
    label: str


def file_lenses(project: Project, path: Path) -> list[Lens]:
    if any(path in project.loadout(agent).settings_files() for agent in project.agents):
        from lsp_server.api.settings_lenses import settings_lenses  # on use: it slows the first lens of other files

        return settings_lenses(project, path)
    found = file_statuses(project, path)
    if not found:
        return []
    text = project.snapshot.text(path)
    (agents, summary), *_ = summaries(found, text)
    first = next(status for status in found if status.loadout.agent is agents[0])
    parts = [f"{_names(agents)}: {summary}{_room(first)}"]
    groups: dict[str, list[Agent]] = {}
    for status in sorted((each for each in found if each.loadout.agent not in agents), key=_urgency):
        groups.setdefault(_difference(status, first, text), []).append(status.loadout.agent)
    left = len(found) - len(agents)
    for words, others in groups.items():
        part = f"{_names(others)}: {words}"
        if len(parts) > 1 and len(" | ".join([*parts, part])) > _LENS_CHARS:
            parts.append(f"{left} more")
            break
        parts.append(part)
        left -= len(others)
    return [Lens(0, " | ".join(parts), agents[0].id)]


def _names(agents: list[Agent]) -> str:
    names = [agent.name for agent in agents]
    return ", ".join(names) if len(names) <= 2 else listed(names, most=1)


def _urgency(status: FileStatus) -> tuple[bool, ...]:
    """What an agent loses comes before what it merely counts differently."""
    is_cut = bool(status.source and status.source.cut_at is not None)
    return not is_cut, not _room(status), status.is_used


def _difference(status: FileStatus, first: FileStatus, text: str) -> str:
    if not status.is_used:
        return status.summary(text)
    if status.when(text) == first.when(text):
        return short_number(status.tokens) + _room(status)
    return status.when(text) + _room(status)


def _room(status: FileStatus) -> str:
    room = status.room_bytes
    return f" · {room:,} bytes left" if room is not None and room < _NEAR_CAP_BYTES else ""


def file_hints(project: Project, path: Path) -> list[Hint]:
    """After each heading and import, in the order of the text."""
    found = file_statuses(project, path)
    if not found:
        return []
    hints, not_sent_to = [], _not_sent_to(project, path, found)
    for section, size, lost_to in heading_costs(found, project.snapshot.text(path)):
        label = f"{short_number(size)} tokens"
        if lost_to:
            label += f" · lost to {listed(lost_to)}"
        if others := [name for name in not_sent_to.get(section.heading.start, ()) if name not in lost_to]:
            label += f" · not sent to {listed(others)}"
        hints.append(Hint(section.heading.end, label))
    for span, _, costs in import_costs(found):
        tokens = next((tokens for tokens in costs.values() if tokens is not None), None)
        hints.append(Hint(span.end, "not loaded" if tokens is None else f"{short_number(tokens)} tokens"))
    return sorted(hints)


def _not_sent_to(project: Project, path: Path, found: list[FileStatus]) -> dict[int, list[str]]:
    """By the start of each heading, the agents that get that text from no other file either."""
    if all(status.is_used for status in found):  # the usual case, which needs no comparing of texts
        return {}
    reach = file_reach(project, project.agents, project.snapshot.real(path))
    return {section.start: [lack.agent.name for lack in section.lacks] for section in reach}
