"""The loadout of one conversation. What its own first request held stays in it, whatever the settings say now."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent import Loadout, McpServer
from lsp_server.agents.sources import Kind, Source
from lsp_server.project.witnessed.built_ins import prompt_size, tools_size, with_own_skills
from lsp_server.project.witnessed.hooks import names
from lsp_server.project.witnessed.servers import parts_of, seen_in
from lsp_server.sessions.sizes import size_of
from lsp_server.sessions.witness import Part, Witness


def as_it_began(loadout: Loadout, witness: Witness, *, folder_is_missing: bool, has_hooks: bool) -> Loadout:
    """`has_hooks` is false once a compaction has dropped their output."""
    profile, model = loadout.profile, loadout.model
    if "prompt" in witness.shows and witness.has_own_prompt:
        profile = profile._replace(system_prompt=prompt_size(witness, loadout, frozenset()))
    if "tool" in witness.shows:
        profile = profile._replace(system_tools=tools_size(witness, model, frozenset()))
    if profile is not loadout.profile:
        profile = profile._replace(seen_on=witness.date, seen_version=witness.version)
    sources = [source for source in with_own_skills(witness, loadout) if not source.hook]
    if has_hooks:
        sources += _hooks(loadout, witness)
    if folder_is_missing:
        sources += _users_own(loadout, witness)
    mcp = loadout.mcp._replace(servers=tuple(_servers(loadout, witness)))
    return loadout._replace(profile=profile, sources=tuple(sources), mcp=mcp)


def _hooks(loadout: Loadout, witness: Witness) -> Iterator[Source]:
    declared = [source for source in loadout.sources if source.hook]
    for output in witness.of("hook"):
        if output.text:
            unknown = Source(None, None, "hook", "project", "loaded", name=f"a {output.event[:40]} hook")
            source = next((source for source in declared if names(output, source)), unknown)
            yield _sized(source._replace(state="loaded", size_unknown=False), output, loadout, witness)


def _users_own(loadout: Loadout, witness: Witness) -> Iterator[Source]:
    kinds: dict[str, Kind] = {"instructions": "instructions", "style": "style", "skill": "skill", "agent": "agent"}
    for part in witness.parts:
        if part.kind in kinds and part.text and not part.is_built_in:
            is_listed = part.kind in ("skill", "agent")
            source = Source(None, None, kinds[part.kind], "project", "listed" if is_listed else "loaded")
            yield _sized(source._replace(name=part.name[-200:]), part, loadout, witness)


def _sized(source: Source, part: Part, loadout: Loadout, witness: Witness) -> Source:
    size = size_of([replace(part, wrapper="")], loadout.model)
    return source._replace(unseen_tokens=size, wrapper_text=part.wrapper, wrapper_tokens=0, seen_on=witness.date)


def _servers(loadout: Loadout, witness: Witness) -> Iterator[McpServer]:
    """A server that connected later is announced in a message."""
    unclaimed = dict.fromkeys(part.server for part in witness.parts if part.server)
    for server in loadout.mcp.servers:
        if parts := parts_of(witness, server):
            unclaimed.pop(parts[0].server, None)
            yield replace(server, enabled=True, seen=seen_in(witness, parts))
        elif "tool" not in witness.shows:
            yield server
    for name in unclaimed:
        server = McpServer(name[:200], witness.path or Path(), 0, "user", {})
        yield replace(server, seen=seen_in(witness, [part for part in witness.parts if part.server == name]))
