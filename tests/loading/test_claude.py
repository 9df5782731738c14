"""Claude Code's hooks, servers, windows and sizes. Each expected value was observed on 2.1.358."""

import json
import random

import pytest

from lsp_server.agents.claude import settings as claude_settings
from lsp_server.agents.claude.validation import SETTINGS_FILE
from lsp_server.agents.load import load
from lsp_server.agents.mechanisms.hooks import hook_name
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import CATEGORIES
from lsp_server.markdown.spans import line_number
from lsp_server.mcp_tools.pricing import price_servers
from lsp_server.workspace.disk import Disk
from lsp_server.workspace.snapshot import Snapshot
from tests.support.core import skill

SETTINGS, USER = ".claude/settings.json", "~/.claude/settings.json"
KIT = "~/.claude/skills/kit"
MANIFEST = f"{KIT}/.claude-plugin/plugin.json"


@pytest.fixture
def claude(make_repo):
    def start(files, model=None, **env):
        repo = make_repo({name: v if isinstance(v, str) else json.dumps(v, indent=1) for name, v in files.items()})
        return load(AGENTS["claude"], Snapshot(Disk(), home=repo.parent / "home", env=env), repo, model=model)

    return start


@pytest.fixture
def managed(tmp_path, monkeypatch):
    """The administrator's folder is at a fixed place outside any test's reach."""
    monkeypatch.setattr(claude_settings.AgentContext, "managed", lambda *_, **__: tmp_path / "home/managed")


def run(command, **more):
    return {"type": "command", "command": command, **more}


def hooks(*handlers, event="SessionStart", **group):
    return {"hooks": {event: [{"hooks": list(handlers), **group}]}}


def commands(loadout):
    return sorted(source.hook.command for source in loadout.sources if source.hook)


def servers(*names):
    return {"mcpServers": {name: {"command": "serve", "args": [name]} for name in names}}


def running(loadout):
    return " ".join(sorted(server.name for server in loadout.mcp.servers if server.enabled))


def deny(*rules):
    return {"permissions": {"deny": list(rules)}}


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        *(
            (hooks(run("a"), matcher=m), True)
            for m in ("", "*", "startup", "resume, startup", "resume|startup", "tar.")
        ),
        *((hooks(run("a"), matcher=m), False) for m in ("resume", "compact|clear", "start", "Startup", "(", 3, None)),
        (hooks(run("a"), event="UserPromptSubmit", matcher="ignored"), True),
        *((hooks(run("a"), event=event), False) for event in ("Stop", "Setup", "PreToolUse", "InstructionsLoaded")),
        *((hooks(run("a", **more)), False) for more in ({"async": True}, {"if": "Bash(x)"}, {"timeout": "5"})),
        (hooks({"type": "prompt", "prompt": "a"}), False),
        ({"hooks": {"SessionStart": [run("a")]}}, False),
        (hooks(run("a")) | {"disableAllHooks": True}, False),
        (hooks(run("a")) | {"model": 3}, False),
    ],
)
def test_only_a_hook_that_can_add_to_the_first_request_is_a_source(claude, settings, counts):
    assert commands(claude({SETTINGS: settings})) == (["a"] if counts else [])


def test_a_hook_runs_once_for_settings_and_once_for_each_plugin(claude):
    same = hooks(run("sh", args=["brief.sh"], statusMessage="Briefing"))
    loadout = claude({SETTINGS: same, USER: same, MANIFEST: {"name": "kit"}, f"{KIT}/hooks/hooks.json": same})
    found = [source for source in loadout.sources if source.hook]
    assert [source.plugin for source in found] == ["", "kit"]
    assert {(s.name, s.hook.command, s.hook.label, s.size_unknown) for s in found} == {
        ("the SessionStart hook brief.sh", "sh brief.sh", "Briefing", True)
    }


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/brief.sh --key hunter2', " brief.sh"),
        ("git status", " git"),
        ("curl -u me:hunter2.sh https://example.com/hunter2.sh", " curl"),
        ("TOKEN=hunter2 node start.js", " start.js"),
        ("TOKEN=hunter2 hunter2", ""),
        ("https://example.com/hunter2", ""),
    ],
)
def test_a_hooks_name_holds_no_argument(command, name):
    assert hook_name("SessionStart", command) == f"the SessionStart hook{name}"


