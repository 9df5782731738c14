"""Through a real server process."""

import re
import shutil

import pytest

from lsp_server.agents.registry import AGENTS
from lsp_server.api.lenses import file_hints, file_lenses
from tests.support.core import places, project_in, prose, rule, skill
from tests.support.driver import Editor, lay_out, tare_json
from tests.support.editing import await_analysis, document, shown

WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}


def hints(editor, path):
    found = editor.request("textDocument/inlayHint", {"textDocument": {"uri": path.as_uri()}, "range": WHOLE})
    return [(hint["position"]["line"], hint["position"]["character"], hint["label"]) for hint in found]


def tokens(words):
    return int(re.search(r"(\d+) tokens", words)[1])


def test_a_lone_cr_ends_a_line_as_in_the_editor(make_repo, home):
    text = "# Shop\n\n```sh\n# No heading\n@gone.md\n```\n\n## Docs\nSee @a.md\nand @lost.md\n"
    repo = make_repo({"CLAUDE.md": text.replace("\n", "\r").encode(), "a.md": "Alpha.\n"})
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        assert [hint[:2] for hint in hints(editor, repo / "CLAUDE.md")] == [(0, 6), (7, 7), (8, 9)]
    assert places(project_in(repo, "claude")) == ["CLAUDE.md:10 import-not-loaded"]


def test_lenses_say_cost_share_and_when_for_each_agent(make_repo, home):
    files = {
        "AGENTS.md": prose(10),
        "pkg/AGENTS.md": "Be brief.",
        "GEMINI.md": "a",
        "README.md": "# About",
        ".claude/rules/a.md": rule("paths: pkg/**"),
        ".claude/skills/s/SKILL.md": skill("s"),
    }
    repo = make_repo(files)
    exact = tare_json("count", repo / "AGENTS.md", "--model", "gpt-5.5", home=home)["files"][0]["tokens"]
    with Editor(repo, home, {"agents": ["claude", "codex"]}) as editor:
        titles = {
            name: [re.sub(r"\d+ tokens · <?[\d.]+% of window", "N", title) for title in editor.titles(repo / name)]
            for name in files
        }
        assert editor.titles(repo / "AGENTS.md")[0].endswith(f" | Codex: {exact}")
        assert "32,268 bytes left under its cap" in editor.at("hover", repo / "AGENTS.md", 0)["contents"]["value"]
    assert titles == {
        "AGENTS.md": [f"Claude Code: N · always | Codex: {exact}"],
        "pkg/AGENTS.md": ["Claude Code: N · on a matching file | Codex: when started in pkg/"],
        "GEMINI.md": ["Claude Code, Codex: never loaded"],
        "README.md": [],
        ".claude/rules/a.md": ["Claude Code: N · on a matching file | Codex: never loaded"],
        ".claude/skills/s/SKILL.md": ["Claude Code: N · header only | Codex: never loaded"],
    }


