"""The skills and custom agents that Codex lists."""

import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.codex.keys import SETTINGS_KEYS
from lsp_server.agents.codex.plugins import is_portable, plugins
from lsp_server.agents.codex.profile import BUILT_IN_SKILL_TOKENS, DEFAULT_MODEL, defers_subagents, has_subagents
from lsp_server.agents.codex.settings import (
    MANAGED,
    SHAPE,
    accepted_files,
    config_folder,
    project_chain,
    settings,
    settings_folders,
    user_settings,
)
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_skills
from lsp_server.agents.mechanisms.listings import Listing, built_in, stand_in
from lsp_server.agents.mechanisms.shapes import key_offset, misfit
from lsp_server.agents.sources import Finding, Roots, Scope, Source
from lsp_server.markdown.front_matter import SPECIAL, Dialect, FrontMatter, meaning, parse_yaml
from lsp_server.markdown.spans import line_span
from lsp_server.workspace.config import dig, string, strings, table
from lsp_server.workspace.globs import find_files

_SCALAR = (str, float, bool, None)
_KNOWN_KEY = re.compile(r"(?m)^(name|description|metadata)[ \t]*:")


def _skill_fields(header: FrontMatter) -> Mapping[str, Any] | None:
    """Only a key that it does not know may be repeated."""
    known = _KNOWN_KEY.findall(header.yaml)
    return header.fields(Dialect(SPECIAL, repeated_keys=len(known) == len(set(known))))


_SKILLS = HeaderFormat(
    Dialect(SPECIAL),
    reread=_skill_fields,
    needs=("description",),
    shape={
        "name": _SCALAR,
        "metadata": ({"short-description": _SCALAR}, None),
    },
    rejects_bom=True,
    rejects_links=True,
    most_name_chars=64,
    skill_in_root=True,
)
_BUILT_IN_DESCRIPTIONS = (570, 624, 106, 225)  # their lengths
_BUILT_IN_LINE = 47  # and that of such a skill's line without one
_HEADING_TOKENS = 75  # of the listing, without its built-in skills
_ROLE_GUIDE_TOKENS = 460  # its built-in roles, which it describes only beside a custom one
_AGENT_KEYS = SETTINGS_KEYS | {"name", "description", "nickname_candidates"}  # its file is a layer of settings


def listings(start: AgentContext) -> Iterator[Source]:
    yield from _skills(start)
    yield from _agents(start)


