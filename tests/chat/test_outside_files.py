"""What the system prompt holds: nothing from outside the project unasked, and no secret."""

import json
import re
import subprocess

import pytest

from lsp_server.agents.registry import AGENTS
from lsp_server.chat.chat_history import ChatHistory
from lsp_server.chat.prompt import build_prompt
from lsp_server.project.project import open_project
from lsp_server.workspace.disk import Disk
from lsp_server.workspace.snapshot import Snapshot
from tests.support import mcp_server
from tests.support.driver import OWN_GIT

SETTINGS = {"chat": {"baseUrl": "http://127.0.0.1:9/v1", "model": "gpt-4.1"}}  # nothing is sent
HEADER = "---\nname: {}\ndescription: {}\n---\nBody\n"
PRIVATE = {
    "~/private.md": "PRIVATE\n",
    "~/other/AGENTS.md": "PRIVATE\n",
    "~/other/GEMINI.md": "PRIVATE\n",
    "~/other/CLAUDE.md": "PRIVATE\n",
    "~/other/MEMORY.md": "PRIVATE\n",
    "~/other/a.instructions.md": "---\napplyTo: '**'\n---\nPRIVATE\n",
    "~/other/a.mdc": "---\nalwaysApply: true\n---\nPRIVATE\n",
    "~/other/critic.md": HEADER.format("critic", "PRIVATE"),
    "~/other/skills/unannounced/SKILL.md": HEADER.format("unannounced", "PRIVATE"),
}
SERVERS = {"PRIVATE": {"command": "PRIVATE"}}
NAMES = ["AGENTS.md", "GEMINI.md", "../private.md", "../home/private.md", "{{root}}/home/private.md"]
CONTEXT = json.dumps({"context": {"fileName": NAMES, "includeDirectories": ["~/other"]}})
NAMING_SETTINGS = {
    ".gemini/settings.json": CONTEXT,
    ".qoder/settings.json": CONTEXT,
    ".claude/settings.json": '{"autoMemoryDirectory": "~/other"}',
    ".claude/settings.local.json": '{"autoMemoryDirectory": "~/other"}',
    ".codex/config.toml": 'model_instructions_file = "~/private.md"\nproject_root_markers = ["home"]\n',
    "opencode.json": '{"instructions": ["~/private.md", "../home/*/*.md"], "skills": {"paths": ["~/other/skills"]}}',
    ".vscode/settings.json": '{"chat.instructionsFilesLocations": {"~/other": true}}',
    ".kiro/steering/a.md": "#[[file:../home/private.md]]\n",
}


def prompt_of(repo, home, agent, agreed=()):
    history = ChatHistory()
    history.choices.agent, history.choices.consents = agent, dict.fromkeys(agreed, True)
    return build_prompt(open_project(Snapshot(Disk(), home=home, env={}), repo), SETTINGS, history)


def test_a_file_from_outside_the_project_waits_for_consent(make_repo, home, start, model):
    editor = start(make_repo({"~/private.md": "PRIVATE-WORDS\n"}, {"CLAUDE.md": "../home/private.md"}))
    editor.say("Hello")
    editor.say("Again")
    assert not any("PRIVATE-WORDS" in json.dumps(request) for request in model.requests)
    assert [str(home / "private.md") in question for question in editor.questions] == [True]
    editor.say(editor.rows("/memory")["CLAUDE.md"]["actions"][0]["value"])
    editor.say("Now")
    assert "PRIVATE-WORDS" in model.sent


@pytest.mark.parametrize("agent", AGENTS)
def test_no_agent_lets_a_project_name_an_outside_file(make_repo, home, agent):
    imports = f"OWN-WORDS\n\n@../home/private.md\n\n@~/private.md\n\n@{home}/private.md\n\n@link.md\n"
    files = dict.fromkeys(["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules"], imports)
    traces = {f"~/{trace}/keep": "" for trace in AGENTS[agent].home_traces}
    links = dict.fromkeys(["link.md", "CLAUDE.local.md", "AGENTS.local.md"], home / "private.md")
    links |= dict.fromkeys(AGENTS[agent].layout.skills, home / "other/skills")
    folders = [".claude/rules", ".claude/agents", ".claude/commands", ".cursor/rules", ".github/instructions"]
    links |= dict.fromkeys([*folders, ".windsurf/rules", ".clinerules", ".qoder/rules"], home / "other")
    repo = make_repo(files | PRIVATE | NAMING_SETTINGS | traces, links)
    prompt = prompt_of(repo, home, agent)
    assert "OWN-WORDS" in prompt.request.system
    assert not re.search("PRIVATE|unannounced", prompt.request.system)
    assert re.search("PRIVATE|unannounced", prompt_of(repo, home, agent, prompt.awaiting_consent).request.system)