@pytest.mark.usefixtures("managed")
@pytest.mark.parametrize(
    ("policy", "own", "expected"),
    [
        ({}, {}, "kit own policy"),
        ({}, {"disableAllHooks": True}, "policy"),
        ({"disableAllHooks": True}, {}, ""),
        ({"allowManagedHooksOnly": True}, {}, "policy"),
        ({"strictPluginOnlyCustomization": ["hooks"]}, {}, "kit policy"),
        ({"model": 3}, {}, "kit own policy"),
    ],
)
def test_an_administrator_decides_which_hooks_run(claude, policy, own, expected):
    files = {
        "~/managed/managed-settings.json": hooks(run("policy")) | policy,
        SETTINGS: hooks(run("own")) | own,
        MANIFEST: {"name": "kit"} | hooks(run("kit")),
    }
    assert commands(claude(files)) == expected.split()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "a c.d plugin:kit:p u"),
        ({"deniedMcpServers": [{"serverName": name} for name in ("a", "p")]}, "c.d plugin:kit:p u"),
        ({"deniedMcpServers": [{"serverName": "plugin:kit:p"}, {"serverCommand": ["serve", "a"]}]}, "c.d u"),
        ({"deniedMcpServers": [{"serverName": "u"}]}, "a c.d plugin:kit:p plugin:kit:u"),
        ({"allowedMcpServers": []}, ""),
        ({"allowedMcpServers": [{"serverName": "a"}]}, "a"),
        ({"allowedMcpServers": [{"serverName": "a"}, {"serverCommand": ["serve", "c.d"]}]}, "c.d"),
        ({"disabledMcpjsonServers": ["a", "c_d", "u"]}, "plugin:kit:p u"),
        ({"disabledMcpServers": ["a"]} | deny("mcp__a"), "a c.d plugin:kit:p u"),
    ],
)
def test_settings_switch_servers_off(claude, settings, expected):
    files = {".mcp.json": servers("a", "c.d"), "~/.claude.json": servers("u"), SETTINGS: settings}
    files |= {MANIFEST: {"name": "kit"}, f"{KIT}/.mcp.json": servers("p", "u")["mcpServers"]}
    assert running(claude(files)) == expected


@pytest.mark.usefixtures("managed")
def test_an_administrators_servers_are_the_only_ones(claude):
    assert running(claude({".mcp.json": servers("a"), "~/managed/managed-mcp.json": servers("m")})) == "m"


@pytest.mark.usefixtures("managed")
def test_only_an_administrator_adds_servers_through_settings(claude):
    policy, own = ({"managedMcpServers": servers(name)["mcpServers"]} for name in "mo")
    files = {".mcp.json": servers("a"), "~/managed/managed-settings.json": policy, SETTINGS: own}
    assert running(claude(files)) == "a m"


def test_a_bundled_server_is_unknown_and_no_broken_settings_file(claude):
    loadout = claude({MANIFEST: {"name": "kit", "mcpServers": "./db.mcpb"}, f"{KIT}/db.mcpb": "PK\3\4"})
    assert [(cost.server.name, cost.tokens) for cost in price_servers(loadout)] == [("plugin:kit:db", None)]
    assert loadout.findings == ()


@pytest.mark.parametrize(("mode", "kept"), [("CLAUDE_CODE_SIMPLE", []), ("CLAUDE_CODE_SAFE_MODE", ["built-in skills"])])
def test_a_bare_mode_loads_nothing_of_the_users(claude, mode, kept):
    files = {"CLAUDE.md": "Be brief.", ".claude/skills/a/SKILL.md": skill("a"), ".claude/agents/b.md": skill("b")}
    settings = {"agent": "b", "outputStyle": "Learning", "hooks": {"SessionStart": [{"hooks": [run("echo")]}]}}
    files |= {".mcp.json": servers("a"), USER: settings}
    for loadout in (claude(files, **{mode: "1"}), claude(files | {USER: settings | {"env": {mode: "1"}}})):
        assert [source.name for source in loadout.walk() if source.is_sent] == kept
        assert running(loadout) == loadout.profile.default_agent == ""


