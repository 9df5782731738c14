"""Words that may be the path of a file or folder: in links, code, imports and prose."""

import re
from collections.abc import Iterator

from lsp_server.markdown.spans import Span

_PATH = re.compile(
    r"""
    (?: (?<![\w/\\:.~$%*{}>+-]) (?<!\w@)  # not inside an address or a pattern,
      | (?<=\*\*) (?=\w)  # but in bold,
      | (?<=[^\x00-\x7f]) (?=[A-Za-z.])  # or right after a script that has no spaces
    )
    (?P<path> /? [\w.%+-]+ (?: / (?: [\w.%+@-] | \[[\w.]+\] | \(\w+\) )+ )* /? )
    """,
    re.VERBOSE,
)
_SPACE = re.compile(r"\s")
_WILDCARDS = ("*", "<", "{", "$")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,9}$")
_LONGEST_WORD = 500


def written_paths(text: str) -> set[str]:
    """Each has a folder or an extension."""
    words = {word for word in text.split() if "/" in word or "." in word[:-1]}
    return {word[start:end] for word in words if len(word) <= _LONGEST_WORD for start, end in _paths_in(word)}


def places_of(text: str, written: str) -> Iterator[Span]:
    """Where `written` stands as a whole path."""
    word_end = 0
    while (at := text.find(written, word_end)) >= 0:
        before = text[max(at - _LONGEST_WORD - 1, 0) : at]
        word_start = at - _word_length(before[::-1])
        word_end = at + _word_length(text, at)
        word = text[word_start:word_end] if at - word_start <= _LONGEST_WORD else ""
        for start, end in _paths_in(word):
            if word[start:end] == written:
                yield Span(word_start + start, word_start + end)


def _word_length(text: str, start: int = 0) -> int:
    space = _SPACE.search(text, start)
    return (space.start() if space else len(text)) - start


def _paths_in(word: str) -> Iterator[Span]:
    for match in _PATH.finditer(word):
        path = match["path"].rstrip(".")
        if word.startswith(_WILDCARDS, match.end()) and not word.startswith("**", match.end()):
            path = path[: path.rfind("/") + 1]  # of a pattern, only its folder
        if path.strip("./") and ("/" in path or _EXTENSION.search(path)):
            yield Span(match.start(), match.start() + len(path))
