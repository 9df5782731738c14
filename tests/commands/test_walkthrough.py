"""docs/walkthrough.md as a reader follows it: every command in order, and the output that the page shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.driver import TARE, environment, posix_only

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the page is written for a POSIX shell")

ROOT = Path(__file__).parents[2]
INSTALL = "pipx install ."
PIP_SETTINGS = {name: value for name, value in os.environ.items() if re.match(r"PIP_|SSL_CERT_|.*_PROXY", name, re.I)}
AUTHOR = {f"GIT_{role}_{key}": "t@example.org" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
# Agents send the paths of files, so these rows depend a little on where the project lies.
COST_ROW = re.compile(r"^  (?:Claude Code|Codex) .*%$", re.MULTILINE)


def steps():
    """Each command of the page, with the output that is shown below it."""
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / "docs/walkthrough.md").read_text("utf-8"), re.S | re.M)
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]]


def follow(steps, home, **variables):
    """One shell runs them all. After each command it prints a form feed and the exit status, which `$?` keeps."""
    script = "".join(f"{command}\nlast=$?; printf '\\f%s\\f' $last; (exit $last)\n" for command, _ in steps)
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=ROOT,
        env=environment(home, COLUMNS="80", **AUTHOR, **variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    parts = done.stdout.split("\f")[:-1]
    following = [command for command, _ in steps[1:]] + [""]
    for (command, shown), printed, status, after in zip(steps, parts[::2], parts[1::2], following, strict=True):
        assert status == "0" or after == "echo $?", f"$ {command}\n{printed}"
        assert figures(printed) == pytest.approx(figures(shown), rel=0.25)
        pattern = ".*".join(re.escape(part.strip()) for part in words(shown).split("…"))
        assert re.fullmatch(pattern, words(printed)), f"$ {command}\n{printed}"


def figures(output):
    found = re.findall(r"([\d.]+)(k?)", " ".join(COST_ROW.findall(output)))
    return [float(number) * (1000 if unit else 1) for number, unit in found]


def words(output):
    return " ".join(COST_ROW.sub("", output).split())


@posix_only("its commands are for a POSIX shell")
def test_the_walkthrough(home):
    install, *rest = steps()
    assert install[0] == INSTALL
    follow(rest, home, PATH=f"{Path(TARE).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.real
def test_the_walkthrough_from_its_installation(home, tmp_path):
    tools = tmp_path / "tools"
    subprocess.run([sys.executable, "-m", "venv", tools], check=True)
    subprocess.run([tools / "bin/pip", "install", "--quiet", "pipx"], env=os.environ | PIP_SETTINGS, check=True)
    path = os.pathsep.join(map(str, [home / ".local/bin", tools / "bin", os.environ["PATH"]]))
    follow(steps(), home, PATH=path, **PIP_SETTINGS)
    assert (home / ".local/bin/tare").exists()
