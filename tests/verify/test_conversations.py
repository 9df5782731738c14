import json

import pytest

from lsp_server.cli.main import run_command
from tests.support.core import prose, skill
from tests.support.driver import move_home
from tests.usage.first_requests import (
    HOUR,
    all_aged,
    attached,
    hook_ran,
    hooks,
    labelled,
    own_parts,
    save_claude,
    save_codex,
)


@pytest.fixture(autouse=True)
def own_home(home, monkeypatch):
    move_home(monkeypatch, home)


def verify(repo, capsys, agent="claude"):
    status = run_command(["verify", str(repo), "--agent", agent, "--format", "json"])
    report = json.loads(capsys.readouterr().out)
    return status, {row["name"]: row["verdict"] for row in report["differences"]}, report


def claude_sent(repo, files, *more):
    all_aged(repo)
    saved = [{"path": str(repo / name), "content": text} for name, text in files.items()]
    whole = "".join(f"Contents of {file['path']}:\n\n{file['content']}" for file in saved)
    save_claude(repo, [*own_parts(repo), attached("instructions", whole, files=saved), *more], ago=HOUR)


def named(differences):
    """Without the agent's own words, which these conversations do not have."""
    return {name: verdict for name, verdict in differences.items() if not name.startswith("The agent's words")}


def test_a_hooks_output_and_the_built_in_prompt_are_measured_not_failed(make_repo, capsys):
    repo = make_repo({"CLAUDE.md": prose(100), ".claude/settings.json": hooks("./news.sh")})
    claude_sent(repo, {"CLAUDE.md": prose(100)}, *hook_ran("./news.sh", prose(150, "news")))
    status, differences, report = verify(repo, capsys)
    assert (status, named(differences)) == (0, {})
    rows = {row["name"]: (row["predicted"], row["verdict"]) for row in report["sources"]}
    assert rows["the SessionStart hook news.sh"] == rows["Built-in tools"] == (None, "measured")
    assert report["predicted"] == pytest.approx(report["sent"], rel=0.03)


@pytest.mark.parametrize(
    ("sent", "differing"),
    [
        ({"CLAUDE.md": prose(40)}, "CLAUDE.md"),
        ({}, "CLAUDE.md"),
        ({"CLAUDE.md": prose(100), "NOTES.md": prose(100, "note")}, "NOTES.md"),
    ],
    ids=["cut", "dropped", "added"],
)
def test_a_changed_rule_is_named(sent, differing, make_repo, capsys):
    repo = make_repo({"CLAUDE.md": prose(100), "NOTES.md": prose(100, "note")})
    claude_sent(repo, sent)
    status, differences, _ = verify(repo, capsys)
    assert (status, named(differences)) == (1, {differing: "differs"})


@pytest.mark.parametrize(
    ("written", "differing"),
    [
        ({"AGENTS.md": prose(300)}, {"AGENTS.md"}),
        ({"AGENTS.md": None}, {"AGENTS.md"}),
        ({"CLAUDE.md": prose(5)}, {"AGENTS.md", "CLAUDE.md"}),
        ({".claude/skills/ship/SKILL.md": skill("ship")}, {"skill:ship"}),
    ],
    ids=["edited", "deleted", "shadowed", "new skill"],
)
def test_a_change_since_is_not_taken_for_a_changed_rule(written, differing, make_repo, capsys):
    repo = make_repo({"AGENTS.md": prose(100)})
    claude_sent(repo, {"AGENTS.md": prose(100)})
    for name, text in written.items():
        if text is None:
            (repo / name).unlink()
        else:
            make_repo({name: text})
    assert named(verify(repo, capsys)[1]) == dict.fromkeys(differing, "changed")


@pytest.mark.parametrize(("kept", "differences"), [(100, {}), (30, {"AGENTS.md": "differs"})])
def test_files_that_are_sent_as_one_text_are_told_apart(kept, differences, make_repo, capsys):
    repo = make_repo({"~/.codex/AGENTS.md": prose(50, "habit"), "AGENTS.md": prose(100)})
    all_aged(repo)
    files = f"{prose(50, 'habit')}\n--- project-doc ---\n\n{prose(kept)}"
    text = f"# AGENTS.md instructions for {repo}\n\n<INSTRUCTIONS>\n{files}\n</INSTRUCTIONS>"
    save_codex(repo, [labelled("user", text, "agents_md.instructions")], ago=HOUR)
    _, found, report = verify(repo, capsys, "codex")
    verdicts = {row["name"]: row["verdict"] for row in report["sources"]}
    assert (named(found), verdicts["~/.codex/AGENTS.md"], verdicts["Built-in tools"]) == (
        differences,
        "agrees",
        "unseen",
    )
