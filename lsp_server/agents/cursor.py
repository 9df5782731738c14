"""Cursor."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, McpSetup, Profile
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.headers import DOCUMENTED, read_markdown, read_skills
from lsp_server.agents.mechanisms.hooks import HookFormat, hooks_in
from lsp_server.agents.mechanisms.listings import Listing
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import Activation, Fields, RuleFormat, patterns, read_rules
from lsp_server.agents.sources import Roots, Source
from lsp_server.markdown.front_matter import LOOSE, STRICT
from lsp_server.workspace.config import string

SKILL_FOLDERS = (".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills")
SKILLS = DOCUMENTED._replace(honours_disable=True, honours_paths=True)
HOOKS = HookFormat({"sessionStart": None}, lambda handler: string(handler, "command"))


def _activate(fields: Fields) -> Activation:
    if fields.get("alwaysApply") == "true":
        return Activation("always")
    if scoped := patterns(fields, "globs"):
        return Activation("on match", scoped)
    return Activation("described" if string(fields, "description") else "manual")


def _rule_header(globs: list[str]) -> str:
    return f"globs: {','.join(globs)}\nalwaysApply: false"  # unquoted, as documented


RULES = RuleFormat((".mdc",), LOOSE, _activate, _rule_header, anchor="base", lookalikes=(".md",))


def memory(start: AgentContext) -> Iterator[Source]:
    reader = InstructionReader(start)
    rule_reader = replace(reader, strips_front_matter=STRICT)
    yield from read_rules(rule_reader, config_folder(start) / "rules", "user", RULES, base=start.root)
    for folder in (*start.chain, *start.visited):
        yield from reader.read([folder / "AGENTS.md", folder / "CLAUDE.md"], "project")
    yield from read_rules(rule_reader, start.root / ".cursor/rules", "project", RULES, base=start.root)
    for source in (
        *reader.read([start.root / ".cursorrules"], "project"),
        *reader.read([start.root / "CLAUDE.local.md"], "local"),
    ):
        yield source.unverified("that it is read is unverified")


def listings(start: AgentContext) -> Iterator[Source]:
    places: Roots = [(start.root, "project"), (start.home, "user")]
    skills: list[Source] = []
    agents: list[Source] = []
    for place, scope in places:
        for name in SKILL_FOLDERS:
            skills += read_skills(start, place / name, scope, SKILLS, nested=True)
        for name in (".cursor", ".claude", ".codex"):
            agents += read_markdown(start, place / name / "agents", "agent", scope, DOCUMENTED)
    yield from Listing.of(start, skills).first_wins().entries()
    yield from Listing.of(start, agents).first_wins().entries()


def preamble(start: AgentContext) -> Iterator[Source]:
    yield from hooks_in(start, start.root / ".cursor/hooks.json", "project", HOOKS)
    yield from hooks_in(start, config_folder(start) / "hooks.json", "user", HOOKS)


def mcp(start: AgentContext) -> McpSetup:
    servers = last_wins(
        servers_in(start, config_folder(start) / "mcp.json", "user"),
        servers_in(start, start.root / ".cursor/mcp.json", "project"),
    )
    return McpSetup(servers, sends="names")


def config_folder(start: AgentContext) -> Path:
    return start.home / ".cursor"


AGENT = Agent(
    id="cursor",
    name="Cursor",
    version="docs of 2026",
    evidence="docs",
    traces=(".cursor", ".cursorrules"),
    home_traces=(".cursor",),
    files=("AGENTS.md", "CLAUDE.md"),
    config_folder=config_folder,
    profile=lambda start: Profile(start.model),
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=Layout(SKILL_FOLDERS, ".cursor/rules/{name}.mdc", _rule_header, "AGENTS.md"),
    starts_anywhere=False,
)
