"""Hovers, and the breakdown behind a lens."""

import contextlib
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from lsp_server.api.explanations import Breakdown, explanation_at, file_breakdown
from lsp_server.base.errors import TareError
from lsp_server.base.folders import cache_folder, write_atomically
from lsp_server.base.wire import Wire, from_json
from lsp_server.lsp.lenses import SHOW_BREAKDOWN
from lsp_server.lsp.messages import can_show_files, show_file
from lsp_server.lsp.positions import path_of
from lsp_server.lsp.state import Document, TareServer, View


@dataclass(frozen=True, slots=True)
class BreakdownParams(Wire):
    uri: str
    agent: str | None = None


def register(server: TareServer) -> None:
    server.document_feature(types.TEXT_DOCUMENT_HOVER, hover)
    server.request("tare/breakdown")(lambda raw: _breakdown(server, raw))

    @server.command(SHOW_BREAKDOWN)
    async def show_breakdown(*arguments: Any) -> None:
        """For an editor with no view of its own: as a file to open, or else as a message."""
        markdown = (await _breakdown(server, arguments[0] if arguments else {})).markdown
        if can_show_files(server):
            with contextlib.suppress(OSError):  # as on a full disk
                write_atomically(path := cache_folder() / "breakdown.md", markdown.encode(), durable=False)
                show_file(server, path)
                return
        server.window_show_message(types.ShowMessageParams(types.MessageType.Info, markdown))


def hover(document: Document, params: types.HoverParams) -> types.Hover | None:
    found = explanation_at(document.project, document.path, document.positions.offset(params.position))
    if found is None:
        return None
    content = types.MarkupContent(types.MarkupKind.Markdown, found.markdown)
    return types.Hover(content, document.positions.range(found.span))


async def _breakdown(server: TareServer, raw: dict[str, Any]) -> Breakdown:
    params = from_json(BreakdownParams, raw)
    path = path_of(params.uri)
    if path is None:
        raise TareError("No active agent reads this file.")

    def write(view: View) -> Breakdown:
        document = view.document(params.uri, path)
        return file_breakdown(document.project, document.path, params.agent)

    return await server.on_view(write)
