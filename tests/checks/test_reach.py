"""Which text reaches which agent."""

import pytest

from lsp_server.api.compare import CompareParams, compare
from lsp_server.api.lenses import file_hints
from tests.support.core import places, project_in, prose, rule, skill
from tests.support.driver import Editor, tare, tare_json

TESTS = "## Tests\n\nRun the whole suite before you push.\n"
DRIFTED = {
    "AGENTS.md": f"{TESTS}\n## Migrations\n\nKeep every migration reversible.\n",
    "CLAUDE.md": f"{TESTS}\n## Deploys\n\nNever deploy on a Friday.\n",
}
SHARED = {"AGENTS.md": TESTS, "CLAUDE.md": "@AGENTS.md\n"}
SAME_FOR = {"tare.toml": 'same-for = ["claude", "codex"]\nignore = ["shadowed", "truncated", "file-too-large"]'}

# The files, the sections that differ with whom they reach, and the places of `not-shared`.
DIFFERENT = {
    "drift": (DRIFTED, {"Migrations": ("codex",), "Deploys": ("claude",)}, ["AGENTS.md:7", "CLAUDE.md:7"]),
    "an import": (
        {**SHARED, "AGENTS.md": f"{TESTS}\n@style.md\n", "style.md": "## Style\n\nIndent with tabs.\n"},
        {"Style": ("claude",)},
        ["style.md:3"],
    ),
    "a cut": (
        {**SHARED, "AGENTS.md": f"{TESTS}\n## Steps\n\n{prose(660)}\n## Releases\n\nTag every release.\n"},
        {"Steps": ("claude",), "Releases": ("claude",)},
        ["AGENTS.md:7"],
    ),
    "a skill": (
        {**SHARED, ".claude/skills/ship/SKILL.md": skill("ship")},
        {"Skill ship": ("claude",)},
        [".claude/skills/ship/SKILL.md:1"],
    ),
    "a scoped rule": (
        {**SHARED, ".claude/rules/py.md": rule("paths: ['*.md']")},
        {"Top of py.md": ("claude",)},
        [".claude/rules/py.md:4"],
    ),
    "a nested file": (
        {**SHARED, "api/AGENTS.md": "Use cents.\n"},
        {"Top of AGENTS.md": ("codex",)},
        ["api/AGENTS.md:1"],
    ),
    "one more item": (
        {"AGENTS.md": "## Rules\n\n- Use tabs.\n", "CLAUDE.md": "## Rules\n\n- Use tabs.\n- Be brief.\n"},
        {"Rules": ("claude",)},
        ["CLAUDE.md:4"],
    ),
}
EQUAL = {
    "a link": ({"AGENTS.md": TESTS}, {"CLAUDE.md": "AGENTS.md"}),
    "an import": (SHARED, {}),
    "a copy with its own title": ({"AGENTS.md": f"# Codex\n\n{TESTS}", "CLAUDE.md": f"# Claude\n\n{TESTS}"}, {}),
    "other wrapping": (
        {
            "AGENTS.md": "Use tabs\nand be brief.\n\n- 测试\n",
            "CLAUDE.md": "\ufeffUse tabs and be brief.\r\n\r\n* 测试\r\n",
        },
        {},
    ),
    "a comment": ({**SHARED, "AGENTS.md": f"{TESTS}\n<!-- For people. -->\n"}, {}),
    "personal files": ({**SHARED, "CLAUDE.local.md": "Mine.", "~/.codex/AGENTS.md": "Mine too."}, {}),
    "a nested pair": ({**SHARED, "api/AGENTS.md": "Use cents.\n", "api/CLAUDE.md": "@AGENTS.md\n"}, {}),
    "a skill that is not named as its folder": (
        {**SHARED, ".agents/skills/use-a/SKILL.md": skill("a")},
        {".claude/skills": "../.agents/skills"},
    ),
    "copies of such a skill": (
        {**SHARED, ".agents/skills/use-a/SKILL.md": skill("a"), ".claude/skills/use-a/SKILL.md": skill("a")},
        {},
    ),
    "a linked skill": ({**SHARED, ".agents/skills/a/SKILL.md": skill("a")}, {".claude/skills": "../.agents/skills"}),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_is_shown_first_and_is_an_error_once_same_for_asks(make_repo, name):
    files, reaches, where = DIFFERENT[name]
    project = project_in(make_repo(files), "claude codex")
    first = compare(project, CompareParams()).sections[: len(reaches)]
    assert {section.title: section.reaches for section in first if section.missed_by} == reaches
    assert [place for place in places(project) if "not-shared" in place] == []
    assert places(project_in(make_repo(SAME_FOR))) == [f"{place} not-shared" for place in where]


@pytest.mark.parametrize("name", EQUAL)
def test_equal_text_passes(make_repo, name):
    files, links = EQUAL[name]
    project = project_in(make_repo(files | SAME_FOR, links))
    assert {section.reaches for section in compare(project, CompareParams()).sections} == {("claude", "codex")}
    assert places(project) == []


def test_a_hint_names_the_agents_that_get_the_text_from_no_file(make_repo):
    repo = make_repo(DRIFTED)
    hints = file_hints(project_in(repo, "claude codex"), repo / "CLAUDE.md")
    assert [hint.label.partition(" · ")[2] for hint in hints] == ["", "not sent to Codex"]


def test_an_edit_names_its_folder_and_none_is_offered_in_an_agents_own(make_repo):
    files = {**SHARED, "api/CLAUDE.md": "Use cents.\n", ".claude/CLAUDE.md": "Be brief.\n"}
    edits = compare(project_in(make_repo(files), "claude codex"), CompareParams()).edits
    assert [edit.partition(":")[0] for edit in edits] == ["api/"]


@pytest.mark.parametrize(
    ("codex_skill", "cause"),
    [("other", "it does not look for skills in .claude/skills"), ("ship", "its skill of this name has other text")],
)
def test_it_says_why_a_skill_is_missed(make_repo, codex_skill, cause):
    files = {
        ".claude/skills/ship/SKILL.md": skill("ship") + "Tag it.\n",
        f".agents/skills/{codex_skill}/SKILL.md": skill(codex_skill),
    }
    sections = compare(project_in(make_repo(files), "claude codex"), CompareParams()).sections
    assert [x.cause for each in sections for x in each.missed_by if x.agent == "codex"] == [cause]


def test_the_command_and_the_request_give_one_answer(make_repo, home):
    repo = make_repo(DRIFTED)
    with Editor(repo, home) as editor:
        assert editor.request("tare/compare", {}) == tare_json("compare", repo, home=home)
    assert tare("compare", repo, home=home).stdout.startswith(
        "AGENTS.md\n  Not to Claude Code: CLAUDE.md takes its place.\n    line 5    Migrations\n"
    )
    markdown = tare("compare", repo, "--format", "markdown", home=home).stdout
    assert "| Deploys | CLAUDE.md:5 | yes | no: it does not read CLAUDE.md |" in markdown
