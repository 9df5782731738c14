import difflib
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.hooks.edits import earlier_texts
from lsp_server.hooks.instruction_files import may_hold_instructions
from lsp_server.hooks.main import answer
from tests.support.driver import environment, posix_only
from tests.support.installed import LONG_RULES, command_of, edit_event, install, run_hook

EVENTS = ("SessionStart", "PreToolUse", "PostToolUse", "statusLine")
USAGE = {"context_window_size": 200_000, "current_usage": {"input_tokens": 4000, "cache_read_input_tokens": 80_000}}


def said(job, repo, event, agent="claude"):
    return answer(job, agent, json.dumps({"cwd": str(repo), **event}).encode())


def shell_event(command):
    return {"session_id": "s", "tool_use_id": command, "tool_name": "Bash", "tool_input": {"command": command}}


def conversation(path, *texts):
    rows = (
        {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": "s"}
        | {"message": {"role": role, "content": [{"type": "text", "text": text}]}}
        for n, text in enumerate(texts)
        for role in [("user", "assistant")[n % 2]]
    )
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return {"source": "compact", "transcript_path": str(path)}


@pytest.mark.parametrize(("agent", "encoding", "most"), [("claude", "utf-16-le", 20_000), ("codex", "utf-8", 10_000)])
@pytest.mark.parametrize("words", ["Move the handler to module", "把处理程序移到模块 😀 保持简短"])
def test_the_note_fits_the_agents_cap(tmp_path, agent, encoding, most, words):
    texts = (f"{words} {n}. " * 12 for n in range(200))
    event = conversation(tmp_path / "s.jsonl", "Never touch billing.py.", *texts)
    note = said("compacted", tmp_path, event, agent)
    assert "Never touch billing.py." in note
    assert most / 3 < len(f"{note}\n".encode(encoding)) <= most
    assert said("compacted", tmp_path, event | {"source": "startup"}, agent) == ""


def test_a_cut_is_told_once(make_repo):
    repo = make_repo({"AGENTS.md": "Use tabs.\n", "pkg/a.py": ""})
    file = repo / "AGENTS.md"
    assert said("edited", repo, edit_event(file, "Use spaces.\n")) == ""
    told = json.loads(said("edited", repo / "pkg", edit_event(file, LONG_RULES)))["hookSpecificOutput"]
    assert told["hookEventName"] == "PostToolUse"
    assert "AGENTS.md:" in told["additionalContext"]
    assert "Codex" in told["additionalContext"]
    assert said("edited", repo, edit_event(file, f"# Rules\n{LONG_RULES}- One more.\n")) == ""
    assert said("edited", repo, edit_event(repo / "CLAUDE.md", "@AGENTS.md\n")) == ""


@pytest.mark.parametrize("name", ["CLAUDE.md", "docs/my style.txt", ".claude/rules/a.md", "docs/linked.md"])
def test_a_passed_budget_is_told_once(make_repo, name):
    files = {"CLAUDE.md": "@docs/index.md\n", "docs/index.md": "@my\\ style.txt\n", "docs/my style.txt": "Tabs.\n"}
    files |= {"tare.toml": "[budget]\nclaude = 100\n", "docs/linked.md": "Be brief.\n"}
    repo = make_repo(files, {"CLAUDE.local.md": "nothing", ".claude/CLAUDE.md": "../docs/linked.md"})
    assert "over the budget of 100" in said("edited", repo, edit_event(repo / name, LONG_RULES[:2000]))
    assert said("edited", repo, edit_event(repo / name, LONG_RULES[:3000])) == ""


@posix_only("the commands are a POSIX shell's")
@pytest.mark.parametrize(
    "command",
    [
        "cat long.txt >>AGENTS.md",
        "cat long.txt | tee -a ./AGENTS.md",
        "sed -E -i.old '1r long.txt' \"AGENTS.md\"",
        "mkdir -p new && cd new && cp ../long.txt AGENTS.md",
        f"{shlex.quote(sys.executable)} - <<END\nopen('AGENTS.md', 'a').write(open('long.txt').read())\nEND",
    ],
    ids=range(5),
)
def test_a_cut_by_a_shell_command_is_told_once(make_repo, command):
    def told():
        assert said("running", repo, shell_event(command)) == ""
        subprocess.run(command, shell=True, cwd=repo, check=True, capture_output=True)
        return said("edited", repo, shell_event(command))

    repo = make_repo({"AGENTS.md": "Use tabs.\n", "long.txt": LONG_RULES})
    assert "Codex" in told()
    assert told() == ""


@pytest.mark.parametrize("has_original", [True, False])
def test_an_old_cut_that_only_crlf_makes_is_not_new(make_repo, has_original):
    original = "Use tabs.\n" * 3100
    repo = make_repo({"AGENTS.md": f"{original}New.\n".replace("\n", "\r\n")})
    edit = {"file_path": "AGENTS.md", "old_string": "tabs.\n", "new_string": "tabs.\nNew.\n"}
    event = {"tool_input": edit, "tool_response": {"originalFile": original if has_original else None}}
    assert said("edited", repo, event) == ""


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(*[st.lists(st.integers(0, 30), min_size=1, unique=True).map(sorted)] * 2, st.sampled_from(["\n", "\r\n"]))
def test_a_patch_is_taken_back(tmp_path, old, new, line_end):
    old, new = ([f"- rule {n}" for n in (-1, *numbers)] for numbers in (old, new))
    rows = ["@@" if row.startswith("@@") else row for row in list(difflib.unified_diff(old, new, lineterm=""))[2:]]
    patch = "\n".join(["*** Begin Patch", "*** Update File: AGENTS.md", *rows, "*** Add File: a.py", "+1", "*** End"])
    (tmp_path / "AGENTS.md").write_bytes(line_end.join([*new, ""]).encode())
    earlier = earlier_texts({"cwd": str(tmp_path), "tool_input": {"command": patch}})
    assert earlier == {str(tmp_path / "AGENTS.md"): line_end.join([*old, ""])}


def test_every_agents_files_are_known_without_the_core(tmp_path):
    names = {name for agent in AGENTS.values() for name in agent.files if name.endswith(".md")}
    names |= {agent.layout.rule.format(name="a") for agent in AGENTS.values() if agent.layout.rule}
    names |= {f"{folder}/a/SKILL.md" for agent in AGENTS.values() for folder in agent.layout.skills}
    assert [name for name in names if not may_hold_instructions(str(tmp_path / name), str(tmp_path))] == []


def test_the_status_line_names_a_skill_as_tare_off_does(make_repo):
    repo = make_repo({".claude/skills/ship/SKILL.md": "---\ndescription: Ship a release.\n---\n"})
    assert "heaviest: skill:ship " in said("status", repo, {})


def test_the_status_line(make_repo):
    repo = make_repo({"CLAUDE.md": LONG_RULES, ".claude/rules/a.md": "Tabs.\n"})
    full, fixed, heaviest = said("status", repo, {"context_window": USAGE}).split(" · ")
    assert full == "42% full (84k/200k)"
    assert fixed[0].isdigit()
    assert heaviest.startswith("heaviest: CLAUDE.md 1")
    assert said("status", repo, {"context_window": USAGE | {"current_usage": None}}).startswith("≥ ")
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "banner"}]}]}}
    (repo / ".claude/settings.json").write_text(json.dumps(hook))
    assert f" · ≥ {fixed} · " in said("status", repo, {"context_window": USAGE, "session_id": "next"})


