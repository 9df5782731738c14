"""Keeping links, anchors and imports working when text moves to another file."""

import functools
import os.path
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

from lsp_server.agents.sources import Link
from lsp_server.fixes.change import is_editable
from lsp_server.fixes.inbound import linked_anchors, linked_file
from lsp_server.markdown.anchors import links_across, links_within
from lsp_server.markdown.links import relative_links
from lsp_server.markdown.outline import PARSER
from lsp_server.markdown.spans import Edit, apply_edits, line_ending, with_line_feeds
from lsp_server.project.project import Project
from lsp_server.workspace.snapshot import Snapshot

Place = tuple[Path, str]  # a file and an anchor in it

_FOOTNOTE = re.compile(r"^\[(\^[^\]\s]+)\]:.*(?:\n[ \t]+\S.*)*", re.MULTILINE)
_LABEL = re.compile(r"\[([^\[\]]+)\]")


def relative_name(target: Path, beside: Path) -> str:
    """`target` as the file `beside` names it."""
    if target.anchor != beside.anchor:  # on another drive
        return target.as_posix()
    return Path(os.path.relpath(target, beside.parent)).as_posix()


def link_to(target: Path, beside: Path) -> str:
    return re.sub(r"[\s()<>%#]", lambda match: quote(match[0]), relative_name(target, beside))


def import_edits(text: str, imports: Iterable[Link], home: Path) -> list[Edit]:
    """Each of these imports in `text`, as the file `home` has to write it."""
    relative = (link for link in imports if text[link.span.start] == "@" and text[link.span.start + 1] not in "~/")
    return [Edit(at.start + 1, at.end, _import_path(file, home)) for at, file in relative]


def relinked(snapshot: Snapshot, part: str, origin: Path, home: Path) -> str:
    """A part of the file `origin`, with links that lead from the file `home` to where they led."""

    def target(name: str) -> Path:
        """In a linked file, the author may have counted from the link or from where it leads."""
        places = [Path(os.path.normpath(folder / name)) for folder in (origin.parent, snapshot.real(origin).parent)]
        return next((place for place in places if snapshot.kind(place) != "missing"), places[0])

    part = with_definitions(part, snapshot.text(origin))
    edits = [Edit(link.span.start, link.span.start, link_to(origin, home)) for link in links_within(part)]
    for at, name in relative_links(part) if home.parent != origin.parent else ():
        link = link_to(target(name), home)
        edits.append(Edit(*at, f"{link}/" if name.endswith("/") else link))
    return apply_edits(part, edits)


def following(project: Project, texts: Mapping[Path, str], moved: Mapping[Place, Place]) -> dict[Path, str]:
    """`texts`, and the project's other documents that need it, with each link to a moved place leading there."""
    real, result = project.snapshot.real, dict(texts)
    inbound = project.derive(linked_anchors) if moved else {}
    others = {document for file, anchor in moved for document in inbound.get(file, {}).get(anchor, ())}
    named = {real(path) for path in texts}
    result.update({path: project.snapshot.text(path) for path in sorted(others - named) if is_editable(project, path)})
    for path, text in result.items() if moved else ():
        edits = []
        for link in (*links_within(text), *links_across(text)):
            file = linked_file(project, path, link.file) if link.file else path
            if file and (place := moved.get((real(file), link.anchor))):
                name = "" if place[0] == real(path) else link_to(place[0], path)
                if place[0] == real(file):
                    name = link.file
                elif link.file.startswith("/"):
                    name = f"/{link_to(place[0], project.root / '-')}"
                edits.append(Edit(*link.span, f"{name}#{place[1]}"))
        result[path] = apply_edits(text, edits)
    return result


def with_definitions(part: str, whole: str) -> str:
    """`part`, followed by those link definitions and footnotes of `whole` that it uses and lacks."""
    if "]:" not in whole:
        return part
    known, own, newline = _definitions(whole), _definitions(part), line_ending(whole)
    used = dict.fromkeys(label.casefold() for label in _LABEL.findall(part))
    lines = [known[label] + newline for label in used if label in known and label not in own]
    return part.rstrip() + 2 * newline + "".join(lines) if lines else part


@functools.lru_cache(maxsize=4)
def _definitions(text: str) -> dict[str, str]:
    text = with_line_feeds(text)
    data = text.encode()
    found = {
        label.casefold(): data[definition["span"]["start"] : definition["span"]["end"]].decode().strip()
        for label, definition in PARSER.reference_definitions(text).items()
    }
    return found | {note[1].casefold(): note[0].rstrip() for note in _FOOTNOTE.finditer(text)}


def _import_path(target: Path, beside: Path) -> str:
    name = relative_name(target, beside)
    return (name if name.startswith("../") else f"./{name}").replace(" ", "\\ ")
