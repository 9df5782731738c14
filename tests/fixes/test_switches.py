import json
import os
import random
import subprocess

import pytest

from lsp_server.api.switch import SwitchParams, switch
from lsp_server.base.errors import TareError
from lsp_server.fixes.switches import switchboard
from tests.support.core import project_in, skill
from tests.support.driver import OWN_GIT, tare
from tests.support.switchable import contents, switchable_files

LOCAL = ".claude/settings.local.json"
SKILL = {".claude/skills/ship/SKILL.md": skill("ship", "Ships a release. " * 9)}
SERVERS = json.dumps({"mcpServers": {"db": {"command": "db"}}})


def off(repo, name, agent="claude", **options):
    return switch(project_in(repo, agent), SwitchParams(name, **{"write": True, **options}))


def on(repo, name, agent="claude", **options):
    return off(repo, name, agent, on=True, **options)


def board_of(repo, agent):
    project = project_in(repo, agent)
    return switchboard(project, project.agents[0])


def git(repo, *words):
    return subprocess.check_output(["git", *words], cwd=repo, text=True)


def test_the_command_shows_then_writes_then_takes_back(make_repo, home):
    repo = make_repo(SKILL)
    before = contents(repo)

    def total():
        return json.loads(tare("context", repo, "--format", "json", home=home).stdout)["total"]

    whole, shown = total(), tare("off", "ship", repo, home=home)
    assert contents(repo) == before
    assert '+    "ship": "off"' in shown.stdout
    assert tare("off", "skill:ship", repo, "--write", home=home).returncode == 0
    assert f"saves {whole - total()} tokens per request" in shown.stdout
    assert "settings" not in git(repo, "status", "--short", "--untracked-files=all")
    assert tare("on", "ship", repo, "--write", home=home).returncode == 0
    assert contents(repo) == before


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_switches_are_taken_back_exactly_in_any_order(agent, make_repo, tmp_path):
    repo, dice = make_repo(switchable_files(agent, tmp_path)), random.Random(agent)
    before, board = contents(repo), board_of(repo, agent)
    own = [item for item in board.items.values() if item.is_on and (item.id.kind == "plugin" or not item.plugin)]
    cases = [(item, dice.choice(board.reaches(item))) for item in own if board.reaches(item)]
    cases = [case for case in cases if case[0].scope != "builtin"] + dice.sample(cases, 3)
    done = [(item, reach) for item, reach in dict(cases).items() if off(repo, str(item.id), agent, reach=reach).written]
    assert len(done) >= 4
    assert not any(board_of(repo, agent).is_on(item) for item, _ in done)
    for item, reach in dice.sample(done, len(done)):
        assert on(repo, str(item.id), agent, reach=reach).written
    assert contents(repo) == before


@pytest.mark.parametrize(
    ("agent", "file", "reach"),
    [
        ("qoder", ".qoder/settings.local.json", "private"),
        ("kiro", ".kiro/settings/mcp.json", "shared"),
        ("cline", "~/.cline/mcp.json", "everywhere"),
        ("windsurf", "~/.codeium/windsurf/mcp_config.json", "everywhere"),
        ("verboo", ".mcp.json", "private"),
    ],
)
def test_a_server_of_an_agent_that_cannot_be_run(agent, file, reach, make_repo):
    repo = make_repo({file: SERVERS})
    before = contents(repo)
    report = off(repo, "db", agent, reach=reach)
    assert (report.written, report.tokens, report.complete) == (True, None, False)
    assert "unknown" in report.title
    assert [server.enabled for server in board_of(repo, agent).loadout.mcp.servers] == [False]
    on(repo, "db", agent, reach=reach)
    assert contents(repo) == before


def test_the_file_keeps_its_form_mode_and_link(make_repo, home):
    text = '\ufeff{\r\n\t"permissions": { "deny": [ ] },\r\n\t"model": "opus"\r\n}'
    repo = make_repo({**SKILL, "~/dotfiles/claude.json": text}, {"~/.claude/settings.json": "../dotfiles/claude.json"})
    (target := home / "dotfiles/claude.json").chmod(0o640)
    before = contents(repo)
    off(repo, "tool:Workflow", reach="everywhere")
    assert target.read_bytes().startswith(b'\xef\xbb\xbf{\r\n\t"permissions": { "deny": [\r\n\t\t"Workflow"\r\n')
    assert ((home / ".claude/settings.json").is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)
    on(repo, "tool:Workflow", reach="everywhere")
    assert contents(repo) == before


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file away")
def test_the_file_keeps_its_owner(make_repo):
    repo = make_repo({**SKILL, LOCAL: "{}"})
    os.chown(repo / LOCAL, 1234, 1234)
    off(repo, "ship")
    assert (repo / LOCAL).stat().st_uid == 1234


def test_what_the_agent_saved_meanwhile_stays_and_stays_out_of_git(make_repo):
    repo = make_repo(SKILL)
    off(repo, "ship")
    allowed = {"permissions": {"allow": ["Bash(ls)"]}}
    (repo / LOCAL).write_text(json.dumps(json.loads((repo / LOCAL).read_text()) | allowed))
    on(repo, "ship")
    assert json.loads((repo / LOCAL).read_text()) == allowed
    assert git(repo, "check-ignore", LOCAL)


@OWN_GIT
def test_a_linked_work_tree_keeps_its_own_file_out_of_git(make_repo, tmp_path):
    repo = make_repo(SKILL)
    git(repo, "add", ".")
    git(repo, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "Start")
    git(repo, "worktree", "add", "-q", tree := tmp_path / "tree")
    off(tree, "ship")
    assert ((tree / LOCAL).exists(), (repo / LOCAL).exists(), git(tree, "status", "--short")) == (True, False, "")


