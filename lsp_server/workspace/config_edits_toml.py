"""Edits to the text of valid TOML."""

import contextlib
from collections.abc import Iterator
from typing import Any


class TomlText:
    def __init__(self, text: str) -> None:
        self.text = text

    def put(self, keys: tuple[str, ...], value: Any) -> None:
        with self._editing(keys[:-1]) as parent:
            parent[keys[-1]] = value

    def append(self, keys: tuple[str, ...], value: Any) -> None:
        with self._editing(keys) as items:
            items.append(value)

    def delete(self, keys: tuple[str, ...]) -> None:
        with self._editing(keys[:-1]) as parent:
            del parent[keys[-1]]

    def delete_items(self, keys: tuple[str, ...], indexes: list[int]) -> None:
        with self._editing(keys) as items:
            for index in reversed(indexes):
                del items[index]

    def has_comment(self, keys: tuple[str, ...]) -> bool:
        without = TomlText(self.text)
        with contextlib.suppress(KeyError):  # a table's last entry takes the list of tables with it
            without.delete(keys)
        return without.text.count("#") < self.text.count("#")

    @contextlib.contextmanager
    def _editing(self, keys: tuple[str, ...]) -> Iterator[Any]:
        import tomlkit  # on use: it takes 20 ms

        # tomlkit ends new lines with LF, and can run a new line into a last one that has no end.
        is_crlf = 0 < self.text.count("\n") == self.text.count("\r\n")
        text = self.text.replace("\r\n", "\n") if is_crlf else self.text
        lacks_end = text[-1:] not in ("", "\n")
        document = tomlkit.parse(f"{text}\n" if lacks_end else text)
        item: Any = document
        for key in keys:
            item = item[key]
        yield item
        text = document.as_string().removesuffix("\n").removesuffix("\r") if lacks_end else document.as_string()
        self.text = text.replace("\n", "\r\n") if is_crlf else text
