"""A chat, a memory folder and a `config.json` as the first release wrote them."""

import json
from pathlib import Path

import pytest

from lsp_server.chat.store import project_folder
from tests.support.driver import move_home

RELEASED = Path(__file__).with_name("format-1")
HEADER = "---\nname: {0}\ndescription: HEADER-{0}\n---\nBody\n"
FILES = {
    "CLAUDE.md": "ROOT-RULE\n",
    "tare.toml": 'agents = ["codex", "claude"]\n',
    ".claude/skills/ship/SKILL.md": HEADER.format("ship"),
    ".claude/skills/lint/SKILL.md": HEADER.format("lint"),
    ".claude/agents/critic.md": HEADER.format("critic"),
    ".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-server"}}}',
    "~/allowed.md": "ALLOWED-WORDS\n",
    "~/refused.md": "REFUSED-WORDS\n",
}
LINKS = {"CLAUDE.local.md": "../home/allowed.md", ".claude/CLAUDE.md": "../../home/refused.md"}


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES, LINKS)


@pytest.fixture
def chat_file(repo, home, model, monkeypatch):
    move_home(monkeypatch, home)
    folder = project_folder(repo)
    places = {"{{root}}": str(repo.parent), "{{project}}": folder.name, "{{host}}": model.url.split("/")[2]}
    for path in filter(Path.is_file, RELEASED.rglob("*")):
        text = path.read_text("utf-8")
        for mark, place in places.items():
            text = text.replace(mark, place)
        (copy := folder / path.relative_to(RELEASED)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, "utf-8")
    return folder / "chats/released.jsonl"


def holds(new, old):
    """Whether `new` has all that `old` had."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_it_opens_whole_and_is_not_changed_by_that(repo, chat_file, start):
    before = chat_file.read_bytes()
    records = map(json.loads, before.splitlines())
    written = {record["entry"]["id"]: record["entry"] for record in records if record.get("type") == "entry"}
    entries = start(repo).resume("released")["entries"]
    assert [entry["id"] for entry in entries] == list(written)
    # The one entry that differs offered to undo a /clear, and that was done.
    assert [entry["actions"] for entry in entries if not holds(entry, written[entry["id"]])] == [[]]
    reports = [entry["card"]["report"] for entry in entries if entry["card"] and entry["card"]["report"]]
    assert [report["complete"] for report in reports] == [True, False, False]
    assert {"system-prompt", "memory-files", "skills", "messages"} < {row["id"] for row in reports[0]["categories"]}
    assert chat_file.read_bytes() == before


def test_two_windows_carry_it_on_with_every_choice(repo, chat_file, start, model):
    first, second, before = start(repo), start(repo), chat_file.read_bytes()
    first.resume("released")
    second.resume("released")
    first.say("One")
    assert model.requests[-1]["model"] == "gpt-4o"
    assert first.state["meter"]["compactAt"] is None
    for kept in ("ROOT-RULE", "ALLOWED-WORDS", "HEADER-lint", "Likes TABS", "Ships on FRIDAYS", "Hand-over note"):
        assert kept in model.sent
    assert not [word for word in ("REFUSED-WORDS", "HEADER-ship", "HEADER-critic") if word in model.sent]
    assert not first.questions

    first.say("/skills on ship")
    with chat_file.open("a") as file:  # as a window does that still runs the first release
        file.write('{"type": "choice", "name": "off Skills: lint", "value": true}\n')
    second.say("/undo")
    second.say("Two")
    assert "HEADER-ship" in model.sent
    assert "HEADER-lint" not in model.sent
    assert model.results == ["héllo", "Saved in releases.md."]
    asked = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "user"]
    assert asked == ["What is in a.txt?", "We ship on Fridays", "And now?", "One", "Two"]
    assert chat_file.read_bytes().startswith(before.replace(b'"format": 1', b'"format": 2', 1))
    assert '"item": "skill:ship"' in chat_file.read_text()
    assert start(repo).resume("released")["entries"] == list(second.entries.values())


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_model_that_is_connected_later_wins_over_its_choice(repo, chat_file, start, model, is_restarted):
    editor = start(repo)
    assert editor.resume("released")["state"]["model"] == "gpt-4o"
    if is_restarted:
        editor.say("Before")
        editor = start(repo, {"model": "gpt-4.1"})
        editor.resume("released")
    else:
        editor.notify(
            "workspace/didChangeConfiguration", {"settings": {"tare": {"chat": model.settings(model="gpt-4.1")}}}
        )
    editor.say("After")
    assert model.requests[-1]["model"] == "gpt-4.1"
    assert start(repo).resume("released")["state"]["model"] == "gpt-5.5"


def test_a_model_that_was_connected_before_it_is_opened_wins_if_the_chat_shows_the_earlier_one(repo, chat_file, start):
    assert start(repo, {"model": "gpt-4.1"}).resume("released")["state"]["model"] == "gpt-4.1"


@pytest.mark.parametrize("is_restarted", [False, True])
@pytest.mark.parametrize(("change", "used"), [({"model": "gpt-4.1"}, "gpt-4.1"), ({"window": 90_000}, "gpt-4o")])
def test_connecting_another_model_wins_in_a_chat_that_is_opened_later(
    repo, chat_file, start, model, change, used, is_restarted
):
    lines = chat_file.read_text().splitlines(keepends=True)
    chat_file.write_text("".join(line for line in lines if "gpt-5.5" not in line))
    editor = start(repo)
    editor.notify("workspace/didChangeConfiguration", {"settings": {"tare": {"chat": model.settings(**change)}}})
    editor.request("tare/chat/list", {})
    editor = start(repo, change) if is_restarted else editor
    assert editor.resume("released")["state"]["model"] == used
