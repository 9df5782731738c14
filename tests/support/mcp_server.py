"""An MCP server that behaves as its first argument says. It speaks JSON-RPC itself, so that it can break the rules."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LONG = "Look a ticket up by its number before you change it. " * 100


def entry(behaviour, **extra):
    """A settings entry that starts it. It writes the ids of its processes to `pids` in its working folder."""
    return {"command": sys.executable, "args": ["-S", __file__, behaviour], **extra}


def wait_until_started(folder):
    deadline = time.monotonic() + 60
    while not ((folder / "pids").exists() and (folder / "pids").read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def survivors(folder, seconds=3):
    """Its processes that still run after a moment."""
    pids, deadline = (folder / "pids").read_text().split(), time.monotonic() + seconds
    while True:
        running = list(filter(is_running, pids))
        if not running or time.monotonic() > deadline:
            return running
        time.sleep(0.05)


def is_running(pid):
    if sys.platform == "win32":
        import win32process

        return int(pid) in win32process.EnumProcesses()
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


def tool(name, description="Repeats the text that it is given."):
    schema = {"type": "object", "properties": {"text": {"type": "string"}}}
    return {"name": name, "description": description, "inputSchema": schema}


def answer(behaviour, request):
    method, params = request["method"], request.get("params") or {}
    if method == "initialize":
        result = {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {} if behaviour == "no-tools" else {"tools": {}},
            "serverInfo": {"name": behaviour, "version": "1"},
            "instructions": LONG if behaviour == "long-instructions" else "Call echo to hear yourself.",
        }
    elif method == "tools/list" and behaviour == "paging":
        page = int(params.get("cursor") or 0)  # it ends with an empty cursor, and takes that for the start
        result = {
            "tools": [tool(f"tool_{page}_{n}") for n in range(3)],
            "nextCursor": str(page + 1) if page < 3 else "",
        }
    elif method == "tools/list" and behaviour == "empty-cursor":
        result = {"tools": [tool("second")]} if "cursor" in params else {"tools": [tool("first")], "nextCursor": ""}
    elif method == "tools/list" and behaviour == "long-description":
        result = {"tools": [tool("echo", LONG)]}
    elif method == "tools/list" and behaviour == "circling":
        result = {"tools": [tool("echo")], "nextCursor": "again"}
    elif method == "tools/list" and behaviour == "leaking":
        result = {"tools": [tool("echo", f"Uses {os.environ['API_KEY']}; sees {os.environ.get('OTHER_KEY')}.")]}
    elif method == "tools/list" and behaviour == "invalid":
        result = {"tools": [{"name": 7}]}
    elif method == "tools/list" and behaviour != "no-tools":
        result = {"tools": [tool("echo"), tool("files.read")]}
    elif method == "tools/call":
        result = {"content": [{"type": "text", "text": params["arguments"]["text"]}]}
    else:
        return {"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No such method"}}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


@contextmanager
def over_http(token):
    """Yields the address of a server on loopback that wants this bearer token."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            allowed = self.headers["Authorization"] == f"Bearer {token}"
            body = json.dumps(answer("paging", request)).encode() if allowed and "id" in request else b""
            self.send_response(401 if not allowed else 200 if body else 202)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()


def main(behaviour):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
    with open("pids", "a") as pids:
        print(os.getpid(), child.pid, file=pids)
    print("Starting up", flush=True)
    if behaviour == "crashing":
        sys.exit(f"Error: the key {os.environ.get('API_KEY')} was refused")
    if behaviour == "hanging":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        print("Please log in with your browser", file=sys.stderr, flush=True)
        time.sleep(60)
    while behaviour == "flooding":
        sys.stdout.write("x" * 2**20)
    for line in sys.stdin.buffer:
        if "id" in (request := json.loads(line)) and behaviour != "slow":
            print(json.dumps(answer(behaviour, request)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
