"""The bill, as every interface gets it. Money is in US dollars at list price."""

from dataclasses import dataclass
from pathlib import Path

from lsp_server.base.wire import Wire
from lsp_server.bill.cache_misses import Cause


@dataclass(frozen=True, slots=True)
class BillRow(Wire):
    name: str  # KIND:NAME, or `system`, `dialogue` or `unexplained`
    tokens: int  # its size, summed over the requests that carried it
    cost: float | None  # None if a model has no list price. That of `dialogue` includes the output
    priced_cost: float  # of the requests whose model has one
    uses: int | None  # None for what is not called
    switchable: bool
    agents: tuple[str, ...]
    on_in: tuple[str, ...]  # the agents in which a switch would turn it off,
    off_in: tuple[str, ...]  # and those in which one has
    command: str | None  # that shows the change which switches it off
    path: Path | None
    assumed: bool  # some conversations do not say what they carried, and are taken to have had today's set-up


@dataclass(frozen=True, slots=True)
class CacheMisses(Wire):
    cause: Cause
    count: int
    cost: float | None  # beyond that of reading the cache. It is part of the rows' cost
    tokens: int
    description: str


@dataclass(frozen=True, slots=True)
class Day(Wire):
    date: str
    requests: int
    tokens: int
    cost: float | None


@dataclass(frozen=True, slots=True)
class Advice(Wire):
    title: str
    reason: str
    command: str
    monthly_tokens: int | None
    monthly_saving: float | None  # at the rate of use that the bill shows
    is_ceiling: bool  # it saves so much at most
    row: str | None = None  # that the command switches off
    agent: str | None = None
    path: Path | None = None  # the file to shorten


@dataclass(frozen=True, slots=True)
class Bill(Wire):
    since: str  # an ISO date
    folder: Path | None  # None: every project
    agents: tuple[str, ...]  # those that made a request
    conversations: int
    requests: int
    input_tokens: int
    cached_tokens: int  # of those
    output_tokens: int
    cost: float | None
    priced_cost: float
    output_cost: float
    advice: tuple[Advice, ...]  # the most worth doing first
    rows: tuple[BillRow, ...]  # the most costly first
    cache_misses: tuple[CacheMisses, ...]
    days: tuple[Day, ...]
    notes: tuple[str, ...]
    complete: bool  # False where something could not be read or counted: the totals are floors, and a note says why
