"""Hooks, plugins' servers and switches of the agents other than Claude Code."""

import json
import os
import sys

import pytest

from lsp_server.agents.load import load
from lsp_server.agents.registry import AGENTS
from lsp_server.workspace.disk import Disk
from lsp_server.workspace.snapshot import Snapshot
from tests.support.core import skill

# Codex ran the hook `echo hi` with this record of trust.
TRUSTED_HASH = "sha256:a245b9b8493f2be82aea06c373ef42709b417c1b701a54e5ab76ab728777f4ad"
SERVERS = {"mcpServers": {"db": {"command": "x"}}}
CODEX_KIT = "~/.codex/plugins/cache/shop/kit/1.0.0"
KITS = {
    "codex": (
        CODEX_KIT,
        {"~/.codex/config.toml": '[plugins."kit@shop"]\n', f"{CODEX_KIT}/.codex-plugin/plugin.json": {"name": "kit"}},
    ),
    "gemini": (
        "~/.gemini/extensions/kit",
        {"~/.gemini/extensions/kit/gemini-extension.json": {"name": "kit", "version": "1", **SERVERS}},
    ),
    "copilot": (
        "~/kit",
        {"~/.copilot/config.json": {"installedPlugins": [{"name": "kit", "cache_path": "{{root}}/home/kit"}]}},
    ),
}


def hooks(event, command="echo hi", **group):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}], **group}]}}


def trust(key, more=""):
    if key.startswith("{{root}}"):  # a path, as this system spells it
        key = key.replace("{{root}}", "{{quoted_root}}").replace("/", json.dumps(os.sep)[1:-1])
    return f'[hooks.state."{key}:session_start:0:0"]\ntrusted_hash = "{TRUSTED_HASH}"\n{more}'


@pytest.fixture
def loadout(make_repo):
    def of(agent, files, *, folder="", model=None, **env):
        repo = make_repo({name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()})
        return load(AGENTS[agent], Snapshot(Disk(), home=repo.parent / "home", env=env), repo / folder, model=model)

    return of


def unknowns(loadout):
    return [source.name for source in loadout.sources if source.is_sent and source.size_unknown]


@pytest.mark.parametrize(
    ("agent", "files", "count"),
    [
        ("gemini", {".gemini/settings.json": hooks("SessionStart", matcher="startup")}, 1),
        ("gemini", {".gemini/settings.json": hooks("SessionStart", matcher="startup|resume")}, 0),
        ("gemini", {".gemini/settings.json": hooks("BeforeAgent"), "~/.gemini/settings.json": hooks("AfterTool")}, 1),
        ("gemini", {".gemini/settings.json": hooks("BeforeAgent") | {"hooksConfig": {"disabled": ["echo hi"]}}}, 0),
        ("gemini", {".gemini/settings.json": hooks("BeforeAgent") | {"hooksConfig": {"enabled": False}}}, 0),
        ("gemini", {".gemini/settings.json": {"tools": {"discoveryCommand": "find-tools"}}}, 1),
        ("copilot", {".github/hooks/a/b.json": {"hooks": {"sessionStart": [{"bash": "x", "matcher": "resume"}]}}}, 1),
        ("copilot", {".github/hooks/a.json": {"hooks": {"userPromptSubmitted": [{"bash": "x"}]}}}, 0),
        ("copilot", {".claude/settings.json": hooks("UserPromptSubmit")}, 1),
        ("copilot", {"~/.claude/settings.json": hooks("SessionStart")}, 0),
        (
            "copilot",
            {"~/.copilot/hooks/a.json": hooks("SessionStart"), "~/.copilot/settings.json": {"disableAllHooks": True}},
            1,
        ),
        (
            "copilot",
            {"~/.copilot/hooks/a.json": hooks("SessionStart"), ".claude/settings.json": {"disableAllHooks": True}},
            0,
        ),
        ("opencode", {".opencode/plugins/a.ts": "", ".opencode/tool/b.js": "", ".opencode/tool/README.md": ""}, 2),
        (
            "opencode",
            {"opencode.json": {"instructions": ["https://example.com/a.md"], "skills": ["https://example.com"]}},
            2,
        ),
        (
            "cursor",
            {".cursor/hooks.json": {"hooks": {"sessionStart": [{"command": "a"}], "stop": [{"command": "b"}]}}},
            1,
        ),
        (
            "copilot-vscode",
            {".github/hooks/a.json": hooks("SessionStart"), ".claude/settings.json": hooks("SessionStart")},
            1,
        ),
        (
            "copilot-vscode",
            {".github/hooks/a.json": hooks("SessionStart"), ".vscode/settings.json": {"chat.useHooks": False}},
            0,
        ),
        ("cline", {".clinerules/hooks/TaskStart": "", ".clinerules/hooks/PreToolUse": ""}, 1),
    ],
)
def test_only_what_can_add_to_a_first_request_is_unknown(loadout, agent, files, count):
    assert len(unknowns(loadout(agent, files))) == count


