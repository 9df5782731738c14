"""An edit keeps what the text means, where it may be seen, and what it links to."""

import pytest

from lsp_server.fixes.budget_plan import fit
from lsp_server.fixes.safe import safe_fixes
from lsp_server.markdown.spans import Span
from tests.support.core import project_in, prose, rule
from tests.support.driver import tare
from tests.support.fixing import offers

BULLET = "- Run the data migration against the production database and restart it.\n"
PARAGRAPH = BULLET[2:]


def offered(repo, agents, name, words):
    project = project_in(repo, agents)
    found = offers(project, repo / name, Span(0, len(project.snapshot.text(repo / name))))
    return [{project.name(p): t for p, t in o.change.texts.items()} for o in found if words in o.change.title]


def planned(repo, budget):
    plan = fit(project_in(repo, "claude", budget={"claude": budget}))
    return {
        path.relative_to(repo).as_posix(): text for path, text in (plan.change.texts if plan.change else {}).items()
    }


@pytest.mark.parametrize(
    ("one", "other", "is_dropped"),
    [
        (f"You may:\n\n{BULLET}", f"Never:\n\n{BULLET}", False),
        (f"## Allowed\n{BULLET}- a\n", f"## Forbidden\n{BULLET}- b\n", False),
        (f"## Frontend\n{PARAGRAPH}", f"## Backend\n{PARAGRAPH}", False),
        (f"## Deploy\n{BULLET}- a\n", f"## Deploy\n{BULLET}- b\n", True),
    ],
)
def test_a_repeat_goes_only_under_the_same_heading_and_lead_in(make_repo, one, other, is_dropped):
    repo = make_repo({"CLAUDE.md": one, ".claude/rules/r.md": other})
    assert bool(list(safe_fixes(project_in(repo)))) == is_dropped


def test_sharing_keeps_what_stands_under_other_words(make_repo):
    own = "Always run:\n\n```\nmake\n```\n\nNever run:\n\n```\nmake clean\n```\n\n## Forbidden\n\n- Push.\n"
    repo = make_repo({"AGENTS.md": "```\nmake\n```\n\n## Allowed\n\n- Push.\n", "CLAUDE.md": own})
    assert offered(repo, "claude codex", "CLAUDE.md", "Share") == [{"CLAUDE.md": f"@AGENTS.md\n\n{own}"}]


def test_a_file_that_another_imports_is_not_deleted(make_repo):
    repo = make_repo({"AGENTS.md": "a\n", "CLAUDE.md": "b\n", "pkg/CLAUDE.md": "@../CLAUDE.md"})
    assert offered(repo, "claude copilot", "CLAUDE.md", "Share") == []


def test_a_readme_keeps_its_text(make_repo):
    repo = make_repo({"CLAUDE.md": f"@README.md\n\n{PARAGRAPH}", "README.md": f"{PARAGRAPH}\n## Install\n{prose(40)}"})
    assert [list(change.texts) for change in safe_fixes(project_in(repo))] == [[repo / "CLAUDE.md"]]
    assert list(planned(repo, 200)) == ["CLAUDE.md"]


@pytest.mark.parametrize("name", ["CLAUDE.local.md", ".claude/rules/mine.md"])
def test_personal_text_never_moves_to_a_shared_file(make_repo, name):
    repo = make_repo({name: f"# Me\n## Login\n{prose(40)}## More\n{prose(40)}", ".gitignore": "mine.md"})
    assert planned(repo, 100) == {}
    assert offered(repo, "claude", name, "Move") == []


@pytest.mark.parametrize(
    ("ignored", "home"), [("", ".claude/skills/deploy/SKILL.md"), (".claude/*", "docs/agents/deploy.md")]
)
def test_shared_text_never_moves_to_an_ignored_file(make_repo, ignored, home):
    repo = make_repo({"CLAUDE.md": f"## Deploy\n{prose(40)}## Rest\n{prose(9, 'b')}", ".gitignore": ignored})
    assert list(planned(repo, 400)) == [home, "CLAUDE.md"]


def test_a_second_title_does_not_make_the_first_a_section_to_move(make_repo):
    parts = "".join(f"## Part {n}\n{prose(20, n)}" for n in range(6))
    texts = planned(make_repo({"CLAUDE.md": f"# Main\n{parts}# Appendix\na\n"}), 1400)
    assert all("/part-" in name for name in texts if name != "CLAUDE.md")
    assert len(texts) < 5


def test_links_of_a_linked_file_count_from_where_the_agent_reads_it(make_repo):
    text = '## Deploy\n[d](docs/d.md) <img src="docs/i.png"> note[^1]\n\n<!-- END -->\n## Rest\n\n[^1]: A few words.\n'
    repo = make_repo({".agents/AGENTS.md": text, "docs/d.md": ""}, {"AGENTS.md": ".agents/AGENTS.md"})
    moved, rest = offered(repo, "codex", "AGENTS.md", "“Deploy” to a skill")[0].values()
    assert moved.endswith('[d](../../../docs/d.md) <img src="../../../docs/i.png"> note[^1]\n\n[^1]: A few words.\n')
    assert "(.agents/skills/deploy/SKILL.md) when a task involves this.\n\n<!-- END -->\n## Rest" in rest


def test_a_rule_from_a_nested_file_stays_within_its_folder(make_repo):
    repo = make_repo({"CLAUDE.md": "a", "pkg/CLAUDE.md": "## Types\nIn *.ts files, be strict.\n"})
    (texts,) = offered(repo, "claude", "pkg/CLAUDE.md", "to a rule")
    assert '"pkg/**/*.ts"' in texts[".claude/rules/pkg-types.md"]


@pytest.mark.parametrize(
    ("name", "text", "words", "expected"),
    [
        ("CLAUDE.md", "[@a.md](a.md)", "pointer", "[a.md](a.md)"),
        (".claude/rules/r.md", rule("paths:\n  - **/*.md # docs"), "Scope", rule('paths:\n  - "**/*.md"')),
        (".claude/rules/r.md", rule('paths: ["./a.md"]'), "leading", rule('paths: ["a.md"]')),
    ],
)
def test_small_edits(make_repo, name, text, words, expected):
    assert offered(make_repo({name: text, "a.md": "a"}), "claude", name, words) == [{name: expected}]


def test_broken_settings_stop_a_fix(make_repo, home):
    done = tare("fix", make_repo({"AGENTS.md": "a  \n\n\n", "tare.toml": "exclude = ["}), "--write", home=home)
    assert (done.returncode, done.stdout) == (2, "")
    assert "not valid TOML" in done.stderr
