"""OpenAI Codex CLI."""

from lsp_server.agents.agent import Agent, Layout, SessionStore
from lsp_server.agents.codex.listings import listings
from lsp_server.agents.codex.memory import NAMES, memory
from lsp_server.agents.codex.preamble import preamble
from lsp_server.agents.codex.profile import profile
from lsp_server.agents.codex.servers import mcp
from lsp_server.agents.codex.settings import config_folder

AGENT = Agent(
    id="codex",
    name="Codex",
    version="0.177.4",
    evidence="observed",
    traces=(".codex", "AGENTS.md", "AGENTS.override.md"),
    home_traces=(".codex",),
    files=tuple(NAMES),
    config_folder=config_folder,
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=Layout((".agents/skills", ".codex/skills")),
    memory_wrapper=25,
    sessions=SessionStore(
        "codex", lambda start: [config_folder(start) / "sessions"], resume=("codex", "resume"), saves_request=True
    ),
)
