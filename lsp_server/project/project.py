"""A folder with its settings and active agents: where every command and request starts."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.load import load, with_lazy
from lsp_server.agents.registry import AGENTS, DEFAULT_AGENTS, find_agent
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.base.wording import short_path
from lsp_server.project.settings import Fault, Settings, read_settings, settings_file
from lsp_server.workspace.disk import SKIPPED_FOLDERS, Disk, Tree
from lsp_server.workspace.history import history_of
from lsp_server.workspace.ignoring import ignore_file
from lsp_server.workspace.snapshot import Snapshot

T = TypeVar("T")

_INSTRUCTION_NAMES = tuple(sorted({file.partition("/")[0] for agent in AGENTS.values() for file in agent.files}))
_AGENT_FOLDERS = {folder.partition("/")[0] for agent in AGENTS.values() for folder in agent.layout.skills} - {".github"}


class Project(NamedTuple):
    snapshot: Snapshot
    folder: Path  # where agents start
    root: Path  # the git root; outside git, the folder
    settings: Settings
    faults: tuple[Fault, ...]  # in Tare's own settings
    agents: tuple[Agent, ...]  # the active ones
    editor_settings: Mapping[str, Any]

    def at(self, folder: Path) -> "Project":
        """The project of another folder, with the same files and editor."""
        return open_project(self.snapshot, folder, self.editor_settings)

    def agent(self, name: str | None) -> Agent:
        return find_agent(name) if name else self.agents[0]

    def only(self, name: str | None) -> "Project":
        if not name:
            return self
        budget = {agent: tokens for agent, tokens in self.settings.budget.items() if agent == name}
        same_for = self.settings.same_for if name in self.settings.same_for else ()
        settings = replace(self.settings, budget=budget, same_for=same_for)
        return self._replace(agents=(find_agent(name),), settings=settings)

    def changed(self, texts: Mapping[Path, str]) -> "Project":
        """As it would be with these texts, for the same agents."""
        return self._replace(snapshot=self.snapshot.changed(texts))

    def derive(self, compute: Callable[["Project"], T]) -> T:
        """`compute(project)`, remembered until the settings or a file that it read change."""

        def tracked(snapshot: Snapshot) -> T:
            snapshot.text(settings_file(snapshot, self.root))  # so that an edit there is noticed
            return compute(self._replace(snapshot=snapshot))

        return self.snapshot.derive((compute, self.folder, self.agents, repr(self.settings)), tracked)

    def loadout(
        self,
        agent: Agent,
        *,
        model: str | None = None,
        window: int | None = None,
        tokenizer: str | None = None,
        read: Iterable[Path] = (),
        nested: bool = False,
    ) -> Loadout:
        """After the agent has read the files in `read`. With `nested`, also what waits in subfolders."""

        def after(read: tuple[Path, ...]) -> Loadout:
            named = tokenizer or self.settings.tokenizer
            return load(agent, self.snapshot, self.folder, model=model, window=window, tokenizer=named, read=read)

        loadout = after(tuple(read))
        folders = self.nested_folders(agent) if nested else []
        return with_lazy(loadout, after(_visits(folders))) if folders else loadout

    def after_visiting(self, agent: Agent, folders: Iterable[Path]) -> Loadout:
        """Once the agent has read a file in each of `folders`."""
        return self.loadout(agent, read=_visits(folders))

    def own_sources(self, loadout: Loadout) -> list[Source]:
        """What every request holds of the project's own memory files, skills and agents. A personal file is not its."""
        sent = (s for s in loadout.walk() if s.is_sent and s.category != CategoryId.SYSTEM_PROMPT)
        return [s for s in sent if s.real and s.real.is_relative_to(self.root) and s.scope not in ("user", "local")]

    def loaded_files(self) -> list[Path]:
        """The project's own memory files that some active agent sends in every request."""
        sources = (source for agent in self.agents for source in self.own_sources(self.loadout(agent)))
        return list(
            dict.fromkeys(
                s.real for s in sources if s.real and s.category == CategoryId.MEMORY_FILES and s.state == "loaded"
            )
        )

    def shared_loadout(self, agent: Agent) -> Loadout:
        """As the team has it: a personal file can neither switch a skill off nor hide AGENTS.md."""
        loadout = self.loadout(agent)
        personal = {path for path in self.snapshot.contents if path.name == "settings.local.json"}
        personal |= {s.real for s in loadout.sources if s.scope == "local" and s.real and s.real == s.path}
        blanks = {path: "" for path in personal if self.snapshot.is_file(path)}
        return self.changed(blanks).loadout(agent) if blanks else loadout

    def own_tokens(self, loadout: Loadout) -> int:
        """What a budget is held against. Wrappers are left out: they hold paths, which differ between machines."""
        return sum(source.tokens(loadout.model) for source in self.own_sources(loadout))

    def name(self, path: Path) -> str:
        return short_path(path, self.root, self.snapshot.home)

    def started_in(self, agent: Agent, folder: Path) -> Loadout:
        """The memory files of an agent that starts in another folder."""
        return load(agent, self.snapshot, folder, tokenizer=self.settings.tokenizer, memory_only=True)

    def nested_folders(self, agent: Agent) -> list[Path]:
        """The folders below this one that hold an instruction file of `agent`."""
        # A name from the agent's settings shows in what it loads here.
        here = (s.path for s in self.started_in(agent, self.folder).sources if s.kind == "instructions" and s.path)
        configured = tuple(sorted({p.name for p in here if p.parent == self.folder and p.name not in agent.files}))

        def find(snapshot: Snapshot) -> list[Path]:
            names = {file.partition("/")[0] for file in agent.files} | set(configured)
            tree = self.instruction_tree(configured)
            tracked = self._tracked(configured) if tree.omits_folders else []
            found = (path.rpartition("/") for path in (*tree.paths, *tracked))
            folders = {self.folder / folder for folder, _, name in found if folder and name in names}
            return sorted(folder for folder in folders if files_in(folder))

        def files_in(folder: Path) -> list[Path]:
            paths = (folder / file for file in (*agent.files, *configured))
            return [path for path in paths if self.snapshot.kind(path) != "missing"]

        def is_excluded(folder: Path) -> bool:
            """Any file there would be, and no `!` takes an instruction file back."""
            return self.excludes(folder / "-") and all(map(self.excludes, files_in(folder)))

        found = self.snapshot.derive(("nested", agent.id, self.folder, configured), find) if agent.files else []
        return [folder for folder in found if not is_excluded(folder)]

    def working_folders(self, agent: Agent) -> list[Path]:
        """The nested folders that people work in. An AGENTS.md inside a skill or an agent's own folder is material."""

        def is_material(folder: Path) -> bool:
            return folder.name in _AGENT_FOLDERS or self.snapshot.is_file(folder / "SKILL.md")

        depth = len(self.folder.parts)
        nested = self.nested_folders(agent)
        return [f for f in nested if not any(is_material(p) for p in (f, *f.parents) if len(p.parts) > depth)]

    def instruction_tree(self, more_names: Iterable[str] = ()) -> Tree:
        return self.snapshot.tree(self.folder, tuple(dict.fromkeys([*_INSTRUCTION_NAMES, *more_names])))

    def _tracked(self, more_names: Iterable[str]) -> list[str]:
        """The instruction files that HEAD holds below the folder. Every clone has them, even in an ignored folder."""
        history = history_of(self.snapshot, self.root)
        held = history.held_with_part({*_INSTRUCTION_NAMES, *more_names}) if history else []
        prefix = "".join(f"{part}/" for part in self.folder.relative_to(self.root).parts)
        below = (path.removeprefix(prefix) for path in held if path.startswith(prefix))
        return [path for path in below if set(path.split("/")).isdisjoint(SKIPPED_FOLDERS)]

    def is_ignored(self, path: Path) -> bool:
        return self.snapshot.is_ignored(self.root, path)

    def excludes(self, path: Path) -> bool:
        return self.is_covered(path, self.settings.exclude)

    def is_covered(self, path: Path, patterns: Sequence[str]) -> bool:
        """Whether git would ignore `path`, were `patterns` the lines of a .gitignore at the root."""
        if not patterns or not path.is_relative_to(self.root):
            return False
        return ignore_file("\n".join(patterns)).covers(path.relative_to(self.root).parts, self.snapshot.is_folder(path))


