"""/off and /on: a switch in the agent's own settings, which its next conversation obeys too."""

import asyncio
from dataclasses import replace
from typing import Literal

from lsp_server.api.switch import SwitchParams, switch
from lsp_server.base.errors import TareError
from lsp_server.base.wording import markdown_text
from lsp_server.chat import cards
from lsp_server.chat.chat import Chat
from lsp_server.chat.commands.arguments import options
from lsp_server.chat.transcript import Button, TranscriptEntry
from lsp_server.chat.unsaved import refuse_unsaved

WHAT_A_SWITCH_DOES = "A switch changes your own settings for this project, and asks first if it must reach further."
_REACHES: dict[str, Literal["shared", "everywhere"]] = {"--shared": "shared", "--everywhere": "everywhere"}


async def off(chat: Chat, text: str) -> TranscriptEntry:
    return await _switch(chat, text, on=False)


async def on(chat: Chat, text: str) -> TranscriptEntry:
    return await _switch(chat, text, on=True)


def settings_switch(name: str, agent: str, *, is_on: bool, label_end: str = "") -> Button:
    verb = "off" if is_on else "on"
    return cards.update(f"Switch {verb}{label_end}", f"/{verb} --agent {agent} {name}")


async def _switch(chat: Chat, text: str, *, on: bool) -> TranscriptEntry:
    params = _params(text, on=on)
    shown = await asyncio.to_thread(switch, (await chat.prompt()).project, params)
    if shown.obstacle:
        raise TareError(shown.obstacle)
    if not shown.files:
        return cards.notice(markdown_text(" ".join([f"{shown.title}.", *shown.notes])))
    diff = "".join(f"{line.rstrip()}\n" for file in shown.files for line in file.diff)
    entry = TranscriptEntry(
        cards.new_id(), "tool", status="running", title=shown.title, detail="\n".join(shown.notes), diff=diff
    )
    outcome = replace(entry, status="done", text=markdown_text(f"{shown.title}."))
    if shown.reach != "private" and not await chat.questions.approve(chat.show(entry), "Switch", "Leave it"):
        return chat.show(replace(entry, status="refused", text="Nothing was changed."))
    params = replace(params, agent=shown.agent, reach=shown.reach, write=True, preview=shown.preview)
    project = (await chat.prompt()).project
    refuse_unsaved(project, (file.path for file in shown.files))
    await asyncio.to_thread(switch, project, params)
    await chat.prompt()  # so that the meter follows
    return chat.show(outcome)


def _params(text: str, *, on: bool) -> SwitchParams:
    """Options may stand before the name or after it, as on the command line."""
    _, rest = options(text, flags=_REACHES, valued=("--agent",))
    name = rest.partition(" --")[0]
    without_name = text.strip().removesuffix(rest) + rest.removeprefix(name)
    given, more = options(without_name, flags=_REACHES, valued=("--agent",))
    reaches = [reach for flag, reach in _REACHES.items() if flag in given]
    if not name or more:
        raise TareError("Name one plugin, MCP server, skill, custom agent or tool. /bill lists them.")
    if reaches[1:]:
        raise TareError("Pass --shared or --everywhere, not both.")
    return SwitchParams(name.strip(), on, agent=given.get("--agent") or None, reach=next(iter(reaches), None))
