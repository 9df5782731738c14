import json
from pathlib import Path

import pytest

from lsp_server.agents.registry import AGENTS
from lsp_server.cli.main import run_command
from tests.support.driver import CASE_COUNTS, expand, lay_out, move_home, posix_only

SUITES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).parents[1].glob("conformance/*.json"))
}
MARKS = {
    "claude/other-file-names-ignored": CASE_COUNTS,
    "codex/lower-case-name": CASE_COUNTS,
    "gemini/extension-switched-off": posix_only("its rule is a path with no drive"),
}
NAMED = {f"{name}/{case['name']}": (suite, case) for name, suite in SUITES.items() for case in suite["cases"]}
CASES = [pytest.param(*pair, id=name, marks=MARKS.get(name, ())) for name, pair in NAMED.items()]


def test_every_agent_has_cases():
    assert {suite["agent"] for suite in SUITES.values()} == set(AGENTS)


@pytest.mark.parametrize(("suite", "case"), CASES)
def test_case(suite, case, tmp_path, monkeypatch, capsys):
    lay_out(tmp_path, case["files"], case.get("symlinks"))
    (tmp_path / case["cwd"]).mkdir(parents=True, exist_ok=True)
    move_home(monkeypatch, tmp_path / "home")
    for name, value in case.get("env", {}).items():
        monkeypatch.setenv(name, expand(value, tmp_path))
    model = case.get("model", suite.get("model"))

    def tare(command, *more):
        words = [command, tmp_path / case["cwd"], "--agent", suite["agent"], *more]
        if model:
            words += ["--model", model]
        assert run_command(list(map(str, words))) == 0
        return capsys.readouterr().out

    def real(name):
        return (tmp_path / expand(name, tmp_path)).resolve()

    def check(*more, suffixes):
        sources = [s for s in json.loads(tare("context", "--format", "json", *more))["sources"] if s["path"]]
        for state in ("loaded", "listed"):
            wanted = {real(name) for suffix in suffixes for name in case.get(state + suffix, [])}
            assert {Path(s["path"]).resolve() for s in sources if s["state"] == state} == wanted, state
        return sources

    sources = check(suffixes=[""])
    for name, copies in case.get("copies", {}).items():
        assert (
            sum(s["copies"] for s in sources if s["state"] == "loaded" and Path(s["path"]).resolve() == real(name))
            == copies
        )
    if "read" in case:
        check("--read", real(case["read"]), suffixes=["", "_after_read"])
    shown = tare("show")
    assert [text for text in case.get("present_text", []) if text not in shown] == []
    assert [text for text in case.get("absent_text", []) if text in shown] == []
