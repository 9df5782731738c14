"""Making text and lists fit."""

import bisect
import re
from collections.abc import Callable

GAP = " […] "


def most_that_fits(limit: int, cost: Callable[[int], int], room: int) -> int:
    """The largest n up to `limit` whose cost is within `room`, or 0. Doubling first keeps large n from being costed."""
    low, high = 0, min(limit, 16)
    while cost(high) <= room:
        if high == limit:
            return limit
        low, high = high, min(limit, high * 4)
    return low + bisect.bisect_right(range(low + 1, high), room, key=cost)


def clip(text: str, size: int, *, end_share: float = 0.0) -> str:
    """About `size` characters: the start of `text`, and its end too if that has a share. Cuts fall between words."""
    if len(text) <= size + len(GAP):
        return text
    end_size = int(size * end_share)
    start_size = size - end_size
    start = text[: _boundary(text, start_size)].rstrip()
    end = text[_boundary(text, len(text) - end_size) :].lstrip() if end_size else ""
    return (start + GAP + end).strip()


def one_line(text: str, size: int) -> str:
    return clip(" ".join(text[: size * 8].split()), size)


def fenced(text: str) -> str:
    """A Markdown code block that `text` cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`{3,}", text)), default=0))
    return f"{fence}\n{text}\n{fence}"


def _boundary(text: str, index: int) -> int:
    """The end of the line, or failing that of the word, if it is near."""
    found = (text.find("\n", index, index + 40), text.find(" ", index, index + 16))
    return next((position for position in found if position >= 0), index)
