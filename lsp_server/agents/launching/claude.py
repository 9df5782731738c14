"""Starting Claude Code, and reading its request."""

import json
import re
import shutil
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude import sizes
from lsp_server.agents.claude.settings import config_folder, managed_folder, state_file
from lsp_server.agents.launching.launcher import (
    DUMMY_KEY,
    GIT_STATUS,
    NO_PROXY,
    PROMPT,
    Invocation,
    Launcher,
    Section,
    Trial,
)
from lsp_server.agents.launching.stand_in import stand_in
from lsp_server.workspace.config import read_config, table

_ELSEWHERE = (
    r"ANTHROPIC_(?!.*MODEL|BETAS).*|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC).*"
    r"|CLAUDE.*(URL|_TOKEN|OAUTH|PROXY|_HOST|_KEY|GZIP|TELEMETRY)(_.*)?|AWS_BEARER_TOKEN_BEDROCK|OTEL_.*|.*BETA_TRACING.*"
)
_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper")
_SAVED = (
    r"\.credentials\.json|history\.jsonl|projects/[^/]+/(?!memory$).*|sessions|session-env|shell-snapshots|backups"
    "|debug|todos|tasks|plans|file-history|paste-cache|statsig|telemetry|cache|ide|daemon|jobs|plugins/store"
)


def _invoke(trial: Trial) -> Invocation:
    context, real = trial.context, config_folder(trial.context)
    named = {name for path in _settings_files(context) for name in _variables(context, path)}
    env = {name: "" for name in named if re.fullmatch(_ELSEWHERE, name, re.IGNORECASE)}
    env |= {"ANTHROPIC_BASE_URL": trial.url, "ANTHROPIC_API_KEY": DUMMY_KEY, "CLAUDE_CODE_MAX_RETRIES": "0", **NO_PROXY}
    env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    folder = stand_in(trial, real, left_out=_SAVED, rebuilt="plugins|projects(/[^/]+)?")
    arguments = ["-p", PROMPT]
    if folder != real:
        if state_file(context).is_file():
            shutil.copy(state_file(context), folder / ".claude.json")
        env["CLAUDE_CONFIG_DIR"] = str(folder)
        arguments.append("--no-session-persistence")
    # Settings' variables win over the environment, and those of the command line over all but an administrator's.
    arguments += ["--settings", json.dumps({"env": env, **dict.fromkeys(_HELPERS, "")})]
    if context.model:
        arguments += ["--model", context.model]
    return Invocation(tuple(arguments), env, {folder.parent: real.parent})


def _obstacle(context: AgentContext) -> str:
    folder = managed_folder(context)
    more = (folder / "managed-settings.d" / name for name in context.snapshot.names(folder / "managed-settings.d"))
    for path in (folder / "managed-settings.json", *more):
        names = [name for name in _variables(context, path) if re.fullmatch(_ELSEWHERE, name) or name in NO_PROXY]
        names += (name for name in _HELPERS if name in read_config(context.snapshot, path).data)
        if names:
            return f"{path} sets {names[0]}"
    return ""


def _settings_files(context: AgentContext) -> list[Path]:
    folders = [config_folder(context), *(folder / ".claude" for folder in (*context.ancestors, context.main_tree))]
    return [state_file(context), *(f / name for f in folders for name in ("settings.json", "settings.local.json"))]


def _variables(context: AgentContext, path: Path) -> list[str]:
    return list(table(read_config(context.snapshot, path).data, "env"))


# With some models all the notices are one message, so each ends where another starts.
_HOOK = r"(?P<event>\w+)(?::\w+)? hook (?:success|additional context): "
_END = (
    r"(?=\n</system-reminder>|\Z|\n\n(?:# Environment\nYou have|You are powered by|# Output Style: |Today's date is"
    r"|The following (?:deferred tools|skills) are|The following MCP servers (?!have provided)|Available agent types"
    r"|# MCP Server Instructions|<total_tokens>|[^\n]+ output style is active"
    r"|## Bash command sandbox|\w+(?::\w+)? hook (?:success|additional)))"
)
_FILE = r"\n\nContents of (?P<name>/[^\n]+?) \([^()\n]*\):\n\n"
_ENTRY = r"\n(?P<text>- (?P<name>NAMES|\S+?)(?=: | \(|$).*?)(?=\n- (?:NAMES|\S+?)(?:: | \(|$)|\n\nWhen you launch|\Z)"
_OWN_SKILLS, _OWN_AGENTS = "|".join(sizes.SKILLS), "|".join(sizes.AGENTS)
_SECTIONS = (
    Section(
        "instructions",
        r"\A<system-reminder>\n(?:Codebase and user instructions|Auto-memory is shown).*",
        _FILE + r"(?P<text>.*?)(?=\n\nContents of /[^\n]+\):\n\n|\n</system-reminder>\s*\Z)",
    ),
    Section("hook", rf"^{_HOOK}(?P<text>.*?){_END}"),
    Section("style", rf"^# Output Style: (?P<name>[^\n]*)\n(?P<text>.*?){_END}"),
    Section("style", r"^(?P<name>[^\n]+) output style is active(?P<text>)[^\n]*"),
    Section("tool-name", rf"^The following deferred tools.*?{_END}", r"\n(?P<text>(?P<name>[\w-]+))$"),
    Section(
        "agent",
        rf"^Available agent types.*?{_END}",
        _ENTRY,
        rf"- ({_OWN_AGENTS}):",
    ),
    Section(
        "mcp-instructions",
        rf"^# MCP Server Instructions.*?{_END}",
        r"\n\n## (?P<server>NAMES)\n(?P<text>.*?)(?=\n\n## (?:NAMES)\n|\Z)",
    ),
    Section("mcp-instructions", rf"^The following MCP servers(?P<text>).*?{_END}"),  # that are not connected
    Section("skill", rf"^The following skills are.*?{_END}", _ENTRY, rf"\A\n- ({_OWN_SKILLS})(: |$)"),
    Section("prompt", r"^Status:\n(?P<text>.*?\n\nRecent commits:(?:\n[0-9a-f]{4,} [^\n]*)*)", name=GIT_STATUS),
)

LAUNCHER = Launcher(
    "claude",
    "anthropic",
    _invoke,
    _SECTIONS,
    unset=f"{_ELSEWHERE}|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID)",
    obstacle=_obstacle,
    hook_files=_settings_files,
    command_keys=("headersHelper", "customHeadersHelper", "proxyAuthHelper", "lspServers", "monitors"),
)
