"""Remembering what a pure function of a text gave."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class RecentResults(Generic[T]):
    """The most recently used, by the hash of their text: no text is held, so each costs about 130 bytes.

    Threads need no lock, since a race can only lose an entry.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._recent: dict[int, T] = {}
        self._older: dict[int, T] = {}

    def get(self, text: str, compute: Callable[[str], T], salt: Hashable = None) -> T:
        key = hash(text) if salt is None else hash((salt, text))
        value = self._recent.get(key)
        if value is None:
            if (value := self._older.get(key)) is None:
                value = compute(text)
            if 2 * len(self._recent) >= self._most:
                self._older, self._recent = self._recent, {}
            self._recent[key] = value
        return value

    def __contains__(self, text: str) -> bool:
        return hash(text) in self._recent or hash(text) in self._older

    def __len__(self) -> int:
        return len(self._recent) + len(self._older)
