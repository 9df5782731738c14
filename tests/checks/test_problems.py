"""Each code fires on the very line, and stays quiet on what is healthy."""

import sys

import pytest

from lsp_server.base.codes import CODES, MANUAL
from lsp_server.checks.run import find_problems
from tests.support.core import places, project_in, prose, rule, skill

PARAGRAPH = (
    "Always run the whole test suite before you commit, and say in your last message which of the tests you ran.\n"
)
QUIET_SIZES = {"tare.toml": 'ignore = ["file-too-large", "memory-too-large"]'}
SOURCE = {"src/a.ts": ""}

SERVERS = '{"mcpServers": {"kit": {"command": "kit"}}}'

WRONG_ONLY_IN_CASE = ("agents.md", "Gemini.MD", ".claude/claude.md", ".claude/skills/a/skill.md")
FIRES = [
    ("codex", {"tare.toml": 'same-for = ["claude", "codex"]', "CLAUDE.md": "Be brief."}, "CLAUDE.md:1 not-shared"),
    ("codex", {"agents.md": "Be brief."}, "agents.md:1 misplaced"),
    ("codex", {"AGENT.md": "Be brief."}, "AGENT.md:1 misplaced"),
    ("codex", {"AGENTS.md.txt": "Be brief."}, "AGENTS.md.txt:1 misplaced"),
    ("codex", {".codex/AGENTS.md": "Be brief."}, ".codex/AGENTS.md:1 misplaced"),
    ("gemini", {"Gemini.MD": "Be brief."}, "Gemini.MD:1 misplaced"),
    ("claude", {".claude/claude.md": "Be brief."}, ".claude/claude.md:1 misplaced"),
    ("claude", {".claude/CLAUDE.local.md": "Be brief."}, ".claude/CLAUDE.local.md:1 misplaced"),
    ("copilot", {"copilot-instructions.md": "Be brief."}, "copilot-instructions.md:1 misplaced"),
    ("copilot", {".github/copilot_instructions.md": "Be brief."}, ".github/copilot_instructions.md:1 misplaced"),
    ("claude", {".claude/skills/a/skill.md": skill("a")}, ".claude/skills/a/skill.md:1 misplaced"),
    ("claude", {".claude/skills/a.md": skill("a")}, ".claude/skills/a.md:1 misplaced"),
    ("claude codex", {".claude/skills/b/a/SKILL.md": skill("a")}, ".claude/skills/b/a/SKILL.md:1 misplaced"),
    ("claude", {".claude/skill/a/SKILL.md": skill("a")}, ".claude/skill/a/SKILL.md:1 misplaced"),
    ("claude", {".claude/agent/a.md": skill("a")}, ".claude/agent/a.md:1 misplaced"),
    ("claude", {".claude/rule/a.md": "Be brief."}, ".claude/rule/a.md:1 misplaced"),
    ("claude", {".claude/mcp.json": SERVERS}, ".claude/mcp.json:1 misplaced"),
    ("codex", {"CLAUDE.md": "Be brief.", "AGENTS.md": "CLAUDE.md"}, "AGENTS.md:1 misplaced"),
    ("codex", {"a/CLAUDE.md": "Be brief.", "a/AGENTS.md": "CLAUDE.md"}, "a/AGENTS.md:1 misplaced"),
    ("claude", {"s/a/SKILL.md": skill("a"), ".claude/skills": "../s"}, ".claude/skills:1 misplaced"),
    ("claude", {"s/a/SKILL.md": skill("a"), ".claude/skills/a": "../../s/a"}, ".claude/skills/a:1 misplaced"),
    ("codex", {"AGENTS.md": prose(600)}, "AGENTS.md:1 file-too-large"),
    (
        "claude",
        {"CLAUDE.md": "a" * 9 + prose(20), "tare.toml": "[thresholds]\nfile-tokens = 100"},
        "CLAUDE.md:1 file-too-large",
    ),
    (
        "claude",
        {"CLAUDE.md": "@a.md", "a.md": prose(20), "tare.toml": "[thresholds]\nmemory-tokens = 100\nmemory-percent = 0"},
        "a.md:1 memory-too-large",
    ),
    (
        "claude",
        {"CLAUDE.md": "@a.md", "a.md": prose(20), "tare.toml": "[budget]\nclaude = 100"},
        "tare.toml:2 over-budget",
    ),
    (
        "claude",
        {
            ".claude/skills/a/SKILL.md": skill("a"),
            ".claude/settings.local.json": '{"skillOverrides": {"a": "off"}}',
            "tare.toml": "[budget]\nclaude = 1",
        },
        "tare.toml:2 over-budget",
    ),
    (
        "claude",
        {
            "AGENTS.md": prose(20),
            "CLAUDE.local.md": "Mine.",
            "tare.toml": 'ignore = ["shadowed"]\n[budget]\nclaude = 9',
        },
        "tare.toml:3 over-budget",
    ),
    ("claude", {"AGENTS.md": prose(20), "tare.toml": "[budget]\nqoder = 100"}, "tare.toml:2 over-budget"),
    ("codex", {"AGENTS.md": prose(700), **QUIET_SIZES}, "AGENTS.md:656 truncated"),
    ("codex", {"AGENTS.md": prose(600), "a/AGENTS.md": prose(99, "a"), **QUIET_SIZES}, "a/AGENTS.md:56 truncated"),
    ("qoder", {"AGENTS.md": "@a.md", "a.md": prose(500), **QUIET_SIZES}, "a.md:492 truncated"),
    ("qoder", {".qoder/rules/a.md": "规则\n" * 1200, **QUIET_SIZES}, ".qoder/rules/a.md:1171 truncated"),
    (
        "claude",
        {"~/.claude/settings.json": '{"autoMemoryDirectory": "~/m"}', "~/m/MEMORY.md": "- a\n" * 201},
        "~/m/MEMORY.md:201 truncated",
    ),
    ("claude", {"CLAUDE.md": "Read AGENTS.md first.", "AGENTS.md": "Be brief."}, "AGENTS.md:1 shadowed"),
    ("claude", {"CLAUDE.md": "a", "pkg/AGENTS.md": "Be brief."}, "pkg/AGENTS.md:1 shadowed"),
    ("codex", {"pkg/AGENTS.override.md": "\n", "pkg/AGENTS.md": "Be brief."}, "pkg/AGENTS.md:1 shadowed"),
    ("verboo opencode", {"AGENTS.md": "", "CLAUDE.md": "Be brief."}, "CLAUDE.md:1 shadowed"),
    (
        "claude",
        {"CLAUDE.md": "@1.md", **{f"{n}.md": f"\n@{n + 1}.md" for n in range(1, 5)}, "5.md": "a"},
        "4.md:2 import-not-loaded",
    ),
    ("claude", {"pkg/CLAUDE.md": "\n@gone.md"}, "pkg/CLAUDE.md:2 import-not-loaded"),
    ("gemini", {"GEMINI.md": "Ask\n@alice about it."}, "GEMINI.md:2 import-not-loaded"),
    ("kiro", {".kiro/steering/a.md": "#[[file:gone.md]]"}, ".kiro/steering/a.md:1 import-not-loaded"),
    (
        "claude",
        {".claude/rules/a.md": rule("description: d\nglobs: src/**"), **SOURCE},
        ".claude/rules/a.md:3 rule-always-loaded",
    ),
    (
        "claude",
        {".claude/rules/a.md": rule("paths:\n  - **/*.ts"), **SOURCE},
        ".claude/rules/a.md:2 rule-always-loaded",
    ),
    (
        "claude",
        {".claude/rules/a.md": "\n" + rule("paths: src/**"), **SOURCE},
        ".claude/rules/a.md:1 rule-always-loaded",
    ),
    ("qoder", {".qoder/rules/a.md": rule("globs: src/**"), **SOURCE}, ".qoder/rules/a.md:2 rule-always-loaded"),
    ("claude", {".claude/rules/a.md": rule("paths: lib/**"), **SOURCE}, ".claude/rules/a.md:2 rule-never-loaded"),
    ("claude", {".claude/rules/a.md": rule("paths: ./src/**"), **SOURCE}, ".claude/rules/a.md:2 rule-never-loaded"),
    ("cursor", {".cursor/rules/a.md": rule("alwaysApply: true")}, ".cursor/rules/a.md:1 rule-never-loaded"),
    ("cursor", {".cursor/rules/a.mdc": rule("paths: src/**"), **SOURCE}, ".cursor/rules/a.mdc:2 rule-never-loaded"),
    ("qoder", {".qoder/rules/a.md": rule("trigger: model_decision")}, ".qoder/rules/a.md:2 rule-never-loaded"),
    (
        "copilot",
        {".github/skills/s/SKILL.md": skill("s", "Use when: it breaks")},
        ".github/skills/s/SKILL.md:3 skill-not-listed",
    ),
    ("codex", {".agents/skills/s/SKILL.md": "\ufeff" + skill("s")}, ".agents/skills/s/SKILL.md:1 skill-not-listed"),
    (
        "verboo",
        {".claude/skills/s/SKILL.md": skill("s", "word " * 60)},
        ".claude/skills/s/SKILL.md:3 skill-description-cut",
    ),
    (
        "claude",
        {".claude/skills/s/SKILL.md": skill("s", '"a" and b')},
        ".claude/skills/s/SKILL.md:3 skill-description-cut",
    ),
    (
        "claude",
        {".claude/settings.json": '{"model": "claude-sonnet-4-5"}'}
        | {f".claude/skills/s{n}/SKILL.md": skill(f"s{n}", "word " * 60) for n in range(6)},
        ".claude/skills/s5/SKILL.md:3 skill-description-cut",
    ),
    ("copilot", {"CLAUDE.md": "# Notes\n@AGENTS.md", "AGENTS.md": "Be brief."}, "CLAUDE.md:2 sent-twice"),
    ("claude", {"CLAUDE.md": f"@a.md\n\n{PARAGRAPH}", "a.md": f"# A\n\n{PARAGRAPH}"}, "a.md:3 sent-twice"),
    ("claude codex", {"AGENTS.md": b"ok\ncaf\xe9"}, "AGENTS.md:2 unreadable"),
    ("codex", {"AGENTS.md": "a".encode("utf-16")}, "AGENTS.md:1 unreadable"),
    ("claude", {".claude/settings.json": '{\n"a": 1 "b"}'}, ".claude/settings.json:2 unreadable"),
    ("claude", {".claude/settings.json": "{\n// why\n}"}, ".claude/settings.json:2 unreadable"),
    ("codex", {"AGENTS.md": "ab".encode("utf-16-le")}, "AGENTS.md:1 unreadable"),
    ("", {"tare.toml": "[thresholds]\nmemory-percent = nan"}, "tare.toml:1 unreadable"),
    (
        "claude",
        {"CLAUDE.md": "`<!-- tare-ignore-file -->`\n```\n# tare-ignore-file\n```\n@gone.md"},
        "CLAUDE.md:5 import-not-loaded",
    ),
    ("windsurf", {".windsurf/rules/a.md": rule("trigger: manual", prose(250))}, ".windsurf/rules/a.md:244 truncated"),
    ("codex", {".codex/config.toml": "a = 1\nb ="}, ".codex/config.toml:2 unreadable"),
    ("", {"tare.toml": 'ignore = []\nagents = ["clod"]'}, "tare.toml:2 unreadable"),
    ("", {"tare.toml": '[chat]\nbaseUrl = "http://127.0.0.1:1"'}, "tare.toml:1 unreadable"),
]

