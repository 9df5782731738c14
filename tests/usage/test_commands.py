"""`tare context`, `tare sessions` and their requests, through real processes."""

import json
import os

import pytest

from tests.support.driver import Editor, tare, tare_json
from tests.usage.records import CLAUDE, CODEX, GEMINI, claude_file, codex, reply, user, write


@pytest.fixture
def repo(make_repo, home):
    """With one conversation of each agent, Gemini CLI's the latest."""
    repo = make_repo({"AGENTS.md": "Run the tests.\n" * 3000, "CLAUDE.md": "@AGENTS.md\n"})
    start = codex("session_meta", id="0199aaaa-1111", cwd=str(repo))
    write(home / ".gemini/projects.json", [{"projects": {str(repo): "repo"}}])
    write(home / ".codex/sessions/2027/01/02/rollout-elsewhere.jsonl", CODEX)
    files = [
        write(claude_file(home, repo, "abcdef12-3456"), CLAUDE),
        write(
            claude_file(home, repo, "v"), [user("u", None, "Use API_KEY=sk-a1B2c3D4e5F6g7H8i9J0k1", version="0.15.16")]
        ),
        write(claude_file(home, repo, "q", ".qoder"), [user("u", None, "\x1b[2J[red]hi")]),
        write(home / ".codex/sessions/2027/01/02/rollout-0199aaaa-1111.jsonl", [start, *CODEX[1:]]),
        write(home / ".gemini/tmp/repo/chats/session-9424526f.jsonl", GEMINI),
        write(claude_file(home, repo, "nothing-said"), [{"type": "summary"}]),
    ]
    for age, path in enumerate(files):
        os.utime(path, (1_800_000_000 + age,) * 2)
    return repo


def test_sessions(repo, home):
    sessions = tare_json("sessions", repo, home=home)["sessions"]
    assert [(s["agent"], s["tokens"]) for s in sessions] == [
        ("gemini", 12_500),
        ("codex", 8000),
        ("qoder", None),
        ("verboo", None),
        ("claude", 19_000),
    ]
    shown = tare("sessions", repo, home=home).stdout
    assert "[red]hi" in shown and "\x1b" not in shown and "a1B2c3" not in shown


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["-c"], ("gemini", "gemini-2.5-pro", 12_500)),
        (["-c", "--agent", "claude"], ("claude", "claude-sonnet-4-5", 19_000)),
        (["--session", "0199aa"], ("codex", "gpt-5.5", 8000)),
    ],
)
def test_context_of_a_conversation(words, expected, repo, home):
    before = {path: path.read_bytes() for path in home.rglob("*.jsonl")}
    report = tare_json("context", repo, *words, home=home)
    assert (report["agent"], report["model"], report["total"]) == expected
    assert before == {path: path.read_bytes() for path in home.rglob("*.jsonl")}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-c", "--agent", "cursor"], "No conversation of Cursor"),
        (["--session", "gone.jsonl"], "no such file or conversation"),
        (["--session", ""], "no such file or conversation"),
        (["--window", "0"], "above 0"),
    ],
)
def test_bad_usage(words, cause, repo, home):
    done = tare("context", repo, *words, home=home)
    assert done.returncode == 2 and cause in done.stderr and done.stderr.count("\n") == 1


def test_a_conversation_from_another_machine_is_not_given_this_folders_files(tmp_path, home, repo, monkeypatch):
    monkeypatch.chdir(repo)
    path = write(tmp_path / "s.jsonl", [user("u", None, "hi", cwd="/not/here"), reply("a", "u", "yes", usage=300_000)])
    report = tare_json("context", "--session", path, home=home)
    assert [source for source in report["sources"] if source["path"]] == []
    assert report["window"] == 1_000_000


def test_markdown_and_the_cut_line(repo, home):
    report = tare_json("context", repo, "--agent", "codex", home=home)
    source = next(source for source in report["sources"] if source["path"] == str(repo / "AGENTS.md"))
    assert (source["state"], source["copies"], source["cutAtLine"]) == ("loaded", 1, 32_768 // 15 + 1)
    piped = tare("context", repo, "--agent", "codex", home=home).stdout
    assert piped.startswith("## Context Usage\n\n**Model:** ") and "| AGENTS.md | cut at line 2185 |" in piped


@pytest.mark.parametrize("columns", [60, 160])
def test_the_grid_fits(columns, repo, home):
    words = ["context", repo, "-c", "--agent", "claude", "--format", "grid"]
    shown = tare(*words, home=home, env={"COLUMNS": str(columns), "NO_COLOR": "1"}).stdout
    assert all(len(line) <= columns and line == line.rstrip() for line in shown.splitlines())
    assert "claude-sonnet-4-5 · 19k/200k tokens (10%)" in shown and "Memory files · /memory" in shown
    assert shown.count("⛶") > (10 if columns == 60 else 60) and "\x1b" not in shown
    assert "\x1b[38;" in tare(*words, home=home, env={"FORCE_COLOR": "1", "TERM": "xterm-256color"}).stdout


def test_requests(repo, home):
    messages = [{"role": "user", "content": "one two three"}]
    with Editor(repo, home) as editor:
        alone = editor.request("tare/context", {"messages": messages, "model": "gpt-5.5"})
        assert (alone["agent"], alone["total"], alone["sources"]) == (None, 7, [])
        fixed = editor.request("tare/context", {"agent": "codex"})
        assert fixed == tare_json("context", repo, "--agent", "codex", home=home)
        assert editor.request("tare/context", {"agent": "codex", "messages": messages})["total"] == fixed["total"] + 7
        assert editor.request("tare/context", {"messages": messages, "usage": {"prompt_tokens": 90}})["total"] == 90
        assert editor.request("tare/context", {"messages": messages, "system": "Be brief"})["fixedCost"] == 6
        assert editor.request("tare/context", {"system": "Be brief"})["total"] == 6
        for params, cause in [
            ({"messages": [7]}, r"messages\[0\]"),
            ({"window": 0}, "window"),
            ({"tools": 7}, "tools"),
        ]:
            with pytest.raises(RuntimeError, match=cause):
                editor.request("tare/context", params)

        assert len(editor.request("tare/sessions", {})["sessions"]) == 5
        assert editor.request("tare/context", {"sessionId": "abcdef12-3456"})["total"] == 19_000
        with claude_file(home, repo, "abcdef12-3456").open("a") as file:
            file.writelines(
                json.dumps(r) + "\n" for r in [user("u3", "a4", "more"), reply("a5", "u3", "ok", usage=19_400)]
            )
        growth = editor.request("tare/context", {"sessionId": "abcdef12-3456"})["conversation"]["growth"]
        assert (growth[-1]["number"], growth[-1]["added"], growth[-1]["total"]) == (2, 400, 19_400)
        assert editor.request("tare/unused", {"agent": "claude"})["agents"][0]["requests"] == 4
