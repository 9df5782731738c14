"""Messages reduced to what they cost, so that a conversation of any length is measured without holding its text."""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from lsp_server.base.errors import TareError
from lsp_server.base.secrets import masked_text
from lsp_server.conversation.cost import call_cost, message_cost, result_cost
from lsp_server.conversation.messages import Message, ToolCall
from lsp_server.conversation.parsing import parse_messages
from lsp_server.conversation.shell import shell_effects
from lsp_server.conversation.tools import ToolRole, command_of, paths_of, tool_role
from lsp_server.sessions.formats.session_format import Output
from lsp_server.tokens.models import Model

Key = TypeVar("Key")

_FILE_CHARS = 300
_PRINTS_FILE = re.compile(r"\b(?:cat|sed|nl) ")


class CallCost(NamedTuple):
    id: int  # a hash, in under half the room
    name: str
    role: ToolRole
    file: str  # that it reads or changes; of a command, only what it prints
    tokens: int


class MessageCost(NamedTuple):
    author: Literal["system", "user", "injected", "assistant", "tool"]
    tokens: int  # calls and results included
    calls: tuple[CallCost, ...]
    results: tuple[tuple[int, int], ...]  # call id, tokens
    reported: int | None  # the provider's count of the request that this message answers
    output: Output | None = None  # of a saved reply


@dataclass(frozen=True, slots=True)
class ConversationCosts:
    """A conversation as the model receives it."""

    weights: Iterable[MessageCost] = ()  # gone through once
    reported: int | None = None  # the provider's count of the latest request
    session_id: str | None = None
    path: Path | None = None
    compactions: int = 0
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def history_of(messages: Sequence[Message], model: Model, *, reported: int | None = None) -> ConversationCosts:
    return ConversationCosts(
        weigh_growing(messages, model, lambda new: (weigh(message, model) for message in new)), reported
    )


def history_of_passed(data: Any, model: Model, *, reported: int | None = None) -> ConversationCosts:
    """Of a client's messages as JSON data. Those that it passed last time are not even parsed again."""

    def weigh_all(new: Sequence[Any]) -> Iterable[MessageCost]:
        try:
            messages = parse_messages(new).messages
        except TareError:
            messages = parse_messages(data).messages  # raises again, with the index in the whole list
        return (weigh(message, model) for message in messages)

    if not isinstance(data, list):
        raise TareError("messages must be a list")
    return ConversationCosts(weigh_growing(data, model, weigh_all), reported)


def weigh(message: Message, model: Model, *, folder: str = "") -> MessageCost:
    """Files below `folder` are named from there."""
    calls = tuple(_weigh_call(call, model, folder) for call in message.calls)
    results = tuple((hash(result.call_id), result_cost(result, model)) for result in message.results)
    words = Message(message.role, message.text, thinking=message.thinking, images=message.images)
    tokens = message_cost(words, model) + sum(call.tokens for call in calls) + sum(cost for _, cost in results)
    return MessageCost("injected" if message.injected else message.role, tokens, calls, results, None)


def _weigh_call(call: ToolCall, model: Model, folder: str) -> CallCost:
    role = tool_role(call)
    prefix = f"{folder}/".replace("\\", "/") if folder else ""  # Windows takes either slash
    paths = (path.replace("\\", "/").removeprefix(prefix).removeprefix("./") for path in _files(call, role))
    file = masked_text(", ".join(paths))[:_FILE_CHARS]
    return CallCost(hash(call.id), sys.intern(call.name), role, file, call_cost(call, model))


def _files(call: ToolCall, role: ToolRole) -> Sequence[str]:
    if role == "shell" and _PRINTS_FILE.search(call.arguments):  # some agents have no other way to read
        effects = shell_effects(command_of(call) or "", str(call.input.get("workdir") or ""))
        return [printer.read.path for printer in effects.printers if printer.read and effects.only_looks]
    return paths_of(call) if role in ("read", "edit", "write") else ()


class _Weighed(NamedTuple):
    scope: tuple[str, object]
    keys: tuple[Any, ...]
    weights: tuple[MessageCost, ...]


_MOST_REMEMBERED = 50_000  # messages: more than any window holds
_recent: deque[_Weighed] = deque(maxlen=3)


def weigh_growing(
    keys: Sequence[Key],
    model: Model,
    weigh_all: Callable[[Sequence[Key]], Iterable[MessageCost]],
    *,
    origin: object = None,
) -> Iterable[MessageCost]:
    """One weight a key. A conversation changes near its end, so what starts as a recent one did is not counted again.

    Equal keys of one `origin` must stand for equal messages.
    """
    if len(keys) > _MOST_REMEMBERED:
        return weigh_all(keys)
    scope = (model.tokenizer, origin)
    known: tuple[MessageCost, ...] = ()
    for earlier in tuple(_recent):
        if earlier.scope == scope and (shared := _shared_start(earlier.keys, keys)) > len(known):
            known = earlier.weights[:shared]
    weights = (*known, *weigh_all(keys[len(known) :]))
    if len(known) < len(weights):
        _recent.append(_Weighed(scope, tuple(keys), weights))
    return weights


def _shared_start(earlier: Sequence[Any], keys: Sequence[Any]) -> int:
    pairs = enumerate(zip(earlier, keys, strict=False))
    return next((place for place, (old, new) in pairs if old is not new and old != new), min(len(earlier), len(keys)))
