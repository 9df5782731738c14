"""The part of an agent's declaration that says which settings switch something off."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lsp_server.agents.agent import Loadout
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.sources import Roots, Scope
from lsp_server.base.items import ItemId
from lsp_server.workspace.config import table
from lsp_server.workspace.config_edits import SettingEdit

# Whom a switch affects: this user in this project, the project's team, or this user in every project.
Reach = Literal["private", "shared", "everywhere"]
REACHES: dict[Scope, Reach] = {"local": "private", "project": "shared", "user": "everywhere"}


@dataclass(frozen=True, slots=True)
class Item:
    """Something that an agent has in a folder, whether it is on or not."""

    id: ItemId
    is_on: bool
    scope: Scope = "builtin"
    path: Path | None = None  # the file that declares it
    plugin: str = ""  # that brings it
    key: str = ""  # a plugin's full name in settings
    reason: str = ""  # why it is off, where that is known


@dataclass(frozen=True, slots=True)
class Switch:
    scope: Scope  # of the setting: `local` is private, and `managed` is not the user's to change
    off: SettingEdit
    on: SettingEdit | None = None  # overrules an earlier layer; None where the layers' lists add up

    @property
    def reach(self) -> Reach | None:
        return REACHES.get(self.scope)


@dataclass(frozen=True, slots=True)
class Switches:
    of: Callable[[AgentContext, Item], Iterable[Switch]]  # within a scope, the first that works is taken
    # What no source or server stands for: plugins, and its own tools, skills and agents.
    more_items: Callable[[AgentContext, Loadout], Iterable[Item]] = lambda *_: ()
    by_hand: Callable[[Item], str] = lambda _: ""  # what to do where there is no switch


def valued(files: Roots, *keys: str, off: Any = False, on: Any = True) -> Iterator[Switch]:
    for path, scope in files:
        yield Switch(scope, SettingEdit(path, "set", keys, off), SettingEdit(path, "set", keys, on))


def listed_in(files: Roots, *keys: str, entry: Any) -> Iterator[Switch]:
    return (Switch(scope, SettingEdit(path, "add", keys, entry)) for path, scope in files)


def disabled_in_entry(_: AgentContext, item: Item) -> Iterator[Switch]:
    """For agents whose only switch is `"disabled": true` in a server's entry."""
    if item.id.kind == "mcp" and item.path:
        yield from valued([(item.path, item.scope)], "mcpServers", item.id.name, "disabled", off=True, on=False)


def plugin_items(names: dict[str, str], on: Iterable[str]) -> Iterator[Item]:
    """`names` by key, and the keys of those that are on. Two with one name go by their keys."""
    enabled, taken = set(on), Counter(names.values())
    for key, name in names.items():
        item = ItemId("plugin", name if taken[name] == 1 else key)
        yield Item(item, key in enabled, "plugin", plugin=name, key=key)


def plugins_named_in(start: AgentContext, files: Roots, key: str) -> dict[str, str]:
    """The NAME of each NAME@MARKETPLACE."""
    return {full: full.partition("@")[0] for path, _ in files for full in table(start.settings(path), key)}


def in_front_matter(item: Item) -> str:
    if item.id.kind in ("skill", "agent") and not item.plugin:
        return "put disable-model-invocation: true in its front matter"
    return ""
