"""Starting OpenCode, and reading its request."""

import json
from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.launching.launcher import (
    DUMMY_KEY,
    NO_PROXY,
    PROMPT,
    SKILL_ELEMENT,
    UNNAMED_MODEL,
    Invocation,
    Launcher,
    Section,
    Trial,
)
from lsp_server.agents.launching.stand_in import stand_in
from lsp_server.agents.opencode.settings import config_folder, inline_settings
from lsp_server.workspace.config import merged

_SETTINGS = ("opencode.json", "opencode.jsonc", "config.json")
_INSTALLED = (".gitignore", "package.json", "package-lock.json", "node_modules")  # in each of its folders, at start


def _invoke(trial: Trial) -> Invocation:
    context, model = trial.context, trial.context.model or UNNAMED_MODEL
    options = {"baseURL": f"{trial.url}/v1", "apiKey": DUMMY_KEY}
    settings = {
        "provider": {trial.provider: {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}}},
        "enabled_providers": [trial.provider],
        "small_model": f"{trial.provider}/{model}",
        "share": "disabled",
        "snapshot": False,
    }
    users = inline_settings(context)
    env = {
        f"OPENCODE_DISABLE_{name}": "true" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    }
    env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(merged([users, settings], join_lists=False)), **NO_PROXY}
    env |= {"OTEL_EXPORTER_OTLP_ENDPOINT": "", "XDG_STATE_HOME": str(trial.scratch / "state")}
    data = context.folder_from_env("XDG_DATA_HOME", context.home / ".local/share") / "opencode"
    env["XDG_DATA_HOME"] = str(stand_in(trial, data, left_out=".*").parent)  # its conversations and logins
    arguments = ("run", "--title", "tare", "--model", f"{trial.provider}/{model}", PROMPT)
    return Invocation(arguments, env, restored=tuple(_written(context)))


def _own_folders(context: AgentContext) -> list[Path]:
    user = config_folder(context)
    in_projects = (folder / ".opencode" for folder in (*context.ancestors, context.home))
    return list(dict.fromkeys([user, context.folder_from_env("OPENCODE_CONFIG_DIR", user), *in_projects]))


def _written(context: AgentContext) -> Iterator[Path]:
    """It adds `$schema` to each settings file, and installs its plugin library."""
    own, snapshot = _own_folders(context), context.snapshot
    settings = [folder / name for folder in (*own, *context.ancestors) for name in _SETTINGS[:2]]
    settings += [own[0] / _SETTINGS[2], context.folder_from_env("OPENCODE_CONFIG", settings[0])]
    yield from (path for path in settings if '"$schema"' not in snapshot.text(path))
    yield from (folder / name for folder in own for name in _INSTALLED if not snapshot.is_there(folder / name))


def _code(context: AgentContext) -> Iterator[Path]:
    for folder in (own / name for own in _own_folders(context) for name in ("plugin", "plugins", "tool", "tools")):
        yield from (folder / name for name in context.snapshot.names(folder) if name.endswith((".js", ".ts")))
    yield from filter(context.snapshot.is_file, (own / "package.json" for own in _own_folders(context)))


_SECTIONS = (
    Section("hook", r"\A(?P<text>.+)", role="later system"),  # a plugin's
    Section(
        "instructions",
        r"\nInstructions from: (?P<name>[^\n]+)\n(?P<text>.*?)"
        r"(?=\nInstructions from: |\n<mcp_instructions>|\nSkills provide specialized instructions|\Z)",
    ),
    Section(
        "mcp-instructions",
        "<mcp_instructions>.*</mcp_instructions>",
        r'\s*<server name="(?P<server>[^"]*)">\n(?P<text>.*?)\s*</server>',
    ),
    Section("skill", "<available_skills>.*</available_skills>", SKILL_ELEMENT, "<location>&lt;built-in"),
    Section(
        "agent",
        "^Available agent types.*",
        r"\n(?P<text>- (?P<name>NAMES|\S+?): .*?)(?=\n- (?:NAMES|\S+?): |\Z)",
        r"\A\n- (explore|general): ",
        role="tool",
    ),
)

LAUNCHER = Launcher(
    "opencode",
    "chat",
    _invoke,
    _SECTIONS,
    unset="OPENCODE_(API_KEY|AUTH_CONTENT|CONSOLE_TOKEN|AUTO_SHARE|DB)|(OPENAI|ANTHROPIC|OPENROUTER)_.*|OTEL_.*",
    needs_model=True,
    command_keys=("plugin",),
    code=_code,
)
