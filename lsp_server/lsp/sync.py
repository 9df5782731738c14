"""What the editor tells the server: documents, folders and settings."""

from typing import Any

from lsprotocol import types

from lsp_server.lsp.lenses import MEASURE_MCP, SHOW_BREAKDOWN, SWITCH
from lsp_server.lsp.positions import buffer_text, path_of
from lsp_server.lsp.state import Buffer, TareServer

# What a client says of itself at the start; a change of settings does not repeat it.
_CLIENT_TRAITS = ("clientCommands", "chatApprovals", "chatEdits", "untrusted")


def register(server: TareServer) -> None:
    def hold(uri: str, text: str, version: int) -> None:
        if path := path_of(uri):
            server.hold(uri, Buffer(path, buffer_text(text), version))

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.editor_settings = _settings(params.initialization_options) or {}
        if server.editor_settings.get("clientCommands"):  # VS Code refuses a command that both sides register
            for command in (SHOW_BREAKDOWN, MEASURE_MCP, SWITCH):
                del server.protocol.fm.commands[command]

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        server.changed.set()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.reread()  # the file may be newer than the watcher's last word
        hold(params.text_document.uri, params.text_document.text, params.text_document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        for change in params.content_changes[-1:]:
            hold(params.text_document.uri, change.text, params.text_document.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.release(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        server.reread()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(_: types.DidChangeWatchedFilesParams) -> None:
        server.reread()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        server.folders_have_changed = True
        server.reread()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        if (settings := _settings(params.settings)) is not None:
            if (outgoing := server.editor_settings.get("chat")) and outgoing != settings.get("chat"):
                from lsp_server.chat.first_models import remember_outgoing  # on use: most servers have no chat

                remember_outgoing(outgoing)
            traits = {key: value for key, value in server.editor_settings.items() if key in _CLIENT_TRAITS}
            server.editor_settings = traits | settings
            server.reread()


def _settings(sent: Any) -> dict[str, Any] | None:
    settings = sent.get("tare", sent) if isinstance(sent, dict) else None
    return settings if isinstance(settings, dict) else None
