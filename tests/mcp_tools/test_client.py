import asyncio
import os
import socket
import subprocess
import sys
import time

import pytest

from lsp_server.agents.agent import McpServer
from lsp_server.base.errors import TareError
from lsp_server.mcp_tools.client import connect
from lsp_server.mcp_tools.launch import read_launch
from tests.support.mcp_server import entry, over_http, survivors


def launch(settings, folder):
    return read_launch(McpServer("s", folder / ".mcp.json", 0, "project", settings), folder)


def tools(settings, folder, seconds=20, **env):
    async def ask():
        async with connect(launch(settings, folder), {**os.environ, **env}, seconds=seconds) as connection:
            return [tool.name for tool in connection.definitions.tools]

    return asyncio.run(ask())


def test_every_page_is_listed_and_no_child_is_left(tmp_path):
    assert tools(entry("paging"), tmp_path) == [f"tool_{page}_{n}" for page in range(4) for n in range(3)]
    assert survivors(tmp_path) == []


def test_a_server_without_tools_has_none(tmp_path):
    assert tools(entry("no-tools"), tmp_path) == []


def test_a_call_from_another_task_works_after_the_time_limit(tmp_path):
    seconds = 5 if os.name == "nt" else 1.5  # Windows is slow to start a program

    async def use():
        connecting = connect(launch(entry("plain"), tmp_path), os.environ, seconds=seconds)
        connection = await asyncio.create_task(connecting.__aenter__())
        await asyncio.sleep(seconds)
        result = await connection.call("echo", {"text": "héllo"})
        await asyncio.create_task(connecting.__aexit__(None, None, None))
        return result, await connection.call("echo", {"text": "too late"})

    result, late = asyncio.run(use())
    assert result == ("héllo", False)
    assert late.is_error


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        ("crashing", "it exited with status 1. It said: Error: the key *** was refused"),
        ("circling", "it repeats a page of its tool list without end"),
        ("invalid", "it sent an answer that is not valid MCP"),
        ("flooding", "it sent a message over the limit of 32 MB"),
    ],
)
def test_a_failure_is_one_line_and_leaves_no_process(tmp_path, behaviour, message):
    with pytest.raises(TareError) as caught:
        tools(entry(behaviour, env={"API_KEY": "${KEY}"}), tmp_path, KEY="hunter2hunter2")
    assert str(caught.value) == message
    assert survivors(tmp_path) == []


def test_a_hanging_server_that_ignores_signals_is_ended(tmp_path):
    with pytest.raises(TareError, match=r"^it gave no answer within 1 seconds. It said: Please log in"):
        tools(entry("hanging"), tmp_path, seconds=1)
    assert survivors(tmp_path) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"command": "no-such-program"}, r"could not be started \(.*[Ff]ile.*\)$"),
        ({"command": "ls", "cwd": "gone"}, "has no working folder"),
        ({"command": "ls", "args": ["a\0b"]}, "could not be started"),
        ({"command": "ls", "env": {"A": "${UNSET}"}}, "needs the variable UNSET"),
        ({"url": "nonsense"}, "could not be reached"),
    ],
)
def test_a_bad_entry_names_its_cause(tmp_path, settings, message):
    with pytest.raises(TareError, match=message):
        tools(settings, tmp_path)


def test_http_with_a_token_and_without(tmp_path):
    with over_http("sesame") as url:
        assert len(tools({"url": url, "bearer_token_env_var": "TOKEN"}, tmp_path, TOKEN="sesame")) == 12
        with pytest.raises(TareError, match=r"wants a login \(HTTP 401\)"):
            tools({"httpUrl": url}, tmp_path)
        with pytest.raises(TareError) as caught:
            tools({"url": url, "headers": {"X-Id": "pasted-with-a-line-end\n"}}, tmp_path)
        assert "pasted" not in str(caught.value)


@pytest.mark.parametrize(("transport", "path"), [("sse", "sse"), ("streamable-http", "mcp")])
def test_a_bare_url_reaches_either_transport_of_the_sdk_server(tmp_path, transport, path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = (
        "from mcp.server import MCPServer; s = MCPServer('s'); s.tool('add')(lambda a: a);"
        f"s.run({transport!r}, host='127.0.0.1', port={port})"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("running on" in line for line in server.stderr)
            time.sleep(0.05)
            assert tools({"url": f"http://127.0.0.1:{port}/{path}"}, tmp_path) == ["add"]
        finally:
            server.kill()
