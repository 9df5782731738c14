"""OpenCode."""

from pathlib import Path

from lsp_server.agents.agent import Agent, Layout, SessionStore
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.opencode.listings import listings
from lsp_server.agents.opencode.memory import memory
from lsp_server.agents.opencode.preamble import preamble
from lsp_server.agents.opencode.profile import profile
from lsp_server.agents.opencode.servers import mcp
from lsp_server.agents.opencode.settings import config_folder


def _databases(start: AgentContext) -> list[Path]:
    data = start.folder_from_env("XDG_DATA_HOME", start.home / ".local/share") / "opencode"
    return [data / (start.env.get("OPENCODE_DB") or "opencode.db")]


AGENT = Agent(
    id="opencode",
    name="OpenCode",
    version="1.19.5",
    evidence="observed",
    traces=(".opencode", "opencode.json", "opencode.jsonc"),
    home_traces=(".config/opencode",),
    files=("AGENTS.md", "CLAUDE.md", "CONTEXT.md"),
    config_folder=config_folder,
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=Layout((".opencode/skills", ".agents/skills", ".claude/skills"), nested="AGENTS.md"),
    sessions=SessionStore("opencode", _databases),
)
