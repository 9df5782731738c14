"""The latest real request of a folder fills in what no settings file shows."""

import json
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.api.context import ContextParams, usage_report
from lsp_server.api.loadouts import whole_loadout
from lsp_server.api.placing import placed
from lsp_server.api.problems import project_problems
from lsp_server.base.folders import cache_folder
from lsp_server.project.conversations import saved_witness
from lsp_server.project.project import open_isolated
from lsp_server.sessions.recordings import keep_recording
from lsp_server.sessions.witness import Part, Witness, with_heading
from lsp_server.tokens.models import find_model
from tests.support.core import project_in, prose, skill
from tests.support.driver import move_home
from tests.usage.first_requests import (
    CLAUDE_PLUGIN,
    CLAUDE_PLUGIN_FOLDER,
    HOUR,
    MODEL,
    aged,
    all_aged,
    answered,
    attached,
    codex_hook,
    hook_added,
    hook_ran,
    hooks,
    labelled,
    own_parts,
    save_claude,
    save_codex,
    servers_connected,
)

CLAUDE, CODEX, SETTINGS = AGENTS["claude"], AGENTS["codex"], ".claude/settings.json"
BRIEF, NEWS, LONG = prose(40, "brief"), prose(20, "news"), prose(300, "log")
SECRET = "sk-ant-api03-a1B2c3D4e5F6g7H8i9J0k1L2m3N4"
count, count_for_codex = find_model(MODEL).count, find_model("gpt-5.5").count


def report(repo, agent="claude", project=None, **params):
    return usage_report(project or project_in(repo), ContextParams(agent=agent, **params))


def hook_sizes(repo, agent="claude", project=None):
    sources = report(repo, agent, project).sources
    return [source.tokens for source in sources if source.kind == "hook" and source.state == "loaded"]


def row(repo, name, agent="claude", **params):
    return {each.name: each.tokens for each in report(repo, agent, **params).categories}.get(name)


def servers(**commands):
    return json.dumps({"mcpServers": {name: {"command": command} for name, command in commands.items()}})


def server_sizes(repo, agent="claude"):
    return {s.name: s.tokens for s in report(repo, agent).sources if s.kind == "mcp-instructions"}


@pytest.mark.parametrize(
    ("declared", "rows"),
    [
        (hooks("sh brief.sh"), hook_ran("sh brief.sh", BRIEF)),
        (hooks("sh brief.sh"), hook_added("sh brief.sh", BRIEF)),
        (hooks("sh brief.sh", statusMessage="Briefing"), hook_ran("Briefing", BRIEF)),
        (hooks("sh brief.sh", event="UserPromptSubmit"), hook_ran("sh brief.sh", BRIEF, "UserPromptSubmit")),
        (hooks("sh brief.sh", event="UserPromptSubmit"), hook_added("sh brief.sh", BRIEF, "UserPromptSubmit")),
    ],
)
def test_a_hook_seen_in_a_conversation_is_a_source(declared, rows, make_repo):
    repo = make_repo({SETTINGS: declared})
    assert (hook_sizes(repo), report(repo).complete) == ([None], False)
    save_claude(repo, rows)
    assert (hook_sizes(repo), report(repo).complete) == ([count(BRIEF)], True)
    assert not project_problems(project_in(repo, "claude"))


@pytest.mark.parametrize(
    ("agent", "file", "save"),
    [
        ("claude", SETTINGS, lambda repo: save_claude(repo, hook_ran("sh log.sh", LONG))),
        ("claude", SETTINGS, lambda repo: save_claude(repo, hook_added("sh log.sh", LONG))),
        (
            "codex",
            ".codex/hooks.json",
            lambda repo: save_codex(
                repo,
                [codex_hook("Warning: truncated output (original token count: 3750)\n\na…3250 tokens truncated…z")],
            ),
        ),
    ],
)
def test_output_that_the_agent_cut_is_a_problem_on_the_hooks_line(agent, file, save, make_repo):
    repo = make_repo({file: hooks("sh log.sh")})
    save(repo)
    project = project_in(repo, agent)
    [problem] = placed(project, project_problems(project))
    assert (problem.code, problem.path, problem.line) == ("output-cut", repo / file, 8)
    assert "printed 15,000 characters" in problem.message and "13,000 of them were not sent" in problem.message


