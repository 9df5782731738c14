"""GitHub Copilot in VS Code: the local agent."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lsp_server.agents import copilot
from lsp_server.agents.agent import Agent, McpSetup, Profile
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.copilot.memory import CLAUDE_RULES, RULES
from lsp_server.agents.copilot.preamble import hook_command
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_markdown, read_skills
from lsp_server.agents.mechanisms.hooks import HookFormat, hooks_in
from lsp_server.agents.mechanisms.listings import Listing
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import EVERYTHING, Activation, Fields, patterns, read_rules
from lsp_server.agents.sources import Link, Piece, Scope, Source
from lsp_server.base.wording import short_path
from lsp_server.markdown.front_matter import LOOSE
from lsp_server.markdown.links import relative_links
from lsp_server.workspace.config import table
from lsp_server.workspace.globs import expand

SKILLS = HeaderFormat(LOOSE, needs=("description",), honours_disable=True)
RULE_FOLDERS = (".github/instructions", ".claude/rules", "~/.copilot/instructions", "~/.claude/rules")
HOOK_PLACES = (
    ".github/hooks",
    "~/.copilot/hooks",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "~/.claude/settings.json",
)
HOOKS = HookFormat(dict.fromkeys(("SessionStart", "sessionStart")), hook_command)
SKILL_FOLDERS = (".github", ".agents", ".claude", "~/.copilot", "~/.agents", "~/.claude")


def _activate(scoped: tuple[str, ...]) -> Activation:
    if not scoped:
        return Activation("described")
    return Activation("always") if set(scoped) & set(EVERYTHING) else Activation("on match", scoped)


def _activate_claude_rule(fields: Fields) -> Activation:
    return _activate(patterns(fields, "paths") or ("**",))


_RULES = RULES._replace(
    activate=lambda fields: _activate(patterns(fields, "applyTo")),
    dialect=LOOSE,
    dot_files=True,
)
_CLAUDE_RULES = CLAUDE_RULES._replace(activate=_activate_claude_rule, dialect=LOOSE, dot_files=True)


def memory(start: AgentContext) -> Iterator[Source]:
    settings = _settings(start)
    reader = InstructionReader(start, wrapper_tokens=10, wrapper_paths=1)

    def with_linked(source: Source) -> Source:
        if settings.get("chat.includeReferencedInstructions") is not True or not source.path:
            return source
        links = relative_links(start.snapshot.text(source.path))
        return reader.attach(source, (Link(span, start.path(name, source.path.parent)) for span, name in links))

    folders = start.chain if settings.get("chat.useCustomizationsInParentRepositories") is True else [start.folder]
    reads_claude = settings.get("chat.useClaudeMdFile") is not False
    for folder in folders:
        yield from map(with_linked, reader.read([folder / ".github/copilot-instructions.md"], "project"))
        if settings.get("chat.useAgentsMdFile") is not False:
            yield from reader.read([folder / "AGENTS.md"], "project")
        if reads_claude:
            yield from reader.read([folder / "CLAUDE.md", folder / ".claude/CLAUDE.md"], "project")
            yield from reader.read([folder / "CLAUDE.local.md"], "local")
    if reads_claude:
        yield from reader.read([start.home / ".claude/CLAUDE.md"], "user")

    for location in _locations(settings, "chat.instructionsFilesLocations", RULE_FOLDERS):
        form = _CLAUDE_RULES if location.endswith(".claude/rules") else _RULES
        form = form if location in RULE_FOLDERS else form._replace(lookalikes=())
        for folder in folders:
            for rule in read_rules(reader, start.path(location, folder), _scope(location), form, base=folder):
                # Even a rule that is sent has its entry in the index.
                indexed = rule._replace(wrapper_text=rule.wrapper_text * 2 + rule.description)
                yield with_linked(indexed) if rule.state == "loaded" else rule
    if settings.get("chat.useNestedAgentsMdFiles") is True:
        nested = (
            start.folder / p
            for p in start.snapshot.tree(start.folder, ("AGENTS.md",)).paths
            if p.endswith("/AGENTS.md")
        )
        for source in reader.read(nested, "project"):
            pointer = (Piece(f"- {short_path(source.path or start.folder, start.folder)}\n"),)
            yield source._replace(state="listed", parts=pointer, wrapper_text="", reason="the model asks for it")


def listings(start: AgentContext) -> Iterator[Source]:
    skills = [
        skill
        for name in SKILL_FOLDERS
        for skill in read_skills(start, start.path(name) / "skills", _scope(name), SKILLS, nested=False)
    ]
    yield from (
        Listing.of(start, skills)
        .first_wins()
        .names_past(15_000, stops=True)
        .dropped_past(5_000, free=lambda skill: bool(skill.description))
        .entries(wrapper_tokens=20, with_path=True)
    )
    form = HeaderFormat(LOOSE, honours_disable=True)
    agents = read_markdown(start, start.folder / ".github/agents", "agent", "project", form, depth=0)
    yield from Listing.of(start, agents).entries()


def preamble(start: AgentContext) -> Iterator[Source]:
    settings = _settings(start)
    if settings.get("chat.useHooks") is False:
        return
    for location in _locations(settings, "chat.hookFilesLocations", HOOK_PLACES):
        if ".claude/" in location and settings.get("chat.useClaudeHooks") is not True:
            continue
        place = start.path(location)
        for path in [place] if place.suffix == ".json" else expand(start.snapshot, place, "*.json"):
            yield from hooks_in(start, path, _scope(location), HOOKS)


def mcp(start: AgentContext) -> McpSetup:
    servers = last_wins(
        servers_in(start, config_folder(start) / "mcp.json", "user", "servers"),
        servers_in(start, start.folder / ".vscode/mcp.json", "project", "servers"),
    )
    return McpSetup(servers, "mcp_{server}_{tool}", most_tools=128)


def _locations(settings: Mapping[str, Any], key: str, usual: tuple[str, ...]) -> list[str]:
    """The setting adds places, and switches off usual ones."""
    return [place for place, on in (dict.fromkeys(usual, True) | dict(table(settings, key))).items() if on is True]


def _scope(location: str) -> Scope:
    return "user" if location.startswith("~") else "project"


def config_folder(start: AgentContext) -> Path:
    if portable := start.env.get("VSCODE_PORTABLE"):
        return start.path(portable) / "user-data/User"
    if sys.platform == "win32":
        data = start.folder_from_env("APPDATA", start.home / "AppData/Roaming")
    elif sys.platform == "darwin":
        data = start.home / "Library/Application Support"
    else:
        data = start.folder_from_env("XDG_CONFIG_HOME", start.home / ".config")
    folders = [start.folder_from_env("VSCODE_APPDATA", data) / name / "User" for name in ("Code", "Code - Insiders")]
    if start.env.get("TERM_PROGRAM_VERSION", "").endswith("-insider"):
        folders.reverse()
    return next(filter(start.snapshot.is_folder, folders), folders[0])


def _settings(start: AgentContext) -> Mapping[str, Any]:
    return start.settings(config_folder(start) / "settings.json", start.folder / ".vscode/settings.json")


AGENT = Agent(
    id="copilot-vscode",
    name="Copilot in VS Code",
    version="docs and source of 2026",
    evidence="source",
    traces=(*copilot.AGENT.traces, ".vscode/mcp.json"),
    home_traces=(),
    files=("AGENTS.md",),
    config_folder=config_folder,
    profile=lambda start: Profile(start.model),
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=copilot.AGENT.layout._replace(nested=None),
    starts_anywhere=False,
)
