"""Which files from outside a project it makes an agent send. One rule serves every agent and every setting:

what comes from out there is the user's own only if the agent would send it, in the same way, were the project empty.
"""

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path

from lsp_server.agents.agent import Loadout, McpServer
from lsp_server.agents.sources import Source
from lsp_server.project.project import Project
from lsp_server.workspace.disk import Disk, FileKind
from lsp_server.workspace.snapshot import Snapshot

_MOST_LINKS = 40  # as the system follows
_WORD = re.compile(r"\\[nrt]|(\w+)")  # an escaped line break parts words as a real one does


class OutsideFiles:
    """`load` runs the agent's declaration on a project. It is called only if a source gives cause."""

    def __init__(self, project: Project, load: Callable[[Project], Loadout]) -> None:
        self._project, self._load = project, load

    def needing_consent(self, source: Source) -> set[Path]:
        """What the user must agree to before `source` is sent: its own file, and those that name or describe it."""
        if not source.is_sent:
            return set()
        borrowed = [label for label in _labels(source) if not self._is_accounted_for(label, source)]
        files = (self._holding(borrowed) or set(self._outside_texts)) if borrowed else set()
        # With the state, since a skill's header in a listing is no leave to import its whole file.
        if source.real and self._is_outside(source.real) and (source.real, source.state) not in self._users_files:
            files.add(source.real)
        return files

    def needing_consent_for(self, server: McpServer) -> set[Path]:
        """Before its name and its tools are sent. Several files may each give a part of its entry."""
        path = self._project.snapshot.real(server.path)
        if self._is_outside(path):
            return set() if _declares(self._users_own, server) else {path}
        return set() if _declares(self._projects_own, server) else self._holding([server.name])

    def _is_outside(self, real: Path) -> bool:
        return not real.is_relative_to(self._project.root)

    def _is_accounted_for(self, label: str, source: Source) -> bool:
        """Whether it stands in the source's own file, or is sent without the project, or by the project alone."""
        words = _words(label)
        if source.path and source.real:
            own = f"{source.path.as_posix()} {source.real.as_posix()} {self._project.snapshot.text(source.real)}"
            if label in own or words in _words(own):
                return True
        return words in self._users_labels or words in self._projects_labels

    def _holding(self, labels: list[str]) -> set[Path]:
        phrases = list(map(_words, labels))
        return {path for path, text in self._outside_texts.items() if all(phrase in text for phrase in phrases)}

    @functools.cached_property
    def _outside_texts(self) -> dict[Path, str]:
        """The words of each file out there that the agent reads."""
        snapshot = self._project.snapshot.reread()
        self._load_from(snapshot)
        outside = filter(self._is_outside, snapshot.contents)
        return {path: _words(snapshot.text(path)) for path in outside if snapshot.is_file(path)}

    @functools.cached_property
    def _users_own(self) -> Loadout:
        project, now = self._project, self._project.snapshot
        buffers = {path: text for path, text in now.buffers.items() if self._is_outside(path)}
        disk = _WithEmptyProject(project.root, project.folder)
        return self._load_from(Snapshot(disk, home=now.home, env=now.env, buffers=buffers))

    @functools.cached_property
    def _projects_own(self) -> Loadout:
        root, now = self._project.root, self._project.snapshot
        buffers = {path: text for path, text in now.buffers.items() if not self._is_outside(path)}
        return self._load_from(Snapshot(Disk(), home=now.home, env=now.env, buffers=buffers, within=root))

    @functools.cached_property
    def _users_files(self) -> set[tuple[Path | None, str]]:
        return {(source.real, source.state) for source in self._users_own.walk() if source.is_sent}

    @functools.cached_property
    def _users_labels(self) -> str:
        return _sent_labels(self._users_own)

    @functools.cached_property
    def _projects_labels(self) -> str:
        return _sent_labels(self._projects_own)

    def _load_from(self, snapshot: Snapshot) -> Loadout:
        return self._load(self._project._replace(snapshot=snapshot))


def _labels(source: Source) -> list[str]:
    """All of its text that another file can supply, such as a plugin's manifest or a settings file."""
    texts = [*source.name.split(":"), *source.title.split(":"), source.description, source.tools]
    if not source.real and source.state == "loaded":
        texts.append(source.own_text)
    return list(filter(None, texts))


def _sent_labels(loadout: Loadout) -> str:
    return "\n".join(_words(label) for source in loadout.walk() if source.is_sent for label in _labels(source))


def _words(text: str) -> str:
    """Without the quoting and wrapping in which a file and a request differ."""
    return " ".join(filter(None, _WORD.findall(text)))


def _declares(loadout: Loadout, server: McpServer) -> bool:
    return any(each.enabled and (each.name, each.entry) == (server.name, server.entry) for each in loadout.mcp.servers)


class _WithEmptyProject(Disk):
    """The project holds only the way to the starting folder, and git's own mark."""

    def __init__(self, root: Path, folder: Path) -> None:
        super().__init__()
        self._root, self._mark, self._kept = root, root / ".git", {folder, *folder.parents}

    def kind(self, path: Path) -> FileKind:
        if path == self._mark:
            kind = super().kind(path)
            return "folder" if kind == "file" and not _is_linked_work_tree(path) else kind
        return "missing" if self._hides(path) else super().kind(path)

    def real(self, path: Path) -> Path:
        return path if self._hides(path) else super().real(path)

    def _hides(self, path: Path) -> bool:
        return path not in self._kept and _leads_through(self._root, path)


def _leads_through(root: Path, path: Path, links_left: int = _MOST_LINKS) -> bool:
    """Whether something in `root` decides where `path` ends, though it may begin and end elsewhere."""
    place = Path(path.anchor)
    for name in path.parts[1:]:
        if name == "..":
            place = place.parent
        elif place.is_relative_to(root):
            return True
        elif os.path.islink(place := place / name):
            if not links_left or _leads_through(root, place.parent / place.readlink(), links_left - 1):
                return True
            place = Path(os.path.realpath(place))
    return False


def _is_linked_work_tree(mark: Path) -> bool:
    """An unpacked archive can hold a `.git` file that names any repository. One that git made is named in return."""
    files = Snapshot.of_machine()
    git_folder = mark.parent / files.text(mark).removeprefix("gitdir:").strip()
    return files.real(git_folder / files.text(git_folder / "gitdir").strip()) == mark