def test_a_silent_hook_is_0_and_one_gained_since_is_unknown(make_repo):
    repo = all_aged(make_repo({SETTINGS: hooks("sh brief.sh", "sh quiet.sh")}))
    save_claude(repo, hook_ran("sh brief.sh", BRIEF), ago=HOUR)
    assert (hook_sizes(repo), report(repo).complete) == ([count(BRIEF), 0], True)
    (repo / SETTINGS).write_text(hooks("sh quiet.sh", "sh brief.sh --all", "sh new.sh"))
    assert (hook_sizes(repo), report(repo).complete) == ([0, None, None], False)
    (repo / SETTINGS).write_text("{}")
    assert (hook_sizes(repo), report(repo).complete) == ([], True)


def test_a_conversation_before_the_hook_was_written_does_not_show_it_silent(make_repo):
    repo = all_aged(make_repo({SETTINGS: "{}"}))
    save_claude(repo, ago=HOUR)
    typed = project_in(repo).changed({repo / SETTINGS: hooks("sh new.sh")})
    assert hook_sizes(repo, project=typed) == [None]
    (repo / SETTINGS).write_text(hooks("sh new.sh"))
    assert hook_sizes(repo) == [None]


def test_the_hook_of_a_plugin_that_was_switched_on_since_is_unknown(make_repo):
    plugin = {name.replace("home/", "~/", 1): text for name, text in CLAUDE_PLUGIN.items()}
    hook = {f"{CLAUDE_PLUGIN_FOLDER.replace('home/', '~/')}/hooks/hooks.json": hooks("sh hello.sh")}
    repo = all_aged(make_repo(plugin | hook | {SETTINGS: "{}"}))
    save_claude(repo, ago=HOUR)
    (repo / SETTINGS).write_text('{"enabledPlugins": {"kit@shop": true}}')
    assert hook_sizes(repo) == [None]
    save_claude(repo, name="two")
    assert hook_sizes(repo) == [0]


def test_only_a_conversation_that_can_show_a_hook_counts(make_repo):
    repo = all_aged(make_repo({SETTINGS: hooks("sh brief.sh")}))
    save_claude(repo, name="old-version", version="2.0.5", ago=2.5 * HOUR)
    assert hook_sizes(repo) == [None]
    resumed = save_claude(repo, hook_ran("sh brief.sh", NEWS), name="resumed", ago=2 * HOUR)
    save_claude(repo, hook_ran("sh brief.sh", BRIEF), name="latest", ago=HOUR)
    aged(resumed, 1)
    save_claude(repo, name="unanswered", then=[])
    save_claude(repo, name="refused", then=[answered(model="<synthetic>")])
    save_claude(repo, hook_ran("sh other.sh", NEWS, start="clear"), name="cleared")
    assert hook_sizes(repo) == [count(BRIEF)]


def test_codex_names_no_hook_so_outputs_go_by_their_order(make_repo):
    repo = all_aged(make_repo({".codex/hooks.json": hooks("sh brief.sh", "sh news.sh")}))
    save_codex(repo, [codex_hook(BRIEF), codex_hook(NEWS)], ago=HOUR)
    assert hook_sizes(repo, "codex") == [count_for_codex(BRIEF), count_for_codex(NEWS)]
    (repo / ".codex/hooks.json").write_text(hooks("sh news.sh", "sh not-yet-trusted.sh"))
    assert hook_sizes(repo, "codex") == [count_for_codex(NEWS)]
    save_codex(repo, [codex_hook(BRIEF)], name="two")
    assert (hook_sizes(repo, "codex"), report(repo, "codex").complete) == ([count_for_codex(BRIEF)], True)


def test_a_secret_that_a_hook_printed_is_counted_and_never_held(make_repo):
    repo = make_repo({SETTINGS: hooks(f"echo {SECRET}"), ".mcp.json": servers(db=f"db --key {SECRET}")})
    save_claude(repo, [*hook_ran(f"echo {SECRET}", f"The key is {SECRET}"), *servers_connected(db="Ask.")])
    assert SECRET not in repr(whole_loadout(project_in(repo), CLAUDE)) + repr(report(repo))
    assert hook_sizes(repo) == [pytest.approx(count(f"The key is {SECRET}"), abs=1)]
    assert not any(SECRET.encode() in path.read_bytes() for path in cache_folder().rglob("*.json"))


