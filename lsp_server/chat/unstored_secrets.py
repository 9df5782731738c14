"""The secrets that a running chat has met. The model gets them as typed, and the chat's file never does."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from lsp_server.base.secrets import hider, secrets_in, with_masks
from lsp_server.base.wording import markdown_text
from lsp_server.chat.store import ChatRecord
from lsp_server.conversation.messages import ToolCall, compact_json

# Fields that hold no one's words. A short password such as `user` must not change them.
_STRUCTURE = frozenset({"type", "role", "kind", "status", "id", "entryId", "item", "host"})
_FRAGMENT_CHARS = 10
_LONG_WORD = re.compile(rf"\S{{{_FRAGMENT_CHARS},}}")
_LAST_WORD = re.compile(r"(?<![!-~])[!-~]*+\Z")
_LONGEST_HELD_CHARS = 2000
_CONTEXT_CHARS = 120  # a secret is often known only by the name before it


class UnstoredSecrets:
    def __init__(self) -> None:
        self._forms: set[str] = set()  # each secret, as it is and as a card or a URL writes it
        self._fragments: set[str] = set()
        self._by_first_char: dict[str, list[str]] = {}
        self._hide_whole: Callable[[str], str] = str

    def learn(self, *texts: str) -> None:
        if not (new := {secret for text in texts for secret in secrets_in(text)} - self._forms):
            return
        for secret in new:
            self._by_first_char.setdefault(secret[0], []).append(secret)
            self._forms |= {secret, markdown_text(secret), quote(secret, safe="", errors="replace")}
            self._fragments.update(part for _, part in _fragments(secret) if any(map(str.isdigit, part)))
        self._hide_whole = hider(self._forms)

    def hide(self, text: str) -> str:
        """Also what is left of a secret that a clipped text or a stopped reply has cut."""
        text = self._hide_whole(text)
        if not self._fragments:
            return text
        found = (
            word.start() + offset
            for word in _LONG_WORD.finditer(text)
            for offset, part in _fragments(word[0])
            if part in self._fragments
        )
        return with_masks(text, ((start, start + _FRAGMENT_CHARS) for start in found))

    def occur_in(self, text: str) -> bool:
        return self.hide(text) != text

    def storable(self, record: ChatRecord) -> ChatRecord:
        if not self._forms:
            return record
        masked: ChatRecord = self._masked(record)
        # A provider's own form cannot be masked: it is signed, and may hold a secret encrypted or in pieces.
        for message in (masked, *masked.get("messages", ())):
            message.pop("native", None)
            message.pop("binding", None)
        return masked

    def open_end(self, text: str) -> int:
        """Where the end of `text` begins that may yet turn out to be a secret."""
        word = _LAST_WORD.search(text, max(0, len(text) - _LONGEST_HELD_CHARS))
        cut = word.start() if word and not word[0].isalpha() else len(text)
        for start in reversed(range(len(text))):
            for secret in self._by_first_char.get(text[start], ()):
                if start < cut < start + len(secret) and secret.startswith(text[start : start + len(secret)]):
                    cut = start
        return cut

    def _masked(self, value: Any, field: str = "", *, is_data: bool = False) -> Any:
        """`is_data` within a call's arguments, where any field may hold words."""
        if isinstance(value, dict):
            return {name: self._masked(item, name, is_data=is_data) for name, item in value.items()}
        if isinstance(value, list):
            return [self._masked(item, field, is_data=is_data) for item in value]
        if not isinstance(value, str) or (field in _STRUCTURE and not is_data):
            return value
        if field == "arguments" and not is_data:  # JSON has many ways to spell one character
            given = ToolCall("", "", value).input
            if (masked := self._masked(given, is_data=True)) != given:
                value = compact_json(masked)
        return self.hide(value)


class StreamMask:
    """Masks a reply that comes in pieces, which may split a secret anywhere."""

    def __init__(self, secrets: UnstoredSecrets) -> None:
        self._secrets, self._before, self._held = secrets, "", ""

    def storable(self, piece: str) -> str:
        """What can be stored now. The rest is held back until later pieces show what it is."""
        text = self._held + piece
        cut = self._secrets.open_end(text)
        with_context, self._held = self._before + text[:cut], text[cut:]
        self._secrets.learn(with_context)
        masked = self._secrets.hide(with_context)
        stored_already = _common_length(masked, self._secrets.hide(self._before))
        self._before = with_context[-_CONTEXT_CHARS:]
        return masked[stored_already:]


def _common_length(one: str, other: str) -> int:
    differences = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _fragments(word: str) -> list[tuple[int, str]]:
    return [(start, word[start : start + _FRAGMENT_CHARS]) for start in range(len(word) - _FRAGMENT_CHARS + 1)]
