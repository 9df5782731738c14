"""JSON as people write it: with comments, trailing commas, or any other liberty of JSON5."""

import json
import re
from typing import Any

JSON5_CHARS = 64 * 1024  # of a text that takes more liberties than comments and trailing commas

_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/|(/\*.*)", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"{_STRING}|([\[{{]\s*+,)|,(?=\s*+[\]}}])", re.DOTALL)


def decode(text: str) -> Any:
    """Raises `json.JSONDecodeError`. `json5` takes 5 ms a kilobyte, so it gets only what `json` cannot read."""
    try:
        return json.loads(_STRING_OR_LAST_COMMA.sub(_blanked, without_comments(text)))
    except json.JSONDecodeError:
        if len(text) > JSON5_CHARS:
            raise
    import json5

    value, error, offset = json5.parse(text)
    if error:
        raise json.JSONDecodeError("not JSON5", text, offset)
    return value


def without_comments(text: str) -> str:
    """Spaces take their place, so offsets stay."""
    return _STRING_OR_COMMENT.sub(_blanked, text)


def _blanked(found: re.Match[str]) -> str:
    """What a group caught stays: a string, or a mistake for the parser to report."""
    return found[0] if found.lastindex else " " * len(found[0])
