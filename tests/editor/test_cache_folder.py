"""The cache folder may be shared, or take no file at all."""

import json
import subprocess

import pytest

from lsp_server.base.folders import cache_folder
from tests.support.core import prose
from tests.support.driver import TARE, Editor, environment, tare
from tests.support.mcp_server import entry


@pytest.fixture
def no_cache(home, monkeypatch):
    for name, value in environment(home).items():
        monkeypatch.setenv(name, value)
    cache_folder().parent.mkdir(parents=True, exist_ok=True)
    cache_folder().write_text("a file, not a folder")


@pytest.mark.parametrize("method", ["window/showDocument", "window/showMessage"])
def test_a_breakdown_is_a_file_or_else_a_message(make_repo, home, request, method):
    repo = make_repo({"AGENTS.md": prose(9)})
    if method == "window/showMessage":
        request.getfixturevalue("no_cache")
    with Editor(repo, home, capabilities={"window": {"showDocument": {"support": True}}}) as editor:
        editor.open(repo / "AGENTS.md")
        editor._send(
            id="shown", method="workspace/executeCommand", params=editor.lenses(repo / "AGENTS.md")[0]["command"]
        )
        while not (asked := editor.receive().get("method", "")).startswith("window/"):
            pass
    assert asked == method


def test_commands_that_share_it_at_once_say_what_one_says_alone(make_repo, home, tmp_path):
    repo = make_repo({f"{number}.md": prose(50 + number) for number in range(4)})
    names = sorted(path.name for path in repo.glob("*.md"))
    alone = [tare("count", name, cwd=repo, home=tmp_path / "other").stdout for name in names]
    for _ in ("empty", "filled"):
        options = {"cwd": repo, "env": environment(home), "stdout": subprocess.PIPE, "text": True}
        started = [subprocess.Popen([TARE, "count", name], **options) for name in names]
        assert [process.communicate()[0] for process in started] == alone
    assert len(set(alone)) == 4 and not list(home.rglob(".tare-*"))


def test_a_measurement_that_cannot_be_kept_fails_with_the_cause(make_repo, home, no_cache):
    repo = make_repo({".mcp.json": json.dumps({"mcpServers": {"kit": entry("plain")}})})
    done = tare("mcp", repo, "--yes", home=home)
    assert (done.returncode, "could not be saved in the cache folder" in done.stdout) == (1, True)
    assert tare("context", repo, home=home).returncode == 0
