"""What would a first AGENTS.md say, and how does it reach the project's agents?"""

from dataclasses import dataclass
from pathlib import Path

from lsp_server.base.wire import Wire
from lsp_server.fixes.masked_diff import masked_diff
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
    project = project._replace(snapshot=project.snapshot.reread())
    path, placement = project.folder / SHARED, place(project)
    existed = path.is_symlink() or path.exists()
    created = placement.created if params.write else {}
    save(project.snapshot, created)
    diff, is_masked = masked_diff(project, placement.offered)
    notes = list(placement.notes)
    if is_masked:
        notes.append("A secret is masked in the diff, so it will not apply. Add its lines by hand.")
    return FirstInstructions(path, placement.draft, existed, tuple(created), tuple(notes), "".join(diff))
