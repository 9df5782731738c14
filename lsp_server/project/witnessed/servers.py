"""What a request held of each MCP server."""

from dataclasses import replace

from lsp_server.agents.agent import McpServer, McpSetup, SeenServer
from lsp_server.project.witnessed.since import Since
from lsp_server.sessions.sizes import size_of
from lsp_server.sessions.witness import Part, Witness, sent_name


def with_servers(since: Since) -> McpSetup:
    def filled(server: McpServer) -> McpServer:
        parts = parts_of(since.witness, server)
        if not server.enabled or not parts or not _is_sent_alike(since, server, parts):
            return server
        return server if since.server_has_changed(server) else replace(server, seen=seen_in(since.witness, parts))

    setup = since.loadout.mcp
    setup = setup._replace(servers=tuple(map(filled, setup.servers)))
    heading = [part for part in since.witness.of("mcp-instructions") if not part.name and not part.server]
    if heading and any(server.seen and server.seen.instructions for server in setup.servers):
        return setup._replace(servers_wrapper=size_of(heading, since.loadout.model))
    return setup


def parts_of(witness: Witness, server: McpServer) -> list[Part]:
    for name in (sent_name(server.name), sent_name(server.name).replace("-", "_")):  # as Codex spells it
        if name and (parts := [part for part in witness.parts if part.server == name]):
            return parts
    return []


def seen_in(witness: Witness, parts: list[Part]) -> SeenServer:
    """`parts` are those of one server."""
    kept = [part for part in parts if part.text]
    return SeenServer(
        instructions="".join(part.text for part in kept if part.kind == "mcp-instructions"),
        tool_names=tuple(part.name for part in kept if part.kind == "tool-name"),
        definitions=tuple((part.name, part.text) for part in kept if part.kind == "tool"),
        seen_on=witness.date,
        unseen_tokens=sum(part.unseen_tokens for part in parts),
    )


def _is_sent_alike(since: Since, server: McpServer, parts: list[Part]) -> bool:
    """A model or a setting decides whether tools are deferred, and their names say nothing of their size."""
    kinds, sends = {part.kind for part in parts}, since.loadout.mcp.sends
    if sends == "definitions" or server.entry.get("alwaysLoad") is True:
        return "tool" in kinds and "tool-name" not in kinds
    return "tool" not in kinds or (sends == "names" and any(since.witness.of("tool-name")))
