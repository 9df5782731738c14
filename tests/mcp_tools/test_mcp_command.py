import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.driver import TARE, environment, posix_only, tare, tare_json
from tests.support.mcp_server import entry, survivors, wait_until_started

REAL = Path(__file__).parents[2] / ".tools/mcp/node_modules/.bin"


def settings(**servers):
    return json.dumps({"mcpServers": servers})


def categories(repo, home, agent, **env):
    report = tare_json("context", repo, "--agent", agent, home=home, env=env)
    return {category["name"]: category["tokens"] for category in report["categories"]}


def test_nothing_runs_unasked(make_repo, home):
    repo = make_repo({".mcp.json": settings(kit=entry("plain"))})
    done = tare("mcp", repo, home=home)
    assert ("mcp_server.py plain" in done.stderr, "not measured" in done.stdout) == (True, True)
    assert categories(repo, home, "claude")["MCP tools"] is None
    assert not (repo / "pids").exists()


@posix_only("needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "runs"), [(b"y\n", True), (b"\n", False)])
def test_on_a_terminal_it_asks(make_repo, home, answer, runs):
    repo = make_repo({".mcp.json": settings(kit=entry("plain"))})
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    subprocess.run([TARE, "mcp", repo], env=environment(home), stdin=terminal, stderr=terminal, timeout=30, check=True)
    assert b"Measure 1 server? [y/N]" in os.read(keyboard, 9999)
    assert (repo / "pids").exists() == runs


def test_one_measurement_is_priced_as_each_agent_sends_it(make_repo, home):
    kit = entry("plain")
    repo = make_repo(
        {
            "CLAUDE.md": "Hello",
            ".mcp.json": settings(kit=kit, always={**kit, "alwaysLoad": True}),
            ".gemini/settings.json": settings(kit={**kit, "excludeTools": ["echo"]}),
        }
    )
    servers = tare_json("mcp", repo, "--yes", home=home)["servers"]
    assert [[(tool["name"], tool["state"]) for tool in server["tools"]] for server in servers] == [
        [("mcp__kit__echo", "deferred"), ("mcp__kit__files_read", "deferred")],
        [("mcp__always__echo", "loaded"), ("mcp__always__files_read", "loaded")],
        [("mcp_kit_files_read", "loaded")],
    ]
    assert len((repo / "pids").read_text().splitlines()) == 1
    claude = categories(repo, home, "claude")
    assert claude["MCP tools"] == servers[0]["tokens"] + servers[1]["tokens"]
    assert claude["MCP tools (deferred)"] == servers[0]["deferredTokens"] > servers[0]["tokens"] > 0

    next(home.rglob("mcp/*.json")).write_text('{"format": 1, "tools": 3}')
    assert {server["state"] for server in tare_json("mcp", repo, "--list", home=home)["servers"]} == {"not measured"}


def test_secrets_reach_neither_output_nor_cache_and_one_failure_spares_the_rest(make_repo, home):
    env = {"API_KEY": "correct-horse"}
    repo = make_repo({".mcp.json": settings(leak=entry("leaking", env=env), crash=entry("crashing", env=env))})
    done = tare("mcp", repo, "--yes", home=home, env={"OTHER_KEY": "not for servers"})
    (cached,) = (path.read_text() for path in home.rglob("mcp/*.json"))
    assert (done.returncode, "1 tool" in done.stdout, "exited with status 1" in done.stdout) == (1, True, True)
    assert "Uses ***; sees None." in cached
    assert "correct-horse" not in done.stdout + done.stderr + cached


def test_killing_tare_ends_a_hanging_server(make_repo, home):
    repo = make_repo({".mcp.json": settings(kit=entry("hanging"))})
    with subprocess.Popen([TARE, "mcp", repo, "--yes"], env=environment(home)) as process:
        wait_until_started(repo)
        process.kill()
    assert survivors(repo) == []


@pytest.mark.real
def test_the_filesystem_and_playwright_servers(make_repo, home):
    files = {"command": str(REAL / "mcp-server-filesystem"), "args": ["."]}
    browser = {"command": str(REAL / "playwright-mcp"), "args": ["--headless"]}
    repo = make_repo({".gemini/settings.json": settings(files=files, browser=browser)})
    servers = tare_json("mcp", repo, "--yes", home=home)["servers"]
    assert [server["failure"] for server in servers] == [None, None]
    assert [len(server["tools"]) for server in servers] == pytest.approx([14, 25], rel=0.25)
    assert [server["tokens"] for server in servers] == pytest.approx([2_500, 5_600], rel=0.25)
