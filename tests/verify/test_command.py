import json
import os
import signal
import subprocess
import sys

import pytest

from lsp_server.base.errors import TareError
from lsp_server.cli.main import run_command
from tests.support.core import prose, skill
from tests.support.driver import move_home, posix_only
from tests.support.mcp_server import survivors, wait_until_started

RUNS = posix_only("--run refuses on Windows")
KEY = "sk-ant-api03-0123456789abcdefABCDEF0123456789"
# Stands in for Copilot CLI. It notes how it was started, saves a conversation, and sends what `sent.json` says.
AGENT = f"""#!{sys.executable}
import json, os, pathlib, subprocess, sys, time, urllib.request
here = pathlib.Path(__file__).parent
(here / "started.json").write_text(json.dumps(dict(os.environ)))
saved = pathlib.Path.home() / ".copilot/session-state/1"
saved.mkdir(parents=True)
(pathlib.Path.home() / ".copilot/settings.json").write_text("changed")
(here / "pids").write_text(f"{{os.getpid()}} {{subprocess.Popen(['sleep', '60']).pid}}")
*messages, fate = json.loads((here / "sent.json").read_text())
if fate == "wait":
    time.sleep(60)
if fate != "send":
    sys.exit(fate)
messages.append({{"role": "user", "content": "<current_datetime>now</current_datetime>" + sys.argv[2]}})
body = {{"model": os.environ["COPILOT_MODEL"], "messages": messages, "tools": [{{"function": {{"name": "bash"}}}}]}}
urllib.request.urlopen(os.environ["COPILOT_PROVIDER_BASE_URL"], json.dumps(body).encode())
"""
HOOKS = {
    "sessionStart": [{"type": "command", "bash": f"./news.sh --token {KEY}"}],
    "preToolUse": [{"type": "command", "bash": "./guard.sh"}],
}
LISTED = """<available_skills>
<skill>
  <name>ship</name>
  <description>Does one thing.</description>
</skill>
</available_skills>"""


@pytest.fixture
def programs(tmp_path, home, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    (folder / "copilot").write_text(AGENT)
    (folder / "copilot").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.defpath}")
    move_home(monkeypatch, home)
    will_send(folder)
    return folder


def will_send(programs, *texts, more="", hook="", fate="send"):
    files = "".join(f"<custom_instruction>\n{text}\n</custom_instruction>\n" for text in texts)
    messages = [{"role": "system", "content": f"{prose(40, 'own')}{files}{more}"}]
    if hook:
        messages.append({"role": "user", "content": hook})
    (programs / "sent.json").write_text(json.dumps([*messages, fate]))


def tare(capsys, *words):
    status = run_command([*map(str, words), "--agent", "copilot", "--format", "json"])
    return status, json.loads(capsys.readouterr().out)


def verdicts(report):
    return {row["name"]: row["verdict"] for row in report["sources"] if row["kind"] != "built-in"}


@RUNS
def test_sources_that_agree_pass_and_what_was_measured_completes_the_report(make_repo, programs, home, capsys):
    hooks = json.dumps({"version": 1, "hooks": HOOKS})
    repo = make_repo(
        {"AGENTS.md": prose(50), ".github/skills/ship/SKILL.md": skill("ship"), ".github/hooks/a.json": hooks}
    )
    will_send(programs, prose(50), more=LISTED, hook=prose(30, "news"))
    assert not tare(capsys, "context", repo)[1]["complete"]
    status, report = tare(capsys, "verify", repo, "--run", "--yes")
    assert (status, report["agent"], report["differences"]) == (0, "copilot", [])
    assert verdicts(report) == {
        "AGENTS.md": "agrees",
        "skill:ship": "agrees",
        "the sessionStart hook news.sh": "measured",
    }
    [hook] = [row for row in report["sources"] if row["kind"] == "hook"]
    assert (hook["predicted"], hook["sent"]) == (None, pytest.approx(300, rel=0.15))
    usage = tare(capsys, "context", repo)[1]
    assert (usage["complete"], usage["total"]) == (True, pytest.approx(report["sent"], abs=40))
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert [text for text in (b"Check news", b"Check own", KEY.encode()) if text in stored] == []


@RUNS
@pytest.mark.parametrize(
    ("sent", "name", "is_more"),
    [
        ([], "AGENTS.md", False),
        ([prose(20)], "AGENTS.md", False),
        ([prose(50), prose(50, "other")], "Instructions of no known file", True),
    ],
    ids=["dropped", "cut", "added"],
)
def test_a_changed_rule_fails_every_time_and_is_named(sent, name, is_more, make_repo, programs, capsys):
    repo = make_repo({"AGENTS.md": prose(50)})
    will_send(programs, *sent)
    for _ in range(2):
        status, report = tare(capsys, "verify", repo, "--run", "--yes")
        [row] = [row for row in report["differences"] if row["kind"] == "file"]
        assert (status, row["name"], row["verdict"], row["sent"] > row["predicted"]) == (1, name, "differs", is_more)


@RUNS
def test_the_table_shows_both_figures_and_the_conclusion(make_repo, programs, capsys):
    will_send(programs, more=LISTED)
    assert run_command(["verify", str(make_repo({"AGENTS.md": prose(50)})), "--run", "-y", "--agent", "copilot"]) == 1
    shown = " ".join(capsys.readouterr().out.split())
    assert " 0 AGENTS.md (differs)" in shown
    assert "skill:ship (differs)" in shown
    assert "which is past 3%" in shown


