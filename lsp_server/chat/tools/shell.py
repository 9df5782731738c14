"""The run tool."""

import asyncio
import re
import sys
from dataclasses import dataclass

from lsp_server.base.errors import TareError
from lsp_server.base.secret_files import value_spans
from lsp_server.base.secrets import hider, holds_keys, masked_text, title_of
from lsp_server.base.wording import plural
from lsp_server.chat.tools.shell_process import started
from lsp_server.chat.tools.tool import PreparedCall, ToolContext, ToolOutcome, clipped, tool
from lsp_server.markdown.spans import with_line_feeds
from lsp_server.project.project import Project

MOST_SECONDS = 600
_KEPT_BYTES = 200_000  # at each end of the output
_TELLING_VALUE = re.compile(r"(?=\S*\d)\S{12}")  # not `3000` or `development`, which other output holds too


@dataclass(frozen=True, slots=True)
class Run:
    """Run a shell command in the project, for at most `seconds`."""

    command: str
    seconds: int = 120


def _run(context: ToolContext, call: Run) -> PreparedCall:
    if not call.command.strip() or "\0" in call.command:
        raise TareError("That is not a command.")
    if sys.platform == "win32" and "\n" in call.command.strip():
        raise TareError("cmd.exe would run only the first line. Join the commands with &&.")
    seconds = min(max(1, call.seconds), MOST_SECONDS)

    async def run() -> ToolOutcome:
        output = bytearray()
        try:
            async with started(call.command, context.project.folder) as process, asyncio.timeout(seconds):
                while process.stdout and (chunk := await process.stdout.read(_KEPT_BYTES)):
                    output += chunk
                    del output[_KEPT_BYTES:-_KEPT_BYTES]
                ending = f"[Exit code {code}]" if (code := await process.wait()) else ""
        except TimeoutError:
            ending = f"[Stopped after {plural(seconds, 'second')}]"
        masked = await asyncio.to_thread(_masked_output, context.project, output.decode(errors="replace").rstrip())
        text = clipped(masked, context.most_chars)
        return ToolOutcome(f"{text}\n{ending}".strip("\n") or "[No output]", failed=bool(ending))

    first_line = title_of(context.secrets.hide(call.command).strip().partition("\n")[0], 60)
    if "\n" in call.command.strip() and not first_line.endswith("…"):
        first_line += "…"
    return PreparedCall(f"Run {first_line}", run, "Run", detail=call.command)


def _masked_output(project: Project, output: str) -> str:
    """A program can print a value from `.env` with nothing beside it that tells what it is."""
    values = set()
    for folder in {project.root, project.folder}:
        for name in filter(holds_keys, project.snapshot.names(folder)):
            text = with_line_feeds(project.snapshot.text(folder / name))
            text = text.replace("\0", "").lstrip("\ufffd")  # a program may read it as UTF-16
            values |= {text[start:end].strip("\"' ") for start, end in value_spans(text)}
    return masked_text(hider({value for value in values if _TELLING_VALUE.match(value)})(output))


RUN = tool("run", Run, _run)
