"""Starting Copilot CLI, and reading its request."""

from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.copilot.settings import config_folder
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

_SAVED = r"(history-)?session-.*|logs|command-history.*|mcp-oauth-config|ide|providers\.json|.*\.lock|.*\.db(-\w+)?"

_REBUILT = r"installed-plugins|(?!pkg$|installed-plugins/|skills/|extensions$|\.git$)[^/]+(/[^/]+){0,3}"


def _invoke(trial: Trial) -> Invocation:
    real, model = config_folder(trial.context), trial.context.model or UNNAMED_MODEL
    folder = stand_in(trial, real, left_out=_SAVED, rebuilt=_REBUILT, copies_markdown=True)
    env = {
        "COPILOT_PROVIDER_BASE_URL": f"{trial.url}/v1",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_OFFLINE": "true",  # no login, and no telemetry
        "COPILOT_MODEL": model,
        **NO_PROXY,
    }
    if trial.context.env.get("COPILOT_HOME"):
        env["COPILOT_HOME"] = str(folder)
    else:  # that variable would also switch ~/.agents/skills off
        env["HOME"] = str(folder.parent)
    arguments = ("-p", PROMPT, "--model", model, "--trust-folder", "--no-auto-update")
    return Invocation(arguments, env, {folder.parent: real.parent})


def _hook_files(context: AgentContext) -> Iterator[Path]:
    for own in (config_folder(context), *(folder / ".github" for folder in context.chain)):
        yield from (own / "hooks" / name for name in context.snapshot.names(own / "hooks"))
    for own in (folder / name for folder in context.chain for name in (".github/copilot", ".claude")):
        yield from (own / "settings.json", own / "settings.local.json")


def _code(context: AgentContext) -> Iterator[Path]:
    for own in (config_folder(context), *(folder / ".github" for folder in context.chain)):
        yield from (own / "extensions" / name for name in context.snapshot.names(own / "extensions"))
        yield from filter(context.snapshot.is_file, (own / "lsp.json", own / "lsp-config.json"))


_SECTIONS = (
    Section("hook", r"\A(?!<current_datetime>)(?P<text>.+)", role="user"),
    Section(
        "instructions",
        r'\n*<imported_custom_instruction source="(?P<name>[^"]*)">\n(?P<text>.*?)\n?(?=</?imported_custom_instruction)'
        "(?:</imported_custom_instruction>)?",
    ),
    Section("instructions", r"\n*<custom_instruction>\n(?P<text>.*?)\n</custom_instruction>"),
    Section(
        "instructions",
        r"^Here is a list of instruction files[^|]*(?:\|[^\n]*\n)+",
        r"(?P<text>\|[^\n]*?\| '(?P<name>[^\n]+?)' \|[^\n]*\n)",
    ),
    Section("skill", "<available_skills>.*</available_skills>", SKILL_ELEMENT, "<location>builtin</location>"),
    Section(
        "agent",
        r"\n+User-provided custom agents:.*",
        r"\n+(?P<text>- \*\*(?P<name>[^\n]+?)\*\*: .*?)(?=\n+- \*\*[^\n]+?\*\*: |\Z)",
        role="tool",
    ),
)

LAUNCHER = Launcher(
    "copilot",
    "chat",
    _invoke,
    _SECTIONS,
    unset="COPILOT_(PROVIDER|OTEL|GITHUB_TOKEN|API_URL).*|OTEL_.*",
    needs_model=True,
    hook_files=_hook_files,
    code=_code,
)
