"""The bill on lenses, in hovers, and as a card."""

import json

import pytest

from lsp_server.bill.wording import dollars
from tests.bill.history import Talk
from tests.support.chat import ChatEditor, rows_of
from tests.support.core import prose, skill
from tests.support.driver import Editor

HOOKS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh brief.sh"}]}]}}


@pytest.fixture
def repo(make_repo, home):
    repo = make_repo(
        {
            "CLAUDE.md": prose(300),
            ".claude/settings.json": json.dumps(HOOKS),
            ".claude/skills/ship/SKILL.md": skill("ship"),
            ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
            "lsp_server/__main__.py": "open('ran', 'w')",
        }
    )
    talk = Talk(repo).attach("hook_success", hookEvent="SessionStart", command="sh brief.sh", content=prose(200))
    talk.say().attach("deferred_tools_delta", "\nmcp__db__get", addedNames=["mcp__db__get"])
    talk.attach("skill_listing", content="- ship: Use to cut a release.", names=["ship"])
    talk.call("mcp__db__get", "3 rows", plain=30_000).reply(30_100).save(home)
    return repo


def test_lenses_come_first_and_get_their_history_with_a_refresh(repo, home):
    with Editor(repo, home) as editor:
        rows = {row["name"]: row for row in editor.request("tare/bill", {})["rows"]}
        for name, row in ((".mcp.json", "mcp:db"), (".claude/settings.json", "hook:SessionStart:brief.sh")):
            editor.open(path := repo / name)
            titles = editor.lenses(path)
            assert name != ".mcp.json" or "30 days" not in str(titles)
            while "30 days" not in str(titles):
                editor.receive()
                titles = editor.lenses(path)
            assert f"{dollars(rows[row]['cost'])} and 1 use in 30 days" in str(titles)
    assert not (repo / "ran").exists()


def test_a_files_hover_and_breakdown_give_its_cost_per_month(repo, home):
    with Editor(repo, home) as editor:
        (row,) = (row for row in editor.request("tare/bill", {})["rows"] if row["name"] == "file:CLAUDE.md")
        editor.open(path := repo / "CLAUDE.md")
        hovers = (editor.at("hover", path, 0)["contents"]["value"] for _ in range(10))
        words = f"**Cost per month:** {dollars(row['cost'])} in Claude Code"
        assert any(words in hover for hover in hovers)
        assert words in editor.request("tare/breakdown", {"uri": path.as_uri()})["markdown"]


def test_the_cost_per_month_follows_a_conversation_that_comes_later(repo, home):
    def shown_and_billed():
        (row,) = (row for row in editor.request("tare/bill", {})["rows"] if row["name"] == "file:CLAUDE.md")
        breakdowns = (editor.request("tare/breakdown", {"uri": (repo / "CLAUDE.md").as_uri()}) for _ in range(10))
        assert any(f"month:** {dollars(row['cost'])} in" in each["markdown"] for each in breakdowns)
        return dollars(row["cost"])

    with Editor(repo, home) as editor:
        before, talk = shown_and_billed(), Talk(repo)
        for _ in range(20):
            talk.say().reply(30_000)
        talk.save(home, "two")
        assert shown_and_billed() != before


def test_the_cards_switches_update_it_and_the_meter_in_place(repo, home):
    settings = repo / ".claude/settings.local.json"
    with ChatEditor(repo, home) as editor:
        for command in ("/bill --since 7d", "/unused"):
            card = editor.card(command)
            rows, before = rows_of(card), editor.state["meter"]["total"]
            off = editor.press(card, "Switch off", "skill:ship")
            assert '"ship": "off"' in settings.read_text()
            assert editor.state["meter"]["total"] < before
            assert rows_of(off)["skill:ship"]["dimmed"] and "Switch off skill:ship" not in rows_of(off)
            assert rows_of(editor.press(off, "Switch on", "skill:ship")) == rows
            assert editor.state["meter"]["total"] == before
            assert "tare " not in card["text"]
        assert len(editor.drawn(kind="command")) == 2


def test_the_card_has_a_bar_for_each_source_and_a_plot_by_day(repo, home):
    with ChatEditor(repo, home) as editor:
        card = editor.card("/bill")
    assert 0 < rows_of(card)["skill:ship"]["share"] < rows_of(card)["file:CLAUDE.md"]["share"] < 1
    [plot] = (section for section in card["card"]["sections"] if section["layout"] == "plot")
    assert max(day["share"] for day in plot["rows"]) == 1
