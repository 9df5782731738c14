"""/context on long conversations: the memory for a 200 MB file, and one more message for benchmarks.speed.

usage: python -m benchmarks.context
"""

import itertools
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measuring import seconds
from lsp_server.conversation.cost import total_cost
from lsp_server.conversation.parsing import parse_messages
from lsp_server.sessions.storage import slug
from lsp_server.tokens.models import find_model
from tests.support.driver import TARE, Editor, environment

MODEL = "claude-sonnet-4-5"
CONVERSATION_TOKENS = 1_000_000
LINES = [
    line
    for path in sorted(Path(json.__file__).parents[1].glob("*.py"))
    for line in path.read_text("utf-8").splitlines()
]


def messages(seed: int, result_lines: int) -> Iterator[dict[str, Any]]:
    """Tool calls whose results are lines of Python's library, numbered so that no text repeats."""
    choices = random.Random(seed)
    for step in itertools.count():
        if step % 20 == 0:
            yield {"role": "user", "content": f"Go on with part {step}."}
        start = choices.randrange(len(LINES) - result_lines)
        text = "\n".join(f"{seed}{step}\t{line}" for line in LINES[start : start + result_lines])
        call = {"type": "tool_use", "id": f"c{step}", "name": "Read", "input": {"file_path": f"m{step % 50}.py"}}
        yield {"role": "assistant", "content": [call]}
        yield {"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"c{step}", "content": text}]}


def record(number: int, message: dict[str, Any]) -> str:
    links = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None, "sessionId": "long"}
    return json.dumps({**links, "type": message["role"], "message": {**message, "model": MODEL}}) + "\n"


def one_more_message(folder: Path) -> Iterator[tuple[str, float, float]]:
    """For each way of asking: the seconds to count it all, and to count it again after one more message."""
    model, coming = find_model(MODEL), messages(1, 80)
    sent: list[dict[str, Any]] = []
    tokens = 0
    while tokens < CONVERSATION_TOKENS:
        sent.append(next(coming))
        tokens += total_cost(parse_messages(sent[-1:]).messages, model)
    path = folder / ".claude/projects" / slug(folder) / "long.jsonl"
    path.parent.mkdir(parents=True)
    path.with_stem("short").write_text(record(0, sent[0]).replace("long", "short"))
    for name in ("sessionId", "messages"):
        path.write_text("".join(itertools.starmap(record, enumerate(sent))))
        with Editor(folder, folder) as editor:

            def ask(name: str = name) -> object:
                params = {"sessionId": "long"} if name == "sessionId" else {"messages": sent, "model": MODEL}
                return editor.request("tare/context", params)

            editor.request("tare/context", {"sessionId": "short"})  # so that no import is timed
            whole, later = seconds(ask), []
            for _ in range(15):
                sent.append(next(coming))
                with path.open("a") as file:
                    file.write(record(len(sent) - 1, sent[-1]))
                later.append(seconds(ask))
        yield name, whole, statistics.median(later)


def large_file(folder: Path) -> None:
    print("\n| File | Time | Peak memory |\n|---|---|---|")
    for megabytes in (20, 200):
        with (folder / "large.jsonl").open("w") as file:
            for number, message in enumerate(messages(2, 80)):
                file.write(record(number, message))
                if number % 100 == 0 and file.tell() > megabytes * 10**6:
                    break
        words = [str(TARE), "context", "--session", file.name, "--format", "json"]
        start = time.perf_counter()
        subprocess.run(words, cwd=folder, env=environment(folder), check=True, capture_output=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (2**20 if sys.platform == "darwin" else 1024)
        print(f"| {megabytes} MB, all of it live | {time.perf_counter() - start:.1f} s | {peak} MB |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        large_file(Path(scratch).resolve())
