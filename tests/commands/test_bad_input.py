"""Each gets an answer or a refusal that names the limit, within 1 GB."""

import json
import os
import subprocess
import sys

import pytest

from lsp_server.agents.registry import AGENTS
from tests.support.core import rule, skill
from tests.support.driver import TARE, environment

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
FAN = {
    f"{level}-{n}.md": " ".join(f"@{level + 1}-{m}.md" for m in range(60) if level < 5) + " a"
    for level in range(6)
    for n in range(60)
}


def limit_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))


def check(repo, home, command="check", **options):
    (repo / "tare.toml").write_text(f"agents = {json.dumps(list(AGENTS))}")
    done = subprocess.run(
        [TARE, command, repo] if command else [TARE, repo],
        env=environment(home),
        text=True,
        timeout=60,
        preexec_fn=limit_memory if sys.platform == "linux" else None,  # only Linux holds a process to it
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("files", "words"),
    [
        pytest.param({"AGENTS.md": "a" + " " * 1_000_000 + "b"}, "truncated", id="spaces"),
        pytest.param({"AGENTS.md": ">" * 200_000 + " @a.md"}, "a.md does not exist", id="quotes"),
        pytest.param({"AGENTS.md": "@" * 200_000}, "limit of 5,000", id="at signs"),
        pytest.param({"AGENTS.md": "```\n" + "\n# a @b\n" * 50_000}, "truncated", id="open fence"),
        pytest.param({"AGENTS.md": "@0-0.md", **FAN}, "limit of 5,000", id="fan-out"),
        pytest.param(
            {".claude/skills/s/SKILL.md": skill("s", "*a29", "").replace("name", ALIASES + "name")},
            "not text",
            id="aliases",
        ),
        pytest.param({".claude/rules/a.md": rule("paths: " + "[" * 200_000)}, "limit of 65,536", id="nested YAML"),
        pytest.param({".claude/rules/a.md": rule(f'paths: "{"{a,b}" * 40}"')}, "limit of 1,000", id="braces"),
        pytest.param({".claude/rules/a.md": rule(f'paths: "{"*a" * 40}b"'), "a" * 200: ""}, "8 stars", id="stars"),
        pytest.param({".mcp.json": "[" * 200_000}, "nested deeper than", id="nested JSON"),
        pytest.param({"AGENTS.md": "@a\0b.md @" + "x" * 900 + ".md"}, "import-not-loaded", id="odd paths"),
    ],
)
def test_hostile_text(make_repo, home, files, words):
    done = check(make_repo(files), home)
    assert words in done.stdout, done.stderr


def test_what_is_not_a_plain_file_is_one_problem_and_the_rest_still_works(make_repo, home):
    links = {"GEMINI.md": "GEMINI.md", ".claude/rules/loop": ".", ".cursorrules": "/dev/zero"}
    repo = make_repo({"pkg/CLAUDE.md": "@gone.md"}, links)
    os.mkfifo(repo / "AGENTS.md")
    os.mkfifo(repo / ".gitignore")
    (repo / "pkg/.gitignore").symlink_to("/dev/zero")
    with (repo / "CLAUDE.md").open("wb") as large:
        large.truncate(100_000_000)
    output = check(repo, home).stdout
    for cause in ("a pipe", "limit of 8 MiB", "leads back to itself", "gone.md does not exist"):
        assert output.count(cause) == 1
    assert check(repo, home, None).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_line(make_repo, home):
    with open("/dev/full", "w") as full:
        done = check(make_repo({"AGENTS.md": "a"}), home, "show", stdout=full)
    assert (done.returncode, done.stderr) == (2, "tare: [Errno 28] No space left on device\n")
