"""The requests of one saved conversation: what each was billed, and what had come in. Names and sizes, never text."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from lsp_server.conversation.cost import IMAGE_TOKENS
from lsp_server.conversation.messages import Message, ToolCall
from lsp_server.sessions.billed import Billed
from lsp_server.sessions.witness import Part, digest, sent_name, server_of

SYSTEM, DIALOGUE, UNEXPLAINED = "system", "dialogue", "unexplained"
MAIN = ""  # the thread of the conversation itself, where a file also holds those of subagents
BYTES_A_TOKEN = 3.6  # in o200k_base, of code and tool output

_FRAME_BYTES = 100  # around a call or a result
_NAME = re.compile(r"[^\x00-\x1f\ud800-\udfff]{1,300}")
_TOO_SHORT_FOR_A_SECRET = 15
_NAMING_KEYS = {
    "skill": "skill",
    "skill_name": "skill",
    "subagent_type": "agent",
    "agent_type": "agent",
    "agent_name": "agent",
    "server": "mcp",
    "server_name": "mcp",
    "serverName": "mcp",
    "toolName": "tool",
}
_NAMES_SOMETHING = re.compile("|".join(f'"{key}"' for key in _NAMING_KEYS))
_SKILL_FILE = re.compile(r"(?<![\w.-])([\w.-]{1,99})[/\\]{1,2}SKILL\.md")
_SCRIPTED_TOOL = re.compile(r"\bmcp__[\w-]{1,199}")  # Codex's default model calls tools from a script
_INVOKED = re.compile(r"(?:<command-name>/?|<skill>\s<name>)([\w:.-]{1,99})<")


class Request(Struct, array_like=True, gc=False):
    thread: str
    key: str  # the same in every copy that a fork or a resume made
    time: float  # 0 where the file does not say
    model: str
    added: dict[str, int]  # the bytes of text that came in since the last reply, by source
    uses: dict[str, int]
    billed: Billed = Billed()
    reply: int = 0  # the bytes of its reply
    thinks: bool = False
    follows_prompt: bool = False
    follows_compaction: bool = False
    change: str = ""  # what the file says has changed since the request before: a cause of a cache miss
    is_summary: bool = False  # it asked for a compaction's summary, outside the context
    is_extra_pass: bool = False  # the provider went over the context again, for the same request

    def count_use(self, source: str) -> None:
        _increase(self.uses, source, 1)


class Thread(Struct):
    """What is waiting for the next request of one context."""

    added: dict[str, int] = {}
    uses: dict[str, int] = {}
    latest: int = -1  # the place of its last request
    follows_prompt: bool = False
    follows_compaction: bool = False
    change: str = ""


class Ledger(Struct):
    """Stored as it is, so a file that has grown is read on from where this was left."""

    requests: list[Request] = []
    folder: str = ""
    version: str = ""
    starts_whole: bool = True  # False where the first request held earlier messages that the file lacks
    opening: dict[str, int] = {}  # the tokens of each source in the first request, where the file holds their text
    shows: list[str] = []  # the kinds of part that `opening` holds whole
    damaged_lines: int = 0
    ends_in_mid_line: bool = False
    threads: dict[str, Thread] = {}
    tools_by_call: dict[str, str] = {}  # of the calls that have no result yet
    notes: dict[str, str] = {}  # what a format's reader has to remember between records

    def thread(self, name: str = MAIN) -> Thread:
        if name not in self.threads:
            self.threads[name] = Thread()
        return self.threads[name]

    def latest(self, thread: str = MAIN) -> Request | None:
        place = self.thread(thread).latest
        return self.requests[place] if place >= 0 else None

    def begin(self, key: str, time: float, model: str, thread: str = MAIN) -> Request:
        """A request has been sent, with all that was waiting."""
        waiting = self.thread(thread)
        request = Request(
            thread, key, time, model and safe_name(model), waiting.added, waiting.uses, change=waiting.change
        )
        request.follows_prompt, request.follows_compaction = waiting.follows_prompt, waiting.follows_compaction
        self.threads[thread] = Thread(latest=len(self.requests))
        self.requests.append(request)
        return request

    def add_summary_request(self, key: str, time: float, model: str, billed: Billed) -> None:
        self.requests.append(Request(MAIN, key, time, model and safe_name(model), {}, {}, billed, is_summary=True))

    def add(self, source: str, size: int, thread: str = MAIN) -> None:
        _increase(self.thread(thread).added, source, size)

    def add_parts(self, parts: Iterable[Part], thread: str = MAIN) -> None:
        for part in parts:
            self.add(source_of(part), size_in_bytes(part.wrapper + part.text), thread)
            if part.kind == "hook":
                self.count_use(source_of(part), thread)

    def count_use(self, source: str, thread: str = MAIN) -> None:
        _increase(self.thread(thread).uses, source, 1)

    def add_input(self, message: Message, thread: str = MAIN, most_bytes: int = 2**40) -> None:
        """What the user, the agent or a tool said. `most_bytes` is where the agent cuts a result."""
        for result in message.results:
            tool = self.tools_by_call.pop(result.call_id, "unknown")
            size = min(size_in_bytes(result.text), most_bytes) + _image_bytes(result.images) + _FRAME_BYTES
            self.add(f"results:{tool}", size, thread)
        if message.text or message.images:
            self.add(DIALOGUE, size_in_bytes(message.text) + _image_bytes(message.images), thread)
            self.thread(thread).follows_prompt = True
            for name in _INVOKED.findall(message.text):
                self.count_use(f"skill:{safe_name(name)}", thread)

    def add_reply(self, request: Request, message: Message) -> None:
        request.reply += size_in_bytes(message.text) + size_in_bytes(message.thinking)
        request.thinks |= bool(message.thinking)
        for call in message.calls:
            request.reply += size_in_bytes(call.arguments) + 2 * _FRAME_BYTES
            self.tools_by_call[call.id] = safe_name(call.name)
            for source in {f"{kind}:{safe_name(name)}" for kind, name in _uses(call) if name and isinstance(name, str)}:
                request.count_use(source)

    def compact(self, thread: str = MAIN) -> None:
        waiting = self.thread(thread)
        waiting.added, waiting.follows_compaction = {}, True


def source_of(part: Part) -> str:
    """`KIND:NAME`, as far as the file alone can say."""
    if part.kind == "message":
        return DIALOGUE
    if part.kind == "hook":
        return hook_source(part.event, part.name)
    if part.server:
        return f"mcp:{safe_name(part.server)}"
    if part.name and part.kind in ("tool", "skill", "agent", "instructions"):
        return f"{'file' if part.kind == 'instructions' else part.kind}:{safe_name(part.name)}"
    return SYSTEM


def hook_source(event: str, command: str) -> str:
    """A command may hold secrets, so its digest stands for it."""
    return f"hook:{safe_name(event)}#{digest(command) if command else ''}"


def tool_source(name: str) -> str:
    """Who pays for a tool's definition."""
    return f"mcp:{safe_name(server_of(name))}" if server_of(name) else f"tool:{safe_name(name)}"