def _skills(start: AgentContext) -> Iterator[Source]:
    chosen = settings(start)
    found = [*_own_skills(start), *_plugin_skills(start)]
    roots = {skill.path: root for root, skill in found}
    skills = sorted((skill for _, skill in found), key=lambda skill: (skill.scope != "project", skill.name))

    described = dig(chosen, "features", "omit_skill_descriptions") is False
    budget = start.window * 4 // 50
    tokens, own = BUILT_IN_SKILL_TOKENS[described], [stand_in(chars) for chars in _BUILT_IN_DESCRIPTIONS]
    if dig(chosen, "skills", "bundled", "enabled") is False:
        tokens, own = _HEADING_TOKENS if skills else 0, []
    unlisted = "skills.include_instructions is off" if dig(chosen, "skills", "include_instructions") is False else ""
    yield built_in(tokens).withheld("ignored", unlisted) if unlisted else built_in(tokens)
    switches = dig(user_settings(start), "skills", "config")
    listing = Listing.of(
        start, skills, functools.partial(_skill_entry, roots), lambda line: -(-len(line.encode()) // 4) * 4
    )
    entries = (
        listing._replace(ellipsis="")
        .hiding(lambda skill: unlisted or _hidden(start, skill, switches))
        .after(own)
        .each(lambda skill: skill if described else skill._replace(description=""))
        .cut_at(1_024, in_utf16=False)
        .shrunk_evenly(budget, shares_spare=True)
        .dropped_past(budget)
        .entries()
    )
    named: set[Path] = set()
    for skill in entries:
        if skill.is_sent and (root := roots[skill.path]) not in named:  # the first of a folder bears its line
            named.add(root)
            skill = skill._replace(wrapper_text=f"- `r0` = `{root}`\n")
        yield skill


def _own_skills(start: AgentContext) -> Iterator[tuple[Path, Source]]:
    """Each with the folder from which the listing gives its path."""
    roots: Roots = [(f / name, "project") for f in project_chain(start) for name in (".agents", ".codex")]
    roots += [(start.home / ".agents", "user"), (config_folder(start), "user"), (MANAGED, "managed")]
    for root, scope in roots:
        yield from ((root / "skills", s) for s in read_skills(start, root / "skills", scope, _SKILLS, nested=True))


def _plugin_skills(start: AgentContext) -> Iterator[tuple[Path, Source]]:
    """The path of a plugin's only skill is given from its marketplace's folder."""
    for manifest in plugins(start).values():
        prefix = string(manifest.fields, "name").strip() or manifest.folder.name
        named = [path for path in strings(manifest.fields, "skills") if path.startswith("./")]
        # Installing a plugin turns its commands into skills.
        places = manifest.places(start, [*(named or ["skills"]), ".codex-plugin/migrated-command-skills"])
        found = [
            (place, skill._replace(name=f"{prefix}:{skill.name}", plugin=manifest.plugin))
            for place in places
            for skill in read_skills(start, place, "plugin", _SKILLS, nested=not is_portable(manifest))
        ]
        yield from found if len(found) > 1 else ((manifest.folder.parents[1], skill) for _, skill in found)


def _hidden(start: AgentContext, skill: Source, switches: Any) -> str:
    assert skill.path
    for entry in reversed(switches) if isinstance(switches, list) else ():
        paths = [start.snapshot.real(start.path(path, config_folder(start))) for path in strings(entry, "path")]
        if dig(entry, "name") == skill.name or skill.real in paths:
            if entry.get("enabled") is False:
                return "[[skills.config]] switches it off"
            break
    policy = start.snapshot.text(skill.path.parent / "agents/openai.yaml")
    if policy and meaning(dig(parse_yaml(policy), "policy", "allow_implicit_invocation")) is False:
        return "its openai.yaml forbids implicit invocation"
    return ""


def _skill_entry(roots: Mapping[Path | None, Path], skill: Source) -> str:
    if not skill.path:
        return skill.description.rjust(_BUILT_IN_LINE + len(skill.description))
    below_root = skill.path.relative_to(roots[skill.path]).as_posix()
    return f"- {skill.name}: {skill.description}".rstrip() + f" (file: r0/{below_root})"


def _agents(start: AgentContext) -> list[Source]:
    agents: list[Source] = []
    for path, scope in accepted_files(start)[::-1]:
        for name, entry in table(start.settings(path), "agents").items():
            declared = Source(None, None, "agent", scope, "listed", name=name, description=string(entry, "description"))
            if file := string(entry, "config_file"):
                agents += _agent(start, start.path(file, path.parent), scope, declared)
            elif declared.description:
                agents.append(declared)
    for folder, scope in settings_folders(start)[::-1]:
        for path in find_files(start.snapshot, folder / "agents"):
            if path.suffix == ".toml" and not any(agent.path == path for agent in agents):
                agents += _agent(start, path, scope, None)
    if not agents:
        return []
    model, listing = start.model or DEFAULT_MODEL, Listing.of(start, agents).first_wins()
    if not has_subagents(settings(start), model):
        listing = listing.hiding(lambda _: "subagents are switched off")
    elif defers_subagents(model):
        listing = listing.each(lambda agent: agent.withheld("lazy", "the model looks up the tools for subagents"))
    return listing.entries(heading_tokens=_ROLE_GUIDE_TOKENS)


def _agent(start: AgentContext, path: Path, scope: Scope, declared: Source | None) -> list[Source]:
    """A file that settings point to may leave its name and description to them."""
    if not (fields := start.settings(path)):
        return []
    name = string(fields, "name") or (declared.name if declared else "")
    description = string(fields, "description") or (declared.description if declared else "")
    agent = Source(path, start.snapshot.real(path), "agent", scope, "listed", name=name or path.stem)
    agent = agent._replace(description=description)
    given = {"name": name, "description": description}
    if not declared:
        given["developer_instructions"] = string(fields, "developer_instructions")
    if found := misfit(fields, SHAPE):
        cause, keys, remedy = found.cause, found.keys, "Correct the value"
    elif foreign := next((key for key in fields if key not in _AGENT_KEYS), None):
        cause, keys, remedy = f"`{foreign}` is not a key that it knows", (foreign,), "Remove the key"
    elif absent := next((key for key, value in given.items() if not value.strip()), None):
        cause, keys, remedy = f"it has no `{absent}`", (), "Add the key"
    else:
        return [agent]
    text = start.snapshot.text(path)
    span = line_span(text, key_offset(text, keys))
    dropped = Finding("skill-not-listed", path, span, "Not listed by", cause, remedy, description)
    return [agent.withheld("ignored", cause).with_findings(dropped)]
