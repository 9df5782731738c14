"""Changes on disk that a running server must not miss."""

import sys
from pathlib import Path

import pytest

from tests.support import core, layouts
from tests.support.driver import Editor, tare
from tests.support.editing import actions, await_analysis, change_folders, come_to_rest, open_tab, shown

BROKEN = "Read @docs/absent.md first.\n"


@pytest.mark.parametrize(
    ("files", "links", "change", "name", "code"),
    [
        pytest.param(
            {"docs/v1.md": "a", "docs/v2.md": BROKEN},
            {"CLAUDE.md": "links/current.md", "links/current.md": "../docs/v1.md"},
            lambda repo: layouts.link(repo / "links/current.md", "../docs/v2.md"),
            "docs/v2.md",
            "import-not-loaded",
            id="a link in the middle of a chain",
        ),
        pytest.param(
            {".gitignore": "build/", "build/log": ""},
            {"CLAUDE.md": "build/out/rules.md"},
            lambda repo: layouts.write(repo / "build/out/rules.md", BROKEN),
            "build/out/rules.md",
            "import-not-loaded",
            id="the target of a link appears",
        ),
        pytest.param(
            {".gitignore": "gen/", "gen/a/log": "", ".claude/rules/a.md": core.rule("paths: gen/**/*.ts")},
            {},
            lambda repo: layouts.write(repo / "gen/a/client.ts", ""),
            ".claude/rules/a.md",
            "rule-never-loaded",
            id="an ignored file that a rule waits for",
        ),
        pytest.param(
            {"CLAUDE.md": "a", "lib/a.py": ""},
            {"api": "lib"},
            lambda repo: (layouts.remove(repo / "api"), layouts.write(repo / "api/CLAUDE.md", BROKEN)),
            "api/CLAUDE.md",
            "import-not-loaded",
            id="a link becomes a folder",
        ),
    ],
)
def test_a_problem_comes_or_goes_with_a_change_on_disk(make_repo, home, files, links, change, name, code):
    repo = make_repo(files, links)
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        await_analysis(editor)
        come_to_rest(editor)
        was_there = code in editor.codes(repo / name)
        change(repo)
        editor.wait(lambda: (code in editor.codes(repo / name)) != was_there)


def test_a_folder_that_was_replaced_is_watched_again(make_repo, home):
    repo = make_repo({"CLAUDE.md": "@docs/a.md", "docs/a.md": "a"})
    with Editor(repo, home) as editor:
        await_analysis(editor)
        come_to_rest(editor)
        layouts.remove(repo / "docs")
        layouts.write(repo / "docs/a.md", "a")
        come_to_rest(editor)
        layouts.write(repo / "docs/a.md", BROKEN)
        editor.wait(lambda: "import-not-loaded" in editor.codes(repo / "docs/a.md"))


def test_a_project_whose_parent_was_replaced_is_watched_again(tmp_path, home):
    layouts.write(tmp_path / "work/repo/src/a.py", "")
    repo = tmp_path / "work/repo"
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        await_analysis(editor)
        come_to_rest(editor)
        (tmp_path / "work").rename(tmp_path / "old")
        layouts.write(repo / "src/a.py", "")
        come_to_rest(editor)
        layouts.write(repo / "src/CLAUDE.md", BROKEN)
        editor.wait(lambda: "import-not-loaded" in editor.codes(repo / "src/CLAUDE.md"))


def test_changes_are_noticed_where_the_system_refuses_to_watch(make_repo, home):
    code = "import os, watchfiles as w, lsp_server.lsp.server as s; w.watch = lambda *_, **__: os.close(-1); s.run()"
    repo = make_repo({"CLAUDE.md": "a"})
    with Editor(repo, home, command=[sys.executable, "-c", code]) as editor:
        await_analysis(editor)
        come_to_rest(editor)
        layouts.write(repo / "pkg/CLAUDE.md", BROKEN)
        editor.wait(lambda: "import-not-loaded" in editor.codes(repo / "pkg/CLAUDE.md"))


def test_a_request_sees_a_file_that_has_just_appeared(make_repo, home):
    repo = make_repo({"CLAUDE.md": "a"})
    with Editor(repo, home) as editor:
        for count in (1, 2):
            layouts.write(repo / f"pkg{count}/CLAUDE.md", BROKEN)
            assert editor.request("tare/overview", {})["agents"][0]["problems"] == count
        editor.request("tare/context", {})
        layouts.write(repo / "new/CLAUDE.md", "b")
        assert str(repo / "new/CLAUDE.md") in [s["path"] for s in editor.request("tare/context", {})["sources"]]
        before = editor.titles(repo / "CLAUDE.md")
        layouts.write(repo / "CLAUDE.md", core.prose(9))
        assert editor.titles(repo / "CLAUDE.md") != before


def test_a_deleted_file_is_gone_though_its_tab_is_open_and_back_once_saved(make_repo, home):
    texts = {"CLAUDE.md": f"Use tabs.\n\n{layouts.SHARED}", ".claude/rules/a.md": f"Be brief.\n\n{layouts.SHARED}"}
    repo = make_repo(texts)
    with Editor(repo, home, {"agents": ["claude"]}) as editor:

        def loaded():
            sources = editor.request("tare/context", {})["sources"]
            return {
                Path(s["path"]).relative_to(repo).as_posix() for s in sources if s["path"] and s["state"] == "loaded"
            }

        def quick_fixes():
            return [a["title"] for name in texts for a in actions(editor, repo / name, 0) if a["kind"] == "quickfix"]

        for name in texts:
            editor.open(repo / name)
        for name, text in texts.items():
            assert (loaded(), bool(quick_fixes())) == (set(texts), True)
            (repo / name).unlink()
            assert (quick_fixes(), loaded()) == ([], set(texts) - {name})
            editor.change(repo / name, text, 2)
            assert (quick_fixes(), loaded()) == ([], set(texts) - {name})
            (repo / name).write_text(text)


def test_a_tab_that_was_never_saved_shows_what_it_will_cost(make_repo, home):
    repo = make_repo({})
    with Editor(repo, home, {"agents": ["codex"]}) as editor:
        open_tab(editor, repo / "AGENTS.md", core.prose(5))
        unsaved = editor.titles(repo / "AGENTS.md")
        assert editor.request("tare/overview", {})["agents"][0]["memoryFiles"] == 0
        (repo / "AGENTS.md").write_text(core.prose(5))
        assert unsaved == editor.titles(repo / "AGENTS.md") != []


def test_nothing_is_reported_once_the_last_folder_is_removed(make_repo, home):
    repo = make_repo({"CLAUDE.md": BROKEN})
    with Editor(repo, home) as editor:
        editor.wait(lambda: shown(editor))
        change_folders(editor, removed=[repo])
        editor.wait(lambda: not shown(editor))


def test_a_repeated_check_sees_a_link_that_became_a_folder(make_repo, home):
    repo = make_repo({"tare.toml": 'agents = ["codex"]', "AGENTS.md": "Use tabs.", "lib/a.py": ""}, {"api": "lib"})
    assert tare("check", repo, home=home).returncode == 0
    (repo / "api").unlink()
    layouts.write(repo / "api/AGENTS.md", core.prose(700))
    assert tare("check", repo, home=home).returncode == 1