QUIET = [
    ("codex", {"docs/agents.md": "How agents work."}),
    ("codex", {"AGENTS.md": "Be brief.", "AGENT.md": "For another tool."}),
    ("claude", {"CLAUDE.md": "@agents.md", "agents.md": "Be brief."}),
    ("gemini", {"claude.md": "Be brief."}),
    ("codex", {".agents/skills/b/a/SKILL.md": skill("a")}),
    ("claude", {".claude/skills/a/SKILL.md": skill("a"), ".claude/skills/a/samples/b/SKILL.md": skill("b")}),
    ("claude", {".claude/skills/_archive/a/SKILL.md": skill("a"), ".claude/skills/README.md": "Our skills."}),
    ("claude", {"CLAUDE.md": "See .claude/skills/b/a/SKILL.md.", ".claude/skills/b/a/SKILL.md": skill("a")}),
    ("cursor", {".cursor/mcp.json": SERVERS}),
    ("codex", {"AGENTS.md": prose(300), "tare.toml": "[budget]\ncodex = 5000"}),
    ("codex", {"AGENTS.md": prose(655) + "x" * 18, **QUIET_SIZES}),
    ("codex", {"AGENTS.md": prose(300), "a/AGENTS.md": prose(300, "a"), "b/AGENTS.md": prose(300, "b")}),
    ("qoder", {"AGENTS.md": prose(300), "a/AGENTS.md": prose(300, "a"), "b/AGENTS.md": prose(300, "b")}),
    ("codex", {"AGENTS.override.md": "Mine.", "AGENTS.md": "Ours."}),
    ("claude codex verboo", {"CLAUDE.md": "@AGENTS.md\n\nMore.", "AGENTS.md": "Be brief.", "pkg/CLAUDE.md": "a"}),
    ("claude codex", {"CLAUDE.md": "# C\n\nBe brief.", "AGENTS.md": "# A\n\nBe brief."}),
    (
        "claude qoder copilot",
        {"AGENTS.md": "Ask @alice or me@example.md. Add @types/node, @scope/pkg.js and @/ui/A.tsx."},
    ),
    (
        "claude",
        {"web/CLAUDE.md": "Use @acme/rules.md", "web/package.json": '{"dependencies": {"@acme/rules.md": "1"}}'},
    ),
    ("claude", {"CLAUDE.md": "`@gone.md`, \\@gone.md, @path/to/a.md, @AGENTS.local.md\n\n```\n@gone.md\n```\n"}),
    (
        "claude",
        {"CLAUDE.md": "See @a.md. Ask @docs about it.\n@a.py", "a.md": "a", "docs/b.md": "", "a.py": "@gone.md"},
    ),
    (
        "claude",
        {"CLAUDE.md": "[On @Action](a.md), @`b.md`, @ui/c.md", "package.json": '{"dependencies": {"@ui/c.md": "1"}}'},
    ),
    ("gemini", {"GEMINI.md": "Add `@types/node`, and write to me@example.org."}),
    (
        "claude",
        {
            ".claude/rules/a.md": rule("paths: **/*.ts"),
            ".claude/rules/b.md": rule("alwaysApply: true\nglobs: src/**"),
            **SOURCE,
        },
    ),
    ("claude", {".claude/rules/a.md": rule("paths: dist/**"), ".gitignore": "dist", "dist/a.js": ""}),
    ("cursor", {".cursor/rules/README.md": "About.", ".cursor/rules/a.mdc": rule("globs: **/*.ts, **/*.py"), **SOURCE}),
    (
        "cline windsurf",
        {".clinerules/a.md": rule("paths: [lib]"), ".windsurf/rules/a.md": rule("globs: src/**", "Other.")},
    ),
    (
        "claude codex gemini",
        {"skills/s/SKILL.md": "no front matter", "skills/s/AGENTS.md": prose(700), "CLAUDE.md": "a"},
    ),
    ("claude", {".claude/skills/s/SKILL.md": skill("s", "Use when: it breaks"), ".claude/agents/README.md": "About."}),
    (
        "claude",
        {"CLAUDE.md": "@a.md\n\nRun the tests.\n", "a.md": "Run the tests.\n", ".claude/settings.json": "\ufeff{}"},
    ),
    ("codex", {"AGENTS.md": prose(700), "tare.toml": 'exclude = ["AGENTS.md"]'}),
    ("claude", {"a/CLAUDE.md": "@gone.md", "tare.toml": '[ignore-paths]\n"a/**" = ["import-not-loaded"]'}),
    ("claude", {"CLAUDE.md": "<!-- tare-ignore: import-not-loaded -->\n@gone.md\n\n@away.md <!-- tare-ignore -->"}),
    ("codex", {"AGENTS.md": prose(700) + "<!-- tare-ignore-file truncated, file-too-large -->"}),
]


