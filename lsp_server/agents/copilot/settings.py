"""Copilot CLI's settings files, and what it demands of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.shapes import SettingsFormat, Shape, accepts, words
from lsp_server.agents.sources import Roots
from lsp_server.workspace.config import read_config

_SHARED: dict[str, Shape] = {
    "model": str,
    "disableAllHooks": bool,
    "enabledPlugins": {"*": bool},
    **dict.fromkeys(("hooks", "extraKnownMarketplaces"), dict),
    **{key: [str] for key in ("disabledSkills", "disabledMcpServers")},
}
_USER = SettingsFormat(
    {**_SHARED, "banner": words("always once never"), "beep": bool, "skillDirectories": [str], "allowedUrls": [str]}
)
_PROJECT = SettingsFormat(_SHARED, "plain")


def config_folder(start: AgentContext) -> Path:
    return start.folder_from_env("COPILOT_HOME", start.home / ".copilot")


def user_settings(start: AgentContext) -> Mapping[str, Any]:
    path = config_folder(start) / "settings.json"
    return start.settings(path) if accepts(start, path, _USER) else {}


def settings(start: AgentContext) -> Mapping[str, Any]:
    return start.settings(*(path for path, _ in accepted_files(start)))


def settings_files(start: AgentContext) -> Roots:
    """Later ones win. A project's count only in the folder in which it starts."""
    files: Roots = [(config_folder(start) / "settings.json", "user")]
    files += [(start.folder / name / "settings.json", "project") for name in (".claude", ".github/copilot")]
    return files + [(start.folder / name / "settings.local.json", "local") for name in (".claude", ".github/copilot")]


def accepted_files(start: AgentContext) -> Roots:
    return start.remembered(_accepted_files)


def _accepted_files(start: AgentContext) -> Roots:
    def is_taken(path: Path, *, is_users: bool) -> bool:
        if path.parent.name != ".claude":
            return accepts(start, path, _USER if is_users else _PROJECT)
        config = read_config(start.snapshot, path)
        if config.is_unknown:  # any other fault is for Claude Code to report
            start.report_unknown(path, config)
        return bool(config.data) and config.lax_at is None

    return [(path, scope) for path, scope in settings_files(start) if is_taken(path, is_users=scope == "user")]
