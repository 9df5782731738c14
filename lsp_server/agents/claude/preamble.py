"""What Claude Code sends beside instruction files and listings: the main agent's body, a style, hooks' output."""

from collections.abc import Iterator

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude import sizes
from lsp_server.agents.claude.agents import main_agent
from lsp_server.agents.claude.memory import remembers
from lsp_server.agents.claude.plugins import enabled_plugins
from lsp_server.agents.claude.settings import config_folder, folders_of, read_settings
from lsp_server.agents.claude.validation import valid_hooks
from lsp_server.agents.mechanisms import dot_claude
from lsp_server.agents.mechanisms.hooks import Handler, HookFormat, hooks_in, run_once
from lsp_server.agents.mechanisms.plugins import enabled_keys, places, plugin_hooks
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.mechanisms.styles import Style, read_styles
from lsp_server.agents.sources import Piece, Source
from lsp_server.workspace.config import string, strings, table


def preamble(start: AgentContext) -> Iterator[Source]:
    yield from _main_agent_files(start)
    if style := chosen_style(start):
        name = style.source.name
        yield style.source._replace(wrapper_text=f" {name} {name}", wrapper_tokens=sizes.STYLE_WRAPPER)
    yield from run_once(_hooks(start))


def agent_body(start: AgentContext) -> Source | None:
    """It stands in for the system prompt, unless it is blank."""
    main = main_agent(start)
    if not main or not main.source.path:
        return None
    reader = InstructionReader(start, strips_front_matter=dot_claude.YAML)
    for body in reader.read([main.source.path], main.source.scope, kind="prompt"):
        if body.is_sent:
            first_turn = Piece(string(main.fields, "initialPrompt"))
            return body._replace(name=main.source.name, plugin=main.source.plugin, parts=(*body.parts, first_turn))
    return None


def chosen_style(start: AgentContext) -> Style | None:
    return None if read_settings(start).bare_mode else start.remembered(_chosen_style)


def _main_agent_files(start: AgentContext) -> Iterator[Source]:
    main, body = main_agent(start), agent_body(start)
    if not main or not body:
        return
    memories = {
        "user": config_folder(start) / "agent-memory",
        "project": start.folder / ".claude/agent-memory",
        "local": start.folder / ".claude/agent-memory-local",
    }
    folder = memories.get(string(main.fields, "memory"))
    if folder and remembers(read_settings(start)):
        yield body._replace(wrapper_tokens=sizes.AGENT_MEMORY)
        index = folder / body.name.replace(":", "-") / "MEMORY.md"
        yield from dot_claude.memory_index(InstructionReader(start), index, off=False)
    else:
        yield body


def _chosen_style(start: AgentContext) -> Style | None:
    of_plugins = [
        style
        for plugin in enabled_plugins(start)
        for place in places(start, plugin, "outputStyles", "output-styles")
        for style in read_styles(start, place, "plugin", plugin=plugin.name)
    ]
    forced = next((style for style in of_plugins if style.is_forced), None)
    name = string(read_settings(start).values, "outputStyle")
    if forced or not name:
        return forced
    own = [style for root, scope in folders_of(start, "output-styles") for style in read_styles(start, root, scope)]
    named = [style for style in (*own, *of_plugins) if style.source.name == name]
    # Only the user's own styles and the built-in ones are also found in another case.
    named += [style for style in own if style.source.scope == "user" and style.source.name.lower() == name.lower()]
    if named:
        return named[0]
    if tokens := sizes.STYLES.get(name.capitalize()):
        built_in = Source(None, None, "style", "builtin", "loaded", name=name.capitalize(), unseen_tokens=tokens)
        return Style(built_in, keeps_coding_instructions=True)
    return None


def _command(handler: Handler) -> str:
    # In front matter every scalar is text. A condition is on a tool call, and there is none yet.
    if handler.get("async") in (True, "true") or handler.get("if"):
        return ""
    match handler.get("type"):
        case "command":
            return " ".join([string(handler, "command"), *strings(handler, "args")])
        case "http":
            return string(handler, "url")
        case "mcp_tool":
            return f"{string(handler, 'server')}/{string(handler, 'tool')}"
        case _:  # a model's verdict can stop a prompt, and adds nothing to it
            return ""


def _shell_command(handler: Handler) -> str:
    return _command(handler) if handler.get("type") == "command" else ""


_HOOKS = (
    HookFormat({"SessionStart": "startup"}, _shell_command, label_key="statusMessage"),
    HookFormat({"UserPromptSubmit": None}, _command, label_key="statusMessage"),
)


def _hooks(start: AgentContext) -> Iterator[Source]:
    settings, main = read_settings(start), main_agent(start)
    managed = settings.of_scope("managed")
    if managed.get("disableAllHooks") is True:
        return
    only_managed = settings.get("disableAllHooks") is True or managed.get("allowManagedHooksOnly") is True
    allows_own = not only_managed and not settings.locks("hooks")
    for form in _HOOKS:
        for path, scope, values in settings.layers:
            if allows_own or scope == "managed":
                yield from hooks_in(start, path, scope, form, events=valid_hooks(table(values, "hooks")))
        if allows_own and main and main.source.path and not main.source.plugin:
            yield from hooks_in(start, main.source.path, main.source.scope, form, events=table(main.fields, "hooks"))
        for plugin in enabled_plugins(start):
            if only_managed and plugin.key not in enabled_keys(managed):
                continue
            for path, events in plugin_hooks(start, plugin):
                yield from hooks_in(start, path, "plugin", form, events=valid_hooks(events), plugin=plugin.name)
