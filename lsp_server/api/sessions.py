"""Which conversations have agents saved here, and which one does a name mean?"""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lsp_server.agents.agent import Agent
from lsp_server.agents.registry import AGENTS
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed
from lsp_server.project.conversations import saved_here, writer_of
from lsp_server.project.project import Project
from lsp_server.sessions.exports.opencode_database import is_in_database
from lsp_server.sessions.finding import NothingSaid, SessionFile, Unread, last_change, left_out

if TYPE_CHECKING:
    from lsp_server.sessions.reading import Session

LATEST = "latest"
_TITLE_CHARS = 80
_SEARCHED_FILES = 20  # where a file has to be read to know whether it is the one


@dataclass(frozen=True, slots=True)
class SessionsParams(Wire):
    folder: str | None = None
    agent: str | None = None
    most: int = 20


@dataclass(frozen=True, slots=True)
class SessionSummary(Wire):
    session_id: str
    agent: str
    agent_name: str
    path: Path
    updated: str  # ISO 8601
    title: str
    model: str | None
    turns: int  # since the last compaction
    tokens: int | None  # the provider's count of the last request
    compactions: int


@dataclass(frozen=True, slots=True)
class SessionList(Wire):
    sessions: tuple[SessionSummary, ...]  # newest first
    more: bool  # older ones are left out
    notes: tuple[str, ...]  # what could not be read


class FoundSession(NamedTuple):
    session: "Session"
    agent: Agent | None  # None for bare messages


def list_sessions(project: Project, params: SessionsParams) -> SessionList:
    if params.most < 1:
        raise TareError("most must be above 0")
    agent = project.agent(params.agent) if params.agent else None
    files, unread = saved_here(project, agent)
    newest: list[SessionSummary] = []
    for file, (session, writer) in _readable(project, files, unread):
        if writer is None:
            unread.append(Unread(f"{file.path} is not in the form that its agent saves.", file.modified))
        elif agent in (None, writer):
            if len(newest) == params.most:
                return SessionList(tuple(newest), more=True, notes=left_out(unread, since=file.modified))
            newest.append(_summary(file, session, writer))
            unread += _damage(file, session)
    return SessionList(tuple(newest), more=False, notes=left_out(unread))


def find_session(project: Project, name: str, agent_id: str | None = None) -> FoundSession:
    """`name` is a file, the start of an id, or `LATEST`. With `agent_id`, the conversation is taken as that agent's."""
    agent = project.agent(agent_id) if agent_id else None
    if name == LATEST:
        found = _latest(project, agent)
    elif is_session_file(project, name):
        found = _read(project, Path(os.path.abspath(project.snapshot.locate(name, project.folder))))
    else:
        found = _by_id(project, name, agent)
    if agent and found.agent and not (agent.sessions and agent.sessions.format == found.session.format.name):
        raise TareError(f"{found.session.path} was saved by {found.agent.name}, not {agent.name}.")
    return FoundSession(found.session, agent or found.agent)


def is_session_file(project: Project, name: str) -> bool:
    path = project.snapshot.locate(name, project.folder)
    return bool(name) and (os.path.lexists(path) or is_in_database(path))


def last_changed(path: Path) -> tuple[int, float]:
    """Differs once the agent has added to that conversation."""
    return last_change(path)


def _latest(project: Project, agent: Agent | None) -> FoundSession:
    saved = saved_here(project, agent)
    latest = None  # where two agents share a folder, whose file is whose is a guess
    for file, found in itertools.islice(_readable(project, saved.files, saved.unread), _SEARCHED_FILES):
        if latest is None or agent == found.agent:
            latest = file, found
        if agent in (None, found.agent):
            break
    if latest is None:
        whose = agent.name if agent else listed((each.name for each in AGENTS.values() if each.sessions), last="or")
        absence = f"No conversation of {whose} {'can be read' if saved.unread else 'is saved'} for {project.folder}."
        raise TareError(" ".join((absence, *left_out(saved.unread))))
    file, (session, writer) = latest
    newer = left_out(saved.unread, since=file.modified)
    passed_over = (f"This may not be the latest conversation. {cause}" for cause in newer)
    return FoundSession(replace(session, skipped=(*session.skipped, *passed_over)), writer)


def _by_id(project: Project, start: str, agent: Agent | None) -> FoundSession:
    files, unread = saved_here(project, agent) if start else ([], [])
    named = [file for file in files if start[:8] in file.path.name or file.path.parent.name.startswith(start)]
    matches = [
        found
        for _, found in _readable(project, named or files[:_SEARCHED_FILES], unread)
        if found.session.id.startswith(start) or found.session.path.stem == start
    ]
    if len({found.session.id for found in matches}) == 1:
        return matches[0]
    cause = "several conversations have an id that starts so" if matches else "no such file or conversation"
    remedy = f"`tare sessions` lists those of {project.folder}."
    raise TareError(" ".join((f"{start}: {cause}.", remedy, *left_out(unread))))


def _read(project: Project, path: Path) -> FoundSession:
    from lsp_server.sessions.reading import read_session  # on use: most folders have no conversation

    session = read_session(path)
    return FoundSession(session, writer_of(project, path, session.format.name, session.version))


def _readable(
    project: Project, files: Sequence[SessionFile], unread: list[Unread]
) -> Iterator[tuple[SessionFile, FoundSession]]:
    """Those in which something was said. Those that are too damaged to tell are added to `unread`."""
    for file in files:
        try:
            found = _read(project, file.path)
        except NothingSaid:
            continue
        except TareError as error:
            unread.append(Unread(str(error), file.modified))
            continue
        if found.session.compactions or any(entry.author != "injected" for entry in found.session.entries):
            yield file, found
        else:
            unread += _damage(file, found.session)


def _damage(file: SessionFile, session: "Session") -> list[Unread]:
    return [Unread(f"{file.path}: {note}", file.modified) for note in session.log.damage]


def _summary(file: SessionFile, session: "Session", agent: Agent) -> SessionSummary:
    from lsp_server.base.secrets import title_of

    return SessionSummary(
        session_id=session.id,
        agent=agent.id,
        agent_name=agent.name,
        path=file.path,
        updated=datetime.fromtimestamp(file.modified, UTC).isoformat(timespec="seconds"),
        title=title_of(session.title, _TITLE_CHARS),
        model=session.model,
        turns=sum(entry.author == "prompt" for entry in session.entries),
        tokens=session.reported,
        compactions=session.compactions,
    )
