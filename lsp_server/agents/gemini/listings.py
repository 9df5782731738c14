"""The skills and custom agents that Gemini CLI lists."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.gemini.extensions import extensions
from lsp_server.agents.gemini.profile import prompt_file, tools_off
from lsp_server.agents.gemini.settings import UNTRUSTED, config_folder, from_every_layer, is_untrusted, settings
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_header, read_skills
from lsp_server.agents.mechanisms.listings import Listing
from lsp_server.agents.mechanisms.shapes import Text, words
from lsp_server.agents.sources import Roots, Scope, Source
from lsp_server.markdown.front_matter import LOOSE, STRICT, FrontMatter, meaning
from lsp_server.workspace.config import dig, of_folder, string

_NAME_LINE = re.compile(r"(?im)^[ \t]*name[ \t]*:(.*)")
_DESCRIPTION_LINES = re.compile(
    r"(?im)^[ \t]*description[ \t]*:(?:[ \t]*[>|][-+]?[ \t\r]*$)?"
    r"(.*(?:\n(?![\w-]+[ \t]*:|[ \t]*(?:#|(?:name|description)[ \t]*:))[ \t]*\S.*)*)"
)
_TOOL = Text(
    "glob|write_todos|write_file|google_web_search|web_fetch|replace|run_shell_command|grep_search|read_many_files"
    "|read_file|list_directory|activate_skill|ask_user|get_internal_docs|(?:enter|exit)_plan_mode|update_topic"
    "|complete_task|invoke_agent|read_mcp_resource|list_mcp_resources|search_file_content"
    "|tracker_(?:(?:create|update|get)_task|list_tasks|add_dependency|visualize)"
    r"|discovered_tool_.*|\*|mcp_\*|mcp_[A-Za-z0-9.:-]+_(?:\*|_*+[\w.:-]+)",
    "one of its own tools, such as read_file or mcp_SERVER_TOOL",
)
_AGENT_SHAPE: dict[str, Any] = {
    "kind": words("local"),
    "name": Text("[a-z0-9_-]+", "made of lower-case letters, digits, - and _"),
    **dict.fromkeys(("description", "display_name", "model"), str),
    **dict.fromkeys(("max_turns", "timeout_mins"), int),
    "tools": [_TOOL],
    "mcp_servers": dict,
    "temperature": float,
}
_AGENTS = HeaderFormat(
    STRICT, needs=("name", "description"), shape=_AGENT_SHAPE, only_keys=frozenset(_AGENT_SHAPE), rejects_links=True
)
_REMOTE = re.compile(r"(?m)^[- ]*agent_card_(?:url|json):")


def _skill_fields(header: FrontMatter) -> Mapping[str, Any]:
    """Unless YAML gives it two texts, it picks them out of the lines."""
    fields = header.fields(STRICT) or {}
    if header.too_large or all(isinstance(meaning(fields.get(key)), str) for key in ("name", "description")):
        return fields
    found = {"name": _NAME_LINE.findall(header.yaml), "description": _DESCRIPTION_LINES.findall(header.yaml)}
    return {key: values[-1].strip().strip("\"'") for key, values in found.items() if values}


_SKILLS = HeaderFormat(
    LOOSE, needs=("name", "description"), allows_blank=True, reread=_skill_fields, stand_in_lines=0, skill_in_root=True
)


def listings(start: AgentContext) -> Iterator[Source]:
    yield from _skills(start)
    yield from _agents(start)


def _skills(start: AgentContext) -> list[Source]:
    config = config_folder(start)
    roots: Roots = [(start.folder / name, "project") for name in (".agents", ".gemini")]
    roots += [(config.parent / ".agents", "user"), (config, "user")]
    skills = [s for root, scope in roots for s in _skills_in(start, root, scope)]
    for extension in reversed(extensions(start)):
        skills += extension.brings(_skills_in(start, extension.folder, "plugin"))
    disabled = {name.lower() for name in from_every_layer(start, "skills", "disabled")}
    listing = (
        _trusted(Listing.of(start, skills))
        .first_wins()
        .hiding(lambda skill: "skills.disabled names it" if skill.name.lower() in disabled else "")
    )
    if dig(settings(start), "skills", "enabled") is False:
        listing = listing.hiding(lambda _: "skills.enabled is off")
    if _is_left_out(start, "${AgentSkills}"):  # its tool for skills still has their names
        reason = "the file that replaces the system prompt has no ${AgentSkills}, so only the name is sent"
        return listing.each(lambda skill: skill._replace(description="", reason=reason)).entries()
    return listing.entries(wrapper_tokens=22, with_path=True)


def _skills_in(start: AgentContext, root: Path, scope: Scope) -> list[Source]:
    found = read_skills(start, root / "skills", scope, _SKILLS, nested=False)
    return [skill._replace(name=re.sub(r'[:\\/<>*?"|]', "-", skill.name)) for skill in found]


def _agents(start: AgentContext) -> list[Source]:
    config, project = config_folder(start), start.folder / ".gemini"
    agents = [] if project == config else list(_agents_in(start, project, "project"))
    agents += _agents_in(start, config, "user")
    for extension in extensions(start):
        agents += extension.brings(_agents_in(start, extension.folder, "plugin"))
    if not agents:
        return []
    chosen = settings(start)

    def hidden(agent: Source) -> str:
        if "invoke_agent" in tools_off(start):
            return "subagents are switched off"
        if _is_left_out(start, "${SubAgents}"):
            return "the file that replaces the system prompt has no ${SubAgents}"
        if dig(chosen, "agents", "overrides", agent.name, "enabled") is False:
            return "agents.overrides switches it off"
        if agent.scope == "project" and not _is_approved(start, agent):
            return "each user has to approve its exact content first"
        return ""

    return _trusted(Listing.of(start, agents)).hiding(hidden).first_wins().entries(wrapper_tokens=16)


def _agents_in(start: AgentContext, root: Path, scope: Scope) -> Iterator[Source]:
    snapshot, folder = start.snapshot, start.searched(root / "agents")
    for path in (folder / name for name in snapshot.names(folder) if name.endswith(".md") and name[0] != "_"):
        if _REMOTE.search(snapshot.text(path)):  # its description is fetched
            remote = read_header(start, path, "agent", scope, HeaderFormat(LOOSE, stand_in_lines=0), path.stem)
            yield remote._replace(size_unknown=True)
        elif snapshot.is_there(path):
            yield read_header(start, path, "agent", scope, _AGENTS, path.stem)


def _is_approved(start: AgentContext, agent: Source) -> bool:
    assert agent.path
    approvals = start.settings(config_folder(start) / "acknowledgments/agents.json")
    approved, file = string(of_folder(approvals, start.folder), agent.name), start.snapshot.file(agent.path)
    if approved and agent.size_unknown:  # for a remote one, it is the address that is approved
        return True
    return approved == hashlib.sha256(file.text.encode("utf-8-sig" if file.bom else "utf-8", "replace")).hexdigest()


def _is_left_out(start: AgentContext, placeholder: str) -> bool:
    path = prompt_file(start)
    return path is not None and placeholder not in start.snapshot.text(path)


def _trusted(listing: Listing) -> Listing:
    if not is_untrusted(listing.start):
        return listing
    return listing.hiding(lambda source: UNTRUSTED if source.scope == "project" else "")
