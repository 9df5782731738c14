"""Output styles: Markdown files, of which the chosen one is sent whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.sources import Scope, Source
from lsp_server.workspace.config import string
from lsp_server.workspace.globs import find_files


class Style(NamedTuple):
    source: Source  # with the name that settings choose it by
    keeps_coding_instructions: bool
    is_forced: bool = False  # its plugin applies it, whatever the settings choose


def read_styles(start: AgentContext, place: Path, scope: Scope, *, plugin: str = "") -> Iterator[Style]:
    """`place` is one file, or a folder of them."""
    paths = [place] if start.snapshot.is_file(place) else find_files(start.snapshot, place)
    reader = InstructionReader(start, strips_front_matter=dot_claude.YAML)
    for source in reader.read((path for path in paths if path.suffix == ".md"), scope, kind="style"):
        fields = dot_claude.fields_of(start, source)
        name = string(fields, "name") or (source.path.stem if source.path else "")
        yield Style(
            source._replace(name=f"{plugin}:{name}" if plugin else name, plugin=plugin),
            keeps_coding_instructions=fields.get("keep-coding-instructions") == "true",
            is_forced=bool(plugin) and fields.get("force-for-plugin") == "true",
        )
