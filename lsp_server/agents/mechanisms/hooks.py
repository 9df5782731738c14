"""Hooks whose output can enter a first request. Nothing is run here, so their size is unknown."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.sources import Hook, Scope, Source
from lsp_server.base import limits
from lsp_server.workspace.config import dig, string, table

Handler = Mapping[str, Any]

_SCRIPT = re.compile(r"[\w.-]{1,40}\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|cmd|bat|exe|md|txt)")
_PROGRAM = re.compile(r"(?:[^=:@]*[/\\])?([a-z][a-z_-]{0,22}\d?)")
_NAMES = re.compile(r"[\w|, -]+")


def fits(matcher: str, value: str) -> bool:
    """A matcher is everything, a list of exact names, or else a regular expression."""
    if matcher in ("", "*"):
        return True
    if _NAMES.fullmatch(matcher):
        return value in (name.strip() for name in re.split("[|,]", matcher))
    try:
        return bool(re.search(matcher, value))
    except (re.error, OverflowError, RecursionError):
        return False


def shell_command(handler: Handler) -> str:
    """What a handler of the type `command` runs, if the agent waits for it."""
    is_awaited = handler.get("type") == "command" and handler.get("async") is not True
    return string(handler, "command") if is_awaited else ""


class HookFormat(NamedTuple):
    # The events that come before a first request, each with what its matcher is held against. None: it is ignored.
    events: Mapping[str, str | None]
    command: Callable[[Handler], str] = shell_command  # "" for a handler that adds nothing
    fits: Callable[[str, str], bool] = fits
    label_key: str = ""  # of the words that stand for the command in a saved conversation


def hooks_in(
    start: AgentContext,
    path: Path,
    scope: Scope,
    form: HookFormat,
    *,
    events: Mapping[str, Any] | None = None,
    plugin: str = "",
) -> Iterator[Source]:
    """`events`, by default the file's `hooks`, gives each event a list of handlers or of `{matcher, hooks}`."""
    events = table(start.settings(path), "hooks") if events is None else events
    for event, value in form.events.items():
        for handler in _handlers(events.get(event), form, value):
            if command := form.command(handler):
                text = start.snapshot.file(path, limits.SETTINGS_BYTES).text
                offset = _offset(text, event, string(handler, "command") or command)
                hook = Hook(path, offset, event, command, string(handler, form.label_key))
                yield Source(
                    None,
                    None,
                    "hook",
                    scope,
                    "loaded",
                    name=hook_name(event, command),
                    plugin=plugin,
                    hook=hook,
                    size_unknown=True,
                )


def run_once(hooks: Iterable[Source]) -> list[Source]:
    """A command that is declared twice for an event runs once, unless different plugins bring it."""
    unique = {(source.plugin, source.hook.event, source.hook.command): source for source in hooks if source.hook}
    return list(unique.values())


def hook_name(event: str, command: str) -> str:
    """By its script or program alone, since arguments, variables and addresses may hold secrets."""
    words = [word.strip("\"';") for word in command.split()]
    arguments = next((index for index, word in enumerate(words) if word.startswith("-")), len(words))
    files = [re.split(r"[/\\]", word)[-1] for word in words[:arguments] if not re.search("[=@]|://", word)]
    script = next((name for name in files if _SCRIPT.fullmatch(name)), "")
    program = _PROGRAM.fullmatch(words[0]) if words else None
    return f"the {event} hook {script or (program[1] if program else '')}".rstrip()


def _handlers(groups: Any, form: HookFormat, value: str | None) -> Iterator[Handler]:
    for group in groups if isinstance(groups, list) else ():
        if value is None or form.fits(string(group, "matcher"), value):
            inner = dig(group, "hooks")
            yield from (h for h in (inner if isinstance(inner, list) else [group]) if isinstance(h, Mapping))


def _offset(text: str, event: str, command: str) -> int:
    """Of the command, or of its event where the file spells the command with other escapes."""
    after = max(text.find(event), 0)
    return max(text.find(json.dumps(command, ensure_ascii=False), after), after)