@pytest.mark.parametrize("agent", AGENTS)
def test_a_plain_project_has_nothing_unknown_and_nothing_to_report(loadout, agent):
    plain = loadout(agent, {"AGENTS.md": "Be brief.", ".agents/skills/a/SKILL.md": skill("a")})
    assert (unknowns(plain), plain.findings, plain.profile.plugins) == ([], (), ())


@pytest.mark.parametrize(
    ("declared", "config", "state"),
    [
        (hooks("SessionStart"), "", "lazy"),
        (hooks("SessionStart"), trust("{{root}}/repo/.codex/hooks.json"), "loaded"),
        (hooks("SessionStart", "echo edited"), trust("{{root}}/repo/.codex/hooks.json"), "lazy"),
        (hooks("SessionStart"), trust("{{root}}/repo/.codex/hooks.json", "enabled = false"), "ignored"),
        (hooks("SessionStart"), "features.hooks = false\n" + trust("{{root}}/repo/.codex/hooks.json"), None),
        (hooks("SessionStart", matcher="resume"), "", None),
    ],
)
def test_codex_runs_a_hook_only_as_it_was_trusted(loadout, declared, config, state):
    sources = loadout("codex", {".codex/hooks.json": declared, "~/.codex/config.toml": config}).sources
    assert next((source.state for source in sources if source.hook), None) == state


def test_a_work_tree_runs_the_codex_hooks_of_its_main_checkout(loadout):
    files = {
        ".codex/hooks.json": hooks("SessionStart"),
        "~/.codex/config.toml": trust("{{root}}/repo/.codex/hooks.json"),
        "tree/.git": "gitdir: {{root}}/repo/.git/worktrees/tree\n",
        "tree/.codex/hooks.json": hooks("SessionStart", "echo other"),
    }
    sources = loadout("codex", files, folder="tree").sources
    assert [(source.hook.command, source.state) for source in sources if source.hook] == [("echo hi", "loaded")]


@pytest.mark.parametrize("agent", KITS)
def test_all_that_a_plugin_brings_bears_its_name(loadout, agent):
    kit, files = KITS[agent]
    parts = {"skills/a/SKILL.md": skill("a"), "hooks/hooks.json": hooks("SessionStart"), ".mcp.json": SERVERS}
    files = files | {f"{kit}/{name}": text for name, text in parts.items()}
    if agent == "codex":
        files["~/.codex/config.toml"] += trust("kit@shop:hooks/hooks.json")
    found = loadout(agent, files)
    assert [source.kind for source in found.sources if source.is_sent and source.plugin == "kit"] == ["hook", "skill"]
    assert [(server.name, server.plugin) for server in found.mcp.servers] == [("db", "kit")]
    assert found.profile.plugins == ("kit",)


def test_an_opencode_plugin_is_named_without_its_address(loadout):
    plugins = [
        "@us/kit@1.2.0",
        ["./plugins/local.ts", {"key": "hunter2"}],
        "git+https://me:hunter2@example.com/far.git",
    ]
    assert loadout("opencode", {"opencode.json": {"plugin": plugins}}).profile.plugins == ("@us/kit", "local", "far")


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        (
            "codex",
            KITS["codex"][1]
            | {
                f"{CODEX_KIT}/.mcp.json": SERVERS,
                ".codex/config.toml": 'plugins."kit@shop".mcp_servers.db.enabled = false',
            },
        ),
        (
            "gemini",
            {".gemini/settings.json": SERVERS, "~/.gemini/mcp-server-enablement.json": {"db": {"enabled": False}}},
        ),
        ("gemini", {"~/.gemini/settings.json": SERVERS, "~/.gemini/trustedFolders.json": {"{{root}}": "DO_NOT_TRUST"}}),
        ("copilot", {".mcp.json": SERVERS, ".github/copilot/settings.json": {"disabledMcpServers": ["db"]}}),
        (
            "opencode",
            {"opencode.json": {"mcp": {"servers": {"db": {"type": "local", "command": ["x"], "disabled": True}}}}},
        ),
    ],
)
def test_a_server_that_is_switched_off(loadout, agent, files):
    assert [(server.name, server.enabled) for server in loadout(agent, files).mcp.servers] == [("db", False)]


def test_a_project_may_give_only_a_part_of_a_codex_server(loadout):
    files = {
        "~/.codex/config.toml": 'mcp_servers.db.command = "x"',
        ".codex/config.toml": 'mcp_servers.db.args = ["y"]',
    }
    assert [server.entry for server in loadout("codex", files).mcp.servers] == [{"command": "x", "args": ["y"]}]


