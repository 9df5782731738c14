import json
import subprocess
from pathlib import Path

import pytest

from tests.support.driver import TARE, environment

ROOT = Path(__file__).parents[2]


@pytest.mark.real
def test_neovim_shows_costs_follows_typing_and_applies_a_refactoring(make_repo, home):
    repo = make_repo({"AGENTS.md": "# Café\nBe brief.\n"})
    command = [
        ROOT / ".tools/nvim/bin/nvim",
        "--clean",
        "--headless",
        "-n",
        "-l",
        Path(__file__).with_name("neovim.lua"),
    ]
    env = environment(home)
    env["PATH"] = f"{Path(TARE).parent}:{env['PATH']}"
    done = subprocess.run(
        [*command, ROOT / "docs/editors.md"], cwd=repo, env=env, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["lens"].startswith("Claude Code: ")
    assert seen["hint"]["position"] == {"line": 0, "character": len("# Café".encode())}
    assert seen["problem"] == [1, 12, 20]
    assert "Be brief." in (repo / ".agents/skills/cafe/SKILL.md").read_text("utf-8")
    assert "Be brief." not in (repo / "AGENTS.md").read_text("utf-8")
