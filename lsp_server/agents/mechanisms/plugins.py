"""Plugins in the `.claude-plugin` format, and the skills, commands, agents, hooks and servers that they bring."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.dot_claude import AgentSettings
from lsp_server.agents.mechanisms.headers import read_header, read_skills
from lsp_server.agents.sources import Source
from lsp_server.markdown.front_matter import meaning
from lsp_server.workspace.config import string, strings, table

MANIFEST = ".claude-plugin/plugin.json"
BUNDLE_SUFFIXES = (".mcpb", ".dxt")  # of an MCP server in an archive


def _why_hidden(fields: Mapping[str, Any]) -> str:
    is_described = string(fields, "description").strip() and meaning(fields["description"]) is not None
    if not is_described and not fields.get("when_to_use"):
        return "in a plugin it needs a description"
    return dot_claude.only_for_the_user(fields)


_SKILLS = dot_claude.COMMANDS._replace(hidden=_why_hidden)
_AGENTS = dot_claude.AGENTS._replace(needs=(), stand_in_lines=0)


class Plugin(NamedTuple):
    key: str  # NAME@MARKETPLACE, as settings name it
    folder: Path
    manifest: AgentSettings
    entry: Mapping[str, Any] = {}  # what its marketplace says of it,
    entry_path: Path | None = None  # and where
    boundary: Path | None = None  # a skill that is a link must stay below it

    @property
    def name(self) -> str:
        return string(self.manifest, "name") or self.key.partition("@")[0]


def enabled_keys(settings: AgentSettings) -> list[str]:
    return [key for key, on in table(settings, "enabledPlugins").items() if on is True]


def installs_of(start: AgentContext, config: Path, key: str) -> list[Any]:
    installs = table(start.settings(config / "plugins/installed_plugins.json"), "plugins").get(key, [])
    return installs if isinstance(installs, list) else [installs]


def installed_folder(start: AgentContext, config: Path, key: str) -> Path | None:
    """That of the first installation that is for every project, or for a folder of this repository."""
    for install in installs_of(start, config, key):
        project = string(install, "projectPath")
        applies = not project or AgentContext(start.snapshot, start.path(project)).main_tree == start.main_tree
        if applies and string(install, "installPath"):
            return start.path(string(install, "installPath"))
    return None


def installed_plugins(start: AgentContext, config: Path, settings: AgentSettings) -> list[Plugin]:
    """Those that are enabled, for an agent whose marketplaces are not known."""
    folders = {key: installed_folder(start, config, key) for key in enabled_keys(settings)}
    return [Plugin(key, folder, start.settings(folder / MANIFEST)) for key, folder in folders.items() if folder]


def places(start: AgentContext, plugin: Plugin, key: str, default: str) -> list[Path]:
    """The manifest's paths replace the default folder; those of the marketplace add to it."""
    own = strings(plugin.manifest, key) if key in plugin.manifest else [default]
    return _inside(start, plugin, [*own, *strings(plugin.entry, key)])


def plugin_skills(start: AgentContext, plugin: Plugin) -> Iterator[Source]:
    for skill in _skills(start, plugin):
        leaves = plugin.boundary and skill.real and not skill.real.is_relative_to(start.snapshot.real(plugin.boundary))
        yield skill.withheld("ignored", "it is a link that leaves its plugin") if leaves else skill


def plugin_commands(start: AgentContext, plugin: Plugin) -> Iterator[Source]:
    for place in places(start, plugin, "commands", "commands"):
        for path, name in dot_claude.command_names(*_markdown(start, place)):
            yield _branded(plugin, read_header(start, path, "command", "plugin", _SKILLS, name), name, titled=True)
    for name, fields in table(plugin.manifest, "commands").items():
        description = string(fields, "description")
        for path in filter(start.snapshot.is_file, _inside(start, plugin, strings(fields, "source"))):
            command = read_header(
                start, path, "command", "plugin", dot_claude.COMMANDS if description else _SKILLS, name
            )
            yield _branded(plugin, command._replace(description=description or command.description), name, titled=True)
        if description and string(fields, "content"):
            inline = Source(None, None, "command", "plugin", "listed", description=description)
            yield _branded(plugin, inline, name)


