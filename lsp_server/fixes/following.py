"""Keeping the imports and paths in instructions true when a file or folder is renamed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lsp_server.agents.sources import Rename
from lsp_server.checks.references import bases_of, meanings, referring_files, respelt
from lsp_server.fixes.change import is_editable
from lsp_server.markdown.paths import places_of, written_paths
from lsp_server.markdown.spans import Edit
from lsp_server.project.project import Project


def edits_for(project: Project, renames: Sequence[Rename]) -> dict[Path, list[Edit]]:
    """By file, as they all stand before the renames."""
    inside = (each for each in renames if all(path.is_relative_to(project.root) for path in each))
    moves = {project.name(old): project.name(new) for old, new in inside}
    files = {file for agent in project.agents for file in referring_files(project, agent)} if moves else set()
    edits = {file: list(_in_a_file(project, file, moves)) for file in sorted(files) if is_editable(project, file)}
    return {file: found for file, found in edits.items() if found}


def _in_a_file(project: Project, file: Path, moves: dict[str, str]) -> Iterator[Edit]:
    text, bases = project.snapshot.text(file), bases_of(project, file)
    new_name = _moved(project.name(file), moves)
    own_folder = new_name.rpartition("/")[0]
    for written in written_paths(text):
        meant = meanings(written, bases).items()
        found = ((base, path) for base, path in meant if project.snapshot.kind(project.root / path) != "missing")
        base, path = next(found, ("", ""))
        if not path or (_moved(path, moves) == path and new_name == project.name(file)):
            continue
        for span in places_of(text, written):
            # An import or a link counts from the file, wherever that goes. Other paths count from where they did.
            is_from_file = text.endswith(("@", "]("), 0, span.start) and not written.startswith("/")
            new_base = own_folder if is_from_file and base == bases[0] else _moved(base, moves)
            if meanings(written, [new_base]).get(new_base) != _moved(path, moves):
                name = respelt(written, new_base, _moved(path, moves))
                yield Edit(*span, name.replace("%20", "\\ ") if text.endswith("@", 0, span.start) else name)


def _moved(path: str, moves: dict[str, str]) -> str:
    for old, new in moves.items():
        if f"{path}/".startswith(f"{old}/"):
            return new + path.removeprefix(old)
    return path
