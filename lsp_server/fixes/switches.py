"""Choosing the edit that switches something off or on. An edit counts only if loading with it shows that it works."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent import Agent
from lsp_server.agents.switching.switch import Item, Reach, Switch
from lsp_server.agents.switching.switchboard import Switchboard
from lsp_server.base.errors import TareError
from lsp_server.fixes.settings_change import SettingsChange
from lsp_server.project.project import Project
from lsp_server.workspace.config_edits import SettingEdit, holds
from lsp_server.workspace.git import Git

_FLAGS: dict[Reach, str] = {
    "private": "neither --shared nor --everywhere",
    "shared": "--shared",
    "everywhere": "--everywhere",
}
WHOM: dict[Reach, str] = {
    "private": "for you in this project",
    "shared": "for everyone in this project",
    "everywhere": "for you in every project",
}


@dataclass(frozen=True, slots=True)
class Switching:
    change: SettingsChange
    reach: Reach
    still_off: str = ""  # why switching it on is not enough


def switchboard(project: Project, agent: Agent) -> Switchboard:
    return Switchboard(project.snapshot, project.loadout(agent))


def plan_switch(project: Project, agent: Agent, item: Item, *, on: bool, reach: Reach | None) -> Switching:
    """Without a reach, the narrowest. The change is empty if there is nothing to do."""
    board, nothing = switchboard(project, agent), SettingsChange(project)
    switches, offered = board.switches(item), board.reaches(item)
    if not offered:
        raise no_switch(board, item, on=on)
    if reach and reach not in offered:
        other = f"There is one {WHOM[offered[0]]}: pass {_FLAGS[offered[0]]}"
        raise TareError(f"{agent.name} has no switch for {item.id} {WHOM[reach]}. {other}.")
    if not on:
        offered = offered[:1]  # a fault in the private file is no reason to change the team's
    for each in [reach] if reach else offered:
        own = [switch for switch in switches if switch.reach == each]
        undone = _undoing(nothing, own, on=on)
        is_undone = any(undone.files())
        # With a flag, a wider switch is wanted even though a narrower one is off.
        if item.is_on == on and not is_undone and (on or not reach or any(_holds(nothing, s.off) for s in own)):
            return Switching(nothing, each)
        for change in _attempts(nothing, undone, own, on=on):
            if switchboard(change.after, agent).is_on(item) == on:
                return Switching(change, each)
        if on and is_undone:
            return Switching(undone, each, _why_off(undone, agent, item, switches))
    if on:
        raise TareError(f"{item.id} stays off in {agent.name}: {_why_off(nothing, agent, item, switches)}.")
    raise TareError(f"{item.id} stays on in {agent.name}: {_why_on(nothing, board, switches)}.")


def no_switch(board: Switchboard, item: Item, *, on: bool) -> TareError:
    what = f"a plugin's {item.id.kind}" if item.plugin and item.id.kind != "plugin" else str(item.id)
    words = f"{board.loadout.agent.name} has no switch for {what}."
    nearest = "" if on else board.advice(item)
    return TareError(f"{words} The nearest: {nearest}." if nearest else words)


def obstacle(switching: Switching, agent: Agent, item: Item, *, on: bool) -> str:
    """Why the change would not stay with those whom it is meant for."""
    project = switching.change.project
    for path in switching.change.named:
        if switching.reach == "everywhere" or not path.is_relative_to(project.root):
            continue
        real, name = project.snapshot.real(path), project.name(path)
        if not real.is_relative_to(project.root) or ".git" in real.relative_to(project.root).parts:
            return f"{name} leads out of the project's files, to {real}. Edit that by hand."
        if switching.reach == "private" and _is_tracked(project, real):
            command = shlex.join(["tare", "on" if on else "off", str(item.id), "--agent", agent.id, "--shared"])
            return f"Git tracks {project.name(real)}, so it is not private. Untrack it, or run `{command}`."
    return ""


def _undoing(change: SettingsChange, switches: list[Switch], *, on: bool) -> SettingsChange:
    """Without every switch that is off; or without every `on` that Tare wrote."""
    for switch in switches:
        if on and _holds(change, switch.off):
            change = change.reverting(switch.off)
        elif not on and switch.on and change.has_made(switch.on):
            change = change.reverting(switch.on)
    return change


def _attempts(
    nothing: SettingsChange, undone: SettingsChange, switches: list[Switch], *, on: bool
) -> Iterator[SettingsChange]:
    if any(undone.files()):
        yield undone
    for switch in switches:
        edit = switch.on if on else switch.off
        if edit and not (on and nothing.has_made(switch.off) and _holds(nothing, switch.off)):  # Tare's is only undone
            # A value that someone else wrote is changed where it stands.
            base = nothing if on and edit.action == "set" else undone
            yield base.applying(edit, private=switch.reach == "private")


def _holds(change: SettingsChange, edit: SettingEdit) -> bool:
    try:
        return holds(change.text(edit.path), edit)
    except TareError:  # an agent ignores a broken file, and only editing it is refused
        return False


def _why_off(change: SettingsChange, agent: Agent, item: Item, switches: list[Switch]) -> str:
    for switch in switches:
        if _holds(change, switch.off):
            remedy = f"; pass {_FLAGS[switch.reach]}" if switch.reach else ", and belongs to an administrator"
            return f"{change.project.name(switch.off.path)} switches it off{remedy}"
    now = switchboard(change.after, agent).items.get(item.id, item)
    return now.reason or "something other than its switch keeps the agent from loading it"


def _why_on(change: SettingsChange, board: Switchboard, switches: list[Switch]) -> str:
    name, files = change.project.name, {switch.off.path for switch in switches}
    for finding in board.loadout.findings:
        if finding.path in files:
            return f"it does not accept {name(finding.path)}, since {finding.cause}"
    overruling = [switch for switch in switches if switch.on and _holds(change, switch.on)]
    if overruling:
        return f"{name(overruling[-1].off.path)} switches it on"
    return "another of its settings overrules the switch"


def _is_tracked(project: Project, path: Path) -> bool:
    has_index = project.snapshot.is_file(project.root / ".git") or project.snapshot.is_file(project.root / ".git/index")
    return has_index and bool(Git(project.root).index(path.relative_to(project.root).as_posix()))
