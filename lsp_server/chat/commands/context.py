"""/context."""

import asyncio
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lsp_server.api.agents import known_agents
from lsp_server.api.context import ContextParams, notes_but_for_missing, usage_report
from lsp_server.api.sessions import last_changed
from lsp_server.base.categories import CategoryId
from lsp_server.base.errors import TareError
from lsp_server.base.wording import listed, short_number, tokens_label
from lsp_server.chat.buttons import PRESSED_CARD
from lsp_server.chat.cards import card_entry, for_a_chat, notice, send, update
from lsp_server.chat.chat import Chat
from lsp_server.chat.commands.arguments import options
from lsp_server.chat.commands.saved import quoted, session_name
from lsp_server.chat.transcript import Button, Card, CardSection, LegendLink, Point, Row, TranscriptEntry
from lsp_server.usage.markdown import to_markdown
from lsp_server.usage.report import Item, Suggestion, UsageReport

_FOLLOW_SECONDS = 1


async def context(chat: Chat, text: str) -> TranscriptEntry:
    given, subject = options(text, flags=("-c", "--follow", "--stop"), valued=("--agent", "--session"))
    if "--stop" in given:
        await chat.stop_following()
        return notice("No conversation is followed now.")
    prompt = await chat.prompt()
    agent, session = given.get("--agent"), given.get("--session")
    if any(subject == known.id for known in known_agents()):
        agent = agent or subject
    else:
        session = session or subject
    if session or given.keys() & {"-c", "--follow"}:
        params = ContextParams(agent=agent, session_id=session_name(session or ""))
        entry, path = _saved_entry(await asyncio.to_thread(usage_report, prompt.project, params))
        if "--follow" in given:
            await chat.stop_following()
            entry = chat.show(replace(entry, id=PRESSED_CARD.get() or entry.id))
            chat.following = asyncio.create_task(_follow(chat, entry, path, agent))
        return entry
    if agent:
        report = await asyncio.to_thread(usage_report, prompt.project, ContextParams(agent=agent))
        return _report_entry(report, f"Context of {report.agent_name}", view=f"/context {agent}")
    report = prompt.report
    if prompt.setup.endpoint is None:
        return _report_entry(report, f"Context of {report.agent_name}", view="/context")
    if chat.history.cached_tokens:
        cached = f"The provider read {tokens_label(chat.history.cached_tokens)} of the last request from its cache."
        report = replace(report, notes=(*report.notes, cached))
    own = {"/compact": send("Preview /compact", "/compact --preview"), "/config": send("Open /config", "/config")}
    return _report_entry(report, "Context of this chat", chat.history.growth, own, view="/context")


def _saved_entry(report: UsageReport) -> tuple[TranscriptEntry, Path]:
    assert report.conversation and report.conversation.path
    path = report.conversation.path
    growth = [Point(turn.number, turn.total) for turn in report.conversation.growth]
    hand_over = send("Hand-over note", f"/compact --session {quoted(path)}")
    title = f"Saved conversation of {report.agent_name or 'an agent'}"
    entry = _report_entry(report, title, growth, {"/compact": hand_over})
    follow = update("Follow live", f"/context --follow --session {quoted(path)}")
    resume = send("Compact and resume in…", f"/resume --session {quoted(path)}")
    return replace(entry, actions=(follow, hand_over, resume)), path


async def _follow(chat: Chat, entry: TranscriptEntry, path: Path, agent: str | None) -> None:
    """Only the first and last state of the card are stored."""

    def measured() -> TranscriptEntry:
        params = ContextParams(agent=agent, session_id=str(path))
        return _saved_entry(usage_report(chat.host.project(chat.journal.folder), params))[0]

    seen, stop = None, (update("Stop following", "/context --stop"),)
    try:
        while True:
            with contextlib.suppress(OSError, TareError):  # the agent may be in the middle of replacing its file
                if (now := last_changed(path)) != seen:
                    entry, seen = replace(await asyncio.to_thread(measured), id=entry.id), now
                    live = entry.card and replace(entry.card, live=True)
                    chat.screen.draw_passing(replace(entry, card=live, actions=stop))
            await asyncio.sleep(_FOLLOW_SECONDS)
    finally:
        chat.show(entry)


def _report_entry(
    report: UsageReport,
    title: str,
    growth: Sequence[Point] = (),
    own_buttons: Mapping[str, Button] | None = None,
    *,
    view: str = "",
) -> TranscriptEntry:
    """`own_buttons` stand for /compact and /config, which mean something else, or nothing, for each kind of report."""
    buttons = dict(own_buttons or {})
    if report.agent:
        for name in ("/memory", "/mcp", "/skills", "/agents"):
            buttons[name] = send(f"Open {name}", f"{name} --agent {report.agent}")

    def advice(suggestion: Suggestion) -> Row:
        saving = f"save ~{short_number(suggestion.saving)}" if suggestion.saving else ""
        actions = (buttons[suggestion.action],) if suggestion.action in buttons else ()
        warning = suggestion.severity == "warning"
        return Row(suggestion.title, for_a_chat(suggestion.advice), saving, warning=warning, actions=actions)

    sections = []
    if report.missing and not report.complete:
        sections.append(CardSection("Not in the total", tuple(_left_out(report, in_place=bool(view))), layout="lead"))
    if report.suggestions:
        sections.append(CardSection("Suggestions", tuple(map(advice, report.suggestions))))
    summary = " ".join(map(for_a_chat, notes_but_for_missing(report)))
    legend = (LegendLink(row.id, buttons[row.command]) for row in report.categories if row.command in buttons)
    card = Card(title, (*sections, *_details(report)), "", report, tuple(growth), summary=summary, legend=tuple(legend))
    return card_entry(card, text=to_markdown(report), view=view)


def _left_out(report: UsageReport, *, in_place: bool) -> Iterator[Row]:
    if servers := [each.what for each in report.missing if each.category_id == CategoryId.MCP_TOOLS]:
        measure = replace(send("Measure", f"/mcp --agent {report.agent} measure"), in_place=in_place)
        yield Row(CategoryId.MCP_TOOLS.label, f"Of {listed(servers, most=4)}.", "unknown", actions=(measure,))
    for each in report.missing:
        if each.category_id != CategoryId.MCP_TOOLS:
            is_for_a_terminal = not each.step or "`tare " in each.step
            detail = "Only a real request shows it." if is_for_a_terminal else f"To measure it, {each.step}."
            yield Row(each.what[:1].upper() + each.what[1:], detail, "unknown")


def _details(report: UsageReport) -> Iterator[CardSection]:
    def row(item: Item) -> Row:
        path = str(item.path) if item.path else None
        return Row(item.name, for_a_chat(item.note), item.label, path, item.line, warning=item.warning)

    for section in report.details:
        for index, group in enumerate(section.groups):
            title = ": ".join(filter(None, [section.category if index else section.title, group.title]))
            yield CardSection(title, tuple(map(row, group.items)))
