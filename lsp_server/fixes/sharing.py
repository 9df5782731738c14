"""One source for AGENTS.md and CLAUDE.md."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent import Loadout
from lsp_server.checks.repeats import sent_twice
from lsp_server.fixes.change import Change, is_shared, lost_words, priced
from lsp_server.fixes.memory_files import is_system_prompt
from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.passages import passages
from lsp_server.markdown.spans import line_ending, line_span
from lsp_server.project.project import Project
from lsp_server.workspace.keeping import hard_link_count

SHARED, OWN = "AGENTS.md", "CLAUDE.md"
_BLANK_LINE = ("\n\n", "\n\r\n")
_IMPORT = re.compile(rf"^@(?:\./)?{SHARED}[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


def share_source(project: Project, folder: Path, *, whole: bool = False) -> Change | None:
    """The first arrangement in which every reader of either file gets the shared one once, and loses nothing.

    With `whole`, no text stays with one agent.
    """
    snapshot, shared, own = project.snapshot, folder / SHARED, folder / OWN
    if not snapshot.is_file(own) or snapshot.real(own) != own or snapshot.real(shared) != shared:
        return None
    if hard_link_count(own) > 1 or hard_link_count(shared) > 1:
        return None  # an edit to one name would change the file of another
    if is_system_prompt(project, own) or is_system_prompt(project, shared):
        return None
    if is_shared(project, own) != is_shared(project, shared):
        return None  # one is personal
    before = [project.started_in(agent, folder) for agent in project.agents]
    if not snapshot.is_file(shared) and all(any(s.real == own for s in view.walk() if s.is_sent) for view in before):
        return None  # there is one source, and every agent reads it
    for what, (shared_text, own_text) in _arrangements(snapshot.text(shared), snapshot.text(own), whole):
        texts = {shared: shared_text, own: own_text}
        after = project.changed(texts)
        is_served = all(_is_served(after, view, shared, own) for view in before)
        if is_served and (own_text or not _is_imported(project, own)):
            return priced(project, what, texts, deleted=() if own_text else (own,))
    return None


def _arrangements(shared: str, own: str, whole: bool) -> Iterator[tuple[str, tuple[str, str]]]:
    newline = line_ending(shared or own)
    extra, line = _not_in(_IMPORT.sub("", own), shared), f"@{SHARED}{newline}"
    merged = shared
    if extra:
        merged = shared.rstrip("\r\n")
        if shared.strip():
            merged += 2 * newline
        merged += extra
    if shared.strip() and not whole:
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
    """`text` without what `other` says under the same headings and lead-in, which stay while they govern anything."""
    known = {(p.words, p.topics, p.lead_in) for p in passages(other)}
    found = passages(text)
    edges = [*(line_span(text, passage.block.start).start for passage in found), len(text)]
    kept: list[str] = []
    wanted_above, wanted_lead_in, is_list_end = 0, "", False
    for passage, (start, end) in reversed(list(zip(found, itertools.pairwise(edges), strict=True))):
        part, level = text[start:end], passage.block.level
        governs = 0 < level < wanted_above or passage.words == wanted_lead_in
        if governs or (passage.words, passage.topics, passage.lead_in) not in known:
            if is_list_end and not part.endswith(_BLANK_LINE):
                part += line_ending(text)
            kept.append(part)
            wanted_above, wanted_lead_in, is_list_end = level or 7, passage.lead_in, False
        else:  # the blank line after a dropped item still has to end its list
            is_list_end |= part.endswith(_BLANK_LINE)
    joined = "".join([text[: edges[0]], *reversed(kept)]).strip("\r\n")
    return joined + line_ending(text) if joined else ""


def _is_imported(project: Project, path: Path) -> bool:
    loadouts = (project.loadout(agent, nested=True) for agent in project.agents)
    return any(link.target == path for loadout in loadouts for source in loadout.walk() for link in source.links)


def _is_served(after: Project, before: Loadout, shared: Path, own: Path) -> bool:
    now = after.started_in(before.agent, before.folder)
    copies = sum(source.real == shared and source.is_sent for source in now.walk())
    was_reader = any(source.real in (shared, own) and source.is_sent for source in before.walk())
    twice = any(finding.path in (shared, own) for finding in sent_twice(after, now))
    lost = lost_words(before, now) - {f"@{SHARED}", f"@./{SHARED}"}
    return not (lost or twice) and (copies == 1 or not was_reader)
