"""Where a section goes, so that each agent that had it can find it and no other part of the project gets it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from lsp_server.agents.agent import Agent
from lsp_server.base import limits
from lsp_server.base.wording import listed
from lsp_server.fixes import naming
from lsp_server.fixes.change import can_rearrange, is_main_file, is_shared
from lsp_server.fixes.departure import Departure, Move
from lsp_server.fixes.pins import full_title
from lsp_server.fixes.relinking import link_to
from lsp_server.fixes.sharing import SHARED
from lsp_server.markdown.front_matter import header_line_ending, yaml_line
from lsp_server.markdown.sections import document_title, sections
from lsp_server.markdown.spans import Edit, apply_edits, line_ending
from lsp_server.project.project import Project

_DOCUMENT = "docs/agents/{name}.md"  # where git ignores every folder of skills that the agents list
_MOST_TOPICS = 8
_POINTERS = (  # by the script of the section: the word for a skill, and the sentence
    ("[\u3040-\u30ff]", "{} スキル", "関連する作業{topics}の前に {link} を読むこと。"),
    ("[\uac00-\ud7af]", "{} 스킬", "관련 작업{topics} 전에 {link} 문서를 읽으세요."),
    ("[\u4e00-\u9fff]", "{} 技能", "处理相关任务{topics}前，请先阅读 {link}。"),
)


class Placer:
    """For the moves of one change, which get names that differ."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._taken = {source.name for agent in project.agents for source in project.loadout(agent).sources}
        self._rule_writers: dict[tuple[Agent, ...], list[Agent]] = {}
        self._bridges: dict[tuple[Path, tuple[Agent, ...]], dict[Path, str]] = {}

    def skill(self, leaving: Departure) -> Move | None:
        """The text goes in one skills folder. An agent that reads another gets a skill that points there."""
        if leaving.is_scoped:
            return None  # it would be offered for every file
        every = {folder for agent in self._project.agents for folder in agent.layout.skills}
        patterns = [_DOCUMENT, *(f"{folder}/{{name}}" for folder in every)]
        name = self._free_name(leaving, [leaving.scope / pattern for pattern in patterns])
        read = {folder for agent in leaving.readers for folder in agent.layout.skills}
        places = {folder: self._project.snapshot.real(leaving.scope / folder / name / "SKILL.md") for folder in read}
        usable = {folder for folder, path in places.items() if self._can_hold(leaving, path)}
        if not (folders := _skill_folders(leaving.readers, usable)):
            home = self._project.snapshot.real(leaving.scope / _DOCUMENT.format(name=name))
            move = Move(leaving, "a document", home, "", _pointer(leaving, home.name, is_skill=False), {}, "document")
            return self._claim(name, move) if self._can_hold(leaving, home) else None
        home, *others = dict.fromkeys(places[folder] for folder in folders)
        description = naming.description(_titles(leaving), _body(leaving), _folder(leaving))
        header = _header(leaving, yaml_line("name", name), yaml_line("description", description))
        more = {other: header + self._signpost(leaving, home, other) for other in others}
        pointer = _pointer(leaving, name, is_skill=True)
        return self._claim(name, Move(leaving, "a skill", home, header, pointer, more, "skill"))

    def rule(self, leaving: Departure, globs: list[str]) -> Move | None:
        if not globs or leaving.is_scoped:
            return None
        root = self._project.root
        name = self._free_name(leaving, [root / agent.layout.rule for agent in leaving.readers if agent.layout.rule])
        if (readers := tuple(leaving.readers)) not in self._rule_writers:
            self._rule_writers[readers] = self._fewest_writers(leaving, name, globs)
        headers = dict(self._rule_file(leaving, agent, name, globs) for agent in self._rule_writers[readers])
        if not headers or not all(self._can_hold(leaving, path) for path in headers):
            return None
        home, *others = headers
        more = {path: headers[path] + self._signpost(leaving, home, path) for path in others}
        where = listed((f"`{glob}`" for glob in globs), last="or")
        pointer = f"Read the [{name} rule]({{link}}) when a task involves this topic or {where}."
        move = Move(leaving, f"a rule for {listed(globs, most=2)}", home, headers[home], pointer, more, "scoped")
        return self._claim(name, move)

    def nested(self, leaving: Departure, folder: Path) -> Move | None:
        """In a file of the name that its readers use, so that no other agent starts to get it."""
        snapshot, place = self._project.snapshot, self._project.name(folder)
        names = {agent.layout.nested or SHARED for agent in leaving.readers}
        name = names.pop() if len(names) == 1 and leaving.origin.name != SHARED else SHARED
        home = snapshot.real(folder / name)
        if name != SHARED and not snapshot.is_file(home) and snapshot.is_there(folder / SHARED):
            return None  # the new file would hide that one
        if (key := (home, tuple(leaving.readers))) not in self._bridges:
            self._bridges[key] = self._bridges_to(leaving, folder, name)
        if not all(self._can_hold(leaving, path) for path in (home, *self._bridges[key])):
            return None
        pointer = f"Read [{place}/{name}]({{link}}) when a task involves this topic or `{place}/`."
        return Move(leaving, f"{place}/{name}", home, "", pointer, self._bridges[key], "scoped")

    def _fewest_writers(self, leaving: Departure, name: str, globs: list[str]) -> list[Agent]:
        """The readers that need a rule in their own form, as they read no other's."""
        writers, drafts = [], dict[Path, str]()
        for agent in (agent for agent in leaving.readers if agent.layout.rule):
            if not any(source.real in drafts for source in self._project.changed(drafts).loadout(agent).sources):
                path, header = self._rule_file(leaving, agent, name, globs)
                if self._can_hold(leaving, path):
                    writers.append(agent)
                    drafts[path] = f"{header}text"
        return writers

    def _rule_file(self, leaving: Departure, agent: Agent, name: str, globs: list[str]) -> tuple[Path, str]:
        assert agent.layout.rule and agent.layout.rule_header
        path = self._project.snapshot.real(self._project.root / agent.layout.rule.format(name=name))
        return path, _header(leaving, *agent.layout.rule_header(globs).split("\n"))

    def _bridges_to(self, leaving: Departure, folder: Path, name: str) -> dict[Path, str]:
        """An import of the nested file, for each reader that looks for another name."""
        snapshot, texts = self._project.snapshot, dict[Path, str]()
        home = snapshot.real(folder / name)
        for agent in (agent for agent in leaving.readers if agent.layout.nested not in (None, name)):
            draft = self._project.changed({home: "text", **texts}).after_visiting(agent, [folder])
            if not any(source.real == home and source.is_sent for source in draft.walk()):
                own = folder / str(agent.layout.nested)
                before = snapshot.text(own).rstrip("\r\n")
                texts[own] = _lines(leaving, before, "", f"@{name}") if before else _lines(leaving, f"@{name}")
        return texts

    def _can_hold(self, leaving: Departure, path: Path) -> bool:
        """Text that moves to an ignored file would be lost to everyone else at the next commit."""
        project = self._project
        return can_rearrange(project, path) and is_shared(project, path) and is_shared(project, leaving.origin)

    def _free_name(self, leaving: Departure, places: Iterable[Path]) -> str:
        kind = self._project.snapshot.kind
        patterns = [place for place in places if kind(place.parent) in ("folder", "missing")]
        names = itertools.islice(
            naming.names(_titles(leaving), _body(leaving), _folder(leaving)), limits.LISTED_FOLDERS
        )
        for name in (name for name in names if name not in self._taken):
            if all(kind(place.with_name(place.name.format(name=name))) == "missing" for place in patterns):
                break
        return name

    def _claim(self, name: str, move: Move) -> Move:
        self._taken.add(name)
        return move

    def _signpost(self, leaving: Departure, home: Path, beside: Path) -> str:
        return _lines(leaving, f"Read and follow [{self._project.name(home)}]({link_to(home, beside)}).")


