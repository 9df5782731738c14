"""One turn of the real Claude Code or Codex, where only the recorder can be reached."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.launching.launcher import PROMPT
from lsp_server.agents.launching.registry import LAUNCHERS
from lsp_server.verify.recorder import recording
from lsp_server.verify.running import run_agent
from scripts.record_agents import OFFLINE, bare_snapshot, installed
from scripts.replies import ToolUse, scripted


def real_turn(agent, repo, *words, replies=("Done.",)):
    """The requests that it sent. `words` stand in place of the prompt, which `PROMPT` among them keeps."""
    command = [*OFFLINE, sys.executable, "-m", __name__, json.dumps([agent, str(repo), words, replies])]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))


def _main(agent, repo, words, replies):
    launcher = LAUNCHERS[agent]
    replies = [each if isinstance(each, str) else ToolUse(*each) for each in replies]

    def invoke(trial):
        invocation = launcher.invoke(trial)
        arguments = (word for each in invocation.arguments for word in (words if each == PROMPT else [each]))
        return replace(invocation, arguments=tuple(arguments))

    context = AgentContext(bare_snapshot(Path(repo).parent / "home", {}), Path(repo))
    with recording(scripted(launcher.api, replies)) as recorder:
        return run_agent(replace(launcher, invoke=invoke), installed(agent), context, recorder, home_is_throwaway=True)


if __name__ == "__main__":
    print(json.dumps(_main(*json.loads(sys.argv[1]))))