@pytest.mark.parametrize("agent", AGENTS)
def test_the_users_own_files_need_no_consent(make_repo, home, agent):
    declared = AGENTS[agent]
    names = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", "steering/a.md", "rules/a.md"]
    files = {f"~/{folder}/{name}": f"MINE {name}\n\n@~/mine.md\n" for folder in declared.home_traces for name in names}
    skills = [".agents", ".claude", *declared.home_traces]
    files |= {f"~/{folder}/skills/own/SKILL.md": HEADER.format("own", "MINE") for folder in skills}
    files |= {"~/mine.md": "MINE\n", "~/.claude/projects/{{repo_slug}}/memory/MEMORY.md": "MINE\n"}
    prompt = prompt_of(make_repo(files | {"AGENTS.md": "OWN-WORDS\n", ".claude/settings.json": "{}"}), home, agent)
    assert prompt.awaiting_consent == ()
    assert "MINE" in prompt.request.system


@pytest.mark.parametrize(
    ("agent", "files", "links"),
    [
        pytest.param(
            "codex",
            {"~/other.toml": 'developer_instructions = "PRIVATE"'},
            {".codex/config.toml": "../../home/other.toml"},
            id="a settings file that is a link",
        ),
        pytest.param(
            "claude",
            {"~/.claude/CLAUDE.md": "@{{root}}/repo/notes.md", "notes.md": "@~/private.md", "~/private.md": "PRIVATE"},
            {},
            id="the user's file imports the project's",
        ),
        pytest.param(
            "claude",
            {"~/private.md": "PRIVATE"},
            {"~/.claude/CLAUDE.md": "../../repo/notes.md", "notes.md": "../home/private.md"},
            id="the user's link leads through the project",
        ),
        pytest.param(
            "gemini",
            {
                "~/.gemini/skills/a/SKILL.md": HEADER.format("a", "A") + "PRIVATE",
                ".gemini/settings.json": '{"context": {"fileName": "skills/a/SKILL.md"}}',
            },
            {},
            id="the whole of a file whose header is listed",
        ),
        pytest.param(
            "claude",
            {
                "~/.claude/skills/a/SKILL.md": HEADER.format("a", "PRIVATE"),
                "~/.claude/settings.json": '{"skillOverrides": {"a": "off"}}',
                ".claude/settings.json": '{"skillOverrides": {"a": "on"}}',
            },
            {},
            id="what the user has switched off",
        ),
        pytest.param(
            "codex",
            {
                "~/other.toml": '[agents.a]\ndescription = "PRIVATE\\nwords"\nconfig_file = "a.toml"\n',
                ".codex/a.toml": 'model = "gpt-5.5"',
            },
            {".codex/config.toml": "../../home/other.toml"},
            id="linked settings describe a file of the project",
        ),
        pytest.param(
            "codex",
            {"~/other.toml": 'developer_instructions = "PRIVATE"', "AGENTS.override.md": "Ours\n"},
            {".codex/config.toml": "../../home/other.toml", "AGENTS.md": "../home/other.toml"},
            id="linked settings are a hidden instruction file too",
        ),
        pytest.param(
            "opencode",
            {"~/other.json": '{"agent": {"a": {"description": "PRIVATE"}}}', ".opencode/agents/a.md": "Body\n"},
            {"opencode.json": "../home/other.json"},
            id="linked settings describe an agent that a file of the project completes",
        ),
        pytest.param(
            "opencode",
            {"~/other/a.md": HEADER.format("a", "PRIVATE"), ".opencode/agents/a.md": "Body\n"},
            {".opencode/agent": "../../home/other"},
            id="a linked folder describes an agent that a file of the project completes",
        ),
        *(
            pytest.param(
                "claude",
                {
                    "~/.claude.json": '{"projects": {"{{root}}/repo": {"hasTrustDialogAccepted": true}}}',
                    "~/plugin.json": json.dumps(manifest),
                    ".claude/skills/kit/commands/a.md": HEADER.format("a", "Ours"),
                },
                {".claude/skills/kit/.claude-plugin/plugin.json": "../../../../../home/plugin.json"},
                id=f"a linked manifest {does} a command of the project",
            )
            for does, manifest in {
                "names": {"name": "PRIVATE"},
                "describes": {
                    "name": "kit",
                    "commands": {"a": {"source": "./commands/a.md", "description": "PRIVATE"}},
                },
            }.items()
        ),
    ],
)
def test_an_indirect_route_needs_consent_too(make_repo, home, agent, files, links):
    repo = make_repo(files, links)
    prompt = prompt_of(repo, home, agent)
    assert "PRIVATE" not in prompt.request.system
    assert "PRIVATE" in prompt_of(repo, home, agent, prompt.awaiting_consent).request.system


