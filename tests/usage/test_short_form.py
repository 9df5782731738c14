"""`tare context --format short`: small whatever it describes, and true to the whole report."""

import json
import random

import pytest

from lsp_server.tokens.models import find_model
from tests.support.driver import tare, tare_json
from tests.usage.records import call, claude_file, reply, result, user, write

READERS = ("gpt-5.5", "claude-haiku-4-5", "claude-opus-4-7")
ALPHABETS = {"latin": "abcdefghijklmnopqrstuvwxyz", "rare": "龘靐齉爨灪麤鱻𠮷𩸽🦩🧿"}


def short(*words, home):
    done = tare("context", *words, "--format", "short", home=home)
    assert done.returncode == 0, done.stderr
    assert max(find_model(reader).count(done.stdout) for reader in READERS) < 2000
    return json.loads(done.stdout)


def huge_project(make_repo, home, alphabet):
    dice = random.Random(1)

    def name():
        return "".join(dice.choices(alphabet, k=24))

    servers = {"mcpServers": {name(): {"command": "serve"} for _ in range(60)}}
    files = {"AGENTS.md": "Run the tests.\n" * 4000, "CLAUDE.md": "@AGENTS.md\n", ".mcp.json": json.dumps(servers)}
    for number in range(150):
        header = f"---\nname: s{number}\ndescription: {name()}\n---\n"
        files[f".claude/rules/{name()}.md"] = f"Rule {number}. " * (number + 1)
        files[f".claude/agents/{name()}.md"] = header
        files[f".{'claude' if number % 2 else 'agents'}/skills/{name()}/SKILL.md"] = header
    repo = make_repo(files)
    records = [user("r0", None, "Read everything.")]
    for step in range(1, 300):
        tool = "Read" if step % 2 else f"mcp__{name()}__{name()}"
        records.append(reply(f"a{step}", f"r{step - 1}", call(f"c{step}", tool, file_path=f"{name() * 9}.py")))
        records.append(result(f"r{step}", f"a{step}", f"c{step}", "x = 1\n" * step))
    write(claude_file(home, repo), records)
    return repo


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_a_huge_report_is_short_and_accounts_for_what_it_leaves_out(make_repo, home, alphabet):
    repo = huge_project(make_repo, home, ALPHABETS[alphabet])
    whole, shown = tare_json("context", repo, "-c", home=home), short(repo, "-c", home=home)
    assert find_model(READERS[0]).count(json.dumps(whole)) > 54_000
    for key in ("agent", "model", "window", "total", "complete", "accuracy", "headline"):
        assert shown[key] == whole[key]
    assert [entry["name"] for entry in shown["heaviest"][:2]] == ["Read", "AGENTS.md"]

    rest = shown["leftOut"]["heaviest"]
    sources = sum(source["tokens"] or 0 for source in whole["sources"])
    calls = sum(tool["callTokens"] + tool["resultTokens"] for tool in whole["conversation"]["tools"])
    assert sum(entry["tokens"] for entry in shown["heaviest"]) + rest["tokens"] == sources + calls
    assert rest["complete"] is False
    assert len(shown["missing"]) + shown["leftOut"]["missing"]["count"] == len(whole["missing"]) == 60
    for agent in ("codex", "copilot", "cursor"):
        assert short(repo, "--agent", agent, "--model", "🧿\x01" * 500, home=home)["agent"] == agent


def test_a_small_report_is_whole_with_its_cut_and_its_unknowns(make_repo, home):
    settings = 'project_doc_max_bytes = 30\n[mcp_servers.tickets]\ncommand = "serve"\n'
    repo = make_repo({"AGENTS.md": "Run the tests.\n" * 9, ".codex/config.toml": settings})
    shown = short(repo, "--agent", "codex", home=home)
    assert (shown["complete"], shown["leftOut"]) == (False, {})
    assert "≥" in shown["headline"]
    assert shown["categoryLabels"]["MCP tools"] == "unknown"
    assert {"kind": "mcp", "name": "tickets", "tokens": None} in shown["heaviest"]
    assert shown["missing"] == [{"what": "the MCP server tickets", "step": "run `tare mcp`"}]
    assert [(entry["name"], entry["cutAtLine"]) for entry in shown["notSent"]] == [("AGENTS.md", 3)]