def test_a_denied_tool_is_a_pattern_on_its_server(claude):
    loadout = claude({".mcp.json": servers("a", "b", "c"), SETTINGS: deny("mcp__a", "mcp__b__edit", "Bash(rm *)")})
    assert [server.denied_tools for server in loadout.mcp.servers] == [("mcp__a__*",), ("mcp__b__edit",), ()]


def test_a_plugins_options_are_filled_into_its_servers(claude):
    entry = {"command": "serve", "args": ["${user_config.who}", "${user_config.port}", "${user_config.unset}"]}
    manifest = {"name": "kit", "userConfig": {"port": {"default": 80}, "unset": {}}, "mcpServers": {"a": entry}}
    chosen = {"pluginConfigs": {"kit@skills-dir": {"options": {"who": 'a "b"'}}}}
    assert claude({MANIFEST: manifest, USER: chosen}).mcp.servers[0].entry["args"] == ['a "b"', "80", ""]


def test_all_that_a_plugin_brings_names_it_and_its_switch_works(claude):
    files = {
        MANIFEST: {"name": "kit", "settings": {"agent": "lead"}, **hooks(run("a")), **servers("p")},
        f"{KIT}/skills/ship/SKILL.md": skill("ship"),
        f"{KIT}/commands/go.md": skill("go"),
        f"{KIT}/agents/lead.md": skill("lead"),
        f"{KIT}/output-styles/plain.md": skill("plain", more="force-for-plugin: true\n"),
        f"{KIT}/.lsp.json": {"go": {"command": "gopls"}},
    }
    loadout = claude(files)
    brought = {source.kind: source for source in loadout.sources if source.plugin == "kit" and source.is_sent}
    assert set(brought) == {"prompt", "style", "hook", "skill", "command", "agent"}
    assert "LSP" in loadout.profile.tool_names
    assert loadout.mcp.servers[0].variables["CLAUDE_PLUGIN_ROOT"] == str(brought["command"].path.parents[1])
    after = claude({".claude/settings.local.json": {"enabledPlugins": {"kit@skills-dir": False}}})
    assert not [item for item in (*after.sources, *after.mcp.servers) if item.plugin]


