"""A check against a base fails the change that does harm, passes the one that does none, and says what changed."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from lsp_server.api.check import CheckParams, check
from lsp_server.api.projects import isolated_project_at
from lsp_server.cli.check_formats import render
from tests.support.core import prose, rule
from tests.support.driver import TARE, environment, posix_only
from tests.support.git import clone_of, commit, git

CODEX = {"tare.toml": 'agents = ["codex"]\nignore = ["file-too-large"]\n', "AGENTS.md": "Use tabs.\n"}
ROOT = Path(__file__).parents[2]
MACHINE = dict(os.environ)  # pip's own settings, taken before the tests' bare environment


def against(repo, base="HEAD", **more):
    return check(isolated_project_at(repo), CheckParams(base=base, **more))


def blamed(repo, base="HEAD"):
    report = against(repo, base)
    return report.passed, [f"{each.path.relative_to(repo).as_posix()} {each.code}" for each in report.problems]


def test_a_branch_is_not_blamed_for_what_main_has_since_fixed(make_repo):
    commit(repo := make_repo({**CODEX, "AGENTS.md": prose(700)}))
    git(repo, "branch", "topic")
    commit(make_repo({"AGENTS.md": prose(20)}))
    git(repo, "checkout", "-q", "topic")
    assert blamed(repo, "main") == (True, [])


def test_only_a_new_fault_in_the_settings_is_new(make_repo):
    commit(repo := make_repo({**CODEX, "tare.toml": "ignroe = []\n"}))
    assert blamed(make_repo({"tare.toml": "# Ours.\nignroe = []\n"})) == (True, [])
    assert blamed(make_repo({"tare.toml": "exclud = []\n"})) == (False, ["tare.toml unreadable"])
    assert len(against(repo).problems) == 1


def test_settings_that_cannot_be_read_at_all_fail_however_old_that_is(make_repo):
    commit(repo := make_repo({"pyproject.toml": "[tool.tare.budget]\ncodex = 9\n".encode("utf-16")}))
    assert blamed(make_repo({"AGENTS.md": prose(20)})) == (False, ["pyproject.toml unreadable"])
    assert "not UTF-8" in against(repo).problems[0].message


@pytest.mark.parametrize(("lines", "passes"), [(700, True), (690, True), (720, False)])
def test_an_old_problem_stays_old_under_a_new_name_unless_it_grows(make_repo, lines, passes):
    commit(repo := make_repo({**CODEX, "server/AGENTS.md": prose(700)}))
    (repo / "server").rename(repo / "backend")
    assert against(make_repo({"backend/AGENTS.md": prose(lines)})).passed == passes


def test_a_copy_of_an_old_problem_is_new(make_repo):
    commit(make_repo({**CODEX, "server/AGENTS.md": prose(700)}))
    assert blamed(make_repo({"backend/AGENTS.md": prose(700)})) == (False, ["backend/AGENTS.md truncated"])


@pytest.mark.parametrize(
    ("before", "after", "problem"),
    [
        ({**CODEX, "AGENTS.md": prose(760)}, {"AGENTS.md": prose(50, "test") + prose(660)}, "AGENTS.md truncated"),
        ({"AGENTS.md": "Use tabs.\n"}, {"CLAUDE.md": "Be brief.\n"}, "AGENTS.md shadowed"),
    ],
)
def test_text_that_used_to_arrive_and_no_longer_does_fails(make_repo, before, after, problem):
    commit(make_repo(before))
    assert blamed(make_repo(after)) == (False, [problem])


def test_deleting_text_or_adding_text_that_never_arrived_is_no_loss(make_repo):
    commit(make_repo({"CLAUDE.md": prose(9)}))
    assert blamed(make_repo({"CLAUDE.md": prose(3), "a/AGENTS.md": "New.\n"})) == (True, ["a/AGENTS.md shadowed"])


def settings(agents='["claude", "codex"]', more="", budget="claude = 3000"):
    return {"tare.toml": f"agents = {agents}\n{more}\n[budget]\n{budget}\n"}


SAME_FOR = 'same-for = ["claude", "codex"]'


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (settings(), settings(budget="claude = 30000"), "raises the budget of Claude Code from 3,000 to 30,000"),
        (settings(), settings(budget=""), "removes the budget of Claude Code"),
        (settings(), settings(more="[thresholds]\nfile-tokens = 9000"), "raises the threshold file-tokens"),
        (settings(), settings(more='ignore = ["gate-loosened"]'), "ignores gate-loosened"),
        (settings(), settings(more='exclude = ["*"]'), "excludes *"),
        (settings(more='exclude = ["a/*", "!a/b"]'), settings(more='exclude = ["a/*"]'), "excludes a/b"),
        (settings(), settings(more='[ignore-paths]\n"a/**" = ["truncated"]'), "ignores truncated in a/**"),
        (settings(), settings(agents='["claude"]'), "no longer checks Codex"),
        ({}, settings(agents='["claude"]'), "no longer checks Codex"),
        (settings(more=SAME_FOR), settings(), "takes Claude Code and Codex out of same-for"),
        ({}, {"AGENTS.md": "<!-- tare-ignore -->\n@gone.md\n"}, "silences import-not-loaded with a comment"),
    ],
)
def test_a_change_that_loosens_the_gate_is_told_first(make_repo, before, after, words):
    commit(make_repo({"AGENTS.md": "Use tabs.\n", **before}))
    report = against(make_repo(after), strict=True, agent="claude")
    assert (report.passed, [problem.code for problem in report.problems]) == (False, ["gate-loosened"])
    assert words in report.problems[0].message
    assert render(report, "markdown").startswith("## Tare\n\n> **gate-loosened**")


def test_a_change_that_tightens_the_gate_is_not_told(make_repo):
    commit(make_repo({"AGENTS.md": "Use tabs.\n", **settings(agents='["claude"]', more='ignore = ["sent-twice"]')}))
    assert against(make_repo(settings(more=SAME_FOR, budget="claude = 2000")), strict=True).passed


HOOK = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "cat handbook.txt"}]}]}}


@pytest.mark.parametrize(
    ("change", "kind", "name"),
    [
        ({".claude/settings.json": json.dumps(HOOK)}, "hook", "SessionStart"),
        ({".claude/settings.json": '{"enabledPlugins": {"kit@shop": true}}'}, "plugin", "kit"),
        ({".mcp.json": '{"mcpServers": {"tickets": {"command": "./serve"}}}'}, "MCP server", "tickets"),
        ({".claude/rules/style.md": rule("paths: ['*.md']")}, "scoped rule", ".claude/rules/style.md"),
        ({"api/CLAUDE.md": "Use cents.\n"}, "nested file", "api/CLAUDE.md"),
    ],
)
def test_the_summary_names_what_a_change_adds_and_only_once(make_repo, change, kind, name):
    commit(repo := make_repo({"CLAUDE.md": "Use tabs.\n"}))
    report = against(make_repo(change))
    assert [(each.kind, name in each.name) for each in report.additions] == [(kind, True)]
    assert all(name in render(report, form) for form in ("text", "markdown"))
    commit(repo)
    assert against(repo).additions == ()


def run_action(origin, home, steps, **variables):
    """As a runner would, in a checkout of depth 2. Gives the last step's outcome, and the job's summary."""
    clone, action = clone_of(origin, "--depth", "2"), yaml.safe_load((ROOT / "action.yml").read_bytes())
    files = {"GITHUB_ENV": home / "env", "GITHUB_STEP_SUMMARY": home / "summary"}
    variables |= {name: str(path) for name, path in files.items()} | {"RUNNER_TEMP": str(home), "RUNNER_OS": "Linux"}
    inputs = {f"${{{{ inputs.{name} }}}}": each["default"] for name, each in action["inputs"].items()}
    files["GITHUB_ENV"].touch()
    for step in action["runs"]["steps"][steps]:
        variables |= dict(line.split("=", 1) for line in files["GITHUB_ENV"].read_text().splitlines())
        env = {**variables, **{name: inputs[value] for name, value in step.get("env", {}).items()}}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=clone, env=environment(home) | env, capture_output=True, text=True)
    return done, files["GITHUB_STEP_SUMMARY"].read_text()


def pull_request(make_repo, change):
    """A merge commit, as GitHub makes it, after someone else has merged a cut."""
    commit(repo := make_repo(CODEX))
    git(repo, "checkout", "-qb", "topic")
    commit(make_repo(change))
    git(repo, "checkout", "-q", "main")
    commit(make_repo({"theirs/AGENTS.md": prose(700)}))
    git(repo, "merge", "-q", "--no-ff", "-m", "merge", "topic")
    return repo


@posix_only("it runs the steps as a Linux runner does")
def test_the_action_does_not_blame_a_pull_request_for_what_others_merged(make_repo, home):
    done, summary = run_action(pull_request(make_repo, {"app.py": ""}), home, slice(1, None), TARE=TARE)
    assert (done.returncode, "1 earlier problem not counted" in summary) == (0, True)


@pytest.mark.real
def test_the_action_installs_itself_and_fails_a_guilty_pull_request(make_repo, home):
    origin = pull_request(make_repo, {"ours/AGENTS.md": prose(700, "own")})
    done, summary = run_action(origin, home, slice(None), **MACHINE, GITHUB_ACTION_PATH=str(ROOT))
    assert (done.returncode, done.stdout.startswith("::error file=ours/AGENTS.md")) == (1, True)
    assert "| error | truncated | ours/AGENTS.md:" in summary
