"""Running a declaration. Each part is remembered by itself, so an edit to AGENTS.md does not list the skills again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from lsp_server.agents.agent import Agent, Loadout, McpSetup
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.sources import Finding, Source
from lsp_server.tokens.models import find_model
from lsp_server.workspace.snapshot import Snapshot

T = TypeVar("T")


def load(
    agent: Agent,
    snapshot: Snapshot,
    folder: Path,
    *,
    model: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    read: tuple[Path, ...] = (),
    memory_only: bool = False,
) -> Loadout:
    unreadable: dict[Path, Finding] = {}

    def run(part: Callable[[AgentContext], T], start: AgentContext) -> T:
        def compute(snapshot: Snapshot) -> tuple[T, dict[Path, Finding]]:
            own = replace(start, snapshot=snapshot, unreadable={})
            value = part(own)
            return (tuple(value) if isinstance(value, Iterator) else value), own.unreadable  # type: ignore[return-value]

        value, found = snapshot.derive((part, folder, start.read, start.model, start.window), compute)
        unreadable.update(found)
        return value

    profile = run(agent.profile, AgentContext(snapshot, folder, model=model))
    counted = find_model(profile.model, window=window or profile.window, tokenizer=tokenizer)
    start = AgentContext(snapshot, folder, read, profile.model, counted.window)
    sources, mcp = tuple(run(agent.memory, start)), McpSetup()
    if not memory_only:
        at_start = replace(start, read=())
        sources = (*run(agent.preamble, at_start), *sources, *run(agent.listings, start))
        mcp = run(agent.mcp, at_start)
    return Loadout(agent, folder, counted, profile, sources, mcp, tuple(unreadable.values()))


def with_lazy(loadout: Loadout, after_reading: Loadout) -> Loadout:
    """`loadout`, plus what arrives only once files in subfolders are read."""
    known = {source.real for source in loadout.walk()}

    def lazy(source: Source) -> Source:
        # Even what a scoped rule imports, which would be loaded at once had the agent started there.
        return source.withheld("lazy", source.reason if source.state == "lazy" else "a file in its folder is read")

    return loadout._replace(
        sources=(*loadout.sources, *(lazy(s) for s in after_reading.sources if s.real not in known))
    )
