import re
import shutil
from pathlib import Path

import pytest

from lsp_server import __version__
from lsp_server.cli.main import COMMANDS, COMMANDS_BY_JOB
from tests.support.driver import tare
from tests.support.git import commit

EXAMPLE = Path(__file__).parents[2] / "examples/shop"


@pytest.mark.parametrize("columns", [60, 160])
def test_the_overview_fits_and_names_costs_files_and_losses(make_repo, home, columns):
    repo = shutil.copytree(EXAMPLE, make_repo({}), dirs_exist_ok=True)
    output = tare(repo, home=home, env={"COLUMNS": str(columns)}).stdout
    assert max(map(len, output.splitlines())) <= columns
    assert "\x1b" not in output
    for words in ("Claude Code", "Codex", "docs/style.md", "truncated AGENTS.md:44", "rule-always-loaded"):
        assert words in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["chek"], "chek is not a folder or a command. Did you mean `tare check`?"),
        *(
            ([command, "--agent", "codex", "--agent", "claude"], "give one agent, not codex and claude")
            for command in ("check", "fix", "context", "bill", "sessions", "resume")
        ),
        (["check", __file__], "is a file. Give the folder"),
        (["show", "--agent", "clod"], "There is no agent “clod”"),
        (["check", "--format", "xml"], "invalid choice"),
        (["check", "--base", "nowhere"], "“nowhere” is not a commit"),
    ],
)
def test_bad_usage_exits_2_with_one_line(make_repo, home, words, message):
    commit(repo := make_repo({"AGENTS.md": ""}))
    done = tare(*words, repo, home=home)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_version(home):
    assert tare("--version", home=home).stdout == f"tare {__version__}\n"


def test_the_help_lists_every_command_under_its_job(home):
    shown = tare("--help", home=home).stdout
    assert max(map(len, shown.splitlines())) <= 80
    names = {part.split(":")[0]: re.findall(r"^  (\w+) ", part, re.MULTILINE) for part in shown.split("\n\n")}
    assert names["cut the cost"] == ["fix", "off", "on"]
    assert [name for job in COMMANDS_BY_JOB for name in names[job]] == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_help_fits_a_small_terminal(home, command):
    usage, _, rest = tare(command, "--help", home=home).stdout.partition("\n\n")
    assert usage.startswith(f"usage: tare {command}")
    assert max(map(len, rest.splitlines())) <= 80


def test_agents_shows_version_and_evidence(make_repo, home):
    rows = [line.split() for line in tare("agents", make_repo({}), home=home).stdout.splitlines()]
    assert ["*", "codex", "Codex", "observed", "0.177.4"] in rows
