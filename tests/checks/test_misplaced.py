"""The quick fix of a misplaced file, and links that git checked out as text."""

import subprocess
from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from tests.support.core import places, project_in, skill
from tests.support.driver import CASE_COUNTS, Editor, environment

TOP = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        pytest.param("claude.md", "CLAUDE.md", marks=CASE_COUNTS),
        (".claude/skills/release/ship/SKILL.md", ".claude/skills/ship/SKILL.md"),
    ],
)
def test_the_quick_fix_is_a_rename_after_which_the_file_arrives(make_repo, home, wrong, right):
    repo = make_repo({wrong: skill("ship")})
    with Editor(repo, home, {"agents": ["claude"]}) as editor:
        editor.open(repo / wrong)
        params = {"textDocument": {"uri": (repo / wrong).as_uri()}, "range": TOP, "context": {"diagnostics": []}}
        (action,) = editor.request("textDocument/codeAction", params)
    (step,) = action["edit"]["documentChanges"]
    assert (action["kind"], step["kind"]) == ("quickfix", "rename")
    Path(to_fs_path(step["oldUri"])).rename(to_fs_path(step["newUri"]))
    project = project_in(repo, "claude")
    assert [source.path for source in project.own_sources(project.loadout(project.agents[0]))] == [repo / right]
    assert places(project) == []


@pytest.mark.parametrize(
    ("agent", "link", "target"),
    [("codex", "AGENTS.md", "CLAUDE.md"), ("claude", ".claude/skills", "../.agents/skills")],
)
def test_a_link_checked_out_as_text_is_misplaced_until_the_advice_is_taken(make_repo, home, agent, link, target):
    repo = make_repo({"CLAUDE.md": "Be brief.\n", ".agents/skills/ship/SKILL.md": skill("ship")}, {link: target})

    def check_out(with_links):
        (repo / link).unlink()
        for words in (["config", "core.symlinks", with_links], ["checkout", "--", link]):
            subprocess.run(["git", *words], cwd=repo, env=environment(home), check=True)
        return places(project_in(repo, agent))

    subprocess.run(["git", "add", "-A"], cwd=repo, env=environment(home), check=True)
    assert check_out("false") == [f"{link}:1 misplaced"]
    assert check_out("true") == []
