"""/bill and /unused."""

import asyncio
import functools
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from lsp_server.api import bill as api
from lsp_server.api.agents import known_agents
from lsp_server.api.switch_states import switch_states
from lsp_server.api.unused import UnusedParams, unused_report
from lsp_server.base.errors import TareError
from lsp_server.base.items import ItemId, ItemKind
from lsp_server.base.wording import markdown_list, markdown_text, plural, tokens_label
from lsp_server.bill import wording
from lsp_server.bill.report import Advice, Bill, BillRow
from lsp_server.bill.unused import AgentUnused, UnusedKind
from lsp_server.chat.cards import card_entry, notice, send, update
from lsp_server.chat.chat import Chat
from lsp_server.chat.commands.arguments import options
from lsp_server.chat.commands.settings_switches import WHAT_A_SWITCH_DOES, settings_switch
from lsp_server.chat.transcript import Button, Card, CardSection, Row, TranscriptEntry

States = Callable[[str], dict[str, bool]]  # of an agent's switches
_ITEM_KINDS: dict[UnusedKind, ItemKind] = {
    "plugin": "plugin",
    "MCP server": "mcp",
    "skill": "skill",
    "custom agent": "agent",
}


async def bill(chat: Chat, text: str) -> TranscriptEntry:
    given, rest = options(text, flags=("--all", "--detail"), valued=("--agent", "--since"))
    if rest:
        raise TareError("/bill takes --all, --since DATE or 30d, and --agent A.")
    params = api.BillParams(agent=given.get("--agent"), since=given.get("--since"), all="--all" in given)
    project = (await chat.prompt()).project
    found = await asyncio.to_thread(api.bill, project, params)
    if not found.requests and not found.complete:
        return notice(markdown_text(wording.headline(found)))
    if not found.requests:
        wider = [send("Go back a year", "/bill --since 365d")] if not params.since else []
        if not params.all:
            wider.append(send("Every project", "/bill --all"))
        return notice(f"No request is saved for {wording.scope(found)}.", *wider)
    # The rows of every project's bill are not this project's to switch.
    states: States = (lambda _: {}) if params.all else functools.cache(functools.partial(switch_states, project))
    return card_entry(await asyncio.to_thread(_bill_card, found, states), view=f"/bill {text}".strip())


def _bill_card(found: Bill, states: States) -> Card:
    misses = (
        Row(each.description.capitalize(), plural(each.count, "time"), wording.dollars(each.cost))
        for each in found.cache_misses
    )
    sources = tuple(_source_row(row, found, states) for row in found.rows)
    switch_note = WHAT_A_SWITCH_DOES if any(row.actions for row in sources) else ""
    sections = (
        CardSection("By day", tuple(_day_rows(found)), layout="plot"),
        CardSection("Most worth doing", tuple(_advice_row(advice, found, states) for advice in found.advice)),
        CardSection("By source", sources, switch_note),
        *(_switched_off(agent, states(agent), sources) for agent in found.agents),
        CardSection("Cache misses", tuple(misses), "What was paid again. It is part of the sources' cost."),
    )
    notes = markdown_list(found.notes)
    shown = tuple(section for section in sections if section.rows)
    return Card(wording.headline(found), shown, summary=wording.totals(found), footnotes=notes)


def _switched_off(agent: str, states: dict[str, bool], shown: Sequence[Row]) -> CardSection:
    """A row may leave the bill once it is off, and its switch must stay within reach."""
    offered = {button.value for row in shown for button in row.actions}
    buttons = {name: settings_switch(name, agent, is_on=False) for name, is_on in states.items() if not is_on}
    rows = (
        Row(name, figure="off", dimmed=True, actions=(button,))
        for name, button in buttons.items()
        if button.value not in offered and not name.startswith("tool:")
    )
    return CardSection(f"Switched off in {_name_of(agent)}", tuple(rows))


def _name_of(agent_id: str) -> str:
    return next(agent.name for agent in known_agents() if agent.id == agent_id)


