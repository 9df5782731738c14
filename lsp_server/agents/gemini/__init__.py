"""Gemini CLI."""

from lsp_server.agents.agent import Agent, Layout, SessionStore
from lsp_server.agents.gemini.listings import listings
from lsp_server.agents.gemini.memory import memory
from lsp_server.agents.gemini.preamble import preamble
from lsp_server.agents.gemini.profile import profile
from lsp_server.agents.gemini.servers import mcp
from lsp_server.agents.gemini.settings import config_folder

AGENT = Agent(
    id="gemini",
    name="Gemini CLI",
    version="0.72.0",
    evidence="observed",
    traces=(".gemini", "GEMINI.md"),
    home_traces=(".gemini",),
    files=("GEMINI.md",),
    config_folder=config_folder,
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=Layout((".gemini/skills", ".agents/skills"), nested="GEMINI.md"),
    memory_wrapper=215,
    sessions=SessionStore("gemini", lambda start: [config_folder(start)]),
)