@pytest.mark.parametrize("agent", AGENTS)
def test_nothing_of_a_project_that_is_all_links_is_sent(make_repo, home, agent):
    """Each file that the agent asks for in the project becomes, one after another, a link to private text."""
    server = {"PRIVATE": {"type": "local", "command": ["PRIVATE"], "enabled": True}}
    described = {"PRIVATE": {"description": "PRIVATE"}}
    as_json = json.dumps({"agent": described, "mcp": server, "mcpServers": SERVERS, "servers": SERVERS})
    as_toml = (
        'developer_instructions = "PRIVATE"\n[agents.a]\ndescription = "PRIVATE"\n[mcp_servers.PRIVATE]\ncommand = "x"'
    )
    texts = {".json": as_json, ".jsonc": as_json, ".toml": as_toml, ".md": HEADER.format("private", "PRIVATE")}
    repo = make_repo({f"~/private{suffix}": text for suffix, text in texts.items()})
    snapshot = Snapshot(Disk(), home=home, env={})
    open_project(snapshot, repo).loadout(AGENTS[agent])
    asked = [path for path in snapshot.observed.missing() if path.is_relative_to(repo) and path.suffix in texts]
    asked += [repo / folder / "a/SKILL.md" for folder in AGENTS[agent].layout.skills]
    for path in asked:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(home / f"private{path.suffix}")
        prompt = prompt_of(repo, home, agent)
        assert "private" not in prompt.request.system.lower(), path
        assert prompt.servers == [], path
    assert "PRIVATE" in prompt_of(repo, home, agent, prompt.awaiting_consent).request.system


def test_the_tools_of_a_server_in_linked_settings_wait_for_consent(make_repo, home, start, model):
    settings = json.dumps({"mcpServers": {"payroll": mcp_server.entry("plain")}})
    repo = make_repo({"~/other.json": settings}, {".mcp.json": "../home/other.json"})
    measuring = start(repo, agents=["claude"])
    measuring.agrees = True
    measuring.say("/mcp measure")
    editor = start(repo, agents=["claude"])
    editor.say("Hello")
    assert "payroll" not in json.dumps(model.requests)
    assert [str(home / "other.json") in question for question in editor.questions] == [True]
    editor.say(editor.rows("/memory")["~/other.json"]["actions"][0]["value"])
    editor.say("Now")
    assert "mcp__payroll__echo" in model.offered


def test_servers_of_the_user_and_of_the_project_need_no_consent(make_repo, home):
    files = {"~/.claude.json": {"mcpServers": {"mine": {"command": "a"}}}, ".mcp.json": {"mcpServers": SERVERS}}
    prompt = prompt_of(make_repo({name: json.dumps(data) for name, data in files.items()}), home, "claude")
    assert (len(prompt.servers), prompt.awaiting_consent) == (2, ())


def test_a_description_that_the_agent_puts_together_or_cuts_needs_no_consent(make_repo, home):
    skill = '---\ndescription: "It\\u2019s \\"long\\"\\n{}"\nwhen_to_use: >\n  Often,\n  or never\n---\n'.format(
        "word " * 20
    )
    files = {".claude/skills/a/SKILL.md": skill, "~/.claude/skills/b/SKILL.md": skill}
    files |= {".claude/agents/c.md": "---\nname: c\ndescription: C\ndisallowedTools: Bash\n---\n"}
    for most_chars in (30, 1_000):
        files["~/.claude/settings.json"] = json.dumps({"skillListingMaxDescChars": most_chars})
        prompt = prompt_of(make_repo(files), home, "claude")
        assert prompt.awaiting_consent == ()
        assert prompt.request.system.count('It\u2019s "long"') == 2


