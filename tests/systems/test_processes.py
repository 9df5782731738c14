"""What Tare starts ends with its children, also when Tare is killed."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import mcp_server
from tests.support.driver import environment, tare_json
from tests.support.mcp_server import entry, survivors, wait_until_started

HOLDS_A_COMMAND = """
import asyncio, pathlib, sys
from lsp_server.chat.tools.shell_process import started

async def main():
    async with started(sys.argv[1], pathlib.Path()):
        input()
    input()

asyncio.run(main())
"""
SERVER = f'"{sys.executable}" -S "{mcp_server.__file__}"'


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_command_of_the_chat(tmp_path, is_killed):
    command = [sys.executable, "-c", HOLDS_A_COMMAND, f"{SERVER} hanging"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, bufsize=0) as holder:
        try:
            wait_until_started(tmp_path)
            assert len(survivors(tmp_path, seconds=0)) == 2
            if is_killed:
                holder.kill()
            else:
                holder.stdin.write(b"\n")
            assert survivors(tmp_path, seconds=10) == []
        finally:
            holder.kill()


def test_a_server_when_tare_is_killed(make_repo, home):
    repo = make_repo({".mcp.json": json.dumps({"mcpServers": {"kit": entry("hanging")}})})
    command = [sys.executable, "-m", "lsp_server", "mcp", repo, "--yes"]
    with subprocess.Popen(command, env=environment(home), stdin=subprocess.DEVNULL) as tare:
        try:
            wait_until_started(repo)
        finally:
            tare.kill()
    assert survivors(repo, seconds=10) == []


def test_a_server_behind_a_script_like_npx_is_the_one_on_path(make_repo, home):
    repo = make_repo(
        {
            ".mcp.json": json.dumps({"mcpServers": {"kit": {"command": "runner", "args": ["plain"]}}}),
            "runner.cmd": "@echo > ran\r\n",
            "~/my tools/runner": f'#!/bin/sh\nexec {SERVER} "$@"\n',
            "~/my tools/runner.cmd": f"@{SERVER} %*\r\n",
        }
    )
    (home / "my tools/runner").chmod(0o755)
    env = {"PATH": f"{home / 'my tools'}{os.pathsep}{os.environ['PATH']}"}
    [server] = tare_json("mcp", "--yes", home=home, cwd=repo, env=env, timeout=60)["servers"]
    assert len(server["tools"]) == 2
    assert survivors(repo) == []
    assert not (repo / "ran").exists()
