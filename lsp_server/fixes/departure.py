"""A section that is about to leave its file, and the agents that have it today."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Self

from lsp_server.agents.agent import Agent
from lsp_server.agents.sources import Link
from lsp_server.base.categories import CategoryId
from lsp_server.file_costs.status import file_statuses
from lsp_server.fixes.change import can_rearrange, is_shared, scope_of
from lsp_server.fixes.judging import Remainder
from lsp_server.markdown.sections import Section
from lsp_server.project.project import Project
from lsp_server.workspace.keeping import hard_link_count


@dataclass(frozen=True)
class Departure:
    project: Project = field(repr=False)
    origin: Path  # as agents name it, since its links count from there
    section: Section  # its `end` is where the text that leaves ends
    readers: list[Agent]  # those that get the file today, or would but for a cap
    imports: list[Link]
    is_scoped: bool  # a rule that waits for its own globs
    scope: Path  # the folder that the file speaks for
    remainder: Remainder = field(default_factory=Remainder)

    @classmethod
    def of(cls, project: Project, origin: Path, section: Section) -> Self | None:
        statuses = file_statuses(project, origin)
        found = [
            (status.loadout.agent, source)
            for status in statuses
            if (source := status.source) and source.category == CategoryId.MEMORY_FILES
            if source.state in ("loaded", "lazy") or source.cut_at is not None
        ]
        if not found or not project.snapshot.text(origin)[section.body : section.end].strip():
            return None
        real = project.snapshot.real(origin)
        if not can_rearrange(project, real):
            return None
        if any(s.scope == "local" for _, s in found) or (project.is_ignored(real) and not is_shared(project, real)):
            return None  # personal text must not land in a shared file
        if hard_link_count(real) > 1:
            return None  # under its other names, the pointer would lead nowhere
        tops = (top for status in statuses for top in status.loadout.sources if top.category == CategoryId.MEMORY_FILES)
        scopes = [scope_of(project, top.path) for top in tops if top.path and any(s.real == real for s in top.walk())]
        return cls(
            project,
            min((source.path for _, source in found if source.path), key=lambda path: len(path.parts)),
            section,
            [agent for agent, _ in found],
            list({link.span.start: link for _, source in found for link in source.links}.values()),
            any(source.globs for _, source in found),
            min(scopes, key=lambda path: len(path.parts), default=project.root),
        )

    @property
    def text(self) -> str:
        return self.project.snapshot.text(self.origin)

    @property
    def part(self) -> str:
        return self.text[slice(*self.section.span)]


class Move(NamedTuple):
    departure: Departure
    where: str  # in words
    home: Path
    header: str  # what a new home starts with
    pointer: str  # the line that is left behind; `{link}` stands for the way to the home
    more: dict[Path, str]  # files that lead other agents to the home
    kind: Literal["skill", "document", "scoped"]
    twins: tuple[Departure, ...] = ()  # the same section in other files, which points to the same home