@pytest.mark.parametrize(
    ("model", "settings", "env", "window"),
    [
        *((m, {}, {}, 400_000) for m in (None, "sonnet", "haiku", "fable", "opusplan", "opus[1m]", "claude-opus-4-7")),
        ("claude-opus-4-6", {}, {}, 200_000),
        ("claude-opus-4-6[1m]", {}, {}, 1_000_000),
        ("sonnet", {"autoCompactEnabled": False}, {}, 1_000_000),
        (None, {"autoCompactWindow": 150_000}, {}, 150_000),
        (None, {"autoCompactWindow": 600_000}, {}, 600_000),
        (None, {"autoCompactWindow": 50_000}, {}, 400_000),
        (None, {"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 300_000}}}, {}, 300_000),
        (None, {}, {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 200_000),
        (None, {}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}, 100_000),
        (None, {"autoCompactWindow": 150_000}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300k"}, 300_000),
        ("claude-sonnet-4-5", {}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500000"}, 200_000),
    ],
)
def test_the_window_follows_the_model_and_the_settings(claude, model, settings, env, window):
    assert claude({SETTINGS: settings}, model, **env).model.window == window


@pytest.mark.parametrize(
    ("settings", "on_opus", "on_older_sonnet"),
    [
        ({}, 16_815, 20_972),
        ({"outputStyle": "o"}, 17_308, 20_652),
        ({"outputStyle": "k"}, 17_308, 21_388),
        ({"outputStyle": "Learning"}, 18_394, 22_106),
        ({"agent": "l"}, 14_853, 14_844),
        ({"agent": "t"}, 10_718, 8_852),
        (deny("Bash", "Agent"), 14_410, 15_840),
        (deny("Skill", "ToolSearch"), 30_871, 34_083),
        (deny("Web*", "NotebookEdit", "Agent(Plan)", "Bash(rm *)"), 16_661, 20_879),
        (
            {"disableBundledSkills": True, "disableWorkflows": True, "includeGitInstructions": False}
            | {"autoMemoryEnabled": False, "language": "French"},
            11_339,
            13_145,
        ),
    ],
)
def test_the_total_is_that_of_the_real_request(claude, settings, on_opus, on_older_sonnet):
    body = "Look a ticket up by its number before you change it. " * 30
    files = {
        ".claude/agents/l.md": skill("l") + body,
        ".claude/agents/t.md": skill("t", more="tools: Read, Grep, WebFetch, Skill\nmemory: project\n") + body,
        ".claude/output-styles/o.md": skill("o") + body,
        ".claude/output-styles/k.md": skill("k", more="keep-coding-instructions: true\n") + body,
    }
    for model, real in ((None, on_opus), ("claude-sonnet-4-5", on_older_sonnet)):
        loadout = claude(files | {SETTINGS: settings}, model)
        added = sum(
            s.tokens(loadout.model) + s.wrapper(loadout.model) for s in loadout.walk() if s.category in CATEGORIES
        )
        built_in = loadout.model.from_o200k(loadout.profile.system_prompt + loadout.profile.system_tools)
        assert built_in + added == pytest.approx(real, rel=0.015)


@pytest.mark.parametrize(
    ("mistake", "key"),
    [
        ({"permissions": {"allow": "hunter2"}}, "permissions.allow"),
        ({"permissions": {"defaultMode": "hunter2"}}, "permissions.defaultMode"),
        (hooks(run("hunter2"), event="PreToolUse", matcher={"tool": "Bash"}), "hooks.PreToolUse.matcher"),
        (hooks(run("hunter2", timeout=0), event="PermissionRequest"), "hooks.PermissionRequest.hooks.timeout"),
        ({"statusLine": {"command": "hunter2"}}, "statusLine"),
        ({"enabledPlugins": {"a@b": "hunter2"}}, "enabledPlugins.a@b"),
        ({"cleanupPeriodDays": 0}, "cleanupPeriodDays"),
    ],
)
def test_a_rejected_settings_file_is_reported_by_key_and_line(claude, mistake, key):
    loadout = claude({SETTINGS: {"outputStyle": "Learning"} | mistake})
    (finding,) = loadout.findings
    text = finding.path.read_text()
    assert (finding.code, loadout.profile.style) == ("unreadable", "")
    assert f"`{key}`" in finding.cause
    assert "hunter2" not in finding.cause
    assert f'"{key.rpartition(".")[2]}"' in text.split("\n")[line_number(text, finding.span.start) - 1]


def test_what_claude_forgives_is_not_reported(claude):
    odd = {
        "env": {"A": 1, "B": None},
        "attribution": False,
        "permissions": {"defaultMode": "manual", "deny": [3, "Bash("]},
        "hooks": {"Stop": "x", "PreToolUse": None, "NewEvent": []},
        "deniedMcpServers": ["a"],
        "disabledMcpjsonServers": "a",
        "disableWorkflows": None,
        "effortLevel": 3,
        "aFutureKey": [],
    }
    loadout = claude({SETTINGS: odd | {"outputStyle": "Learning"}})
    assert (loadout.findings, loadout.profile.style) == ((), "Learning")


@pytest.mark.usefixtures("managed")
def test_no_value_in_any_file_stops_loading(claude):
    """Managed settings are never rejected, so their wrong values reach the code that reads them."""
    rng = random.Random(1)
    keys = [
        "hooks",
        "SessionStart",
        "type",
        "command",
        "mcpServers",
        "url",
        "env",
        "args",
        "deny",
        "source",
        "serverName",
        "name",
        "agent",
        "skills",
    ]

    def value(depth):
        if depth == 0 or rng.random() < 0.4:
            return rng.choice([None, True, 3, -1.5, "", "a", "./", "command", "\0", "../x", [], {}])
        if rng.random() < 0.4:
            return [value(depth - 1) for _ in range(2)]
        return {key: value(depth - 1) for key in rng.sample(keys, 3)}

    setting_keys = [*SETTINGS_FILE.shape, "allowedMcpServers", "deniedMcpServers", "autoCompactWindow"]
    for _ in range(40):
        files = {
            "~/managed/managed-settings.json": {key: value(3) for key in rng.sample(setting_keys, 80)},
            MANIFEST: {"name": "kit", rng.choice(keys): value(4)},
            f"{KIT}/hooks/hooks.json": {"hooks": {"SessionStart": value(4)}},
            f"{KIT}/.mcp.json": value(4),
            ".mcp.json": {"mcpServers": value(3)},
        }
        assert claude(files).model.window > 0
