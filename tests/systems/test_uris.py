"""A file has one URI, however the editor spells it."""

from pathlib import Path, PureWindowsPath
from urllib.parse import quote

import pytest

from lsp_server.lsp.positions import uri_of
from tests.support.driver import Editor


def as_vs_code(path):
    return f"file://{'/' if path.drive else ''}{quote(path.drive.lower() + path.as_posix().removeprefix(path.drive))}"


@pytest.mark.parametrize(
    ("path", "like", "uri"),
    [
        (r"C:\My Work\a.md", "file:///c%3A/x", "file:///c%3A/My%20Work/a.md"),
        (r"d:\a.md", "file:///C:/x", "file:///D:/a.md"),
        (r"\\host\share\a.md", "file:///c%3A/x", "file://host/share/a.md"),
        (r"C:\a.md", "", "file:///C:/a.md"),
    ],
)
def test_a_drive_is_spelled_as_the_editor_spells_it(path, like, uri):
    class OnWindows(PureWindowsPath):
        def as_uri(self):
            return f"file:{'///' if self.drive.endswith(':') else ''}{quote(self.as_posix(), '/:')}"

    assert uri_of(OnWindows(path), like=like) == uri


@pytest.mark.parametrize("spell", [as_vs_code, Path.as_uri])
def test_problems_keep_their_uri_when_the_file_is_opened_and_closed(make_repo, home, spell):
    name = "100%41 größer"
    repo = make_repo(
        {f"{name}/.git/HEAD": "", f"{name}/CLAUDE.md": "@gone.md\r\n@Style.md\r\n", f"{name}/Style.md": "x"}
    )
    file = repo / name / "CLAUDE.md"
    uri = spell(file)
    with Editor(file.parent, home, uri=spell(file.parent)) as editor:
        editor.wait(lambda: editor.diagnostics)
        assert list(editor.diagnostics) == [uri]
        document = {"uri": uri, "languageId": "markdown", "version": 1, "text": "@Style.md\r\n"}
        editor.notify("textDocument/didOpen", {"textDocument": document})
        editor.wait(lambda: "gone.md" not in str(editor.diagnostics[uri]))
        assert editor.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
        [link] = editor.request("textDocument/documentLink", {"textDocument": {"uri": uri}})
        assert link["target"] == spell(file.with_name("Style.md"))
        editor.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        editor.wait(lambda: "gone.md" in str(editor.diagnostics[uri]))
        assert list(editor.diagnostics) == [uri]
