"""Whatever a settings file holds, Tare answers or refuses, and a switch changes only its own key."""

import contextlib
import json
import random
import tomllib
from pathlib import Path

import pytest
import tomlkit

from lsp_server.api.context import ContextParams, usage_report
from lsp_server.api.fix import FixParams, fix
from lsp_server.api.install import InstallParams, install
from lsp_server.api.settings_lenses import settings_lenses
from lsp_server.api.switch import SwitchParams, switch
from lsp_server.base import limits
from lsp_server.base.errors import TareError
from lsp_server.checks.run import find_problems
from lsp_server.workspace.config import parse_settings
from tests.support.core import places, project_in, prose, skill
from tests.support.switchable import contents, switchable_files

DEEP = "DEEP"
WRONG = [True, -1, 1.5, 10**400, "", "\ud800", "a\0b", "../" * 9, "a" * 5_000, [], [[]], [1], {}, {"a": {}}, DEEP]
TARE_TOML = 'ignore = ["shadowed"]\nexclude = ["x"]\n[budget]\nclaude = 1\n[thresholds]\nmemory-percent = 1\n'
USERS = "~/.claude/settings.json"


def holders(value):
    """Each container with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from holders(value[key])


def spoilt(dice, path):
    text = path.read_text("utf-8")
    if dice.random() < 0.1:
        return text[: dice.randrange(len(text))]
    data = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    (holder, key), wrong = dice.choice(list(holders(data))), dice.choice(WRONG)
    if isinstance(holder, dict) and isinstance(wrong, str) and dice.random() < 0.5:
        holder[wrong] = holder.pop(key)
    else:
        holder[key] = wrong
    text = tomlkit.dumps(data) if path.suffix == ".toml" else json.dumps(data, indent=1)
    depth = dice.choice([90, 400, 5_000])
    return text.replace(f'"{DEEP}"', "[" * depth + "]" * depth)


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_a_wrong_value_anywhere_is_answered_or_refused(make_repo, home, tmp_path, agent):
    repo, dice = make_repo(switchable_files(agent, tmp_path) | {"tare.toml": TARE_TOML}), random.Random(agent)
    files = sorted(path for path in tmp_path.rglob("*") if path.suffix in (".json", ".toml"))
    for path in dice.choices(files, k=25):
        sound = path.read_bytes()
        path.write_text(spoilt(dice, path), "utf-8", "backslashreplace")
        project, before = project_in(repo, agent), contents(repo)
        assert usage_report(project, ContextParams()).total >= 0
        json.dumps([problem.message for problem in find_problems(project)], ensure_ascii=False).encode()
        settings_lenses(project, path)
        with contextlib.suppress(TareError):
            install(project, InstallParams(agent))
        with contextlib.suppress(TareError):
            params = {"name": "mcp:tickets", "reach": dice.choice(["shared", "everywhere"]), "write": True}
            if switch(project, SwitchParams(**params)).written:
                switch(project_in(repo, agent), SwitchParams(**params, on=True))
        assert contents(repo) == before
        path.write_bytes(sound)


@pytest.mark.parametrize(("name", "start", "end"), [("a.json", '{"a": ', "}"), ("a.toml", "a = ", "")])
@pytest.mark.parametrize("depth", [limits.SETTINGS_DEPTH - 1, limits.SETTINGS_DEPTH, 100_000])
def test_nesting_past_the_limit_is_refused_by_name(name, start, end, depth):
    fault = parse_settings(f"{start}{'[' * depth}{']' * depth}{end}", Path(name)).fault
    assert fault == ("" if depth < limits.SETTINGS_DEPTH else "it is nested deeper than Tare's limit of 100 levels")


def test_half_a_surrogate_pair_is_read_as_agents_send_it_and_stays_in_the_file(make_repo, home):
    text = r'{"note": ["\ud83d", "\ud83d\ude00", "\\ud83d", "\uDE00\ud83d\ud83d\ude00"]}'
    assert parse_settings(text, Path("a.json")).data == {"note": ["\ufffd", "😀", r"\ud83d", "\ufffd\ufffd😀"]}
    switch(project_in(make_repo({USERS: text}), "claude"), SwitchParams("tool:Edit", reach="everywhere", write=True))
    assert (home / USERS[2:]).read_text().startswith(text[:-1])


def test_a_number_that_only_python_reads_is_not_plain_json(make_repo):
    repo = make_repo({".claude/settings.json": '{\n"a": NaN\n}'})
    assert places(project_in(repo, "claude")) == [".claude/settings.json:2 unreadable"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tool:Edit", '{"permissions": {"deny": [' + '"Edit", "Read",\n' * 3_000 + '"Edit"]}}'),
        ("skill:ship", '{"skillOverrides": {' + '"ship": "off",\n' * 3_000 + '"ship": "off"}}'),
    ],
    ids=["entry", "key"],
)
def test_a_switch_that_is_written_many_times_is_taken_back_whole(make_repo, home, name, text):
    repo = make_repo({USERS: text, ".claude/skills/ship/SKILL.md": skill("ship")})
    assert switch(project_in(repo, "claude"), SwitchParams(name, on=True, reach="everywhere", write=True)).written
    after = (home / USERS[2:]).read_text() if (home / USERS[2:]).exists() else ""
    assert (name.partition(":")[2] in after, after.count("Read")) == (False, text.count("Read"))


def test_a_server_that_is_named_like_an_earlier_key_is_found_on_its_own_line(make_repo):
    servers = {"db": {"command": "db", "env": {}}, "other": {"command": "x"}, "env": {"command": "env"}}
    project = project_in(make_repo({".mcp.json": (text := json.dumps({"mcpServers": servers}))}), "claude")
    assert project.loadout(project.agents[0]).mcp.servers[-1].offset == text.rindex('env": {')


@pytest.mark.parametrize("text", ["[tool]\ntare.budget.claude = 1\n", '[tool."tare".budget]\nclaude = 1\n'])
def test_a_budget_in_pyproject_holds_however_its_table_is_spelt(make_repo, text):
    repo = make_repo({"pyproject.toml": text, "CLAUDE.md": "Keep every handler short.\n"})
    assert [place.split()[1] for place in places(project_in(repo, "claude"))] == ["over-budget"]


@pytest.mark.parametrize(
    "content", [b"[mcp_servers.db]\ncommand =", '[mcp_servers.db]\ncommand = "db"'.encode("utf-16")]
)
def test_a_name_that_is_not_found_may_be_in_a_broken_file(make_repo, content):
    with pytest.raises(TareError, match=r"may be in ~/.codex/config.toml, which cannot be read: it is not"):
        switch(project_in(make_repo({"~/.codex/config.toml": content}), "codex"), SwitchParams("mcp:db"))


def test_a_fix_names_the_file_that_it_cannot_read(make_repo):
    project = project_in(make_repo({"CLAUDE.md": "# Shop\n\n## Storage\n\nBy date.   \n".encode("utf-16")}), "claude")
    report = fix(project, FixParams())
    assert report.files == () and report.skipped[0].startswith("CLAUDE.md is left as it is: it is not UTF-8")
    with pytest.raises(TareError, match="not UTF-8"):
        fix(project, FixParams(move=("Storage",)))


@pytest.mark.parametrize("folder", [".claude/rules", ".claude/skills"])
def test_a_folder_that_is_not_searched_whole_is_reported(make_repo, monkeypatch, folder):
    repo = make_repo({f"{folder}/{number}/notes.txt": "" for number in range(8)})
    assert places(project_in(repo, "claude")) == []
    monkeypatch.setattr(limits, "LISTED_FOLDERS", 5)
    assert places(project_in(repo, "claude")) == [f"{folder}:1 unreadable"]


def test_settings_that_only_tare_cannot_read_are_not_said_to_be_ignored_by_the_agent(make_repo):
    repo = make_repo({".claude/settings.json": '{"model": "sonnet"}'.encode("utf-16")})
    (problem,) = find_problems(project_in(repo, "claude"))
    assert "not UTF-8" in problem.message and problem.message.endswith("neither count nor check what it sets.")


@pytest.mark.parametrize(
    ("content", "is_reported"),
    [
        ("[tool.tare.budget]\nclaude = 1\n".encode("utf-16"), True),
        ("[tool]\ntare.budget.claude = 1\n".encode("utf-16-be"), True),
        ('# Café\n[tool."tare".budget]\nclaude = 1\n'.encode("cp1252"), True),
        (b"[tool]\ntare.budget.claude = 1\nbroken\n", True),
        ("[tool.ruff]\nline-length = 120\n".encode("utf-16"), False),
        ('[project]\nname = "café"\n'.encode("cp1252"), False),
    ],
    ids=["utf-16", "no mark", "cp1252", "broken", "another's utf-16", "another's cp1252"],
)
def test_a_pyproject_that_cannot_be_read_is_an_error_if_it_may_hold_a_budget(make_repo, content, is_reported):
    repo = make_repo({"pyproject.toml": content, "CLAUDE.md": "Keep every handler short.\n"})
    found = [(problem.path.name, problem.code) for problem in find_problems(project_in(repo, "claude"))]
    assert found == [("pyproject.toml", "unreadable")] * is_reported


@pytest.mark.parametrize(
    ("agent", "name"),
    [("claude", USERS), ("claude", ".mcp.json"), ("copilot", ".claude/settings.json"), ("opencode", "opencode.json")],
)
def test_with_settings_that_only_tare_cannot_read_the_total_is_not_known(make_repo, agent, name):
    report = usage_report(project_in(make_repo({name: "{}".encode("utf-16")}), agent), ContextParams())
    assert not report.complete
    assert any(name.rpartition("/")[2] in each.what for each in report.missing)


def test_with_a_file_past_the_limit_the_total_is_not_known(make_repo):
    repo = make_repo({"CLAUDE.md": "a\n" * (limits.TEXT_LINES + 1)})
    report = usage_report(project_in(repo, "claude"), ContextParams())
    assert [each.what for each in report.missing] == ["what Tare cannot read of CLAUDE.md"]


def test_settings_that_only_tare_cannot_read_raise_no_warning_that_they_would_end(make_repo):
    settings = '{"claudeMdExcludes": ["**/CLAUDE.md"]}'
    repo = make_repo({"CLAUDE.md": prose(700), ".claude/settings.json": settings})
    assert places(project_in(repo, "claude")) == []
    make_repo({".claude/settings.json": settings.encode("utf-16")})
    assert places(project_in(repo, "claude")) == [".claude/settings.json:1 unreadable"]
