"""What a switch takes out of every request."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Loadout
from lsp_server.agents.sources import Source
from lsp_server.agents.switching.switch import Item
from lsp_server.base.categories import FIXED_CATEGORIES, CategoryId
from lsp_server.sessions.sizes import size_of
from lsp_server.sessions.witness import Witness
from lsp_server.usage.fixed import FixedCost, fixed_cost
from lsp_server.usage.missing import find_missing
from lsp_server.usage.report import Missing


class Saving(NamedTuple):
    tokens: int | None  # a floor if something is missing, and None if nothing is known
    missing: tuple[Missing, ...]


def saving(item: Item, *, on: Loadout, off: Loadout, witnessed: Loadout, witness: Witness | None) -> Saving:
    """`witnessed` is `on` as a real request showed it.

    Both sides take hooks and servers from it, and nothing else: a request says nothing of the other side's prompt.
    """
    on, off = _with_seen(on, witnessed), _with_seen(off, witnessed)
    with_it, without = (fixed_cost(each, each.model, 0, (), ()) for each in (on, off))
    missing = list(find_missing(on, with_it))
    for each in find_missing(off, without):
        if each in missing:
            missing.remove(each)
    if item.id.kind == "tool" and CategoryId.SYSTEM_TOOLS in with_it.unknown | without.unknown:
        return Saving(_size_as_sent(item, on, witness), ())
    if item.id.kind != "tool" and item.scope == "builtin" and (sent := _size_as_sent(item, on, witness)):
        return Saving(sent, ())
    tokens = _total(with_it) - _total(without)
    return Saving(None if missing and not tokens else tokens, tuple(missing))


def _size_as_sent(item: Item, loadout: Loadout, witness: Witness | None) -> int | None:
    """Of one of the agent's own tools, skills or agents, in the version that the user has."""
    parts = [part for part in witness.parts if (part.kind, part.name) == item.id] if witness else []
    return loadout.model.from_o200k(size_of(parts, loadout.model)) if parts else None


def _total(cost: FixedCost) -> int:
    return sum(cost.rows.get(category) or 0 for category in FIXED_CATEGORIES)


def _with_seen(loadout: Loadout, witnessed: Loadout) -> Loadout:
    def identity(source: Source) -> tuple[str, Path, str, str] | None:
        return source.hook and (source.plugin, source.hook.path, source.hook.event, source.hook.command)

    hooks = {identity(source): source for source in witnessed.sources if source.hook}
    seen = {server.name: server.seen for server in witnessed.mcp.servers}
    servers = tuple(replace(server, seen=seen.get(server.name)) for server in loadout.mcp.servers)
    return loadout._replace(
        sources=tuple(hooks.get(identity(source), source) if source.is_sent else source for source in loadout.sources),
        mcp=loadout.mcp._replace(servers=servers, servers_wrapper=witnessed.mcp.servers_wrapper),
    )
