"""When the editor renames a file, the imports and paths that name it follow."""

from lsprotocol import types

from lsp_server.lsp.positions import path_of
from lsp_server.lsp.state import TareServer, View
from lsp_server.markdown.spans import Span

_EVERY_FILE = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
)


def register(server: TareServer) -> None:
    @server.feature(types.WORKSPACE_WILL_RENAME_FILES, _EVERY_FILE)
    async def will_rename(params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        return await server.on_view(lambda view: _edit(view, params))


def _edit(view: View, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    from lsp_server.api.renaming import edits_for_renames  # on use: it slows the first lens

    paths = ((path_of(file.old_uri), path_of(file.new_uri)) for file in params.files)
    renames = [(old, new) for old, new in paths if old and new]
    changes = {}
    for project in map(view.project, view.folders):
        for path, edits in edits_for_renames(project, renames).items():
            place = view.positions(path).range
            changes[view.uris(path)[0]] = [types.TextEdit(place(Span(start, end)), new) for start, end, new in edits]
    return types.WorkspaceEdit(changes=changes) if changes else None
