"""Run inside a network namespace: applies each switch to a real agent, and weighs the request before and after."""

import json
import re
import sys
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.launching.registry import LAUNCHERS
from lsp_server.api.projects import project_at
from lsp_server.api.switch import SwitchParams, switch
from scripts.record_agents import installed, requests_of

_SESSION_ID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")  # its size varies by chance


def trials(repo, agent, cases):
    """For each name and reach: what Tare promised, and by how much the request shrank."""
    promises = [switch(project_at(repo), SwitchParams(name, agent=agent, reach=reach)).tokens for name, reach in cases]
    whole = weigh(repo, agent)
    for (name, reach), promised in zip(cases, promises, strict=True):
        switch(project_at(repo), SwitchParams(name, agent=agent, reach=reach, write=True))
        yield promised, whole - weigh(repo, agent)
        switch(project_at(repo), SwitchParams(name, on=True, agent=agent, reach=reach, write=True))


def weigh(repo, agent):
    """All of its text and tools, with no knowledge of where an agent puts what."""
    project = project_at(repo)
    loadout = project.loadout(project.agent(agent))
    context = AgentContext(
        project.snapshot, repo, model=loadout.profile.model if LAUNCHERS[loadout.agent.id].needs_model else None
    )
    request = requests_of(agent, installed(agent), context)[0]
    keys = ("system", "systemInstruction", "instructions", "messages", "input", "contents", "tools")
    return sum(map(loadout.model.count, _texts({key: request[key] for key in keys if key in request})))


def _texts(value):
    if isinstance(value, str):
        yield _SESSION_ID.sub("", value)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        tools = (tool for tool in value.get("tools", ()) if not tool.get("defer_loading"))
        yield from (json.dumps(tool, separators=(",", ":"), ensure_ascii=False) for tool in tools)
        yield from _texts([item for key, item in value.items() if key not in ("id", "type", "role", "tools")])


if __name__ == "__main__":
    print(json.dumps(list(trials(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])))))
