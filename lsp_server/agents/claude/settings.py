"""Claude Code's settings files, its own state, and the folders that it takes skills, agents and styles from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.agent_context import AgentContext, is_true
from lsp_server.agents.claude.validation import MANAGED_FILE, SETTINGS_FILE
from lsp_server.agents.mechanisms.dot_claude import AgentSettings
from lsp_server.agents.mechanisms.shapes import accepts
from lsp_server.agents.sources import Roots, Scope
from lsp_server.workspace.config import dig, merged, strings, table

SIMPLE_MODE, SAFE_MODE = "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"


class Layer(NamedTuple):
    path: Path
    scope: Scope
    values: AgentSettings  # empty if the file is missing or rejected


class Settings(NamedTuple):
    layers: tuple[Layer, ...]  # later ones win
    values: AgentSettings
    env: Mapping[str, str]

    def get(self, *keys: str) -> Any:
        return dig(self.values, *keys)

    def of_scope(self, *scopes: Scope) -> AgentSettings:
        return merged(layer.values for layer in self.layers if layer.scope in scopes)

    def variable(self, name: str) -> str:
        value = self.get("env", name)
        return self.env.get(name, "") if value is None else str(value)

    def is_set(self, *variables: str) -> bool:
        return any(is_true(self.variable(name)) for name in variables)

    @property
    def bare_mode(self) -> str:
        """The variable that keeps all instructions, skills, agents, styles, hooks and servers out, if one does."""
        return next(filter(self.is_set, (SIMPLE_MODE, SAFE_MODE)), "")

    @property
    def denied(self) -> list[str]:
        return strings(self.values, "permissions", "deny")

    def locks(self, surface: str) -> bool:
        """Whether an administrator allows `skills`, `agents`, `hooks` or `mcp` from plugins alone."""
        managed, key = self.of_scope("managed"), "strictPluginOnlyCustomization"
        return managed.get(key) is True or surface in strings(managed, key)


def read_settings(start: AgentContext) -> Settings:
    return start.remembered(_settings)


def config_folder(start: AgentContext) -> Path:
    return start.folder_from_env("CLAUDE_CONFIG_DIR", start.home / ".claude")


def managed_folder(start: AgentContext) -> Path:
    return start.managed(
        linux="/etc/claude-code", mac="/Library/Application Support/ClaudeCode", windows=r"C:\Program Files\ClaudeCode"
    )


def state_file(start: AgentContext) -> Path:
    return start.folder_from_env("CLAUDE_CONFIG_DIR", start.home) / ".claude.json"


def state(start: AgentContext) -> AgentSettings:
    return start.settings(state_file(start))


def project_state(start: AgentContext) -> AgentSettings:
    return table(state(start), "projects", start.main_tree.as_posix())


def folders_of(start: AgentContext, name: str, *, user_first: bool = False, locked: bool = False) -> Roots:
    """Each folder called `name`, such as `agents`; of two files with one name, that in the earlier folder counts."""
    managed: Roots = [(managed_folder(start) / ".claude" / name, "managed")]
    if locked:
        return managed
    folders = start.chain_from([".git"])[::-1] or start.ancestors[::-1]
    if start.main_tree != start.root and not start.snapshot.is_folder(start.root / ".claude" / name):
        folders.append(start.main_tree)
    user: Roots = [(config_folder(start) / name, "user")]
    project: Roots = [(folder / ".claude" / name, "project") for folder in folders]
    project = [root for root in project if root[0] != user[0][0]]
    return managed + (user + project if user_first else project + user)


def _settings(start: AgentContext) -> Settings:
    managed = managed_folder(start)
    drop_ins = [name for name in start.snapshot.names(managed / "managed-settings.d") if name.endswith(".json")]
    files: Roots = [
        (config_folder(start) / "settings.json", "user"),
        (start.folder / ".claude/settings.json", "project"),
        (start.main_tree / ".claude/settings.local.json", "local"),
        (start.folder / ".claude/settings.local.json", "local"),
        (managed / "managed-settings.json", "managed"),
    ]
    files += [(managed / "managed-settings.d" / name, "managed") for name in drop_ins]
    layers = tuple(Layer(path, scope, _accepted(start, path, scope)) for path, scope in dict.fromkeys(files))
    return Settings(layers, merged(layer.values for layer in layers), start.env)


def _accepted(start: AgentContext, path: Path, scope: Scope) -> AgentSettings:
    return start.settings(path) if accepts(start, path, MANAGED_FILE if scope == "managed" else SETTINGS_FILE) else {}
