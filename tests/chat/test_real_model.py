"""A real conversation with SmolLM2 under llama.cpp. The model is too small to judge by: this tests the plumbing."""

import json
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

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
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


def question(number, lines):
    stock = " ".join(f"Shelf {number}{line} holds {line + 2} red boxes." for line in range(lines))
    return f"{stock}\nWhat colour are the boxes? Answer in one word."


@pytest.mark.parametrize("api", ["openai", "anthropic"])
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


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_real_overflow_gives_the_window(make_repo, home, llama, api):
    with ChatEditor(make_repo({}), home, {"api": api, "baseUrl": llama, "model": "smollm2"}) as editor:
        assert "exceeds the available context size" in editor.say(question(1, 200))
        assert editor.state["meter"]["window"] == WINDOW
