"""Edits to the text of valid JSON, which may have comments. They follow the layout that the text has."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lsp_server.workspace import lax_json

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_TOKEN = re.compile(rf"({_COMMENT})|{_STRING}|[\[\]{{}}:,]|[^\s\[\]{{}}:,/]+", re.S)
_UP_TO_BRACKET = re.compile(rf"""(?:[^\[\]{{}}"'/]++|{_STRING}|{_COMMENT})*+([\[\]{{}}])""", re.S)
_BLANK_REST = re.compile(r"[ \t]*\r?\n")
_REST_OF_LINE = re.compile(rf"(?:[ \t]*(?:{_COMMENT}))*+[ \t]*(?=\r?\n)", re.S)
_INDENT = re.compile(r"[ \t]*")


class Member(NamedTuple):
    """A value, with its key if it stands in an object."""

    key: str | None
    start: int
    value_start: int
    end: int
    comma: int | None = None  # the one after it


class JsonText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"""^([ \t]+)["']""", text, re.M)
        self._unit = indented[1] if indented else "  "
        self._ends: dict[int, int] = {}  # of each container, by its start; found on use

    def put(self, keys: tuple[str, ...], value: Any) -> None:
        if not next(self._tokens(0), None):
            if self.text and not self.text.endswith("\n"):
                self.text += self._newline
            self.text += "{}" + self._newline
        if member := self.find(keys):
            indent = self._indent_at(member.start) if self._begins_line(member.start) else None
            self._splice(member.value_start, member.end, self._spelled(value, indent))
        else:
            self._append(keys[:-1], f"{json.dumps(keys[-1], ensure_ascii=False)}: ", value)

    def append(self, keys: tuple[str, ...], value: Any) -> None:
        self._append(keys, "", value)

    def delete(self, keys: tuple[str, ...]) -> None:
        """With any earlier member of that key, which would come to light."""
        members = self._members(self._at(keys[:-1]))
        self.delete_items(keys[:-1], [index for index, member in enumerate(members) if member.key == keys[-1]])

    def delete_items(self, keys: tuple[str, ...], indexes: list[int]) -> None:
        members = self._members(self._at(keys))
        for index in reversed(indexes):
            member = members[index]
            self._delete_member(member, is_first=index == 0)
            if index and member.comma is None and (comma := members[index - 1].comma):
                self._splice(comma, comma + 1, "")
                members[index - 1] = members[index - 1]._replace(comma=None)
        container = self._at(keys)
        if not self.text[container.value_start + 1 : container.end - 1].strip():
            self._splice(container.value_start + 1, container.end - 1, "")

    def has_comment(self, keys: tuple[str, ...]) -> bool:
        member = self._at(keys)
        return any(token[1] for token in _TOKEN.finditer(self.text, member.start, member.end))

    def find(self, keys: tuple[str, ...]) -> Member | None:
        """Of two members with one key, the later counts."""
        first = next(self._tokens(0), None)
        member = Member(None, first.start(), first.start(), self._end_of(first)) if first else None
        for key in keys:
            members = self._members(member) if member and self.text[member.value_start] == "{" else []
            member = next((each for each in reversed(members) if each.key == key), None)
        return member

    def _at(self, keys: tuple[str, ...]) -> Member:
        if (member := self.find(keys)) is None:
            raise KeyError(keys)
        return member

    def _delete_member(self, member: Member, *, is_first: bool) -> None:
        """With its comma, and the space or the line that it took."""
        start, end = member.start, member.end
        if member.comma is not None:
            self._splice(member.comma, member.comma + 1, "")
        has_own_line = self._begins_line(start)
        if has_own_line and (rest := _BLANK_REST.match(self.text, end)):
            start, end = start - len(self._indent_at(start)), rest.end()
        elif not is_first and not has_own_line:
            start = len(self.text[:start].rstrip(" \t"))
        elif member.comma is not None:
            end = len(self.text) - len(self.text[end:].lstrip(" \t"))
        self._splice(start, end, "")

    def _append(self, keys: tuple[str, ...], label: str, value: Any) -> None:
        container = self._at(keys)
        members = self._members(container)
        if not members:
            outer = self._indent_at(container.start)
            inside = self.text[container.value_start + 1 : container.end - 1]
            at = container.value_start + 1 + len(inside.rstrip())
            line = self._newline + outer + self._unit + label + self._spelled(value, outer + self._unit)
            self._splice(at, at, line if "\n" in inside[len(inside.rstrip()) :] else line + self._newline + outer)
            return
        last = members[-1]
        at, trailing = (last.end, "") if last.comma is None else (last.comma + 1, ",")
        if self._begins_line(last.start):
            rest, indent = _REST_OF_LINE.match(self.text, at), self._indent_at(last.start)
            at, new = rest.end() if rest else at, self._newline + indent + label + self._spelled(value, indent)
        else:
            new = f" {label}{self._spelled(value, None)}"
        self._splice(at, at, new + trailing)
        if last.comma is None:
            self._splice(last.end, last.end, ",")

    def _members(self, container: Member) -> list[Member]:
        members: list[Member] = []
        is_object = self.text[container.value_start] == "{"
        token = next(self._tokens(container.value_start + 1))
        while token.end() < container.end:
            key, value = None, token
            if is_object:
                key, value = _key(token[0]), next(self._tokens(next(self._tokens(token.end())).end()))
            end = self._end_of(value)
            after = next(self._tokens(end))
            comma = after.start() if after[0] == "," else None
            members.append(Member(key, token.start(), value.start(), end, comma))
            token = after if comma is None else next(self._tokens(after.end()))
        return members

    def _end_of(self, value: re.Match[str]) -> int:
        """`value` is its first token."""
        if value[0] not in ("{", "["):
            return value.end()
        if not self._ends:
            opened: list[int] = []
            at = 0
            while bracket := _UP_TO_BRACKET.match(self.text, at):
                at = bracket.end()
                if bracket[1] in "{[":
                    opened.append(at - 1)
                else:
                    self._ends[opened.pop()] = at
        return self._ends[value.start()]

    def _tokens(self, start: int) -> Iterator[re.Match[str]]:
        return (token for token in _TOKEN.finditer(self.text, start) if not token[1])

    def _spelled(self, value: Any, indent: str | None) -> str:
        """On one line if there is no indent."""
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, ensure_ascii=False, indent=self._unit).replace("\n", self._newline + indent)

    def _indent_at(self, offset: int) -> str:
        found = _INDENT.match(self.text, self.text.rfind("\n", 0, offset) + 1)
        return found[0] if found else ""

    def _begins_line(self, offset: int) -> bool:
        return not self.text[self.text.rfind("\n", 0, offset) + 1 : offset].strip()

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]
        self._ends = {}


def _key(token: str) -> str:
    if token[0] not in "\"'":
        return token
    if "\\" not in token:
        return token[1:-1]
    return str(lax_json.decode(token))
