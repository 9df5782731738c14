"""Code actions: listed at once, and worked out when one is chosen.

A workspace edit changes buffers, which an editor saves and undoes one by one, so text that moves could end up in no
file. A fix that moves text is therefore a command, which puts the text on disk before it takes it out of a buffer.
"""

import asyncio
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire, from_json, to_json
from lsp_server.lsp.diagnostics import to_diagnostic
from lsp_server.lsp.edits import uri_of, workspace_edit
from lsp_server.lsp.positions import path_of
from lsp_server.lsp.state import Document, TareServer, View
from lsp_server.markdown.spans import Span

if TYPE_CHECKING:
    from lsp_server.api.file_fixes import FileFix, ListedFix

APPLY_FIX = "tare.applyFix"  # the server's
PREVIEW_FIX = "tare.previewFix"  # the client's, if it has `clientCommands`
_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]


@dataclass(frozen=True, slots=True)
class ChosenFix(Wire):
    """What it takes to find a listed fix again. A client hands it back as it came."""

    uri: str
    checksum: int  # of the text, in which the offsets count
    start: int
    end: int
    marked: dict[str, int]  # the problems there, by code
    key: str


@dataclass(frozen=True, slots=True)
class PreviewedFile(Wire):
    uri: str
    before: str | None  # None: there is no file
    after: str | None


@dataclass(frozen=True, slots=True)
class FixPreview(Wire):
    title: str
    files: tuple[PreviewedFile, ...]  # saved in this order, and undone in the reverse, they lose no text


def register(server: TareServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS, resolve_provider=True))
    async def list_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await server.on_view(lambda view: _code_actions(view, params), quick=_resolves_edits(server.view()))

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if action.data and not action.command and not action.edit:
            document, listed, fix = await _work_out(server, action.data)
            action.edit = workspace_edit(document, fix, preview=listed.is_refactoring)
        return action

    @server.request("tare/previewFix")
    async def preview(raw: dict[str, Any]) -> FixPreview:
        document, _, fix = await _work_out(server, raw)
        files = (
            PreviewedFile(uri_of(document, path), None if is_new else document.view.files.text(path), text)
            for path, text, is_new, _ in fix.changes
        )
        return FixPreview(fix.title, tuple(files))

    @server.command(APPLY_FIX)
    async def apply_fix(*arguments: Any) -> None:
        try:
            kind, words = types.MessageType.Info, await _apply(server, arguments[0] if arguments else {})
        except TareError as error:
            kind, words = types.MessageType.Error, str(error)
        server.window_show_message(types.ShowMessageParams(kind, words))


def _code_actions(view: View, params: types.CodeActionParams) -> list[types.CodeAction]:
    from lsp_server.api.file_fixes import fixes_at  # on use: it slows the first lens

    if not (document := _on_disk(view, params.text_document.uri)):
        return []
    offset = document.positions.offset
    span = Span(*sorted(map(offset, (params.range.start, params.range.end))))
    marked = {str(d.code): offset(d.range.start) for d in params.context.diagnostics if d.source == "tare"}
    actions, checksum = [], _checksum(document)
    for listed in fixes_at(document.project, document.path, span, marked.items()):
        kind = types.CodeActionKind.Refactor if listed.is_refactoring else types.CodeActionKind.QuickFix
        if params.context.only and kind not in params.context.only:
            continue
        diagnostics = [to_diagnostic(listed.problem, document.positions)] if listed.problem else None
        action = types.CodeAction(listed.title, kind=kind, diagnostics=diagnostics)
        chosen = to_json(ChosenFix(document.uri, checksum, span.start, span.end, marked, listed.key))
        if listed.is_previewed and (command := _fix_command(view)):
            action.command = types.Command(listed.title, command=command, arguments=[chosen])
        elif _resolves_edits(view):
            action.data = chosen
        elif fix := listed.work_out():
            action.title, action.edit = fix.title, workspace_edit(document, fix, preview=listed.is_refactoring)
        else:
            continue
        actions.append(action)
    return actions


async def _work_out(server: TareServer, raw: dict[str, Any]) -> tuple[Document, "ListedFix", "FileFix"]:
    from lsp_server.api.file_fixes import fixes_at

    chosen = from_json(ChosenFix, raw)
    outdated = TareError("The files have changed since this action was offered. Ask for it again.")

    def work_out(view: View) -> tuple[Document, "ListedFix", "FileFix"]:
        document = _on_disk(view, chosen.uri)
        if not document or _checksum(document) != chosen.checksum:
            raise outdated
        for listed in fixes_at(document.project, document.path, Span(chosen.start, chosen.end), chosen.marked.items()):
            if listed.key == chosen.key:
                if fix := listed.work_out():
                    return document, listed, fix
                raise TareError(f"Tare found no safe way to do this, and changed nothing: {listed.title}.")
        raise outdated

    return await server.on_view(work_out)


def _on_disk(view: View, uri: str) -> Document | None:
    """In any other, a fix could count on text that is in no file."""
    path = path_of(uri)
    return view.document(uri, path) if path and view.files.has(path) else None


async def _apply(server: TareServer, raw: dict[str, Any]) -> str:
    from lsp_server.api.file_fixes import save_beside_editor

    document, _, fix = await _work_out(server, raw)
    if server.buffers != document.view.tabs:
        raise TareError("A file was edited while Tare was working. Nothing was changed.")
    open_files = {document.view.files.real(tab.path) for tab in document.view.buffers.values()}
    in_editor = fix._replace(changes=tuple(change for change in fix.changes if change.path in open_files))
    edit = workspace_edit(document, in_editor)
    await asyncio.to_thread(save_beside_editor, document.project, fix, open_files)
    server.reread()
    if in_editor.changes:
        answer = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, fix.title))
        if answer and not answer.applied:
            raise TareError("The editor declined its part of the change, so the text is now in both places.")
    saved = (change.path for change in fix.changes if change.receives or change.path not in open_files)
    names = ", ".join(map(document.project.name, saved))
    return f"{fix.title}. Saved: {names}." if names else f"{fix.title}."


def _fix_command(view: View) -> str | None:
    if view.settings.get("clientCommands"):
        return PREVIEW_FIX
    workspace = view.capabilities.workspace
    return APPLY_FIX if workspace and workspace.apply_edit else None


def _resolves_edits(view: View) -> bool:
    actions = view.capabilities.text_document and view.capabilities.text_document.code_action
    return bool(actions and actions.resolve_support and "edit" in actions.resolve_support.properties)


def _checksum(document: Document) -> int:
    return zlib.crc32(document.text.encode(errors="replace"))
