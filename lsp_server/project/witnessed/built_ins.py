"""The prompt, tools and skills of the version that the user has, in place of those that Tare was checked against."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from lsp_server import __version__
from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.load import load
from lsp_server.agents.sources import Source
from lsp_server.project.witnessed.since import Since, is_code
from lsp_server.sessions.sizes import size_of
from lsp_server.sessions.witness import Part, Witness
from lsp_server.tokens.models import Model
from lsp_server.workspace.snapshot import Snapshot

_MODEL_VARIANT = re.compile(r"(-\d{8})?(\[1m\])?$")
_READS_RESOURCES = re.compile("mcp_?resource", re.IGNORECASE)  # such tools come with the first MCP server
_MOST_TOOLS_RETIRED = 1 / 3  # from one version to another. Past that, a flag has switched them off


class _Declared(NamedTuple):
    """Where two sets of settings give the same figure, what differs between them does not touch it."""

    prompt: int | None
    tools: int | None
    skills: int


def with_built_ins(since: Since, loadout: Loadout) -> Loadout:
    witness, profile, model = since.witness, loadout.profile, loadout.model
    removed_code = set(since.code_then) - {source.name for source in loadout.sources}  # it may have added to them
    if removed_code or not is_of_model(witness, model) or witness.default_agent != profile.default_agent:
        return loadout
    now, then, sources = _declared(since.loadout), _declared_then(since), loadout.sources
    # The words around the list of skills may be declared with either, so the two are taken together.
    prompt_holds = _shows_this_prompt(since) and (now.prompt, now.skills) == (then.prompt, then.skills)
    # Tools that have been switched off since are left out by name, where the declaration names them.
    tools_hold = _shows_these_tools(since) and (bool(profile.tool_names) or now.tools == then.tools)
    if prompt_holds:
        sources = tuple(_as_wrapped(source, witness, model) for source in with_own_skills(witness, loadout))
        profile = profile._replace(system_prompt=prompt_size(witness, loadout, profile.tools_off))
    if tools_hold:
        profile = profile._replace(system_tools=tools_size(witness, model, profile.tools_off))
    if prompt_holds and tools_hold:
        sources = tuple(_as_run(since, s) if is_code(s) and s.name in since.code_then else s for s in sources)
    if prompt_holds or tools_hold:
        profile = profile._replace(seen_on=witness.date, seen_version=witness.version)
    return loadout._replace(profile=profile, sources=sources)


def is_of_model(witness: Witness, model: Model) -> bool:
    """An agent that does not say which model it uses has, for all that is known, the one that was seen."""
    return model.name is None or _MODEL_VARIANT.sub("", witness.model) == _MODEL_VARIANT.sub("", model.name)


def prompt_size(witness: Witness, loadout: Loadout, switched_off: frozenset[str]) -> int:
    """With the lists of its own deferred tools and agents, unless those agents are a source."""
    parts = [*witness.of("prompt"), *_own_tools(witness, "tool-name", switched_off)]
    if not any(source.kind == "agent" and source.scope == "builtin" for source in loadout.sources):
        parts += (part for part in witness.of("agent") if part.is_built_in or not part.name)
    return size_of(parts, loadout.model)


def tools_size(witness: Witness, model: Model, switched_off: frozenset[str]) -> int:
    return size_of(_own_tools(witness, "tool", switched_off), model)


def with_own_skills(witness: Witness, loadout: Loadout) -> tuple[Source, ...]:
    """The one source that stands for the agent's own skills also bears the listing's heading."""
    users = {source.name for source in loadout.sources if source.path and source.is_sent}
    own = [part for part in witness.of("skill") if part.is_built_in and part.name not in users]
    declared = _own_skills(loadout)
    if not own or len(declared) != 1:
        return loadout.sources
    size = size_of([*own, *(part for part in witness.of("skill") if not part.name)], loadout.model)
    seen = declared[0]._replace(unseen_tokens=size, wrapper_text="", wrapper_tokens=0, seen_on=witness.date)
    return tuple(seen if source is declared[0] else source for source in loadout.sources)


def _as_run(since: Since, source: Source) -> Source:
    """What was downloaded is what no file accounts for. What code added cannot be told from what is built in."""
    source = source._replace(size_unknown=False, seen_on=since.witness.date)
    if source.kind == "hook":
        return source._replace(reason="it is counted with the agent's own prompt and tools")
    if source.kind == "skill":
        known = {name for each in since.loadout.sources for name in (each.name, each.title)}
        parts = [part for part in since.witness.of("skill") if not part.is_built_in and part.name not in known]
    else:
        parts = [part for part in since.witness.of("instructions") if not part.name]
    return source._replace(unseen_tokens=size_of(parts, since.loadout.model))


def _as_wrapped(source: Source, witness: Witness, model: Model) -> Source:
    """The words around a style, and a built-in style itself, are the agent's own too."""
    parts = list(witness.of("style"))
    if source.kind != "style" or not any(part.wrapper for part in parts):
        return source
    around = size_of((Part("style", wrapper=part.wrapper) for part in parts), model)
    source = source._replace(wrapper_text="", wrapper_tokens=around)
    return source._replace(unseen_tokens=size_of(parts, model) - around) if source.scope == "builtin" else source


def _own_tools(witness: Witness, kind: str, switched_off: frozenset[str]) -> list[Part]:
    parts = (part for part in witness.parts if part.kind == kind and not part.server)
    return [part for part in parts if part.name not in switched_off and not _READS_RESOURCES.search(part.name)]


def _own_skills(loadout: Loadout) -> list[Source]:
    return [s for s in loadout.sources if s.kind == "skill" and s.scope == "builtin" and s.is_sent and not s.path]


def _shows_this_prompt(since: Since) -> bool:
    witness = since.witness
    return "prompt" in witness.shows and witness.has_own_prompt and witness.style == since.loadout.profile.style


def _shows_these_tools(since: Since) -> bool:
    witness, loadout, expected = since.witness, since.loadout, since.loadout.profile.tool_names
    if "tool" not in witness.shows or (loadout.mcp.sends == "definitions" and any(witness.of("tool-name"))):
        return False
    if absent := expected - {part.name for part in witness.of("tool", "tool-name")}:
        were_retired = len(absent) <= _MOST_TOOLS_RETIRED * len(expected)
        return were_retired and witness.version != loadout.agent.version and not since.changed_settings
    return True


def _declared(loadout: Loadout) -> _Declared:
    skills = sum(source.unseen_tokens for source in _own_skills(loadout))
    return _Declared(loadout.profile.system_prompt, loadout.profile.system_tools, skills)


def _declared_then(since: Since) -> _Declared:
    """If the settings changed before Tare had seen them, they are taken to have left the figures alone."""
    loadout = since.loadout
    shaping = [source.path for source in loadout.sources if source.kind in ("prompt", "style") and source.is_sent]
    has_changed = since.changed_settings or any(path and since.has_changed(path) for path in shaping)
    noted = since.noted(f"declared {__version__} {loadout.profile.model}", None if has_changed else _declared(loadout))
    if noted:
        return _Declared(*noted)
    return _with_no_settings(loadout.agent, loadout.profile.model, Path(loadout.folder.anchor, "~"))


@functools.lru_cache(maxsize=32)
def _with_no_settings(agent: Agent, model: str | None, nowhere: Path) -> _Declared:
    return _declared(load(agent, Snapshot.of_project(nowhere), nowhere, model=model))
