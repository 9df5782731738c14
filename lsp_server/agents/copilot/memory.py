"""Copilot CLI's instruction files and rules."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.copilot.settings import config_folder
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.grammar import Grammar
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import EVERYTHING, Activation, Fields, RuleFormat, patterns, read_rules
from lsp_server.agents.sources import Piece, Scope, Source
from lsp_server.markdown.front_matter import Dialect, yaml_line
from lsp_server.workspace.config import strings

# It goes line by line, and only LF ends one. Any three marks close a fence, and an open span ends with its line.
_CODE = re.compile(
    r"""^[^\S\n]*+ (?P<fence>```|~~~) (?s:.*?) (?:\n[^\S\n]*+(?P=fence).* | \Z)
    | (?P<ticks>`++) (?:.*?(?<!`)(?P=ticks)(?!`) | .*)""",
    re.MULTILINE | re.VERBOSE,
)
_IMPORTS = Grammar(
    code=_CODE,
    accepts=re.compile(r"(?![A-Za-z]:[/\\])[^/]"),  # no absolute path
    hops=8,
    follows=re.compile(r"[^A-Za-z0-9_]"),
    word=re.compile(r"""[^\s<>'"`]{1,1024}"""),
    trailing=".,;:!?)]}",
    repeats="across top files",
)
_YAML = Dialect(line_keys=("applyTo", "paths", "excludeAgent"), repeated_keys=True)
_OWN_FOLDERS = (".github", ".claude")  # the only ones with a dot whose rules count
_POINTER_GUIDE_TOKENS = 95  # what it says of the files that it only points to


def _activate(fields: Fields) -> Activation:
    if "coding-agent" in strings(fields, "excludeAgent"):
        return Activation("off")
    scoped = patterns(fields, "applyTo") or patterns(fields, "paths")
    has_blank = isinstance(items := fields.get("applyTo"), list) and "" in items and bool(scoped)
    return Activation("always") if set(scoped) <= set(EVERYTHING) and not has_blank else Activation("on match", scoped)


def apply_to_header(globs: list[str]) -> str:
    return yaml_line("applyTo", ",".join(globs))


RULES = RuleFormat(
    (".instructions.md",),
    _YAML,
    _activate,
    apply_to_header,
    lookalikes=(".md",),
    indexes_scoped=True,
    any_case=True,
    dot_files=False,
)
CLAUDE_RULES = RuleFormat(
    (".md",),
    _YAML,
    _activate,
    dot_claude.paths_header,
    indexes_scoped=True,
    any_case=True,
    dot_files=False,
)


def memory(start: AgentContext) -> Iterator[Source]:
    firsts: dict[str, Source] = {}
    for source in _found(start):
        first = firsts.setdefault(source.own_text, source) if source.state == "loaded" else source
        if first is source or not first.path:
            yield source
        else:
            yield source.withheld("ignored", f"{first.path.name} has the same text")


def _found(start: AgentContext) -> Iterator[Source]:
    config = config_folder(start)
    reader = InstructionReader(start, _IMPORTS, wrapper_tokens=8)
    plain = replace(reader, grammar=None)
    yield from reader.read([config / "copilot-instructions.md"], "user", boundary=config)
    ends = list(dict.fromkeys([start.root, start.folder]))
    for folder in (*start.chain, *start.visited):
        paths = [_in_any_case(start, folder / ".github", "copilot-instructions.md")]
        paths += [_in_any_case(start, folder, name) for name in ("AGENTS.md", "CLAUDE.md")]
        if folder not in ends:
            paths.append(folder / ".claude/CLAUDE.md")
        yield from reader.read(paths, "project", boundary=start.root)
        yield from plain.read([_in_any_case(start, folder, "GEMINI.md")], "project")
    yield from _rules(plain, config / "instructions", "user", RULES, base=start.root)
    for folder in (*ends, *start.visited):
        yield from _rules_of(plain, folder, "project", base=folder)
    for extra in filter(None, map(str.strip, start.env.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(","))):
        folder = start.path(extra)
        yield from _rules(plain, folder, "user", RULES._replace(lookalikes=(), skips=_OWN_FOLDERS), base=start.root)
        yield from _rules_of(plain, folder, "user", base=start.root)
        if start.snapshot.is_file(path := _in_any_case(start, folder, "AGENTS.md")):
            yield _pointer(start, path)


def _rules_of(reader: InstructionReader, folder: Path, scope: Scope, *, base: Path) -> Iterator[Source]:
    yield from _rules(reader, folder / ".github/instructions", scope, RULES, base=base)
    yield from _rules(reader, folder / ".claude/rules", scope, CLAUDE_RULES, base=base)


def _rules(reader: InstructionReader, folder: Path, scope: Scope, form: RuleFormat, *, base: Path) -> Iterator[Source]:
    real = reader.start.snapshot.real
    for rule in read_rules(reader, folder, scope, form, base=base):
        is_behind_link = rule.path and real(rule.path.parent) != real(folder) / rule.path.parent.relative_to(folder)
        yield rule.withheld("ignored", "a linked folder among the rules is not followed") if is_behind_link else rule


def _in_any_case(start: AgentContext, folder: Path, name: str) -> Path:
    """The usual spelling wins."""
    others = [other for other in start.snapshot.names(folder) if other.lower() == name.lower()]
    others = [other for other in others if start.snapshot.is_there(folder / other)]
    return folder / (name if name in others or not others else others[0])


def _pointer(start: AgentContext, path: Path) -> Source:
    row = (Piece(f"| {path.parent} | {path} | {path.parent} |\n"),)
    source = Source(path, start.snapshot.real(path), "instructions", "user", "listed", row)
    return source._replace(wrapper_tokens=_POINTER_GUIDE_TOKENS, reason="the model asks for it")