def test_servers_are_those_of_todays_settings(make_repo):
    repo = all_aged(make_repo({".mcp.json": servers(db="db", docs="docs", web="web")}))
    save_claude(repo, servers_connected(db=BRIEF, docs=NEWS, web=NEWS), ago=HOUR)
    assert report(repo).complete
    assert server_sizes(repo)["db"] == pytest.approx(count(BRIEF), abs=6)
    (repo / ".mcp.json").write_text(servers(db="db", docs="other-docs", gained="gained"))
    assert {name: bool(size) for name, size in server_sizes(repo).items()} == {
        "db": True,
        "docs": False,
        "gained": False,
    }
    assert not report(repo).complete


@pytest.mark.parametrize(("sent", "codes"), [(LONG[:4_096] + "… [truncated]", ["output-cut"]), (BRIEF, [])])
def test_instructions_that_a_conversation_shows_cut_are_a_problem(sent, codes, make_repo):
    repo = all_aged(make_repo({".mcp.json": servers(db="db")}))
    save_claude(repo, servers_connected(db=sent), ago=HOUR)
    assert [problem.code for problem in project_problems(project_in(repo, "claude"))] == codes


def test_names_of_deferred_tools_do_not_measure_tools_that_are_now_sent_whole(make_repo):
    repo = make_repo({".mcp.json": servers(db="db"), SETTINGS: '{"env": {"ENABLE_TOOL_SEARCH": "false"}}'})
    save_claude(repo, servers_connected(db=BRIEF))
    assert server_sizes(repo) == {"db": None}


def test_codex_shows_a_server_and_its_own_prompt(make_repo):
    repo = make_repo({".codex/config.toml": '[mcp_servers.my-db]\ncommand = "db"\n'})
    save_codex(repo, [labelled("developer", "<tools>\n- goals: Goals.\n- mcp__my_db: Ask first.\n</tools>", "tools")])
    assert 0 < server_sizes(repo, "codex")["my-db"] < 12
    assert row(repo, "System prompt", "codex") == pytest.approx(count_for_codex(prose(400, "rule")), abs=20)
    assert any("Codex 0.190.0 sent it on" in note for note in report(repo, "codex").notes)


def test_built_in_figures_are_those_of_the_users_version(make_repo):
    repo = make_repo({".claude/skills/ship/SKILL.md": skill("ship")})
    skills = ("ship", "since-removed", "dataviz", "newly-bundled", "security-review")
    save_claude(repo, own_parts(repo, skills=skills), version="2.1.400")
    assert row(repo, "System prompt") == pytest.approx(count(prose(200, "rule") + prose(200, "law")), abs=5)
    own = next(source for source in report(repo).sources if source.scope == "builtin")
    entries = "".join(f"- {name}: {prose(1, name)}" for name in skills[2:])
    assert own.tokens == pytest.approx(count(f"<system-reminder>Skills:{entries}</system-reminder>"), abs=6)
    assert any("Claude Code 2.1.400 sent it on" in note for note in report(repo).notes)
    before = row(repo, "System tools")
    (repo / SETTINGS).write_text('{"permissions": {"deny": ["Write"]}}')
    assert before - row(repo, "System tools") == pytest.approx(count(prose(10, "Write")), abs=25)


STYLE = [attached("output_style_instructions", "# Style\nTeach.", style={"name": "tutor", "prompt": "Teach."})]


@pytest.mark.parametrize(
    ("category", "then", "now"),
    [
        ("System prompt", {"model": "claude-haiku-5-5"}, {}),
        ("System tools", {"model": "claude-haiku-5-5"}, {}),
        ("System prompt", {"rows": STYLE}, {}),
        ("System prompt", {}, {"outputStyle": "Explanatory"}),
        ("System prompt", {}, {"autoMemoryEnabled": False}),
        ("System prompt", {"rows": [{"type": "agent-setting", "agentSetting": "lead"}]}, {}),
        ("System tools", {}, {"agent": "lead"}),
        ("System tools", {"without": ["Bash"]}, {}),
        ("Skills", {}, {"skillOverrides": {"dataviz": "off"}}),
    ],
)
def test_a_request_of_another_setup_gives_no_built_in_figure(category, then, now, make_repo):
    repo = all_aged(make_repo({".claude/agents/lead.md": skill("lead"), SETTINGS: "{}"}))
    rows = [*then.get("rows", ()), *own_parts(repo, then.get("without", ()))]
    (repo / SETTINGS).write_text(json.dumps(now))
    declared = row(repo, category)
    save_claude(repo, rows, model=then.get("model", MODEL), version="2.1.400", ago=HOUR)
    assert row(repo, category) == declared


