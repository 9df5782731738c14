"""Gemini CLI's context files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.gemini.extensions import extensions
from lsp_server.agents.gemini.settings import UNTRUSTED, config_folder, from_every_layer, is_untrusted, settings
from lsp_server.agents.mechanisms.grammar import BETWEEN_BACKTICKS, Grammar
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.sources import Source
from lsp_server.sessions.storage import slug
from lsp_server.workspace.config import dig, of_folder, string, strings, table

_IMPORTS = Grammar(
    code=BETWEEN_BACKTICKS,
    follows=re.compile(r"[ \t\r\n]"),
    word=re.compile(r"[^ \t\r\n]{1,1024}"),
    accepts=re.compile(r"[./A-Za-z]"),
    hops=5,
    inline=True,
    repeats="always",
    reenters_top=True,
    mangles=True,
)


def memory(start: AgentContext) -> Iterator[Source]:
    config, context = config_folder(start), dig(settings(start), "context")
    reader = InstructionReader(start, _IMPORTS, wrapper_tokens=14, wrapper_paths=2)
    names = list(dict.fromkeys([*strings(context, "fileName"), "GEMINI.md"]))
    has_markers = dig(context, "memoryBoundaryMarkers") is not None
    markers = strings(context, "memoryBoundaryMarkers") if has_markers else [".git"]

    def chain_to(folder: Path) -> list[Path]:
        """It starts where the imports of that folder's files must stay."""
        return replace(start, folder=folder).chain_from(markers) or [folder]

    yield from reader.read((config / name for name in names), "user", boundary=chain_to(config)[0])
    for extension in extensions(start):
        own = extension.places(start, strings(extension.fields, "contextFileName") or ["GEMINI.md"])
        yield from extension.brings(reader.read(own, "plugin", boundary=chain_to(extension.folder)[0]))
    untrusted = is_untrusted(start)
    for workspace in (start.folder, *map(start.path, from_every_layer(start, "context", "includeDirectories"))):
        chain = chain_to(workspace)
        for folder in (*chain, *start.visited) if workspace == start.folder else chain:
            for source in reader.read((folder / name for name in names), "project", boundary=chain[0]):
                yield source.withheld("ignored", UNTRUSTED) if untrusted else source
    project = string(of_folder(table(start.settings(config / "projects.json"), "projects"), start.folder))
    private = config / "tmp" / (project or slug(Path(start.folder.name)).lower()) / "memory"
    indexes = ["MEMORY.md"] if start.snapshot.is_there(private / "MEMORY.md") else names
    yield from reader.read((private / name for name in indexes), "user", kind="memory", boundary=chain_to(private)[0])
