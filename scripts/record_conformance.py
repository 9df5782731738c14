"""Run the conformance cases through the installed agents, to see what a new release has changed. Linux only.

  python -m scripts.record_conformance tests/conformance/codex*.json            show the drift; exit 1 if there is any
  python -m scripts.record_conformance tests/conformance/claude.json --write    and store what was seen

Each agent runs in a network namespace that has only loopback, with a throw-away home, against a mock API.
Files are known by the marker words in them. BODY_A_END or CANARY_1_BODY in the request means that the file is loaded;
HEAD_A_END or CANARY_1_HEAD alone, that it is listed; any other such word is recorded as present or absent.
To add a case, give its name, cwd and files, and run with --write.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lsp_server.agents.agent_context import AgentContext
from lsp_server.base.errors import TareError
from scripts.record_agents import RECIPES, Recipe, bare_snapshot, go_offline, installed, requests_of
from scripts.replies import ToolUse
from tests.support.driver import expand, lay_out

MARKER = re.compile(r"(?:BODY|HEAD|EXTRA)_[A-Z0-9_]+?_END|CANARY_\d+_(?:BODY|HEAD|X_[A-Z0-9_]+?_END)")
EXPECTATIONS = ("loaded", "listed", "loaded_after_read", "listed_after_read", "copies", "present_text", "absent_text")
Case = dict[str, Any]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--program", help="the agent's program (default: its id, in .tools/ or on PATH)")
    parser.add_argument("--case", default="", metavar="PATTERN", help="only the cases whose name matches")
    parser.add_argument("--write", action="store_true", help="store what was seen")
    parser.add_argument("--requests", type=Path, metavar="DIR", help="keep the requests; they hold vendors' prompts")
    args = parser.parse_args()
    go_offline()
    drifted = sum(record_suite(path, args) for path in args.suites)
    return int(drifted > 0 and not args.write)


def record_suite(path: Path, args: argparse.Namespace) -> int:
    suite = json.loads(path.read_text("utf-8"))
    if suite["agent"] not in RECIPES:
        sys.exit(f"{path}: only {', '.join(RECIPES)} can be run. The others want a vendor login.")
    program = installed(args.program or suite["agent"])
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"]}
        said = subprocess.check_output([program, "--version"], env=env, text=True, stderr=subprocess.DEVNULL)
    version = re.findall(r"\d+(?:\.\d+)+", said)[0]

    cases, drifted = [case for case in suite["cases"] if re.search(args.case, case["name"])], 0
    for case in cases:
        try:
            seen = record_case(program, suite, case, args.requests)
        except TareError as error:
            sys.exit(f"{suite['agent']}/{case['name']}: {error}")
        if changes := list(differences(case, seen)) if "loaded" in case else ["new"]:
            drifted += 1
            print(f"{suite['agent']}/{case['name']}: {'; '.join(changes)}", flush=True)
            for key in (*EXPECTATIONS, "evidence"):
                case.pop(key, None)
            case |= {**seen, "evidence": "observed"}
    print(
        f"{suite['agent']} {version} (recorded: {suite['version']}): {len(cases) - drifted} of {len(cases)} unchanged"
    )
    if args.write:
        suite["version"] = suite["version"] if args.case else version
        path.write_text(json.dumps(suite, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return drifted


def record_case(program: Path, suite: dict[str, Any], case: Case, keep: Path | None) -> Case:
    recipe = RECIPES[suite["agent"]]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        context = laid_out({"model": suite.get("model"), **case}, root)
        replies = []
        if "read" in case:
            if not recipe.read_tool:
                raise TareError("this agent has no tool that reads a file")
            tool, parameter = recipe.read_tool
            replies.append(ToolUse(tool, {parameter: str(root / case["read"])}))
        requests = requests_of(suite["agent"], program, context, replies)
        if len(requests) <= len(replies):
            raise TareError("the agent sent nothing after it was asked to read")
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
            (keep / f"{suite['agent']}-{case['name']}.json").write_text(json.dumps(requests, indent=1))
        return observe(case, recipe, root, ["\n".join(strings(request)) for request in requests])


def laid_out(case: Case, root: Path) -> AgentContext:
    """Writes the case's files, and gives where the agent starts."""
    lay_out(root, case["files"], case.get("symlinks"))
    (root / case["cwd"]).mkdir(parents=True, exist_ok=True)
    env = {name: expand(value, root) for name, value in case.get("env", {}).items()}
    return AgentContext(bare_snapshot(root / "home", env), root / case["cwd"], model=case.get("model"))


def observe(case: Case, recipe: Recipe, root: Path, requests: list[str]) -> Case:
    markers = {name: MARKER.findall(text) for name, text in case["files"].items() if name != case.get("read")}

    def copies(name: str, request: str) -> int:
        return max((request.count(word) for word in markers[name] if "BODY" in word), default=0)

    def states(request: str) -> tuple[list[str], list[str]]:
        finder = recipe.listed_paths or recipe.listed_names
        named = finder(request, root) if finder else set()
        loaded = [name for name in markers if copies(name, request)]
        described = [name for name in markers if any("HEAD" in word and word in request for word in markers[name])]
        listed = [name for name in markers if name in described or (root / expand(name, root)).resolve() in named]
        return loaded, [name for name in listed if name not in loaded]

    seen: Case = dict(zip(("loaded", "listed"), states(requests[0]), strict=True))
    for later in requests[1:]:
        for state, names in zip(("loaded", "listed"), states(later), strict=True):
            seen[f"{state}_after_read"] = [name for name in names if name not in seen[state]]
    sent = [word for name in seen["loaded"] + seen["listed"] for word in markers[name] if "BODY" not in word]
    watched = [*case.get("present_text", []), *case.get("absent_text", [])] if "loaded" in case else sent
    optional = {
        "copies": {n: c for n in seen["loaded"] if (c := copies(n, requests[0])) > 1 or n in case.get("copies", {})},
        "present_text": [word for word in watched if word in requests[0]],
        "absent_text": [word for word in watched if word not in requests[0]],
    }
    return seen | {key: value for key, value in optional.items() if value}


def differences(case: Case, seen: Case) -> Iterator[str]:
    def items(facts: Case, key: str) -> set[str]:
        value = facts.get(key, [])
        return {f"{name} × {count}" for name, count in value.items()} if isinstance(value, dict) else set(value)

    for key in EXPECTATIONS:
        yield from (f"{key} lost {item}" for item in sorted(items(case, key) - items(seen, key)))
        yield from (f"{key} gained {item}" for item in sorted(items(seen, key) - items(case, key)))


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


if __name__ == "__main__":
    sys.exit(main())