@pytest.mark.parametrize(
    ("agent", "name", "beside", "when"),
    [
        ("claude", ".github/CLAUDE.md", {}, "on a matching file"),
        ("claude", "pkg/.notes/deep/CLAUDE.md", {}, "on a matching file"),
        ("claude", ".notes/.claude/rules/a.md", {}, "on a matching file"),
        ("codex", ".github/AGENTS.md", {}, "when started in .github/"),
        ("gemini", "pkg/AGENTS.md", {"repo/pkg/GEMINI.md": "@./AGENTS.md\n"}, "on a matching file"),
        (
            "codex",
            "pkg/CLAUDE.md",
            {"home/.codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]'},
            "when started in pkg/",
        ),
    ],
)
def test_a_nested_file_loads_in_a_hidden_folder_and_under_another_name(agent, name, beside, when, make_repo, tmp_path):
    repo = make_repo({name: "Be brief.\n"})
    lay_out(tmp_path, beside)
    (lens,) = file_lenses(project_in(repo, agent), repo / name)
    assert lens.title.endswith(f" · {when}")


@pytest.mark.parametrize(
    ("name", "header"),
    [("pkg/.claude/skills/s/SKILL.md", ""), (".claude/skills/s/SKILL.md", "paths: pkg/**\n")],
)
def test_a_skill_that_is_listed_later_has_its_sections_counted(name, header, make_repo, home):
    body = f"# Steps\n{prose(10)}"
    path = (repo := make_repo({name: f"---\nname: s\ndescription: Ships.\n{header}---\n{body}"})) / name
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        ((line, _, label),) = hints(editor, path)
        assert tokens(label) == project_in(repo, "claude").loadout(AGENTS["claude"]).model.count(body)
        assert editor.at("hover", path, line)["contents"]["value"].count(f"| {tokens(label)} | ") == 1
        assert editor.titles(path)[0].endswith(" · header on a matching file")


def test_a_file_that_is_not_sent_says_how_it_could_be(make_repo, home):
    files = {
        ".claude/skills/s/SKILL.md": "---\nname: s\ndescription: Ships.\ndisable-model-invocation: true\n---\nGo.\n",
        ".cursor/rules/a.mdc": "---\nalwaysApply: false\n---\nGo.\n",
        ".cursor/rules/b.md": "# Reviews\nGo.\n",
    }
    repo = make_repo(files)
    with Editor(repo, home, {"agents": ["claude", "cursor"]}) as editor:
        manual_skill, manual_rule, skipped = (repo / name for name in files)
        assert editor.titles(manual_skill) == ["Claude Code, Cursor: only when you ask for it"]
        assert editor.titles(manual_rule) == ["Cursor: only when you ask for it | Claude Code: never loaded"]
        assert "| Cursor |  |  | never: " in editor.at("hover", skipped, 0)["contents"]["value"]


def test_cursor_lists_a_skill_with_paths_only_for_a_matching_file(make_repo):
    repo = make_repo({".cursor/skills/s/SKILL.md": skill("s", more="paths: pkg/**\n")})
    (lens,) = file_lenses(project_in(repo, "cursor"), repo / ".cursor/skills/s/SKILL.md")
    assert "header on a matching file" in lens.title


def test_the_heading_over_a_whole_file_costs_what_the_file_does(make_repo):
    text = "# Top\n" + "".join(f"## Part {number}\nKeep it short.\n" for number in range(30))
    path = make_repo({"CLAUDE.md": text.strip()}) / "CLAUDE.md"
    project = project_in(path.parent, "claude")
    assert tokens(file_hints(project, path)[0].label) == tokens(file_lenses(project, path)[0].title)


@pytest.mark.parametrize(("lines", "words"), [(100, "Gemini CLI"), (600, "bytes left"), (700, "cut at line")])
def test_one_short_lens_says_first_what_an_agent_loses(make_repo, home, lines, words):
    repo = make_repo({"AGENTS.md": prose(lines), "CLAUDE.md": "@AGENTS.md\n"})
    with Editor(repo, home, {"agents": ["claude", "copilot", "copilot-vscode", "cursor", "gemini", "codex"]}) as editor:
        (title,) = editor.titles(repo / "AGENTS.md")
    assert len(title) <= 120
    assert words in title.split(" | ")[1]


def test_the_first_agent_of_the_setting_comes_first_everywhere(make_repo, home):
    path = make_repo({"AGENTS.md": f"# Top\n{prose(10)}"}) / "AGENTS.md"
    with Editor(path.parent, home, {"agents": ["codex", "claude"]}) as editor:
        assert [each["agent"] for each in editor.request("tare/overview", {})["agents"]] == ["codex", "claude"]
        (title,) = editor.titles(path)
        assert title.startswith("Codex: ")
        assert tokens(hints(editor, path)[0][2]) == tokens(title)
        assert editor.request("tare/chat/open", {})["state"]["agent"] == "codex"


def test_only_an_open_file_has_its_cost_among_the_problems(make_repo, home):
    repo = make_repo({"CLAUDE.md": "@a.md\n", "a.md": "Be brief.\n"})
    with Editor(repo, home) as editor:
        await_analysis(editor)
        assert shown(editor) == {}
        editor.open(repo / "a.md")
        editor.wait(lambda: editor.codes(repo / "a.md") == ["file-cost"])
        assert len(shown(editor)) == 1
        editor.notify("textDocument/didClose", document(repo / "a.md"))
        editor.wait(lambda: not shown(editor))


def test_unsaved_text_wins_and_editing_an_import_updates_its_importer(make_repo, home):
    repo = make_repo({"CLAUDE.md": "# A\n@a.md\n## B\nb\n", "a.md": "@b.md", "b.md": "b"})
    top, inner = repo / "CLAUDE.md", repo / "b.md"
    with Editor(repo, home) as editor:
        editor.open(inner)
        before = hints(editor, top)
        editor.change(inner, prose(10), 2)
        after = hints(editor, top)
        assert [hint[:2] for hint in after] == [(0, 3), (1, 5), (2, 4)]
        assert tokens(after[1][2]) == tokens(editor.titles(inner)[0]) + tokens(editor.titles(repo / "a.md")[0])
        assert tokens(after[0][2]) > tokens(after[2][2])
        editor.notify("textDocument/didClose", {"textDocument": {"uri": inner.as_uri()}})
        assert hints(editor, top) == before


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 6), ("utf-8", 12)])
def test_imports_are_links_at_the_right_column(make_repo, home, encoding, column):
    repo = make_repo({"CLAUDE.md": "a\r\n😀规\u2028  @docs/a.md\r\n@docs/", "docs/a.md": "a", "docs/my b.md": "b"})
    path, target = repo / "CLAUDE.md", (repo / "docs/a.md").as_uri()
    with Editor(repo, home, capabilities={"general": {"positionEncodings": [encoding]}}) as editor:
        (link,) = editor.request("textDocument/documentLink", {"textDocument": {"uri": path.as_uri()}})
        assert (link["range"]["start"], link["target"]) == ({"line": 1, "character": column}, target)
        assert editor.at("definition", path, 1, column + 1)["uri"] == target
        assert "docs/a.md" in editor.at("hover", path, 1, column + 1)["contents"]["value"]
        assert [item["textEdit"]["newText"] for item in editor.at("completion", path, 2, 99)] == ["a.md", "my\\ b.md"]


