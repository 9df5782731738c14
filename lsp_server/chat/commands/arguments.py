"""What follows a command's name."""

import re
from collections.abc import Collection

from lsp_server.base.errors import TareError

_OPTION = re.compile(r"\s*(--[a-z]+|-c)(?:\s+|=|$)")
_VALUE = re.compile(r'"([^"]*)"|(\S+)')


def options(text: str, *, flags: Collection[str], valued: Collection[str]) -> tuple[dict[str, str], str]:
    """The options at the start, each with its one value, and the rest as it was typed."""
    found, rest = repeated_options(text, flags=flags, valued=valued)
    return one_each(found), rest


def one_each(found: dict[str, list[str]]) -> dict[str, str]:
    for name, values in found.items():
        if len(set(values)) > 1:
            raise TareError(f"{name} takes one value. Give it once.")
    return {name: values[0] for name, values in found.items()}


def repeated_options(text: str, *, flags: Collection[str], valued: Collection[str]) -> tuple[dict[str, list[str]], str]:
    """Every value of each option at the start, and the rest. A value with spaces stands in double quotes."""
    found: dict[str, list[str]] = {}
    while option := _OPTION.match(text):
        name, text = option[1], text[option.end() :]
        if name in valued and (value := _VALUE.match(text)):
            found.setdefault(name, []).append(value[1] or value[2] or "")
            text = text[value.end() :]
        elif name in flags:
            found[name] = [""]
        else:
            usage = ", ".join([*flags, *(f"{each} VALUE" for each in valued)])
            raise TareError(f"{name} is not understood. The options are {usage}.")
    return found, text.strip()


def first_word(text: str) -> tuple[str, str]:
    word, rest = [*text.split(None, 1), "", ""][:2]
    return word.lower(), rest.strip()


def on_or_off(word: str) -> bool:
    if word.lower() not in ("on", "off", "true", "false"):
        raise TareError("Say on or off.")
    return word.lower() in ("on", "true")
