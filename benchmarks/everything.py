"""Every command, hook, request and panel view, on a made-up project of usual size and on one ten times as large.

Each run follows an edit to AGENTS.md and one more turn of the saved conversation, so that there is work to do.
"""

# mypy: allow-untyped-calls
import argparse
import itertools
import statistics
import tempfile
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.client import Client
from benchmarks.made_up import MadeUp
from benchmarks.measuring import milliseconds, seconds
from benchmarks.panel import panel_page, seconds_to_draw
from tests.support.driver import tare
from tests.support.editing import document
from tests.support.endpoint import ScriptedEndpoint
from tests.support.installed import edit_event, install, run_hook

Json = dict[str, Any]
Timings = Iterator[tuple[str, float]]

RUNS = 3
COMMANDS = [
    *("", "context", "context -c", "show", "count AGENTS.md", "check", "check --base HEAD", "compare", "fix"),
    *("fix --fit", "off skill:s1", "on skill:s1", "mcp --yes", "mcp --list", "verify", "bill", "sessions"),
    *("compact -c", "recall WORD", "init --print", "install claude", "agents", "resume"),
]
CHAT_COMMANDS = [  # after a comma: what takes it back
    *("/context", "/context -c", "/compare", "/memory", "/skills", "/agents", "/mcp", "/config", "/bill", "/unused"),
    *("/sessions", "/chats", "/init", "/fix", "/fix --fit", "/off skill:s1,/on skill:s1", "/compact --preview"),
    *("/compact -c", "/compact,/undo", "/clear,/undo", "/plan,/plan off", "/retry", "/stop", "/help", "/resume"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", nargs=2, type=int, default=[1, 10], metavar="N", help="default: 1 10")
    parser.add_argument("--slowest", type=int, metavar="N", help="of each kind, list only so many")
    args = parser.parse_args()
    columns = [_every_kind(scale) for scale in args.scales]
    print("| Work | {}× | {}× |\n|---|--:|--:|".format(*args.scales))
    for kind, usual in columns[0].items():
        large = columns[1][kind]
        names = sorted(large, key=large.__getitem__, reverse=True)
        shown = names[: args.slowest]
        for name in shown:
            print(f"| {name} | {milliseconds(usual[name])} | {milliseconds(large[name])} |")
        if others := names[len(shown) :]:
            most = (milliseconds(max(column[name] for name in others)) for column in (usual, large))
            print("| {} other {} | ≤ {} | ≤ {} |".format(len(others), kind, *most))


def _every_kind(scale: int) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        project = MadeUp(Path(folder).resolve(), scale)
        found = {"commands": dict(_commands(project)), "hooks": dict(_hooks(project))}
        with ScriptedEndpoint() as model, Client(project, model) as client, panel_page() as page:
            found["requests"] = dict(_requests(client))
            found["chat commands"] = dict(_chat(client, model))
            found["views"] = {
                f"Panel: {name}": _drawing(page, client.empty, shown) for name, shown in client.views.items()
            }
            model.posted.clear()  # or each would be checked against the vendor's types
        return found


def _median(project: MadeUp, once: Callable[..., float], *arguments: object) -> float:
    project.rewind()
    return statistics.median(once(*arguments) for _ in range(RUNS))


def _commands(project: MadeUp) -> Timings:
    """Whole processes, with the caches that the run before left."""
    queries = itertools.cycle(["return", "import", "class", "raise"])

    def once(command: str) -> float:
        def run() -> None:
            done = tare(
                *command.replace("WORD", next(queries)).split(), home=project.home, cwd=project.repo, timeout=600
            )
            assert done.returncode in (0, 1), done.stderr

        project.path.write_text(project.edited_text(), "utf-8")
        project.go_on()
        return seconds(run)

    once("")
    for command in COMMANDS:
        yield f"`{f'tare {command}'.strip()}`", _median(project, once, command)


def _hooks(project: MadeUp) -> Timings:
    install("claude", project.home)
    shell = {"tool_name": "Bash", "tool_input": {"command": "sed -i s/a/b/ AGENTS.md"}, "tool_use_id": "one"}
    hooks: dict[str, tuple[str, Callable[[], Json]]] = {
        "Hook after an edit of code": ("PostToolUse", lambda: edit_event(project.repo / "src/0/0.py", "x = 1\n")),
        "Hook after an edit of AGENTS.md": ("PostToolUse", lambda: edit_event(project.path, project.edited_text())),
        "Hook before a shell edit of AGENTS.md": ("PreToolUse", lambda: {**shell, "session_id": "one"}),
        "Hook after a shell edit of AGENTS.md": ("PostToolUse", lambda: {**shell, "session_id": "one"}),
        "Hook after a compaction": (
            "SessionStart",
            lambda: {"source": "compact", "transcript_path": str(project.saved)},
        ),
        "Status line, counted anew": ("statusLine", lambda: {"session_id": uuid.uuid4().hex}),
    }

    def once(event: str, happening: Callable[[], Json]) -> float:
        project.go_on()
        given = happening()
        place = {"home": project.home, "cwd": project.repo}
        return seconds(lambda: run_hook("claude", event, given, **place, TARE_HOOK_ERRORS="1"))

    for name, hook in hooks.items():
        yield name, _median(project, once, *hook)


def _requests(client: Client) -> Timings:
    """What an editor asks as one types is sent right after the keystroke, and the rest once the server is at rest."""
    path, saved = client.project.path, {"sessionId": str(client.project.saved)}
    top, heading = {"line": 0, "character": 0}, {"line": 2, "character": 3}
    at_heading = {**document(path), "position": heading}
    actions = {**document(path), "range": {"start": heading, "end": heading}, "context": {"diagnostics": []}}
    importing = {**document(path.with_name("CLAUDE.md")), "position": {"line": 0, "character": 1}}
    renamed = {"oldUri": (path.parent / "src/1").as_uri(), "newUri": (path.parent / "src/one").as_uri()}
    requests: dict[str, Json] = {
        "textDocument/codeLens": document(path),
        "textDocument/inlayHint": {**document(path), "range": {"start": top, "end": {"line": 10**6, "character": 0}}},
        "textDocument/hover": at_heading,
        "textDocument/hover on the first line": {**document(path), "position": top},
        "textDocument/documentLink": document(path),
        "textDocument/definition": importing,
        "textDocument/completion": importing,
        "textDocument/codeAction": actions,
        "textDocument/codeAction on the first line": {**actions, "range": {"start": top, "end": top}},
        "workspace/willRenameFiles": {"files": [renamed]},
        "tare/breakdown": {"uri": path.as_uri()},
        "tare/context": {},
        "tare/context of a conversation": saved,
        "tare/compact": saved,
        "tare/switch": {"name": "skill:s1"},
        "tare/install": {"agent": "codex"},
        **{f"tare/{name}": {} for name in ("overview", "compare", "sessions", "running", "bill", "unused", "mcp/list")},
    }
    for name, params in requests.items():
        method, _, where = name.partition(" ")
        is_while_typing = method.startswith("textDocument/") or method == "tare/overview"
        timed, ask = (
            client.after_a_keystroke if is_while_typing else client.at_rest,
            partial(client.request, method, params),
        )
        yield f"`{method}` {where}".strip(), _median(client.project, timed, ask)

    def worked_out(method: str) -> float:
        """The first move on offer. One that the server applies has no edit to resolve, so it is asked for as data."""
        client.after_a_keystroke(lambda: None)
        action = next(each for each in client.request("textDocument/codeAction", actions) if "command" in each)
        [chosen] = action["command"]["arguments"]
        params = chosen if method == "tare/previewFix" else {"title": action["title"], "data": chosen}
        return seconds(partial(client.request, method, params))

    for method in ("codeAction/resolve", "tare/previewFix"):
        yield f"`{method}`", _median(client.project, worked_out, method)


def _chat(client: Client, model: ScriptedEndpoint) -> Timings:
    """In a chat of five turns at usual size, each with a tool call. Sent once the server is at rest."""
    project = client.project

    def command(text: str, taking_back: str) -> float:
        with client.viewing(f"`{text}`"):
            taken = client.at_rest(partial(client.say, text))
        if taking_back:
            client.say(taking_back)
        return taken

    turns = []
    for number in range(5 * project.scale):
        model.will_call(("read_file", {"path": f".claude/skills/s{number}/SKILL.md"}))
        model.steps.append(project.prose(20))
        with client.viewing("a reply"):
            turns.append(seconds(partial(client.say, f"Go on. {project.prose(2)}")))
    yield "A message, its tool call and its reply", statistics.median(turns[-RUNS:])
    for text, _, taking_back in (each.partition(",") for each in CHAT_COMMANDS):
        yield f"`{text}`", _median(project, command, text, taking_back)
    for name, params in {"open": {}, "complete": {"text": "/off "}, "preview": {}, "list": {}}.items():
        ask = partial(client.request, f"tare/chat/{name}", {**client.chat, **params})
        yield f"`tare/chat/{name}`", _median(project, client.at_rest, ask)
    with client.viewing("that whole chat"):
        client.for_the_panel.append({"type": "transcript", "transcript": client.request("tare/chat/open", client.chat)})


def _drawing(page: Page, empty: Json, messages: list[Json]) -> float:
    def once() -> float:
        seconds_to_draw(page, [empty])
        return seconds_to_draw(page, messages)

    return statistics.median(once() for _ in range(RUNS))


if __name__ == "__main__":
    main()
