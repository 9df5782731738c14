"""Running a real agent against a mock API on loopback, to see the requests that it sends."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

SECONDS = 90
PROMPT = "Greet the recorder."


class Run(NamedTuple):
    url: str  # of the mock
    root: Path  # holds home/ and repo/
    model: str | None
    env: dict[str, str]  # the case's own


class Invocation(NamedTuple):
    arguments: list[str]
    env: dict[str, str]


@dataclass(frozen=True, slots=True)
class Recipe:
    invoke: Callable[[Run], Invocation]
    ask_to_read: Callable[[str], list[dict[str, Any]]] | None = None  # path -> the events of a reply that reads it
    named: Callable[[str, Path], set[Path]] | None = None  # request, root -> the files listed with no marker


def _claude(run: Run) -> Invocation:
    off = dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"), "1")
    return Invocation(
        ["-p", PROMPT, "--strict-mcp-config", *["--model", str(run.model)] * bool(run.model)],
        {"ANTHROPIC_BASE_URL": run.url, "ANTHROPIC_API_KEY": "mock", "CLAUDE_CODE_MAX_RETRIES": "0", **off},
    )


def _codex(run: Run) -> Invocation:
    settings = [
        'model_provider="mock"',
        f'model_providers.mock={{name="mock", base_url="{run.url}/v1", request_max_retries=0, stream_max_retries=0}}',
        *(f"{name}=false" for name in ("analytics.enabled", "check_for_update_on_startup")),
        *(f"features.{name}=false" for name in ("plugins", "apps")),
        *[f'model="{run.model}"'] * bool(run.model),
    ]
    if not any("trust_level" in path.read_text("utf-8") for path in run.root.glob("home/*/config.toml")):
        settings.append(f'projects={{"{run.root}/repo"={{trust_level="trusted"}}}}')
    return Invocation(["exec", "--skip-git-repo-check", *(f"--config={setting}" for setting in settings), PROMPT], {})


def _gemini(run: Run) -> Invocation:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    path = Path(run.env.get("GEMINI_CLI_HOME", run.root / "home"), ".gemini/settings.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings | (json.loads(path.read_bytes()) if path.exists() else {})))
    env = {"GOOGLE_GEMINI_BASE_URL": run.url, "GEMINI_API_KEY": "mock", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return Invocation(["-p", PROMPT, "--model", run.model or "gemini-3.1-pro-preview"], env)


def _opencode(run: Run) -> Invocation:
    model, options = run.model or "mock", {"baseURL": f"{run.url}/v1", "apiKey": "mock"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}}
    env = {
        f"OPENCODE_DISABLE_{name}": "true" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    }
    env["OPENCODE_CONFIG_CONTENT"] = json.dumps({"provider": {"mock": provider}, "model": f"mock/{model}"})
    return Invocation(["run", "--pure", PROMPT], env)


def _copilot(run: Run) -> Invocation:
    env = {"COPILOT_PROVIDER_BASE_URL": f"{run.url}/v1", "COPILOT_PROVIDER_API_KEY": "mock"}
    env |= {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": run.model or "mock"}
    return Invocation(["-p", PROMPT, "--trust-folder", "--no-auto-update"], env)


def _anthropic_read(path: str) -> list[dict[str, Any]]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    call = {"type": "tool_use", "id": "toolu_1", "name": "Read", "input": {}}
    arguments = {"type": "input_json_delta", "partial_json": json.dumps({"file_path": path})}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": call},
        {"type": "content_block_delta", "index": 0, "delta": arguments},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _gemini_read(path: str) -> list[dict[str, Any]]:
    content = {"role": "model", "parts": [{"functionCall": {"name": "read_file", "args": {"file_path": path}}}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def _openai_read(tool: str, parameter: str) -> Callable[[str], list[dict[str, Any]]]:
    def events(path: str) -> list[dict[str, Any]]:
        function = {"name": tool, "arguments": json.dumps({parameter: path})}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": "c", "type": "function", "function": function}]}
        return [{"id": "m", "choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls"}]}]

    return events


def _claude_named(request: str, root: Path) -> set[Path]:
    """An entry with no marker in it is known by its name."""
    names = re.findall(r"^- ([\w-]+)(?: \(.*\))?(?:$|: (?!.*HEAD))", request, re.MULTILINE)
    files = (
        file
        for name in names
        for place in (f"skills/{name}/SKILL", f"commands/{name}")
        for file in root.rglob(f"{place}.md")
    )
    return {file.resolve() for file in files}


def _codex_named(request: str, _root: Path) -> set[Path]:
    """Its listing gives each skill's path, from the short name of a folder of skills."""
    folders = dict(re.findall(r"`(r\d+)` = `(.+?)`", request))
    paths = re.findall(r"(?:\b(r\d+)/)?([^\s(`]+/SKILL\.md)", request)
    return {Path(folders.get(short, ""), path).resolve() for short, path in paths}


def _copilot_named(request: str, root: Path) -> set[Path]:
    """A scoped rule is a row in a table."""
    return {(root / "repo" / path).resolve() for path in re.findall(r"\| '(.+\.md)' \|", request)}


RECIPES = {
    "claude": Recipe(_claude, _anthropic_read, _claude_named),
    "codex": Recipe(_codex, named=_codex_named),
    "gemini": Recipe(_gemini, _gemini_read),
    "opencode": Recipe(_opencode, _openai_read("read", "filePath")),
    "copilot": Recipe(_copilot, _openai_read("view", "path"), _copilot_named),
}


def requests_of(
    program: str, recipe: Recipe, root: Path, cwd: Path, *, model: str | None, env: dict[str, str], read: Path | None
) -> list[Any]:
    """The agent's first request and, with `read`, the one after it has read that file."""
    if read and not recipe.ask_to_read:
        raise RuntimeError("this agent has no tool that reads a file")
    first_reply = recipe.ask_to_read(str(read)) if read and recipe.ask_to_read else []
    with _mock(first_reply) as (url, requests):
        invocation = recipe.invoke(Run(url, root, model, env))
        with subprocess.Popen(
            [program, *invocation.arguments],
            cwd=cwd,
            env={"HOME": str(root / "home"), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **invocation.env, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as agent:
            try:
                output = agent.communicate(timeout=SECONDS)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                output = f"no end within {SECONDS} seconds"
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(agent.pid, signal.SIGKILL)
    if len(requests) < 1 + bool(read):
        raise RuntimeError(f"the agent sent too few requests: {' '.join(output.split())[-300:]}")
    return requests[: 1 + bool(read)]


@contextlib.contextmanager
def _mock(first_reply: list[dict[str, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Refuses every request but, given a reply, the first. Keeps the turns, not side jobs such as titles."""
    requests: list[Any] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            request = json.loads(body)
            is_turn = PROMPT in body and bool(request.get("tools") or request.get("input"))
            requests.extend([request] * is_turn)
            events = first_reply if is_turn and len(requests) == 1 else []
            stream = "".join(f"event: {e.get('type')}\n" * ("type" in e) + f"data: {json.dumps(e)}\n\n" for e in events)
            self.send_response(200 if events else 400)
            self.send_header("Content-Type", "text/event-stream" if events else "application/json")
            self.end_headers()
            self.wfile.write((stream or '{"error": {"message": "recorded"}}').encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
