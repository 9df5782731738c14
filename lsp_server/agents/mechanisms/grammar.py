"""`@path` imports: which ones an agent sees."""

import re
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from lsp_server.markdown.outline import Context, Mention
from lsp_server.markdown.spans import Span

# Where an agent that only looks for backticks finds imports.
OUTSIDE_BACKTICKS: frozenset[Context] = frozenset(
    {"text", "after tick", "tilde fence", "indented", "comment", "html", "other"}
)
_SPACE, _WORD = re.compile(r"\s"), re.compile(r"\S{1,1024}")


class Grammar(NamedTuple):
    contexts: frozenset[Context]  # where in the Markdown it looks
    accepts: re.Pattern[str]  # what it takes for a path
    hops: int
    follows: re.Pattern[str] = _SPACE  # the character before the `@`
    word: re.Pattern[str] = _WORD  # how far the path runs
    parses_markdown: bool = False  # so markup starts and ends a run of text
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

    def read(self, text: str, mention: Mention) -> tuple[Span, str] | None:
        """The import at `mention` and its path, as the agent reads them."""
        at, context, run = mention
        if context not in self.contexts or not self.opens(text, mention):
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
