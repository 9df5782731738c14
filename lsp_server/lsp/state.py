"""The server's state: open documents, workspace folders, settings and the snapshot that they give."""

import asyncio
import os
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_server import __version__
from lsp_server.api.workspace import EditorFiles
from lsp_server.base.cancelling import abandonable
from lsp_server.base.errors import TareError
from lsp_server.base.giving_way import RightOfWay
from lsp_server.base.wire import to_json
from lsp_server.lsp.positions import Positions, path_of, uri_of
from lsp_server.lsp.transport import Protocol
from lsp_server.project.project import Project

T = TypeVar("T")
P = TypeVar("P", bound="_OfAFolder")
Handler = Callable[[dict[str, Any]], Awaitable[Any]]
# After a keystroke these do not wait for a look at the disk. If it has changed, the watcher has them asked again.
_REDRAWN = (types.TEXT_DOCUMENT_CODE_LENS, types.TEXT_DOCUMENT_INLAY_HINT)


class _OfAFolder(typing.Protocol):
    @property
    def folder(self) -> str | None: ...


class Buffer(NamedTuple):
    path: Path
    text: str
    version: int


@dataclass(frozen=True)
class Document:
    """A file with all that a feature needs to answer about it, off the main loop."""

    uri: str
    path: Path
    view: "View"
    project: Project
    positions: Positions

    @property
    def text(self) -> str:
        return self.positions.text


@dataclass(frozen=True)
class View:
    """The state at one moment. Safe to read from any thread."""

    files: EditorFiles
    tabs: dict[str, Buffer]  # by URI, the one last edited at the end
    folders: list[Path]
    sample_uri: str  # shows how the editor spells one
    settings: dict[str, Any]
    encoding: str
    capabilities: types.ClientCapabilities

    @property
    def buffers(self) -> dict[str, Buffer]:
        """The tabs whose file is on disk."""
        return {uri: tab for uri, tab in self.tabs.items() if self.files.has(tab.path)}

    def project(self, folder: Path) -> Project:
        return self.files.project(folder, self.settings)

    def document(self, uri: str, path: Path) -> Document:
        """A tab whose file is not on disk is shown as it would be once saved. Nothing else counts it."""
        if uri in self.tabs and not self.files.has(path):
            view = replace(self, files=self.files.once_saved(path, self.tabs[uri].text))
        else:
            view = self
        # The folder is resolved, as the project's is; the file itself may be a link.
        path = view.files.real(path.parent) / path.name
        return Document(uri, path, view, view.project(view.files.folder_of(path, view.folders)), view.positions(path))

    def positions(self, path: Path) -> Positions:
        return Positions(self.files.text(path), self.encoding)

    def uris(self, path: Path) -> list[str]:
        """The names under which the editor has the file open, or else the one that it would use."""
        real = self.files.real(path)
        if opened := [uri for uri, tab in reversed(self.tabs.items()) if self.files.real(tab.path) == real]:
            return opened
        for folder in self.folders:
            if path.is_relative_to(base := self.files.real(folder)):
                return [uri_of(folder / path.relative_to(base), like=self.sample_uri)]
        return [uri_of(path, like=self.sample_uri)]


