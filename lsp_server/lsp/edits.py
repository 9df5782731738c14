"""A fix as one workspace edit."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types

from lsp_server.lsp.state import Document
from lsp_server.markdown.spans import Span

if TYPE_CHECKING:
    from lsp_server.api.file_fixes import FileFix

_PREVIEW = "preview"

_Operation = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def workspace_edit(document: Document, fix: "FileFix", *, preview: bool = False) -> types.WorkspaceEdit:
    view = document.view
    offered = view.capabilities.workspace and view.capabilities.workspace.workspace_edit
    note = _PREVIEW if preview and offered and offered.change_annotation_support else None
    operations: list[_Operation] = []
    if fix.rename:
        operations.append(types.RenameFile(view.uris(fix.rename.old)[0], view.uris(fix.rename.new)[0]))
    for path, text, is_new, _ in fix.changes:
        uri = uri_of(document, path)
        if text is None:
            operations.append(types.DeleteFile(uri, annotation_id=note))
            continue
        if is_new:
            operations.append(types.CreateFile(uri, annotation_id=note))
        place, new = _difference(document, path, text)
        edit = types.AnnotatedTextEdit(note, place, new) if note else types.TextEdit(place, new)
        version = view.buffers[uri].version if uri in view.buffers else None
        operations.append(types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, version), [edit]))
    operations.sort(key=lambda step: not isinstance(step, types.CreateFile))  # or VS Code's undo stops halfway
    edits = [operation for operation in operations if isinstance(operation, types.TextDocumentEdit)]
    if not (offered and offered.document_changes) and len(edits) == len(operations):
        plain = {e.text_document.uri: [edit for edit in e.edits if isinstance(edit, types.TextEdit)] for e in edits}
        return types.WorkspaceEdit(changes=plain)
    annotations = {note: types.ChangeAnnotation(fix.title, needs_confirmation=True)} if note else None
    return types.WorkspaceEdit(document_changes=operations, change_annotations=annotations)


def uri_of(document: Document, path: Path) -> str:
    return document.uri if document.view.files.real(document.path) == path else document.view.uris(path)[0]


def _difference(document: Document, path: Path, new: str) -> tuple[types.Range, str]:
    """The lines that differ, so that the cursor and folds elsewhere stay where they are."""
    positions = document.view.positions(path)
    old = positions.text
    start = _alike(old.split("\n"), new.split("\n"))
    from_the_end = _alike(old[start:].split("\n")[::-1], new[start:].split("\n")[::-1])
    tail = max(from_the_end - 1, 0)  # the last line has no line end
    return positions.range(Span(start, len(old) - tail)), new[start : len(new) - tail]


def _alike(old: list[str], new: list[str]) -> int:
    """The characters in the leading lines that are equal, with a line end for each. The last one is never taken."""
    pairs = zip(old[:-1], new[:-1], strict=False)
    return sum(len(line) + 1 for line, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
