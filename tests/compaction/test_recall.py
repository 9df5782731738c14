"""`tare recall`, and the notes that point to it."""

import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.api.compact_for_hook import note_after_compaction
from lsp_server.base.errors import TareError
from lsp_server.compaction.recalling import recalled
from lsp_server.conversation.parsing import parse_messages
from tests.compaction.saved_files import SESSION, Claude, Codex
from tests.compaction.sessions import MODEL, call, noise, said, user
from tests.support.driver import tare

KEY = "sk-proj-" + "a1B2c3D4" * 4
FIRST = "Keep the orders in DuckDB and never touch the billing tables."
OUTPUT = f"ledger port: 6543\n\tretries:  7 🙂\nledger key: {KEY}"


@pytest.fixture(params=[Claude, Codex])
def chat(request, make_repo, home):
    chat = request.param(home, make_repo({"README.md": ""}))
    chat.say(FIRST)
    chat.call("Bash", {"command": "ledgerctl show"}, OUTPUT)
    chat.call("Write", {"file_path": f"{chat.repo}/src/store.py", "content": "ENGINE = 'duckdb'"}, "Saved.")
    chat.work()
    chat.compact("Some storage work was done.")
    chat.say("Now add the index.")
    chat.work(2)
    chat.save()
    return chat


def found(messages, query, budget=2000):
    return recalled(parse_messages(messages).messages, query, MODEL, budget)[0]


def test_what_the_agent_compacted_comes_back_word_for_word_and_masked(chat, home):
    done = tare("recall", "ledger port", home=home, cwd=chat.repo)
    assert (done.returncode, done.stderr) == (0, "")
    assert OUTPUT.replace(KEY, "[secret]") in done.stdout
    guess = tare("recall", KEY[8:20], "--session", SESSION[:8], home=home, cwd=chat.repo)
    assert guess.stdout.startswith("Nothing in") and guess.returncode == 0


def test_the_latest_conversations_note_has_the_earlier_work_and_a_recall_command_that_works_anywhere(chat, home):
    note = tare("compact", "-c", home=home, cwd=chat.repo).stdout
    assert all(words in note for words in (FIRST, "src/store.py", "Now add the index.", "Some storage work"))
    words = shlex.split(re.search(r"`tare (recall .*?)`", note)[1].replace("WORDS", "billing"))
    assert FIRST in tare(*words, home=home, cwd=home).stdout


@pytest.mark.parametrize("arguments", [(), ("-c", "chat.json")])
def test_compact_takes_exactly_one_conversation(home, arguments):
    done = tare("compact", *arguments, home=home)
    assert done.returncode == 2 and "Name one conversation" in done.stderr


@pytest.mark.parametrize("limit", [1500, 9999])
def test_the_note_for_a_hook_is_within_its_characters_and_does_not_repeat_the_summary(chat, limit):
    note = note_after_compaction(chat.path, limit, program="'/opt/my tools/tare'")
    assert limit * 0.8 < len(note.encode("utf-16-le")) / 2 <= limit
    assert FIRST in note and KEY not in note and "Some storage work" not in note
    assert "`'/opt/my tools/tare' recall " in note


def test_the_passage_with_more_of_the_query_comes_first_and_a_repeat_comes_once():
    twice = [m for _ in range(2) for m in call("bash", "The cache is warm.", command="status")]
    text = found(said("We dropped the cache because of stale prices.") + twice + noise(), "stale cache")
    assert text.startswith("The assistant, message 1 of 29:\n```\nWe dropped the cache because")
    assert text.count("is warm") <= 1


@pytest.mark.parametrize(
    ("query", "matches"),
    [("calculateTotal", True), ("calculateTax", False), ("calculations", True), ("支付接口", True), ("=>", True)],
)
def test_words_match_by_stem_and_names_whole(query, matches):
    assert bool(found(user("calculateTotal = () => 旧版支付接口"), query)) == matches


def test_an_earlier_recall_is_not_a_match():
    assert not found(call("Bash", "Nothing on zebras", command="tare recall zebras"), "zebras")


@given(
    st.lists(st.sampled_from(["some words ", "\n", "```", "字", "x" * 90]), max_size=30),
    st.integers(0, 80),
    st.integers(0, 80),
    st.integers(1, 900),
)
def test_a_passage_is_part_of_the_text_holds_the_match_and_fits(pieces, before, after, budget):
    text = "".join(pieces) * before + " needle " + "".join(pieces) * after
    try:
        page = found(call("bash", text, command="make"), "needle", budget)
    except TareError:
        assert budget < 200
        return
    passage = re.search(r"(?s)\n(`{3,})\n(.*)\n\1\n", page)[2]
    assert MODEL.count(page) <= budget
    assert "needle" in passage and passage in text
