"""Whatever a saved conversation holds, each question gets an answer or a refusal, and no loss passes unsaid."""

import codecs
import contextlib
import json
import os
import random
import time

import pytest

from lsp_server.api.sessions import find_session
from lsp_server.api.verify import VerifyParams, verify_conversation
from lsp_server.base.errors import TareError
from lsp_server.bill import wording
from lsp_server.project.conversations import best_witness
from lsp_server.sessions import log
from lsp_server.sessions.reading import read_session
from tests.bill.history import Talk, bill_of, project_of
from tests.bill.more_agents import cline, copilot
from tests.stores.saved import IN_FILES, IN_LINES, claude, codex, gemini, questions, sessions_of
from tests.usage.records import in_words, reply, user, write

ODD = [
    *(None, True, -1, 0, 7, 10**30, 1.5, 1e300, float("nan"), [], [None], [[]], ["a"], {}, {"a": 1}, {"type": []}),
    *(
        "",
        "u1",
        "a1",
        "c1",
        "2",
        "\0",
        "\ud800",
        "\x1b[2J",
        "0001-01-01",
        "9999-12-31T23:59:59Z",
        "C:\\Users\\é",
        "../..",
    ),
    *("deep list", "deep object", "x" * 5000),
]


@pytest.fixture
def repo(make_repo):
    return make_repo({})


def places(value):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield value, key
        yield from places(child)


def spoilt(records, chance):
    """As lines. Values are replaced or lost, and records repeated or put out of order."""
    records = json.loads(json.dumps(records))
    for owner, key in chance.sample(list(places(records)), chance.randint(1, 4)):
        if isinstance(owner, dict) and chance.random() < 0.2:
            del owner[key]
        else:
            owner[key] = chance.choice(ODD)
    if chance.random() < 0.3:
        records.insert(chance.randrange(len(records)), chance.choice(records))
    depth = chance.choice([100, 300, 450, 900, 100_000])
    nested = {'"deep list"': "[" * depth + "]" * depth, '"deep object"': '{"a":' * depth + "1" + "}" * depth}
    lines = list(map(json.dumps, records))
    for name, text in nested.items():
        lines = [line.replace(name, text) for line in lines]
    return lines


def records_in(path):
    text = path.read_text()
    return list(map(json.loads, text.splitlines())) if path.suffix == ".jsonl" else [json.loads(text)]


@pytest.mark.parametrize("save", IN_FILES)
def test_every_question_gets_an_answer_or_a_refusal(save, repo, home):
    path, chance = save(repo, home), random.Random(1)
    records, answered = records_in(path), set()
    for _ in range(25):
        write(path, spoilt(records, chance))
        for name, ask in questions(repo, home, path).items():
            with contextlib.suppress(TareError):
                ask()
                answered.add(name)
    assert answered >= {"sessions", "context", "bill", "note", "messages", "recall", "resume", "hook"}


@pytest.mark.parametrize("save", IN_FILES)
def test_a_file_that_is_cut_or_overwritten_is_named(save, repo, home):
    path, chance = save(repo, home), random.Random(2)
    data, whole = path.read_bytes(), bill_of(repo, home)
    assert whole.complete and whole.requests
    in_mid_line = [place for place in range(1, len(data) - 40) if b"\n" not in data[place - 1 : place + 1]]
    chosen = sorted(chance.sample(in_mid_line, 15), reverse=True)
    overwritten = [data[:place] + bytes(40) + data[place + 40 :] for place in chosen]
    for number, damaged in enumerate([*overwritten, *(data[:place] for place in chosen)]):
        path.write_bytes(damaged)
        os.utime(path, (time.time() - number,) * 2)  # a coarse clock would give two of them one time
        found, listed = bill_of(repo, home), sessions_of(repo, home)
        assert found.input_tokens <= whole.input_tokens and not found.complete
        assert path.name in found.notes[0] and path.name in listed.notes[0]


@pytest.mark.parametrize("save", IN_FILES)
@pytest.mark.parametrize("data", [b"\xff\xfe{\x00}\x00", bytes(500), b"\x89PNG\r\n"], ids=["UTF-16", "zeros", "image"])
def test_one_broken_file_hides_no_other_and_is_named(save, data, repo, home):
    os.utime(Talk(repo).say().reply(plain=1000).save(home, "sound"), (2**30, 2**30))
    (broken := save(repo, home)).write_bytes(data)
    listed, found = sessions_of(repo, home), bill_of(repo, home, since="2000-01-01")
    assert ([each.session_id for each in listed.sessions], found.input_tokens) == (["sound"], 1000)
    assert str(broken) in listed.notes[0] and str(broken) in found.notes[0]
    assert wording.totals(found).startswith("≥ 1 request")
    (warning,) = find_session(project_of(repo, home), "latest").session.skipped
    assert warning.startswith("This may not be the latest") and str(broken) in warning


@pytest.mark.parametrize(("save", "name"), [(gemini, "../../../projects.json"), (cline, "one-1234.json")])
def test_a_damaged_record_of_where_conversations_belong_is_said(save, name, repo, home):
    (save(repo, home).parent / name).write_text('{"projects": ')
    assert len(sessions_of(repo, home).notes) == 1
    assert wording.headline(bill_of(repo, home)).startswith("No request could be counted")


