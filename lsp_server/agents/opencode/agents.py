"""OpenCode's agents, from settings and from Markdown files, and the one that a conversation starts with."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.headers import HeaderFormat, read_markdown
from lsp_server.agents.mechanisms.shapes import NO_START, reject
from lsp_server.agents.opencode.settings import (
    AGENT_SHAPE,
    COMMAND_SHAPE,
    accepted_files,
    inline_settings,
    own_folders,
    settings,
)
from lsp_server.agents.sources import Finding, Scope, Source
from lsp_server.markdown.front_matter import COLONS, Dialect, FrontMatter, body_start, front_matter, meaning
from lsp_server.workspace.config import merged, string, table

YAML = Dialect(COLONS, wrapped=True, tabs=True)

_VALUE_WITH_COLON = re.compile(r"""(?m)^\w+[ \t]*:[ \t]*+[^"'\r\n].*:""")


def _fields(header: FrontMatter) -> Mapping[str, Any] | None:
    """Broken YAML in which it finds nothing to mend counts as no front matter at all. It mends CRLF too."""
    fields = header.fields(YAML)
    is_mended = "\r\n" in header.yaml or _VALUE_WITH_COLON.search(header.yaml)
    return {} if fields is None and not is_mended else fields


_FORMAT = HeaderFormat(
    YAML, reread=_fields, rejects_broken=True, shape=AGENT_SHAPE, named_by_path=True, stand_in_lines=0
)
_BUILT_IN = {"build": "primary", "plan": "primary", "general": "subagent", "explore": "subagent"}
_INTERNAL = ("compaction", "title", "summary")


class Definition(NamedTuple):
    """All that the layers say of one agent."""

    fields: Mapping[str, Any] = {}
    source: Source | None = None  # the last layer that describes it; None for a built-in one
    prompt_at: tuple[Path, Scope] | None = None  # the file that gives its prompt

    @property
    def is_disabled(self) -> bool:
        return meaning(self.fields.get("disable")) is True

    @property
    def can_lead(self) -> bool:
        return not (self.is_disabled or self.fields.get("mode") == "subagent" or meaning(self.fields.get("hidden")))


def definitions(start: AgentContext) -> tuple[dict[str, Definition], list[Source]]:
    """By name; and the files that count for nothing."""
    return start.remembered(_definitions)


def default_agent(start: AgentContext) -> tuple[str, Definition]:
    by_name, _ = definitions(start)
    if (name := string(settings(start), "default_agent")) in by_name:
        return name, by_name[name]
    return next(((name, agent) for name, agent in by_name.items() if agent.can_lead), ("build", Definition()))


def report_what_stops_it(start: AgentContext) -> None:
    """Commands are never listed, but OpenCode does not start with a faulty one, nor without its default agent."""
    form = _FORMAT._replace(shape=COMMAND_SHAPE, rejects_broken=False)
    for folder in (root / name for root, _ in own_folders(start) for name in ("command", "commands")):
        for command in read_markdown(start, folder, "command", "project", form):
            if command.state == "ignored" and command.findings:
                start.unreadable[command.findings[0].path] = _fatal(command.findings[0])
    name, (by_name, _) = string(settings(start), "default_agent"), definitions(start)
    # Without a home folder, an agent that is not found may be one of the user's.
    is_unfit = not by_name[name].can_lead if name in by_name else not start.snapshot.hides(start.home)
    for path, _scope in accepted_files(start)[::-1] if name and is_unfit else ():
        if "default_agent" in start.settings(path):
            reject(start, path, ("default_agent",), "`default_agent` must name a primary agent that is on", NO_START)
            break


def _fatal(finding: Finding) -> Finding:
    return finding._replace(code="unreadable", headline="Unreadable for", remedy=NO_START)


def _definitions(start: AgentContext) -> tuple[dict[str, Definition], list[Source]]:
    by_name = {name: Definition({"mode": mode}) for name, mode in _BUILT_IN.items()}
    by_name |= {name: Definition({"mode": "primary", "hidden": True}) for name in _INTERNAL}
    unused = []
    for source, fields, path in _layers(start):
        if source.state == "ignored":
            unused.append(source)
            continue
        earlier = by_name.get(source.name, Definition())
        if "description" in earlier.fields and "description" not in fields:
            if source.path:
                unused.append(source.withheld("ignored", "an earlier definition with the same name describes it"))
        elif source.path or "description" in fields or source.name not in by_name:
            if earlier.source and earlier.source.path:
                unused.append(earlier.source.withheld("ignored", "a later definition has the same name"))
            earlier = earlier._replace(source=source)
        if path and "prompt" in fields:
            earlier = earlier._replace(prompt_at=(path, source.scope))
        by_name[source.name] = earlier._replace(fields=merged([earlier.fields, fields], join_lists=False))
    return by_name, unused


def _layers(start: AgentContext) -> Iterator[tuple[Source, Mapping[str, Any], Path | None]]:
    folders, files = own_folders(start), accepted_files(start)
    beside = {folder for folder, _ in folders[1:]}
    for path, scope in files:
        if path.parent not in beside:
            yield from _in_settings(start.settings(path), path, scope)
    for folder, scope in folders:
        for path in (path for path, _ in files if path.parent == folder and folder in beside):
            yield from _in_settings(start.settings(path), path, scope)
        for name in ("agent", "agents", "mode", "modes"):
            is_mode = name.startswith("mode")
            for source in read_markdown(start, folder / name, "agent", scope, _FORMAT, depth=0 if is_mode else 64):
                source, fields = _in_markdown(start, source, folder / name)
                yield source, {**fields, "mode": "primary"} if is_mode else fields, source.path
    yield from _in_settings(inline_settings(start), None, "user")


def _in_settings(
    layer: Mapping[str, Any], path: Path | None, scope: Scope
) -> Iterator[tuple[Source, Mapping[str, Any], Path | None]]:
    for key, implied in (("agent", {}), ("mode", {"mode": "primary"})):
        for name in table(layer, key):
            yield Source(None, None, "agent", scope, "listed", name=name), {**table(layer, key, name), **implied}, path


def _in_markdown(start: AgentContext, source: Source, folder: Path) -> tuple[Source, Mapping[str, Any]]:
    assert source.path
    text, below = start.snapshot.text(source.path), source.path.relative_to(folder)
    fields = _FORMAT.fields(front_matter(text))
    if source.state == "ignored" and fields is not None and not folder.name.startswith("mode"):
        source = source._replace(findings=tuple(map(_fatal, source.findings)))
    name = string(fields, "name") or below.with_suffix("").as_posix()
    if fields and "name" in fields and meaning(fields["name"]) is None:
        name = "null"  # as JavaScript spells a key with no value
    return source._replace(name=name), {**(fields or {}), "prompt": text[body_start(text) :].strip()}