def test_on_overrules_another_layer_and_off_takes_that_back(make_repo):
    repo = make_repo({**SKILL, "~/.claude/settings.json": '{"skillOverrides": {"ship": "off"}}'})
    before = contents(repo)
    assert on(repo, "ship").tokens > 0
    assert json.loads((repo / LOCAL).read_text()) == {"skillOverrides": {"ship": "on"}}
    off(repo, "ship")
    assert contents(repo) == before


def test_on_says_which_file_switches_it_off(make_repo):
    repo = make_repo({".claude/settings.json": '{"permissions": {"deny": ["Workflow"]}}'})
    with pytest.raises(TareError, match=r"\.claude/settings\.json.*--shared"):
        on(repo, "tool:Workflow")
    assert on(repo, "tool:Workflow", reach="shared").written


def test_a_skill_whose_room_others_fill_says_why_it_saves_nothing(make_repo):
    files = {f".claude/skills/s{n}/SKILL.md": skill(f"s{n}", "9#7%" * 50) for n in range(200)}
    report = off(make_repo(files | {".claude/skills/a/SKILL.md": skill("a", "information " * 80)}), "skill:a")
    assert report.tokens < 0
    assert "other descriptions fill" in report.notes[0]


def test_doing_it_twice_changes_nothing(make_repo):
    repo = make_repo(SKILL)
    assert [act(repo, "ship").written for act in (on, off, off, on, on)] == [False, True, False, True, False]


@pytest.mark.parametrize(
    ("agent", "name", "words"),
    [
        ("claude", "skill:kit:lint", "no switch for a plugin's skill.*tare off plugin:kit"),
        ("claude", "hook:SessionStart", r"no switch.*take it out of \.claude/settings\.json"),
        ("claude", "hook:UserPromptSubmit", "tare off plugin:kit"),
        ("claude", "skill:shp", "Did you mean skill:ship"),
        ("codex", "mcp:tickets", "only for you in every project.*--everywhere"),
        ("codex", "agent:helper", "tool:spawn_agent"),
        ("gemini", "skill:ship", "--shared.*--everywhere"),
        ("copilot", "tool:bash", "--excluded-tools=bash"),
    ],
)
def test_without_a_private_switch_it_names_the_nearest(agent, name, words, make_repo, tmp_path):
    repo = make_repo(switchable_files(agent, tmp_path))
    before = contents(repo)
    with pytest.raises(TareError, match=words):
        off(repo, name, agent)
    assert contents(repo) == before


@pytest.mark.parametrize(
    ("files", "links", "words"),
    [
        ({LOCAL: '{"a": '}, {}, "not valid JSON"),
        ({LOCAL: b'{"a": "\xff"}'}, {}, "not UTF-8"),
        ({LOCAL: '{"skillOverrides": []}'}, {}, "does not hold keys"),
        ({LOCAL: '{"model": 3}'}, {}, "does not accept"),
        ({"~/other.json": "{}"}, {LOCAL: "../../home/other.json"}, "leads out of the project"),
        ({".claude/agents/ship.md": skill("ship")}, {}, "could be skill:ship or agent:ship"),
    ],
)
def test_a_refusal_writes_nothing(files, links, words, make_repo):
    repo = make_repo(SKILL | files, links)
    before = contents(repo)
    with pytest.raises(TareError, match=words):
        off(repo, "ship")
    assert contents(repo) == before


def test_a_tracked_file_is_not_private(make_repo):
    repo = make_repo({**SKILL, LOCAL: "{}"})
    git(repo, "add", ".")
    with pytest.raises(TareError, match="Git tracks"):
        off(repo, "ship")


def test_only_the_change_that_was_shown_is_written(make_repo):
    repo = make_repo(SKILL)
    shown = off(repo, "ship", write=False)
    (repo / LOCAL).write_text("{}")
    with pytest.raises(TareError, match="have changed"):
        off(repo, "ship", preview=shown.preview)


def test_a_file_that_changes_meanwhile_is_not_overwritten(make_repo):
    repo = make_repo({**SKILL, LOCAL: "{}"})
    project = project_in(repo, "claude")
    project.loadout(project.agents[0])
    (repo / LOCAL).write_text('{"model": "opus"}')
    with pytest.raises(TareError, match="changed while"):
        switch(project, SwitchParams("ship", write=True))


def test_a_plugin_with_an_unseen_hook_saves_at_least_the_rest(make_repo, tmp_path):
    report = off(make_repo(switchable_files("claude", tmp_path)), "kit@shop", write=False)
    assert (report.name, report.complete, "≥" in report.title) == ("plugin:kit", False, True)
    assert "UserPromptSubmit hook" in report.notes[0]
    assert "SessionStart" not in "".join(report.notes)


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("claude", LOCAL, '{"env": {"PLAIN": "hunter2"}}'),
        ("claude", LOCAL, '{\n"env": {\n"PLAIN": "hunter2\\u00e9"\n}\n}'),
        ("codex", ".codex/config.toml", '[mcp_servers.db]\ncommand = "db"\nargs = [\n"-p",\n\'hunter2\',\n]\n'),
        ("codex", ".codex/config.toml", '[mcp_servers.db]\ncommand = "db"\nenv.A = """\nhunter2\n"""\n'),
        ("codex", ".codex/config.toml", '[mcp_servers.db]\ncommand = "db"\n# password = "hunter2x9Qz"\n'),
    ],
)
def test_the_diff_shows_no_secret(agent, file, text, make_repo):
    repo = make_repo({file: text, ".mcp.json": SERVERS})
    diff = "".join(line for each in off(repo, "mcp:db", agent, write=False).files for line in each.diff)
    assert ("[secret]" in diff, "hunter2" in diff) == (True, False)
