"""Codex's instruction files and its summary of memories."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.codex.settings import config_folder, is_untrusted, project_chain, settings
from lsp_server.agents.mechanisms.caps import Cap
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.shadows import shadowed
from lsp_server.agents.sources import Piece, Source
from lsp_server.workspace.config import dig, number, string, strings

NAMES = ["AGENTS.override.md", "AGENTS.md"]
_SUMMARY_BYTES = 10_000


def memory(start: AgentContext) -> Iterator[Source]:
    snapshot, config, chosen = start.snapshot, config_folder(start), settings(start)
    reader = InstructionReader(start, once=False)
    if text := string(chosen, "developer_instructions"):
        yield Source(None, None, "instructions", "user", "loaded", (Piece(text),), name="developer_instructions")
    yield from _summary(reader, config / "memories/memory_summary.md", on=dig(chosen, "features", "memories") is True)

    if own := next((config / name for name in NAMES if reader.has_text(config / name, "user")), None):
        yield from reader.read([own], "user")
        yield from shadowed(reader, config / "AGENTS.md", "user", by=own, on_purpose=True)
    limit = number(chosen, "project_doc_max_bytes")
    cap = Cap(snapshot, "project instruction files", total=32_768 if limit is None else int(limit), counts_bom=True)
    names = NAMES + [name for name in strings(chosen, "project_doc_fallback_filenames") if "/" not in name]
    off = ""
    if is_untrusted(start, start.folder):
        off = "the project is marked untrusted"
    elif limit == 0:
        off = "project_doc_max_bytes is 0"
    for folder in project_chain(start):
        found = [folder / name for name in dict.fromkeys(names) if snapshot.is_there(folder / name)]
        for source in reader.read(found[:1], "project"):
            yield source.withheld("ignored", off) if off else cap.fill(source)
        for path in found[1:]:
            yield from shadowed(reader, path, "project", by=found[0], on_purpose=True)


def _summary(reader: InstructionReader, path: Path, *, on: bool) -> Iterator[Source]:
    """Cut in the middle, by design."""
    for source in replace(reader, wrapper_tokens=1_685).read([path], "user", kind="memory"):
        text = source.own_text
        if len(data := text.encode()) > _SUMMARY_BYTES:
            head, tail = (
                half.decode(errors="ignore") for half in (data[: _SUMMARY_BYTES // 2], data[-_SUMMARY_BYTES // 2 :])
            )
            source = source._replace(parts=(Piece(head, 0), Piece(tail, len(text) - len(tail))))
        yield source if on else source.withheld("ignored", "features.memories is off")
