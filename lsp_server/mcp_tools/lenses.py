"""What to show above each server in a settings file."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Loadout
from lsp_server.mcp_tools.pricing import price_servers


class ServerLens(NamedTuple):
    offset: int
    title: str
    server: str


def server_lenses(loadouts: Iterable[Loadout], path: Path) -> list[ServerLens]:
    """One for each server in `path` and agent that reads it."""
    return [
        ServerLens(cost.server.offset, f"{loadout.agent.name}: {cost.summary}", cost.server.name)
        for loadout in loadouts
        if any(server.path == path for server in loadout.mcp.servers)
        for cost in price_servers(loadout)
        if cost.server.path == path
    ]
