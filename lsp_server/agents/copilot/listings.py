"""The skills, commands and custom agents that Copilot CLI lists."""

import functools
import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.copilot.plugins import plugins
from lsp_server.agents.copilot.settings import config_folder, user_settings
from lsp_server.agents.mechanisms.caps import unit_count
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_markdown, read_skills
from lsp_server.agents.mechanisms.listings import Listing, stand_in
from lsp_server.agents.mechanisms.rules import Fields
from lsp_server.agents.mechanisms.shapes import Shape, Text
from lsp_server.agents.sources import Roots, Scope, Source
from lsp_server.markdown.front_matter import STRICT, meaning
from lsp_server.workspace.config import strings

_NAME = Text("[A-Za-z0-9][A-Za-z0-9_.: -]*", "an ASCII letter or digit, then more of them, spaces or _.:-")
_COMMON: dict[str, Shape] = {"name": str, "description": str, "disable-model-invocation": bool, "user-invocable": bool}
_BUILT_IN_SKILLS = (350, 231)  # the length of each one's name and description
_MARKUP_CHARS = 89  # around a skill's name and description, beyond those of a plain entry


def _first_lines(body: str) -> str:
    lines = (line for line in map(str.strip, body[:100_000].splitlines()) if line and not line.startswith("#"))
    return " ".join(itertools.islice(lines, 3))[:1_024]


def _not_inferred(fields: Fields) -> str:
    is_off = meaning(fields.get("infer")) is False and "disable-model-invocation" not in fields
    return "it sets infer: false" if is_off else ""


_COMMANDS = HeaderFormat(
    STRICT,
    rejects_broken=True,
    rejects_stray=True,
    shape={**_COMMON, "name": _NAME, "argument-hint": (str, None), "allowed-tools": (str, [str], None)},
    names=_NAME,
    most_name_chars=64,
    most_description_chars=1_024,
    any_suffix_case=True,
    stand_in=_first_lines,
    stand_in_lines=0,
    honours_disable=True,
)
_SKILLS = _COMMANDS._replace(needs_front_matter=True, skill_depth=64, skill_in_root=True, stops_at_skill=True)
_AGENTS = HeaderFormat(
    STRICT,
    needs=("description",),
    allows_blank=True,
    shape={**_COMMON, "infer": bool, "tools": (str, [str]), "mcp-servers": dict},
    stand_in_lines=0,
    honours_disable=True,
    hidden=_not_inferred,
)


def listings(start: AgentContext) -> Iterator[Source]:
    chosen = user_settings(start)
    groups = [list(group) for group in _skill_groups(start)]
    ranks = {skill.path: rank for rank, group in enumerate(groups) for skill in group}
    found = Listing.of(start, itertools.chain(*groups)).first_wins(manual_too=True).sources
    inherited = {skill.path for skill in groups[0] if skill.path and not skill.path.is_relative_to(start.folder)}
    ordered = sorted(found, key=lambda skill: (ranks[skill.path], skill.path in inherited, skill.name))
    skills, commands = ([each for each in ordered if each.kind == kind] for kind in ("skill", "command"))
    yield from (
        Listing(start, (*skills, *map(stand_in, _BUILT_IN_SKILLS), *commands), measure=_width)
        .without(strings(chosen, "disabledSkills"), "disabledSkills names it")
        .names_past(15_000, stops=True)
        .entries(wrapper_tokens=25)
    )
    agents = list(_agents(start))
    identities = {agent.path: identity for identity, agent in agents}
    yield from (
        Listing.of(start, (agent for _, agent in agents))
        .first_wins(lambda agent: identities[agent.path], manual_too=True)
        .without(strings(chosen, "subagents", "disabledSubagents"), "subagents.disabledSubagents names it")
        .entries(wrapper_tokens=5, heading_tokens=8)
    )


def _upwards(start: AgentContext) -> list[Path]:
    """Nearest first. Outside git the walk goes on as far as the home folder, or else to the top."""
    above = [folder for folder in start.ancestors if folder.is_relative_to(start.home)] or start.ancestors
    return (start.chain_from([".git"]) or above)[::-1]


def _places(start: AgentContext, folders: list[Path], *names: str) -> list[Path]:
    """Claude Code's user folder is never taken for a project's."""
    places = (folder / name for folder in folders for name in names)
    return [place for place in places if place.parent != start.home / ".claude"]


def _width(entry: str) -> int:
    return unit_count(html.escape(entry)) + _MARKUP_CHARS


def _skill_groups(start: AgentContext) -> Iterator[Iterable[Source]]:
    """In the order of the listing, which sorts each group by name, and puts the starting folder's own first."""

    def skills(roots: Iterable[Path], scope: Scope) -> Iterator[Source]:
        return (skill for root in roots for skill in read_skills(start, root, scope, _SKILLS, nested=True))

    def of_plugins(key: str, read: Callable[[Iterable[Path], Scope], Iterator[Source]]) -> Iterator[Source]:
        for manifest in plugins(start):
            yield from manifest.brings(read(manifest.places(start, strings(manifest.fields, key) or [key]), "plugin"))

    kinds = (".github/skills", ".agents/skills", ".claude/skills")  # for a name, this counts before nearness
    yield skills((place for kind in kinds for place in _places(start, _upwards(start), kind)), "project")
    yield skills([config_folder(start) / "skills"], "user")
    if not start.env.get("COPILOT_HOME"):
        yield skills([start.home / ".agents/skills"], "user")
    yield of_plugins("skills", skills)
    yield skills((start.folder / path for path in strings(user_settings(start), "skillDirectories")), "user")
    yield _commands(start, _places(start, _upwards(start), ".claude/commands"), "project")
    yield of_plugins("commands", functools.partial(_commands, start))


def _commands(start: AgentContext, folders: Iterable[Path], scope: Scope) -> Iterator[Source]:
    for folder in folders:
        for command in read_markdown(start, folder, "command", scope, _COMMANDS, depth=0):
            is_seen = command.path and re.fullmatch(_NAME.pattern, command.path.stem)
            yield command if is_seen else _passed_over(command, f"the name of its file must be {_NAME.wanted}")


def _agents(start: AgentContext) -> Iterator[tuple[str, Source]]:
    """Each with its identity, which comes from its path and not from its name."""
    roots: Roots = [(config_folder(start) / "agents", "user")]
    for name in (".github/agents", ".claude/agents"):
        roots += [(place, "project") for place in _places(start, _upwards(start), name)]
    for root, scope in roots:
        for agent in read_markdown(start, root, "agent", scope, _AGENTS):
            identity = _identity(agent, root)
            yield identity, _passed_over(agent, "a dot hides it") if "/." in f"/{identity}" else agent
    for manifest in plugins(start):
        for place in manifest.places(start, strings(manifest.fields, "agents") or ["agents"]):
            for agent in manifest.brings(read_markdown(start, place, "agent", "plugin", _AGENTS, depth=0)):
                name = f"{manifest.plugin}:{_identity(agent, place)}"
                yield name, agent._replace(name=name)


def _identity(agent: Source, folder: Path) -> str:
    assert agent.path
    return agent.path.relative_to(folder).as_posix().removesuffix(".md").removesuffix(".agent")


def _passed_over(source: Source, reason: str) -> Source:
    return source._replace(state="ignored", reason=reason, findings=())
