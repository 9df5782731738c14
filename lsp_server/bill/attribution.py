"""Adding up ledgers: each request once, and each of its tokens to one source."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lsp_server.bill.cache_misses import Cause, find_miss
from lsp_server.bill.context import Charge, Context
from lsp_server.bill.hand_overs import HandOvers
from lsp_server.bill.pricing import FREE, cost_of_first
from lsp_server.sessions.finding import SessionFile, Unread
from lsp_server.sessions.requests import DIALOGUE, MAIN, Ledger, Request
from lsp_server.sessions.storage import is_a_date
from lsp_server.tokens.prices import Rates, rates_for

_QUARTER_HOUR = 900  # every time zone's days start on one


@dataclass(slots=True)
class Account:
    """Of one agent in one project. Sources have the names that the files give them."""

    charges: dict[str, Charge] = field(default_factory=dict)
    uses: Counter[str] = field(default_factory=Counter)
    assumed: set[str] = field(default_factory=set)  # the sources whose size was taken from today's set-up
    misses: defaultdict[Cause, Charge] = field(default_factory=lambda: defaultdict(Charge))
    periods: defaultdict[int, Charge] = field(default_factory=lambda: defaultdict(Charge))  # by when they start
    output_tokens: int = 0
    output_cost: float = 0
    cached_tokens: int = 0
    conversations: int = 0
    own_requests: int = 0  # not a subagent's
    unpriced_models: set[str] = field(default_factory=set)
    saved_after_breaks: float = 0  # had each conversation been handed over to a new one when its cache had run out,
    saved_when_long: float = 0  # or whenever it had grown long


@dataclass(slots=True)
class Books:
    """What all accounts share."""

    since: float
    billed: set[str] = field(default_factory=set)
    unread: list[Unread] = field(default_factory=list)
    uncounted_replies: int = 0  # that were saved without the provider's count


def enter(
    account: Account,
    books: Books,
    ledger: Ledger,
    opening: Mapping[str, int],
    assumed: Mapping[str, int | None],
    file: SessionFile,
) -> None:
    """`assumed` is what today's set-up holds of the kinds that the file does not record."""
    threads: defaultdict[str, list[Request]] = defaultdict(list)
    for request in ledger.requests:
        threads[request.thread].append(request)
    for thread, requests in threads.items():
        fixed = {source: size or 0 for source, size in {**assumed, **opening}.items() if thread == MAIN}
        context = Context(account.charges, fixed, starts_whole=ledger.starts_whole)
        carried = Counter(_enter_thread(account, books, context, requests, file.modified))
        context.close()
        if thread == MAIN and not file.is_subagent and (count := carried.pop(MAIN, 0)):
            account.conversations += 1
            account.own_requests += count
            account.assumed.update(assumed)
            for source, requests_with_it in {**carried, **dict.fromkeys(fixed, count)}.items():
                account.charges.setdefault(source, Charge()).requests += requests_with_it


def _enter_thread(
    account: Account, books: Books, context: Context, requests: list[Request], modified: float
) -> Mapping[str, int]:
    """How many requests were billed here: in all, under `MAIN`, and since each source first came in."""
    has_cache = any(request.billed.cached or request.billed.written for request in requests)
    lasts_an_hour, count, hand_overs = False, 0, HandOvers()
    arrivals: dict[str, int] = {MAIN: 0}
    for request, added in _with_additions(requests):
        billed = request.billed
        time = request.time if is_a_date(request.time) else modified
        is_due = time >= books.since and request.key not in books.billed
        if is_due:
            if request.key and request.time:  # without a time, nothing shows that two are one
                books.billed.add(request.key)
            for source, uses in request.uses.items():
                account.uses[source] += uses
        if not billed.total:
            if is_due and request.reply:
                books.uncounted_replies += 1
            continue
        listed = rates_for(request.model, billed.total)
        rates, previous = listed or FREE, context.previous
        if request.is_extra_pass or request.is_summary:
            if is_due:
                context.charge_beside(request, rates, is_priced=bool(listed))
                _add_totals(account, request, time, listed)
            continue
        context.advance(request, added)
        for source in added:
            arrivals.setdefault(source, count)
        if is_due:
            count += 1
            context.charge(billed, rates, is_priced=bool(listed))
            _add_totals(account, request, time, listed)
            account.saved_when_long += hand_overs.saving_when_long(request, context.fixed_size, rates)
            miss = previous and has_cache and find_miss(previous, request, rates, lasts_an_hour=lasts_an_hour)
            if miss:
                account.misses[miss.cause].add(Charge(miss.tokens, miss.cost, 0 if listed else miss.tokens, 1))
                if miss.cause == "idle":
                    account.saved_after_breaks += hand_overs.saving_after_break(request, context.fixed_size, miss)
        lasts_an_hour = billed.for_an_hour if billed.written else lasts_an_hour
    return {source: count - before for source, before in arrivals.items()}


def _with_additions(requests: list[Request]) -> Iterator[tuple[Request, Mapping[str, int]]]:
    """What came with a request that was never counted, and its reply, come with the next that was."""
    waiting: Counter[str] = Counter()
    for request in requests:
        if not request.billed.total:
            waiting.update(request.added)
            waiting[DIALOGUE] += request.reply
            yield request, {}
        elif waiting and not (request.is_extra_pass or request.is_summary):
            yield request, waiting + Counter(request.added)
            waiting = Counter()
        else:
            yield request, request.added


def _add_totals(account: Account, request: Request, time: float, rates: Rates | None) -> None:
    billed, period = request.billed, account.periods[int(time - time % _QUARTER_HOUR)]
    period.tokens += billed.total
    if not request.is_extra_pass:
        period.requests += 1
    account.output_tokens += billed.output
    account.cached_tokens += min(billed.cached, billed.total)
    if rates is None:
        period.unpriced_tokens += billed.total
        account.unpriced_models.add(request.model)
    else:
        period.cost += cost_of_first(billed.total, billed, rates) + billed.output * rates.output
        account.output_cost += billed.output * rates.output
