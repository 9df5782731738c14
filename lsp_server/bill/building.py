"""One bill from the statements of several agents and projects."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from lsp_server.base.wording import listed, plural
from lsp_server.bill.advice import advice_for, off_command
from lsp_server.bill.attribution import Books
from lsp_server.bill.cache_misses import CAUSES, Cause
from lsp_server.bill.context import Charge
from lsp_server.bill.report import Bill, BillRow, CacheMisses, Day
from lsp_server.bill.statement import Line, Statement
from lsp_server.sessions.finding import left_out

_DIGITS = 9  # of a dollar: beyond them is the noise of sums


def build_bill(statements: Sequence[Statement], books: Books, folder: Path | None) -> Bill:
    accounts, total = [statement.account for statement in statements], Charge()
    days: defaultdict[date, Charge] = defaultdict(Charge)
    misses: defaultdict[Cause, Charge] = defaultdict(Charge)
    for account in accounts:
        for period, charge in account.periods.items():
            days[date.fromtimestamp(period)].add(charge)
            total.add(charge)
        for cause, charge in account.misses.items():
            misses[cause].add(charge)
    rows = sorted(_rows(statements), key=lambda row: (-row.priced_cost, -row.tokens, row.name))
    gaps = _gaps(books)
    return Bill(
        since=date.fromtimestamp(books.since).isoformat(),
        folder=folder,
        agents=tuple(dict.fromkeys(statement.set_up.agent.id for statement in statements)),
        conversations=sum(account.conversations for account in accounts),
        requests=total.requests,
        input_tokens=total.tokens,
        cached_tokens=sum(account.cached_tokens for account in accounts),
        output_tokens=sum(account.output_tokens for account in accounts),
        cost=cost_of(total),
        priced_cost=round(total.cost, _DIGITS),
        output_cost=round(sum(account.output_cost for account in accounts), _DIGITS),
        advice=advice_for(statements, _months(books.since, list(days)), name_folders=folder is None),
        rows=tuple(rows),
        cache_misses=tuple(
            CacheMisses(cause, charge.requests, cost_of(charge), charge.tokens, CAUSES[cause])
            for cause, charge in sorted(misses.items(), key=lambda pair: (-pair[1].cost, -pair[1].tokens))
        ),
        days=tuple(Day(str(day), each.requests, each.tokens, cost_of(each)) for day, each in sorted(days.items())),
        notes=(*gaps, *_notes(statements, rows)),
        complete=not gaps,
    )


def cost_of(charge: Charge) -> float | None:
    return None if charge.unpriced_tokens else round(charge.cost, _DIGITS)


def _months(since: float, days: list[date]) -> float:
    """The time asked for. Past a month, only as much of it as the history spans, so a short burst is not scaled up."""
    asked = max(1 / 30, round((time.time() - since) / 86_400) / 30)
    spanned = ((max(days) - min(days)).days + 1) / 30 if days else 0
    return min(asked, max(1, spanned))


def _rows(statements: Sequence[Statement]) -> Iterator[BillRow]:
    by_name: defaultdict[str, list[tuple[Statement, Line]]] = defaultdict(list)
    for statement in statements:
        for name, line in statement.lines.items():
            by_name[name].append((statement, line))
    for name, found in by_name.items():
        charge, lines = Charge(), [line for _, line in found]
        for line in lines:
            charge.add(line.charge)
        if not charge.tokens and not round(charge.cost, _DIGITS):
            continue
        command = next(filter(None, (off_command(statement, name) for statement, _ in found)), None)
        yield BillRow(
            name=name,
            tokens=charge.tokens,
            cost=cost_of(charge),
            priced_cost=round(charge.cost, _DIGITS),
            uses=None if lines[0].uses is None else sum(line.uses or 0 for line in lines),
            switchable=command is not None,
            agents=tuple(dict.fromkeys(statement.set_up.agent.id for statement, _ in found)),
            on_in=tuple(dict.fromkeys(s.set_up.agent.id for s, _ in found if off_command(s, name))),
            off_in=tuple(dict.fromkeys(s.set_up.agent.id for s, _ in found if name in s.set_up.switched_off)),
            command=command,
            path=next((line.path for line in lines if line.path), None),
            assumed=any(line.assumed for line in lines),
        )


def _gaps(books: Books) -> list[str]:
    """What was paid for, or may have been, and is not in the totals."""
    gaps = list(left_out(books.unread, books.since))
    if books.uncounted_replies:
        gaps.append(f"Left out {plural(books.uncounted_replies, 'request')} that the agent saved no usable count of.")
    return gaps


def _notes(statements: Sequence[Statement], rows: Sequence[BillRow]) -> Iterator[str]:
    if not statements:
        return
    yield "Money is at the API's list price. A subscription is not billed this way."
    if models := sorted({model or "an unnamed model" for s in statements for model in s.account.unpriced_models}):
        yield f"No list price is known for {listed(models, most=4)}: tokens are counted, money is not."
    if any(row.assumed for row in rows):
        yield "Where a conversation does not say what it carried, today's set-up is assumed."