@pytest.mark.parametrize(("agents", "files", "expected"), FIRES, ids=[row[2] for row in FIRES])
def test_fires(make_repo, agents, files, expected):
    if sys.platform != "linux" and expected.partition(":")[0] in WRONG_ONLY_IN_CASE:
        pytest.skip("here the agent finds a name in any letter case")
    assert places(project_in(make_repo(files), agents)) == [expected]


@pytest.mark.parametrize(("agents", "files"), QUIET, ids=[row[0] for row in QUIET])
def test_stays_quiet(make_repo, agents, files):
    assert places(project_in(make_repo(files), agents)) == []


def test_every_code_fires_here_and_has_an_entry_in_the_manual():
    assert {row[2].split()[1] for row in FIRES} == set(CODES) - {
        "file-cost",
        "output-cut",
        "gate-loosened",
        "stale-reference",
    }  # not of files alone
    assert [code for code in CODES if f"\n## {code}\n" not in MANUAL.read_text("utf-8")] == []


def test_links_are_healthy(make_repo):
    files = {"AGENTS.md": PARAGRAPH, ".agents/skills/s/SKILL.md": skill("s")}
    repo = make_repo(files, {"CLAUDE.md": "AGENTS.md", ".claude/skills": "../.agents/skills"})
    assert places(project_in(repo, "claude codex copilot opencode cursor verboo")) == []


