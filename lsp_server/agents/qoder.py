"""Qoder CLI."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, McpSetup, Profile, SessionStore
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.caps import Cap
from lsp_server.agents.mechanisms.dot_claude import AgentSettings
from lsp_server.agents.mechanisms.grammar import BETWEEN_BACKTICKS, Grammar
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_markdown, read_skills
from lsp_server.agents.mechanisms.listings import Listing
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.plugins import installed_plugins
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import Activation, Fields, RuleFormat, patterns, read_rules
from lsp_server.agents.sources import Kind, Roots, Scope, Source
from lsp_server.markdown.front_matter import LOOSE, STRICT, yaml_line
from lsp_server.workspace.config import dig, number, string, strings, table

IMPORTS = Grammar(
    code=BETWEEN_BACKTICKS,
    accepts=re.compile(r"[./]|~/|(?!\w+://).*\.[A-Za-z0-9]+$"),
    hops=5,
    inline=True,
    repeats="always",
    outside="it lies outside the git root, which needs each user's approval",
)
SKILLS = HeaderFormat(LOOSE, when_to_use=" [{}]", honours_disable=True)


def _activate(fields: Fields) -> Activation:
    match fields.get("trigger"):
        case "always_on":
            return Activation("always")
        case "manual":
            return Activation("manual")
        case "model_decision" if string(fields, "description"):
            return Activation("described")
        case "model_decision":
            return Activation("manual", fault="`trigger: model_decision` needs a `description`")
        case "glob" if set(scoped := patterns(fields, "glob", "globs")) - {"**"}:
            return Activation("on match", scoped)
        case "glob":
            return Activation("manual", fault="`trigger: glob` needs a pattern other than **")
    if fields.get("alwaysApply") in ("true", "false"):
        return Activation("always" if fields["alwaysApply"] == "true" else "manual")
    return dot_claude.RULES.activate(fields)


def _rule_header(globs: list[str]) -> str:
    return f"trigger: glob\n{yaml_line('globs', globs)}"


RULES = RuleFormat((".md", ".mdc"), LOOSE, _activate, _rule_header, anchor="gitignore")


def profile(start: AgentContext) -> Profile:
    settings = _settings(start)
    model = start.model or string(settings, "model", "name") or string(settings, "model") or None
    return Profile(model, buffer=lambda window: 20_000 + max(13_000, (window - 20_000) // 20))


def memory(start: AgentContext) -> Iterator[Source]:
    config, settings = config_folder(start), _settings(start)
    by_setting = dot_claude.excluding(settings, "agentsMdExcludes")

    def excluded(path: Path, kind: Kind, scope: Scope) -> str:
        return by_setting(path, kind, scope) if scope in ("project", "local") and kind != "import" else ""

    reader = InstructionReader(
        start, IMPORTS, strips_comments=True, wrapper_tokens=14, wrapper_paths=2, excluded=excluded
    )
    rule_reader = replace(reader, strips_front_matter=STRICT)
    names = strings(settings, "context", "fileName") or ["AGENTS.md"]
    chain = start.chain_from(strings(settings, "context", "memoryBoundaryMarkers") or [".git"]) or [start.folder]
    root = chain[0]
    files = Cap(start.snapshot, "project instruction files", total=32_768, each=24_576)
    rules = Cap(start.snapshot, "rules", total=16_384, each=8_192)

    yield from reader.read((config / name for name in names), "user")
    for folder in (*chain, *start.visited):
        yield from map(files.fill, reader.read((folder / name for name in names), "project", boundary=root))
    found = [
        *read_rules(rule_reader, config / "rules", "user", RULES, base=root),
        *read_rules(rule_reader, root / _own_name(start) / "rules", "project", RULES, base=root, boundary=root),
    ]
    for plugin in installed_plugins(start, config, settings):
        of_plugin = read_rules(rule_reader, plugin.folder / "rules", "plugin", RULES, base=root)
        found += (rule._replace(plugin=plugin.name) for rule in of_plugin)
    yield from map(rules.fill, sorted(found, key=lambda rule: bool(rule.globs)))  # scoped rules get what is left
    twins = [f"{Path(name).stem}.local{Path(name).suffix}" for name in names]
    yield from reader.read((f / twin for f in (*chain, *start.visited) for twin in twins), "local", boundary=root)
    for folder, key in (
        (start.project_data(config / "projects"), "autoMemoryEnabled"),
        (config, "autoMemoryUserScopeEnabled"),
    ):
        off = settings.get(key) is not True
        yield from dot_claude.memory_index(reader, folder / "memory/MEMORY.md", off=off, in_chars=False)


def listings(start: AgentContext) -> Iterator[Source]:
    config, own, settings = config_folder(start), start.folder / _own_name(start), _settings(start)
    roots: Roots = [(config, "user"), (start.home / ".agents", "user")]
    roots += [(own, "project"), (start.folder / ".agents", "project")]
    if dig(settings, "skills", "loadFromAgentsDirectory") is False:
        roots = roots[::2]
    skills = [s for root, scope in roots for s in read_skills(start, root / "skills", scope, SKILLS, nested=True)]
    yield from (
        Listing.of(start, skills, lambda skill: " ".join(f"- {skill.name}: {skill.description}".split()).rstrip(":"))
        .first_wins()
        .each(dot_claude.overridden(table(settings, "skillOverrides")))
        .cut_at(int(number(settings, "skillListingMaxDescChars") or 300))
        .names_past(int(start.window * 4 * (number(settings, "skillListingBudgetFraction") or 0.05)))
        .entries()
    )
    agents = [
        *read_markdown(start, own / "agents", "agent", "project", HeaderFormat(LOOSE)),
        *read_markdown(start, config / "agents", "agent", "user", HeaderFormat(LOOSE)),
    ]
    yield from Listing.of(start, agents).first_wins().entries()


def mcp(start: AgentContext) -> McpSetup:
    user, project, local = settings_files(start)
    servers = last_wins(
        servers_in(start, user, "user"),
        servers_in(start, start.folder / ".mcp.json", "project"),
        servers_in(start, project, "project"),
        servers_in(start, local, "local"),
    )
    return McpSetup(
        servers,
        tool_name="mcp__{server}__{tool}",
        sends="definitions" if dig(_settings(start), "mcp", "lazyLoad") is False else "nothing",
    )


def _own_name(start: AgentContext) -> str:
    return start.env.get("QODER_CONFIG_DIR_NAME") or ".qoder"


def config_folder(start: AgentContext) -> Path:
    return start.folder_from_env(
        "QODER_CONFIG_DIR", start.folder_from_env("QODER_CLI_HOME", start.home) / _own_name(start)
    )


def _session_roots(start: AgentContext) -> list[Path]:
    in_china = start.folder_from_env("QODERCN_CONFIG_DIR", start.home / ".qoder-cn")
    return [config_folder(start) / "projects", in_china / "projects"]


def settings_files(start: AgentContext) -> tuple[Path, Path, Path]:
    own = start.folder / _own_name(start)
    return config_folder(start) / "settings.json", own / "settings.json", own / "settings.local.json"


def _settings(start: AgentContext) -> AgentSettings:
    return start.settings(*settings_files(start), join_lists=False)


AGENT = Agent(
    id="qoder",
    name="Qoder",
    version="1.1.112",
    evidence="source",
    traces=(".qoder",),
    home_traces=(".qoder",),
    files=("AGENTS.md", "AGENTS.local.md"),
    config_folder=config_folder,
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    layout=Layout((".qoder/skills", ".agents/skills"), ".qoder/rules/{name}.md", _rule_header, "AGENTS.md"),
    sessions=SessionStore("claude", _session_roots, versions=r"1\.1\."),
)
