"""Claude Code."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, McpSetup, Profile
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.dot_claude import Settings
from lsp_server.agents.mechanisms.headers import read_markdown, read_skills
from lsp_server.agents.mechanisms.listings import Listing, built_in, entry_with_tools, plain_entry
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.reader import Reader
from lsp_server.agents.mechanisms.shadows import shadowed
from lsp_server.agents.sources import Kind, Scope, Source
from lsp_server.agents.start import Start
from lsp_server.workspace.config import dig, number, string, strings, table

DEFAULT_MODEL = "claude-opus-5-6"
ALIASES = {"default": DEFAULT_MODEL, "opus": DEFAULT_MODEL, "sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-5-5"}
WINDOWS = {DEFAULT_MODEL: 400_000, "claude-sonnet-4-6": 200_000, "claude-sonnet-4-5": 200_000}
# Prompt with reminders; tools with deferral on; tools with deferral off.
OWN_TOKENS = {
    DEFAULT_MODEL: (2_600, 7_120, 14_130),
    "claude-sonnet-5-6": (2_840, 7_120, 14_130),
    "claude-haiku-5-5": (3_180, 7_120, 14_130),
    "claude-sonnet-4-5": (7_080, 10_660, 20_140),
}
BUILT_IN_SKILL_CHARS, BUILT_IN_SKILL_TOKENS = 6_400, 1_400
OWN_NAMES, FALLBACK_NAMES = ["CLAUDE.md", ".claude/CLAUDE.md"], ["AGENTS.md", ".claude/AGENTS.md"]
IMPORTS = replace(dot_claude.IMPORTS, trailing=".,;:!?)]}")


def profile(start: Start) -> Profile:
    settings = _settings(start)
    name = start.model or _variable(start, "ANTHROPIC_MODEL") or string(settings, "model") or DEFAULT_MODEL
    model = ALIASES.get(name.removesuffix("[1m]"), name.removesuffix("[1m]"))
    known = next((known for known in (*OWN_TOKENS, *WINDOWS) if known in model), "")
    switched_off = any(_is_set(start, variable) for variable in ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"))
    compacts = not switched_off and {**_state(start), **settings}.get("autoCompactEnabled") is not False
    window = 1_000_000 if name.endswith("[1m]") or (known == DEFAULT_MODEL and not compacts) else WINDOWS.get(known)
    window = int(number(_variable(start, "CLAUDE_CODE_AUTO_COMPACT_WINDOW")) or 0) or window
    unknown = Profile(model, window, auto_compact=compacts, buffer=lambda _: 33_000)
    if known not in OWN_TOKENS:
        return unknown
    prompt, loaded, every = OWN_TOKENS[known]
    tools = loaded if _defers(start) else every
    return replace(unknown, system_prompt=prompt, system_tools=tools, deferred_tools=every - tools)


def memory(start: Start) -> Iterator[Source]:
    config, settings = _config(start), _settings(start)
    by_setting = dot_claude.excluding(settings, "claudeMdExcludes")
    boundary = dot_claude.import_boundary(start, _state(start))

    def excluded(path: Path, kind: Kind, scope: Scope) -> str:
        if boundary and kind == "rule" and scope == "project" and path.is_relative_to(start.root):
            leaves = not start.snapshot.real(path).is_relative_to(start.root)
            return "it is a link that leaves the project" if leaves else by_setting(path, kind, scope)
        return by_setting(path, kind, scope)

    reader = Reader(
        start,
        IMPORTS,
        strips_front_matter=True,
        strips_comments=True,
        most_bytes=4 * 1024 * 1024,
        wrapper_tokens=13,
        wrapper_paths=1,
        excluded=excluded,
    )
    yield from reader.read([_managed(start) / "CLAUDE.md"], "managed")
    yield from dot_claude.home_files(reader, config, config / "rules", "user")

    def own_file(folders: list[Path]) -> Path | None:
        paths = (folder / name for folder in folders for name in (*OWN_NAMES, "CLAUDE.local.md"))
        return next((path for path in paths if path.parent != config and reader.has_text(path, "project")), None)

    # One file of its own on the way to the starting folder switches off every AGENTS.md.
    user_settings = start.settings(config / "settings.json")
    mode = string(user_settings, "pluginConfigs", "agents-md@builtin", "options", "instructionFiles")
    switch = own_file(start.ancestors)
    hidden: list[tuple[Path, Path | None]] = []
    for folder in (*start.ancestors, *start.visited):
        hider = own_file([folder]) or switch
        falls_back = mode == "claude-md-and-agents-md" or not (hider or mode == "claude-md")
        fallbacks = [name for name in FALLBACK_NAMES if (folder / name).parent != config]
        yield from dot_claude.folder_files(reader, folder, OWN_NAMES + fallbacks * falls_back, boundary)
        hidden += [(folder / name, hider) for name in fallbacks if not falls_back]
    for path, hider in hidden:
        if hider and mode != "claude-md":
            yield from shadowed(reader, path, "project", by=hider)
        elif start.snapshot.is_file(path) and start.snapshot.real(path) not in reader.seen:
            yield reader.unread(path, "project", "the setting instructionFiles turns AGENTS.md off")

    off = settings.get("autoMemoryEnabled") is False or _is_set(start, "CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    index = dot_claude.memory_folder(start, config, settings) / "MEMORY.md"
    for source in dot_claude.memory_index(reader, index, off=off):
        yield replace(source, wrapper_tokens=48 + source.own_text.count("\n"))  # each line is quoted


def listings(start: Start) -> Iterator[Source]:
    config, settings = _config(start), _settings(start)
    user: list[tuple[Path, Scope]] = [(config, "user")]
    project: list[tuple[Path, Scope]] = [(folder / ".claude", "project") for folder in reversed(start.chain)]
    nested: list[tuple[Path, Scope]] = [(folder / ".claude", "project") for folder in start.visited]
    skills: list[Source] = []
    for root, scope in user + project + nested:
        skills += read_skills(start, root / "skills", scope, dot_claude.SKILLS, nested=False)
    for root, scope in user + project:
        skills += read_markdown(start, root / "commands", "command", scope, dot_claude.SKILLS)
    for kind in ("command", "skill"):
        skills += dot_claude.plugin_sources(start, config, settings, kind)
    yield built_in(BUILT_IN_SKILL_TOKENS)
    yield from (
        Listing.of(start, skills, _skill_entry)
        .first_wins()
        .each(dot_claude.overridden(table(settings, "skillOverrides")))
        .cut_at(int(number(settings, "skillListingMaxDescChars") or 1_536))
        .names_past(_skill_budget(start, settings), taken=BUILT_IN_SKILL_CHARS)
        .entries(switch='"skillOverrides": {"{name}": "off"} in .claude/settings.json')
    )
    agents = [
        *(
            a
            for root, scope in project + user
            for a in read_markdown(start, root / "agents", "agent", scope, dot_claude.AGENTS)
        ),
        *dot_claude.plugin_sources(start, config, settings, "agent"),
    ]
    yield from (
        Listing.of(start, agents, entry_with_tools)
        .first_wins()
        .hiding(dot_claude.denied_agent(settings))
        .entries(switch='"Agent({name})" under permissions.deny in .claude/settings.json')
    )


def mcp(start: Start) -> McpSetup:
    state, own = _state_file(start), ("projects", start.root.as_posix())
    off = strings(_settings(start), "disabledMcpjsonServers")
    off += [
        name for key in ("disabledMcpjsonServers", "disabledMcpServers") for name in strings(_state(start), *own, key)
    ]
    servers = last_wins(
        servers_in(start, state, "user"),
        *(servers_in(start, folder / ".mcp.json", "project") for folder in start.ancestors),
        servers_in(start, state, "local", *own, "mcpServers"),
        off=lambda server: server.name in off,
    )
    return McpSetup(
        servers,
        tool_name="mcp__{server}__{tool}",
        sends="names" if _defers(start) else "definitions",
        sends_instructions=True,
        description_chars=4_096,
        switch='"{name}" under disabledMcpjsonServers in .claude/settings.json, or /mcp disable {name}',
    )


def _skill_entry(source: Source) -> str:
    renamed = source.kind == "skill" and source.description and source.title not in source.name
    return plain_entry(replace(source, name=f"{source.name} ({source.title})") if renamed else source)


def _skill_budget(start: Start, settings: Settings) -> int:
    whole_window_chars = 3_000_000 if start.model == DEFAULT_MODEL else start.window * 4
    share = number(settings, "skillListingBudgetFraction") or 0.01
    return int(number(_variable(start, "SLASH_COMMAND_TOOL_CHAR_BUDGET")) or whole_window_chars * share)


def _config(start: Start) -> Path:
    return start.moved("CLAUDE_CONFIG_DIR", start.home / ".claude")


def _managed(start: Start) -> Path:
    return start.managed(
        linux="/etc/claude-code", mac="/Library/Application Support/ClaudeCode", windows=r"C:\Program Files\ClaudeCode"
    )


def _settings(start: Start) -> Settings:
    project = (start.folder / ".claude" / name for name in ("settings.json", "settings.local.json"))
    return start.settings(_config(start) / "settings.json", *project, _managed(start) / "managed-settings.json")


def _state_file(start: Start) -> Path:
    return start.moved("CLAUDE_CONFIG_DIR", start.home) / ".claude.json"


def _state(start: Start) -> Settings:
    return start.settings(_state_file(start))


def _variable(start: Start, name: str) -> str:
    value = dig(_settings(start), "env", name)
    return start.env.get(name, "") if value is None else str(value)


def _is_set(start: Start, name: str) -> bool:
    return _variable(start, name).lower() in ("1", "true", "yes", "on")


def _defers(start: Start) -> bool:
    return _variable(start, "ENABLE_TOOL_SEARCH").lower() not in ("false", "0")


AGENT = Agent(
    id="claude",
    name="Claude Code",
    version="2.1.358",
    evidence="observed",
    traces=(".claude", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
    home_traces=(".claude",),
    files=(*OWN_NAMES, "CLAUDE.local.md", *FALLBACK_NAMES, ".claude/rules", ".claude/skills"),
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    layout=Layout((".claude/skills",), ".claude/rules/{name}.md", dot_claude.paths_header, "CLAUDE.md"),
    memory_wrapper=45,
)