def _pointer(leaving: Departure, name: str, *, is_skill: bool) -> str:
    """Where some subsections stay under the heading, it names those that have gone."""
    topics = naming.topics_of(_titles(leaving)[-1], _body(leaving)) if leaving.remainder.subsections else []
    topics = [topic.replace("@", "") for topic in topics if len(topics) <= _MOST_TOPICS]  # "@" would import
    for script, skill, words in _POINTERS:
        if 20 * len(re.findall(script, leaving.part)) > len(leaving.part):
            link = f"[{skill.format(name) if is_skill else name}]({{link}})"
            return words.format(link=link, topics=f" ({', '.join(topics)}) " if topics else "")
    link = f"the [{name} skill]({{link}})" if is_skill else f"[{name}]({{link}})"
    return f"Read {link} when a task involves {listed(topics, last='or') or 'this'}."


def _titles(leaving: Departure) -> list[str]:
    """The headings above the section, then its own. A main file's title names no topic."""
    text, own = leaving.text, leaving.section
    above = [each for each in sections(text) if each.heading.start < own.heading.start < each.end]
    if is_main_file(leaving.origin) and above and above[0] == document_title(text):
        del above[0]
    return [full_title(text, section) for section in (*above, own)]


def _body(leaving: Departure) -> str:
    start, end = leaving.section.body, leaving.section.end
    apart = (Edit(span.start - start, span.end - start, "") for span in leaving.remainder.subsections)
    return apply_edits(leaving.text[start:end], apart)


def _folder(leaving: Departure) -> str:
    return "" if leaving.scope == leaving.project.root else leaving.project.name(leaving.scope)


def _header(leaving: Departure, *lines: str) -> str:
    return "".join(line + header_line_ending(leaving.text) for line in ("---", *lines, "---", ""))


def _lines(leaving: Departure, *lines: str) -> str:
    return "".join(line + line_ending(leaving.text) for line in lines)


def _skill_folders(readers: list[Agent], usable: set[str]) -> list[str]:
    """The fewest folders that reach them all, the most widely read first."""
    folders, left = [], [agent for agent in readers if usable.intersection(agent.layout.skills)]
    while left:
        votes = Counter(folder for agent in left for folder in agent.layout.skills if folder in usable)
        folders.append(max(votes, key=lambda folder: (votes[folder], folder.startswith(".agents/"))))
        left = [agent for agent in left if folders[-1] not in agent.layout.skills]
    return folders
