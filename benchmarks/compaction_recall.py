"""How much of what an agent went on to use is still there after a compaction. docs/accuracy.md defines the score.

Nothing here is shared with the compactor, or the score would flatter it.
"""

import functools
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from lsp_server.tokens.vocabulary import encoding

Json = dict[str, Any]  # a message in OpenAI's shape
Method = Callable[[list[Json], int], list[Json]]

KINDS = ("paths", "names", "spans")
_LEAST_HISTORY, _LEAST_STEPS_AHEAD, _HORIZON, _CUTS = 10_000, 5, 20, 6
_PATH = re.compile(r"(?<![\w.@-])(?:[\w.@-]+/)+[\w.@-]+\.[A-Za-z]\w{0,4}\b")
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{3,}")
_CODE_LIKE = re.compile(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z0-9][A-Z]")
_LINE_NUMBER = re.compile(r"^\s*\d+(?:→|\t|:|-| )")


@dataclass(frozen=True)
class Cut:
    conversation: str
    past: list[Json]
    needs: dict[str, set[str]]


def cuts_in(folder: Path) -> Iterator[Cut]:
    for file in sorted(folder.glob("*.json")):
        yield from cuts_of(file.name, json.loads(file.read_text("utf-8")))


def cuts_of(conversation: str, messages: list[Json], most: int = _CUTS) -> Iterator[Cut]:
    possible, size, ahead = [], 0, sum(bool(_calls(message)) for message in messages)
    for index, message in enumerate(messages):
        if message["role"] == "assistant" and size >= _LEAST_HISTORY and ahead >= _LEAST_STEPS_AHEAD:
            possible.append(index)
        size += cost([message])
        if _calls(message):
            ahead -= 1
    spaced = {possible[round(i * (len(possible) - 1) / (most - 1))] for i in range(most)} if possible else set()
    for index in sorted(spaced):
        needs = needs_after(messages[:index], messages[index:])
        if sum(map(len, needs.values())) >= 3:
            yield Cut(conversation, messages[:index], needs)


def measure(cuts: list[Cut], method: Method, share: float) -> dict[str, float]:
    """Percentages, averaged within each conversation and then across them."""
    rows: dict[str, dict[str, list[float]]] = {key: {} for key in (*KINDS, "user", "valid")}
    for cut in cuts:
        budget = int(cost(cut.past) * share)
        after = method(cut.past, budget)
        held, text = _Held([_whole_text(message) for message in after]), _flat(" ".join(map(_whole_text, after)))
        row = {kind: fmean(held.has(kind, item) for item in items) for kind, items in cut.needs.items() if items}
        requests = [_flat(_content(message))[:100] for message in cut.past if message["role"] == "user"]
        row["user"] = fmean(request in text for request in requests or [""])
        row["valid"] = bool(after) and _paired(after) and cost(after) <= budget
        for key, value in row.items():
            rows[key].setdefault(cut.conversation, []).append(value)
    means = {key: 100 * fmean(map(fmean, by_file.values())) if by_file else math.nan for key, by_file in rows.items()}
    return {"score": math.prod(means[kind] for kind in KINDS) ** (1 / 3), **means}


def cost(messages: list[Json]) -> int:
    functions = [call["function"] for message in messages for call in _calls(message)]
    texts = [*map(_content, messages), *(function[key] for function in functions for key in ("name", "arguments"))]
    return 4 * len(messages) + sum(map(_tokens, texts))


class _Held:
    def __init__(self, texts: list[str]) -> None:
        self.items = {"paths": set[str](), "names": set[str]()}
        self.code = ""
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        self.items["paths"] |= _paths(text)
        self.items["names"] |= _names(text)
        self.code += "\n" + code_in(text)

    def has(self, kind: str, item: str) -> bool:
        return item in (self.code if kind == "spans" else self.items[kind])


def needs_after(past: list[Json], future: list[Json]) -> dict[str, set[str]]:
    """What the next steps used that the past held and nothing supplied again first."""
    before, again = _Held([_whole_text(message) for message in past]), _Held([])
    needs: dict[str, set[str]] = {kind: set() for kind in KINDS}
    steps = 0
    for message in future:
        if message["role"] != "assistant":
            again.add(_content(message))
        elif _calls(message):
            given = _arguments(message)
            text = "\n".join(text for _, text in given)
            spans = {span for key, old in given if key in ("old_string", "old_str", "oldText") for span in _spans(old)}
            for kind, used in zip(KINDS, (_paths(text), _names(text), spans), strict=True):
                needs[kind] |= {item for item in used if before.has(kind, item) and not again.has(kind, item)}
            if (steps := steps + 1) == _HORIZON:
                break
    return needs


def _paired(messages: list[Json]) -> bool:
    waiting: set[str] = set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return False
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return False
        else:
            waiting = {call["id"] for call in _calls(message)}
    return not waiting


@functools.cache
def _tokens(text: str) -> int:
    return len(encoding().encode_ordinary(text))


@functools.cache
def _paths(text: str) -> frozenset[str]:
    return frozenset("/".join(path.split("/")[-2:]) for path in _PATH.findall(text))


@functools.cache
def _names(text: str) -> frozenset[str]:
    return frozenset(word for word in _WORD.findall(text) if _CODE_LIKE.search(word))


@functools.cache
def code_in(text: str) -> str:
    lines = (_LINE_NUMBER.sub("", line).rstrip() for line in text.split("\n"))
    return "\n".join(line for line in lines if line and not line.strip().isdigit())


def _spans(text: str) -> list[str]:
    lines = code_in(text).split("\n")
    pairs = ["\n".join(lines[index : index + 2]) for index in range(max(1, len(lines) - 1))]
    return [pair for pair in pairs if len(_flat(pair)) >= 20]


def _flat(text: str) -> str:
    return " ".join(text.split())


def _content(message: Json) -> str:
    value = message.get("content") or ""
    return value if isinstance(value, str) else "\n".join(part.get("text", "") for part in value)


def _calls(message: Json) -> list[Json]:
    return message.get("tool_calls") or []


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list):
        for inner_key, inner in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _leaves(inner, inner_key)


def _arguments(message: Json) -> list[tuple[str, str]]:
    return [leaf for call in _calls(message) for leaf in _leaves(json.loads(call["function"]["arguments"]))]


def _whole_text(message: Json) -> str:
    return "\n".join([_content(message), *(text for _, text in _arguments(message))])
