"""What an agent demands of a settings file or of front matter. Only what it was seen to refuse is declared.

A shape is a type (`int` is a count, `float` any number), None for null, `[shape]` for a list, a table of shapes in
which `*` stands for all other keys, a set of words, a `Text`, a `Rule`, or a tuple of alternatives.
A key may be absent.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from lsp_server.agents.agent_context import NOT_PLAIN_JSON, AgentContext
from lsp_server.base import limits
from lsp_server.markdown.front_matter import meaning
from lsp_server.markdown.spans import line_span
from lsp_server.workspace.config import read_config
from lsp_server.workspace.lax_json import without_comments

Shape: TypeAlias = "type | Text | Rule | list[Shape] | Mapping[str, Shape] | frozenset[str] | tuple[Shape, ...] | None"

NO_START = "Correct it: until then the agent does not start"

_TYPES: dict[object, str] = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


@dataclass(frozen=True, slots=True)
class Text:
    pattern: str
    wanted: str  # the pattern in words


@dataclass(frozen=True, slots=True)
class Rule:
    """A further demand on a value of some shape, such as a range or a key that it must have."""

    shape: "Shape"
    accepts: Callable[[Any], bool]
    wanted: str


class Misfit(NamedTuple):
    keys: tuple[str, ...]
    wanted: str

    @property
    def cause(self) -> str:
        """Never with the value, which may be a secret."""
        return f"`{'.'.join(self.keys)}` must be {self.wanted}" if self.keys else f"it must be {self.wanted}"


@dataclass(frozen=True, slots=True)
class SettingsFormat:
    shape: Mapping[str, Shape] | Rule = field(default_factory=dict)
    syntax: Literal["lax", "comments", "plain"] = "lax"  # its JSON may have: trailing commas too, comments, neither
    rejects_bom: bool = False
    remedy: str = "Correct it: until then the whole file is ignored"


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def misfit(value: Any, shape: Shape) -> Misfit | None:
    """The first place at which `value` departs from `shape`."""
    value = meaning(value)
    options = shape if isinstance(shape, tuple) else (shape,)
    for option in options:
        if isinstance(option, Rule):  # the last of the alternatives
            return misfit(value, option.shape) or (None if option.accepts(value) else Misfit((), option.wanted))
        if isinstance(option, list) and isinstance(value, list):
            inner = next(filter(None, (misfit(item, option[0]) for item in value)), None)
            return inner if not inner or inner.keys else Misfit((), f"a list in which each is {inner.wanted}")
        if isinstance(option, Mapping) and isinstance(value, Mapping):
            return _misfit_in_table(value, option)
        if _is_one(value, option):
            return None
    return Misfit((), " or ".join(_wanted(option) for option in options if option is not None))


def accepts(start: AgentContext, path: Path, form: SettingsFormat) -> bool:
    """Whether there is a settings file that the agent takes. One that it rejects whole is reported."""
    snapshot = start.snapshot
    if not snapshot.is_there(path):
        return False
    config, file = read_config(snapshot, path), snapshot.file(path, limits.SETTINGS_BYTES)
    if config.is_unknown:
        start.report_unknown(path, config)
        return False
    if config.fault:
        cause, at = config.fault, config.fault_at
    elif form.rejects_bom and file.bom:
        cause, at = "it starts with a byte-order mark", 0
    elif config.lax_at is not None and form.syntax == "plain":
        cause, at = NOT_PLAIN_JSON, config.lax_at
    elif config.lax_at is not None and form.syntax == "comments" and (slip := _slip(file.text)) is not None:
        cause, at = "it has a trailing comma, or something else that JSON forbids", slip
    elif found := misfit(config.data, form.shape):
        cause, at = found.cause, key_offset(file.text, found.keys)
    else:
        return True
    start.report(path, cause, form.remedy, line_span(file.text, at))
    return False


def reject(start: AgentContext, path: Path, keys: tuple[str, ...], cause: str, remedy: str) -> None:
    """Reports a fault that no shape can show, on the line of its key."""
    text = start.snapshot.file(path, limits.SETTINGS_BYTES).text
    start.report(path, cause, remedy, line_span(text, key_offset(text, keys)))


def key_offset(text: str, keys: tuple[str, ...]) -> int:
    """Of the last of nested keys, in JSON, TOML or YAML."""
    at = 0
    for key in keys:
        name = re.escape(key)  # a pattern that starts with it is found far sooner than one that looks behind first
        if found := re.compile(rf"""{name}(?<![\w-]{name})["']?\s*[:=.\]]""").search(text, at):
            at = found.start()
    return at


def _misfit_in_table(value: Mapping[str, Any], shape: Mapping[str, Shape]) -> Misfit | None:
    for key, item in value.items():
        if (key in shape or "*" in shape) and (inner := misfit(item, shape.get(key, shape.get("*")))):
            return Misfit((key, *inner.keys), inner.wanted)
    return None


def _is_one(value: Any, shape: Shape) -> bool:
    if isinstance(shape, Text):
        return isinstance(value, str) and bool(re.fullmatch(shape.pattern, value))
    if isinstance(shape, frozenset):
        return isinstance(value, str) and value in shape
    if shape is int:
        return type(value) in (int, float) and value >= 0 and value % 1 == 0
    if shape is float:
        return type(value) in (int, float)
    return isinstance(value, shape) if isinstance(shape, type) else shape is None and value is None


def _wanted(shape: Shape) -> str:
    if isinstance(shape, Text):
        return shape.wanted
    if isinstance(shape, frozenset):
        return f"one of {', '.join(sorted(shape))}"
    if isinstance(shape, list) or shape is list:
        return "a list"
    return "a table" if isinstance(shape, Mapping) or shape is dict else _TYPES[shape]


def _slip(text: str) -> int | None:
    """Where JSON goes wrong once its comments are blanked."""
    try:
        json.loads(without_comments(text))
    except json.JSONDecodeError as error:
        return len(text[: error.pos].rstrip()) - 1
    return None
