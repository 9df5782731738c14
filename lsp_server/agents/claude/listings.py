"""Claude Code's lists of skills, commands and custom agents."""

import unicodedata
from collections.abc import Iterator

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude import sizes, tools
from lsp_server.agents.claude.agents import custom_agents
from lsp_server.agents.claude.models import chosen_model
from lsp_server.agents.claude.plugins import enabled_plugins, in_skills_folders
from lsp_server.agents.claude.settings import Settings, folders_of, read_settings
from lsp_server.agents.claude.tools import ToolRules
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.headers import read_skills
from lsp_server.agents.mechanisms.listings import Listing, built_in, entry_with_tools, plain_entry
from lsp_server.agents.mechanisms.plugins import plugin_commands, plugin_skills
from lsp_server.agents.sources import Source
from lsp_server.workspace.config import number, table


def listings(start: AgentContext) -> Iterator[Source]:
    settings, rules = read_settings(start), tools.read_tool_rules(start)
    yield from _skill_listing(start, settings, rules)
    yield from (
        Listing.of(start, custom_agents(start), entry_with_tools)
        .first_wins()
        .hiding(lambda agent: _why_not_listed(agent, rules))
        .entries()
    )


def _why_not_listed(agent: Source, rules: ToolRules) -> str:
    if rules.has_agent(agent.name):
        return ""
    if not rules.has("Agent"):
        return "the Agent tool is switched off"
    return "the main agent's `tools` leave it out" if rules.allowed else "permissions.deny names it"


def _skill_listing(start: AgentContext, settings: Settings, rules: ToolRules) -> Iterator[Source]:
    overrides = table(settings.values, "skillOverrides")
    override = dot_claude.overridden(overrides)
    listing = Listing.of(start, _skills(start, settings), _entry, _width).first_wins()
    listing = listing.each(lambda skill: skill if skill.plugin else override(skill))
    if not tools.lists_skills(settings, rules):
        yield from listing.hiding(lambda _: "the Skill tool or its listing is switched off").entries()
        return
    replaced = {skill.name for skill in listing.sources if skill.state == "listed"}
    most_chars = int(number(settings.values, "skillListingMaxDescChars") or 1_536)
    tokens = taken = 0
    for name in set(tools.own_skills(settings)) - replaced:
        whole, bare = sizes.SKILLS[name], len(f"- {name}\n")
        chars = bare if overrides.get(name) == "name-only" else min(whole.chars, bare + len(": ") + most_chars)
        tokens += whole.tokens * chars // whole.chars
        taken += bare if name in sizes.LAST_SKILLS else chars
    yield built_in(tokens)
    taken -= len("\n")  # the last line has no end
    listing = listing.cut_at(most_chars).names_past(_budget(start, settings), taken=taken)
    yield from listing.entries()


def _skills(start: AgentContext, settings: Settings) -> Iterator[Source]:
    locked, snapshot = settings.locks("skills"), start.snapshot
    roots = folders_of(start, "skills", user_first=True, locked=locked)
    for folder in () if locked else start.visited:
        if snapshot.is_folder(folder / ".claude/skills") and not snapshot.is_ignored(start.root, folder):
            roots.append((folder / ".claude/skills", "project"))
    # A plugin in a skills folder may be a skill too, which its switch turns off with the rest.
    off = {p.folder for p in in_skills_folders(start) if settings.get("enabledPlugins", p.key) is False}
    for root, scope in roots:
        for skill in read_skills(start, root, scope, dot_claude.SKILLS, nested=False):
            is_off = skill.path is not None and skill.path.parent in off
            yield skill.withheld("ignored", "enabledPlugins turns its plugin off") if is_off else skill
    for root, scope in folders_of(start, "commands", user_first=True, locked=locked):
        yield from (command._replace(title="") for command in dot_claude.commands(start, root, scope))
    for read in (plugin_commands, plugin_skills):
        for plugin in enabled_plugins(start):
            yield from read(start, plugin)


def _entry(source: Source) -> str:
    is_renamed = source.description and source.title not in ("", source.name) and " " not in source.title
    return plain_entry(source._replace(name=f"{source.name} ({source.title})") if is_renamed else source)


def _width(line: str) -> int:
    """The budget counts terminal columns, so a Chinese character takes two."""
    return len(line) + (0 if line.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in line))


def _budget(start: AgentContext, settings: Settings) -> int:
    model = chosen_model(start)
    window = 1_000_000 if start.window == 1_000_000 else model.whole_window or 200_000
    chars = window * (3 if model.is_recent else 4)
    share = number(settings.values, "skillListingBudgetFraction") or 0.01
    return int(number(settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")) or chars * share)
