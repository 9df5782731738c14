"""Which text reaches which agent, section by section; and the problem of text that only some of them get."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Agent
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import Source
from lsp_server.base.wording import listed
from lsp_server.checks.problem import Problem
from lsp_server.checks.received import Received, Statement, received_by, statements
from lsp_server.markdown.sections import sections
from lsp_server.markdown.spans import Span, line_number, line_span
from lsp_server.project.project import Project


class Lack(NamedTuple):
    agent: Agent
    statements: tuple[Statement, ...]  # that it does not get, though another agent does
    cause: str
    remedy: str


class SectionReach(NamedTuple):
    path: Path
    start: int  # of its heading
    title: str
    reaches: tuple[Agent, ...]  # those that get all of it
    partly: tuple[Agent, ...]
    lacks: tuple[Lack, ...]


def section_reach(project: Project, agents: Sequence[Agent]) -> list[SectionReach]:
    """Of each file that one of `agents` gets, in the order of the files."""
    received = {agent: received_by(project, agent) for agent in agents}
    sent = _sent_files(received)
    return [reach for path in sorted(sent) for reach in _of_a_file(project, sent[path], received)]


def compared_agents(project: Project) -> tuple[Agent, ...]:
    return tuple(dict.fromkeys([*project.agents, *map(project.agent, project.settings.same_for)]))


def differing_folders(project: Project, found: Iterable[SectionReach]) -> list[Path]:
    """Only those that agents work in: an AGENTS.md in `.claude` would reach no one new."""
    working = {folder for agent in compared_agents(project) for folder in project.working_folders(agent)}
    folders = dict.fromkeys(each.path.parent for each in found if each.lacks)
    return [folder for folder in folders if folder in working or project.folder.is_relative_to(folder)]


def file_reach(project: Project, agents: Sequence[Agent], path: Path) -> list[SectionReach]:
    received = {agent: received_by(project, agent) for agent in agents}
    source = _sent_files(received).get(path)
    return list(_of_a_file(project, source, received)) if source else []


def not_shared(project: Project) -> Iterator[Problem]:
    """Neighbouring sections that the same agents lack are one problem."""
    agents = [AGENTS[name] for name in dict.fromkeys(project.settings.same_for)]
    found = section_reach(project, agents) if len(agents) > 1 else []
    for (path, lacking), run in itertools.groupby(found, lambda each: (each.path, [x.agent for x in each.lacks])):
        if lacking:
            yield _problem(project, path, list(run))


def _sent_files(received: Mapping[Agent, Received]) -> dict[Path, Source]:
    return {path: s for each in received.values() for path, s in each.sources.items() if s.state != "ignored"}


def _of_a_file(project: Project, source: Source, received: Mapping[Agent, Received]) -> Iterator[SectionReach]:
    assert source.real
    path, text = source.real, project.snapshot.text(source.real)
    headings = [(0, f"Skill {source.name}" if source.kind == "skill" else f"Top of {path.name}")]
    if source.kind != "skill":
        headings += [(section.heading.start, section.title) for section in sections(text)]
    starts = [start for start, _ in headings]
    by_section = itertools.groupby(statements(project, source), lambda each: bisect.bisect(starts, each.span.start) - 1)
    for place, group in by_section:
        said = list(group)
        missed = {agent: [each for each in said if not got.has(each)] for agent, got in received.items()}
        sent_to_none = set.intersection(*map(set, missed.values()))
        lacks = []
        for agent, its_own in missed.items():
            if others_have := tuple(each for each in its_own if each not in sent_to_none):
                lacks.append(Lack(agent, others_have, *_why_not(project, agent, source, received[agent])))
        reaches = tuple(agent for agent in received if not missed[agent])
        partly = tuple(agent for agent in received if 0 < len(missed[agent]) < len(said))
        yield SectionReach(path, *headings[place], reaches, partly, tuple(lacks))


def _why_not(project: Project, agent: Agent, source: Source, received: Received) -> tuple[str, str]:
    """The cause, and the step that ends it."""
    assert source.real
    own = received.sources.get(source.real)
    if own and own.state != "ignored" and own.cut_at is not None:
        line = line_number(project.snapshot.text(source.real), own.cut_at)
        return f"it stops reading at line {line}", "Run `tare fix --fit` for moves that end the cut"
    if source.kind == "skill" and own:
        return own.reason, "Change that, so that it lists the skill"
    if source.kind == "skill":
        folder = agent.layout.skills[0] if agent.layout.skills else "one of its own folders"
        return _why_not_listed(project, agent, source, received), f"Put a link to this skill's folder in {folder}"
    step = "Put the text in a file that they all read; `tare compare` says when an edit can do that"
    if own:
        return own.reason, step
    if source.kind == "import":
        return "it does not expand the import of this file", "Put the text in place of the import, or make it a skill"
    return f"it does not read {project.name(source.real)}", step


def _why_not_listed(project: Project, agent: Agent, skill: Source, received: Received) -> str:
    assert skill.path
    if any(each.kind == "skill" and each.name == skill.name for each in received.sources.values()):
        return "its skill of this name has other text"
    if not any(f"/{folder}/" in skill.path.as_posix() for folder in agent.layout.skills):
        return f"it does not look for skills in {project.name(skill.path.parent.parent)}"
    return "it lists no skill with this name"


def _problem(project: Project, path: Path, run: list[SectionReach]) -> Problem:
    text, first = project.snapshot.text(path), run[0].lacks
    titles = listed((f"“{each.title}”" for each in run), most=4)
    sentences = [f"{lack.agent.name} does not get all of {titles}: {lack.cause}" for lack in first]
    sentences += dict.fromkeys(lack.remedy for lack in first)
    lacked = [
        "\n".join(text[slice(*said.span)] for each in run for said in each.lacks[place].statements)
        for place in range(len(first))
    ]
    tokens = (project.loadout(lack.agent).model.count(words) for lack, words in zip(first, lacked, strict=True))
    start = min(lack.statements[0].span.start for lack in first)
    return Problem(
        "not-shared",
        path,
        Span(start, line_span(text, start).end),
        tuple(lack.agent.id for lack in first),
        " ".join(f"{sentence}." for sentence in sentences),
        tuple(tokens),
        at_stake=tuple(lacked),
    )