def test_a_closed_file_gets_its_cut_and_dimmed_text(make_repo, home):
    repo = make_repo({"AGENTS.md": f"# Top\n## Small\na\n## Big <b>\n{prose(700)}## Lost\nb\n"})
    path = repo / "AGENTS.md"
    with Editor(repo, home) as editor:
        editor.wait(lambda: editor.codes(path))
        found = {diagnostic.get("code"): diagnostic for diagnostic in editor.diagnostics[path.as_uri()]}
        assert set(found) == {"file-too-large", "truncated", None}
        assert "heaviest sections are “Big <b>”" in found["file-too-large"]["message"]
        assert found["truncated"]["codeDescription"]["href"].endswith("problems.md#truncated")
        assert (found[None]["tags"], found[None]["range"]["start"]) == ([1], found["truncated"]["range"]["start"])
        assert hints(editor, path)[-1][2].endswith("lost to Codex")
        assert "never: past the cut" in editor.at("hover", path, 704)["contents"]["value"]
        breakdown = editor.request("tare/breakdown", {"uri": path.as_uri(), "agent": "codex"})["markdown"]
        assert "| ## Big \\<b\\> | 4 |" in breakdown


def test_changes_on_disk_are_noticed_without_the_editor(make_repo, home):
    repo = make_repo({"CLAUDE.md": "@docs/a.md"})
    top, nested, user = repo / "CLAUDE.md", repo / "new/deep/AGENTS.md", home / ".claude/rules/mine.md"

    def write(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    with Editor(repo, home, {"agents": ["claude"], "ignore": ["file-cost"]}) as editor:
        for change, path, codes in [
            (lambda: None, top, ["import-not-loaded"]),
            (lambda: write(repo / "docs/a.md", "a"), top, []),
            (lambda: write(repo / "docs/a.md", "@gone.md"), repo / "docs/a.md", ["import-not-loaded"]),
            (lambda: (repo / "docs").rename(repo / "notes"), top, ["import-not-loaded"]),
            (lambda: write(nested, "b"), nested, ["shadowed"]),
            (lambda: shutil.rmtree(repo / "new"), nested, []),
            (lambda: write(user, rule("globs: src/**")), user, ["rule-always-loaded"]),
            (lambda: write(repo / "tare.toml", 'exclude = ["CLAUDE.md"]'), top, []),
        ]:
            change()
            editor.wait(lambda path=path, codes=codes: editor.codes(path) == codes)


def test_settings_and_folders_change_without_a_restart(make_repo, home, tmp_path):
    repo = make_repo({"AGENTS.md": prose(10), "../other/GEMINI.md": "@alice"})
    path, other = repo / "AGENTS.md", tmp_path / "other"
    with Editor(repo, home) as editor:
        editor.open(path)
        editor.wait(lambda: editor.codes(path) == ["file-cost"])
        editor.notify("workspace/didChangeConfiguration", {"settings": {"tare": {"thresholds": {"fileTokens": 50}}}})
        editor.wait(lambda: editor.codes(path) == ["file-cost", "file-too-large"])
        event = {
            "added": [{"uri": other.as_uri(), "name": "other"}],
            "removed": [{"uri": repo.as_uri(), "name": "repo"}],
        }
        editor.notify("textDocument/didClose", document(path))
        editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        editor.wait(lambda: not editor.codes(path) and "import-not-loaded" in editor.codes(other / "GEMINI.md"))
        assert [agent["agent"] for agent in editor.request("tare/overview", {})["agents"]] == ["gemini"]


def test_a_workspace_reached_through_a_link_keeps_its_own_uris(make_repo, home, tmp_path):
    (tmp_path / "alias").symlink_to(make_repo({"CLAUDE.md": "@gone.md"}))
    with Editor(tmp_path / "alias", home) as editor:
        editor.wait(lambda: "import-not-loaded" in editor.codes(tmp_path / "alias/CLAUDE.md"))
        assert editor.titles(tmp_path / "alias/CLAUDE.md")[0].endswith("always")


def test_a_settings_file_gets_a_lens_for_each_server(make_repo, home):
    repo = make_repo({"CLAUDE.md": "a", ".mcp.json": '{"mcpServers": {\n"db": {"command": "never-run"}}}'})
    with Editor(repo, home) as editor:
        lens, _ = editor.lenses(repo / ".mcp.json")
    assert (lens["range"]["start"]["line"], lens["command"]["title"]) == (1, "Claude Code: not measured")
