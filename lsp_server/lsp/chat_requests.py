"""The `tare/chat/*` requests. chat/protocol.py has their types."""

from __future__ import annotations

import asyncio
import functools
import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsp_server.base.wire import Wire, to_json
from lsp_server.lsp import messages

if TYPE_CHECKING:
    from lsp_server.chat.chats import Chats
    from lsp_server.lsp.state import TareServer
    from lsp_server.project.project import Project

_METHODS = ("send", "open", "stop", "answer", "complete", "preview", "list", "delete")


def register(server: TareServer) -> None:
    @functools.cache
    def imported() -> asyncio.Future[Any]:
        """In a thread, so that typing goes on; and one future for all, so that requests keep their order."""
        return asyncio.get_running_loop().run_in_executor(None, importlib.import_module, "lsp_server.chat.requests")

    async def answer(method: str, data: dict[str, Any]) -> Wire | None:
        await asyncio.shield(imported())
        from lsp_server.chat.requests import handle

        return await handle(chats_of(server), method, data)

    for method in (f"tare/chat/{name}" for name in _METHODS):
        server.request(method)(functools.partial(answer, method))


@functools.cache
def chats_of(server: TareServer) -> Chats:
    from lsp_server.chat.chats import Chats

    chats = Chats(_Editor(server))
    server.on_refresh.append(chats.files_changed)
    return chats


class _Editor:
    """The chat's host."""

    def __init__(self, server: TareServer) -> None:
        self._server = server

    @property
    def settings(self) -> Mapping[str, Any]:
        return self._server.editor_settings

    def folder(self, named: str | None) -> Path:
        return self._server.folder(named)

    def project(self, folder: Path) -> Project:
        return self._server.project(folder)

    def notify(self, method: str, params: Wire) -> None:
        self._server.protocol.notify(method, to_json(params))

    async def agrees(self, question: str, yes: str, no: str) -> bool:
        """Editors cut a long message, so that is approved part by part."""
        question = messages.plain_message(question)
        starts = range(0, len(question), messages.LONGEST_QUESTION)
        for number, start in enumerate(starts, start=1):
            part = question[start : start + messages.LONGEST_QUESTION]
            if len(starts) > 1:
                part = f"({number} of {len(starts)}) {part}"
            if not await messages.agrees(self._server, part, yes, no):
                return False
        return True

    def show_file(self, path: Path) -> None:
        if messages.can_show_files(self._server):
            messages.show_file(self._server, path)
