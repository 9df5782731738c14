"""`@path` imports: which ones an agent sees."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from lsp_server.markdown.outline import Context, Mention, mentions
from lsp_server.markdown.spans import Span

# Code, to an agent that only pairs backticks, across paragraphs too. The bound keeps a long run of them quick.
BETWEEN_BACKTICKS = re.compile(r"(``{0,19})(?s:.*?)\1")
_PROSE: tuple[Context, ...] = ("text", "list code")  # Claude Code searches a list item's code spans too
_SPACE, _WORD = re.compile(r"\s"), re.compile(r"\S{1,1024}")


class Grammar(NamedTuple):
    accepts: re.Pattern[str]  # what it takes for a path
    hops: int
    follows: re.Pattern[str] = _SPACE  # the character before the `@`
    word: re.Pattern[str] = _WORD  # how far the path runs
    code: re.Pattern[str] | None = None  # what it skips. None: it parses Markdown, whose markup ends a run of text
    trailing: str = ""  # punctuation that it drops from the end
    trails_extension: bool = False  # but only after an extension
    drops_fragment: bool = False
    expands_home: bool = False
    extensions: frozenset[str] | None = None  # None: any
    inline: bool = False  # the text replaces the `@path`, instead of following its importer
    repeats: Literal["never", "across top files", "always"] = "never"
    reenters_top: bool = False  # its check for cycles leaves out the top file
    judges_link_target: bool = True  # a link counts as being where it leads
    from_link_target: bool = False  # paths in a linked file count from where the link leads
    outside: str = "it lies outside the project"  # why a file past the boundary is refused
    mangles: bool = False  # an `@word` that is no file is replaced by an error comment

    @property
    def parses_markdown(self) -> bool:
        return self.code is None

    def signs(self, text: str) -> Iterator[tuple[Mention, bool]]:
        """Each `@`, and whether the agent looks for an import there."""
        if self.code is None:
            yield from ((mention, mention.context in _PROSE) for mention in mentions(text))
            return
        skipped, start, end = (match.span() for match in self.code.finditer(text)), 0, 0
        for mention in mentions(text):
            while end <= mention.at:
                start, end = next(skipped, (len(text), len(text)))
            yield mention, mention.at < start

    def read(self, text: str, mention: Mention) -> tuple[Span, str] | None:
        """The import at `mention` and its path, as the agent reads them if it looks there."""
        at, _, run = mention
        if not self.opens(text, mention):
            return None
        word = self.word.match(text, at + 1, run.end if self.parses_markdown else len(text))
        written = word[0].rstrip(self.trailing) if word else ""
        if word and self.trails_extension and not PurePosixPath(written).suffix:
            written = word[0]
        path = written.partition("#")[0] if self.drops_fragment else written
        if not self.accepts.match(path):
            return None
        return Span(at, at + 1 + len(written)), path.replace("\\ ", " ")

    def opens(self, text: str, mention: Mention) -> bool:
        at = mention.at
        starts_run = self.parses_markdown and at == mention.run.start and not text.endswith(("\\", "|", "!["), 0, at)
        return not at or starts_run or bool(self.follows.match(text, at - 1))
