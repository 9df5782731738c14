"""A scripted model on the loopback interface. It streams over both APIs and records what it is sent.

Each request takes the next step of the script; when none is left it gets `fallback`. A step is text, or a dict with:
  text; calls: [(name, arguments)]; thinking; usage: (prompt, cached, output); finish: a stop reason
  delay: seconds between events
  status, error, headers: refuse the request with that error object
  then: "hang", "drop" or an error object, in place of the stream's end
A request without tools, which is compaction's, takes no step: it gets `summary`.

As a program: `python tests/support/endpoint.py SCRIPT.json` prints its base URL and serves until it is stopped.
"""

import contextlib
import json
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class ScriptedEndpoint(ThreadingHTTPServer):
    def __init__(self, *steps, fallback="Done.", summary="The user and the assistant talked about the project."):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps, self.fallback, self.summary = list(steps), fallback, summary
        self.requests, self.summary_requests, self.headers = [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def settings(self, api="openai", **more):
        """The editor's `chat` setting."""
        return {"api": api, "baseUrl": self.url, "model": "gpt-5.5", "window": 200_000, **more}

    def will_call(self, *calls):
        """One step of (name, arguments) pairs."""
        self.steps.append({"calls": calls})

    @property
    def sent(self):
        """The last request, as text."""
        return json.dumps(self.requests[-1], ensure_ascii=False)

    @property
    def offered(self):
        """The names of the tools in the last request."""
        return [tool.get("function", tool)["name"] for tool in self.requests[-1]["tools"]]

    @property
    def results(self):
        """The tool results in the last request, if it was in OpenAI's shape."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server = self.server
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        if "tools" in request:
            server.requests.append(request)
            step = server.steps.pop(0) if server.steps else server.fallback
        else:
            server.summary_requests.append(request)
            step = server.summary
        step = {"text": step} if isinstance(step, str) else step
        self.send_response(step.get("status", 200))
        self.send_header("content-type", "application/json" if "status" in step else "text/event-stream")
        for name, value in step.get("headers", {}).items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            if "status" in step:
                self.wfile.write(json.dumps({"error": step.get("error", {})}).encode())
            else:
                self._stream(step, f"call_{len(server.requests)}_")

    def _stream(self, step, prefix):
        start, end = (_anthropic if self.path.endswith("/messages") else _openai)(step, prefix)
        then = step.get("then")
        ending = [{"type": "error", "error": then}] if isinstance(then, dict) else [] if then else end
        self.wfile.write(b": keep-alive\n\n")
        for event in [*start, *ending]:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())
            time.sleep(step.get("delay", 0))
        if then == "hang":
            self.server.closing.wait()


def _words(step):
    return re.findall(r"\s*\S+|\s+", step.get("text", ""))


def _halves(arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return text[: len(text) // 2], text[len(text) // 2 :]


def _openai(step, prefix):
    deltas = [{"role": "assistant", "content": None, "reasoning_content": step.get("thinking")}]
    deltas += [{"content": word} for word in _words(step)]
    for index, (name, arguments) in enumerate(step.get("calls", ())):
        deltas.append({"tool_calls": [{"index": index, "id": f"{prefix}{index}", "function": {"name": name}}]})
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": half}}]} for half in _halves(arguments)]
    reason = step.get("finish", "tool_calls" if step.get("calls") else "stop")
    end = [{"choices": [{"delta": {}, "finish_reason": reason}]}]
    if "usage" in step:
        prompt, cached, output = step["usage"]
        details = {"cached_tokens": cached}
        usage = {"prompt_tokens": prompt, "completion_tokens": output, "prompt_tokens_details": details}
        end.append({"choices": [], "usage": usage})
    return [{"choices": [{"delta": delta}]} for delta in deltas], [*end, "[DONE]"]


def _anthropic(step, prefix):
    blocks = []
    if "thinking" in step:
        thought = {"type": "thinking_delta", "thinking": step["thinking"]}
        blocks.append(({"type": "thinking", "thinking": ""}, [thought, {"type": "signature_delta", "signature": "s1"}]))
    if words := _words(step):
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": word} for word in words]))
    for index, (name, arguments) in enumerate(step.get("calls", ())):
        block = {"type": "tool_use", "id": f"{prefix}{index}", "name": name, "input": {}}
        blocks.append((block, [{"type": "input_json_delta", "partial_json": half} for half in _halves(arguments)]))
    prompt, cached, output = step.get("usage", (0, 0, 0))
    usage = {"input_tokens": prompt - cached, "cache_read_input_tokens": cached, "output_tokens": 1}
    events = [{"type": "message_start", "message": {"role": "assistant", "usage": usage}}, {"type": "ping"}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    reason = step.get("finish", "tool_use" if step.get("calls") else "end_turn")
    last = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": output}}
    return events, [last, {"type": "message_stop"}]


if __name__ == "__main__":
    with ScriptedEndpoint(*json.loads(Path(sys.argv[1]).read_bytes())) as endpoint:
        print(endpoint.url, flush=True)
        endpoint.closing.wait()
