"""Where Tare fits inside Claude Code."""

import os
from collections.abc import Iterator

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude.settings import config_folder, read_settings
from lsp_server.agents.installing.installation import HookPlace, Installation
from lsp_server.agents.mechanisms.caps import unit_count

_SHELLS = "Bash|PowerShell" if os.name == "nt" else "Bash"


def _notes(start: AgentContext) -> Iterator[str]:
    settings = read_settings(start)
    if settings.get("disableAllHooks") is True:
        yield "disableAllHooks is set, so Claude Code runs neither the hooks nor the status line."
    elif settings.of_scope("managed").get("allowManagedHooksOnly") is True or settings.locks("hooks"):
        yield "An administrator's settings keep Claude Code from running your own hooks, and so Tare's."


INSTALLATION = Installation(
    config_folder,
    "settings.json",
    (
        HookPlace("SessionStart", "compact", "compacted"),
        HookPlace("PreToolUse", _SHELLS, "running"),
        HookPlace("PostToolUse", f"Edit|Write|{_SHELLS}", "edited"),
    ),
    status_line_key="statusLine",
    most_output=10_000,
    output_size=unit_count,
    notes=_notes,
)
