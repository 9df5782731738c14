"""Slash commands and memory, through a real server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lsp_server.base.wording import short_number
from lsp_server.chat import memory
from lsp_server.chat.commands.registry import COMMANDS
from lsp_server.workspace.snapshot import Snapshot
from tests.support.driver import tare_json

SAVED = "~/.claude/projects/{{repo_slug}}/11111111-aaaa.jsonl"


def saved_line(number, role, text):
    record = {"type": role, "uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None}
    return json.dumps({**record, "sessionId": "11111111-aaaa", "message": {"role": role, "content": text}}) + "\n"


def test_every_command_answers_with_no_model(make_repo, start):
    repo = make_repo({"package.json": '{"name": "shop", "scripts": {"test": "jest"}}'})
    editor = start(repo, None)
    assert "/init" in [action["value"] for action in editor.resume()["starters"]]
    assert "Connect a Model" in editor.say("/usr/bin is full")
    for name in COMMANDS:
        assert editor.say(f"/{name}")
    assert len(editor.drawn(kind="error")) == len(["/off", "/on"])  # which need a name
    assert "`npm run test`" in (repo / "AGENTS.md").read_text()
    assert "never overwrites" in editor.say("/init")
    assert editor.report()["total"] == editor.request("tare/context", {})["total"]
    assert "Did you mean /context?" in editor.say("/contxt")
    for bad in ("/config agent x", "/skills off x", "/memory x", "/compact --x", "/context x", "/chats delete x"):
        editor.say(bad)
        assert list(editor.entries.values())[-1]["kind"] == "error"

    def complete(text):
        return [item["text"] for item in editor.request("tare/chat/complete", {"text": text})["items"]]

    assert complete("/co") == ["/context", "/compact", "/config", "/compare"]
    assert complete("/config agent co") == [f"/config agent {name}" for name in ("codex", "copilot", "copilot-vscode")]
    assert complete("hello") == []


def test_memory_creates_the_file_that_the_agent_loads_at_each_level(make_repo, home, start):
    repo = make_repo({"AGENTS.md": "Be brief.\n"})
    editor = start(repo, None, agents=["qoder", "claude"])
    rows = editor.rows("/memory")
    assert rows["AGENTS.md"]["figure"].endswith("tokens")
    assert rows["AGENTS.md"]["path"] == str(repo / "AGENTS.md")
    for name in ("~/.qoder/AGENTS.md", "AGENTS.local.md"):
        editor.say(rows[name]["actions"][0]["value"])
    assert (home / ".qoder/AGENTS.md").exists()
    assert (repo / "AGENTS.local.md").exists()
    assert editor.rows("/memory")["AGENTS.local.md"]["path"] == str(repo / "AGENTS.local.md")

    editor.say("/config agent claude")
    assert editor.state["agent"] == "claude"
    assert not editor.rows("/memory")["CLAUDE.local.md"]["actions"]  # it would hide AGENTS.md


def test_auto_memory_is_opt_in_shown_and_loaded_in_later_chats(make_repo, home, start, model):
    repo = make_repo({})
    note = {"topic": "../Style", "kind": "preference", "description": "Style", "text": "Likes TABS."}
    editor = start(repo)
    model.will_call(("remember", note))
    editor.say("I like tabs")
    assert not list(home.rglob("*.md"))

    editor.say("/config auto-memory on")
    model.will_call(("remember", note), ("remember", note | {"text": "Token ghp_" + "a1B2" * 9}))
    assert "Saved to memory, in style.md: Likes TABS." in editor.say("Remember it")
    assert sorted(path.name for path in home.rglob("*.md")) == ["MEMORY.md", "style.md"]

    later = start(repo)
    later.say("Hello")
    assert "Likes TABS." in model.sent
    assert "ghp_" not in model.sent
    later.say(later.rows("/memory manage")["style"]["actions"][1]["value"])
    later.say("Hello again")
    assert "TABS" not in model.sent


def test_a_topic_that_the_user_saved_in_another_form_is_read_or_says_why_not(tmp_path):
    path = memory.save(tmp_path, "style", "preference", "Style", "Likes tabs.")
    text = path.read_text("utf-8")
    path.write_text(text, "utf-16")
    assert "cannot be read: it is not UTF-8" in memory.read_topics(Snapshot.of_machine(), tmp_path)[0].line
    path.write_text(text, "utf-8", newline="\r")
    memory.save(tmp_path, "style", "preference", "Style", "And short names.")
    [topic] = memory.read_topics(Snapshot.of_machine(), tmp_path)
    assert (topic.kind, topic.text) == ("preference", "Likes tabs.\n\nAnd short names.")


def test_saves_at_the_same_time_all_stay_and_the_index_is_capped(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: memory.save(tmp_path, "one", "project", "", f"Fact {number}."), range(12)))
    [topic] = memory.read_topics(Snapshot.of_machine(), tmp_path)
    assert sorted(topic.text.split("\n\n")) == sorted(f"Fact {number}." for number in range(12))
    assert memory.index_text([topic] * 300, 10**6).endswith("(100 older topics are not listed.)\n")
    assert len(memory.index_text([topic] * 300, 1000)) < 1050


@pytest.mark.parametrize("start_of_file", ["", "\ufeff"])
def test_a_topic_that_the_user_edited_is_kept(tmp_path, start_of_file):
    path = memory.save(tmp_path, "one", "project", "", "Old.")
    path.write_bytes(f"{start_of_file}---\r\nformat: 1\r\nkind: feedback\r\n---\r\nMine.\r\n\r\nOld.\r\n".encode())
    memory.save(tmp_path, "one", "project", "", "New.", replaces="Old.")
    [topic] = memory.read_topics(Snapshot.of_machine(), tmp_path)
    assert (topic.kind, topic.text) == ("feedback", "Mine.\n\nNew.")


def test_a_saved_conversation_is_followed_handed_over_and_carried_on(make_repo, home, start, model):
    lines = [saved_line(0, "user", "Fix the CHECKOUT bug"), saved_line(1, "assistant", "Looking into it.")]
    editor = start(make_repo({SAVED: "".join(lines)}))
    follow, hand_over = (action["value"] for action in editor.rows("/sessions")["Fix the CHECKOUT bug"]["actions"][1:3])

    def live_messages():
        cards = (entry["card"] for entry in editor.entries.values() if entry["card"] and entry["card"]["live"])
        return [card["report"]["conversation"]["messages"] for card in cards]

    editor.say(follow)
    editor.until(lambda: live_messages() == [2])
    [path] = (home / ".claude").rglob("*.jsonl")
    with path.open("a") as file:
        file.write(saved_line(2, "user", "And the cart"))
    editor.until(lambda: live_messages() == [3])
    editor.say("/context --stop")
    assert live_messages() == []

    assert "Fix the CHECKOUT bug" in editor.say(hand_over)
    assert not model.headers
    editor.say(list(editor.entries.values())[-1]["actions"][1]["value"])
    editor.say("Carry on")
    assert "Fix the CHECKOUT bug" in model.sent


def test_the_meter_follows_an_edit(make_repo, start):
    repo = make_repo({"AGENTS.md": "Short.\n"})
    editor = start(repo)
    before = editor.resume()["state"]["meter"]["total"]
    editor.open(repo / "AGENTS.md")
    editor.change(repo / "AGENTS.md", "Longer words. " * 100, 2)
    assert editor.until(lambda: editor.state["meter"]["total"] > before + 200)


def test_compact_in_an_empty_chat_takes_a_file(make_repo, start):
    repo = make_repo({"old.json": '[{"role": "user", "content": "Raise the tax."}]'})
    reply = start(repo, None).say("/compact old.json")
    assert "Hand-over note" in reply and "Raise the tax." in reply


def test_a_plugins_mcp_server_is_listed_and_switched(make_repo, start):
    extension = {"name": "kit", "version": "1.0.0", "mcpServers": {"tickets": {"command": "tickets-server"}}}
    repo = make_repo({"~/.gemini/extensions/kit/gemini-extension.json": json.dumps(extension)})
    editor = start(repo, None, agents=["gemini"])
    [row] = editor.rows("/mcp").values()
    assert row["detail"] == "From the plugin kit: tickets-server"
    assert editor.state["meter"]["label"].startswith("≥")
    assert editor.rows(row["actions"][-1]["value"])[row["label"]]["figure"] == "off for this chat"
    assert not editor.state["meter"]["label"].startswith("≥")


def test_with_no_model_the_figures_are_those_of_the_command_line(make_repo, home, start):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hello"}]}]}
    files = {
        "CLAUDE.md": "Be brief.\n",
        "api/CLAUDE.md": "Nested.\n",
        ".claude/settings.json": json.dumps({"hooks": hooks}),
    }
    repo = make_repo(files)
    editor, expected = start(repo, None), tare_json("context", repo, home=home)
    opened = editor.resume()
    assert f"**≥ {short_number(expected['total'])} tokens**" in opened["welcome"]
    assert expected["headline"].endswith(opened["state"]["meter"]["label"])
    assert opened["state"]["meter"]["label"].startswith("≥")
    editor.say("/context")
    assert list(editor.entries.values())[-1]["card"]["report"] == expected
    assert not [
        name for command in ("/skills", "/agents", "/memory") for name in editor.rows(command) if "hook" in name
    ]
