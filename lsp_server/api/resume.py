"""How does a saved conversation carry on at a fraction of its size, in its own agent or in another?"""

import os
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent import Agent
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.registry import AGENTS
from lsp_server.api.compact import CompactParams, hand_over_note
from lsp_server.api.sessions import LATEST, find_session
from lsp_server.base.errors import TareError
from lsp_server.base.secrets import title_of
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed
from lsp_server.conversation.messages import Message
from lsp_server.project.project import Project
from lsp_server.sessions.writing import NewSession, write_session

# The copy ends with a reply, or the agent would take the note for a request that it still has to answer.
_REPLY = Message("assistant", "I have the note, and will carry on from it.")
_TITLE_START, _TITLE_CHARS = "Compacted: ", 70


@dataclass(frozen=True, slots=True)
class ResumeParams(Wire):
    folder: str | None = None
    session_id: str = LATEST  # or a file
    agent: str | None = None  # whose conversation it is
    to: str | None = None  # default: the same agent
    budget: int | None = None
    focus: str | None = None


@dataclass(frozen=True, slots=True)
class ResumedCopy(Wire):
    agent: str
    agent_name: str
    session_id: str
    path: Path
    folder: Path  # where `command` is to be run
    command: tuple[str, ...]
    tokens_before: int
    tokens_after: int
    notices: tuple[str, ...]


def resume(project: Project, params: ResumeParams) -> ResumedCopy:
    """Saves a compacted copy as a new conversation. The original is only read."""
    session, writer = find_session(project, params.session_id, params.agent)
    target = project.agent(params.to) if params.to else writer
    if not (target and target.sessions and target.sessions.resume):
        cause = "Say which agent should open the copy"
        if target:
            cause = f"Tare cannot save a conversation for {target.name}"
        choices = listed((f"--to {agent.id}" for agent in resuming_agents()), last="or")
        raise TareError(f"{cause}: add {choices}.")
    if session.folder and session.folder.is_absolute() and os.path.isdir(session.folder):
        project = project.at(session.folder)
    note = hand_over_note(
        project, CompactParams(session_id=str(session.path), budget=params.budget, focus=params.focus)
    )
    title = _TITLE_START + (title_of(session.title.removeprefix(_TITLE_START), _TITLE_CHARS) or session.id)
    copy = NewSession(project.folder, target.version, title, (Message("user", note.markdown), _REPLY))
    root = target.sessions.roots(AgentContext(project.snapshot, project.folder))[0]
    return ResumedCopy(
        agent=target.id,
        agent_name=target.name,
        session_id=copy.id,
        path=write_session(target.sessions.format, root, copy),
        folder=project.folder,
        command=(*target.sessions.resume, copy.id),
        tokens_before=note.tokens_before,
        tokens_after=note.tokens_after,
        notices=tuple(dict.fromkeys((*session.skipped, *note.notices))),
    )


def resuming_agents() -> list[Agent]:
    return [agent for agent in AGENTS.values() if agent.sessions and agent.sessions.resume]
