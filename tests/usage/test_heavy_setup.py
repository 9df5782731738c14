"""The real Claude Code and Codex: once one conversation exists, Tare knows what a heavy set-up adds to a request."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lsp_server.agents.agent_context import AgentContext
from lsp_server.conversation.messages import compact_json
from lsp_server.project.conversations import saved_witness
from lsp_server.tokens.models import find_model
from lsp_server.verify.recorder import recording
from lsp_server.verify.running import run_agent
from scripts.record_agents import OFFLINE, RECIPES, bare_snapshot, installed
from scripts.replies import ToolUse, scripted
from tests.support import mcp_server
from tests.support.core import project_in, prose, skill
from tests.support.driver import lay_out, tare_json
from tests.usage.first_requests import CLAUDE_PLUGIN, CLAUDE_PLUGIN_FOLDER

pytestmark = pytest.mark.real

SERVER = mcp_server.entry("long-instructions")
SKILLS = {f"skills/task-{n}/SKILL.md": skill(f"task-{n}", prose(3, f"task {n}").replace("\n", " ")) for n in range(8)}
BRIEFS = {"repo/brief.txt": prose(80, "brief"), "repo/long.txt": prose(300, "log")}


def hooks(**commands):
    groups = {event: [{"type": "command", "command": each} for each in several] for event, several in commands.items()}
    return {"hooks": {event: [{"hooks": group}] for event, group in groups.items()}}


OWN_HOOKS = hooks(SessionStart=["cat brief.txt", "cat long.txt", "true"], UserPromptSubmit=["head -5 brief.txt"])


def plugin(folder, manifest, root_variable):
    files = SKILLS | {
        f"{manifest}/plugin.json": {"name": "kit", "version": "1.0.0"},
        "hooks/hooks.json": hooks(SessionStart=[f"cat ${{{root_variable}}}/welcome.txt"]),
        "welcome.txt": prose(40, "welcome"),
        ".mcp.json": {"mcpServers": {"tracker": mcp_server.entry("plain")}},
    }
    return {f"{folder}/{name}": content for name, content in files.items()}


def claude_setup():
    return {
        **CLAUDE_PLUGIN,
        **plugin(CLAUDE_PLUGIN_FOLDER, ".claude-plugin", "CLAUDE_PLUGIN_ROOT"),
        **{f"repo/.claude/{name}": text for name, text in SKILLS.items()},
        f"{CLAUDE_PLUGIN_FOLDER}/agents/reviewer.md": skill("reviewer", "Reviews a change before it is merged."),
        "home/.claude/settings.json": {"enabledPlugins": {"kit@shop": True}},
        "repo/.claude/output-styles/tutor.md": skill("tutor") + prose(30, "lesson"),
        "repo/.claude/settings.json": OWN_HOOKS | {"outputStyle": "tutor", "enableAllProjectMcpServers": True},
        "repo/.mcp.json": {"mcpServers": {"tickets": SERVER}},
    }


def codex_setup():
    server = "".join(f"{key} = {json.dumps(value)}\n" for key, value in SERVER.items())
    return {
        **plugin("home/.codex/plugins/cache/shop/kit/1.0.0", ".codex-plugin", "PLUGIN_ROOT"),
        **{f"repo/.agents/{name}": text for name, text in SKILLS.items()},
        "home/.codex/config.toml": f'[plugins."kit@shop"]\nenabled = true\n[mcp_servers.tickets]\n{server}',
        "home/.codex/hooks.json": OWN_HOOKS,
    }


def size_of(request):
    """Its tools as JSON, and the text of all else."""
    items = request.get("input") or request["messages"]
    tools = [*request.get("tools", ()), *(tool for item in items for tool in item.get("tools", ()))]
    contents = [request.get("system", ()), *(item.get("content") or item.get("output") or () for item in items)]
    blocks = [block for content in contents for block in ([content] if isinstance(content, str) else content)]
    texts = [block if isinstance(block, str) else block.get("text") or block.get("content") or "" for block in blocks]
    definitions = [compact_json(tool) for tool in tools if not tool.get("defer_loading")]
    return sum(map(find_model(request["model"]).count, [*texts, *definitions]))


def converse(root, files, agent, model):
    """Returns the size of the first request, and Tare's reports of the folder and of the conversation."""
    root.mkdir()
    lay_out(root, {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()})
    command = [*OFFLINE, sys.executable, "-m", "tests.usage.test_heavy_setup", agent, model, root]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    asked = ("context", root / "repo", "--agent", agent, "--model", model)
    return int(done.stdout), tare_json(*asked, home=root / "home"), tare_json(*asked, "-c", home=root / "home")


@pytest.mark.parametrize(
    ("agent", "model", "setup"),
    [
        ("claude", "claude-opus-5-6", claude_setup),
        ("claude", "claude-sonnet-4-5", claude_setup),
        ("codex", "gpt-6.3-astra", codex_setup),
        ("codex", "gpt-5.5", codex_setup),
    ],
)
def test_what_a_heavy_setup_adds_is_within_3_percent(agent, model, setup, tmp_path):
    sent_bare, bare, _ = converse(tmp_path / "bare0", BRIEFS, agent, model)
    sent, heavy, conversation = converse(tmp_path / "heavy", BRIEFS | setup(), agent, model)
    print(f"{agent} {model}: {sent - sent_bare} added, Tare says {heavy['total'] - bare['total']}")
    assert heavy["complete"], heavy["missing"]
    assert sent - sent_bare > 3000
    project = project_in(tmp_path / "heavy/repo")
    expected = project.loadout(project.agent(agent), model=model).profile.tool_names
    assert expected <= {part.name for part in saved_witness(project, project.agent(agent)).of("tool", "tool-name")}
    assert heavy["total"] - bare["total"] == pytest.approx(sent - sent_bare, rel=0.03)
    assert heavy["total"] == pytest.approx(sent, rel=0.03)
    assert abs(conversation["unexplained"]) < 0.05 * conversation["total"]


def main(agent, model, root):
    """Runs where only loopback exists."""
    launcher, snapshot = RECIPES[agent].launcher, bare_snapshot(Path(root, "home"), {"TMPDIR": root})
    replies = [ToolUse("Bash", {"command": "cat brief.txt"}), "Done."] if agent == "claude" else ["Done."]
    with recording(scripted(launcher.api, replies, usage=size_of)) as recorder:
        context = AgentContext(snapshot, Path(root, "repo"), model=model)
        requests = run_agent(trusting_hooks(launcher), installed(agent), context, recorder, home_is_throwaway=True)
    print(size_of(requests[0]))


def trusting_hooks(launcher):
    """Codex runs a hook only once its user has agreed in the terminal."""

    def invoke(trial):
        invocation = launcher.invoke(trial)
        return replace(invocation, arguments=(*invocation.arguments, "--dangerously-bypass-hook-trust"))

    return replace(launcher, invoke=invoke) if launcher.program == "codex" else launcher


if __name__ == "__main__":
    main(*sys.argv[1:])
