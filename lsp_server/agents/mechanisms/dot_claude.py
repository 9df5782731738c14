"""The `.claude` conventions, which more than one agent follows."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsp_server.agents.agent_context import AgentContext, is_true
from lsp_server.agents.mechanisms.caps import cap_index
from lsp_server.agents.mechanisms.grammar import Grammar
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_header
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.rules import Activation, Fields, RuleFormat, patterns, read_rules
from lsp_server.agents.sources import Kind, Scope, Source
from lsp_server.markdown.front_matter import SPECIAL, Dialect, FrontMatter, front_matter, yaml_line
from lsp_server.workspace.config import dig, string, strings
from lsp_server.workspace.globs import Globs

AgentSettings = Mapping[str, Any]

_TEXT_TYPES = """
    md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv ini cfg conf config properties env lock
    log html htm css scss sass less js ts jsx tsx mjs cjs mts cts vue svelte astro ejs hbs pug jade py pyi pyw rb
    erb rake go rs java kt kts scala c cc cpp cxx h hpp hxx cs swift php pl pm lua r dart ex exs erl hrl clj cljs
    cljc edn hs lhs elm ml mli f f90 f95 for sh bash zsh fish ps1 bat cmd sql graphql gql proto cmake make makefile
    gradle sbt diff patch
"""
IMPORTS = Grammar(
    word=re.compile(r"(?:[^\s\\]|\\ ){1,1024}"),
    accepts=re.compile(r"[A-Za-z0-9._-]|~/|/."),
    hops=4,
    drops_fragment=True,
    expands_home=True,
    extensions=frozenset(_TEXT_TYPES.split()),
    outside="it lies outside the starting folder, which needs each user's approval",
)


def _activate(fields: Fields) -> Activation:
    scoped = patterns(fields, "paths")
    return Activation("on match", scoped) if set(scoped) - {"**", "/**", "**/**"} else Activation("always")


def paths_header(globs: list[str]) -> str:
    return yaml_line("paths", globs)


def only_for_the_user(fields: Fields) -> str:
    return "it sets disable-model-invocation" if is_true(string(fields, "disable-model-invocation")) else ""


def _header_fields(header: FrontMatter) -> Fields | None:
    """Invalid YAML is mended by quoting values, which fails beside a block of text, and more often with CRLF."""
    is_crlf = "\r\n" in header.yaml
    if (_MORE_THAN_TEXT if is_crlf else _BLOCK).search(header.yaml):
        return header.fields(YAML._replace(quotes="", tabs=is_crlf))
    return header.fields(YAML)


YAML = Dialect(SPECIAL, tabs=True, repeated_keys=True, closes_early=True)
_BLOCK = re.compile(r"^[\w-]+:[ \t]+[|>][-+]?[ \t]*$", re.MULTILINE)
# A value that starts like a block, a tag, an alias, a table or a list with more after it, or that has a comment.
_MORE_THAN_TEXT = re.compile(r"^[\w-]+: (?:[|>&!]|\*\w|\{.*\}\r|\[(?!.*\]\r)|[^\"'\n].* #)", re.MULTILINE)
RULES = RuleFormat(
    (".md",),
    YAML,
    _activate,
    paths_header,
    anchor="gitignore",
    lookalikes=(".mdc",),
    imports_at_start=True,
    reread=_header_fields,
)
COMMANDS = HeaderFormat(
    YAML, dot_folders=True, named_by_path=True, when_to_use=" - {}", hidden=only_for_the_user, reread=_header_fields
)
SKILLS = COMMANDS._replace(honours_paths=True)
AGENTS = HeaderFormat(YAML, needs=("name", "description"), reread=_header_fields)


def excluding(settings: AgentSettings, key: str) -> Callable[[Path, Kind, Scope], str]:
    globs = Globs(tuple(strings(settings, key)))
    return lambda path, _, scope: f"it is excluded by {key}" if scope != "managed" and globs.matches(path) else ""


def import_boundary(start: AgentContext, state: AgentSettings) -> Path | None:
    """`state` is the agent's own record of what the user has approved."""
    is_approved = dig(state, "projects", start.main_tree.as_posix(), "hasClaudeMdExternalIncludesApproved") is True
    return None if is_approved else start.folder


def home_files(reader: InstructionReader, folder: Path, rules: Path, scope: Scope) -> Iterator[Source]:
    yield from reader.read([folder / "CLAUDE.md"], scope)
    yield from read_rules(reader, rules, scope, RULES, base=reader.start.folder)


def ancestors_with_files(start: AgentContext) -> list[Path]:
    """Those in which `folder_files` may find something."""
    return start.holding(start.ancestors, (".claude", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"))


def folder_files(reader: InstructionReader, folder: Path, names: list[str], boundary: Path | None) -> Iterator[Source]:
    if not is_main_checkout(reader.start, folder):
        yield from reader.read((folder / name for name in names), "project", boundary=boundary)
        yield from read_rules(reader, folder / ".claude/rules", "project", RULES, base=folder, boundary=boundary)
    yield from reader.read([folder / "CLAUDE.local.md"], "local", boundary=boundary)


def is_main_checkout(start: AgentContext, folder: Path) -> bool:
    """From a work tree inside its own repository, the folders above would send every shared file again."""
    return start.main_tree != start.root and folder.is_relative_to(start.main_tree) and folder in start.root.parents


def memory_folder(start: AgentContext, config: Path, settings: AgentSettings) -> Path:
    moved = string(settings, "autoMemoryDirectory")
    return start.path(moved) if moved else start.project_data(config / "projects") / "memory"


def memory_index(reader: InstructionReader, path: Path, *, off: bool, in_chars: bool = True) -> Iterator[Source]:
    for source in replace(reader, grammar=None).read([path], "user", kind="memory"):
        capped = cap_index(reader.start.snapshot, source, lines=200, size=25_000, in_chars=in_chars)
        yield source.withheld("ignored", "auto-memory is off") if off else capped


def commands(start: AgentContext, folder: Path, scope: Scope) -> Iterator[Source]:
    paths = [path for path in start.files_in(folder) if path.suffix == ".md"]
    return (read_header(start, path, "command", scope, COMMANDS, name) for path, name in command_names(folder, paths))


def command_names(folder: Path, paths: list[Path]) -> Iterator[tuple[Path, str]]:
    """A subfolder that holds a SKILL.md is that one command."""
    skills = {path.parent: path for path in paths if path.name.lower() == "skill.md" and path.parent != folder}
    for path in paths:
        if path.parent not in skills:
            yield path, ":".join(path.relative_to(folder).parts).removesuffix(".md")
        elif skills[path.parent] == path:
            yield path, ":".join(path.parent.relative_to(folder).parts)


def fields_of(start: AgentContext, source: Source) -> AgentSettings:
    """The front matter of its file."""
    return COMMANDS.fields(front_matter(start.snapshot.text(source.path)) if source.path else None) or {}


def overridden(overrides: AgentSettings) -> Callable[[Source], Source]:
    """The per-skill setting that hides a skill or its description."""

    def apply(source: Source) -> Source:
        choice = overrides.get(source.name)
        if choice in ("off", "user-invocable-only"):
            return source.withheld("ignored", f"skillOverrides sets it to {choice}")
        return source._replace(description="") if choice == "name-only" else source

    return apply
