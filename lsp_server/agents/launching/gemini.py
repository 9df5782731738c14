"""Starting Gemini CLI, and reading its request."""

import json

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.gemini.profile import DEFAULT_MODEL
from lsp_server.agents.gemini.settings import config_folder, settings_files
from lsp_server.agents.launching.launcher import (
    DUMMY_KEY,
    NO_PROXY,
    PROMPT,
    SKILL_ELEMENT,
    Invocation,
    Launcher,
    Section,
    Trial,
)
from lsp_server.agents.launching.stand_in import stand_in
from lsp_server.workspace.config import dig, read_config

_BY_KEY = "gemini-api-key"
_SAVED = r"history|tmp/[^/]+/(?!memory$|\.project_root$).*|.*(creds|credentials|tokens|accounts)\.json|\.env"


def _invoke(trial: Trial) -> Invocation:
    context, real = trial.context, config_folder(trial.context)
    folder = stand_in(trial, real, left_out=_SAVED, rebuilt="tmp(/[^/]+)?")
    env = {
        "GEMINI_CLI_HOME": str(folder.parent),
        "GOOGLE_GEMINI_BASE_URL": trial.url,
        "GEMINI_API_KEY": DUMMY_KEY,
        "GEMINI_CLI_AUTH_OVERRIDE": _BY_KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        **dict.fromkeys(("GEMINI_TELEMETRY_ENABLED", "GEMINI_SANDBOX", "GOOGLE_GENAI_USE_VERTEXAI"), "false"),
        **dict.fromkeys(("GOOGLE_API_KEY", "GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_WRITE_SYSTEM_MD"), ""),
        **dict.fromkeys(("GEMINI_CLI_ACTIVITY_LOG_TARGET", "GEMINI_DEBUG_LOG_FILE"), ""),
        **NO_PROXY,
    }
    # Without a terminal, it leaves out the tools that it would ask about. The recorder's silence lets none run.
    arguments = ("-p", PROMPT, "--model", context.model or DEFAULT_MODEL, "--allowed-tools", "*")
    return Invocation(arguments, env, {folder.parent: real.parent})


def _obstacle(context: AgentContext) -> str:
    """Only an administrator's settings win over a project's, so these cannot be overridden."""
    user, (managed, _) = config_folder(context) / "settings.json", settings_files(context)[-1]
    for path in (user, context.folder / ".gemini/settings.json", managed):
        config = read_config(context.snapshot, path)
        if config.fault:
            return f"{path} cannot be read"
        if path != user and dig(config.data, "security", "auth", "selectedType") not in (None, _BY_KEY):
            return f"{path} sets security.auth.selectedType"
        if "httpOptions" in json.dumps(config.data.get("modelConfigs")):
            return f"{path} sets httpOptions under modelConfigs"
    return ""


_OWN_AGENTS = "codebase_investigator|cli_help|generalist|browser_agent"
_SECTIONS = (
    Section(
        "instructions",
        r"\n*--- Context from: (?P<name>[^\n]+) ---\n(?P<text>.*?)\n--- End of Context from: (?P=name) ---",
    ),
    Section("hook", r"<hook_context>(?P<text>.*?)</hook_context>", role="user"),
    Section(
        "mcp-instructions",
        r"\n*The following are instructions provided by the tool server '(?P<server>[^\n]*)':\n"
        r"---\[start of server instructions\]---\n(?P<text>.*?)\n---\[end of server instructions\]---",
    ),
    Section("skill", "<available_skills>.*</available_skills>", SKILL_ELEMENT, r"/builtin/[^/]+/SKILL\.md</location>"),
    Section(
        "agent",
        "<available_subagents>.*</available_subagents>",
        SKILL_ELEMENT.replace("skill>", "subagent>"),
        f"<name>({_OWN_AGENTS})</name>",
    ),
    Section(  # as older models get them
        "agent",
        r"(?:\n- [\w-]+ -> [^\n]*)+",
        r"\n(?P<text>- (?P<name>[\w-]+) -> [^\n]*)",
        f"^- ({_OWN_AGENTS}) ",
    ),
    # Its words on the instruction files, which end its prompt.
    Section("instructions", r"^# Contextual Instructions(?P<text>).*", role="system"),
)

LAUNCHER = Launcher(
    "gemini",
    "gemini",
    _invoke,
    _SECTIONS,
    unset="GOOGLE_(GENAI|VERTEX)_.*|GEMINI_(API_KEY|TELEMETRY|CLI_IDE|SANDBOX).*|OTEL_.*",
    needs_model=True,
    obstacle=_obstacle,
    command_keys=("discoveryCommand", "serverCommand"),
)
