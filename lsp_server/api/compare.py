"""Which of the project's text reaches which agent?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lsp_server.base.secrets import masked_text
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed, plural
from lsp_server.checks.reach import SectionReach, compared_agents, differing_folders, section_reach
from lsp_server.fixes.sharing import share_source
from lsp_server.markdown.spans import Lines
from lsp_server.project.project import Project


@dataclass(frozen=True, slots=True)
class CompareParams(Wire):
    folder: str | None = None


@dataclass(frozen=True, slots=True)
class MissedBy(Wire):
    agent: str
    agent_name: str
    cause: str
    is_partial: bool  # it gets some of the section


@dataclass(frozen=True, slots=True)
class ComparedSection(Wire):
    path: Path
    place: str  # the path in short
    line: int
    title: str
    reaches: tuple[str, ...]  # the agents that get all of it, at once or on demand
    missed_by: tuple[MissedBy, ...]  # those that lack text which another gets


@dataclass(frozen=True, slots=True)
class Comparison(Wire):
    agents: tuple[str, ...]
    agent_names: tuple[str, ...]
    headline: str
    sections: tuple[ComparedSection, ...]  # the differences first
    edits: tuple[str, ...]  # that leave one source of truth and lose nothing: `tare fix --code not-shared`


def compare(project: Project, _: CompareParams) -> Comparison:
    agents = compared_agents(project)
    found = sorted(section_reach(project, agents), key=lambda each: not each.lacks)
    lines = {path: Lines(project.snapshot.text(path)) for path in {each.path for each in found}}
    return Comparison(
        tuple(agent.id for agent in agents),
        tuple(agent.name for agent in agents),
        _headline([agent.name for agent in agents], found),
        tuple(_section(project, each, lines[each.path]) for each in found),
        tuple(_edits(project, found)),
    )


def _edits(project: Project, found: list[SectionReach]) -> Iterator[str]:
    for folder in differing_folders(project, found):
        if edit := share_source(project, folder, whole=True):
            yield edit.title if folder == project.root else f"{project.name(folder)}/: {edit.title}"


def _headline(names: list[str], found: list[SectionReach]) -> str:
    if len(names) == 1:
        return f"Only {names[0]} is active. Name others under `agents` or `same-for` in tare.toml to compare them."
    if not found:
        return f"The project has no instructions or skills for {listed(names, last='or')}."
    if different := sum(1 for each in found if each.lacks):
        return f"{listed(names)} differ in {different} of {plural(len(found), 'section')}."
    return f"{listed(names)} get the same text: {plural(len(found), 'section')}."


def _section(project: Project, reach: SectionReach, lines: Lines) -> ComparedSection:
    return ComparedSection(
        path=reach.path,
        place=project.name(reach.path),
        line=lines.locate(reach.start)[0] + 1,
        title=masked_text(reach.title),
        reaches=tuple(agent.id for agent in reach.reaches),
        missed_by=tuple(
            MissedBy(x.agent.id, x.agent.name, masked_text(x.cause), x.agent in reach.partly) for x in reach.lacks
        ),
    )
