"""The bill in words, the same in a terminal, in Markdown and on a card."""

from collections.abc import Iterator

from lsp_server.base.wording import (
    at_least,
    listed,
    markdown_list,
    markdown_table,
    markdown_text,
    percent,
    plural,
    short_number,
    tokens_label,
)
from lsp_server.bill.report import Advice, Bill, BillRow

MEANINGS = {
    "system": "the agent's own prompt, and any tools and set-up that it does not save",
    "dialogue": "your messages and the model's replies, with the cost of writing them",
    "unexplained": "growth that no saved text accounts for",
}
_KINDS = {
    "results": "Tool output",
    "dialogue": "Dialogue",
    "system": "The agent's own prompt and tools",
    "tool": "The agent's own prompt and tools",
    "unexplained": "Unexplained",
}


def dollars(cost: float | None, priced: float = 0) -> str:
    """`priced` is what the models with a list price cost."""
    if cost is None:
        return f"≥ {dollars(priced)}" if priced >= 0.01 else "unknown"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def scope(bill: Bill) -> str:
    return f"{'this project' if bill.folder else 'every project'} since {bill.since}"


def headline(bill: Bill) -> str:
    if not bill.requests and not bill.complete:
        return " ".join((f"No request could be counted for {scope(bill)}.", *bill.notes))
    if not bill.requests:
        wider = "--all covers every project, and --since" if bill.folder else "--since"
        return f"No request is saved for {scope(bill)}. {wider} goes further back."
    cost = dollars(bill.cost if bill.complete else None, bill.priced_cost)
    return f"{'An unknown cost' if cost == 'unknown' else cost} for {scope(bill)}"


def totals(bill: Bill) -> str:
    return (
        f"{at_least(plural(bill.requests, 'request'), complete=bill.complete)} "
        f"in {plural(bill.conversations, 'conversation')}: "
        f"{short_number(bill.input_tokens)} tokens in, {percent(bill.cached_tokens, bill.input_tokens)} of them from "
        f"the cache, and {short_number(bill.output_tokens)} out."
    )


def saving(advice: Advice) -> str:
    amount = dollars(advice.monthly_saving)
    if advice.monthly_saving is None:
        amount = f"{short_number(advice.monthly_tokens or 0)} tokens"
    return f"{'up to ' if advice.is_ceiling else ''}{amount} a month"


def recent_use(row: BillRow) -> str:
    """Of a bill for the last 30 days."""
    cost = dollars(row.cost, row.priced_cost)
    paid = tokens_label(row.tokens) if cost == "unknown" else cost
    return f"{paid} in 30 days" if row.uses is None else f"{paid} and {plural(row.uses, 'use')} in 30 days"


def share_of(row: BillRow, bill: Bill) -> float:
    """Of the money, or of the tokens where some money is unknown."""
    return row.priced_cost / bill.cost if bill.cost else row.tokens / bill.input_tokens


def shares(bill: Bill) -> str:
    """Where it went, in one line."""
    kinds: dict[str, float] = {}
    for row in bill.rows:
        kind = _KINDS.get(row.name.partition(":")[0], "Your set-up")
        kinds[kind] = kinds.get(kind, 0) + share_of(row, bill)
    largest = sorted(kinds.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{kind.lower()} {percent(round(share * 10**6), 10**6)}" for kind, share in largest).capitalize()


def remarks(bill: Bill) -> Iterator[str]:
    """What was wasted, and is in no piece of advice."""
    if misses := bill.cache_misses:
        costs = [each.cost for each in misses]
        cost = dollars(None if None in costs else sum(filter(None, costs)), sum(filter(None, costs)))
        count = sum(each.count for each in misses)
        extra = "" if cost == "unknown" else f", at an extra {cost}"
        yield f"The cache was missed {plural(count, 'time')}{extra}. The costliest cause: {misses[0].description}."
    idle = (row for row in bill.rows if row.uses == 0 and row.name.startswith(("plugin:", "mcp:")))
    if names := [row.name for row in idle if not (row.on_in or row.off_in)]:
        yield f"Never called, and in no settings that Tare can change: {listed(names, most=3)}."


def row_cells(bill: Bill) -> list[list[str]]:
    """With a head, as `markdown_table` takes it."""
    cells = [["Source", "Tokens:", "Cost:", "Share:", "Uses:"]]
    for row in bill.rows:
        share, uses = percent(round(share_of(row, bill) * 10**6), 10**6), "" if row.uses is None else f"{row.uses:,}"
        cells.append([row.name, short_number(row.tokens), dollars(row.cost, row.priced_cost), share, uses])
    return cells


def miss_cells(bill: Bill) -> list[list[str]]:
    rows = ([m.description, short_number(m.tokens), dollars(m.cost), f"{m.count:,}"] for m in bill.cache_misses)
    return [["Cache misses", "Tokens:", "Extra cost:", "Times:"], *rows]


def day_cells(bill: Bill) -> list[list[str]]:
    rows = ([day.date, short_number(day.tokens), dollars(day.cost), f"{day.requests:,}"] for day in bill.days)
    return [["Day", "Tokens:", "Cost:", "Requests:"], *rows]


def legend(bill: Bill) -> list[str]:
    return [f"{row.name}: {MEANINGS[row.name]}." for row in bill.rows if row.name in MEANINGS]


def to_markdown(bill: Bill) -> str:
    if not bill.requests:
        return f"{markdown_text(headline(bill))}\n"
    blocks = [f"## {headline(bill)}", f"{totals(bill)} {shares(bill)}.", *map(markdown_text, remarks(bill))]
    steps = (
        f"{place}. **{markdown_text(each.title)}**: {saving(each)}. {markdown_text(each.reason)} "
        f"{markdown_text(each.command) if '`' in each.command else f'`{each.command}`'}"
        for place, each in enumerate(bill.advice, 1)
    )
    blocks.append("\n".join(steps))
    tables = (row_cells(bill), miss_cells(bill), day_cells(bill))
    blocks += (markdown_table(head, rows).rstrip() for head, *rows in tables if rows)
    blocks.append(markdown_list((*legend(bill), *bill.notes)))
    return "\n\n".join(filter(None, blocks)) + "\n"
