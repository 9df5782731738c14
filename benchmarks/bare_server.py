"""The yardstick: a pygls server that counts the whole file again with tiktoken for each lens."""

import tiktoken
from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("bare", "0", types.TextDocumentSyncKind.Full)
encoding = tiktoken.get_encoding("o200k_base")


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
def lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
    text = server.workspace.get_text_document(params.text_document.uri).source
    top = types.Position(0, 0)
    return [
        types.CodeLens(
            types.Range(top, top), types.Command(f"{len(encoding.encode_ordinary(text))} tokens", command="")
        )
    ]


server.start_io()
