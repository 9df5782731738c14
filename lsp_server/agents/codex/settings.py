"""Codex's layers of config.toml, and what it demands of them."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.shapes import NO_START, SettingsFormat, Shape, accepts, misfit, words
from lsp_server.agents.sources import Roots
from lsp_server.workspace.config import merged, of_folder, read_config, string, strings, table

MANAGED = Path(r"C:\ProgramData\OpenAI\Codex" if sys.platform == "win32" else "/etc/codex")

_TEXTS = "model model_reasoning_effort instructions developer_instructions model_instructions_file compact_prompt"
_SWITCHES = "include_permissions_instructions include_environment_context hide_agent_reasoning"
_SERVER: dict[str, Shape] = {
    **dict.fromkeys(("command", "url", "cwd", "bearer_token_env_var"), str),
    **{key: [str] for key in ("args", "enabled_tools", "disabled_tools")},
    **{key: {"*": str} for key in ("env", "http_headers", "env_http_headers")},
    **dict.fromkeys(("startup_timeout_sec", "tool_timeout_sec"), float),
    "enabled": bool,
}
SHAPE: dict[str, Shape] = {
    **dict.fromkeys(_TEXTS.split(), str),
    **dict.fromkeys(_SWITCHES.split(), bool),
    **dict.fromkeys(("project_doc_max_bytes", "tool_output_token_limit"), int),
    **dict.fromkeys(("model_context_window", "model_auto_compact_token_limit"), float),
    **{key: [str] for key in ("project_doc_fallback_filenames", "project_root_markers")},
    "approval_policy": (words("untrusted on-failure on-request never"), dict),
    "sandbox_mode": words("read-only workspace-write danger-full-access"),
    "features": {"*": (bool, dict)},
    "mcp_servers": {"*": _SERVER},
    "plugins": {"*": {"enabled": bool}},
    "skills": {"config": [{"enabled": bool, "name": str, "path": str}], "include_instructions": bool},
    **dict.fromkeys(("agents", "tools", "hooks"), dict),
}


def config_folder(start: AgentContext) -> Path:
    return start.folder_from_env("CODEX_HOME", start.home / ".codex")


def user_settings(start: AgentContext) -> Mapping[str, Any]:
    path = config_folder(start) / "config.toml"
    return start.settings(path) if (path, "user") in accepted_files(start) else {}


def settings(start: AgentContext) -> Mapping[str, Any]:
    return start.settings(*(path for path, _ in accepted_files(start)), join_lists=False)


def accepted_files(start: AgentContext) -> Roots:
    return start.remembered(_accepted_files)


def settings_folders(start: AgentContext) -> Roots:
    """Later ones win."""
    user = config_folder(start)
    chain = project_chain(start)
    project = [folder / ".codex" for folder in chain if not is_untrusted(start, folder, chain[0])]
    return [(MANAGED, "managed"), (user, "user"), *((folder, "project") for folder in project if folder != user)]


def project_chain(start: AgentContext) -> list[Path]:
    user = _unchecked(start, config_folder(start))
    markers = strings(user, "project_root_markers") if "project_root_markers" in user else [".git"]
    return start.chain_from(markers) or [start.folder]


def is_untrusted(start: AgentContext, *folders: Path) -> bool:
    """The entry for the first of `folders` that has one decides, or else that for the main checkout.

    A project with none counts as trusted: Codex asks before its first request.
    """
    user = _unchecked(start, config_folder(start))
    if "projects" not in user:
        return False
    levels = (string(of_folder(table(user, "projects"), f), "trust_level") for f in (*folders, start.main_tree))
    return next(filter(None, levels), "") == "untrusted"


def _accepted_files(start: AgentContext) -> Roots:
    """It checks the layers once they are merged, so a wrong value that a later one replaces does no harm."""
    folders = settings_folders(start)
    is_sound = not misfit(merged((_unchecked(start, folder) for folder, _ in folders), join_lists=False), SHAPE)
    form = SettingsFormat({} if is_sound else SHAPE, remedy=NO_START)
    return [
        (folder / "config.toml", scope) for folder, scope in folders if accepts(start, folder / "config.toml", form)
    ]


def _unchecked(start: AgentContext, folder: Path) -> Mapping[str, Any]:
    return read_config(start.snapshot, folder / "config.toml").data