def test_a_rollout_whose_first_line_is_damaged_is_still_found(repo, home):
    path = codex(repo, home)
    path.write_bytes(path.read_bytes()[9:])
    assert (len(sessions_of(repo, home).sessions), bill_of(repo, home).input_tokens) == (1, 17_000)


def test_a_file_in_which_nothing_was_said_is_no_fault(repo, home):
    write(claude(repo, home), [{"type": "summary", "summary": "Totals"}])
    assert (sessions_of(repo, home).notes, bill_of(repo, home).complete) == ((), True)


@pytest.mark.parametrize("count", [-5, 10**30, "many", [1], 0.5])
def test_a_wrong_count_is_unknown_and_not_0(count, repo, home):
    Talk(repo).say().reply(plain=1000).say().reply(plain=count, read=900).save(home)
    found = bill_of(repo, home)
    assert (found.requests, found.input_tokens, found.complete) == (1, 1000, False)
    assert found.notes[0].startswith("Left out 1 request")


@pytest.mark.parametrize("stamp", ["yesterday", "0001-01-01", "9999-12-31T23:59:59Z", 7, None])
def test_a_wrong_time_costs_no_request(stamp, repo, home):
    Talk(repo, timestamp=stamp).say().reply(plain=1000).save(home)
    assert bill_of(repo, home).input_tokens == 1000


@pytest.mark.parametrize("parent", ["b", "c", "d", "gone"])
def test_a_wrong_parent_loses_no_message(parent, tmp_path):
    records = [user("a", None, "1"), reply("b", parent, "2"), user("c", "b", "3"), reply("d", "c", "4")]
    session = read_session(write(tmp_path / "s.jsonl", records))
    assert [in_words(each) for each in session.messages(session.entries)] == ["1", "2", "3", "4"]


def test_an_enormous_line_is_one_line_of_the_bill(repo, home, monkeypatch):
    monkeypatch.setattr(log, "RECORD_BYTES", 1000)
    Talk(repo).say().reply(plain=1000).say("x" * 9000).reply(plain=4000).save(home)
    found = bill_of(repo, home)
    assert found.input_tokens == 5000 and found.notes[0].startswith("Skipped 1 damaged line")


def test_a_damaged_first_request_is_no_witness(repo, home):
    path, project = claude(repo, home), project_of(repo, home)
    assert best_witness(project, project.agent("claude"))
    path.write_bytes(path.read_bytes().replace(b'"Monday"', b'"Monday'))
    assert best_witness(project, project.agent("claude")) is None
    with pytest.raises(TareError, match="damaged line"):
        verify_conversation(project, VerifyParams("claude"))


@pytest.mark.parametrize("save", IN_FILES)
def test_a_mark_and_line_ends_change_no_answer(save, repo, home):
    path = save(repo, home)
    asked = [questions(repo, home, path)[name] for name in ("context", "bill", "note", "recall")]
    before = [ask() for ask in asked]
    for file in [*home.rglob("*.json"), *home.rglob("*.jsonl")]:
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert [ask() for ask in asked] == before


@pytest.mark.parametrize("save", [claude, codex, copilot])
def test_a_conversation_from_windows_is_billed_and_resumed_here(save, repo, home):
    path = save(repo, home)
    before = bill_of(repo, home, all=True).input_tokens
    path.write_text(path.read_text().replace(json.dumps(str(repo)), json.dumps("Q:\\Users\\José\\shop")))
    assert bill_of(repo, home, all=True).input_tokens == before
    assert json.loads(questions(repo, home, path)["resume"]().partition("\n")[0])["payload"]["cwd"] == str(repo)


@pytest.mark.parametrize("save", IN_LINES)
def test_reading_while_the_agent_appends_ends_as_one_reading_would(save, repo, home):
    path, chance = save(repo, home), random.Random(3)
    data, whole, entries = path.read_bytes(), bill_of(repo, home), read_session(path).entries
    ends = [*sorted(chance.sample(range(1, len(data)), 30)), len(data)]
    path.write_bytes(b"")
    for start, end in zip([0, *ends], ends, strict=False):
        with path.open("ab") as file:
            file.write(data[start:end])
        assert bill_of(repo, home).input_tokens <= whole.input_tokens
        sessions_of(repo, home)
    assert (bill_of(repo, home), read_session(path).entries, sessions_of(repo, home).notes) == (whole, entries, ())


def test_a_malformed_message_of_codexs_own_costs_only_itself(repo, home):
    path = codex(repo, home)
    item = {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": 7}]}
    write(path, [*records_in(path), {"type": "response_item", "payload": item}])
    assert "Skipped 1 damaged line" in questions(repo, home, path)["context"]()


def test_a_file_over_the_limit_is_refused_and_named(repo, home, monkeypatch):
    monkeypatch.setattr("lsp_server.sessions.reading.FILE_BYTES", 100)
    claude(repo, home)
    assert "over the limit" in sessions_of(repo, home).notes[0] and "over the limit" in bill_of(repo, home).notes[0]
