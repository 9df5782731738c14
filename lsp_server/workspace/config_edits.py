"""Changing one setting in the text of a settings file, and nothing else in it. A text of None is a missing file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from lsp_server.base import limits
from lsp_server.base.errors import TareError
from lsp_server.workspace.config import dig, parse_settings
from lsp_server.workspace.config_edits_json import JsonText
from lsp_server.workspace.config_edits_toml import TomlText
from lsp_server.workspace.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class SettingEdit:
    """`set` and `unset` are about the key; `add` and `remove` about `value` in the list at that key."""

    path: Path
    action: Literal["set", "unset", "add", "remove"]
    keys: tuple[str, ...]
    value: Any = None
    # For `unset` and `remove`: how many containers stay even if this leaves them empty. The file is the first.
    keeps: int = 0


def settings_text(snapshot: Snapshot, path: Path) -> str | None:
    """The text to edit. A file that cannot be read without loss is refused."""
    file = snapshot.file(path, limits.SETTINGS_BYTES)
    fault = "it is a folder" if snapshot.is_folder(path) else file.fault
    if fault:
        raise _refusal(path, fault)
    return file.text if snapshot.is_file(path) else None


def edited(text: str | None, edit: SettingEdit) -> str | None:
    """The same text if the edit holds already."""
    expected = settings_data(text, edit.path)
    if holds_in(expected, edit):
        return text
    document = TomlText(text or "") if edit.path.suffix == ".toml" else JsonText(text or "")
    cannot_edit = _refusal(edit.path, f"{'.'.join(edit.keys)} is written in a form that Tare cannot edit")
    try:
        if edit.action in ("set", "add"):
            _insert(document, expected, edit)
        else:
            _delete(document, expected, edit)
    except (ValueError, LookupError):
        raise cannot_edit from None
    result = parse_settings(document.text, edit.path)
    if result.fault or result.data != expected:
        raise cannot_edit
    if not expected and not edit.keeps and not document.text.strip("{} \t\r\n"):
        return None
    return document.text


def holds(text: str | None, edit: SettingEdit) -> bool:
    """Whether the text already is as the edit would make it."""
    return holds_in(settings_data(text, edit.path), edit)


def holds_in(data: Mapping[str, Any], edit: SettingEdit) -> bool:
    parent, key = dig(data, *edit.keys[:-1]), edit.keys[-1]
    is_there = isinstance(parent, dict) and key in parent
    if edit.action == "unset":
        return not is_there
    if edit.action == "set":
        return is_there and type(parent[key]) is type(edit.value) and parent[key] == edit.value
    is_listed = is_there and isinstance(parent[key], list) and edit.value in parent[key]
    return is_listed == (edit.action == "add")


def inverse(text: str | None, edit: SettingEdit) -> SettingEdit:
    """What gives the settings of `text` back after `edit`. `config_edits_history` restores every byte."""
    data = settings_data(text, edit.path)
    depth = _depth(data, edit.keys)
    keeps = 0 if text is None else depth + 1
    if edit.action == "add":
        return replace(edit, action="remove", keeps=keeps)
    if edit.action == "remove":
        return replace(edit, action="add", keeps=0)
    if depth == len(edit.keys):
        return SettingEdit(edit.path, "set", edit.keys, dig(data, *edit.keys))
    return SettingEdit(edit.path, "unset", edit.keys, keeps=keeps)


def _insert(document: JsonText | TomlText, data: dict[str, Any], edit: SettingEdit) -> None:
    keys, depth = edit.keys, _depth(data, edit.keys)
    if depth == len(keys) and edit.action == "add":
        if not isinstance(items := dig(data, *keys), list):
            raise _refusal(edit.path, f"{'.'.join(keys)} is not a list")
        items.append(edit.value)
        document.append(keys, edit.value)
        return
    depth = min(depth, len(keys) - 1)
    if not isinstance(parent := dig(data, *keys[:depth]), dict):
        raise _refusal(edit.path, f"{'.'.join(keys[:depth])} does not hold keys and values")
    value = [edit.value] if edit.action == "add" else edit.value
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    parent[keys[depth]] = value
    document.put(keys[: depth + 1], value)


def _delete(document: JsonText | TomlText, data: dict[str, Any], edit: SettingEdit) -> None:
    keys = edit.keys
    if edit.action == "remove":
        items = dig(data, *keys)
        document.delete_items(keys, [index for index, item in enumerate(items) if item == edit.value])
        items[:] = [item for item in items if item != edit.value]
        if items or len(keys) < edit.keeps or document.has_comment(keys):
            return
    # The outermost container that holds nothing else goes as a whole.
    while len(keys) > max(edit.keeps, 1) and len(dig(data, *keys[:-1])) == 1 and not document.has_comment(keys[:-1]):
        keys = keys[:-1]
    del dig(data, *keys[:-1])[keys[-1]]
    document.delete(keys)


def _depth(data: Any, keys: tuple[str, ...]) -> int:
    """How many of the keys are there."""
    for depth, key in enumerate(keys):
        if not isinstance(data, dict) or key not in data:
            return depth
        data = data[key]
    return len(keys)


def settings_data(text: str | None, path: Path) -> dict[str, Any]:
    """A broken text is refused."""
    config = parse_settings(text or "", path)
    if config.fault:
        line = (text or "").count("\n", 0, config.fault_at) + 1
        raise _refusal(path, f"{config.fault} (line {line})")
    return dict(config.data)


def _refusal(path: Path, cause: str) -> TareError:
    return TareError(f"{path} is left as it is: {cause}.")
