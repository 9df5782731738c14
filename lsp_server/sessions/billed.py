"""A provider's count of one request."""

import re
from typing import Any, NamedTuple

_TOO_MANY = 10**9
_COUNT = re.compile(r"([0-9]{1,9})(?:\.0)?")  # some proxies send 1200.0 or "1200"


class WrongCount(ValueError):
    """With one part of a request's count unknown, the others would pass for all of it."""


class Billed(NamedTuple):
    """One request, as its provider counted it."""

    total: int = 0
    cached: int = 0
    written: int = 0  # to the cache
    for_an_hour: bool = False  # which costs more than the usual five minutes
    output: int = 0  # of the reply, thinking included

    @classmethod
    def of(cls, usage: Any) -> "Billed":
        """From the usage object of Anthropic, OpenAI, Codex or Gemini CLI. All 0 where there is no sound one."""
        try:
            return cls._of(usage)
        except WrongCount:
            return cls()

    @classmethod
    def _of(cls, usage: Any) -> "Billed":
        # Anthropic's input leaves out what the cache served. Everyone else's holds it.
        cached, written = count_in(usage, "cache_read_input_tokens"), count_in(usage, "cache_creation_input_tokens")
        return cls(
            count_in(usage, "input_tokens", "prompt_tokens", "input") + cached + written,
            cached or count_in(usage, "cached_input_tokens", "cached"),
            written or count_in(usage, "cache_write_input_tokens"),
            bool(written and count_in(usage.get("cache_creation"), "ephemeral_1h_input_tokens")),
            count_in(usage, "output_tokens", "completion_tokens"),
        )

    @classmethod
    def of_context(cls, usage: Any) -> "Billed":
        """What the window held. A request that went over it several times is billed for the sum of those passes."""
        passes = usage.get("iterations") if isinstance(usage, dict) else None
        if isinstance(passes, list):
            for each in reversed(passes):  # an advisor or a compaction has a context of its own
                if isinstance(each, dict) and each.get("type") in (None, "message") and cls.of(each).total:
                    return cls.of(each)
        return cls.of(usage)


def count_in(owner: Any, *keys: str) -> int:
    """The first of these that is given and not 0, or 0. Raises `WrongCount` for what is no number of tokens."""
    for key in keys if isinstance(owner, dict) else ():
        if given := owner.get(key):
            if type(given) is int and 0 < given < _TOO_MANY:  # as nearly all are, and a bill reads millions
                return given
            if not (count := _COUNT.fullmatch(str(given))):
                raise WrongCount(key)
            return int(count[1])
    return 0
