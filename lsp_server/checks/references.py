"""The instruction files, rules and skills of a project, and what a path in one of them may mean."""

import os.path
from pathlib import Path
from urllib.parse import quote, unquote

from lsp_server.agents.agent import Agent
from lsp_server.checks.received import sources_from_every_folder
from lsp_server.project.project import Project

_PROSE = (".md", ".mdc", ".markdown", ".txt", "")


def referring_files(project: Project, agent: Agent) -> list[Path]:
    """The project's own that `agent` gets, at once or on demand."""
    reached = dict.fromkeys(s.real for s in sources_from_every_folder(project, agent) if s.state != "ignored")
    return [path for path in reached if path and path.suffix in _PROSE]


def bases_of(project: Project, file: Path) -> list[str]:
    """The folders that a path in `file` may count from, as paths from the root: its own, then each above it."""
    return ["/".join(folder.parts) for folder in file.relative_to(project.root).parents]


def meanings(written: str, bases: list[str]) -> dict[str, str]:
    """By base, the path from the root that `written` would mean."""
    name = unquote(written).strip("/")
    if written.startswith("/"):
        bases = [""]
    elif written.startswith("../"):
        bases = bases[:1]
    paths = {base: os.path.normpath(f"{base}/{name}" if base else name).replace(os.sep, "/") for base in bases}
    return {base: path for base, path in paths.items() if not path.startswith("..") and path != "."}


def respelt(written: str, base: str, new: str) -> str:
    """The path `new`, from the root, in the manner of `written`."""
    name = os.path.relpath(f"/{new}", f"/{base}").replace(os.sep, "/")
    if written.startswith("/"):
        name = f"/{name}"
    elif written.startswith("./") and not name.startswith("../"):
        name = f"./{name}"
    if "%" in written or " " in name:
        name = quote(name)
    return f"{name}/" if written.endswith("/") else name
