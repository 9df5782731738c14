import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.fixes.offers import FixKind, proposals
from lsp_server.fixes.safe import safe_fixes
from lsp_server.fixes.whitespace import without_spare_whitespace
from lsp_server.markdown.outline import PARSER
from lsp_server.markdown.spans import Lines, Span
from lsp_server.usage.building import build_report
from lsp_server.workspace.writing import save
from tests.support.core import places, project_in, prose, rule, skill
from tests.support.driver import Editor, lay_out
from tests.support.fixing import offers


def take(repo, agents, name, line, words):
    """Apply the one offer on that line whose title holds `words`."""
    project = project_in(repo, agents)
    span = Lines(project.snapshot.text(repo / name)).span(line - 1)
    (change,) = [offer.change for offer in offers(project, repo / name, span) if words in offer.change.title]
    save(project.snapshot, change.texts)
    for path in change.deleted:
        path.unlink()
    return project_in(repo, agents)


def state(project, agent, name, read=()):
    loadout = project.loadout(AGENTS[agent], read=[project.root / path for path in read])
    return [source.state for source in loadout.walk() if source.path == project.root / name]


@pytest.mark.parametrize(
    ("agent", "name", "text", "line", "repaired"),
    [
        ("claude", "CLAUDE.md", "参考@docs/a.md。", 1, "参考 @docs/a.md 。"),
        ("claude", "CLAUDE.md", "@docs/b c.md", 1, "@docs/b\\ c.md"),
        ("claude", ".claude/CLAUDE.md", "@docs/a.md", 1, "@../docs/a.md"),
        ("gemini", "GEMINI.md", "Ask @alice.", 1, "Ask `@alice`."),
        ("claude", ".claude/rules/r.md", rule("globs: **/*.md"), 2, rule('globs: "**/*.md"\npaths:\n  - "**/*.md"')),
        ("claude", ".claude/rules/r.md", rule("paths:\n  - **/*.md"), 2, rule('paths:\n  - "**/*.md"')),
        ("cursor", ".cursor/rules/r.mdc", rule("globs: *.md"), 2, rule("globs: **/*.md")),
        ("copilot", ".github/skills/s/SKILL.md", skill("s", "Use when: x"), 3, skill("s", '"Use when: x"')),
        ("codex", ".agents/skills/s/SKILL.md", "\n" + skill("s"), 1, skill("s")),
    ],
)
def test_repairs(make_repo, agent, name, text, line, repaired):
    repo = make_repo({name: text, "docs/a.md": "a", "docs/b c.md": "b"})
    assert places(take(repo, agent, name, line, "per request")) == []
    assert (repo / name).read_text() == repaired


SECTION = """# Top

See [the steps](#steps) and [the guide][guide].

## API

Routes live in `src/api/routes.py`: see [notes](docs/a.md#x), [the top](#top), [the guide][guide] and @docs/a.md

### Steps

One.

## End

[guide]: docs/a.md
"""
API = {"AGENTS.md": SECTION, "CLAUDE.md": "@AGENTS.md", "src/api/routes.py": "", "docs/a.md": "a"}


def test_a_section_moves_to_a_skill_with_its_links_working(make_repo):
    project = take(repo := make_repo(API), "claude codex", "AGENTS.md", 5, "to a skill")
    moved, rest = (repo / ".agents/skills/api/SKILL.md").read_text(), (repo / "AGENTS.md").read_text()
    for link in (
        "(../../../docs/a.md#x)",
        "(../../../AGENTS.md#top)",
        "@../../../docs/a.md",
        "[guide]: ../../../docs/a.md",
    ):
        assert link in moved
    assert "[the steps](.agents/skills/api/SKILL.md#steps)" in rest
    assert "## API\n\nRead the [api skill](.agents/skills/api/SKILL.md) when a task involves this.\n\n## End" in rest
    assert (
        state(project, "codex", ".agents/skills/api/SKILL.md")
        == state(project, "claude", ".claude/skills/api/SKILL.md")
        == ["listed"]
    )
    assert places(project) == []


