"""Verboo Code."""

from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, McpSetup, Profile, SessionStore
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.dot_claude import AgentSettings
from lsp_server.agents.mechanisms.headers import read_markdown, read_skills
from lsp_server.agents.mechanisms.listings import Listing, entry_with_tools
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.plugins import installed_plugins, plugin_agents, plugin_commands, plugin_skills
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.shadows import shadowed
from lsp_server.agents.sources import Roots, Source
from lsp_server.sessions.storage import ShorteningTier
from lsp_server.workspace.config import number, string, strings

SKILLS = dot_claude.SKILLS._replace(any_case=True)
IMPORTS = dot_claude.IMPORTS._replace(judges_link_target=False)
SHORTENING = (
    ShorteningTier(16_000, 2, 3),
    ShorteningTier(32_000, 3, 5),
    ShorteningTier(64_000, 4, 8),
    ShorteningTier(128_000, 5, 10),
    ShorteningTier(256_000, 8, 15),
    ShorteningTier(500_000, 12, 25),
    ShorteningTier(float("inf"), 25, 50),
)


def profile(start: AgentContext) -> Profile:
    model = start.model or string(_settings(start), "model") or None
    window = int(number(start.env, "CLAUDE_CODE_AUTO_COMPACT_WINDOW") or 0) or (None if model else 200_000)
    off = start.is_set("DISABLE_AUTO_COMPACT") or start.is_set("DISABLE_COMPACT")
    compacts = not off and _state(start).get("autoCompactEnabled") is not False
    return Profile(model, window, auto_compact=compacts, buffer=lambda _: 33_000)


def memory(start: AgentContext) -> Iterator[Source]:
    config, managed, settings = config_folder(start), _managed(start), _settings(start)
    reader = InstructionReader(
        start,
        IMPORTS,
        strips_front_matter=dot_claude.YAML,
        strips_comments=True,
        wrapper_tokens=13,
        wrapper_paths=1,
        excluded=dot_claude.excluding(settings, "claudeMdExcludes"),
    )
    yield from dot_claude.home_files(reader, managed, managed / ".verboo/rules", "managed")
    yield from dot_claude.home_files(reader, config, config / "rules", "user")
    boundary = dot_claude.import_boundary(start, _state(start))
    for folder in (*dot_claude.ancestors_with_files(start), *start.visited):
        name = "AGENTS.md" if start.snapshot.is_there(folder / "AGENTS.md") else "CLAUDE.md"
        yield from dot_claude.folder_files(reader, folder, [name, ".claude/CLAUDE.md"], boundary)
        yield from shadowed(reader, folder / "CLAUDE.md", "project", by=folder / name)
    off = settings.get("autoMemoryEnabled") is False or start.is_set("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    for name in ("MEMORY.md", "team/MEMORY.md"):
        yield from dot_claude.memory_index(reader, dot_claude.memory_folder(start, config, settings) / name, off=off)


def listings(start: AgentContext) -> Iterator[Source]:
    config, settings = config_folder(start), _settings(start)
    user: Roots = [(config, "user")]
    shared: Roots = [] if start.env.get("VERBOO_CONFIG_DIR") else [(start.home / ".claude", "user")]
    project: Roots = [(folder / name, "project") for folder in reversed(start.chain) for name in (".verboo", ".claude")]
    skills: list[Source] = []
    for root, scope in user + shared + project:
        skills += read_skills(start, root / "skills", scope, SKILLS, nested=True)
    for root, scope in user + project:
        skills += dot_claude.commands(start, root / "commands", scope)
    plugins = installed_plugins(start, config, settings)
    for read in (plugin_commands, plugin_skills):
        skills += (source for plugin in plugins for source in read(start, plugin))
    budget = int(number(start.env, "SLASH_COMMAND_TOOL_CHAR_BUDGET") or start.window * 4 // 100)
    yield from Listing.of(start, skills).first_wins().cut_at(250).shrunk_evenly(budget, least=20).entries()
    agents: list[Source] = []
    for root, scope in project + user:
        agents += read_markdown(start, root / "agents", "agent", scope, dot_claude.AGENTS)
    agents += (agent for plugin in plugins for agent in plugin_agents(start, plugin))
    denied = set(strings(settings, "permissions", "deny"))
    yield from (
        Listing.of(start, agents, entry_with_tools)
        .first_wins()
        .hiding(lambda a: "permissions.deny names it" if denied & {f"Agent({a.name})", f"Task({a.name})"} else "")
        .entries()
    )


def mcp(start: AgentContext) -> McpSetup:
    state, off = config_folder(start) / ".config.json", strings(_settings(start), "disabledMcpjsonServers")
    servers = last_wins(
        servers_in(start, state, "user"),
        *(servers_in(start, folder / ".mcp.json", "project") for folder in start.ancestors),
        servers_in(start, state, "local", "projects", start.root.as_posix(), "mcpServers"),
        servers_in(start, _managed(start) / "managed-mcp.json", "managed"),
        off=lambda server: server.name in off,
    )
    return McpSetup(
        servers,
        tool_name="mcp__{server}__{tool}",
        sends="names" if start.env.get("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS") == "false" else "definitions",
        description_chars=2_048,
        instruction_chars=2_048,
    )


def config_folder(start: AgentContext) -> Path:
    return start.folder_from_env("VERBOO_CONFIG_DIR", start.home / ".verboo")


def _session_roots(start: AgentContext) -> list[Path]:
    shared = start.folder_from_env("VERBOO_PROJECTS_DIR", start.home / ".claude/projects")
    return [shared, start.home / ".openclaude/projects"]


def _managed(start: AgentContext) -> Path:
    return start.managed(
        linux="/etc/verboo-code", mac="/Library/Application Support/VerbooCode", windows=r"C:\Program Files\VerbooCode"
    )


def _settings(start: AgentContext) -> AgentSettings:
    project = (start.folder / ".verboo" / name for name in ("settings.json", "settings.local.json"))
    return start.settings(config_folder(start) / "settings.json", *project)


def _state(start: AgentContext) -> AgentSettings:
    return start.settings(config_folder(start) / ".config.json")


AGENT = Agent(
    id="verboo",
    name="Verboo Code",
    version="0.15.16",
    evidence="source",
    traces=(".verboo",),
    home_traces=(".verboo",),
    files=("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules"),
    config_folder=config_folder,
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    layout=Layout(
        (".verboo/skills", ".claude/skills"), ".claude/rules/{name}.md", dot_claude.paths_header, "AGENTS.md"
    ),
    memory_wrapper=90,
    sessions=SessionStore("claude", _session_roots, versions=r"0\.(?!2\.)", shortening=SHORTENING),
)
