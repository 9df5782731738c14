"""Each kind of switch that Tare offers is applied to the real agent, whose request must shrink as promised."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.record_agents import OFFLINE, PROGRAMS, bare_snapshot
from tests.support.switchable import switchable_files

pytestmark = pytest.mark.real

CASES = {
    "claude": {
        "private": "plugin:kit mcp:tickets mcp:plugin:kit:docs skill:ship skill:dataviz agent:helper agent:kit:critic "
        "agent:Explore tool:Workflow tool:Agent",
        "shared": "plugin:kit",
        "everywhere": "mcp:tickets",
    },
    "codex": {
        "private": "skill:audit",
        "shared": "plugin:kit mcp:docs tool:view_image tool:exec_command",
        "everywhere": "plugin:kit mcp:tickets skill:ship skill:kit:lint tool:spawn_agent",
    },
    "gemini": {
        "private": "plugin:kit",
        "shared": "mcp:tickets mcp:docs skill:ship skill:lint agent:helper tool:web_fetch tool:run_shell_command",
        "everywhere": "plugin:kit mcp:tickets",
    },
    "opencode": {"shared": "mcp:tickets skill:ship agent:helper tool:todowrite tool:edit", "everywhere": "mcp:tickets"},
    "copilot": {
        "private": "plugin:kit mcp:tickets mcp:docs",
        "shared": "mcp:tickets",
        "everywhere": "skill:ship skill:lint agent:helper agent:kit:critic",
    },
}
# The last of its kind can take a heading or a tool with it.
ALONE = {
    "claude": {"private": "mcp:tickets skill:ship agent:helper tool:Bash tool:Edit"},
    "codex": {"everywhere": "mcp:tickets skill:ship"},
    "gemini": {"shared": "mcp:tickets skill:ship agent:helper"},
    "opencode": {"shared": "mcp:tickets skill:ship agent:helper"},
    "copilot": {"private": "mcp:tickets", "everywhere": "skill:ship agent:helper"},
}


@pytest.mark.parametrize("agent", CASES)
def test_among_others_after_a_recorded_request(agent, make_repo, tmp_path):
    check(make_repo(switchable_files(agent, tmp_path)), agent, CASES[agent], "verify --run")


@pytest.mark.parametrize("agent", ALONE)
def test_the_last_of_its_kind_with_servers_measured_by_tare(agent, make_repo, tmp_path):
    files = switchable_files(agent, tmp_path).items()
    check(make_repo({p: t for p, t in files if "/kit/" not in p and "/audit/" not in p}), agent, ALONE[agent], "mcp")


def check(repo, agent, names_by_reach, measuring):
    cases = [(name, reach) for reach, names in names_by_reach.items() for name in names.split()]
    path = os.pathsep.join([str(PROGRAMS), os.environ["PATH"]])
    env = {"PATH": path, "npm_config_fetch_retries": "0", "TARE_CACHE_DIR": str(repo.parent / "cache")}

    def run(*words):
        command, bare = [*OFFLINE, sys.executable, "-m", *words], bare_snapshot(repo.parent / "home", env)
        return subprocess.run(command, cwd=Path(__file__).parents[2], env=bare.env, stdout=subprocess.PIPE).stdout

    run("lsp_server", *measuring.split(), repo, "--yes", "--agent", agent)
    trials = json.loads(run("tests.support.switch_trials", repo, agent, json.dumps(cases)))
    promised, shrank = (dict(zip(cases, figures, strict=True)) for figures in zip(*trials, strict=True))
    print(*(f"{agent} {case}: promised {promised[case]}, shrank by {shrank[case]}" for case in cases), sep="\n")
    assert min(shrank.values()) > 0
    for (name, reach), tokens in shrank.items():
        assert promised[name, reach] == pytest.approx(tokens, rel=0.1), name