def test_a_section_moves_to_a_rule_in_each_agents_form(make_repo):
    project = take(make_repo(API), "claude cursor qoder", "AGENTS.md", 5, "to a rule for src/api/**")
    for agent, name in [
        ("claude", ".claude/rules/api.md"),
        ("cursor", ".cursor/rules/api.mdc"),
        ("qoder", ".qoder/rules/api.md"),
    ]:
        assert state(project, agent, name) + state(project, agent, name, ["src/api/routes.py"]) == ["lazy", "loaded"]


def test_a_section_moves_to_a_nested_file_that_claude_code_also_gets(make_repo):
    project = take(make_repo(API), "claude codex", "AGENTS.md", 5, "to src/api/AGENTS.md")
    assert state(project, "claude", "src/api/AGENTS.md", ["src/api/routes.py"]) == ["loaded"]
    assert places(project) == []


@pytest.mark.parametrize(
    ("name", "files", "places"),
    [
        ("CLAUDE.md", {}, ["a skill", "a rule for src/api/**", "src/api/CLAUDE.md"]),
        ("CLAUDE.md", {".gitignore": ".claude\n"}, ["a document", "src/api/CLAUDE.md"]),
        ("CLAUDE.md", {".gitignore": "src/api/*.md\n"}, ["a skill", "a rule for src/api/**"]),
        (".claude/rules/api.md", {}, ["src/api/CLAUDE.md"]),
    ],
)
def test_a_move_is_listed_only_if_it_can_be_made_and_names_its_real_place(make_repo, name, files, places):
    header = '---\npaths: ["src/**"]\n---\n' if "rules" in name else ""
    repo = make_repo({name: f"{header}## API\n\nIt is in `src/api/`.\n", "src/api/routes.py": "", **files})
    listed = list(proposals(project_in(repo, "claude"), repo / name, Span(len(header), len(header))))
    moves = [each for each in listed if each.title.startswith("Move section “")]
    assert [each.title for each in moves] == [f"Move section “API” to {place}" for place in places]
    assert [each.work_out().what for each in moves] == [each.title for each in moves]


def test_white_space_in_the_code_of_a_long_file_is_no_padding(make_repo):
    repo = make_repo({"CLAUDE.md": f"# Shop\n\n{prose(600).strip()}\n\n```\na\n  \n----\n```\n"})
    assert (repo / "CLAUDE.md").stat().st_size > 20_000
    assert "tidy" not in [each.key for each in proposals(project_in(repo, "claude"), repo / "CLAUDE.md", Span(0, 0))]


