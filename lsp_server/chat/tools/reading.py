"""The tools that only look: read, search and skill."""

import asyncio
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import regex

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.errors import TareError
from lsp_server.base.secrets import holds_keys, masked_file, masked_text
from lsp_server.chat.instructions import listed_sources
from lsp_server.chat.memory import memory_folder
from lsp_server.chat.tools.tool import PreparedCall, ToolContext, ToolOutcome, clipped, ready, tool
from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.spans import with_line_feeds
from lsp_server.workspace.globs import Globs
from lsp_server.workspace.snapshot import File, Snapshot

SEARCH_SECONDS = 10
MOST_MATCHES = 200
_MOST_SEARCHED_BYTES = 1_000_000
_LONGEST_MATCH = 200


def text_file(snapshot: Snapshot, path: Path) -> File:
    file = snapshot.file(path)
    if file.fault or "\0" in file.text:
        raise TareError(f"{path} cannot be read: {file.fault or 'it is not text'}.")
    if not snapshot.is_file(path):
        raise TareError(f"{path} is a folder: list it with search." if path.is_dir() else f"{path} does not exist.")
    return file


def why_guarded(context: ToolContext, written: str) -> str:
    """Why reading it needs the user's approval, if it does."""
    root, path = context.project.root, context.locate(written)
    if not (path.is_relative_to(root) or path.parent == context.project.snapshot.real(memory_folder(root))):
        return "It is outside the project."
    if context.key_file_name(written):
        return "Such files hold keys."
    return ""


@dataclass(frozen=True, slots=True)
class Read:
    """Read a text file: `limit` lines from line `offset`."""

    path: str
    offset: int = 1
    limit: int = 2000


def _read(context: ToolContext, call: Read) -> PreparedCall:
    path, project = context.locate(call.path), context.project

    def read() -> ToolOutcome:
        # Masked whole, since a few lines of a key do not look like one.
        whole = masked_file(context.key_file_name(call.path), text_file(project.snapshot, path).text)
        lines = with_line_feeds(whole).replace("\r\n", "\n").removesuffix("\n").split("\n")
        first = max(1, call.offset)
        if first > len(lines):
            raise TareError(f"The file has {len(lines)} lines.")
        wanted = lines[first - 1 : first - 1 + max(1, call.limit)]
        fitting = sum(size <= context.most_chars for size in itertools.accumulate(len(line) + 1 for line in wanted))
        shown = wanted[: max(1, fitting)]
        text = clipped("\n".join(shown), context.most_chars)
        if len(shown) < len(lines):
            text += f"\n[Lines {first} to {first + len(shown) - 1} of {len(lines)}]"
        return ToolOutcome(text or "[The file is empty]", records=({"type": "read", "path": str(path)},))

    title, why = f"Read {context.name(path)}", why_guarded(context, call.path)
    return PreparedCall(title, lambda: asyncio.to_thread(read), "Allow" if why else "", text=why, path=path)


@dataclass(frozen=True, slots=True)
class Search:
    """Find lines that match the regex `pattern` in the project's files, or in those that match `glob`.
    With no pattern, list the files."""

    pattern: str = ""
    glob: str = ""


def _search(context: ToolContext, call: Search) -> PreparedCall:
    try:
        pattern = regex.compile(call.pattern, regex.MULTILINE)
    except (regex.error, ValueError, RecursionError) as error:
        raise TareError(f"The pattern is not valid: {error}") from None

    wanted = Globs((call.glob.removeprefix("./").rstrip(".") or "*",), anchor="gitignore")
    if wanted.too_complex:
        raise TareError("The glob is too complex.")

    def search() -> ToolOutcome:
        deadline = time.monotonic() + SEARCH_SECONDS
        files = context.project.snapshot.reread().files(context.project.folder)
        names = (name for name in files if wanted.match_any([name]))
        found: list[str] = []
        try:
            for line in _matches(context, names, pattern, deadline) if call.pattern else map(str, names):
                if len(found) == MOST_MATCHES:
                    found.append(f"[More than {MOST_MATCHES} matches: narrow the search]")
                    break
                found.append(line)
        except TimeoutError:
            found.append(f"[Stopped at the limit of {SEARCH_SECONDS} seconds: narrow the search]")
        return ToolOutcome(clipped("\n".join(found), context.most_chars) or "Nothing matches.")

    title = f"Search for {call.pattern}" if call.pattern else "List files"
    if call.glob:
        title += f" in {call.glob}"
    return PreparedCall(title, lambda: asyncio.to_thread(search))


def _matches(
    context: ToolContext, names: Iterator[object], pattern: "regex.Pattern[str]", deadline: float
) -> Iterator[str]:
    """Reads past the snapshot, which would keep every file in memory."""
    snapshot = context.project.snapshot
    for name in map(str, names):
        stop_if_abandoned()
        path = snapshot.system.real(context.project.folder / name)
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if not path.is_relative_to(context.project.root) or holds_keys(name) or holds_keys(str(path)):
            continue
        try:
            content = snapshot.system.read(path, _MOST_SEARCHED_BYTES + 1)
        except OSError:
            continue
        if b"\0" in content:
            continue
        if len(content) > _MOST_SEARCHED_BYTES:
            yield f"[Only the first {_MOST_SEARCHED_BYTES // 10**6} MB of {name} is searched]"
        text = with_line_feeds(content.decode("utf-8-sig", "replace")).replace("\r\n", "\n")
        if not pattern.search(text, concurrent=True, timeout=seconds):
            continue
        text = masked_text(text)  # whole, since one line of a key does not look like one
        number, counted_to = 1, 0
        for match in pattern.finditer(text, concurrent=True, timeout=seconds):
            start = text.rfind("\n", 0, match.start()) + 1
            if start >= counted_to:
                number += text.count("\n", max(0, counted_to - 1), start)
                counted_to = start + 1
                line = text[start : start + _LONGEST_MATCH].partition("\n")[0]
                yield f"{name}:{number}: {line}"


@dataclass(frozen=True, slots=True)
class Skill:
    """Load the instructions of a listed skill or custom agent."""

    name: str


def _skill(context: ToolContext, call: Skill) -> PreparedCall:
    source = next((source for source in listed_sources(context.loadout) if source.name == call.name), None)
    if source is None:
        raise TareError(f"No skill or custom agent is called {call.name}.")
    if (path := source.real) is None:
        raise TareError(f"{call.name} is declared in a settings file, which is not sent. Go by its listing.")
    text = text_file(context.project.snapshot, path).text.replace("\r\n", "\n")
    text = masked_file(context.key_file_name(str(source.path)), text)
    body = clipped(text[body_start(text) :].strip(), context.most_chars)
    return PreparedCall(f"Load {call.name}", ready(ToolOutcome(f"From {path}:\n\n{body}")), path=path)


READ, SEARCH, SKILL = tool("read", Read, _read), tool("search", Search, _search), tool("skill", Skill, _skill)