def plugin_agents(start: AgentContext, plugin: Plugin) -> Iterator[Source]:
    for place in places(start, plugin, "agents", "agents"):
        folder, paths = _markdown(start, place)
        for path in paths:
            agent = read_header(start, path, "agent", "plugin", _AGENTS, path.stem)
            stand_in = string(dot_claude.fields_of(start, agent), "when_to_use") or f"Agent from {plugin.name} plugin"
            described = agent._replace(description=agent.description or stand_in)
            yield _branded(plugin, described, ":".join([*path.parent.relative_to(folder).parts, agent.name]))


def plugin_hooks(start: AgentContext, plugin: Plugin) -> Iterator[tuple[Path, AgentSettings]]:
    """Each table of events, with its file. Those of the marketplace replace the plugin's own."""
    if plugin.entry_path and table(plugin.entry, "hooks"):
        yield plugin.entry_path, table(plugin.entry, "hooks")
        return
    for path, inline in _declared(start, plugin, "hooks", "hooks/hooks.json"):
        yield path, table(start.settings(path, plain_json=True), "hooks") if inline is None else inline


def plugin_servers(start: AgentContext, plugin: Plugin, key: str, default: str) -> Iterator[tuple[Path, AgentSettings]]:
    """Each table of MCP or language servers, with its file. The marketplace's count if there is no manifest."""
    for path, inline in _declared(start, plugin, key, default):
        servers = start.settings(path, plain_json=True) if inline is None else inline
        yield path, table(servers, key) if key in servers else servers
    if plugin.entry_path and not plugin.manifest:
        yield plugin.entry_path, table(plugin.entry, key)


def _skills(start: AgentContext, plugin: Plugin) -> Iterator[Source]:
    named, chosen = strings(plugin.manifest, "skills"), strings(plugin.entry, "skills")
    if chosen and plugin.entry.get("source") in (".", "./"):  # several plugins share the marketplace's own folder
        written = chosen
    elif named or chosen or start.snapshot.is_folder(plugin.folder / "skills"):
        written = ["skills", *named, *chosen]
    else:
        written = ["."]
    for place in _inside(start, plugin, written):
        if start.snapshot.is_file(place / "SKILL.md"):
            skill = read_header(start, place / "SKILL.md", "skill", "plugin", _SKILLS, place.name)
            yield _branded(plugin, skill, _plain((skill.title or skill.name).removeprefix(f"{plugin.name}:")))
        elif written != ["."]:
            for skill in read_skills(start, place, "plugin", _SKILLS, nested=False):
                yield _branded(plugin, skill, _plain(skill.name), titled=True)


def _declared(
    start: AgentContext, plugin: Plugin, key: str, default: str
) -> Iterator[tuple[Path, AgentSettings | None]]:
    """The default file, then the files that the manifest names, then the tables that it holds itself."""
    named = [written for written in strings(plugin.manifest, key) if not written.endswith(BUNDLE_SUFFIXES)]
    yield from ((path, None) for path in _inside(start, plugin, [default, *named]))
    value = plugin.manifest.get(key)
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, Mapping):
            yield plugin.folder / MANIFEST, item


def _markdown(start: AgentContext, place: Path) -> tuple[Path, list[Path]]:
    """A file, or those in a folder, with the folder that their names count from. Links are not followed."""
    snapshot = start.snapshot
    if snapshot.is_file(place):
        return place.parent, [place]
    paths = (path for path in start.files_in(place) if path.suffix.lower() == ".md")
    return place, [path for path in paths if snapshot.real(path) == snapshot.real(place) / path.relative_to(place)]


def _inside(start: AgentContext, plugin: Plugin, written: list[str]) -> list[Path]:
    paths = dict.fromkeys(start.path(text, plugin.folder) for text in written)
    return [path for path in paths if path.is_relative_to(plugin.folder)]


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def _branded(plugin: Plugin, source: Source, name: str, *, titled: bool = False) -> Source:
    """With `titled`, a `name` in its front matter is shown beside the name that it has by its path."""
    prefix, title = f"{plugin.name}:", ""
    if titled and source.title not in ("", source.name):
        title = prefix + name[: name.rfind(":") + 1] + source.title.removeprefix(prefix)
    return source._replace(name=prefix + name, title=title, plugin=plugin.name)