def open_project(snapshot: Snapshot, folder: Path, editor_settings: Mapping[str, Any] | None = None) -> Project:
    editor = {key: value for key, value in (editor_settings or {}).items() if key != "chat"}
    folder = snapshot.real(folder)

    def read(snapshot: Snapshot) -> tuple[Path, Settings, tuple[Fault, ...], tuple[Agent, ...]]:
        chain = AgentContext(snapshot, folder).chain
        settings, faults = read_settings(snapshot, chain[0], editor)
        if settings.agents:
            return chain[0], settings, faults, tuple(AGENTS[name] for name in dict.fromkeys(settings.agents))

        def is_active(agent: Agent) -> bool:
            traces = [
                *(f / trace for f in chain for trace in agent.traces),
                *(snapshot.home / t for t in agent.home_traces),
            ]
            return any(snapshot.kind(trace) != "missing" for trace in traces)

        return chain[0], settings, faults, tuple(filter(is_active, AGENTS.values())) or DEFAULT_AGENTS

    root, settings, faults, agents = snapshot.derive(("project", folder, json.dumps(editor, default=str)), read)
    return Project(snapshot, folder, root, settings, faults, agents, editor)


def open_isolated(folder: Path) -> Project:
    """The project by itself, as every machine sees it."""
    root = AgentContext(Snapshot.of_machine(), folder).root
    return open_project(Snapshot.of_project(root, Disk(walks_again=False)), folder)


def _visits(folders: Iterable[Path]) -> tuple[Path, ...]:
    """Reads that enter each folder, by a name that no rule asks for."""
    return tuple(folder / "\0" for folder in folders)
