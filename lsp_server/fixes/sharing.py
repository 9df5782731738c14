"""One source for AGENTS.md and CLAUDE.md."""

import re
from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent import Loadout
from lsp_server.checks.repeats import sent_twice
from lsp_server.fixes.change import Change, priced, sent_words
from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.outline import blocks
from lsp_server.markdown.spans import line_ending, line_span
from lsp_server.project import Project

SHARED, OWN = "AGENTS.md", "CLAUDE.md"
_BLANK_LINE = ("\n\n", "\n\r\n")
_IMPORT = re.compile(rf"^@(?:\./)?{SHARED}[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


def share_source(project: Project, folder: Path) -> Change | None:
    """The first arrangement in which every reader of either file gets the shared one once, and loses nothing."""
    snapshot, shared, own = project.snapshot, folder / SHARED, folder / OWN
    if not snapshot.is_file(own) or snapshot.real(own) != own or snapshot.real(shared) != shared:
        return None
    before = [project.started_in(agent, folder) for agent in project.agents]
    if not snapshot.is_file(shared) and all(any(s.real == own for s in view.walk() if s.is_sent) for view in before):
        return None  # there is one source, and every agent reads it
    for what, texts in _arrangements(snapshot.text(shared), snapshot.text(own)):
        change = priced(project, what, {shared: texts[0], own: texts[1]}, deleted=() if texts[1] else (own,))
        after = project.changed({shared: texts[0], own: texts[1]})
        if all(_is_served(after, view, shared, own) for view in before):
            return change
    return None


def _arrangements(shared: str, own: str) -> Iterator[tuple[str, tuple[str, str]]]:
    newline = line_ending(shared or own)
    extra, line = _not_in(_IMPORT.sub("", own), shared), f"@{SHARED}{newline}"
    merged = shared.rstrip("\r\n") + 2 * newline * bool(shared.strip()) + extra if extra else shared
    if shared.strip():
        header = own[: body_start(own)]
        kept = header + line + (newline + extra.removeprefix(header).lstrip("\r\n") if extra else "")
        is_done = _IMPORT.search(own) and sorted(kept.split()) == sorted(own.split())
        yield (
            f"Share one source: {OWN} imports {SHARED} and keeps only its own text",
            (shared, own if is_done else kept),
        )
    yield f"Share one source: move the text to {SHARED}, and import it in {OWN}", (merged, line)
    yield f"Share one source: move the text to {SHARED}, and delete {OWN}", (merged, "")


def _not_in(text: str, other: str) -> str:
    """`text` without the blocks that `other` has too. A heading stays while something under it does."""

    def split(text: str) -> list[tuple[int, str]]:
        outer = [b for b in blocks(text) if b.depth == (b.kind == "Item") and b.kind != "List"]
        starts = [0, *(line_span(text, block.start).start for block in outer), len(text)]
        return [
            (level, text[a:b]) for level, a, b in zip([0, *(b.level for b in outer)], starts, starts[1:], strict=False)
        ]

    known, kept, wanted_above = {" ".join(part.split()) for _, part in split(other)} | {""}, [], 0
    is_list_end = False
    for level, part in reversed(split(text)):
        if " ".join(part.split()) not in known or 0 < level < wanted_above:
            kept.append(part)
            wanted_above = level or 7
            if is_list_end and not part.endswith(_BLANK_LINE):
                kept[-1] += line_ending(text)
            is_list_end = False
        else:  # the blank line after a dropped item still has to end its list
            is_list_end |= part.endswith(_BLANK_LINE)
    joined = "".join(reversed(kept)).strip("\r\n")
    return joined + line_ending(text) if joined else ""


def _is_served(after: Project, before: Loadout, shared: Path, own: Path) -> bool:
    now = after.started_in(before.agent, before.folder)
    copies = sum(source.real == shared and source.is_sent for source in now.walk())
    was_reader = any(source.real in (shared, own) and source.is_sent for source in before.walk())
    twice = any(finding.path in (shared, own) for finding in sent_twice(after, now))
    lost = sent_words(before) - sent_words(now) - {f"@{SHARED}", f"@./{SHARED}"}
    return not (lost or twice) and (copies == 1 or not was_reader)
