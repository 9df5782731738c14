"""Code actions, for each kind of client."""

from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from lsp_server.api.file_fixes import fixes_at
from lsp_server.markdown.spans import Span
from tests.support.core import places, project_in, prose, rule
from tests.support.driver import Editor
from tests.support.editing import actions, document

SECTION = "A refund is a new row that points to its charge."
AGENTS = f"# Shop\n\n## Payments\n\n{SECTION}\n"
RESOLVES = {"textDocument": {"codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}}}
APPLIES = {"workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}}


def save(edit):
    """As an editor that applies the edit and saves every file."""
    by_uri = edit.get("changes") or {
        step["textDocument"]["uri"]: step["edits"] for step in edit["documentChanges"] if "edits" in step
    }
    for uri, (change,) in by_uri.items():
        path = Path(to_fs_path(uri))
        path.parent.mkdir(parents=True, exist_ok=True)
        text = path.read_bytes().decode() if path.exists() else ""
        start, end = (
            sum(map(len, text.splitlines(True)[: place["line"]])) + place["character"]
            for place in (change["range"]["start"], change["range"]["end"])
        )
        path.write_bytes((text[:start] + change["newText"] + text[end:]).encode())


def on_disk(repo):
    return sorted(path.name for path in repo.rglob("*.md") if SECTION in path.read_text())


def run(editor, action):
    """Returns what the server asks of the editor, and what it says."""
    editor.last_id += 1
    editor._send(id=editor.last_id, method="workspace/executeCommand", params=action["command"])
    edits = []
    while (message := editor.inbox.get(timeout=20)).get("method") != "window/showMessage":
        if message.get("method") == "workspace/applyEdit":
            edits.append(message["params"]["edit"])
            editor._send(id=message["id"], result={"applied": True})
    return edits, message["params"]["message"]


def test_a_client_that_resolves_gets_the_edit_only_when_it_chooses(make_repo, home):
    path = make_repo({"AGENTS.md": AGENTS}) / "AGENTS.md"
    with Editor(path.parent, home, capabilities=RESOLVES) as editor:
        editor.open(path)
        (action,) = actions(editor, path, 2)
        assert "edit" not in action
        edit = editor.request("codeAction/resolve", action)["edit"]
        editor.change(path, f"\n{AGENTS}", 2)
        with pytest.raises(RuntimeError, match="changed since"):
            editor.request("codeAction/resolve", action)
    save(edit)
    assert on_disk(path.parent) == ["SKILL.md"]


def test_moved_text_is_on_disk_before_the_editor_is_asked_to_remove_it(make_repo, home):
    path = make_repo({"AGENTS.md": AGENTS}) / "AGENTS.md"
    with Editor(path.parent, home, capabilities=APPLIES) as editor:
        editor.open(path)
        (action,) = actions(editor, path, 2)
        assert on_disk(path.parent) == ["AGENTS.md"]
        (edit,), words = run(editor, action)
    assert on_disk(path.parent) == ["AGENTS.md", "SKILL.md"]
    assert "per request" in words
    assert [step["textDocument"]["uri"] for step in edit["documentChanges"]] == [path.as_uri()]
    save(edit)
    assert on_disk(path.parent) == ["SKILL.md"]


def test_text_does_not_move_into_a_file_with_unsaved_changes(make_repo, home):
    repo = make_repo({"AGENTS.md": f"{AGENTS}See `pay/a.py`.\n", "pay/a.py": "", "pay/AGENTS.md": "Old.\n"})
    with Editor(repo, home, {"agents": ["codex"]}, capabilities=APPLIES) as editor:
        editor.open(repo / "pay/AGENTS.md")
        editor.change(repo / "pay/AGENTS.md", "Unsaved.\n", 2)
        action = next(each for each in actions(editor, repo / "AGENTS.md", 2) if "pay/AGENTS.md" in each["title"])
        assert run(editor, action) == ([], "Save pay/AGENTS.md first. Nothing was changed.")
    assert (repo / "pay/AGENTS.md").read_text() == "Old.\n"


def test_text_does_not_move_into_an_open_file_where_an_undo_would_drop_it(make_repo, home):
    repo = make_repo({"AGENTS.md": f"{AGENTS}See `pay/a.py`.\n", "pay/a.py": "", "pay/AGENTS.md": "Old.\n"})
    with Editor(repo, home, {"agents": ["codex"]}, capabilities=APPLIES) as editor:
        editor.open(repo / "pay/AGENTS.md")
        editor.open(repo / "AGENTS.md")
        action = next(each for each in actions(editor, repo / "AGENTS.md", 2) if "pay/AGENTS.md" in each["title"])
        edits, words = run(editor, action)
        assert (edits, (repo / "pay/AGENTS.md").read_text()) == ([], "Old.\n")
        assert words.startswith("Close pay/AGENTS.md first")
        editor.notify("textDocument/didClose", document(repo / "pay/AGENTS.md"))
        (edit,), _ = run(editor, action)
    assert [step["textDocument"]["uri"] for step in edit["documentChanges"]] == [(repo / "AGENTS.md").as_uri()]
    assert SECTION in (repo / "pay/AGENTS.md").read_text()


@pytest.mark.parametrize(
    ("files", "name", "line", "words"),
    [
        ({"AGENTS.md": AGENTS}, "AGENTS.md", 2, "to a skill"),
        ({"CLAUDE.md": AGENTS}, "CLAUDE.md", 0, "Share one source"),
    ],
)
def test_a_preview_lists_its_files_in_an_order_that_never_loses_text(make_repo, home, files, name, line, words):
    repo = make_repo(files)
    with Editor(repo, home, {"clientCommands": True, "agents": ["claude", "codex"]}) as editor:
        found = (each for each in actions(editor, repo / name, line) if words in each["title"])
        preview = editor.request("tare/previewFix", next(found)["command"]["arguments"][0])
    steps = [(each["uri"], each["after"]) for each in preview["files"]]
    steps += [(each["uri"], each["before"]) for each in reversed(preview["files"])]
    texts = {(repo / name).as_uri(): AGENTS}
    for uri, text in steps:
        texts[uri] = text or ""
        assert SECTION in "".join(texts.values())
    assert len(steps) >= 4


REPEATED = "".join(f"Run suite {n} before you push, and say which of its tests you ran and why.\n\n" for n in range(4))
GONE = "# Shop\n\nSee @docs/gone.md first.\n"


@pytest.mark.parametrize(
    ("files", "name", "code", "scopes"),
    [
        ({"CLAUDE.md": GONE}, "CLAUDE.md", "import-not-loaded", ["line", "file", "project"]),
        (
            {"CLAUDE.md": GONE.replace("\n", "\r\n"), "pyproject.toml": '[tool.tare]\nignore = ["shadowed"] # why\n'},
            "CLAUDE.md",
            "import-not-loaded",
            ["line", "file", "project"],
        ),
        ({"CLAUDE.md": f"{prose(700)}```\nopen\n"}, "CLAUDE.md", "file-too-large", ["file", "project"]),
        (
            {".claude/rules/a.md": rule("globs: src/**")},
            ".claude/rules/a.md",
            "rule-always-loaded",
            ["file", "project"],
        ),
        ({".mcp.json": "{"}, ".mcp.json", "unreadable", ["file", "project"]),
        (
            {"CLAUDE.md": f"Use tabs.\n\n{REPEATED}", ".claude/rules/a.md": f"Be brief.\n\n{REPEATED}"},
            ".claude/rules/a.md",
            "sent-twice",
            ["file", "project"],
        ),
    ],
)
def test_each_action_that_silences_a_problem_does(make_repo, home, files, name, code, scopes):
    repo = make_repo(files)
    path = repo / name
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        editor.wait(lambda: code in editor.codes(path))
        marked = [each for each in editor.diagnostics[path.as_uri()] if each.get("code") == code]
        params = {**document(path), "range": marked[0]["range"], "context": {"diagnostics": marked}}
        found = [each for each in editor.request("textDocument/codeAction", params) if "Ignore" in each["title"]]
    assert [action["title"].split()[-1] for action in found] == scopes
    for action in found:
        assert code in str(places(project_in(repo, "claude")))
        save(action["edit"])
        project = project_in(repo, "claude")
        assert code not in str(places(project))
        assert not project.faults
        (repo / "tare.toml").unlink(missing_ok=True)
        for each, text in files.items():
            (repo / each).write_bytes(text.encode())


def test_a_short_repeat_can_be_dropped_only_while_its_other_copy_is_on_disk(make_repo, home):
    line = "Run the whole test suite before you push, and say which of the tests you ran.\n"
    repo = make_repo({"CLAUDE.md": f"Use tabs.\n\n{line}", ".claude/rules/a.md": f"Be brief.\n\n{line}"})
    paths = [repo / "CLAUDE.md", repo / ".claude/rules/a.md"]
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        for path in paths:
            editor.open(path)
        last = next(path for path in paths if actions(editor, path, 0))
        paths.remove(last)
        paths[0].unlink()
        assert actions(editor, last, 0) == []


REPEAT = "Always run the whole test suite and the linter before you commit, and never push to the main branch.\n"
PADDED = (
    "# Shop\n\nRead @gone.md\n\n| a          | b          |\n|------------|------------|\n| c          | d          |\n"
)


@pytest.mark.parametrize(
    ("files", "agents", "line", "keys"),
    [
        ({"CLAUDE.md": PADDED}, ["claude"], 0, ["tidy"]),
        ({"CLAUDE.md": PADDED}, ["claude"], 2, []),  # a problem that tidying does not touch
        ({"AGENTS.md": "Test it first ⚠️ \nShip it.\n"}, ["codex"], 0, []),  # the space is free
        ({"CLAUDE.md": REPEAT, ".cursor/rules/a.mdc": rule("alwaysApply: true") + REPEAT}, ["claude", "cursor"], 0, []),
    ],
)
def test_tidying_and_sharing_are_offered_only_where_they_do_something(files, agents, line, keys, make_repo):
    name, text = next(iter(files.items()))
    repo, at = make_repo(files), sum(map(len, text.splitlines(True)[:line]))
    offered = fixes_at(project_in(repo, " ".join(agents)), repo / name, Span(at, at))
    assert [fix.key for fix in offered if fix.key in ("tidy", "share")] == keys
