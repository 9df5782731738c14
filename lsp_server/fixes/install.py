"""The change that puts Tare inside an agent, or takes it out. What the user wrote is never replaced or removed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lsp_server.agents.agent import Agent
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.installing.installation import Installation
from lsp_server.fixes.install_launcher import WINDOWS_WORD, launcher_word
from lsp_server.fixes.install_skill import is_tares_skill, skill_text
from lsp_server.fixes.settings_change import SettingsChange
from lsp_server.project.project import Project
from lsp_server.workspace.config import dig, string, table
from lsp_server.workspace.config_edits import SettingEdit, settings_data
from lsp_server.workspace.writing import is_leftover

_SECONDS = 30  # that an agent waits for a hook
# The shell's part: even a Tare that is gone or broken prints no error and blocks nothing.
_QUIETLY = " 2>/dev/null || true"
_COMMAND = re.compile(
    rf"(?:[^\s']*/bin/tare|'(?:[^']|'\"'\"')*/bin/tare') hook \w+ \w+{re.escape(_QUIETLY)}"
    rf"|{WINDOWS_WORD}/bin/tare\.cmd hook \w+ \w+"
)


@dataclass(frozen=True, slots=True)
class Place:
    """One agent's own folder, and what Tare keeps there."""

    project: Project  # of the home folder
    agent: Agent
    installation: Installation

    @property
    def start(self) -> AgentContext:
        return AgentContext(self.project.snapshot, self.project.folder)

    @property
    def settings(self) -> Path:
        return self.installation.config_folder(self.start) / self.installation.settings_name

    @property
    def skill(self) -> Path:
        return self.settings.parent / "skills/tare/SKILL.md"

    @property
    def commands(self) -> list[str]:
        return [self.command(job) for job in ("status", *(hook.job for hook in self.installation.hooks))]

    def name(self, path: Path) -> str:
        home = self.project.folder
        return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else path.as_posix()

    def command(self, job: str) -> str:
        command = f"{launcher_word()} hook {job} {self.agent.id}"
        return command if os.name == "nt" else command + _QUIETLY


def plan_install(place: Place) -> tuple[SettingsChange, list[str]]:
    """With what the user has to know."""
    change, notes = SettingsChange(place.project), []
    values = _values(change, place)
    wanted = list(_hook_edits(place))
    if key := place.installation.status_line_key:
        if values.get(key) is None or _is_tares(values[key]):
            wanted.append(SettingEdit(place.settings, "set", (key,), _handler(place, "status")))
        else:
            way = f"pipe its input to `{launcher_word()} hook status {place.agent.id}`"
            notes.append(f"Your own status line stays. To show Tare's in it, {way}.")
    commands = {command for edit in wanted for command in _commands(edit.value)}
    for edit in reversed(list(_installed(place))):
        if not commands.issuperset(_commands(edit.value)):  # of another version or another home folder
            change = change.reverting(edit)
    # A hook that the user has since moved, or given other options, is there.
    present = set(_commands(_values(change, place)))
    for edit in wanted:
        if not present.issuperset(_commands(edit.value)):
            change = change.applying(edit)
    if not all(map(_COMMAND.fullmatch, _commands(values.get("hooks")))):
        notes.append("Your own hooks stay as they are.")
    if own := _users_skill(place):
        notes.append(f"{place.name(own)} is your own, so it stays, and Tare adds no skill.")
    else:
        change = _with_skill(change, place, skill_text(launcher_word(), place.agent.id))
    return change, [*notes, *place.installation.notes(place.start)]


def plan_removal(place: Place) -> tuple[SettingsChange, list[str]]:
    change, notes = SettingsChange(place.project), []
    for edit in reversed(list(_installed(place))):
        change = change.reverting(edit)
    left = _commands(_values(change, place))
    if any(map(_COMMAND.fullmatch, left)):
        notes.append(f"A hook of Tare's is in one group with yours in {place.name(place.settings)}, and stays.")
    if (text := change.text(place.skill)) is not None:
        if is_tares_skill(text):
            change = _with_skill(change, place, None)
        else:
            notes.append(f"{place.name(place.skill)} is not as Tare wrote it, so it stays.")
    return change, notes


def _hook_edits(place: Place) -> Iterator[SettingEdit]:
    for event, matcher, job in place.installation.hooks:
        group = {"matcher": matcher, "hooks": [{**_handler(place, job), "timeout": _SECONDS}]}
        yield SettingEdit(place.settings, "add", ("hooks", event), group)


def _installed(place: Place) -> Iterator[SettingEdit]:
    """The edits that would have made Tare's entries as they stand, in the order in which Tare makes them."""
    values, events = _values(SettingsChange(place.project), place), [hook.event for hook in place.installation.hooks]
    for event in dict.fromkeys([*events, *table(values, "hooks")]):
        groups = dig(values, "hooks", event)
        for group in groups if isinstance(groups, list) else ():
            handlers = dig(group, "hooks")
            if isinstance(handlers, list) and handlers and all(map(_is_tares, handlers)):
                yield SettingEdit(place.settings, "add", ("hooks", event), group)
    key = place.installation.status_line_key
    if key and _is_tares(values.get(key)):
        yield SettingEdit(place.settings, "set", (key,), values[key])


def _users_skill(place: Place) -> Path | None:
    snapshot = place.project.snapshot
    if snapshot.is_there(place.skill):
        return None if is_tares_skill(snapshot.text(place.skill)) else place.skill
    if not all(map(is_leftover, snapshot.names(place.skill.parent))):
        return place.skill.parent
    sources = place.project.loadout(place.agent).sources
    return next((s.path for s in sources if (s.name, s.scope) == ("tare", "user") and s.kind != "agent"), None)


def _with_skill(change: SettingsChange, place: Place, text: str | None) -> SettingsChange:
    """The folders that are made for it go when the settings' edits are taken back."""
    snapshot, records = place.project.snapshot, dict(change.records)
    if record := records.get(settings := snapshot.real(place.settings)):
        missing = (str(folder) for folder in place.skill.parents if snapshot.kind(folder) == "missing")
        records[settings] = replace(record, made_folders=tuple(dict.fromkeys([*missing, *record.made_folders])))
    return replace(change, texts={**change.texts, snapshot.real(place.skill): text}, records=records)


def _values(change: SettingsChange, place: Place) -> dict[str, Any]:
    return settings_data(change.text(place.settings), place.settings)


def _handler(place: Place, job: str) -> dict[str, str]:
    return {"type": "command", "command": place.command(job)}


def _is_tares(handler: Any) -> bool:
    return bool(_COMMAND.fullmatch(string(handler, "command")))


def _commands(value: Any) -> Iterator[str]:
    """At any depth."""
    if isinstance(value, dict):
        yield from filter(None, [string(value, "command")])
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _commands(item)
