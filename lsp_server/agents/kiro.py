"""Kiro, the IDE and the CLI."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, McpSetup, Profile
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.headers import DOCUMENTED, read_skills
from lsp_server.agents.mechanisms.listings import Listing, unknown
from lsp_server.agents.mechanisms.mcp_settings import last_wins, servers_in
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import Activation, Fields, RuleFormat, patterns, read_rules
from lsp_server.agents.sources import Link, Piece, Source
from lsp_server.markdown.front_matter import LOOSE, STRICT, yaml_line
from lsp_server.markdown.spans import Lines, Span
from lsp_server.workspace.config import string

_REFERENCE = re.compile(r"(?<!`)#\[\[file:([^\]:\r\n<]{1,500})(?::(\d{1,9})(?:-(\d{1,9}))?)?\]\]")
_FOLDER_REFERENCE = re.compile(r"(?<!`)#\[\[folder:[^\]\r\n<]{1,500}\]\]")


def _activate(fields: Fields) -> Activation:
    match fields.get("inclusion"):
        case "fileMatch" if scoped := patterns(fields, "fileMatchPattern"):
            return Activation("on match", scoped)
        case "fileMatch":
            return Activation("manual", fault="`inclusion: fileMatch` needs a `fileMatchPattern`")
        case "auto":
            complete = string(fields, "name") and string(fields, "description")
            return Activation(
                "described", uncertain="" if complete else "without a name and description this is unverified"
            )
        case "manual":
            return Activation("manual")
    return Activation("always")


def _rule_header(globs: list[str]) -> str:
    return f"inclusion: fileMatch\n{yaml_line('fileMatchPattern', globs if globs[1:] else globs[0])}"


RULES = RuleFormat((".md",), LOOSE, _activate, _rule_header, depth=0)


def memory(start: AgentContext) -> Iterator[Source]:
    reader = InstructionReader(start)
    rule_reader = replace(reader, strips_front_matter=STRICT)

    def with_references(source: Source, base: Path) -> Source:
        if not source.path or source.state == "ignored":
            return source
        text, name = start.snapshot.text(source.path), source.path.name
        references = [(match, start.path(match[1], base)) for match in _REFERENCE.finditer(text)]
        source = reader.attach(source, (Link(Span(*match.span()), target) for match, target in references))
        parts = [
            _named_lines(part, [match for match, target in references if target == part.path])
            if isinstance(part, Source)
            else part
            for part in source.parts
        ]
        if source.state == "loaded" and _FOLDER_REFERENCE.search(text):
            parts.append(unknown("import", source.scope, f"the folders that {name} lists"))
        return source._replace(parts=tuple(parts))

    user, project = config_folder(start) / "steering", start.root / ".kiro/steering"
    yield from (with_references(source, user) for source in reader.read([user / "AGENTS.md"], "user"))
    yield from (with_references(s, user) for s in read_rules(rule_reader, user, "user", RULES, base=start.root))
    for folder in (*start.chain, *start.visited):
        yield from (with_references(source, folder) for source in reader.read([folder / "AGENTS.md"], "project"))
    yield from (
        with_references(s, start.root) for s in read_rules(rule_reader, project, "project", RULES, base=start.root)
    )


def _named_lines(file: Source, references: list[re.Match[str]]) -> Source:
    """Only the lines that the references name, unless one names the whole file."""
    if not all(match[2] for match in references):
        return file
    lines = Lines(file.own_text)
    ranges = sorted({(int(match[2]), int(match[3] or match[2])) for match in references})
    spans = (Span(lines.span(max(first - 1, 0)).start, lines.span(last).start) for first, last in ranges)
    return file._replace(parts=tuple(Piece(lines.text[begin:end], begin) for begin, end in spans))


def listings(start: AgentContext) -> Iterator[Source]:
    skills = [
        *read_skills(start, start.root / ".kiro/skills", "project", DOCUMENTED, nested=False),
        *read_skills(start, config_folder(start) / "skills", "user", DOCUMENTED, nested=False),
    ]
    yield from Listing.of(start, skills).first_wins().entries()


def mcp(start: AgentContext) -> McpSetup:
    servers = last_wins(
        servers_in(start, config_folder(start) / "settings/mcp.json", "user"),
        servers_in(start, start.root / ".kiro/settings/mcp.json", "project"),
    )
    return McpSetup(servers)


def config_folder(start: AgentContext) -> Path:
    return start.home / ".kiro"


AGENT = Agent(
    id="kiro",
    name="Kiro",
    version="docs of 2026",
    evidence="docs",
    traces=(".kiro",),
    home_traces=(".kiro",),
    files=("AGENTS.md",),
    config_folder=config_folder,
    profile=lambda start: Profile(start.model, buffer=lambda window: window // 5),
    memory=memory,
    listings=listings,
    mcp=mcp,
    layout=Layout((".kiro/skills",), ".kiro/steering/{name}.md", _rule_header, "AGENTS.md"),
    starts_anywhere=False,
)
