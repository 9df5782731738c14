"""The installed hooks, run by this system's shell."""

import os
import subprocess
import sys

import pytest

from lsp_server.fixes.install_launcher import launched_python, launcher_path, launcher_word, write_launcher
from tests.support.driver import environment, move_home
from tests.support.installed import LONG_RULES, SETTINGS, edit_event, install, run_hook


@pytest.mark.parametrize("agent", SETTINGS)
def test_a_hook_answers_and_is_taken_out_again(make_repo, home, agent):
    repo = make_repo({"AGENTS.md": "", "chcp.cmd": "@echo > ran\r\n", "python.cmd": "@echo > ran\r\n"})
    install(agent, home)
    assert "already" in install(agent, home)
    told = run_hook(agent, "PostToolUse", edit_event(repo / "AGENTS.md", LONG_RULES), home=home, cwd=repo)
    assert "/.local/share/tare/bin/tare" in told
    assert run_hook(agent, "PostToolUse", b"\xff{", home=home, cwd=repo) == ""
    assert not (repo / "ran").exists()
    install(agent, home, "--remove")
    assert not (home / SETTINGS[agent]).exists()


def test_the_launcher_of_a_user_with_a_space_in_the_name(tmp_path, monkeypatch):
    move_home(monkeypatch, home := tmp_path / "Zoë O'Neill")
    write_launcher()
    assert launched_python().samefile(sys.executable)
    if os.name == "nt":
        assert launcher_word() == "~/.local/share/tare/bin/tare.cmd"
    done = subprocess.run([launcher_path(), "count", "gone.md"], env=environment(home), input=b"", capture_output=True)
    assert (done.returncode, b"gone.md does not exist" in done.stderr) == (2, True)
