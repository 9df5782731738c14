import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lsp_server.api.install import InstallParams, install
from lsp_server.api.projects import project_at
from lsp_server.base.errors import TareError
from tests.support.driver import Editor, environment, move_home, tare, tare_json
from tests.support.installed import SETTINGS, command_of

OWN_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "notify --token hunter2hunter2"}]}
OWN = {"hooks": {"PostToolUse": [OWN_HOOK]}, "statusLine": {"type": "command", "command": "mine.sh"}}
agents = pytest.mark.parametrize("agent", SETTINGS)


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    move_home(monkeypatch, home)


def change(agent, **params):
    return install(project_at(Path.home()), InstallParams(agent, **{"write": True, **params}))


def everything(home):
    """But Tare's own data."""
    paths = (path for path in home.rglob("*") if path.relative_to(home).parts[0] not in (".local", ".cache"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@agents
def test_a_diff_comes_first_and_twice_is_once(home, agent):
    shown = tare("install", agent, home=home, cwd=home)
    assert f"+++ b/~/{SETTINGS[agent]}" in shown.stdout
    assert "Add --write" in shown.stderr
    assert not list(home.iterdir())
    assert change(agent).written
    once = everything(home)
    assert change(agent).files == ()
    assert everything(home) == once
    assert f" hook compacted {agent}" in tare("install", agent, "--remove", home=home, cwd=home).stdout
    assert everything(home) == {}
    assert change(agent, remove=True).files == ()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "hooks": st.sampled_from([{}, {"SessionStart": []}, OWN["hooks"], {"Stop": [OWN_HOOK]}]),
            "statusLine": st.just(OWN["statusLine"]),
            "env": st.just({"NAME": "é"}),
        },
    ),
    st.sampled_from([None, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.booleans(),
)
def test_removal_gives_every_byte_back(tmp_path, monkeypatch, values, indent, line_end, encoding, is_changed_since):
    move_home(monkeypatch, tempfile.mkdtemp(dir=tmp_path))
    file = Path.home() / SETTINGS["claude"]
    file.parent.mkdir()
    text = json.dumps({"model": "opus", **values}, indent=indent, ensure_ascii=False) + "\n"
    file.write_bytes(before := text.replace("\n", line_end).encode(encoding))
    change("claude")
    if is_changed_since:
        file.write_bytes(file.read_bytes().replace(b"opus", b"sonnet"))
        before = before.replace(b"opus", b"sonnet")
    change("claude", remove=True)
    assert everything(Path.home()) == {file.parent: False, file: before}


def test_what_is_the_users_own_stays_and_no_secret_is_shown(make_repo, home):
    own = {"env": {"KEY": "correct-horse"}, **OWN}
    make_repo({"~/.claude/settings.json": json.dumps(own), "~/.claude/skills/tare/SKILL.md": "Weigh the empty jar."})
    before = everything(home)
    report = change("claude")
    now = json.loads((home / SETTINGS["claude"]).read_text())
    assert (now["statusLine"], now["hooks"]["PostToolUse"][0]) == (OWN["statusLine"], OWN_HOOK)
    assert [note.split(" stay")[0] for note in report.notes] == [
        "Your own status line",
        "Your own hooks",
        "~/.claude/skills/tare/SKILL.md is your own, so it",
    ]
    shown = repr([report, change("claude", remove=True)])
    assert "correct-horse" not in shown
    assert "hunter2" not in shown
    assert everything(home) == before


def test_what_the_user_changed_since_is_theirs(home):
    change("claude")
    file, skill = home / SETTINGS["claude"], home / ".claude/skills/tare/SKILL.md"
    values = json.loads(file.read_text())
    values["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 5
    values["hooks"]["PostToolUse"].append(OWN_HOOK)
    file.write_text(json.dumps(values | {"statusLine": OWN["statusLine"]}))
    skill.write_text(edited := skill.read_text().replace("Run these", "Always run these"))
    assert change("claude").files == ()
    change("claude", remove=True)
    assert (json.loads(file.read_text()), skill.read_text()) == (OWN, edited)


def test_a_command_of_that_name_is_not_shadowed(make_repo, home):
    make_repo({"~/.claude/commands/tare.md": "Weigh the empty jar."})
    assert "commands/tare.md is your own" in change("claude").notes[0]
    assert not (home / ".claude/skills").exists()


def test_entries_from_another_machine_are_replaced(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / ".local/it's elsewhere"))
    change("claude")
    monkeypatch.delenv("XDG_DATA_HOME")
    change("claude")
    assert "elsewhere" not in repr(everything(home))
    assert (home / SETTINGS["claude"]).read_text().count(" hook ") == 4


def test_codex_is_never_told_to_trust_a_hook(home):
    assert "/hooks" in change("codex").notes[0]
    assert not (home / ".codex/config.toml").exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": 3}', '{"hooks": {"PostToolUse": {}}}'])
def test_broken_settings_are_refused(make_repo, home, text):
    make_repo({"~/.claude/settings.json": text})
    before = everything(home)
    with pytest.raises(TareError, match="is left as it is"):
        change("claude")
    assert everything(home) == before


def test_another_agent_is_refused(home):
    assert "claude or codex" in tare("install", "cursor", home=home, cwd=home).stderr


@agents
def test_it_costs_little_and_the_report_stays_complete(make_repo, home, agent):
    repo = make_repo({"AGENTS.md": "Use tabs.\n"})
    before = tare_json("context", "--agent", agent, home=home, cwd=repo)
    change(agent)
    after = tare_json("context", "--agent", agent, home=home, cwd=repo)
    assert after["complete"]
    assert 0 < after["total"] - before["total"] <= 100
    assert tare_json("check", home=home, cwd=repo)["problems"] == []


def test_an_editor_applies_only_the_change_that_it_showed(make_repo, home):
    with Editor(make_repo({}), home) as editor:
        shown = editor.request("tare/install", {"agent": "codex"})
        with pytest.raises(TareError, match="have changed"):
            change("claude", preview=shown["preview"])
        assert editor.request("tare/install", {"agent": "codex", "write": True, "preview": shown["preview"]})["written"]
    assert (home / ".codex/skills/tare/SKILL.md").exists()


def test_the_commands_outlive_an_upgrade_of_the_extension(tmp_path, home):
    def server(name, *words):
        folder = tmp_path / "Application Support" / name
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        paths = [Path(__file__).parents[2], *sys.path[1:]]
        (next(folder.rglob("site-packages")) / "tare.pth").write_text("\n".join(map(str, paths)))
        python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        subprocess.run([python, "-I", "-m", "lsp_server", *words], env=environment(home), check=True)
        return folder

    old = server("server-1", "install", "codex", "--write")
    installed = everything(home)
    server("server-2", "hook", "upgraded")
    shutil.rmtree(old)
    program = shlex.split(command_of("codex", "SessionStart", home))[0]
    assert f"`{program} recall" in (home / ".codex/skills/tare/SKILL.md").read_text()
    assert subprocess.check_output([program, "--version"], env=environment(home, PATH="")).startswith(b"tare ")
    assert everything(home) == installed
