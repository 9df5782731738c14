"""Making entries. A card is also written as Markdown, for clients that draw nothing."""

import re
import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from lsp_server.base.wording import at_least, markdown_text, printable, short_number
from lsp_server.chat.transcript import Button, Card, Meter, Row, Segment, TranscriptEntry
from lsp_server.usage.report import UsageReport

CONNECT = Button("Connect a model", "connect")
_WARNING_PERCENT = 80
# The core words its advice for a terminal, and the panel's user may have no `tare` there.
_IN_A_CHAT = {
    r"`tare mcp`": "/mcp measure",
    r"`tare (sessions|context|bill|resume|compare|(?:off|on|fix) [\w .:-]+)`": r"/\1",
    r" \(to measure that, run `tare verify[\w -]*`\)": "",
}


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def send(label: str, command: str, *, primary: bool = False, confirm: str | None = None) -> Button:
    return Button(label, "send", command, primary, confirm)


def update(label: str, command: str, *, primary: bool = False, confirm: str | None = None) -> Button:
    """A button whose command changes the entry that it stands on."""
    return replace(send(label, command, primary=primary, confirm=confirm), in_place=True)


def not_sent(line: TranscriptEntry) -> TranscriptEntry:
    return replace(line, status="stopped", actions=(Button("Edit", "fill", line.text),))


def for_a_chat(advice: str) -> str:
    for pattern, words in _IN_A_CHAT.items():
        advice = re.sub(pattern, words, advice)
    return advice


def notice(text: str, *actions: Button) -> TranscriptEntry:
    return TranscriptEntry(new_id(), "notice", text, actions=actions)


def failure(error: Exception, *actions: Button) -> TranscriptEntry:
    return TranscriptEntry(new_id(), "error", markdown_text(for_a_chat(cause_of(error))), "failed", actions=actions)


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'} cannot be used: {error.strerror.lower()}."
    return str(error)


def card_entry(card: Card, *actions: Button, text: str = "", view: str = "") -> TranscriptEntry:
    return TranscriptEntry(new_id(), "command", text or _markdown(card, actions), card=card, actions=actions, view=view)


def code(text: str) -> str:
    """Users' text as one code span."""
    line = printable(text).replace("\n", " ")
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def meter(subject: str, report: UsageReport, cached_tokens: int | None) -> Meter:
    level: Literal["normal", "warning", "full"] = "normal"
    limit = report.compacts_at or report.window
    if report.total >= limit:
        level = "full"
    elif 100 * report.total >= _WARNING_PERCENT * limit:
        level = "warning"
    used = (row for row in report.categories if row.kind == "used")
    label = f"{short_number(report.total)}/{short_number(report.window)} tokens ({report.percent}%)"
    if report.window_assumed:
        label += ", window assumed"
    return Meter(
        subject=subject,
        label=at_least(label, complete=report.complete),
        total=report.total,
        window=report.window,
        percent=report.percent,
        level=level,
        segments=tuple(Segment(row.name, row.tokens, row.color) for row in used if row.tokens),
        compact_at=report.compacts_at,
        cached_tokens=cached_tokens,
        window_assumed=report.window_assumed,
    )


def _markdown(card: Card, actions: Iterable[Button]) -> str:
    blocks = [f"## {markdown_text(card.title)}", markdown_text(card.summary)]
    for section in card.sections:
        if section.title:
            blocks.append(f"### {markdown_text(section.title)}")
        rows = (row for row in section.rows if row.share or section.layout != "plot")
        blocks += ["\n".join(map(_row, rows)), markdown_text(section.note)]
    return "\n\n".join(filter(None, [*blocks, card.body, card.footnotes, _commands(actions)]))


def _row(row: Row) -> str:
    head = f"- **{markdown_text(row.label)}**"
    if row.figure:
        head += f": {markdown_text(row.figure)}"
    return " · ".join(filter(None, [head, markdown_text(row.detail), _commands(row.actions)]))


def _commands(actions: Iterable[Button]) -> str:
    typed = (action for action in actions if action.kind in ("send", "fill", "open"))
    return " · ".join(f"{markdown_text(action.label)}: {code(action.value.strip())}" for action in typed)