def test_links_that_lead_nowhere(make_repo):
    links = {"CLAUDE.md": "gone.md", ".claude/rules": "rules", "CLAUDE.local.md": "built/a.md"}
    repo = make_repo({".gitignore": "built"}, links)
    assert places(project_in(repo, "claude")) == [".claude/rules:1 unreadable", "CLAUDE.md:1 unreadable"]


@pytest.mark.parametrize(
    ("link", "written", "right"),
    [
        ("CLAUDE.md", "AGENTS.md\n", "AGENTS.md"),
        (".claude/CLAUDE.md", "AGENTS.md", "../AGENTS.md"),
        (".claude/skills", "../.agents/skills\n", "../.agents/skills"),
        (".claude/skills", ".agents/skills", "../.agents/skills"),
        (".claude/skills/s", "../.agents/skills/s", "../../.agents/skills/s"),
        (".claude/rules/a.md", "AGENTS.md", "../../AGENTS.md"),
    ],
)
def test_a_link_that_misses_by_a_slip_is_told_its_target(make_repo, link, written, right):
    repo = make_repo({"AGENTS.md": PARAGRAPH, ".agents/skills/s/SKILL.md": skill("s")}, {link: written})
    (problem,) = (each for each in find_problems(project_in(repo, "claude")) if each.code == "unreadable")
    assert problem.path == repo / link
    assert problem.message.endswith(f"Link it to {right}.")
    (repo / link).unlink()
    (repo / link).symlink_to(right)
    assert not any(place.endswith("unreadable") for place in places(project_in(repo, "claude")))


