"""Claude Code."""

from lsp_server.agents.agent import Agent, Layout, SessionStore
from lsp_server.agents.claude.listings import listings
from lsp_server.agents.claude.memory import FALLBACK_NAMES, OWN_NAMES, memory
from lsp_server.agents.claude.modes import unless_bare
from lsp_server.agents.claude.preamble import preamble
from lsp_server.agents.claude.profile import profile
from lsp_server.agents.claude.servers import mcp
from lsp_server.agents.claude.settings import config_folder
from lsp_server.agents.mechanisms import dot_claude

AGENT = Agent(
    id="claude",
    name="Claude Code",
    version="2.1.358",
    evidence="observed",
    traces=(".claude", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
    home_traces=(".claude",),
    files=(*OWN_NAMES, "CLAUDE.local.md", *FALLBACK_NAMES, ".claude/rules", ".claude/skills"),
    config_folder=config_folder,
    profile=profile,
    memory=unless_bare(memory),
    listings=unless_bare(listings),
    mcp=mcp,
    preamble=unless_bare(preamble),
    layout=Layout((".claude/skills",), ".claude/rules/{name}.md", dot_claude.paths_header, "CLAUDE.md"),
    memory_wrapper=45,
    sessions=SessionStore(
        "claude", lambda start: [config_folder(start) / "projects"], resume=("claude", "--resume"), saves_request=True
    ),
)
