"""Code lenses on a file, and inlay hints on its headings and imports."""

from lsprotocol import types

from lsp_server.api.lenses import Lens, file_hints, file_lenses
from lsp_server.lsp.state import Document, TareServer
from lsp_server.markdown.spans import Span

SHOW_BREAKDOWN, MEASURE_MCP, SWITCH = "tare.showBreakdown", "tare.measureMcp", "tare.switch"


def register(server: TareServer) -> None:
    server.document_feature(types.TEXT_DOCUMENT_CODE_LENS, code_lenses)
    server.document_feature(types.TEXT_DOCUMENT_INLAY_HINT, inlay_hints)


def code_lenses(document: Document, _: types.CodeLensParams) -> list[types.CodeLens]:
    return [
        types.CodeLens(document.positions.range(Span(lens.offset, lens.offset)), _command(document, lens))
        for lens in file_lenses(document.project, document.path)
    ]


def inlay_hints(document: Document, params: types.InlayHintParams) -> list[types.InlayHint]:
    start, end = map(document.positions.offset, (params.range.start, params.range.end))
    return [
        types.InlayHint(document.positions.position(offset), f" {label}", padding_left=True)
        for offset, label in file_hints(document.project, document.path)
        if start <= offset <= end
    ]


def _command(document: Document, lens: Lens) -> types.Command:
    if lens.switches:
        item, on = lens.switches
        target = {"folder": str(document.project.folder), "agent": lens.agent, "name": str(item), "on": on}
        return types.Command(lens.title, command=SWITCH, arguments=[target])
    if lens.server:
        arguments = {"folder": str(document.project.folder), "server": lens.server}
        return types.Command(lens.title, command=MEASURE_MCP, arguments=[arguments])
    if lens.is_in_settings:
        return types.Command(lens.title, command="")  # only a label
    return types.Command(lens.title, command=SHOW_BREAKDOWN, arguments=[{"uri": document.uri, "agent": lens.agent}])
