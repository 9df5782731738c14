"""A real conversation with SmolLM2 under llama.cpp. The model is too small to judge by: this tests the plumbing."""

import asyncio
import json
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest

from lsp_server.conversation.messages import Message, ToolCall, ToolResult
from lsp_server.providers.client import APIS, stream
from lsp_server.providers.endpoint import endpoint_from
from lsp_server.providers.exchange import Request, ToolSpec
from lsp_server.providers.failures import Overflow
from tests.support.chat import ChatEditor

pytestmark = pytest.mark.real
TOOLS = Path(__file__).parents[2] / ".tools"
WINDOW = 1280


@pytest.fixture(scope="module")
def llama():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c {WINDOW} -np 1 -t 1 -fa off --temp 0 --offline --no-webui"
    command = [TOOLS / "llama/bin/llama-server", "-m", TOOLS / "model.gguf", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 60
            while not is_healthy(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_healthy(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False


def question(number, lines):
    stock = " ".join(f"Shelf {number}{line} holds {line + 2} red boxes." for line in range(lines))
    return f"{stock}\nWhat colour are the boxes? Answer in one word."


@pytest.mark.parametrize("api", APIS)
def test_a_conversation_through_an_auto_compaction(make_repo, home, llama, api):
    settings = {"api": api, "baseUrl": llama, "model": "smollm2", "window": WINDOW}
    with ChatEditor(make_repo({"AGENTS.md": "Answer in English.\n"}), home, settings) as editor:
        for number in range(1, 8):
            if "Auto-compacted" in editor.say(question(number, 16)):
                break
        else:
            pytest.fail("no auto-compaction")
        assert not editor.drawn(kind="error")
        assert len(editor.drawn(kind="assistant", status="done")) == number > 1
        assert editor.deltas
    [stored] = home.rglob("*.jsonl")
    usage = [record for record in map(json.loads, stored.read_text().splitlines()) if record.get("type") == "usage"]
    assert usage[1]["input"] > usage[1]["cached"] > 100
    assert usage[-1]["input"] < usage[-2]["input"] + 100


@pytest.mark.parametrize("api", APIS)
def test_a_real_overflow_gives_the_window(llama, api):
    endpoint = endpoint_from({"api": api, "baseUrl": llama, "model": "smollm2"})
    with pytest.raises(Overflow) as overflow:
        asyncio.run(stream(endpoint, Request("Be brief.", (Message("user", question(1, 200)),), (), 16)))
    assert overflow.value.window == WINDOW


@pytest.mark.parametrize("api", APIS)
def test_a_call_and_its_result_are_taken(llama, api):
    messages = (
        Message("user", "What is in a.txt?"),
        Message("assistant", "I will look.", (ToolCall.of("call_1", "read", {"path": "a.txt"}),)),
        Message("tool", results=(ToolResult("call_1", "Red boxes."),)),
    )
    request = Request("Be brief.", messages, (ToolSpec("read", "Read.", {"type": "object", "properties": {}}),), 16)
    reply = asyncio.run(stream(endpoint_from({"api": api, "baseUrl": llama, "model": "smollm2"}), request))
    assert reply.message.text or reply.message.calls


def test_the_server_is_asked_for_its_window(make_repo, home, llama):
    with ChatEditor(make_repo({}), home, {"baseUrl": llama, "model": "smollm2"}) as editor:
        assert "It was not sent" in editor.say(question(1, 200))
        assert editor.state["meter"]["window"] == WINDOW
