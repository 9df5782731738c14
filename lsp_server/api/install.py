"""Which change puts Tare inside an agent, or takes it out?"""

import sys
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.installing.registry import INSTALLATIONS
from lsp_server.api.file_diff import FileDiff, preview_id, refuse_unless_shown
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed
from lsp_server.fixes.diffs import diff_lines
from lsp_server.fixes.install import Place, plan_install, plan_removal
from lsp_server.fixes.install_launcher import launcher_path, launcher_text, write_launcher, written_launcher
from lsp_server.fixes.settings_diff import settings_diff
from lsp_server.project.project import Project
from lsp_server.workspace.writing import remove_empty_folders


@dataclass(frozen=True, slots=True)
class InstallParams(Wire):
    agent: str
    remove: bool = False
    write: bool = False
    preview: str | None = None  # the id of the change that was shown; any other is then refused


@dataclass(frozen=True, slots=True)
class InstallReport(Wire):
    agent: str
    agent_name: str
    title: str
    files: tuple[FileDiff, ...]  # none if it is so already
    notes: tuple[str, ...]
    preview: str
    written: bool


def install(project: Project, params: InstallParams) -> InstallReport:
    if params.agent not in INSTALLATIONS:
        raise TareError(f"Tare can be installed in {listed(INSTALLATIONS, last='or')}, not in “{params.agent}”.")
    # At home, since the change is for every project and nothing in this one has a say in it.
    home = project.at(project.snapshot.home or project.folder)
    place = Place(home, project.agent(params.agent), INSTALLATIONS[params.agent])
    change, notes = plan_removal(place) if params.remove else plan_install(place)
    files = [FileDiff(path, tuple(_diff(place, path, old, new))) for path, old, new in change.files()]
    needs_launcher = not params.remove and written_launcher() != launcher_text()
    if needs_launcher:
        lines = diff_lines(place.name(launcher_path()), written_launcher(), launcher_text())
        files.append(FileDiff(launcher_path(), tuple(lines)))
    if not params.remove and project.root != home.root and _runs_from(project):
        notes.append(f"This Tare lies inside {project.root}, so every project's hooks would run it from there.")
    preview = preview_id([*change.files(), needs_launcher])
    if params.write and files:
        refuse_unless_shown(preview, params.preview)
        if needs_launcher:
            write_launcher()
        change.write()
        if params.remove:
            remove_empty_folders([place.skill.parent])
    return InstallReport(
        agent=place.agent.id,
        agent_name=place.agent.name,
        title=_title(place.agent.name, remove=params.remove, changes=bool(files)),
        files=tuple(files),
        notes=tuple(notes),
        preview=preview,
        written=params.write and bool(files),
    )


def _diff(place: Place, path: Path, old: str | None, new: str | None) -> list[str]:
    if path == place.project.snapshot.real(place.skill):
        return list(diff_lines(place.name(path), old, new))
    return settings_diff(place.name(path), path, old, new, public=place.commands)


def _runs_from(project: Project) -> bool:
    is_repository = project.snapshot.kind(project.root / ".git") != "missing"
    return is_repository and Path(sys.prefix).is_relative_to(project.root)


def _title(name: str, *, remove: bool, changes: bool) -> str:
    if remove:
        return f"Take Tare out of {name}" if changes else f"There is nothing to take out of {name}"
    return f"Put Tare inside {name}, for you in every project" if changes else f"Tare is inside {name} already"