def test_a_link_to_skills_that_are_gone_loses_nothing(make_repo):
    links = {".claude/skills/old": "../../.agents/skills/old", ".claude/rules": "../.agents/rules"}
    assert places(project_in(make_repo({"CLAUDE.md": PARAGRAPH}, links), "claude")) == []


@pytest.mark.parametrize(
    ("name", "text", "is_meant"),
    [
        ("tester", "# Tester\n\n## Role\nYou are a **senior tester**.\n", True),
        ("tester", "\ufeffYou are the tester.\r\n", True),
        ("_base", "You are a member of the team.\n", False),
        ("agent-template", "You are a [role].\n", False),
        ("handoffs", "# Hand-offs\n\nYou are expected to name the next agent.\n", False),
    ],
)
def test_an_agent_with_no_front_matter_is_told_from_a_note(make_repo, name, text, is_meant):
    path = f".claude/agents/{name}.md"
    expected = [f"{path}:1 skill-not-listed"] if is_meant else []
    assert places(project_in(make_repo({path: text}), "claude")) == expected


def test_a_comment_silences_only_its_line_and_code(make_repo):
    text = "<!-- tare-ignore: import-not-loaded -->\n@a.md\n@b.md\n\n@c.md <!-- tare-ignore: shadowed -->"
    assert places(project_in(make_repo({"CLAUDE.md": text}))) == [f"CLAUDE.md:{n} import-not-loaded" for n in (3, 5)]


@pytest.mark.parametrize(
    ("agent", "text", "marked", "cause"),
    [
        ("claude", "See @docs/gone.md.", "@docs/gone.md", "does not exist"),
        ("claude", "见 @docs/a.md。然后", "@docs/a.md", "“。” after it"),
        ("gemini", "Press the ` key.\n\n@docs/a.md\n\nRun `make`.", "@docs/a.md", "stray backtick"),
        ("copilot", "Press ` and read @docs/a.md", "@docs/a.md", "stray backtick"),
        ("copilot", "```make``` builds.\n\n@docs/a.md", "@docs/a.md", "a fence above"),
        ("copilot", "Press the ` key.\r\r@docs/a.md\r", "@docs/a.md", "lone CR"),
        ("claude", "参考@docs/a.md", "@docs/a.md", "follows “考”"),
        ("claude", "@docs/my notes.md now", "@docs/my notes.md", "first space"),
        ("claude", '@"docs/my notes.md"', '@"docs/my notes.md"', "quotes"),
        ("claude", "See @`docs/a.md`", "@`docs/a.md`", "backticks"),
        ("claude", "@规则.md", "@规则.md", "not recognised"),
        ("claude", "@docs/b.mdx", "@docs/b.mdx", ".mdx files"),
        ("claude", "@~/mine.md", "@~/mine.md", "approval"),
        ("claude", "@docs/*.md", "@docs/*.md", "globs"),
        ("verboo", "See @docs/a.md.", "@docs/a.md", "“.” after it"),
        ("qoder", "@docs/a.md#part", "@docs/a.md#part", "#fragment"),
        ("qoder", "@~/mine.md", "@~/mine.md", "~ is not expanded"),
    ],
)
def test_an_import_that_fails_is_marked_exactly_with_its_cause(make_repo, agent, text, marked, cause):
    targets = dict.fromkeys(["docs/a.md", "docs/my notes.md", "docs/b.mdx", "规则.md", "~/mine.md"], "Be brief.")
    name = "GEMINI.md" if agent == "gemini" else "AGENTS.md"
    (problem,) = find_problems(project_in(make_repo({name: text, **targets}), agent))
    assert text[slice(*problem.span)] == marked
    assert cause in problem.message


