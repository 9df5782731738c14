"""OpenCode's database is read as it stands, is never changed, and is named when it cannot be read."""

import contextlib
import os
import random
import shutil
import sqlite3

import pytest

from lsp_server.base.errors import TareError
from lsp_server.sessions.exports import opencode_database
from lsp_server.sessions.reading import read_session
from tests.bill.history import bill_of
from tests.bill.more_agents import copilot, opencode
from tests.stores.saved import questions, sessions_of


@pytest.fixture
def repo(make_repo):
    return make_repo({})


@pytest.fixture
def database(repo, home):
    return opencode(repo, home).parent


def writer(database):
    return contextlib.closing(sqlite3.connect(database, isolation_level=None))


def change(database, statement, *values):
    with writer(database) as connection:
        connection.execute(statement, values)


def stored(folder):
    """The -shm file is the memory that all connections share, and holds no data."""
    return {path.name: path.name.endswith("-shm") or path.read_bytes() for path in folder.iterdir()}


def ask_everything(repo, home, path):
    for ask in questions(repo, home, path).values():
        with contextlib.suppress(TareError):
            ask()


def test_reading_leaves_no_file_and_changes_none(repo, home, database):
    before = stored(database.parent), database.parent.stat().st_mtime_ns  # so a read-only folder will do
    ask_everything(repo, home, database / "one-1234")
    assert bill_of(repo, home).requests == 2
    assert (stored(database.parent), database.parent.stat().st_mtime_ns) == before


def test_what_a_running_or_crashed_agent_has_not_merged_is_read_and_left(repo, home, database, tmp_path):
    with writer(database) as agent:
        agent.execute("UPDATE session SET title = 'Merged later'")
        crashed = shutil.copytree(database.parent, tmp_path / "crashed", ignore=shutil.ignore_patterns("*-shm"))
        agent.execute("BEGIN IMMEDIATE")
        agent.execute("UPDATE session SET title = 'Never committed'")
        assert [each.title for each in sessions_of(repo, home).sessions] == ["Merged later"]
    before = stored(crashed)
    assert read_session(crashed / database.name / "one-1234").title == "Merged later"
    assert before.items() <= stored(crashed).items()


def test_a_locked_database_is_named(repo, home, database, monkeypatch):
    monkeypatch.setattr(opencode_database, "_LOCK_SECONDS", 0.01)
    with writer(database) as agent:
        agent.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM part")
        assert "locked" in sessions_of(repo, home).notes[0]


def test_a_database_that_changes_with_no_lock_held_is_not_trusted(database):
    os.utime(database, (0, 0))
    with pytest.raises(TareError, match="Try again"), opencode_database.connected(database):
        change(database, "DELETE FROM part")


DAMAGE = {
    "no database": lambda path: path.write_bytes(b"not a database" * 99),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "another table": lambda path: change(path, "ALTER TABLE part RENAME TO piece"),
    "another column": lambda path: change(path, "ALTER TABLE session RENAME directory TO folder"),
    "other messages": lambda path: change(path, "ALTER TABLE message RENAME data TO body"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_database_that_cannot_be_read_is_named_and_hides_no_other_agent(damage, repo, home, database):
    copilot(repo, home)
    DAMAGE[damage](database)
    listed, found = sessions_of(repo, home), bill_of(repo, home)
    assert ([each.agent for each in listed.sessions], found.agents, found.complete) == (
        ["copilot"],
        ("copilot",),
        False,
    )
    assert str(database) in listed.notes[0] and str(database) in found.notes[0]
    ask_everything(repo, home, database / "one-1234")


def test_any_damaged_page_gives_an_answer_or_a_refusal(repo, home, database):
    data, chance = database.read_bytes(), random.Random(1)
    used = [place for place, byte in enumerate(data) if byte]
    for _ in range(20):
        spoilt = bytearray(data)
        for place in chance.sample(used, 6):
            spoilt[place] = chance.randrange(256)
        database.write_bytes(spoilt)
        ask_everything(repo, home, database / "one-1234")
        assert database.read_bytes() == spoilt


@pytest.mark.parametrize("value", [None, -1, 2**62, 1e300, "yesterday", b"\xff\0"])
def test_an_odd_time_or_title_loses_no_conversation(value, repo, home, database):
    change(database, "UPDATE session SET time_updated = ?, title = ?", value, value)
    assert (len(sessions_of(repo, home).sessions), bill_of(repo, home).input_tokens) == (1, 19_100)


def test_a_negative_count_loses_its_request_but_not_its_message(repo, home, database):
    change(database, "UPDATE message SET data = replace(data, '1100', '-1100')")
    assert len(read_session(database / "one-1234").entries) == 4
    assert (bill_of(repo, home).input_tokens, bill_of(repo, home).complete) == (9000, False)


@pytest.mark.parametrize("name", ["a #1 %41 &mode=rw é.db", "store.sqlite", "store"])
def test_the_database_may_have_any_name(name, database):
    assert read_session(database.rename(database.with_name(name)) / "one-1234").title == "Round the totals."
