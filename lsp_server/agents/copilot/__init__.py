"""GitHub Copilot CLI."""

from lsp_server.agents.agent import Agent, Layout, SessionStore
from lsp_server.agents.copilot.listings import listings
from lsp_server.agents.copilot.memory import apply_to_header, memory
from lsp_server.agents.copilot.preamble import preamble
from lsp_server.agents.copilot.profile import profile
from lsp_server.agents.copilot.servers import mcp
from lsp_server.agents.copilot.settings import config_folder

AGENT = Agent(
    id="copilot",
    name="Copilot CLI",
    version="1.0.102",
    evidence="observed",
    traces=(".github/copilot-instructions.md", ".github/instructions", ".github/skills", ".github/agents"),
    home_traces=(".copilot",),
    files=(
        "AGENTS.md",
        "agents.md",
        "CLAUDE.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
        ".github/instructions",
        ".claude/CLAUDE.md",
        ".claude/rules",
    ),
    config_folder=config_folder,
    profile=profile,
    memory=memory,
    listings=listings,
    mcp=mcp,
    preamble=preamble,
    layout=Layout(
        (".github/skills", ".agents/skills", ".claude/skills"),
        ".github/instructions/{name}.instructions.md",
        apply_to_header,
        "AGENTS.md",
    ),
    sessions=SessionStore("copilot", lambda start: [config_folder(start) / "session-state"]),
)