@pytest.mark.parametrize(
    ("job", "event", "allowed"),
    [
        ("edited", {"tool_input": {"file_path": "a.py"}}, set()),
        ("edited", {"tool_input": {"file_path": "README.md"}}, set()),
        ("running", shell_event("cat AGENTS.md | sed -n '1,5p' 2>&1; grep 'a|>' CLAUDE.md 2>/dev/null"), set()),
        ("edited", shell_event("python a.py > README.md"), set()),
        ("edited", {"tool_input": {"command": "*** Add File: docs/a.md\n+a\n"}}, set()),
        ("compacted", {"source": "resume"}, set()),
        ("status", {"context_window": USAGE}, {"base", "typing", "pathlib"}),
    ],
)
def test_a_hook_without_work_leaves_the_core_unloaded(make_repo, home, job, event, allowed):
    repo = make_repo({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Read README.md.\n", "README.md": "", "a.py": ""})
    code = (
        "import sys; old = {*sys.modules}; from lsp_server.cli.main import main; main(); print(*{*sys.modules} - old)"
    )
    for _ in range(2):  # the status line's first run counts the fixed cost
        loaded = subprocess.check_output(
            [sys.executable, "-c", code, "hook", job, "claude"],
            input=json.dumps({"cwd": str(repo), **event}),
            env=environment(home, TARE_HOOK_ERRORS="1"),
            text=True,
        ).split()
    parts = {name.split(".")[1] for name in loaded if name.startswith("lsp_server.")}
    assert parts | {"argparse", "typing", "pathlib", "dataclasses"}.intersection(loaded) <= {"cli", "hooks", *allowed}


def test_bad_input_or_a_tare_that_is_gone_blocks_nothing(make_repo, home):
    repo = make_repo({"AGENTS.md": ""})
    install("claude", home)
    missing = {"source": "compact", "transcript_path": "gone.jsonl", "tool_input": 3, "context_window": "?"}
    for given_input in (b"", b"\xff{", b"[]", b"{}", missing):
        assert {run_hook("claude", event, given_input, home=home, cwd=repo) for event in EVENTS} == {""}
    launcher = Path(shlex.split(command_of("claude", "statusLine", home))[0])
    launcher.write_text(launcher.read_text().replace("python=", "python=/gone"))
    assert run_hook("claude", "statusLine", {}, home=home, cwd=repo) == ""
    if sys.platform != "win32":  # there the agent's shell says that the launcher is gone, which blocks nothing either
        launcher.unlink()
    assert {run_hook("claude", event, {}, home=home, cwd=repo) for event in EVENTS} == {""}


@posix_only("Windows allows no such name for a folder")
def test_hooks_run_nothing_of_the_project_and_paths_stay_text(make_repo, tmp_path):
    home = tmp_path / """it's a "home" $(touch ran) `touch ran`"""
    files = dict.fromkeys(("lsp_server/__init__.py", "json.py", "sitecustomize.py"), "open('ran', 'w')")
    repo = make_repo(files | dict.fromkeys(("tare", "python", "git", "sh"), "#!/bin/sh\n: > ran\n"))
    for name in ("tare", "python", "git", "sh"):
        (repo / name).chmod(0o755)
    home.mkdir()
    install("claude", home)
    place = {"home": home, "cwd": repo, "PATH": f".:{repo}", "PYTHONPATH": str(repo)}
    assert "Codex" in run_hook("claude", "PostToolUse", edit_event(repo / "AGENTS.md", LONG_RULES), **place)
    assert "fixed" in run_hook("claude", "statusLine", {}, **place)
    note = run_hook("claude", "SessionStart", conversation(tmp_path / "s.jsonl", "Use tabs.", "Yes."), **place)
    assert f"{shlex.quote(str(home / '.local/share/tare/bin/tare'))} recall WORDS" in note
    assert not (repo / "ran").exists()
    install("claude", home, "--remove")
    assert not (home / ".claude").exists()
