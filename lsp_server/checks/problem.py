"""A problem as users see it: the findings of all agents for one cause, in one message."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Loadout
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import Finding, Rename, Repair
from lsp_server.base.codes import CODES, Severity
from lsp_server.base.wording import listed, tokens_label
from lsp_server.markdown.sections import sections
from lsp_server.markdown.spans import Span
from lsp_server.tokens.counting import count_ahead
from lsp_server.workspace.snapshot import Snapshot

_WASTE = ("rule-always-loaded", "sent-twice")


class AgentFinding(NamedTuple):
    """A finding, and the agent that has it."""

    finding: Finding
    loadout: Loadout
    started_in: str = ""  # a subfolder, where the finding holds only there
    tokens: int | None = None  # at stake, where the finding does not hold the text


class Problem(NamedTuple):
    code: str
    path: Path  # with links followed
    span: Span
    agents: tuple[str, ...]
    message: str
    tokens_by_agent: tuple[int, ...] = ()  # in tokens, for each of `agents`
    lost: Span | None = None
    repairs: tuple[Repair, ...] = ()
    rename: Rename | None = None
    at_stake: tuple[str, ...] = ()  # the text that is lost or wasted, for each of `agents`

    @property
    def severity(self) -> Severity:
        return CODES[self.code].severity

    @property
    def tokens(self) -> int:
        return max(self.tokens_by_agent, default=0)

    @property
    def agent_names(self) -> list[str]:
        return [AGENTS[agent].name for agent in self.agents]


def merge(snapshot: Snapshot, found: Iterable[AgentFinding]) -> list[Problem]:
    places: dict[tuple[str, Path, int], dict[str, AgentFinding]] = {}
    for seen in found:
        path = seen.finding.path
        if snapshot.kind(path) != "missing":
            path = snapshot.real(path)
        place = seen.finding.code, path, seen.finding.span.start
        places.setdefault(place, {}).setdefault(seen.loadout.agent.id, seen)
    count_ahead(seen.finding.at_stake for by_agent in places.values() for seen in by_agent.values())
    return [_problem(snapshot, path, list(by_agent.values())) for (_, path, _), by_agent in places.items()]


def _problem(snapshot: Snapshot, path: Path, group: list[AgentFinding]) -> Problem:
    first = group[0].finding
    causes: dict[tuple[str, str, str], list[str]] = {}
    for finding, loadout, started_in, _ in group:
        causes.setdefault((finding.headline, started_in, finding.cause), []).append(loadout.agent.name)
    sentences = []
    for (headline, folder, cause), names in causes.items():
        where = f" when started in {folder}/" if folder else ""
        sentences.append(f"{headline} {listed(names)}{where}: {cause}")
    counts = [seen.loadout.model.count(seen.finding.at_stake) for seen in group]
    if most := max(counts):
        stake = tokens_label(most) + (" is lost" if most == 1 else " are lost")
        if first.code in _WASTE:
            stake = f"{tokens_label(most)} on every request"
        sentences.append(stake + (_lost_sections(snapshot.text(path), first.lost) if first.lost else ""))
    sentences += dict.fromkeys(seen.finding.remedy for seen in group)
    return Problem(
        first.code,
        path,
        first.span,
        tuple(seen.loadout.agent.id for seen in group),
        " ".join(f"{sentence}." for sentence in sentences),
        tuple(seen.tokens or count for seen, count in zip(group, counts, strict=True)),
        first.lost,
        tuple(dict.fromkeys(repair for seen in group for repair in seen.finding.repairs)),
        first.rename,
        tuple(seen.finding.at_stake for seen in group),
    )


def _lost_sections(text: str, lost: Span) -> str:
    names, reached = [], lost.start
    for section in sections(text):
        if section.heading.start < lost.start < section.own_end:
            names.append(f"the rest of “{section.title}”")
        elif section.heading.start >= reached:
            names.append(f"“{section.title}”")
            reached = section.own_end if section.level == 1 else section.end
    return f": {listed(names, most=8)}" if names else ""
