"""Keeping the diagnostics that the editor shows up to date, soon after each change."""

import asyncio
import functools

from lsprotocol import types

from lsp_server.api.recent_bills import RECENT_BILLS
from lsp_server.api.workspace import prepare_counting
from lsp_server.lsp.diagnostics import Analysis, analyse
from lsp_server.lsp.state import TareServer
from lsp_server.lsp.transport import log_failure
from lsp_server.lsp.watching import Watcher

_PAUSE_SECONDS = 0.02  # lets the request for lenses that follows an edit go first
_SLOW_SECONDS = 1.0


async def keep_published(server: TareServer) -> None:
    published: dict[str, list[types.Diagnostic]] = {}
    told: set[str] = set()
    watcher = Watcher(server)
    RECENT_BILLS.on_change = functools.partial(asyncio.get_running_loop().call_soon_threadsafe, server.refresh)
    try:
        while True:
            await server.changed.wait()
            while server.changed.is_set():
                server.changed.clear()
                await asyncio.sleep(_PAUSE_SECONDS)
            view = server.view()
            try:
                with server.right_of_way.heeded():
                    analysing = asyncio.create_task(asyncio.to_thread(analyse, view))
                found, faults = await _showing_progress(server, analysing)
                # What has gone is cleared first: the editor may take its URI and a new one for the same file.
                for uri in (*published.keys() - found.keys(), *found):
                    if published.get(uri) != found.get(uri):
                        params = types.PublishDiagnosticsParams(uri, found.get(uri, []))
                        server.text_document_publish_diagnostics(params)
                for fault in faults - told:
                    server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, fault))
                published, told = found, faults
                server.refresh()
                await asyncio.to_thread(prepare_counting)
            except Exception as error:
                log_failure(error)
            watcher.follow(view.files)
    finally:
        watcher.stop()


async def _showing_progress(server: TareServer, work: asyncio.Task[Analysis]) -> Analysis:
    await asyncio.wait([work], timeout=_SLOW_SECONDS)
    window, progress, token = server.client_capabilities.window, server.work_done_progress, f"tare-{id(work)}"
    if not work.done() and window and window.work_done_progress:
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin("Tare: reading the project"))
        await asyncio.wait([work])
        progress.end(token, types.WorkDoneProgressEnd())
        progress.tokens.pop(token, None)
    return await work
