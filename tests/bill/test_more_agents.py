"""Copilot CLI, OpenCode and Cline: one conversation, saved as each of them does, gives the same answers."""

import json
import random

import pytest

from lsp_server.api.compact import CompactParams, compact_messages
from lsp_server.api.context import ContextParams, usage_report
from lsp_server.api.sessions import SessionsParams, find_session, list_sessions
from lsp_server.base.errors import TareError
from lsp_server.bill.wording import to_markdown
from lsp_server.sessions.exports.opencode_database import connected
from lsp_server.sessions.reading import read_session
from tests.bill.history import OUTPUT, PLAIN, READ, START, bill_of, project_of, rows
from tests.bill.more_agents import WHOLE, cline, copilot, older_cline, opencode
from tests.usage.records import CLAUDE, CODEX, GEMINI, claude_file, in_words, write


@pytest.fixture
def repo(make_repo):
    return make_repo({})


def words_of(session, entries):
    return [in_words(message) for message in session.messages(entries)]


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("save", [copilot, opencode, cline, older_cline])
def test_every_question_is_answered(save, damaged, repo, home):
    path, project = save(repo, home, damaged=damaged), project_of(repo, home)
    (listed,) = list_sessions(project, SessionsParams()).sessions
    assert (listed.agent, listed.path, listed.title) == (save.__name__.rpartition("_")[2], path, "Round the totals.")
    for name in ("latest", listed.session_id[:4], str(path)):
        session = find_session(project, name).session
        assert (words_of(session, session.entries), len(session.skipped)) == (WHOLE, damaged)
    assert usage_report(project, ContextParams(session_id="latest")).total == pytest.approx(10_100, abs=20)
    assert "Round the totals." in str(
        compact_messages(project, CompactParams(session_id="latest", budget=400)).messages
    )
    found = bill_of(repo, home)
    assert (found.requests, found.input_tokens, found.output_tokens) == (2, 19_100, 20)
    assert found.cost == pytest.approx(10_100 * PLAIN + 9000 * READ + 20 * OUTPUT)
    assert (rows(found)["results:read"].tokens, rows(found)["results:read"].uses) == (pytest.approx(1020, abs=30), 1)
    assert bill_of(repo.parent / "home", home).requests == 0 < bill_of(repo.parent / "home", home, all=True).requests


@pytest.mark.parametrize("save", [copilot, opencode, cline])
def test_a_compaction_leaves_its_summary_and_the_latest_messages(save, repo, home):
    session = read_session(save(repo, home, compacted=True))
    assert (words_of(session, session.entries), session.reported) == (["*So far.", "Done."], None)
    assert words_of(session, session.all_entries()) == [*WHOLE, "*So far."]


def test_a_compactions_own_request_is_paid_for(repo, home):
    path = copilot(repo, home)
    data = {"success": True, "summaryContent": "So far.", "compactionTokensUsed": {"inputTokens": 5000}}
    before = rows(bill_of(repo, home))["dialogue"].tokens
    with path.open("a") as file:
        print(json.dumps({"type": "session.compaction_complete", "data": data}), file=file)
    assert rows(bill_of(repo, home))["dialogue"].tokens == before + 5000


def test_only_the_tables_of_conversations_can_be_read_and_none_written(repo, home):
    database = opencode(repo, home).parent
    for query in ("SELECT value FROM credential", "DELETE FROM part"):
        with pytest.raises(TareError), connected(database) as connection:
            connection.execute(query)
    for path in (database, database / "absent"):
        with pytest.raises(TareError, match="tare sessions"):
            read_session(path)


def test_a_file_that_is_half_written_costs_only_its_conversation(repo, home):
    copilot(repo, home)
    opencode(repo, home).parent.write_bytes(b"not a database")
    cline(repo, home).write_text('{"version": 1, "messages": [')
    assert bill_of(repo, home).agents == ("copilot",)
    assert len(list_sessions(project_of(repo, home), SessionsParams()).sessions) == 1


def spoilt(value, chance):
    """With one value somewhere inside it replaced."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.15:
        return chance.choice([None, 7, -1, 10**400, 1e300, True, "", "\ud800", "0001-01-01", [], [[]], {}, {"a": 1}])
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = spoilt(value[key], chance)
    return value


@pytest.mark.parametrize("seed", range(4))
def test_no_odd_value_ends_the_run(seed, repo, home):
    chance = random.Random(seed)
    paths = [
        copilot(repo, home, compacted=True),
        older_cline(repo, home),
        write(cline(repo, home), [{"messages": json.loads(cline(repo, home).read_text())["messages"]}]),
        write(claude_file(home, repo), [{**each, "timestamp": START.isoformat(), "cwd": str(repo)} for each in CLAUDE]),
        write(home / ".codex/sessions/2027/01/02/rollout-1.jsonl", CODEX),
        write(home / ".gemini/tmp/shop/chats/session-1.jsonl", GEMINI),
    ]
    texts = {path: path.read_text() for path in paths}
    for _ in range(25):
        for path, text in texts.items():
            records = [json.loads(line) for line in text.splitlines()]
            write(path, [json.dumps(spoilt(each, chance) if chance.random() < 0.4 else each) for each in records])
        assert to_markdown(bill_of(repo, home, all=True, since="2000-01-01"))
