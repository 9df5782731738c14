"""Claude Code's instruction files, rules and auto-memory."""

from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude.settings import Settings, config_folder, managed_folder, read_settings, state
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.shadows import shadowed
from lsp_server.agents.sources import Kind, Piece, Scope, Source
from lsp_server.workspace.config import string

OWN_NAMES, FALLBACK_NAMES = ["CLAUDE.md", ".claude/CLAUDE.md"], ["AGENTS.md", ".claude/AGENTS.md"]
IMPORTS = dot_claude.IMPORTS._replace(trailing=".,;:!?)]}", trails_extension=True, from_link_target=True)


def memory(start: AgentContext) -> Iterator[Source]:
    config, settings = config_folder(start), read_settings(start)
    by_setting = dot_claude.excluding(settings.values, "claudeMdExcludes")
    boundary = dot_claude.import_boundary(start, state(start))
    all_off = settings.is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS")

    def excluded(path: Path, kind: Kind, scope: Scope) -> str:
        if all_off:
            return "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set"
        real = start.snapshot.real(path)
        if boundary and kind == "rule" and scope == "project" and real != path and not real.is_relative_to(boundary):
            return "it is a link that leaves the starting folder"
        return by_setting(path, kind, scope)

    reader = InstructionReader(
        start,
        IMPORTS,
        strips_front_matter=dot_claude.YAML,
        strips_comments=True,
        most_bytes=4 * 1024 * 1024,
        wrapper_tokens=13,
        wrapper_paths=1,
        excluded=excluded,
    )
    managed = managed_folder(start)
    yield from dot_claude.home_files(reader, managed, managed / ".claude/rules", "managed")
    if text := string(settings.of_scope("managed"), "claudeMd"):
        yield Source(None, None, "instructions", "managed", "loaded", (Piece(text),), name="the setting claudeMd")
    yield from dot_claude.home_files(reader, config, config / "rules", "user")

    def own_file(folders: list[Path]) -> Path | None:
        for folder in folders:
            shared = [] if dot_claude.is_main_checkout(start, folder) else OWN_NAMES
            for path in (folder / name for name in (*shared, "CLAUDE.local.md")):
                if path.parent != config and reader.has_text(path, "project"):
                    return path
        return None

    # One file of its own on the way to the starting folder switches off every AGENTS.md.
    mode = string(settings.of_scope("user"), "pluginConfigs", "agents-md@builtin", "options", "instructionFiles")
    above = dot_claude.ancestors_with_files(start)
    switch = own_file(above)
    hidden: list[tuple[Path, Path | None]] = []
    for folder in (*above, *start.visited):
        hider = own_file([folder]) or switch
        falls_back = mode == "claude-md-and-agents-md" or not (hider or mode == "claude-md")
        if falls_back:
            yield from dot_claude.folder_files(reader, folder, OWN_NAMES + FALLBACK_NAMES, boundary)
        else:
            yield from dot_claude.folder_files(reader, folder, OWN_NAMES, boundary)
            hidden += [(folder / name, hider) for name in FALLBACK_NAMES if (folder / name).parent != config]
    for path, hider in hidden:
        if hider and mode != "claude-md":
            yield from shadowed(reader, path, "project", by=hider)
        elif start.snapshot.is_file(path) and start.snapshot.real(path) not in reader.seen:
            yield reader.unread(path, "project", "the setting instructionFiles turns AGENTS.md off")

    index = dot_claude.memory_folder(start, config, settings.values) / "MEMORY.md"
    for source in dot_claude.memory_index(reader, index, off=not remembers(settings)):
        yield _with_notice(start, source._replace(wrapper_tokens=48 + source.own_text.count("\n")))  # lines are quoted


def _with_notice(start: AgentContext, index: Source) -> Source:
    """A cut index ends in a warning that quotes the start of the first lost line."""
    if index.cut_at is None or not index.path:
        return index
    text = start.snapshot.text(index.path)
    lost = text[index.cut_at : index.cut_at + 80].partition("\n")[0] if text[index.cut_at - 1] == "\n" else ""
    return index._replace(parts=(*index.parts, Piece(lost)), wrapper_tokens=index.wrapper_tokens + 65)


def remembers(settings: Settings) -> bool:
    is_off = settings.get("autoMemoryEnabled") is False or settings.is_set("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    return not is_off and not settings.bare_mode