def test_the_prompt_that_was_seen_stays_until_a_setting_changes_it(make_repo):
    repo = all_aged(make_repo({SETTINGS: '{"autoMemoryEnabled": false}'}))
    save_claude(repo, own_parts(repo), ago=HOUR)
    seen = row(repo, "System prompt")
    (repo / SETTINGS).write_text('{"autoMemoryEnabled": false, "permissions": {"allow": ["Bash(ls)"]}}')
    assert row(repo, "System prompt") == seen
    (repo / SETTINGS).write_text("{}")
    assert row(repo, "System prompt") == row(repo, "System prompt", project=open_isolated(repo)) != seen


def test_an_earlier_request_of_the_model_in_use_shows_what_is_built_in(make_repo):
    repo = make_repo({})
    save_claude(repo, own_parts(repo), ago=HOUR)
    seen = row(repo, "System prompt")
    save_claude(repo, name="two", model="claude-haiku-5-5")
    assert row(repo, "System prompt") == seen != row(repo, "System prompt", project=open_isolated(repo))


def test_a_folder_whose_name_is_saved_alike_is_no_witness(make_repo):
    repo = make_repo({SETTINGS: hooks("sh brief.sh")})
    save_claude(repo, [{**row, "cwd": f"{repo.parent}-repo"} for row in hook_ran("sh brief.sh", BRIEF)])
    assert hook_sizes(repo) == [None]


def test_an_isolated_project_has_no_witness(make_repo, monkeypatch):
    repo = make_repo({SETTINGS: hooks("sh brief.sh")})
    move_home(monkeypatch, repo.parent / "home")
    save_claude(repo, hook_ran("sh brief.sh", BRIEF))
    keep_recording("claude", repo, saved_witness(project_in(repo), CLAUDE), find_model(MODEL))
    assert hook_sizes(repo, project=open_isolated(repo)) == [None]


def test_a_recording_keeps_counts_and_the_newer_witness_wins(make_repo):
    repo = all_aged(make_repo({SETTINGS: hooks("sh brief.sh"), ".mcp.json": servers(db="db")}))
    parts = (
        Part("hook", "sh brief.sh", BRIEF, event="SessionStart"),
        Part("mcp-instructions", "db", NEWS, server="db"),
    )
    recorded = Witness("2.1.358", MODEL, time.time() - HOUR, None, parts, frozenset({"hook"}))
    keep_recording("claude", repo, recorded, find_model(MODEL))
    save_claude(repo, hook_ran("sh brief.sh", NEWS), ago=2 * HOUR)
    assert hook_sizes(repo) == [pytest.approx(count(BRIEF), abs=1)]
    assert row(repo, "MCP tools") > count(NEWS)
    assert not any(b"brief" in path.read_bytes() for path in cache_folder().rglob("*.json"))
    keep_recording("claude", repo, replace(recorded, time=time.time() - 2.5 * HOUR), find_model(MODEL))
    assert hook_sizes(repo) == [count(NEWS)]


def test_a_recording_measures_code_until_that_is_gone(make_repo):
    repo = all_aged(make_repo({".opencode/plugins/greet.js": "", "opencode.json": '{"model": "openai/gpt-5.5"}'}))
    project, opencode = project_in(repo), AGENTS["opencode"]
    declared = row(repo, "System prompt", "opencode")
    assert not report(repo, "opencode").complete
    loadout = project.loadout(opencode)
    parts = (Part("prompt", text=LONG), *(Part("tool", name, NEWS) for name in loadout.profile.tool_names))
    recorded = Witness("", loadout.model.name, time.time() - HOUR, None, parts, frozenset({"prompt", "tool"}))
    keep_recording("opencode", repo, recorded, loadout.model)
    assert (row(repo, "System prompt", "opencode"), report(repo, "opencode").complete) == (count_for_codex(LONG), True)
    (repo / ".opencode/plugins/greet.js").rename(repo / ".opencode/plugins/other.js")
    assert (row(repo, "System prompt", "opencode"), report(repo, "opencode").complete) == (declared, False)


