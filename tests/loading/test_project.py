import pytest

from lsp_server.agents.registry import AGENTS
from lsp_server.project.project import open_isolated
from tests.support.core import project_in, skill
from tests.support.driver import move_home


@pytest.mark.parametrize(
    ("files", "active"),
    [
        ({}, "claude codex"),
        ({"AGENTS.md": "a", ".github/workflows/ci.yml": ""}, "claude codex"),
        ({"CLAUDE.md": "a"}, "claude"),
        ({".github/copilot-instructions.md": "a"}, "copilot copilot-vscode"),
        ({"GEMINI.md": "a", "~/.qoder/settings.json": "{}"}, "qoder gemini"),
        ({"GEMINI.md": "a", "tare.toml": 'agents = ["kiro", "codex"]'}, "kiro codex"),
        ({"pyproject.toml": '[tool.tare]\nagents = ["cursor"]'}, "cursor"),
    ],
)
def test_active_agents(make_repo, files, active):
    assert [agent.id for agent in project_in(make_repo(files)).agents] == active.split()


def test_a_project_alone_sees_no_home_and_nothing_above(make_repo, home, monkeypatch):
    move_home(monkeypatch, home)
    repo = make_repo({"CLAUDE.md": "a", "~/.claude/CLAUDE.md": "b", "~/.qoder/x": "", "../CLAUDE.md": "c"})
    project = open_isolated(repo)
    assert [agent.id for agent in project.agents] == ["claude"]
    assert [s.path for s in project.loadout(project.agents[0]).walk() if s.path] == [repo / "CLAUDE.md"]


def test_nested_files_wait_as_lazy(make_repo):
    repo = make_repo({"CLAUDE.md": "a", "pkg/CLAUDE.md": "@b.md", "pkg/b.md": "b", "node_modules/x/CLAUDE.md": "c"})
    loadout = project_in(repo).loadout(AGENTS["claude"], nested=True)
    states = {s.path.relative_to(repo).as_posix(): s.state for s in loadout.walk() if s.path}
    assert states == {"CLAUDE.md": "loaded", "pkg/CLAUDE.md": "lazy", "pkg/b.md": "lazy"}


def test_an_edit_keeps_what_did_not_read_the_file(make_repo):
    repo = make_repo({"CLAUDE.md": "@a.md", "a.md": "old", ".claude/skills/s/SKILL.md": skill("s")})
    project, claude = project_in(repo), AGENTS["claude"]
    before, after = project.loadout(claude), project.changed({repo / "a.md": "new"}).loadout(claude)
    assert (before.sources[0].sent_text, after.sources[0].sent_text) == ("@a.mdold", "@a.mdnew")
    assert after.sources[-1] is before.sources[-1]


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude", ".mcp.json", '{"mcpServers": {"db": {"command": "x"}}}'),
        ("verboo", "~/.verboo/.config.json", '{"mcpServers": {"db": {"command": "x"}}}'),
        ("qoder", ".qoder/settings.json", '{"mcpServers": {"db": {"command": "x"}}}'),
        ("codex", ".codex/config.toml", '[mcp_servers.db]\ncommand = "x"'),
        ("gemini", ".gemini/settings.json", '{"mcpServers": {"db": {"httpUrl": "x"}}}'),
        ("opencode", "opencode.jsonc", '{"mcp": {/* ours */ "db": {"type": "local", "command": ["x"]},}}'),
        ("copilot", ".github/mcp.json", '{"mcpServers": {"db": {"command": "x"}}}'),
        ("copilot-vscode", ".vscode/mcp.json", '{"servers": {"db": {"command": "x"}}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"db": {"command": "x"}}}'),
        ("windsurf", "~/.codeium/windsurf/mcp_config.json", '{"mcpServers": {"db": {"serverUrl": "x"}}}'),
        ("cline", "~/.cline/data/settings/cline_mcp_settings.json", '{"mcpServers": {"db": {"command": "x"}}}'),
        ("kiro", ".kiro/settings/mcp.json", '{"mcpServers": {"db": {"command": "x"}}}'),
    ],
)
def test_mcp_settings(make_repo, agent, name, text):
    (server,) = project_in(make_repo({name: text})).loadout(AGENTS[agent]).mcp.servers
    assert (server.name, server.enabled, server.offset) == ("db", True, text.index("db"))
