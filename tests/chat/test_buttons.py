"""A button belongs to its card."""

import json
import subprocess

import pytest

from tests.support.chat import rows_of
from tests.support.core import prose, skill

FILES = {
    "CLAUDE.md": "Keep prices in cents.\n",
    ".claude/skills/deploy/SKILL.md": skill("deploy"),
    ".claude/agents/review.md": skill("review"),
    ".claude/agents/review-deep.md": skill("review-deep"),
    ".mcp.json": json.dumps({"mcpServers": {"db-prod": {"command": "true"}, "db": {"command": "true"}}}),
}


def labels(entry):
    return [action["label"] for action in entry["actions"]]


def test_a_switch_updates_its_card_and_the_meter_and_adds_nothing(make_repo, start):
    editor = start(make_repo(FILES), None)
    for command, name in (("/skills", "deploy"), ("/agents", "review"), ("/mcp", "db")):
        card = editor.card(command)
        shown, meter = list(editor.entries), editor.state["meter"]
        off = editor.press(card, "Switch off", name)
        assert rows_of(off)[name]["dimmed"]
        assert command == "/mcp" or editor.state["meter"]["total"] < meter["total"]
        assert editor.press(off, "Switch on", name) == card
        assert (list(editor.entries), editor.state["meter"]) == (shown, meter)
    drawn = list(editor.entries.values())
    assert editor.resume(editor.session)["entries"] == drawn


def test_a_card_is_drawn_afresh_by_a_button_that_runs_another_command(make_repo, start):
    editor = start(make_repo(FILES))
    card = editor.press(editor.card("/memory"), "Turn on", "0 topics")
    assert card["card"]["title"] == "Memory of Claude Code"
    assert labels(rows_of(card)["0 topics"])[-1] == "Turn off"
    assert rows_of(editor.press(editor.card("/config"), "Turn off", "Auto-compact"))["Auto-compact"]["figure"] == "off"
    assert editor.state["meter"]["compactAt"] is None
    assert len(editor.drawn(kind="command")) == 2


def test_of_two_cards_of_one_thing_the_later_has_the_switches(make_repo, start):
    editor = start(make_repo(FILES), None)
    first, second = editor.card("/skills"), editor.card("/skills off deploy")
    assert labels(rows_of(editor.entries[first["id"]])["deploy"]) == []
    assert labels(rows_of(second)["deploy"]) == ["Switch on"]
    assert [entry["card"]["outdated"] for entry in editor.drawn(kind="command")] == [True, False]


def test_the_buttons_of_a_card_stay_with_its_agent(make_repo, start):
    editor = start(make_repo(FILES | {"CLAUDE.md": prose(3000), "AGENTS.md": "Use tabs.\n"}), None)
    skills = editor.card("/skills")
    editor.say("/config agent codex")
    assert labels(rows_of(editor.entries[skills["id"]])["deploy"]) == []
    card = editor.card("/context claude")
    assert editor.state["meter"]["subject"] == "Codex"
    buttons = [link["button"] for link in card["card"]["legend"]]
    buttons += [each for row in rows_of(card).values() for each in row["actions"] if "/memory" in each["value"]]
    titles = [editor.card(button["value"])["card"]["title"] for button in buttons]
    assert {"Skills of Claude Code", "Memory of Claude Code"} <= set(titles)
    assert all(title.endswith("of Claude Code") for title in titles)
    editor.press(skills, "Switch off", "deploy")
    assert "no longer applies" in editor.last["text"]
    assert "does not start from Claude Code" in editor.say("/skills --agent claude off deploy")


def test_the_legend_of_a_saved_conversation_leaves_this_chat_alone(make_repo, start):
    editor = start(make_repo({"old.json": '[{"role": "user", "content": "Raise the tax."}]'}), None)
    card = editor.card("/context old.json")
    [link] = (link for link in card["card"]["legend"] if link["categoryId"] == "messages")
    assert editor.card(link["button"]["value"])["card"]["title"] == "Hand-over note"
    editor.press(card, "Follow live")
    editor.until(lambda: editor.entries[card["id"]]["card"]["live"])
    assert editor.press(editor.entries[card["id"]], "Stop following") == card


def test_undo_is_on_the_entry_that_it_would_undo_and_on_no_other(make_repo, start, model):
    editor = start(make_repo({}))
    editor.say("The code word is ALPHA.")
    editor.say("/clear")
    cleared = editor.last
    for _ in range(4):
        model.steps.append(prose(100))
        editor.say("And?")
    compacted = editor.card("/compact")
    assert labels(editor.entries[cleared["id"]]) == []
    editor.press(cleared, "Undo")  # as a second window might still show it
    assert "no longer applies" in editor.last["text"]
    assert labels(editor.press(compacted, "Undo")) == []
    assert labels(editor.press(editor.entries[cleared["id"]], "Undo")) == []
    editor.say("Which word?")
    assert "ALPHA" in model.sent


