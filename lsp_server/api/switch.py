"""Which change of settings switches something off, or on again, and what does that save?"""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from lsp_server.agents.agent import Agent
from lsp_server.agents.switching.switch import Item, Reach
from lsp_server.api.file_diff import FileDiff, preview_id, refuse_unless_shown
from lsp_server.api.loadouts import whole_loadout
from lsp_server.base.errors import TareError
from lsp_server.base.items import ItemId, ItemKind
from lsp_server.base.wire import Wire
from lsp_server.base.wording import at_least, listed, plural
from lsp_server.fixes.settings_diff import settings_diff
from lsp_server.fixes.switches import WHOM, Switching, no_switch, obstacle, plan_switch, switchboard
from lsp_server.fixes.switches_saving import Saving, saving
from lsp_server.project.conversations import best_witness
from lsp_server.project.project import Project
from lsp_server.usage.missing import missing_in_words


@dataclass(frozen=True, slots=True)
class SwitchParams(Wire):
    name: str  # KIND:NAME, or a name that only one thing has
    on: bool = False
    folder: str | None = None
    agent: str | None = None  # default: the first active one that has it
    reach: Reach | None = None  # default: the narrowest. Only `private` is written without being named
    write: bool = False
    preview: str | None = None  # the id of the change that was shown; any other is then refused


@dataclass(frozen=True, slots=True)
class SwitchReport(Wire):
    name: str
    agent: str
    on: bool
    reach: Reach
    title: str
    tokens: int | None  # that a request holds more with it on than off; None is unknown
    complete: bool  # if not, `tokens` is a floor
    files: tuple[FileDiff, ...]  # none if it is so already
    notes: tuple[str, ...]
    needs_reach: str | None  # why it is written only if `reach` is named
    obstacle: str | None  # why it cannot be written at all
    preview: str
    written: bool


def switch(project: Project, params: SwitchParams) -> SwitchReport:
    (agent, item), *elsewhere = _find(project, params)
    switching = plan_switch(project, agent, item, on=params.on, reach=params.reach)
    change = switching.change
    files = tuple(
        FileDiff(path, tuple(settings_diff(project.name(path), path, old, new, public=[item.id.name])))
        for path, old, new in change.files()
    )
    saved = _saving(switching, agent, item, on=params.on)
    notes = [f"Not counted: {words}." for words in missing_in_words(saved.missing)]
    if item.id.kind == "skill" and saved.tokens and saved.tokens < 0:
        notes.append("The skill listing is over its budget, so other descriptions fill any room that it leaves.")
    if switching.still_off:
        notes.append(f"It stays off: {switching.still_off}.")
    notes += (
        f"{other.name} has it too, and there it is {_state(its.is_on)}: pass --agent {other.id}."
        for other, its in elsewhere
        if its.is_on != params.on
    )
    needs_flag = None
    if files and switching.reach != (params.reach or "private"):
        needs_flag = _needs_flag(switching, agent, item, on=params.on)
    hindrance = obstacle(switching, agent, item, on=params.on)
    preview = preview_id(list(change.files()))
    if params.write and files:
        if project.editor_settings.get("untrusted"):
            raise TareError("Settings are not changed in a workspace that you have not trusted.")
        if hindrance or needs_flag:
            raise TareError(f"{hindrance or needs_flag} Nothing was written.")
        refuse_unless_shown(preview, params.preview)
        change.write()
    return SwitchReport(
        name=str(item.id),
        agent=agent.id,
        on=params.on,
        reach=switching.reach,
        title=_title(switching, agent, item, saved, on=params.on),
        tokens=saved.tokens,
        complete=saved.tokens is not None and not saved.missing,
        files=files,
        notes=tuple(notes),
        needs_reach=needs_flag,
        obstacle=hindrance or None,
        preview=preview,
        written=params.write and bool(files),
    )


def _find(project: Project, params: SwitchParams) -> list[tuple[Agent, Item]]:
    """In each agent that has it."""
    agents = project.only(params.agent).agents
    everything = [(agent, item) for agent in agents for item in switchboard(project, agent).items.values()]
    found = [(agent, item) for agent, item in everything if params.name in (str(item.id), f"plugin:{item.key}")]
    found = found or [(agent, item) for agent, item in everything if params.name in (item.id.name, item.key or None)]
    if len(names := list(dict.fromkeys(str(item.id) for _, item in found))) > 1:
        raise TareError(f"“{params.name}” could be {listed(names, last='or')}. Say which.")
    if found:
        return found
    kind, _, name = params.name.partition(":")
    if kind == "tool" and not any(item.id.kind == "tool" for _, item in everything):
        raise no_switch(switchboard(project, agents[0]), Item(ItemId("tool", name), is_on=True), on=params.on)
    if hooks := [pair for pair in everything if kind == "hook" and str(pair[1].id).startswith(params.name)]:
        return hooks
    known = list(dict.fromkeys(str(item.id) for _, item in everything))
    is_typed = kind in get_args(ItemKind)
    near = [each for each in known if each.endswith(f":{name if is_typed else params.name}")]
    near = near or difflib.get_close_matches(params.name, known)
    hint = f"Did you mean {listed(near, last='or')}?" if near else "`tare context` lists what there is."
    where = listed((agent.name for agent in agents), last="or")
    raise TareError(f"There is no “{params.name}” to switch in {where}. {hint}{_broken_settings(project, agents)}")


def _broken_settings(project: Project, agents: Iterable[Agent]) -> str:
    findings = (finding for agent in agents for finding in project.loadout(agent).findings)
    broken = next((finding for finding in findings if finding.code == "unreadable"), None)
    return f" It may be in {project.name(broken.path)}, which cannot be read: {broken.cause}." if broken else ""


def _saving(switching: Switching, agent: Agent, item: Item, *, on: bool) -> Saving:
    before, after = switching.change.project, switching.change.after
    with_it, without = (after, before) if on else (before, after)
    return saving(
        item,
        on=with_it.loadout(agent),
        off=without.loadout(agent),
        witnessed=whole_loadout(with_it, agent),
        witness=best_witness(before, agent),
    )


def _title(switching: Switching, agent: Agent, item: Item, saved: Saving, *, on: bool) -> str:
    if not any(switching.change.files()):
        return f"{item.id} is already {_state(on)} in {agent.name}"
    if saved.tokens is None:
        effect = f"{'adds' if on else 'saves'} an unknown number of tokens"
    else:
        verb = "adds" if on == (saved.tokens >= 0) else "saves"
        effect = f"{verb} {at_least(plural(abs(saved.tokens), 'token'), complete=not saved.missing)}"
    return f"Switch {item.id} {_state(on)} in {agent.name}, {WHOM[switching.reach]}: {effect} per request"


def _needs_flag(switching: Switching, agent: Agent, item: Item, *, on: bool) -> str:
    project = switching.change.project
    if on:
        files = listed(dict.fromkeys(map(project.name, switching.change.named)))
        return f"That takes a change in {files}, {WHOM[switching.reach]}: pass --{switching.reach}."
    reaches = [reach for reach in switchboard(project, agent).reaches(item) if reach != "private"]
    choices = listed((f"{WHOM[reach]} (--{reach})" for reach in reaches), last="or")
    return f"{agent.name} can switch {item.id} off only {choices}."


def _state(on: bool) -> str:
    return "on" if on else "off"
