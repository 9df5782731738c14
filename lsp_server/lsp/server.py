"""Putting the server together."""

import asyncio
import sys

from lsp_server.lsp import (
    actions,
    chat_requests,
    compact_requests,
    context_requests,
    hover,
    lenses,
    mcp_requests,
    navigation,
    renaming,
    switch_requests,
    sync,
)
from lsp_server.lsp.publishing import keep_published
from lsp_server.lsp.state import TareServer
from lsp_server.lsp.transport import serve


def create_server() -> TareServer:
    server = TareServer()
    editing = (sync, lenses, hover, navigation, actions, renaming)
    for feature in (*editing, context_requests, compact_requests, mcp_requests, switch_requests, chat_requests):
        feature.register(server)
    return server


def run() -> None:
    async def main() -> None:
        server = create_server()
        publishing = asyncio.create_task(keep_published(server))
        await serve(server)
        publishing.cancel()

    sys.setswitchinterval(0.001)  # a busy thread holds up the answer to a keystroke for at most this long
    asyncio.run(main())