def test_one_cause_is_one_problem_that_names_the_agents_the_loss_and_the_remedy(make_repo):
    repo = make_repo({"AGENTS.md": "参考@a.md", "a.md": "Be brief."})
    (problem,) = find_problems(project_in(repo, "claude verboo qoder"))
    assert problem.agents == ("claude", "verboo", "qoder")
    assert problem.message.startswith("Not imported by Claude Code, Verboo Code and Qoder: the @ follows")
    assert f"{problem.tokens} tokens are lost. Write @a.md between spaces." in problem.message


@pytest.mark.parametrize(("saved", "line"), [("{}", 657), ("\ufeff{}", 657), ("crlf", 644)])
def test_a_cut_names_the_lost_sections_and_counts_bytes_as_saved(make_repo, saved, line):
    text = f"# One\n{prose(700)}## Two\nb\n## Three\nc\n"
    text = text.replace("\n", "\r\n") if saved == "crlf" else saved.format(text)
    project = project_in(make_repo({"AGENTS.md": text, **QUIET_SIZES}), "codex")
    (problem,) = find_problems(project)
    assert places(project) == [f"AGENTS.md:{line} truncated"]
    assert "the rest of “One”, “Two” and “Three”" in problem.message
    assert ("CRLF" in problem.message) == (saved == "crlf")


@pytest.mark.parametrize(("globs", "helps"), [("*.py", True), ("**/main*/**", False)])
def test_matching_at_any_depth_is_advised_only_where_it_would_match(make_repo, globs, helps):
    repo = make_repo({".cursor/rules/a.mdc": rule(f"globs: {globs}"), "src/deep/main.py": ""})
    (problem,) = find_problems(project_in(repo, "cursor"))
    assert ("Put **/ in front" in problem.message) == helps


def test_a_size_just_over_the_limit_is_not_rounded_to_it(make_repo):
    repo = make_repo({"AGENTS.md": "word" + " word" * 5_009})
    (problem,) = find_problems(project_in(repo, "codex"))
    assert "5,010 tokens on every request, over the limit of 5,000" in problem.message


@pytest.mark.parametrize(("line", "is_named"), [("See ./AGENTS.md.", True), ("From https://a.org/b/AGENTS.md", False)])
def test_another_projects_file_is_not_taken_for_the_hidden_one(make_repo, line, is_named):
    (problem,) = find_problems(project_in(make_repo({"CLAUDE.md": line, "AGENTS.md": "Be brief."}), "claude"))
    assert ("naming it on line 1" in problem.message) == is_named


def test_an_empty_title_does_not_hide_the_heaviest_sections(make_repo):
    repo = make_repo({"CLAUDE.md": f"# null\n\n# Guide\n\n## Short\n\nHi.\n\n## Long\n\n{prose(600)}"})
    (problem,) = find_problems(project_in(repo, "claude"))
    assert "the heaviest sections are “Long”" in problem.message


@pytest.mark.parametrize(("other", "lost"), [("a", []), ("b", [".claude/agents/a.md:3 skill-not-listed"])])
def test_a_broken_agent_is_no_problem_where_another_has_its_name(make_repo, other, lost):
    files = {
        f".github/agents/{other}.agent.md": skill(other),
        ".claude/agents/a.md": "---\nname: a\ndescription: Use when: tests fail\n---\n",
    }
    assert places(project_in(make_repo(files), "copilot")) == lost