@RUNS
def test_it_lists_what_would_run_and_runs_nothing_without_consent(make_repo, programs, capsys):
    servers = {"mcpServers": {"tickets": {"command": "serve", "args": ["--all"]}}}
    files = {".github/hooks/a.json": json.dumps({"version": 1, "hooks": HOOKS}), ".mcp.json": json.dumps(servers)}
    repo = make_repo({**files, ".github/extensions/kit/extension.mjs": ""})
    assert run_command(["verify", str(repo), "--run", "--agent", "copilot"]) == 2
    told = capsys.readouterr().err
    for line in ("(.github/hooks/a.json): ./news.sh", "tickets (.mcp.json): serve --all", ".github/extensions/kit"):
        assert line in told
    assert KEY not in told
    assert "guard.sh" not in told
    assert not (programs / "started.json").exists()


@RUNS
def test_a_run_has_no_real_key_and_leaves_nothing(make_repo, programs, home, monkeypatch, capsys):
    repo = make_repo({"~/.copilot/settings.json": "{}"})
    monkeypatch.setenv("COPILOT_PROVIDER_BEARER_TOKEN", KEY)
    monkeypatch.setenv("COPILOT_PROVIDER_API_KEY", KEY)
    assert tare(capsys, "verify", repo, "--run", "--yes")[0] == 0
    started = (programs / "started.json").read_text()
    assert KEY not in started
    assert {path.name: path.read_text() for path in (home / ".copilot").iterdir()} == {"settings.json": "{}"}
    assert not os.path.exists(json.loads(started)["HOME"])
    assert survivors(programs) == []


@RUNS
def test_being_ended_ends_the_agent_too(make_repo, programs):
    will_send(programs, fate="wait")
    command = [sys.executable, "-m", "lsp_server", "verify", make_repo({}), "--run", "--yes", "--agent", "copilot"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until_started(programs)
        process.send_signal(signal.SIGTERM)
    assert survivors(programs) == []
    assert not os.path.exists(json.loads((programs / "started.json").read_text())["HOME"])


@RUNS
def test_an_agent_that_will_not_start_is_quoted_without_secrets(make_repo, programs):
    will_send(programs, fate=f"Bad settings: apiKey={KEY}")
    with pytest.raises(TareError, match="Copilot CLI sent no request: Bad settings") as raised:
        run_command(["verify", str(make_repo({})), "--run", "--yes", "--agent", "copilot"])
    assert KEY not in str(raised.value)


@RUNS
@pytest.mark.parametrize("entry", ["{repo}/tools", "tools", "{links}"])
def test_a_program_of_the_projects_is_never_the_agent(entry, make_repo, tmp_path, home, monkeypatch):
    repo = make_repo({"tools/copilot": AGENT}, {"~/links/copilot": "../../repo/tools/copilot"})
    (repo / "tools/copilot").chmod(0o755)
    monkeypatch.chdir(repo)
    monkeypatch.setenv("PATH", entry.format(repo=repo, links=home / "links"))
    with pytest.raises(TareError, match="Copilot CLI is not installed"):
        run_command(["verify", "--run", "--yes", "--agent", "copilot"])


@RUNS
@pytest.mark.parametrize(
    "settings",
    [
        {"security": {"auth": {"selectedType": "vertex-ai"}}},
        {
            "modelConfigs": {
                "overrides": [{"modelConfig": {"generateContentConfig": {"httpOptions": {"baseUrl": "x"}}}}]
            }
        },
    ],
)
def test_a_setting_that_cannot_be_overridden_is_a_refusal(settings, make_repo, programs):
    (programs / "gemini").symlink_to("copilot")
    repo = make_repo({".gemini/settings.json": json.dumps(settings)})
    with pytest.raises(TareError, match=r"was not started.*settings\.json sets"):
        run_command(["verify", str(repo), "--run", "--yes"])
    assert not (programs / "started.json").exists()


@pytest.mark.parametrize(("encoding", "depth"), [("utf-16", 1), ("cp1252", 1), ("utf-8", 101)])
def test_settings_whose_hooks_cannot_be_listed_are_a_refusal(encoding, depth, make_repo, programs):
    (programs / "claude").symlink_to("copilot")
    hooks = '"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "café"}]}]}'
    repo = make_repo({".claude/settings.json": f'{{{hooks}, "a": {"[" * depth}{"]" * depth}}}'.encode(encoding)})
    with pytest.raises(TareError, match=r"was not started.*cannot read.*settings\.json"):
        run_command(["verify", str(repo), "--run", "--yes", "--agent", "claude"])
    assert not (programs / "started.json").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--agent claude", "has no conversation in this folder.*--run"),
        ("--agent gemini", "does not save what it sends.*--run"),
        ("--agent cursor --run", "Cursor cannot be verified. These can: claude"),
        ("--agent codex --run", "Codex was not started: on Windows" if os.name == "nt" else "Codex is not installed"),
        ("--yes", "go with --run"),
    ],
)
def test_refusals_name_the_next_step(words, message, make_repo, programs):
    with pytest.raises(TareError, match=message):
        run_command(["verify", str(make_repo({})), *words.split()])
