"""The conversations that agents have saved for a project, by what the agents' declarations say."""

import re
from collections.abc import Callable
from pathlib import Path

from lsp_server.agents.agent import Agent
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.registry import AGENTS
from lsp_server.project.project import Project
from lsp_server.sessions.finding import Saved, SessionFile, SessionRoot, find_sessions, recently_started
from lsp_server.sessions.recordings import kept_recording
from lsp_server.sessions.storage import FormatName, slug
from lsp_server.sessions.witness import Witness


def session_files(project: Project, agent: Agent | None = None, *, related: bool = False) -> list[SessionFile]:
    return saved_here(project, agent, related=related).files


def saved_here(project: Project, agent: Agent | None = None, *, related: bool = False) -> Saved:
    """With no agent, every agent's. Two agents may save in one folder: `writer_of` tells them apart."""
    agents = [agent] if agent else AGENTS.values()
    return find_sessions((root for each in agents for root in _roots(project, each)), project.folder, related=related)


def saved_anywhere(project: Project, agent: Agent) -> Saved:
    """Of every project, with those of subagents."""
    return find_sessions(_roots(project, agent), None, related=True)


def best_witness(project: Project, agent: Agent, suits: Callable[[Witness], bool] = lambda _: True) -> Witness | None:
    """The latest, saved or recorded. One that follows /clear has not run the start-up hooks, so it comes last."""
    if project.snapshot.within:
        return None

    def is_usable(witness: Witness) -> bool:
        return not witness.is_damaged and suits(witness)

    saved = saved_witness(project, agent, is_usable)
    if saved and not saved.is_fresh_start:
        saved = saved_witness(project, agent, lambda witness: witness.is_fresh_start and is_usable(witness)) or saved
    recorded = kept_recording(agent.id, project.folder) if agent.evidence == "observed" else None
    return max(filter(suits, filter(None, (saved, recorded))), key=lambda witness: witness.time, default=None)


def saved_witness(project: Project, agent: Agent, suits: Callable[[Witness], bool] = lambda _: True) -> Witness | None:
    """The latest first request that `agent` made in this folder, of those that suit. An isolated project has none."""
    if not (agent.sessions and agent.sessions.saves_request) or project.snapshot.within:
        return None
    latest = None
    for root in _roots(project, agent):
        for file in recently_started(root, project.folder):
            if latest and file.modified < latest.time:
                break
            from lsp_server.sessions.first_request.reading import read_witness  # on use: most folders have none

            witness = read_witness(file.path, root.format)
            if witness is None or (latest and witness.time <= latest.time) or not suits(witness):
                continue
            started_in = Path(witness.folder)  # `/app-old` and `/app/old` are saved under one name
            is_namesake = started_in != project.folder and slug(started_in) == slug(project.folder)
            if not is_namesake and writer_of(project, file.path, root.format, witness.version) is agent:
                latest = witness
    return latest


def writer_of(project: Project, path: Path, format_name: FormatName, version: str) -> Agent | None:
    """None for bare messages. Of agents that share a format, the folder tells more surely than the version."""
    with_format = [agent for agent in AGENTS.values() if agent.sessions and agent.sessions.format == format_name]
    # By a root's last two names, so that a copy of another machine's folder counts too.
    folders = {folder.parts[-2:] for folder in path.parents}
    with_folder = [a for a in with_format if any(root.path.parts[-2:] in folders for root in _roots(project, a))]
    candidates = with_folder or with_format
    for agent in candidates:
        if _versions(agent) and re.match(_versions(agent), version):
            return agent
    return min(candidates, key=lambda agent: bool(_versions(agent)), default=None)


def _roots(project: Project, agent: Agent) -> list[SessionRoot]:
    if agent.sessions is None:
        return []
    paths = agent.sessions.roots(AgentContext(project.snapshot, project.folder))
    return [SessionRoot(path, agent.sessions.format) for path in paths]


def _versions(agent: Agent) -> str:
    return agent.sessions.versions if agent.sessions else ""
