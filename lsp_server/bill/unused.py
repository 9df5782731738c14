"""Paid for, never used: the bill's rows of plugins, MCP servers, skills and custom agents that have no uses."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed, plural, short_number

if TYPE_CHECKING:
    from lsp_server.bill.statement import Line, Statement

UnusedKind = Literal["plugin", "MCP server", "skill", "custom agent"]
_KINDS: dict[str, UnusedKind] = {"plugin": "plugin", "mcp": "MCP server", "skill": "skill", "agent": "custom agent"}


@dataclass(frozen=True, slots=True)
class UnusedItem(Wire):
    kind: UnusedKind
    name: str
    path: Path  # its own file, or the settings that name the server
    tokens: int | None  # on every request; None for a server that is not measured
    requests: int  # that carried it
    total_tokens: int | None
    dollars: float | None  # None where its size, or a model's list price, is unknown
    assumed: bool  # some conversations do not say what they carried, and are taken to have had today's set-up
    switch: str  # how to turn it off
    summary: str  # "Never called in 412 requests: 57k tokens, about $0.03."


@dataclass(frozen=True, slots=True)
class AgentUnused(Wire):
    agent: str
    agent_name: str
    conversations: int
    requests: int
    items: tuple[UnusedItem, ...]  # the most costly first
    headline: str  # "3 skills and 1 MCP server were never called: 1.2m tokens, about $0.84."
    basis: str  # how much history it rests on, and how it is priced


@dataclass(frozen=True, slots=True)
class UnusedReport(Wire):
    agents: tuple[AgentUnused, ...]  # those that have history here


def find_unused(statement: "Statement", *, is_whole: bool) -> AgentUnused:
    """A call by a subagent counts as use. `is_whole` is False where older conversations are left out."""
    found = (_item(statement, name, line, line.path) for name, line in statement.never_used() if line.path)
    items = sorted(found, key=lambda item: (-(item.total_tokens or 0), item.name))
    return AgentUnused(
        agent=statement.set_up.agent.id,
        agent_name=statement.set_up.agent.name,
        conversations=statement.account.conversations,
        requests=statement.account.own_requests,
        items=tuple(items),
        headline=_headline(items),
        basis=_basis(statement, is_whole, any(item.assumed for item in items)),
    )


def _item(statement: "Statement", row: str, line: "Line", path: Path) -> UnusedItem:
    kind, _, name = row.partition(":")
    board, charge = statement.set_up.board, line.charge
    total = charge.tokens or None
    dollars = charge.cost if total and not charge.unpriced_tokens else None
    cost = "its size is unknown until `tare mcp` measures it" if total is None else _cost(total, dollars)
    is_sized = line.size is not None and kind != "plugin"  # what a plugin's hooks print is known only from history
    return UnusedItem(
        kind=_KINDS[kind],
        name=name,
        path=path,
        tokens=line.size if is_sized else total and total // charge.requests,
        requests=charge.requests,
        total_tokens=total,
        dollars=dollars,
        assumed=line.assumed,
        switch=board.advice(statement.set_up.items[row]) if board else "",
        summary=f"Never called in {plural(charge.requests, 'request')}: {cost}.",
    )


def _cost(tokens: int, dollars: float | None) -> str:
    size = f"{short_number(tokens)} tokens"
    if dollars is None:
        return size
    return f"{size}, under $0.01" if dollars < 0.01 else f"{size}, about ${dollars:,.2f}"


def _headline(items: list[UnusedItem]) -> str:
    if not items:
        return "Every plugin, MCP server, skill and custom agent that was carried has been called."
    counts = Counter(item.kind for item in items)
    things = f"{listed(plural(count, kind) for kind, count in counts.items())} {'were' if items[1:] else 'was'}"
    sized = [item for item in items if item.total_tokens is not None]
    if not sized:
        return f"{things} never called."
    priced = [item.dollars for item in sized if item.dollars is not None]
    cost = _cost(sum(item.total_tokens or 0 for item in sized), sum(priced) if len(priced) == len(sized) else None)
    return f"{things} never called: {cost if len(sized) == len(items) else f'at least {cost}'}."


def _basis(statement: "Statement", is_whole: bool, assumed: bool) -> str:
    account = statement.account
    first, last = (date.fromtimestamp(end(account.periods)) for end in (min, max))
    span = f"{first} to {last}" if first != last else str(first)
    basis = (
        f"Rests on {'' if is_whole else 'the latest '}{plural(account.conversations, 'saved conversation')} of this "
        f"project ({plural(account.own_requests, 'request')}, {span}), at list price, with caching."
    )
    if assumed:
        basis += " Where a conversation does not say what it carried, today's set-up is assumed."
    return basis
