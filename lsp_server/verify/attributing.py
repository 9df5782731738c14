"""Which source a text is from, where the agent sends it with no name."""

import os
from collections import Counter
from dataclasses import replace

from lsp_server.agents.agent import Loadout
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.sessions.witness import Part, Witness

_SHORTEST_CLUE = 12  # characters of a line that shows whose a changed text is
_LONGEST_MARKUP = 40  # characters that an agent puts around one text that it splices in


def sent_files(loadout: Loadout) -> list[Source]:
    """Those that stand for a file's text, not for a header, a style or a hook."""
    sent = (source for source in loadout.walk() if source.is_sent and source.real)
    return [source for source in sent if source.category == CategoryId.MEMORY_FILES or source.kind == "prompt"]


def unknown_additions(loadout: Loadout) -> list[Source]:
    """What code other than a hook adds, or the agent downloads."""
    return [source for source in loadout.sources if source.is_sent and source.size_unknown and not source.hook]


def with_hooks_joined(witness: Witness, loadout: Loadout) -> Witness:
    """A request that does not name its hooks' events does not show where one's output ends."""
    unnamed = [part for part in witness.of("hook") if not part.event]
    if not unnamed:
        return witness
    joined = Part("hook", text="\n".join(p.text for p in unnamed), wrapper="".join(p.wrapper for p in unnamed))
    if has_code(loadout) and not any(source.hook for source in loadout.sources):
        joined = replace(joined, kind="prompt")  # where all else that code adds is counted
    return replace(witness, parts=(*(part for part in witness.parts if part not in unnamed), joined))


def has_code(loadout: Loadout) -> bool:
    """Such as a plugin, which may change the agent's prompt and tools."""
    return any(source.kind == "hook" for source in unknown_additions(loadout))


def with_files_named(witness: Witness, loadout: Loadout) -> Witness:
    """Each part of instructions is named by its real path, or has no name if it is no file that Tare expects."""
    parts = [_with_real_name(part, loadout) for part in witness.parts]
    named = Counter(part.name for part in parts if part.kind == "instructions")
    unnamed = []
    for source in sent_files(loadout):  # a file that is sent twice may be named only once
        named[str(source.real)] -= 1
        if named[str(source.real)] < 0:
            unnamed.append(source)
    found, lost = [], []
    for source in sorted(unnamed, key=lambda source: -len(source.own_text)):  # a short text may stand in a long one
        if text := _take(source, parts):
            found.append(Part("instructions", str(source.real), text))
        else:
            lost.append(source)
    for place, part in enumerate(parts):
        if part.kind == "instructions" and not part.name:
            owner = next((source for source in lost if _shares_a_line(source, part.text)), None)
            if owner:
                parts[place] = replace(part, name=str(owner.real))
            elif part != _with_real_name(witness.parts[place], loadout) and _is_markup(part.text, len(found)):
                parts[place] = replace(part, text="", wrapper=part.wrapper + part.text)
    kept = (part for part in parts if part.kind != "hook" or part.name or part.text.strip() or part.wrapper)
    return replace(witness, parts=(*kept, *found))


def _with_real_name(part: Part, loadout: Loadout) -> Part:
    if part.kind != "instructions":
        return part
    if os.path.isabs(part.name):
        return replace(part, name=os.path.realpath(part.name))
    # A path from some folder of the project, as in a table of rules. A bare name says nothing.
    is_meant = (
        s for s in sent_files(loadout) if "/" in part.name and s.path and s.path.as_posix().endswith(f"/{part.name}")
    )
    return replace(part, name=next((str(source.real) for source in is_meant), ""))


def _take(source: Source, parts: list[Part]) -> str:
    """Cuts its text out of the part that holds all of it."""
    pieces = [piece.text.strip() for piece in source.pieces if piece.text.strip()]
    holders = [place for place, part in enumerate(parts) if part.kind == "instructions" and not part.name]
    if source.kind == "import":  # some agents splice it into the file that names it
        holders += (place for place, part in enumerate(parts) if part.kind == "instructions" and part.name)
    if source.kind in ("prompt", "rule") or len(source.own_text) >= _SHORTEST_CLUE:  # it may come with no markup
        holders += (place for place, part in enumerate(parts) if part.kind == "prompt")
    if source.kind == "prompt":
        holders += (place for place, part in enumerate(parts) if part.kind == "hook" and not part.event)
    for place in holders:
        rest = parts[place].text
        if all(piece in rest for piece in pieces):
            for piece in pieces:
                rest = rest.replace(piece, "", 1)
            parts[place] = replace(parts[place], text=rest)
            return "\n".join(pieces)
    return ""


def _shares_a_line(source: Source, text: str) -> bool:
    lines = {line.strip() for line in text.splitlines()}
    return any(len(line) >= _SHORTEST_CLUE and line.strip() in lines for line in source.own_text.splitlines())


def _is_markup(text: str, files: int) -> bool:
    """Whether all that is left between files is the agent's own separators."""
    words = [line.strip() for line in text.splitlines() if line.strip()]
    return len(words) <= files and all(
        len(line) <= _LONGEST_MARKUP and line.startswith(("---", "<", "…")) for line in words
    )