class TareServer(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls splits lines at U+2028 and form feeds, so ranged edits would land on the wrong line.
        super().__init__("tare", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self.files = EditorFiles.of_machine()
        self.buffers: dict[str, Buffer] = {}  # replaced, never changed: threads read it
        self.editor_settings: dict[str, Any] = {}
        self.folders_have_changed = False
        self._redrawing: set[str] = set()  # those of _REDRAWN that the editor has yet to ask for after an edit
        self.right_of_way = RightOfWay()  # of the answers about a document, over the diagnostics
        self.changed = asyncio.Event()
        self.on_refresh: list[Callable[[], None]] = []

    def view(self) -> View:
        uris = [folder.uri for folder in self.workspace.folders.values()]  # the keys have lost their escapes
        if not uris and self.workspace.root_uri and not self.folders_have_changed:
            uris = [self.workspace.root_uri]
        folders = [path for uri in uris if (path := path_of(uri))]
        encoding = types.PositionEncodingKind(self.workspace.position_encoding or "utf-16").value
        sample = next(iter(uris or self.buffers), "")
        return View(self.files, self.buffers, folders, sample, self.editor_settings, encoding, self.client_capabilities)

    async def on_view(self, compute: Callable[[View], T], *, quick: bool = False) -> T:
        """In a thread, and ahead of the diagnostics. With `quick`, a large tree is not gone over first."""
        with abandonable(), self.right_of_way.taken():
            return await asyncio.to_thread(compute, await self._current_view(quick))

    async def on_project(self, question: Callable[[Project, P], T], params: P) -> T:
        """In a thread, on the project of `params.folder` as it is read afresh."""
        return await asyncio.to_thread(lambda: question(self.project(params.folder), params))

    async def _current_view(self, quick: bool) -> View:
        """Checked against the disk, since a request may follow a write sooner than the watcher reports it."""
        view = self.view()
        if await asyncio.to_thread(view.files.are_current, "none" if quick else "not ignored"):
            return view
        self.renew(view.files)
        return replace(view, files=self.files if self.buffers == view.tabs else view.files.reread(_texts(view.tabs)))

    def folder(self, named: str | Path | None) -> Path:
        """A path or URI from a request; by default the first workspace folder."""
        path = (path_of(named) or named) if isinstance(named, str) else named
        folder = Path(path or next(iter(self.view().folders), Path.cwd()))
        if not os.path.isdir(folder):
            raise TareError(f"{folder} is not a folder.")
        return folder

    def project(self, folder: str | Path | None = None) -> Project:
        """Read afresh, with nothing kept from earlier requests."""
        return self.files.reread(_texts(self.buffers)).project(self.folder(folder), self.editor_settings)

    def hold(self, uri: str, buffer: Buffer) -> None:
        self.buffers = self._without(uri) | {uri: buffer}  # of two tabs on one file, the one last edited counts
        self.files = self.files.edited(buffer.path, buffer.text)
        self._redrawing = set(_REDRAWN)
        self.changed.set()

    def release(self, uri: str) -> None:
        self.buffers = self._without(uri)
        self.reread()

    def _without(self, uri: str) -> dict[str, Buffer]:
        return {other: buffer for other, buffer in self.buffers.items() if other != uri}

    def reread(self) -> None:
        self.files = self.files.reread(_texts(self.buffers))
        self.changed.set()

    def renew(self, outdated: EditorFiles) -> None:
        """Reread, unless that has happened since."""
        if self.files.is_same_reading(outdated):
            self.reread()

    def refresh(self) -> None:
        """Have the editor ask for lenses, hints and totals again."""
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)
        if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)
        self.protocol.notify("tare/changed", {})
        for listener in self.on_refresh:
            listener()

    def request(self, method: str) -> Callable[[Handler], Handler]:
        """Register a custom request whose params are a dictionary and whose result is a `Wire` or JSON data."""

        def register(handler: Handler) -> Handler:
            async def answer(params: Any) -> Any:
                if not isinstance(params, dict | None):
                    raise TareError(f"The params of {method} must be an object.")
                with abandonable():
                    return to_json(await handler(params or {}))

            self.feature(method)(answer)
            return handler

        return register

    def document_feature(self, method: str, compute: Callable[[Document, Any], Any], options: Any = None) -> None:
        """Register a feature that answers about one document, in a thread, so that typing never waits."""

        async def answer(params: Any) -> Any:
            uri = params.text_document.uri
            if (path := path_of(uri)) is None:
                return None

            def work(view: View) -> Any:
                return compute(view.document(uri, path), params)

            if method not in self._redrawing:
                return await self.on_view(work, quick=True)
            self._redrawing.remove(method)
            with abandonable(), self.right_of_way.taken():
                return await asyncio.to_thread(work, self.view())

        self.feature(method, options)(answer)


def _texts(tabs: dict[str, Buffer]) -> dict[Path, str]:
    return {tab.path: tab.text for tab in tabs.values()}