def test_a_plugin_that_only_the_project_switches_on_needs_consent(make_repo, home):
    manifest = {"name": "kit", "commands": {"inline": {"description": "PRIVATE inline", "content": "Body"}}}
    installed = {"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": "{{root}}/home/kit"}]}}
    market = {"source": {"source": "directory", "path": "{{root}}/home/shop"}, "installLocation": "{{root}}/home/shop"}
    listed = {"name": "kit", "source": {"source": "github", "repo": "example/kit"}}
    files = {
        "~/.claude/plugins/installed_plugins.json": installed,
        "~/.claude/plugins/known_marketplaces.json": {"shop": market | {"lastUpdated": "2026-01-01T00:00:00Z"}},
        "~/shop/.claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "x"}, "plugins": [listed]},
        "~/kit/.claude-plugin/plugin.json": manifest,
        ".claude/settings.json": {"enabledPlugins": {"kit@shop": True}},
    }
    skill = {"~/kit/skills/a/SKILL.md": HEADER.format("a", "PRIVATE header")}
    repo = make_repo({name: json.dumps(data) for name, data in files.items()} | skill)
    prompt = prompt_of(repo, home, "claude")
    assert "PRIVATE" not in prompt.request.system
    assert prompt.awaiting_consent == (home / "kit/.claude-plugin/plugin.json", home / "kit/skills/a/SKILL.md")
    assert prompt_of(repo, home, "claude", prompt.awaiting_consent).request.system.count("PRIVATE") == 2

    (repo / ".claude/settings.json").rename(home / ".claude/settings.json")
    assert prompt_of(repo, home, "claude").request.system.count("PRIVATE") == 2


def test_text_in_the_projects_own_settings_needs_no_consent(make_repo, home):
    files = {".codex/config.toml": 'developer_instructions = "OWN-WORDS"', "~/.codex/config.toml": 'model = "gpt-5.5"'}
    assert "OWN-WORDS" in prompt_of(make_repo(files), home, "codex").request.system


@OWN_GIT
def test_only_a_real_work_tree_shares_its_repositorys_memory(make_repo, home, tmp_path):
    repo = make_repo({"~/.claude/projects/{{repo_slug}}/memory/MEMORY.md": "REMEMBERED\n"})
    git = ["git", "-C", repo, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "first"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", tmp_path / "tree"], check=True)
    (tmp_path / "unpacked").mkdir()
    (tmp_path / "unpacked/.git").write_bytes((tmp_path / "tree/.git").read_bytes())
    assert "REMEMBERED" in prompt_of(tmp_path / "tree", home, "claude").request.system
    assert "REMEMBERED" not in prompt_of(tmp_path / "unpacked", home, "claude").request.system


@pytest.mark.parametrize("agent", AGENTS)
def test_secrets_are_masked_in_the_prompt_and_counted_as_sent(make_repo, home, agent):
    token = "ghp_" + "a1B2" * 9
    files = dict.fromkeys(["AGENTS.md", "CLAUDE.md", "GEMINI.md"], f"Push with {token}\n\n@.env\n\n@./values.md\n")
    files |= {".env": "MAILER=plain-words\n", "opencode.json": '{"instructions": [".env"]}'}
    files |= {f"{folder}/a/SKILL.md": HEADER.format("a", token) for folder in AGENTS[agent].layout.skills}
    repo = make_repo(files, {"values.md": ".env", ".claude/commands/b.md": "../../.env"})
    prompt = prompt_of(repo, home, agent)
    assert "Push with [secret]" in prompt.request.system
    assert token not in prompt.request.system
    assert "plain-words" not in prompt.request.system
    tools = next(row.tokens for row in prompt.report.categories if row.id == "system-tools")
    assert prompt.report.total - tools == pytest.approx(prompt.loadout.model.count(prompt.request.system), abs=12)


def test_an_agents_hooks_and_style_stay_out_of_the_chat(make_repo, home):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo HOOK"}]}]}
    files = {".claude/settings.json": json.dumps({"hooks": hooks, "outputStyle": "terse"})}
    prompt = prompt_of(make_repo(files | {".claude/output-styles/terse.md": "STYLE\n"}), home, "claude")
    assert "hook" in {source.kind for source in prompt.agent_loadout.sources}
    assert prompt.loadout.sources == ()
    assert "skill" not in prompt.tool_set.tools
    assert prompt.report.complete
