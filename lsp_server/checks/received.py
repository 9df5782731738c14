"""The project's own text that one agent gets, at once or on demand, from any folder that it may start in."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Agent
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.checks.repeats import file_passages
from lsp_server.markdown.front_matter import LOOSE, body_start, front_matter
from lsp_server.markdown.spans import Span
from lsp_server.project.project import Project
from lsp_server.workspace.config import string

# What instructs nobody: a comment, and a line that holds only an import.
_NOT_TEXT = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*@\S+[ \t\r]*$", re.DOTALL | re.MULTILINE)
_LIST_MARK = re.compile(r"^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+", re.MULTILINE)


class Statement(NamedTuple):
    """A paragraph, list item, table or code block, or a whole skill, without what only lays it out."""

    span: Span
    lines: tuple[str, ...]

    @property
    def words(self) -> str:
        return " ".join(self.lines)


@dataclass(slots=True)
class Received:
    sources: dict[Path, Source] = field(default_factory=dict)  # each file that it knows of, at its fullest
    words: set[str] = field(default_factory=set)  # of each statement that arrives whole
    lines: set[str] = field(default_factory=set)

    def has(self, statement: Statement) -> bool:
        """Whether it is wrapped differently, or split into paragraphs differently, does not matter."""
        return statement.words in self.words or self.lines.issuperset(statement.lines)


def received_by(project: Project, agent: Agent) -> Received:
    received = Received()
    for source in sorted(_own_sources(project, agent), key=_fullness):
        assert source.real
        received.sources[source.real] = source
    for path, source in received.sources.items():
        if source.state != "ignored":
            text = project.snapshot.text(path)
            end = len(text) if source.cut_at is None else source.cut_at
            received.words.update(each.words for each in statements(project, source) if each.span.end <= end)
            if source.kind != "skill":
                whole_lines = text if end == len(text) else text[:end].rpartition("\n")[0]
                received.lines.update(plain_lines(whole_lines))
    return received


def sources_from_every_folder(project: Project, agent: Agent) -> Iterator[Source]:
    """Those that are files of the project."""
    folders = project.working_folders(agent)
    loadouts = [project.loadout(agent)]
    if folders:
        loadouts.append(project.after_visiting(agent, folders))
    if agent.starts_anywhere:
        loadouts += [project.started_in(agent, folder) for folder in folders]
    is_inside = functools.cache(lambda path: path.is_relative_to(project.root))
    return (source for loadout in loadouts for source in loadout.walk() if source.real and is_inside(source.real))


def statements(project: Project, source: Source) -> tuple[Statement, ...]:
    path = source.real
    assert path
    if source.kind == "skill":
        return project.snapshot.derive(("skill", path), lambda s: _of_a_skill(s.text(path), path.parent.name))
    return project.snapshot.derive(("statements", path), lambda _: _of_a_file(project, path))


def plain_lines(text: str) -> list[str]:
    lines = _LIST_MARK.sub("", _NOT_TEXT.sub("", text)).splitlines()
    return [" ".join(line.split()) for line in lines if any(map(str.isalnum, line))]


def _of_a_skill(text: str, folder: str) -> tuple[Statement, ...]:
    """By the name that it gives itself, though some agents list it by its folder's."""
    header = front_matter(text)
    name = string(header and header.fields(LOOSE), "name") or folder
    lines = ("\0skill", name, *plain_lines(text[body_start(text) :]))  # only a skill equals a skill
    return (Statement(Span(0, len(text)), lines),)


def _of_a_file(project: Project, path: Path) -> tuple[Statement, ...]:
    text, found = project.snapshot.text(path), []
    for block in (passage.block for passage in file_passages(project, path) if not passage.block.level):
        written = text[block.start : block.end].rstrip()
        if lines := plain_lines(written):
            found.append(Statement(Span(block.start, block.start + len(written)), tuple(lines)))
    return tuple(found)


def _own_sources(project: Project, agent: Agent) -> Iterator[Source]:
    """Personal files are no one else's business, and commands and custom agents are each agent's own kind of thing."""
    for source in sources_from_every_folder(project, agent):
        if source.scope == "project" and (source.category == CategoryId.MEMORY_FILES or source.kind == "skill"):
            yield source


def _fullness(source: Source) -> tuple[bool, bool, int]:
    return source.state != "ignored", source.cut_at is None, source.cut_at or 0
