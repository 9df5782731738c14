"""Settings files in JSON (comments allowed) or TOML."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.base import limits
from lsp_server.markdown.spans import Lines
from lsp_server.workspace import lax_json
from lsp_server.workspace.snapshot import Snapshot


class Config(NamedTuple):
    data: Mapping[str, Any]
    fault: str = ""  # never quotes the file, which may hold keys
    fault_at: int = 0
    lax_at: int | None = None  # where JSON first takes a liberty, such as a comment
    is_unknown: bool = False  # the fault is Tare's alone: an agent may read the file


_TOO_DEEP = Config({}, f"it is nested deeper than Tare's limit of {limits.SETTINGS_DEPTH} levels", is_unknown=True)
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)


def read_config(snapshot: Snapshot, path: Path) -> Config:
    """A missing or blank file is empty."""
    if not snapshot.is_there(path):
        return Config({})
    return snapshot.derive(("config", path), lambda snapshot: _read(snapshot, path))


def dig(data: Any, *keys: str) -> Any:
    """The value at `keys`, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def table(data: Any, *keys: str) -> Mapping[str, Any]:
    value = dig(data, *keys)
    return value if isinstance(value, Mapping) else {}


def strings(data: Any, *keys: str) -> list[str]:
    """A string or a list of them, as a list."""
    value = dig(data, *keys)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def string(data: Any, *keys: str) -> str:
    value = dig(data, *keys)
    return value if isinstance(value, str) else ""


def number(data: Any, *keys: str) -> float | None:
    """A finite number that is not negative, also when written as digits in a variable."""
    value = dig(data, *keys)
    if isinstance(value, str) and value.isdecimal():
        value = float(value)
    return value if type(value) in (int, float) and 0 <= value < 1e15 else None


def of_folder(entries: Mapping[str, Any], folder: Path) -> Any:
    """Its entry in a table by folder. Windows knows no letter case, and agents there write the keys in lower case."""
    wanted = os.path.normcase(folder)
    return next((value for key, value in entries.items() if os.path.normcase(key) == wanted), None)


def merged(layers: Iterable[Mapping[str, Any]], *, join_lists: bool = True) -> dict[str, Any]:
    """Later layers win; tables merge."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = result.get(key)
            if isinstance(earlier, Mapping) and isinstance(value, Mapping):
                value = merged([earlier, value], join_lists=join_lists)
            elif join_lists and isinstance(earlier, list) and isinstance(value, list):
                value = earlier + value
            result[key] = value
    return result


def _read(snapshot: Snapshot, path: Path) -> Config:
    file = snapshot.file(path, limits.SETTINGS_BYTES)
    if file.fault:
        return Config({}, file.fault, file.fault_at, is_unknown=file.is_unknown)
    return parse_settings(file.text, path)


def parse_settings(text: str, path: Path) -> Config:
    if not text.strip():
        return Config({})
    return _toml(text) if path.suffix == ".toml" else parse_json(text)


def _toml(text: str) -> Config:
    import tomllib

    try:
        return _within_depth(Config(tomllib.loads(text)))
    except RecursionError:
        return _TOO_DEEP
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        at = Lines(text).span(int(line[1]) - 1).start if line else len(text.rstrip())
        return Config({}, "it is not valid TOML", at)


def parse_json(text: str) -> Config:
    """Half a surrogate pair becomes U+FFFD, as it does when an agent sends it or opens a file by it."""
    text = _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    try:
        config = _json(text)
    except RecursionError:
        return _TOO_DEEP
    except ValueError as error:
        return Config({}, "it is not valid JSON", min(getattr(error, "pos", 0), len(text.rstrip())))
    return _within_depth(config) if isinstance(config.data, dict) else Config({}, "it does not hold a JSON object")


def _json(text: str) -> Config:
    def refuse(word: str) -> None:
        raise json.JSONDecodeError("Only Python reads NaN and Infinity as JSON", text, text.find(word))

    try:
        return Config(json.loads(text, parse_constant=refuse))
    except json.JSONDecodeError as error:
        if not lax_json.without_comments(text).strip():
            return Config({})
        return Config(lax_json.decode(text), lax_at=error.pos)


def _within_depth(config: Config) -> Config:
    containers: list[Any] = [config.data]
    for _ in range(limits.SETTINGS_DEPTH):
        values = (each.values() if isinstance(each, dict) else each for each in containers)
        containers = [value for inside in values for value in inside if type(value) in (dict, list)]
        if not containers:
            return config
    return _TOO_DEEP
