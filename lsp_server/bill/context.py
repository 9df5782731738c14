"""What one context holds from request to request, by source. Its sizes always add up to the provider's count."""

import functools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from lsp_server.bill.pricing import cost_of_first
from lsp_server.sessions.billed import Billed
from lsp_server.sessions.requests import BYTES_A_TOKEN, DIALOGUE, SYSTEM, UNEXPLAINED, Request
from lsp_server.tokens.models import find_model
from lsp_server.tokens.prices import Rates

# Text may take so much more than its bytes suggest. Growth beyond that is not put down to it.
_DENSEST, _FRAME_TOKENS = 1.6, 20
# In o200k_base tokens. Of a file that may start in mid-conversation, no more than this is taken for fixed cost.
_LARGE_FIXED_COST = 30_000


@dataclass(slots=True)
class Charge:
    tokens: int = 0
    cost: float = 0  # of the requests whose model has a price
    unpriced_tokens: int = 0
    requests: int = 0  # that carried it, and were not a subagent's

    def add(self, other: "Charge") -> None:
        self.tokens += other.tokens
        self.cost += other.cost
        self.unpriced_tokens += other.unpriced_tokens
        self.requests += other.requests


class Zone:
    """A stretch of the request whose tokens share one price. The work is by change, not by source and request."""

    def __init__(self, charges: dict[str, Charge]) -> None:
        self.sizes: dict[str, int] = {}
        self.size = 0
        self._charges = charges
        self._requests, self._rate, self._unpriced = 0, 0.0, 0  # summed over the requests so far

    def carry(self, cost: float, *, is_priced: bool) -> None:
        self._requests += 1
        if not is_priced:
            self._unpriced += 1
        if self.size:
            self._rate += cost / self.size

    def add(self, source: str, tokens: int) -> None:
        """It is let off the requests so far. Taking it out again, with `tokens` below 0, charges for all of them."""
        self.sizes[source] = self.sizes.get(source, 0) + tokens
        self.size += tokens
        charge = self._charges.get(source) or self._charges.setdefault(source, Charge())
        charge.tokens -= tokens * self._requests
        charge.cost -= tokens * self._rate
        charge.unpriced_tokens -= tokens * self._unpriced

    def resize(self, size: int) -> None:
        if size != self.size:
            for source, tokens in shared_out(size, self.sizes).items():
                self.add(source, tokens - self.sizes[source])
            self.sizes = {source: tokens for source, tokens in self.sizes.items() if tokens}


