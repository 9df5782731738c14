"""Stored chats: crashes, two windows, damage, and the first format."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.base.errors import TareError
from lsp_server.chat.chat_history import ChatHistory
from lsp_server.chat.store import Journal, list_chats, project_folder

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")


def said(model):
    return [message["content"] for message in model.requests[-1]["messages"][1:]]


def test_killing_the_server_in_mid_reply_loses_nothing(make_repo, home, start, model):
    repo = make_repo({})
    first = start(repo)
    model.steps.append({"text": "Half a reply", "then": "hang"})
    first.begin("Question")
    first.until(lambda: len(first.deltas) == 3)
    first.process.kill()
    first.process.wait()
    [stored] = home.rglob("*.jsonl")
    with stored.open("a") as file:
        file.write('{"type": "delta", "id": "torn')

    second = start(repo)
    assert [chat["title"] for chat in second.request("tare/chat/list", {})["chats"]] == ["Question"]
    entries = second.resume(first.session)["entries"]
    assert [(entry["text"], entry["status"]) for entry in entries[:2]] == [
        ("Question", "done"),
        ("Half a reply", "stopped"),
    ]
    second.say("Go on")
    assert said(model) == ["Question", "Half a reply", "Go on"]

    second.request("tare/chat/delete", {"sessionId": first.session})
    assert list(stored.parent.iterdir()) == []


def test_two_windows_take_turns_in_one_chat(make_repo, start, model):
    repo = make_repo({})
    first, second = start(repo), start(repo)
    model.steps += [{"text": "Slow", "then": "hang"}, "Quick"]
    first.begin("One")
    first.until(lambda: first.deltas)
    assert second.resume(first.session)["entries"][-1]["status"] == "running"
    second.begin("Two")
    second.until(lambda: second.drawn(kind="notice"))
    first.tell("tare/chat/stop")
    first.finish()
    assert second.finish() == "Quick"
    first.say("Three")
    assert said(model) == ["One", "Slow", "Two", "Quick", "Three"]
    assert [entry["text"] for entry in first.entries.values()] == ["One", "Slow", "Two", "Quick", "Three", "Done."]


def test_a_chat_goes_on_when_it_cannot_be_saved(make_repo, start, model):
    editor = start(make_repo({"~/.local/share": "a file, not a folder"}))
    first = editor.say("/context")
    assert "Context Usage" in first and "not being saved" in first
    assert "Auto-memory" in editor.say("/memory")
    cause = (
        "share cannot be used: file already exists." if os.name == "nt" else "projects cannot be used: not a directory."
    )
    assert editor.say("/memory add style Tabs").endswith(cause)
    editor.say("One")
    editor.say("Two")
    assert said(model) == ["One", "Done.", "Two"]
    assert ["not being saved" in entry["text"] for entry in editor.drawn(kind="error")] == [True, False]


def stored_copy(tmp_path):
    folder = project_folder(tmp_path) / "chats"
    folder.mkdir(parents=True)
    return Path(shutil.copy(FORMAT_1, folder / "first.jsonl"))


def test_format_1_opens_whole(tmp_path):
    stored_copy(tmp_path)
    history = ChatHistory()
    for record in Journal.find("first").read_new():
        history.apply(record)
    assert history.damaged == 0
    assert [chat.title for chat in list_chats(tmp_path)] == [history.title] == ["What is in a.txt?"]
    assert [(entry.kind, entry.status) for entry in history.entries.values()] == [
        ("user", "done"),
        ("assistant", "done"),
        ("tool", "done"),
        ("command", "done"),
        ("notice", "done"),
        ("assistant", "running"),
    ]
    assert history.entry("e7").text == "Half a reply"
    assert history.entries["e4"].text == "## Compacted"
    assert [message.text for message in history.messages] == ["A summary", "And now?"]
    assert (history.choices.agent, history.read, history.cached_tokens) == ("codex", [Path("/project/a.txt")], 300)
    history.apply({"type": "undo"})
    assert [message.role for message in history.messages] == ["user", "assistant", "tool", "user"]
    assert history.messages[1].calls[0].input == {"path": "a.txt"}
    assert history.messages[2].results[0].text == "héllo"


def test_a_later_format_is_refused_by_name(tmp_path):
    stored_copy(tmp_path).write_text(json.dumps({"format": 3, "folder": "/"}) + "\n")
    with pytest.raises(TareError, match="format 3"):
        Journal.find("first")


@given(st.data())
def test_a_damaged_record_harms_no_other(data):
    records = [json.loads(line) for line in FORMAT_1.read_bytes().splitlines()]
    damaged = data.draw(st.sampled_from(records[3:]))
    damaged[data.draw(st.sampled_from(sorted(damaged)))] = data.draw(st.sampled_from([None, 7, "x", [], [1], {}]))
    history = ChatHistory()
    for record in records:
        history.apply(record)
    assert history.title == "What is in a.txt?"
    assert all(isinstance(history.entry(entry_id).text, str) for entry_id in history.entries)
    assert all(isinstance(message.text, str) and isinstance(message.role, str) for message in history.messages)