def test_an_import_becomes_a_pointer(make_repo):
    take(repo := make_repo({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": prose(9)}), "", "CLAUDE.md", 1, "into a pointer")
    assert (repo / "CLAUDE.md").read_text() == "Read [docs/a.md](docs/a.md) when the task calls for it.\n"


@pytest.mark.parametrize(
    ("agents", "shared", "expected"),
    [
        ("claude codex", "# A\n\nBoth.\n", {"AGENTS.md": "# A\n\nBoth.\n", "CLAUDE.md": "@AGENTS.md\n\n# A\n\nOwn.\n"}),
        ("claude codex", None, {"AGENTS.md": "# A\n\nBoth.\n\nOwn.\n", "CLAUDE.md": "@AGENTS.md\n"}),
        ("claude copilot", "# A\n\nBoth.\n", {"AGENTS.md": "# A\n\nBoth.\n\n# A\n\nOwn.\n"}),
    ],
)
def test_one_source_for_both_files(make_repo, agents, shared, expected):
    repo = make_repo({"CLAUDE.md": "# A\n\nBoth.\n\nOwn.\n"} | ({"AGENTS.md": shared} if shared else {}))
    assert places(take(repo, agents, "CLAUDE.md", 1, "Share one source")) == []
    assert {path.name: path.read_text() for path in repo.glob("*.md")} == expected


def test_a_refactoring_reaches_the_editor_as_one_previewed_edit(make_repo, home):
    path = make_repo(API) / "AGENTS.md"
    offered = {
        "documentChanges": True,
        "resourceOperations": ["create"],
        "changeAnnotationSupport": {"groupsOnLabel": True},
    }
    with Editor(path.parent, home, capabilities={"workspace": {"workspaceEdit": offered}}) as editor:
        editor.open(path)
        place = {"line": 4, "character": 2}
        params = {
            "textDocument": {"uri": path.as_uri()},
            "range": {"start": place, "end": place},
            "context": {"diagnostics": []},
        }
        action = editor.request("textDocument/codeAction", params)[0]
    assert action["title"].startswith("Move section “API” to a skill (per request: Claude Code ")
    assert [step.get("kind", "edit") for step in action["edit"]["documentChanges"]] == ["create"] * 2 + ["edit"] * 3
    assert action["edit"]["documentChanges"][-1]["textDocument"] == {"uri": path.as_uri(), "version": 1}
    assert [note["needsConfirmation"] for note in action["edit"]["changeAnnotations"].values()] == [True]


BLOCKS = [
    "# Top\n",
    "## Tests\n",
    "## 规则\n",
    "### Deep\n",
    "Always run the whole test suite before you commit, and say which tests you ran.\n",
    "Keep the handlers in `src/api/` thin, and leave each decision to the service below.  \nNext line.   \n",
    "- Never edit a migration that has been merged, however small the mistake in it is.\n- Short.\n",
    "| key        | value      |\n|------------|------------|\n| one \\| two | `a`        |\n",
    "```\n# code   \n\n\n```\n",
    "\n\n",
    "@docs/a.md\n",
    prose(6),
]
documents = st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=7).map("\n".join)


def words(text):
    return {word for word in text.replace("|", " ").split() if word.strip("-") and "@" not in word}


@given(documents, st.sampled_from(["\n", "\r\n"]))
def test_tidying_renders_the_same_and_settles(text, newline):
    text = text.replace("\n", newline)
    assert PARSER.html(without_spare_whitespace(text)) == PARSER.html(text)
    assert without_spare_whitespace(without_spare_whitespace(text)) == without_spare_whitespace(text)


@settings(max_examples=25)
@given(documents, documents, st.booleans(), st.sets(st.sampled_from(list(AGENTS)), min_size=1, max_size=3))
def test_no_edit_loses_text_and_each_stated_saving_is_the_measured_one(tmp_path_factory, shared, own, imports, agents):
    root, agents = tmp_path_factory.mktemp("edits"), " ".join(agents)
    files = {
        "AGENTS.md": shared,
        "CLAUDE.md": f"@AGENTS.md\n\n{own}" if imports else own,
        "docs/a.md": BLOCKS[4],
        "src/api/a.py": "",
    }
    repo = root / "repo"

    def fresh():
        shutil.rmtree(repo, ignore_errors=True)
        lay_out(root, {f"repo/{name}": text for name, text in files.items()})
        return project_in(repo, agents)

    def totals(project):
        return {a.id: build_report(project.loadout(a), project).total for a in project.agents}

    def all_words():
        return {word for path in repo.rglob("*.md*") for word in words(path.read_text("utf-8"))}

    project = fresh()
    found = [o for name in ("AGENTS.md", "CLAUDE.md") for o in offers(project, repo / name, Span(0, len(files[name])))]
    before, had = totals(project), all_words()
    for kind, change, _ in found:
        save(fresh().snapshot, change.texts)
        after = project_in(repo, agents)
        assert had <= all_words()
        for agent in after.agents:
            assert change.savings[agent.id] == before[agent.id] - totals(after)[agent.id]
            if kind is FixKind.SAFE:
                sent = [words(" ".join(s.sent_text for s in p.loadout(agent).sources)) for p in (project, after)]
                assert sent[0] <= sent[1] and change.savings[agent.id] >= 0

    project = fresh()
    save(project.snapshot, {path: text for change in safe_fixes(project) for path, text in change.texts.items()})
    assert list(safe_fixes(project_in(repo, agents))) == []
