"""What to show above each server in a settings file."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Loadout
from lsp_server.mcp_tools.pricing import ServerCost, price_servers
from lsp_server.wording import plural, short_number


class ServerLens(NamedTuple):
    offset: int
    title: str
    server: str


def server_lenses(loadouts: Iterable[Loadout], path: Path) -> list[ServerLens]:
    """One for each server in `path` and agent that reads it."""
    return [
        ServerLens(cost.server.offset, f"{loadout.agent.name}: {summary(cost)}", cost.server.name)
        for loadout in loadouts
        if any(server.path == path for server in loadout.mcp.servers)
        for cost in price_servers(loadout)
        if cost.server.path == path
    ]


def summary(cost: ServerCost) -> str:
    if cost.state != "measured":
        return cost.state
    parts = [plural(len(cost.tools), "tool"), f"{short_number(cost.tokens or 0)} tokens on every request"]
    if cost.deferred_tokens:
        parts.append(f"{short_number(cost.deferred_tokens)} deferred")
    if dropped := sum(tool.state == "dropped" for tool in cost.tools):
        parts.append(f"{dropped} past the limit on tools")
    return " · ".join(parts)
