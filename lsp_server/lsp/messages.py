"""Telling and asking the user, in the editor's own windows."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lsp_server.base.wording import printable

LONGEST_QUESTION = 850  # characters; VS Code shows 1,000


def plain_message(words: str) -> str:
    """VS Code shows `[text](address)` in a message as a link, which could hide part of a command."""
    return printable(words).replace("](", "] (")


def show_message(server: LanguageServer, words: str, *, failed: bool) -> None:
    level = types.MessageType.Warning if failed else types.MessageType.Info
    server.window_show_message(types.ShowMessageParams(level, plain_message(words)))


async def agrees(
    server: LanguageServer,
    question: str,
    yes: str,
    no: str = "Cancel",
    level: types.MessageType = types.MessageType.Warning,
) -> bool:
    """An editor that cannot ask says no."""
    choices = [types.MessageActionItem(yes), types.MessageActionItem(no)]
    asked = server.window_show_message_request(types.ShowMessageRequestParams(level, question, choices))
    try:
        # Shielded, since pygls cannot take the late answer to a request that was cancelled.
        answer = await asyncio.shield(asyncio.wrap_future(asked))
    except JsonRpcException:
        return False
    return answer is not None and answer.title == yes


def can_show_files(server: LanguageServer) -> bool:
    window = server.client_capabilities.window
    return bool(window and window.show_document and window.show_document.support)


def show_file(server: LanguageServer, path: Path) -> None:
    server.window_show_document(types.ShowDocumentParams(path.as_uri(), take_focus=True))