def test_a_preview_cannot_be_applied_to_a_conversation_that_has_moved_on(make_repo, start, model):
    editor = start(make_repo({}))
    for _ in range(4):
        model.steps.append(prose(100))
        editor.say("And?")
    preview = editor.card("/compact --preview")
    assert labels(preview) == ["Compact"]
    editor.say("One more thing.")
    assert labels(editor.entries[preview["id"]]) == []


def test_a_plan_in_text_is_accepted_once_and_a_question_is_no_plan(make_repo, start, model):
    editor = start(make_repo({}))
    model.steps += ["Which file do you mean?\n1. a.py\n2. b.py", "1. Rename the module."]
    editor.say("/plan Tidy up.")
    assert labels(editor.last) == []
    editor.say("The first.")
    plan = editor.last
    assert labels(editor.press(plan, "Accept plan")) == []
    editor.press(plan, "Accept plan")
    assert editor.say("/plan accept") == "There is no plan to accept."
    assert not [entry for entry in editor.entries.values() if entry["actions"]]
    editor.say("/plan")
    assert editor.say("/plan accept") == "There is no plan to accept."
    assert len(model.requests) == 3


@pytest.mark.parametrize(("command", "told"), [("accept", "accepted the plan"), ("off", "did not accept")])
def test_the_plan_command_answers_a_plan_that_waits(make_repo, start, model, command, told):
    editor = start(make_repo({}), chatApprovals=True)
    model.will_call(("propose_plan", {"plan": "1. Rename the module."}))
    editor.begin("/plan Tidy up.")
    editor.until(lambda: editor.drawn(status="waiting"))
    editor.tell("tare/chat/send", text=f"/plan {command}")
    editor.finish()
    assert len(model.requests) == 2 and told in model.results[-1]
    assert not editor.state["planning"]


def test_a_deleted_chat_stays_deleted_in_every_window(make_repo, start, model):
    repo = make_repo({})
    first, second = start(repo), start(repo)
    first.say("The code word is ALPHA.")
    deleted = second.resume(first.session)["state"]["sessionId"]
    second.resume()
    assert rows_of(second.press(second.card("/chats"), "Delete", "The code word is ALPHA.")) == {}
    with pytest.raises(RuntimeError, match="There is no chat"):
        second.resume(deleted)
    first.say("The next word is BRAVO.")
    assert "ALPHA" not in model.sent and "ALPHA" not in json.dumps(first.entries)
    assert "was deleted" in first.drawn(kind="notice")[0]["text"]
    assert list(second.rows("/chats")) == ["The next word is BRAVO."]


def test_a_switch_that_reaches_beyond_the_project_asks_first(make_repo, home, start):
    settings = home / ".codex/config.toml"
    editor = start(make_repo({"~/.agents/skills/ship/SKILL.md": skill("ship")}), None, agents=["codex"])
    assert editor.say("/off ship") == "Nothing was changed."
    assert "enabled = false" in editor.questions[0] and not settings.exists()
    editor.agrees = True
    editor.say("/off ship")
    assert "enabled = false" in settings.read_text()


def test_the_switch_that_a_refusal_names_works_as_typed_and_asks_first(make_repo, start):
    repo = make_repo({**FILES, ".claude/settings.local.json": "{}"})
    subprocess.run(["git", "add", "."], cwd=repo, check=True)
    editor, command = start(repo, None), "/off skill:deploy --agent claude --shared"
    assert command in editor.say("/off deploy")
    assert editor.say(command) == "Nothing was changed."
    editor.agrees = True
    editor.say(command)
    assert "deploy" in (repo / ".claude/settings.json").read_text()
    editor.say("/on --shared deploy")
    assert not (repo / ".claude/settings.json").exists()


def test_fix_moves_the_section_that_is_named(make_repo, start):
    repo = make_repo({"CLAUDE.md": f"# Shop\n\nBe brief.\n\n## Our rules\n\n{prose(40)}"})
    editor = start(repo, None)
    editor.agrees = True
    editor.say('/fix --move "Our rules"')
    assert prose(40) not in (repo / "CLAUDE.md").read_text()
    assert [path.name for path in repo.rglob("*.md") if prose(40) in path.read_text()] == ["SKILL.md"]


def test_fix_moves_every_section_that_is_named(make_repo, start):
    repo = make_repo({"CLAUDE.md": f"# Shop\n\nBe brief.\n\n## Billing\n\n{prose(40)}\n## Storage\n\n{prose(30)}"})
    editor = start(repo, None)
    editor.agrees = True
    editor.say("/fix --move Billing --move Storage")
    assert sorted(path.parent.name for path in repo.rglob("SKILL.md")) == ["billing", "storage"]


def test_two_agents_are_refused_where_a_command_takes_one(make_repo, start):
    editor = start(make_repo(FILES), None)
    for command in ("/context", "/bill", "/fix", "/skills", "/off deploy"):
        assert "--agent takes one value" in editor.say(f"{command} --agent codex --agent claude")
    assert "--agent takes one value" in editor.say("/off --agent codex deploy --agent claude")