@functools.lru_cache(maxsize=4096)
def safe_name(name: str) -> str:
    """A model chooses the names in its calls, and may put anything there."""
    if not _NAME.fullmatch(name):
        return "unknown"
    if len(name) <= _TOO_SHORT_FOR_A_SECRET:
        return name
    from lsp_server.base.secrets import masked_text

    return masked_text(name)


def size_in_bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _image_bytes(images: int) -> int:
    return round(images * IMAGE_TOKENS * BYTES_A_TOKEN)


def _increase(counts: dict[str, int], key: str, by: int) -> None:
    counts[key] = counts.get(key, 0) + by


def _uses(call: ToolCall) -> Iterator[tuple[str, Any]]:
    yield "tool", call.name
    if _NAMES_SOMETHING.search(call.arguments):
        for key, value in call.input.items():
            if kind := _NAMING_KEYS.get(key):
                yield kind, sent_name(value) if kind == "mcp" and isinstance(value, str) else value
    if "skill" in call.name.lower() or call.name == "SlashCommand":
        yield "skill", str(call.input.get("name") or call.input.get("command") or "").lstrip("/").partition(" ")[0]
    if "SKILL.md" in call.arguments:  # Codex has no skill tool: it reads the file
        yield from (("skill", name) for name in _SKILL_FILE.findall(call.arguments))
    if not call.arguments.startswith("{"):
        yield from (("tool", name) for name in _SCRIPTED_TOOL.findall(call.arguments))
