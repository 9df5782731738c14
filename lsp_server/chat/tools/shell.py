"""The run tool."""

import asyncio
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsp_server.base.errors import TareError
from lsp_server.base.processes import end_with_its_children
from lsp_server.base.secret_files import value_spans
from lsp_server.base.secrets import hider, holds_keys, masked_text, title_of
from lsp_server.base.wording import plural
from lsp_server.chat.tools.tool import PreparedCall, ToolContext, ToolOutcome, clipped, tool
from lsp_server.project.project import Project

MOST_SECONDS = 600
_KEPT_BYTES = 200_000  # at each end of the output
_TELLING_VALUE = re.compile(r"(?=\S*\d)\S{12}")  # not `3000` or `development`, which other output holds too
# Standard input is a pipe that only the server holds. However the server ends, that closes, and the whole group goes.
_WATCHED = 'exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$1" 3<&-'


@dataclass(frozen=True, slots=True)
class Run:
    """Run a shell command in the project, for at most `seconds`."""

    command: str
    seconds: int = 120


def _run(context: ToolContext, call: Run) -> PreparedCall:
    if not call.command.strip() or "\0" in call.command:
        raise TareError("That is not a command.")
    seconds = min(max(1, call.seconds), MOST_SECONDS)

    async def run() -> ToolOutcome:
        process = await _start(call.command, context.project.folder)
        output = bytearray()
        try:
            async with asyncio.timeout(seconds):
                while process.stdout and (chunk := await process.stdout.read(_KEPT_BYTES)):
                    output += chunk
                    del output[_KEPT_BYTES:-_KEPT_BYTES]
                ending = f"[Exit code {code}]" if (code := await process.wait()) else ""
        except TimeoutError:
            ending = f"[Stopped after {plural(seconds, 'second')}]"
        finally:
            end_with_its_children(process.pid)
            if process.stdin:
                process.stdin.close()
        masked = await asyncio.to_thread(_masked_output, context.project, output.decode(errors="replace").rstrip())
        text = clipped(masked, context.most_chars)
        return ToolOutcome(f"{text}\n{ending}".strip("\n") or "[No output]", failed=bool(ending))

    first_line = title_of(context.secrets.hide(call.command).strip().partition("\n")[0], 60)
    if "\n" in call.command.strip() and not first_line.endswith("…"):
        first_line += "…"
    return PreparedCall(f"Run {first_line}", run, "Run", detail=call.command)


async def _start(command: str, folder: Path) -> asyncio.subprocess.Process:
    """It never gets the server's own standard input, which is the protocol."""
    shared: dict[str, Any] = {"cwd": folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    if sys.platform == "win32":
        return await asyncio.create_subprocess_shell(command, stdin=subprocess.DEVNULL, **shared)
    return await asyncio.create_subprocess_exec(
        "/bin/sh", "-c", _WATCHED, "sh", command, stdin=subprocess.PIPE, start_new_session=True, **shared
    )


def _masked_output(project: Project, output: str) -> str:
    """A program can print a value from `.env` with nothing beside it that tells what it is."""
    values = set()
    for folder in {project.root, project.folder}:
        for name in filter(holds_keys, project.snapshot.names(folder)):
            text = project.snapshot.text(folder / name)
            values |= {text[start:end].strip("\"' ") for start, end in value_spans(text)}
    return masked_text(hider({value for value in values if _TELLING_VALUE.match(value)})(output))


RUN = tool("run", Run, _run)