@pytest.mark.parametrize(
    ("tools", "denied"),
    [
        ({"db_*": False}, ("db_*",)),
        ({"db_drop": False, "other_*": True}, ("db_drop",)),
        ({"*": False, "db_*": True}, ()),
    ],
)
def test_opencode_denies_a_servers_tools_by_pattern(loadout, tools, denied):
    settings = {"tools": tools, "mcp": {"db": {"type": "local", "command": ["x"]}}}
    assert [server.denied_tools for server in loadout("opencode", {"opencode.json": settings}).mcp.servers] == [denied]


@pytest.mark.parametrize(
    ("agent", "files", "prompt", "tools"),
    [
        ("codex", {".codex/config.toml": "features.shell_tool = false\ninclude_environment_context = false"}, 273, 758),
        ("codex", {".codex/config.toml": 'instructions = "Be brief."'}, 3_471, 0),
        ("gemini", {"~/.gemini/settings.json": {"tools": {"exclude": ["glob", "run_shell_command(rm)"]}}}, 0, 225),
        ("opencode", {"opencode.json": {"tools": {"write": False}, "permission": {"bash": {"rm *": "deny"}}}}, 0, 656),
        ("opencode", {"opencode.json": {"agent": {"build": {"prompt": "Be brief."}}}}, 1_769, 0),
    ],
)
def test_what_settings_take_from_the_built_in_text(loadout, agent, files, prompt, tools):
    before, after = loadout(agent, {}).profile, loadout(agent, files).profile
    assert (before.system_prompt - after.system_prompt, before.system_tools - after.system_tools) == (prompt, tools)


@pytest.mark.parametrize(
    ("agent", "name", "env"),
    [
        ("copilot-vscode", "moved/Code/User/mcp.json", {"XDG_CONFIG_HOME": "moved"}),
        ("copilot-vscode", "moved/Code/User/mcp.json", {"VSCODE_APPDATA": "moved", "XDG_CONFIG_HOME": "other"}),
        ("copilot-vscode", "moved/user-data/User/mcp.json", {"VSCODE_PORTABLE": "moved", "VSCODE_APPDATA": "other"}),
        ("copilot-vscode", "~/.config/Code - Insiders/User/mcp.json", {}),
        ("cline", "moved/settings/cline_mcp_settings.json", {"CLINE_DATA_DIR": "moved", "CLINE_DIR": "other"}),
    ],
)
def test_a_moved_user_folder(loadout, monkeypatch, agent, name, env):
    monkeypatch.setattr(sys, "platform", "linux")
    servers = loadout(agent, {name: SERVERS | {"servers": SERVERS["mcpServers"]}}, **env).mcp.servers
    assert [server.name for server in servers] == ["db"]


def test_cline_rules_in_a_translated_documents_folder_are_uncertain(loadout):
    files = {"~/.config/user-dirs.dirs": 'XDG_DOCUMENTS_DIR="$HOME/文档"\n', "~/文档/Cline/Rules/a.md": "Be brief."}
    assert [(source.state, source.uncertain) for source in loadout("cline", files).sources] == [("loaded", True)]


@pytest.mark.parametrize(
    ("agent", "name", "state"),
    [
        ("windsurf", ".agents/skills/a/SKILL.md", "listed"),
        ("windsurf", "~/.agents/skills/a/SKILL.md", "listed"),
        ("windsurf", ".claude/skills/a/SKILL.md", "ignored"),
        ("cursor", ".claude/agents/a.md", "listed"),
        ("cursor", "~/.codex/agents/a.md", "listed"),
    ],
)
def test_folders_that_editors_share_with_other_agents(loadout, agent, name, state):
    assert [source.state for source in loadout(agent, {name: skill("a")}).sources] == [state]


@pytest.mark.parametrize(
    ("references", "sent"),
    [
        ("#[[file:a.txt:2]]", "two\n"),
        ("#[[file:a.txt:3-9]] #[[file:a.txt:1-1]]", "one\nthree\nfour"),
        ("#[[file:a.txt:2]] #[[file:a.txt]]", "one\ntwo\nthree\nfour"),
    ],
)
def test_kiro_takes_only_the_lines_that_are_named(loadout, references, sent):
    found = loadout("kiro", {".kiro/steering/a.md": references, "a.txt": "one\ntwo\nthree\nfour"})
    assert [source.own_text for source in found.walk() if source.kind == "import"] == [sent]


def test_a_folder_that_kiro_lists_is_unknown(loadout):
    found = loadout("kiro", {".kiro/steering/a.md": "#[[folder:src]]", "src/a.txt": ""})
    assert [source.name for source in found.walk() if source.size_unknown] == ["the folders that a.md lists"]
