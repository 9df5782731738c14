"""Starting Codex, and reading its request."""

import json

from lsp_server.agents.codex.settings import config_folder
from lsp_server.agents.launching.launcher import DUMMY_KEY, NO_PROXY, PROMPT, Invocation, Launcher, Section, Trial
from lsp_server.workspace.config import dig, read_config


def _invoke(trial: Trial) -> Invocation:
    """Its folder has no stand-in, since the user's trust in a hook is bound to the hook's path."""
    context = trial.context
    endpoint = f'name="tare", base_url="{trial.url}/v1", env_key="OPENAI_API_KEY"'
    settings = [
        f'model_provider="{trial.provider}"',
        f"model_providers.{trial.provider}={{{endpoint}, request_max_retries=0, stream_max_retries=0}}",
        f'chatgpt_base_url="{trial.url}"',
        'cli_auth_credentials_store="ephemeral"',  # so the user's login is not read
        *(f'otel.{name}="none"' for name in ("exporter", "trace_exporter", "metrics_exporter")),
        *(f"{name}=false" for name in ("analytics.enabled", "check_for_update_on_startup", "features.apps")),
    ]
    if context.model:
        settings.append(f"model={json.dumps(context.model)}")
    user = read_config(context.snapshot, config_folder(context) / "config.toml")
    if not any(dig(user.data, "projects", str(folder)) for folder in (*context.chain, context.main_tree)):
        # Only for this run, and as the user would answer. Or else it would leave out the project's settings.
        trusted = (
            f'{json.dumps(str(f), ensure_ascii=False)}={{trust_level="trusted"}}'
            for f in {context.root, context.main_tree}
        )
        settings.append(f"projects={{{', '.join(trusted)}}}")
    arguments = ["exec", "--skip-git-repo-check"]
    if not trial.home_is_throwaway:
        arguments.append("--ephemeral")
        settings += (f"{name}={json.dumps(str(trial.scratch))}" for name in ("sqlite_home", "log_dir"))
        settings.append("features.shell_snapshot=false")
    arguments += (f"--config={setting}" for setting in settings)
    return Invocation((*arguments, PROMPT), {"OPENAI_API_KEY": DUMMY_KEY, **NO_PROXY})


# The rest is as in its saved conversations.
_SECTIONS = (
    Section(
        "instructions", r"\A## Memory\n.*SUMMARY BEGINS =+\n(?P<text>.*)\n=+ MEMORY_SUMMARY ENDS.*", role="developer"
    ),
    # Nothing marks what a hook printed, but the agent's own messages stand in tags.
    Section(
        "hook",
        r"\A(?!<(?:permissions|skills_|tools>|multi_agent|\w+_(?:instructions|mode)>))(?P<text>.+)",
        role="developer",
    ),
)

LAUNCHER = Launcher(
    "codex",
    "responses",
    _invoke,
    _SECTIONS,
    unset="OPENAI_.*|CODEX_(API_KEY|ACCESS_TOKEN|.*URL.*)|OTEL_.*",
    command_keys=("http_headers_helper",),
)
