"""`tare` with no command."""

import json
import re
import shutil
from pathlib import Path

from tests.support.core import skill
from tests.support.driver import tare


def test_the_last_line_leads_to_the_other_problems_even_of_the_home_folder(make_repo, home):
    imports = "".join(f"See @docs/gone{number}.md\n\n" for number in range(8))
    repo = make_repo({"CLAUDE.md": "Be brief.\n", "~/.claude/CLAUDE.md": imports})
    assert "2 more problems: add --all" in tare(repo, home=home).stdout
    shown = tare(repo, "--all", home=home).stdout
    assert (shown.count("import-not-loaded"), "more problem" in shown) == (8, False)


def test_a_column_shows_its_known_part_as_a_floor(make_repo, home):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "sh brief.sh"}]}]}
    repo = make_repo({".claude/settings.json": json.dumps({"hooks": hooks}), ".cursor/rules/a.mdc": "Be brief.\n"})
    shown = tare(repo, home=home).stdout
    assert re.search(r"Claude Code .* ≥ [\d.]+k +≥ [\d.]+k", shown)
    assert re.search(r"Cursor .* \? +≥ \d", shown)


def test_the_example_of_the_demo_has_a_cut_and_a_plan_that_ends_it(make_repo, home):
    repo = shutil.copytree(Path(__file__).parents[2] / "examples/shop", make_repo({}), dirs_exist_ok=True)
    assert "truncated" in tare(repo, home=home).stdout
    assert tare("fix", repo, "--fit", "--write", home=home).returncode == 0
    assert "truncated" not in tare(repo, home=home).stdout


def test_a_share_of_the_window_is_a_floor_where_its_total_is(make_repo, home):
    repo = make_repo({"AGENTS.md": "Be brief. " * 200, "tare.toml": 'agents = ["codex", "cursor", "kiro"]'})
    shown = tare(repo, home=home).stdout
    rows = re.findall(r"^  (Codex|Cursor|Kiro)  .*?(≥ )?[\d.]+%", shown, re.MULTILINE)
    assert rows == [("Codex", ""), ("Cursor", "≥ "), ("Kiro", "≥ ")]
    assert "≥ Cursor, Kiro: without its system prompt" in shown


def test_a_path_stays_on_one_line(make_repo, home):
    path = ".github/skills/prepare-a-minor-release/SKILL.md"
    repo = make_repo({path: skill("prepare-a-minor-release")})
    assert path in tare(repo, home=home, env={"COLUMNS": "80"}).stdout
