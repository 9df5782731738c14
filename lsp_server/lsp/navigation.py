"""Imports as links: following them, and completing their paths."""

from lsprotocol import types

from lsp_server.api.imports import import_completions, import_links
from lsp_server.lsp.state import Document, TareServer

_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def register(server: TareServer) -> None:
    server.document_feature(types.TEXT_DOCUMENT_DOCUMENT_LINK, document_links, types.DocumentLinkOptions())
    server.document_feature(types.TEXT_DOCUMENT_DEFINITION, definition)
    server.document_feature(types.TEXT_DOCUMENT_COMPLETION, completions, types.CompletionOptions(["@", "/"]))


def document_links(document: Document, _: types.DocumentLinkParams) -> list[types.DocumentLink]:
    links = import_links(document.project, document.path)
    return [types.DocumentLink(document.positions.range(span), document.view.uris(target)[0]) for span, target in links]


def definition(document: Document, params: types.DefinitionParams) -> types.Location | None:
    offset = document.positions.offset(params.position)
    for span, target in import_links(document.project, document.path):
        if span.start <= offset <= span.end:
            return types.Location(document.view.uris(target)[0], _TOP)
    return None


def completions(document: Document, params: types.CompletionParams) -> list[types.CompletionItem]:
    offset = document.positions.offset(params.position)
    return [
        types.CompletionItem(
            label,
            kind=types.CompletionItemKind.Folder if is_folder else types.CompletionItemKind.File,
            text_edit=types.TextEdit(document.positions.range(replaced), written),
            sort_text=f"1{label}" if label.startswith(".") else f"0{label}",  # hidden files last
        )
        for label, is_folder, replaced, written in import_completions(document.project, document.path, offset)
    ]
