"""The skills and subagents that OpenCode lists."""

from collections.abc import Iterator

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_skills
from lsp_server.agents.mechanisms.listings import Listing, last_of_a_name_first, unknown
from lsp_server.agents.opencode.agents import YAML, Definition, definitions, report_what_stops_it
from lsp_server.agents.opencode.permissions import Permissions, permissions
from lsp_server.agents.opencode.settings import own_folders, reads_claude, settings, upwards
from lsp_server.agents.sources import Roots, Source
from lsp_server.workspace.config import string, strings

_SKILLS = HeaderFormat(
    YAML,
    needs=("name", "description"),
    allows_blank=True,
    shape={"name": str, "description": str},
    stand_in_lines=0,
    skill_depth=64,
    skill_in_root=True,
)
_UNDESCRIBED_TOKENS = 11  # the sentence that stands in for an agent's description


def listings(start: AgentContext) -> Iterator[Source]:
    report_what_stops_it(start)
    allowed = permissions(start)
    yield from _skills(start, allowed)
    by_name, unused = definitions(start)
    agents = [_subagent(agent, agent.source, allowed) for agent in by_name.values() if agent.source]
    yield from Listing(start, (*agents, *unused)).entries()


def _skills(start: AgentContext, allowed: Permissions) -> Iterator[Source]:
    chosen = settings(start)
    named = strings(chosen, "skills") + strings(chosen, "skills", "paths") + strings(chosen, "skills", "urls")
    addresses = [entry for entry in named if entry.startswith(("https://", "http://"))]
    own: Roots = [(start.path(entry), "project") for entry in named if entry not in addresses]
    own += [(root / name, scope) for root, scope in own_folders(start)[::-1] for name in ("skills", "skill")]
    skills: list[Source] = []
    for roots, form in ((own, _SKILLS), (_shared_roots(start), _SKILLS._replace(dot_folders=True))):
        for root, scope in roots:
            skills += last_of_a_name_first(read_skills(start, root, scope, form, nested=True))

    def denied(skill: Source) -> str:
        is_denied = allowed.removes("skill") or allowed.denies("skill", skill.name)
        return "permission.skill or tools.skill denies it" if is_denied else ""

    yield from Listing.of(start, skills).first_wins().hiding(denied).entries(wrapper_tokens=22, with_path=True)
    if addresses and not allowed.removes("skill"):
        yield unknown("skill", "project", "the skills that it downloads")


def _shared_roots(start: AgentContext) -> Roots:
    if start.is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS"):
        return []
    names = (".agents", ".claude") if reads_claude(start, "SKILLS") else (".agents",)
    roots: Roots = [(folder / name / "skills", "project") for folder in upwards(start) for name in names]
    return roots + [(start.home / name / "skills", "user") for name in names]


def _subagent(agent: Definition, source: Source, allowed: Permissions) -> Source:
    if agent.is_disabled:
        return source.withheld("ignored", "it is disabled")
    if agent.fields.get("mode") == "primary":
        return source.withheld("ignored", "it is a primary agent")
    if allowed.removes("task") or allowed.denies("task", source.name):
        return source.withheld("ignored", "permission.task or tools.task denies it")
    if "description" not in agent.fields:
        return source._replace(unseen_tokens=_UNDESCRIBED_TOKENS)
    return source._replace(description=string(agent.fields, "description"))
