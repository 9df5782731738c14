"""What a tool's result says, without the wrapping that each agent puts round it."""

import json
import re
from dataclasses import dataclass

from lsp_server.compaction.clipping import clip, one_line
from lsp_server.conversation.messages import ToolResult

_ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_HEADER = re.compile(
    r"OBSERVATION:\n|EXECUTION RESULT of \[\w+\]:\n|Script (?:completed|failed|running.*)\n.*\nOutput:\n\n?"
    r"|\[\w+(?s:.{0,2000}?)\] Result:\n+(?:Command executed.*\n(?:Output:\n)?)?"
    r"|File: `.*`\. Lines \d+ to \d+.*?```\w*\n"
    r"|(?:(?:Chunk ID|Wall time|Process|Original token|Exit code|Total output|Command|Directory).*\n)*Output:[ \n]"
    r"|Warning: truncated output.*\n(?:Total output lines.*\n+)?|Total output lines.*\n+"
    r"|\[WARNING: This file is truncated.*\n+"
    r"|\s*IMPORTANT: The file content has been truncated(?:.*\n){1,5}?--- FILE.*\n"
)
_TRAILER = re.compile(
    r"\[(?:(?:The c|C)ommand (?:finish|complet)|Current working dir|Python [Ii]nterp|\d+ more lines|Showing lines).*\]$"
    r"|\(Bash completed with no output\)$|Shell cwd was reset to .*"
    r"|\S+@\S+:\S* [#$] ?$|\((?:Open file|Current directory): .*\)$|bash-\$ ?$|Command exited with code \d+$"
    r"|(?:Error|Signal|Background PIDs): \(none\)$|(?:Exit Code|Process Group PGID): \d+$|\s*$"
    r"|</untrusted_context>$|\[(?:Exit code -?\d+|Lines \d+ to \d+ of \d+)\]$"
)
_REMINDER = re.compile(r"<system-reminder>(?:[^<]|<(?!/?system-reminder>))*+</system-reminder>")
_EXIT_CODE = re.compile(
    r"(?:exit(?:ed with)?[ _](?:code|status)|return ?code)[\"':> =]{1,3}(-?\d{1,3})\b", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\W{0,2}(?:tool_use_error|the tool execution failed"
    r"|error\b|failed\b|invalid\b|could not|cannot\b|unable to|no such file|ENOENT|denied\b"
    r"|no (?:replacement|changes|match)|found \d+ (?:matches|occurrences)|string to replace not"
    r"|the user (?:doesn't|d[ei])"
    r"|file (?:already exists|has (?:not )?been (?:read|modified|unexpectedly)|content \(\d+)|your proposed edit has"
    r"|[^\n]{0,200}(?:does not exist|not found|verification failed|was (?:rejected|aborted|cancell?ed)))",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"^(?:Traceback \(most|FAIL(?:ED|URE)?\b|ERROR\b|E {2,}\w|fatal:|panic:|npm (?:ERR!|error)|[Ee]rror(?:\[[\w-]+\])?:"
    r"|[\w.]{0,60}(?:Error|Exception): )|\b[1-9]\d* (?:failed|failing|errors?)\b|\berror(?: TS\d+)?: |command not found"
    r"|No such file or directory|[✗❌✖]"
)
_LINT = re.compile(r"\s*(?:[A-Z]{1,4}\d{3,4} |(?:--> )?\S+:\d+:\d+)")
_TALLY = re.compile(
    r"\b\d+ (?:passed|failed|passing|failing|errors?|tests?|problems?)\b|^OK\b|^All checks passed|^Success\b|^FAILED \("
)
_PAYLOAD_KEYS = ("output", "stdout", "content", "text", "result", "stderr")
_ENVELOPE_KEY = re.compile(
    "|".join(_PAYLOAD_KEYS)
    + r"|error|ok|success|status|type|metadata|truncated|\w*(?:code|path|file|lines?|duration)\w*"
    + r"|chunk_id|session_id|wall_time_seconds|original_token_count",
    re.IGNORECASE,
)
_LAST_LINES = 300  # outcomes are at the end


@dataclass(frozen=True, slots=True)
class ToolOutput:
    text: str
    exit_code: int | None
    is_error: bool  # as the API marked it

    @property
    def refused(self) -> bool:
        """For tools that read and write files: nothing was done."""
        return self.is_error or bool(_REFUSAL.match(self.text))

    @property
    def failed(self) -> bool:
        """For commands. A pipe hides the exit code, and many agents report none, so the words count too."""
        if self.is_error or self.exit_code or self.text.startswith("<tool_use_error"):
            return True
        return any(map(_TROUBLE.search, self._lines()[-(40 if self.exit_code is None else 4) :]))

    @property
    def has_tally(self) -> bool:
        """It comes from a run of tests or checks."""
        return any(map(_TALLY.search, self._lines()[-10:]))

    def gist(self) -> str:
        """The line that best tells how a command ended."""
        lines = self._lines()[::-1]
        telling = (line for pattern in (_TALLY, _TROUBLE) for line in lines[:40] if pattern.search(line))
        return one_line(next(telling, lines[0] if lines else "").strip("=-_* "), 110)

    def trouble(self, size: int) -> str:
        """The lines that report errors, each with the lines that lead to it, and the end."""
        lines = self._lines()
        marked = {
            i
            for i, line in enumerate(lines)
            if (_TROUBLE.search(line) or _LINT.match(line)) and "Traceback" not in line
        }
        wanted = {near for index in marked for near in range(max(0, index - 2), index + 1)}
        wanted |= set(range(len(lines))[-(1 if marked else 8) :])
        # Errors before their context, and the last first.
        kept: dict[str, int] = {}
        for index in sorted(wanted, key=lambda index: (index not in marked, -index)):
            if lines[index] not in kept and (len(lines[index]) <= size or not kept):
                kept[lines[index]] = index
                size -= len(lines[index])
        return "\n".join(sorted(kept, key=kept.__getitem__))

    def _lines(self) -> list[str]:
        lines = self.text.rsplit("\n", _LAST_LINES)[-_LAST_LINES:]
        return [clip(line.rstrip(), 240) for line in lines if any(map(str.isalnum, line))]


def output_of(result: ToolResult) -> ToolOutput:
    text = result.text
    exit_code = _EXIT_CODE.search(text[-200:]) or _EXIT_CODE.search(text[:200])
    if text.startswith(('{"', '[{"')) and "\n" not in text.rstrip():
        text = _unwrapped(text)
    text = _REMINDER.sub("", _ESCAPES.sub("", text.replace("\r\n", "\n")))
    text = text.removeprefix("<untrusted_context>\n").partition("\n--- Newly Discovered Project Context ---")[0]
    for _ in range(3):  # a script's header, that of the command in it, and a warning that the output is cut
        if header := _HEADER.match(text):
            text = text[header.end() :]
            text = text.rstrip().removesuffix("\n```") if "```" in header[0] else text
        if text.startswith('{"chunk_id"') and "\n" not in text.rstrip():
            text = _unwrapped(text).replace("\r\n", "\n")
    lines = text.split("\n")
    while lines and _TRAILER.match(lines[-1][:400]):
        lines.pop()
    return ToolOutput("\n".join(lines), int(exit_code[1]) if exit_code else None, result.is_error)


def outputs_in_script(text: str) -> list[ToolOutput]:
    """Each command's own, where a script printed their results as they came: a line of JSON each, or a list."""
    try:
        printed = [json.loads(line) for line in text.split("\n") if line.startswith(('{"', '[{"'))]
    except (ValueError, RecursionError):
        return []
    results = [each for value in printed for each in (value if isinstance(value, list) else [value])]
    results = [each.get("value") or each.get("result") or each for each in results if isinstance(each, dict)]
    outputs = []
    for each in results:
        if isinstance(each, dict) and isinstance(each.get("output"), str):
            said, code = output_of(ToolResult("", each["output"])).text, each.get("exit_code")
            outputs.append(ToolOutput(said, code if isinstance(code, int) else None, is_error=False))
    return outputs


def _unwrapped(text: str) -> str:
    """Many clients send a result as one line of JSON. A value with fields that we do not know is data, and stays."""
    try:
        wrapped = json.loads(text)
    except (ValueError, RecursionError):
        return text
    parts = wrapped if isinstance(wrapped, list) else [wrapped]
    if not all(isinstance(part, dict) and all(map(_ENVELOPE_KEY.fullmatch, part)) for part in parts):
        return text
    said = [part[key] for part in parts for key in _PAYLOAD_KEYS if isinstance(part.get(key), str)]
    errors = [f"Error: {part['error']}" for part in parts if part.get("error")]
    return "\n".join(filter(None, said + errors)) if said or errors else text
