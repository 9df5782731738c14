"""How one file stands with each active agent: what it costs, and when it loads."""

from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.load import with_lazy
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.base.wording import percent, short_number
from lsp_server.file_costs.costs import with_imports
from lsp_server.markdown.spans import line_number
from lsp_server.project.project import Project

_MEANT_FOR_AGENTS = (
    *(f"/{file}" for agent in AGENTS.values() for file in agent.files),
    *("/SKILL.md", ".instructions.md", ".agent.md", ".mdc"),
)
_FILE_NAMES = {file for agent in AGENTS.values() for file in agent.files}
_MANUAL = "only when you ask for it"
_RANK = ("loaded", "listed", "lazy", "ignored")


@dataclass(frozen=True, slots=True)
class FileStatus:
    loadout: Loadout
    source: Source | None  # None: the agent never looks at the file
    copies: int = 0
    started_in: str = ""  # a subfolder, where the file loads only from there

    @property
    def is_used(self) -> bool:
        return bool(self.source and self.source.state != "ignored")

    @property
    def tokens(self) -> int:
        """When it is sent."""
        return self.source.size(self.loadout.model) * max(self.copies, 1) if self.source and self.is_used else 0

    @property
    def room_bytes(self) -> int | None:
        """How much it may grow before the agent cuts it."""
        source = self.source
        return source.room_bytes if source and source.state == "loaded" and source.cut_at is None else None

    @property
    def has_only_header(self) -> bool:
        """Its source holds an entry in a list, and the file's text arrives when the model uses it."""
        source = self.source
        if source and source.state == "lazy" and source.kind not in ("instructions", "import"):
            return {piece.start for piece in source.pieces} == {None}
        return bool(source and source.state == "listed")

    def body(self, text: str) -> Source:
        """What the costs of its sections are counted in."""
        return self.source if self.source and self.is_used and not self.has_only_header else Source.of_text(text)

    @property
    def is_manual(self) -> bool:
        return bool(self.source and self.source.is_manual)

    def when(self, text: str) -> str:
        source = self.source
        if not source or source.state == "ignored":
            return _MANUAL if self.is_manual else "never"
        if source.state == "listed":
            return "header only" if source.description or source.category == CategoryId.MEMORY_FILES else "name only"
        words = "on a matching file" if source.state == "lazy" else "always"
        words = f"header {words}" if self.has_only_header else words
        words = f"when started in {self.started_in}/" if self.started_in else words
        if self.copies > 1:
            words += f", {self.copies} times"
        if source.cut_at is not None:
            words += f", cut at line {line_number(text, source.cut_at)}"
        if source.uncertain:
            words += " (unverified)"
        return words

    def summary(self, text: str) -> str:
        if not self.source or not self.is_used:
            return _MANUAL if self.is_manual else "never loaded"
        model, tokens = self.loadout.model, self.tokens
        imported = with_imports(self.source, model) - self.source.size(model)
        size = f"{short_number(tokens)} tokens"
        if imported:
            size += f" + {short_number(imported)} imported"
        return f"{size} · {percent(tokens + imported, model.window)} of window · {self.when(text)}"


def file_statuses(project: Project, path: Path) -> list[FileStatus]:
    """One for each active agent; none for a file that has nothing to do with agents."""
    found = [_status(project, agent, path) for agent in project.agents]
    if any(status.source for status in found) or path.as_posix().endswith(_MEANT_FOR_AGENTS):
        return found
    # Only a walk of the tree shows whether a nested file imports it.
    real = project.snapshot.real(path)
    found = [_in(project.loadout(agent, nested=True), real) for agent in project.agents]
    return found if any(status.source for status in found) else []


def summaries(found: list[FileStatus], text: str) -> list[tuple[list[Agent], str]]:
    """Agents that agree share a line; those that never load the file come last."""
    groups: dict[str, list[Agent]] = {}
    for status in sorted(found, key=lambda status: (not status.is_used, not status.is_manual)):
        groups.setdefault(status.summary(text), []).append(status.loadout.agent)
    return [(agents, summary) for summary, agents in groups.items()]


def _status(project: Project, agent: Agent, path: Path) -> FileStatus:
    real, here = project.snapshot.real(path), project.loadout(agent)
    status = _in(here, real)
    if status.source or path.parent == project.folder or not path.is_relative_to(project.folder):
        return status
    for folder in _folders_it_may_serve(project, agent, path):
        there = _in(with_lazy(here, project.after_visiting(agent, [folder])), real)
        if not there.source and agent.starts_anywhere:
            there = _in(project.started_in(agent, folder), real, project.name(folder))
        if there.source:
            return there
    return status


def _folders_it_may_serve(project: Project, agent: Agent, path: Path) -> list[Path]:
    """Another agent's file name counts too: settings may name it, or the file beside it may import it."""
    names = {file.partition("/")[0] for file in agent.files} | ({path.name} & _FILE_NAMES)
    parts = path.relative_to(project.folder).parts
    return [project.folder.joinpath(*parts[:index]) for index, part in enumerate(parts) if index and part in names]


def _in(loadout: Loadout, real: Path, started_in: str = "") -> FileStatus:
    sources = [source for source in loadout.walk() if source.real == real]
    best = min(sources, key=lambda source: _RANK.index(source.state), default=None)
    return FileStatus(loadout, best, sum(source.state == "loaded" for source in sources), started_in)
