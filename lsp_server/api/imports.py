"""Where do a file's imports lead, and where could one that is being typed?"""

import re
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.sources import Link
from lsp_server.file_costs.parts import import_costs
from lsp_server.file_costs.status import file_statuses
from lsp_server.markdown.spans import Span, line_span
from lsp_server.project.project import Project
from lsp_server.workspace.disk import SKIPPED_FOLDERS

_TYPED = re.compile(r"(?<![A-Za-z0-9\\`])@((?:\\ |[^\s@])*)$")


class PathCompletion(NamedTuple):
    label: str
    is_folder: bool
    replaced: Span
    written: str


def import_links(project: Project, path: Path) -> list[Link]:
    links = (Link(span, target) for span, target, _ in import_costs(file_statuses(project, path)))
    return [link for link in links if project.snapshot.is_file(link.target)]


def import_completions(project: Project, path: Path, offset: int) -> list[PathCompletion]:
    snapshot, text = project.snapshot, project.snapshot.text(path)
    typed = _TYPED.search(text, max(line_span(text, offset).start, offset - 500), offset)
    if not typed or not file_statuses(project, path):
        return []
    written, slash, begun = typed[1].rpartition("/")
    folder = snapshot.locate((written + slash).replace("\\ ", " "), path.parent)
    completions = []
    for name in snapshot.names(folder):
        if name not in SKIPPED_FOLDERS and folder / name != path:
            is_folder = snapshot.is_folder(folder / name)
            label = f"{name}/" if is_folder else name
            replaced = Span(offset - len(begun), offset)
            completions.append(PathCompletion(label, is_folder, replaced, label.replace(" ", "\\ ")))
    return completions