def _advice_row(advice: Advice, bill: Bill, states: States) -> Row:
    actions: tuple[Button, ...] = ()
    if advice.row and advice.agent:
        if advice.row in states(advice.agent):
            actions = (settings_switch(advice.row, advice.agent, is_on=states(advice.agent)[advice.row]),)
    elif advice.path and bill.folder:
        actions = (update("Show the change", "/" + advice.command.removeprefix("tare ")),)
    elif advice.path:
        actions = (Button("Open the file", "open", str(advice.path)),)
    elif bill.folder:
        actions = (send("Compact and resume…", "/resume"),)
    return Row(advice.title, advice.reason, wording.saving(advice), actions=actions)


def _source_row(row: BillRow, bill: Bill, states: States) -> Row:
    switches = {agent: states(agent)[row.name] for agent in row.agents if row.name in states(agent)}
    actions = (
        settings_switch(row.name, agent, is_on=is_on, label_end=f" in {_name_of(agent)}" if bill.agents[1:] else "")
        for agent, is_on in switches.items()
    )
    is_off = bool(switches) and not any(switches.values())
    details = [tokens_label(row.tokens)]
    if row.uses is not None:
        details.append(plural(row.uses, "use"))
    if is_off:
        details.append("off now")
    return Row(
        row.name,
        " · ".join(filter(None, [*details, wording.MEANINGS.get(row.name)])),
        wording.dollars(row.cost, row.priced_cost),
        str(row.path) if row.path else None,
        share=wording.share_of(row, bill),
        dimmed=is_off,
        actions=tuple(actions),
    )


def _day_rows(bill: Bill) -> Iterator[Row]:
    """Idle days too, so that the plot's axis is time. It shows money, or tokens where some money is unknown."""
    days = {date.fromisoformat(day.date): day for day in bill.days}
    is_priced = all(day.cost for day in bill.days)
    sizes = {when: (day.cost or 0) if is_priced else day.tokens for when, day in days.items()}
    first, most = min(days), max(sizes.values()) or 1
    for when in (first + timedelta(number) for number in range((max(days) - first).days + 1)):
        if day := days.get(when):
            figure = wording.dollars(day.cost) if is_priced else tokens_label(day.tokens)
            yield Row(day.date, plural(day.requests, "request"), figure, share=sizes[when] / most)
        else:
            yield Row(when.isoformat(), figure="no requests", share=0)


async def unused(chat: Chat, _: str) -> TranscriptEntry:
    project = (await chat.prompt()).project
    found = (await asyncio.to_thread(unused_report, project, UnusedParams())).agents
    if not found:
        return notice("No agent has saved a conversation of this project, so nothing is known to be unused.")
    sections = []
    for each in found:
        states = await asyncio.to_thread(switch_states, project, each.agent)
        rows = tuple(_unused_rows(each, states))
        sections.append(CardSection(each.agent_name, rows, each.basis))
        if (off := _switched_off(each.agent, states, rows)).rows:
            sections.append(off)
    summary = "\n".join(f"{each.agent_name}: {each.headline}" for each in found)
    card = Card("Paid for, never used", tuple(sections), summary=summary, footnotes=WHAT_A_SWITCH_DOES)
    return card_entry(card, view="/unused")


def _unused_rows(unused: AgentUnused, states: dict[str, bool]) -> Iterator[Row]:
    for item in unused.items:
        name, actions = str(ItemId(_ITEM_KINDS[item.kind], item.name)), []
        if name in states:
            actions.append(settings_switch(name, unused.agent, is_on=states[name]))
        if item.tokens is None and item.kind == "MCP server":
            actions.append(update("Measure", f"/mcp --agent {unused.agent} measure {item.name}"))
        paid = "" if item.dollars is None else f"{wording.dollars(item.dollars)} so far"
        size = "not measured" if item.tokens is None else f"{tokens_label(item.tokens)} a request"
        yield Row(name, paid, size, str(item.path), actions=tuple(actions))
