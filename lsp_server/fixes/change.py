"""An edit to a project's files, and what it does to each agent."""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent import Loadout
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import CATEGORIES, Source
from lsp_server.base.wording import plural
from lsp_server.fixes.memory_files import is_system_prompt, memory_sources
from lsp_server.project.project import Project
from lsp_server.workspace.keeping import is_in_inner_repository, is_in_next_commit

_INSTRUCTION_FILES = {name for agent in AGENTS.values() for name in agent.files}


@dataclass(frozen=True, slots=True)
class Change:
    what: str
    texts: Mapping[Path, str]  # whole new texts, by path with links followed
    deleted: tuple[Path, ...]  # those of `texts`, all blank, whose files go
    savings: Mapping[str, int]  # tokens on every request, by agent id
    after: Project
    less_cut: frozenset[str]  # the agents of whose text less is cut off afterwards

    @property
    def title(self) -> str:
        effects = (f"{agent.name} {self._effect(agent.id)}" for agent in self.after.agents if self.savings[agent.id])
        return f"{self.what} (per request: {', '.join(effects) or 'no change'})"

    def _effect(self, agent_id: str) -> str:
        tokens = plural(abs(self.savings[agent_id]), "token")
        if self.savings[agent_id] > 0:
            return f"saves {tokens}"
        return f"gets {tokens} more, of text that was cut off" if agent_id in self.less_cut else f"pays {tokens} more"


def priced(project: Project, what: str, texts: Mapping[Path, str], *, deleted: tuple[Path, ...] = ()) -> Change | None:
    """None if it changes nothing, or touches a file that Tare must leave alone."""
    texts = {project.snapshot.real(path): text for path, text in texts.items() if text != project.snapshot.text(path)}
    if not texts or not all(is_editable(project, path) for path in texts):
        return None
    after = project.changed(texts)
    savings = {a.id: fixed_tokens(project.loadout(a)) - fixed_tokens(after.loadout(a)) for a in project.agents}
    less_cut = (a.id for a in project.agents if _cut_off(after.loadout(a)) < _cut_off(project.loadout(a)))
    return Change(what, texts, deleted, savings, after, frozenset(less_cut))


def _cut_off(loadout: Loadout) -> int:
    return sum(lost_bytes(source) for source in loadout.walk() if source.cut_at is not None)


def lost_bytes(source: Source) -> int:
    return sum(len(finding.at_stake.encode()) for finding in source.findings if finding.code == "truncated")


def is_editable(project: Project, path: Path) -> bool:
    """Inside the project's own repository once links are followed, and read without loss."""
    real = project.snapshot.real(path)
    if not real.is_relative_to(project.root) or ".git" in real.relative_to(project.root).parts:
        return False
    if is_in_inner_repository(project.snapshot, project.root, real):
        return False
    blocked = any(project.snapshot.is_there(folder) for folder in real.parents) or project.snapshot.is_folder(real)
    return not (blocked or project.excludes(real) or project.snapshot.file(real).fault)


def can_rearrange(project: Project, path: Path) -> bool:
    """Whether text may be tidied, dropped or moved there. In a system prompt, only its own problems are repaired."""
    return is_editable(project, path) and not is_system_prompt(project, path)


def is_shared(project: Project, path: Path) -> bool:
    """Whether everyone who clones the project gets it, once the user has committed."""
    real, snapshot = project.snapshot.real(path), project.snapshot
    if not real.is_relative_to(project.root) or is_in_inner_repository(snapshot, project.root, real):
        return False
    return is_in_next_commit(snapshot, project.root, real)


def scope_of(project: Project, path: Path) -> Path:
    """The folder that an instruction file or rule speaks for: `pkg` for `pkg/.claude/rules/a.md`."""
    parts = path.relative_to(project.root).parts[:-1] if path.is_relative_to(project.root) else ()
    return project.root.joinpath(*itertools.takewhile(lambda part: not part.startswith("."), parts))


def is_markdown(path: Path) -> bool:
    return path.suffix in (".md", ".mdc", ".markdown")


def is_for_people(path: Path) -> bool:
    """An agent may import it, but its text is there for others."""
    return path.stem.upper().startswith(("README", "CONTRIBUTING", "CHANGELOG", "SECURITY", "LICENSE"))


def is_instruction_file(path: Path) -> bool:
    return path.name in _INSTRUCTION_FILES


def is_main_file(path: Path) -> bool:
    """An agent's file for a whole folder. Unlike a rule's or a document's, its title names no topic."""
    return is_instruction_file(path) or path.name == "copilot-instructions.md"


def fixed_tokens(loadout: Loadout) -> int:
    """With the agent's own prompt, which may list the project's files."""
    loadout.count_ahead()
    return sum(map(loadout.tokens, CATEGORIES)) + loadout.model.from_o200k(loadout.profile.system_prompt or 0)


def lost_words(before: Loadout, after: Loadout) -> frozenset[str]:
    """The words that its memory files held, and no longer hold."""
    old, new = _sent_texts(before), _sent_texts(after)
    lost = _words_of(old - new) - _words_of(new - old)
    return lost and lost - _words_of(old & new)


def _sent_texts(loadout: Loadout) -> frozenset[tuple[str, bool]]:
    """Each with whether it is cut."""
    return frozenset((s.own_text, s.cut_at is not None) for s in memory_sources(loadout) if s.is_sent)


@functools.lru_cache(maxsize=8)  # every starting folder meets the same changed files
def _words_of(texts: frozenset[tuple[str, bool]]) -> frozenset[str]:
    """The last one before a cut may be half a word, and is left out."""
    words: set[str] = set()
    for text, is_cut in texts:
        own = text.replace("|", " ").split()
        words.update(own[:-1] if is_cut else own)
    return frozenset(word for word in words if word.strip(":-"))


def loadouts_by_folder(project: Project) -> list[Loadout]:
    """Each agent as started here, at the root, and in every folder that has an instruction file."""
    loadouts = []
    for agent in project.agents:
        folders = [project.folder, project.root]
        if agent.starts_anywhere:
            folders += project.working_folders(agent)
        loadouts += [project.started_in(agent, folder) for folder in dict.fromkeys(folders)]
    return loadouts


def loses_words(project: Project, change: Change) -> bool:
    views = loadouts_by_folder(project)
    return any(lost_words(view, change.after.started_in(view.agent, view.folder)) for view in views)