class Context:
    def __init__(self, charges: dict[str, Charge], fixed: Mapping[str, int], *, starts_whole: bool) -> None:
        """`fixed` is what the first request is known to have held, in tokens."""
        # In the order of a request: the agent's prompt and tools, the user's set-up, earlier messages, new ones.
        self._zones = self._head, self._set_up, self._earlier, self._new = [Zone(charges) for _ in range(4)]
        self._charges, self._fixed, self._starts_whole = charges, fixed, starts_whole
        self._thought_this_turn = 0
        self.previous: Request | None = None

    @property
    def fixed_size(self) -> int:
        return self._head.size + self._set_up.size

    def advance(self, request: Request, added: Mapping[str, int]) -> None:
        """`added` is the bytes that have come in since the last request that was counted."""
        scale = _tokenizer_scale(request.model)
        arrived = {source: max(1, round(size * scale / BYTES_A_TOKEN)) for source, size in added.items() if size}
        for source, tokens in self._new.sizes.items():
            self._earlier.add(source, tokens)
        self._new.resize(0)
        if self.previous is None:
            self._open(request, arrived)
        else:
            if (change := scale / _tokenizer_scale(self.previous.model)) != 1:
                for zone in self._zones:
                    zone.resize(round(zone.size * change))
            self._grow(self.previous, request, arrived)
        self.previous = request

    def charge(self, billed: Billed, rates: Rates, *, is_priced: bool) -> None:
        end, paid = 0, 0.0
        for zone in self._zones:
            end += zone.size
            cost = cost_of_first(end, billed, rates)
            zone.carry(cost - paid, is_priced=is_priced)
            paid = cost

    def charge_beside(self, request: Request, rates: Rates, *, is_priced: bool) -> None:
        """For a request that leaves the context as it is. One more pass is taken to hold the same sources."""
        beside, sizes = Context(self._charges, {}, starts_whole=True), Counter[str]()
        for zone in () if request.is_summary else self._zones:
            sizes.update(zone.sizes)
        for source, tokens in shared_out(request.billed.total, +sizes or {DIALOGUE: 1}).items():
            beside._earlier.add(source, tokens)
        beside.charge(request.billed, rates, is_priced=is_priced)
        beside.close()

    def close(self) -> None:
        for zone in self._zones:
            zone.resize(0)

    def _open(self, request: Request, arrived: dict[str, int]) -> None:
        known, total = {**arrived, **self._fixed}, request.billed.total
        if sum(known.values()) > total:
            known = shared_out(total, known)
        for source, tokens in known.items():
            if source == DIALOGUE or source.startswith("results:"):
                self._new.add(source, tokens)
            else:
                (self._head if source == SYSTEM or source.startswith("tool:") else self._set_up).add(source, tokens)
        rest = total - sum(known.values())
        most = max(0, round(_LARGE_FIXED_COST * _tokenizer_scale(request.model)) - self._head.size)
        own = rest if self._starts_whole else min(rest, most)
        self._head.add(SYSTEM, own)  # what a first request holds beyond its messages is fixed cost
        self._earlier.add(UNEXPLAINED, rest - own)

    def _grow(self, previous: Request, request: Request, arrived: dict[str, int]) -> None:
        reply, total = 0, request.billed.total
        if request.follows_compaction:
            self._earlier.resize(0)
            self._thought_this_turn = 0
            for source in [source for source in self._set_up.sizes if source.startswith("hook:")]:
                self._set_up.add(source, -self._set_up.sizes[source])
        else:
            reply = max(
                previous.billed.output, round(previous.reply * _tokenizer_scale(previous.model) / BYTES_A_TOKEN)
            )
        expected = reply + sum(arrived.values())
        if request.follows_prompt:  # some models lose their thinking when the user speaks
            shortfall = self.fixed_size + self._earlier.size + expected - total
            lost = min(shortfall, self._thought_this_turn, self._earlier.sizes.get(DIALOGUE, 0))
            self._earlier.add(DIALOGUE, -max(0, lost))
            self._thought_this_turn = 0
        elif previous.thinks:
            self._thought_this_turn += reply
        growth = total - self.fixed_size - self._earlier.size
        if growth < 0:  # a rewind, or the agent cleared old results: the file does not say what went
            growth = min(expected, max(0, total - self.fixed_size))
            self._earlier.resize(max(0, total - self.fixed_size - growth))
            self._head.resize(max(0, min(self._head.size, total - self._set_up.size)))
            self._set_up.resize(min(self._set_up.size, total))
        explained = min(growth, round(expected * _DENSEST) + _FRAME_TOKENS)
        counted = 0
        if arrived and reply == previous.billed.output < explained:  # the provider's own count needs no scaling
            counted = reply
        else:
            arrived[DIALOGUE] = arrived.get(DIALOGUE, 0) + max(1, reply)
        for source, tokens in shared_out(explained - counted, arrived).items():
            self._new.add(source, tokens)
        if counted:
            self._new.add(DIALOGUE, counted)
        if growth > explained:
            self._new.add(UNEXPLAINED, growth - explained)


def shared_out(total: int, weights: Mapping[str, int]) -> dict[str, int]:
    """Whole shares that add up to `total`."""
    shares, left = {}, sum(weights.values())
    for source, weight in weights.items():
        shares[source] = share = total * weight // left if left else 0
        total, left = total - share, left - weight
    return shares


@functools.lru_cache(maxsize=256)
def _tokenizer_scale(model: str) -> float:
    return find_model(model, window=1).from_o200k(1000) / 1000
