"""A model API on loopback that keeps what it is sent, in memory, and forwards nothing."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from lsp_server.agents.launching.launcher import PROMPT

RequestBody = dict[str, Any]
Replier = Callable[[RequestBody, int], str | None]  # a turn and its number, from 1 -> the events of its reply


class Recorder(ThreadingHTTPServer):
    def __init__(self, reply: Replier) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[RequestBody] = []  # without side jobs, such as asking for a title
        self.holds_a_turn, self.closing = threading.Event(), threading.Event()

    def answer(self, path: str, body: bytes) -> str | None:
        """None is a refusal."""
        if PROMPT.encode() not in body or "count" in path.lower():
            return None
        request = json.loads(body)
        if not (request.get("tools") or request.get("input")):
            return None
        self.turns.append(request)
        if events := self.reply(request, len(self.turns)):
            return events
        self.holds_a_turn.set()
        self.closing.wait()  # even a refusal would set off the hooks that follow a turn
        return None

    def handle_error(self, request: Any, client_address: Any) -> None:
        """An agent is ended in mid-request, which is no fault."""


@contextlib.contextmanager
def recording(reply: Replier = lambda *_: None) -> Iterator[Recorder]:
    """It holds the first turn that gets no reply."""
    with Recorder(reply) as recorder:
        threading.Thread(target=recorder.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield recorder
        finally:
            recorder.closing.set()
            recorder.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Recorder

    def do_POST(self) -> None:
        stream = self.server.answer(self.path, self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200 if stream else 400)
        self.send_header("Content-Type", "text/event-stream" if stream else "application/json")
        self.end_headers()
        self.wfile.write((stream or '{"error": {"message": "recorded"}}').encode())

    def log_message(self, *_: Any) -> None:
        pass
