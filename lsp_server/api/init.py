"""What would a first AGENTS.md say, and how does it reach the project's agents?"""

from dataclasses import dataclass, replace
from pathlib import Path

from lsp_server.base.secrets import masked_text
from lsp_server.base.wire import Wire
from lsp_server.fixes.diffs import diff_lines
from lsp_server.init.placing import SHARED, place
from lsp_server.project.project import Project
from lsp_server.workspace.writing import save


@dataclass(frozen=True, slots=True)
class InitParams(Wire):
    write: bool = True


@dataclass(frozen=True, slots=True)
class FirstInstructions(Wire):
    path: Path
    text: str  # the draft
    existed: bool
    written: tuple[Path, ...]  # new files, all of them
    notes: tuple[str, ...]  # which agents it reaches, and what it displaces
    diff: str  # what the files that exist could gain, as `git apply` takes it


def first_instructions(project: Project, params: InitParams) -> FirstInstructions:
    project = replace(project, snapshot=project.snapshot.reread())
    path, placement = project.folder / SHARED, place(project)
    existed = path.is_symlink() or path.exists()
    created = placement.created if params.write else {}
    save(project.snapshot, created)
    diff = "".join(_diff(project, old, text) for old, text in placement.offered.items())
    return FirstInstructions(path, placement.draft, existed, tuple(created), tuple(placement.notes), diff)


def _diff(project: Project, path: Path, text: str) -> str:
    file = project.snapshot.file(path)
    mark = "\ufeff" if file.bom else ""
    old = mark + file.text if project.snapshot.is_file(path) else None
    return masked_text("".join(diff_lines(project.name(path), old, mark + text)))
