"""`tare/mcp/list`, `tare/mcp/measure` and the command `tare.measureMcp`."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Callable
from typing import Any

from lsprotocol import types

from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire, from_json, to_json
from lsp_server.base.wording import plural
from lsp_server.lsp.lenses import MEASURE_MCP
from lsp_server.lsp.messages import LONGEST_QUESTION, agrees, plain_message, show_message
from lsp_server.lsp.state import TareServer


def register(server: TareServer) -> None:
    @server.request("tare/mcp/list")
    async def servers(data: dict[str, Any]) -> Wire:
        from lsp_server.api.mcp import McpParams, list_servers  # on use: it slows the first lens

        return await server.on_project(list_servers, from_json(McpParams, data))

    @server.request("tare/mcp/measure")
    async def measure(data: dict[str, Any]) -> Wire:
        return await _ask_and_measure(server, data)

    @server.command(MEASURE_MCP)
    async def measure_command(*arguments: Any) -> Any:
        try:
            return to_json(await _ask_and_measure(server, arguments[0] if arguments else None))
        except TareError as error:
            show_message(server, str(error), failed=True)
            return None


async def _ask_and_measure(server: TareServer, data: dict[str, Any] | None) -> Wire:
    from lsp_server.api.mcp import McpParams, list_servers, measure_servers

    params = from_json(McpParams, data)
    project, progress, refused = server.project(params.folder), _Progress(server), False

    async def may_begin(lines: list[str]) -> bool:
        nonlocal refused
        refused = not await _agrees_to_all(server, lines)
        if not refused:
            await progress.begin(on_cancel=work.cancel)
        return not refused

    work = asyncio.create_task(measure_servers(project, params, agrees=may_begin, on_progress=progress.report))
    try:
        result = await work
    except asyncio.CancelledError:
        if not progress.is_cancelled:
            raise
        result = await asyncio.to_thread(list_servers, project, params)
    finally:
        progress.end()
    if not refused:
        server.refresh()
        lines = (
            f"{s.name}: {s.failure.rstrip('.') if s.failure else f'{s.summary} ({s.agent})'}." for s in result.servers
        )
        words = " ".join(dict.fromkeys(lines)) or "No MCP servers are set up for the active agents."
        show_message(server, words, failed=any(s.failure for s in result.servers))
    return result


class _Progress:
    """A bar with a Cancel button, in editors that have one."""

    def __init__(self, server: TareServer) -> None:
        self._server, self._bars, self._token = server, server.work_done_progress, uuid.uuid4().hex

    @property
    def is_cancelled(self) -> bool:
        return self._token in self._bars.tokens and self._bars.tokens[self._token].cancelled()

    async def begin(self, on_cancel: Callable[[], object]) -> None:
        window = self._server.client_capabilities.window
        if window and window.work_done_progress:
            await self._bars.create_async(self._token)
            start = types.WorkDoneProgressBegin("Measuring MCP servers", cancellable=True, percentage=0)
            self._bars.begin(self._token, start)
            self._bars.tokens[self._token].add_done_callback(lambda _: on_cancel())

    def report(self, words: str, percent: int) -> None:
        if self._token in self._bars.tokens:
            self._bars.report(
                self._token, types.WorkDoneProgressReport(message=plain_message(words), percentage=percent)
            )

    def end(self) -> None:
        if self._bars.tokens.pop(self._token, None):
            self._bars.end(self._token, types.WorkDoneProgressEnd())


async def _agrees_to_all(server: TareServer, lines: list[str]) -> bool:
    """Editors cut a long message, so many servers are approved in several, and one too long is refused."""
    batches = [""]
    for line in map(plain_message, lines):
        if len(line) > LONGEST_QUESTION:
            raise TareError("A server's command is too long to show here. Run `tare mcp` in a terminal.")
        if len(batches[-1]) + len(line) > LONGEST_QUESTION:
            batches.append("")
        batches[-1] += f"\n• {line}"
    for number, batch in enumerate(batches, start=1):
        part = f" ({number} of {len(batches)})" if len(batches) > 1 else ""
        question = f"To measure {plural(len(lines), 'MCP server')}, Tare will run or contact{part}: {batch}"
        if not await agrees(server, question, "Run"):
            return False
    return True
