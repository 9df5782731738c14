"""Tare's own settings: tare.toml or [tool.tare], then the editor's."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.registry import AGENTS
from lsp_server.base import limits
from lsp_server.base.codes import CODES
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire, camel_case, from_json
from lsp_server.markdown.spans import Span, line_span
from lsp_server.workspace.config import merged, read_config, table
from lsp_server.workspace.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Thresholds(Wire):
    file_tokens: int = 5_000
    memory_tokens: int = 5_000
    memory_percent: float = 5

    def memory_limit(self, window: int) -> int:
        """The most tokens of memory files that raise neither a problem nor a suggestion."""
        return max(self.memory_tokens, int(window * self.memory_percent / 100))


@dataclass(frozen=True, slots=True)
class Settings(Wire):
    agents: tuple[str, ...] = ()
    same_for: tuple[str, ...] = ()  # agents that should get the same instructions
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore_paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # glob -> the codes silenced there
    thresholds: Thresholds = Thresholds()
    budget: Mapping[str, int] = field(default_factory=dict)
    tokenizer: str | None = None  # only ever the user's own choice: it may name something to download


class Fault(NamedTuple):
    path: Path | None  # None: the editor's settings
    span: Span
    cause: str


_FORMS = {
    "agents": "a list of agent ids",
    "sameFor": "a list of agent ids",
    "ignore": "a list of problem codes",
    "exclude": "a list of globs",
    "ignorePaths": "a table of globs, each with a list of problem codes",
    "thresholds": "a table of numbers from 0 up, the tokens whole",
    "budget": "a table of agent ids, each with a whole number from 0 up",
    "tokenizer": "a path or a name",
}
_THRESHOLD_KEYS = {camel_case(key.name) for key in dataclasses.fields(Thresholds)}


def settings_file(snapshot: Snapshot, root: Path) -> Path:
    own, pyproject = root / "tare.toml", root / "pyproject.toml"
    if snapshot.is_there(own):
        return own
    file = snapshot.file(pyproject, limits.SETTINGS_BYTES)
    text = file.text.replace("\0", "")  # in UTF-16, these stand between the letters
    if "tool.tare" in text or (file.fault and not text):
        return pyproject
    if not re.search(r"tare\b", text):
        return own
    # A broken one may spell the table in any other way, and is reported.
    config = read_config(snapshot, pyproject)
    return pyproject if config.fault or table(config.data, "tool", "tare") else own


def setting_line(text: str, key: str, entry: str = "") -> Span:
    """Of a setting, or of an entry in its table. In pyproject.toml, other tools have keys of the same names."""
    at = max(text.find("[tool.tare"), 0)
    if found := re.compile(rf"""^[ \t\[\w."']*?(?<![\w-]){re.escape(key)}(?![\w-])""", re.MULTILINE).search(text, at):
        at = found.end()
    if entry and (found := re.compile(rf"""\b{re.escape(entry)}["']?\s*=""").search(text, at)):
        at = found.start()
    return line_span(text, at)


def read_settings(snapshot: Snapshot, root: Path, editor: Mapping[str, Any]) -> tuple[Settings, tuple[Fault, ...]]:
    """A setting that is wrong is reported and left at its default; the others still count."""
    path = settings_file(snapshot, root)
    config, text = read_config(snapshot, path), snapshot.text(path)
    faults = []
    if config.fault:
        faults.append(Fault(path, line_span(text, config.fault_at), config.fault))
    project = table(config.data, "tool", "tare") if path.name == "pyproject.toml" else config.data
    layers = []
    for key, value in project.items():
        layer, cause = _checked(key, value)
        if key in ("tokenizer", "chat"):
            layer, cause = {}, f"`{key}` can be set only in your own editor settings"
        layers.append(layer)
        if cause:
            faults.append(Fault(path, setting_line(text, key), cause))
    for key, value in editor.items():
        if _camel(key) in _FORMS and value not in (None, "", [], {}):
            layer, cause = _checked(key, value)
            layers.append(layer)
            if cause:
                faults.append(Fault(None, Span(0, 0), cause))
    valid = merged(layers, join_lists=False)
    return (from_json(Settings, valid) if valid else Settings()), tuple(faults)


def _checked(key: str, value: Any) -> tuple[dict[str, Any], str]:
    """The setting under its camelCase name, or nothing and what is wrong."""
    name = _camel(key)
    if name not in _FORMS:
        return {}, f"{_quoted(key)} is not a setting"
    if name == "thresholds" and isinstance(value, Mapping):
        value = {_camel(inner): number for inner, number in value.items() if number is not None}
    try:
        one = from_json(Settings, {name: value})
    except TareError:
        return {}, f"`{key}` must be {_FORMS[name]}"
    if not all(0 <= number < 1e12 for number in (*dataclasses.astuple(one.thresholds), *one.budget.values())):
        return {}, f"`{key}` must be {_FORMS[name]}"
    codes = (code for codes in (one.ignore, *one.ignore_paths.values()) for code in codes)
    agents = (*one.agents, *one.same_for, *one.budget)
    thresholds = value if name == "thresholds" else ()
    unknown = [
        *(f"{_quoted(agent)} is not an agent" for agent in agents if agent not in AGENTS),
        *(f"{_quoted(code)} is not a problem code" for code in codes if code not in CODES),
        *(f"{_quoted(inner)} is not a threshold" for inner in thresholds if inner not in _THRESHOLD_KEYS),
    ]
    return ({}, f"in `{key}`, {unknown[0]}") if unknown else ({name: value}, "")


def _quoted(word: str) -> str:
    """Only what looks like a mistyped name: anything else may be a key."""
    return f"“{word}”" if re.fullmatch(r"[A-Za-z_ -]{1,24}", word) else "one entry"


def _camel(key: str) -> str:
    return camel_case(key.replace("-", "_"))
