"""Cline."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, McpSetup, Profile, SessionStore
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.dot_claude import paths_header
from lsp_server.agents.mechanisms.headers import DOCUMENTED, read_markdown, read_skills
from lsp_server.agents.mechanisms.listings import Listing, unknown
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import Activation, Fields, RuleFormat, patterns, read_rules
from lsp_server.agents.sources import Hook, Roots, Source
from lsp_server.markdown.front_matter import STRICT

_DISPUTED = "uncertain: its docs say so, but its source may send the rule always"


def _activate(fields: Fields) -> Activation:
    if fields.get("disabled") == "true":
        return Activation("off")
    if fields.get("paths") == []:
        return Activation("off", uncertain=_DISPUTED)
    scoped = patterns(fields, "paths")
    return Activation("on match", scoped, uncertain=_DISPUTED) if scoped else Activation("always")


RULES = RuleFormat(
    (".md", ".markdown", ".txt"),
    STRICT,
    _activate,
    paths_header,
    anchor="base",
    skips=("workflows", "hooks", "skills"),
)


def memory(start: AgentContext) -> Iterator[Source]:
    root = start.root
    reader = InstructionReader(start, wrapper_tokens=6)
    rule_reader = replace(reader, strips_front_matter=STRICT)
    yield from reader.read([start.home / ".agents/AGENTS.md"], "user")
    for folder in (config_folder(start) / "rules", start.home / "Documents/Cline/Rules", start.home / "Cline/Rules"):
        yield from read_rules(rule_reader, folder, "user", RULES, base=root)
    for rule in read_rules(rule_reader, _documents(start) / "Cline/Rules", "user", RULES, base=root):
        yield rule.unverified("Cline creates user rules here, but may look for them only in ~/Documents")
    yield from reader.read([root / "AGENTS.md", root / ".clinerules"], "project")  # the latter is a file or a folder
    for name in (".clinerules", ".cline/rules"):
        yield from read_rules(rule_reader, root / name, "project", RULES, base=root)
    for source in reader.read([root / ".cursorrules", root / ".windsurfrules"], "project"):
        yield source.unverified("its docs say that it is read; its source does not")


def listings(start: AgentContext) -> Iterator[Source]:
    roots: Roots = [(config_folder(start), "user"), (start.home / ".agents", "user")]
    roots += [(start.root / name, "project") for name in (".cline", ".clinerules", ".agents", ".claude")]
    skills = (s for root, scope in roots for s in read_skills(start, root / "skills", scope, DOCUMENTED, nested=False))
    yield from Listing.of(start, skills).first_wins().cut_at(1_024).entries()
    agents = [
        *read_markdown(start, start.root / ".cline/agents", "agent", "project", DOCUMENTED),
        *read_markdown(start, config_folder(start) / "agents", "agent", "user", DOCUMENTED),
    ]
    yield from Listing.of(start, agents).first_wins().entries()


def preamble(start: AgentContext) -> Iterator[Source]:
    """A hook is a program that is named after its event."""
    folders: Roots = [(_documents(start) / "Cline/Hooks", "user"), (start.root / ".clinerules/hooks", "project")]
    for folder, scope in folders:
        for path in (folder / name for name in start.snapshot.names(folder)):
            if path.stem in ("TaskStart", "UserPromptSubmit") and path.suffix in ("", ".ps1"):
                hook = Hook(path, 0, path.stem, str(path))
                yield unknown("hook", scope, f"the {path.stem} hook")._replace(hook=hook)


def mcp(start: AgentContext) -> McpSetup:
    data = _data_folder(start)
    own = start.folder_from_env("CLINE_MCP_SETTINGS_PATH", data / "settings/cline_mcp_settings.json")
    servers = last_wins(
        servers_in(start, config_folder(start) / "mcp.json", "user"),
        servers_in(start, own, "user"),
        servers_in(start, start.root / ".cline/mcp.json", "project"),
    )
    return McpSetup(servers, "{server}__{tool}")


def _documents(start: AgentContext) -> Path:
    """The system's folder for documents, which may be translated or moved."""
    folders = start.folder_from_env("XDG_CONFIG_HOME", start.home / ".config") / "user-dirs.dirs"
    if named := re.search(r'(?m)^XDG_DOCUMENTS_DIR="(.+)"', start.snapshot.text(folders)):
        return start.path(named[1].replace("$HOME", "~", 1))
    synced = start.folder_from_env("ONEDRIVE", start.home) / "Documents"
    return synced if start.snapshot.is_folder(synced / "Cline") else start.home / "Documents"


def config_folder(start: AgentContext) -> Path:
    return start.folder_from_env("CLINE_DIR", start.home / ".cline")


def _data_folder(start: AgentContext) -> Path:
    return start.folder_from_env("CLINE_DATA_DIR", config_folder(start) / "data")


def _session_roots(start: AgentContext) -> list[Path]:
    data = _data_folder(start)
    return [start.folder_from_env("CLINE_SESSION_DATA_DIR", data / "sessions"), data / "tasks"]


AGENT = Agent(
    id="cline",
    name="Cline",
    version="4.1.13",
    evidence="source",
    traces=(".clinerules", ".cline"),
    home_traces=(".cline", "Documents/Cline"),
    files=(),
    config_folder=config_folder,
    profile=lambda start: Profile(start.model, buffer=lambda window: window // 10),
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=Layout((".cline/skills", ".agents/skills")),
    starts_anywhere=False,
    sessions=SessionStore("cline", _session_roots),
)
