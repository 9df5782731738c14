"""Files that another file keeps from loading."""

import re
from pathlib import Path

from lsp_server.agents.mechanisms.near_misses import spelling
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.sources import Finding, Repair, Scope, Source
from lsp_server.base.wording import short_path
from lsp_server.markdown.spans import Edit, line_ending, line_number, line_span


def shadowed(
    reader: InstructionReader, path: Path, scope: Scope, *, by: Path, on_purpose: bool = False
) -> list[Source]:
    """`path` as an ignored source, if it exists. It is a problem unless hiding it is what `by` is for."""
    start = reader.start
    snapshot = start.snapshot
    if not snapshot.is_file(path) or snapshot.real(path) == snapshot.real(by) or snapshot.real(path) in reader.seen:
        return []
    name, text, other = short_path(by, start.root, start.home), snapshot.text(path), snapshot.text(by)
    source = reader.unread(
        path, scope, f"{name} takes its place" if by.parent == path.parent else f"{name} switches off every {path.name}"
    )
    defers_to_it = by.parent == path.parent and re.search(rf"@(\./)?{re.escape(by.name)}", text)
    if not text.strip() or defers_to_it or (on_purpose and other.strip()):
        return [source]
    cause, remedy, repairs = source.reason, f"Move its text into {name}, or make one a link to the other", []
    if not other.strip():
        cause, remedy = f"{name} is blank and still hides it", f"Delete {name}"
    elif reader.grammar:
        # The import belongs beside the hidden file, so that it loads only where that file would.
        beside = by.parent == path.parent or (by.parent.parent == path.parent and by.parent.name.startswith("."))
        importer = by if beside else path.with_name(by.name)
        line, old = f"@{spelling(reader.grammar, importer, path)}", snapshot.text(importer)
        newline = line_ending(old)
        gap = newline if old else ""
        if old and not old.endswith("\n"):
            gap += newline
        where = short_path(importer, start.root, start.home)
        remedy = f"Add the line {line} to {where}" if old else f"Create {where} with the line {line}"
        repairs.append(
            Repair(f"Import {path.name} in {where}", importer, (Edit(len(old), len(old), gap + line + newline),))
        )
        if importer == by and (mention := re.search(rf"(?<![\w-])(?<!\w/){re.escape(path.name)}", other)):
            cause += f", and naming it on line {line_number(other, mention.start())} there does not import it"
    finding = Finding(
        "shadowed", path, line_span(text, 0), "Not loaded by", cause, remedy, text, None, source.real, tuple(repairs)
    )
    return [source.with_findings(finding)]