def test_a_witness_follows_its_file(make_repo):
    repo = make_repo({})
    path = save_claude(repo, own_parts(repo), then=[answered(input_tokens=9), *own_parts(repo)[1:]])
    first = saved_witness(project_in(repo), CLAUDE)
    with path.open("a") as file:
        file.write(json.dumps(answered(input_tokens=99)) + "\n")
    assert saved_witness(project_in(repo), CLAUDE) is first
    save_claude(repo, [*hook_ran("sh log.sh", LONG), *own_parts(repo)])
    assert saved_witness(project_in(repo), CLAUDE).reported == 30_000
    path.unlink()
    assert saved_witness(project_in(repo), CLAUDE) is None


def test_rollouts_of_other_folders_are_opened_once_even_by_another_process(make_repo):
    repo = make_repo({})
    save_codex(repo, name="0", day="2026/12/31")
    for number in range(1, 60):
        save_codex(repo, name=str(number), day=f"2027/01/{number % 9 + 10}", started_in="/elsewhere")
    all_aged(repo)
    code = (
        "import sys, pathlib; from tests.usage.test_witness import *; opened = set()\n"
        "sys.addaudithook(lambda event, args: event == 'open' and 'rollout-' in str(args[0]) and opened.add(args[0]))\n"
        f"print(saved_witness(project_in(pathlib.Path({str(repo)!r})), CODEX).path.name, len(opened))"
    )
    runs = [subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout for _ in range(2)]
    assert runs == ["rollout-0.jsonl 60\n", "rollout-0.jsonl 1\n"]


def test_with_no_conversation_no_reader_is_imported(make_repo):
    code = (
        "import sys, pathlib; from tests.support.core import project_in\n"
        "from lsp_server.api.loadouts import whole_loadout\n"
        f"project = project_in(pathlib.Path({str(make_repo({SETTINGS: hooks('true')}))!r}))\n"
        "[whole_loadout(project, agent) for agent in project.agents]; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "api.loadouts" in loaded and "first_request" not in loaded and "witnessed" not in loaded


@given(st.lists(st.text("ab\n", max_size=4), max_size=5), st.text("ab\n-", max_size=30))
def test_every_character_is_in_one_part(texts, whole):
    parts = with_heading("skill", whole, (Part("skill", "name", text) for text in texts))
    assert sorted("".join(part.wrapper + part.text for part in parts)) == sorted(whole)


ODD = st.sampled_from([None, 7, 1e99, True, "", "x", "\ud800", "9999-12-31T23:59:59-23:00", [], [7], [None], {}, [{}]])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(data=st.data())
def test_a_field_of_any_type_breaks_no_report(data, make_repo):
    files = {SETTINGS: hooks("a", "b"), ".codex/hooks.json": hooks("a"), ".mcp.json": servers(db="db")}
    repo, agent = make_repo(files), data.draw(st.sampled_from(["claude", "codex"]))
    rows = [*hook_ran("a", "one"), *hook_added("b", "two"), *servers_connected(db="Ask."), *STYLE]
    rows.append(attached("prompt_snapshot", systemPrompt=["a", "b"], tools=[{"name": "Bash", "schema": {}}]))
    rows.append(attached("skill_listing", "- run: it", content="- run: it", names=["run"]))
    rows.append(attached("agent_listing_delta", "\n- x", addedTypes=["x"], addedLines=["- x"], builtInTypes=["x"]))
    path = save_claude(repo, rows) if agent == "claude" else save_codex(repo, [codex_hook("one")])
    records = owner = [json.loads(line) for line in path.read_text().splitlines()]
    while True:
        key = data.draw(st.sampled_from(list(owner) if isinstance(owner, dict) else range(len(owner))))
        if not (isinstance(owner[key], dict | list) and owner[key] and data.draw(st.integers(0, 5))):
            break
        owner = owner[key]
    owner[key] = data.draw(ODD)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert report(repo, agent).total > 0
    assert report(repo, agent, session_id=str(path)).total > 0
