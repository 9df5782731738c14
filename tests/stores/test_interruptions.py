"""A full disk, a kill and two runs at once lose nothing, and leave an agent no half-written conversation."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lsp_server.base.folders import cache_folder
from lsp_server.sessions.reading import read_session
from tests.bill.history import Talk, bill_of
from tests.compaction.saved_files import Claude
from tests.support.driver import environment, tare_json

needs_limits = pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
# A write past the limit fails as on a full disk; where the signal is not ignored, it kills the writer there and then.
LIMITED = """
import resource, signal, sys
from lsp_server.cli.main import main
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
sys.exit(main())
"""


def with_little_room(*words, home, cwd, kills=False, stdout=subprocess.PIPE):
    pytest.importorskip("resource", reason="Windows has no limit on the size of a file")
    command = [sys.executable, "-B", "-c", LIMITED.format(action="SIG_DFL" if kills else "SIG_IGN"), *words]
    return subprocess.run(command, env=environment(home), cwd=cwd, stdout=stdout, stderr=subprocess.PIPE, text=True)


def conversations(home):
    return {path: path.read_bytes() for path in home.rglob("*.jsonl")}


@pytest.fixture
def repo(make_repo, home):
    talk = Claude(home, make_repo({}))
    talk.say("Round the totals.")
    talk.work()
    talk.save()
    return talk.repo


@needs_limits
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_copy_that_does_not_fit_is_refused_and_leaves_nothing(agent, repo, home):
    before = conversations(home)
    done = with_little_room("resume", "--to", agent, home=home, cwd=repo)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "cannot be saved" in done.stderr and "File too large" in done.stderr
    assert (conversations(home), list(home.rglob(".tare-*"))) == (before, [])


@needs_limits
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_kill_while_the_copy_is_written_leaves_no_conversation(agent, repo, home):
    Path(tare_json("resume", "--to", agent, home=home, cwd=repo)["path"]).unlink()  # so that no cache is left to write
    before = conversations(home)
    assert with_little_room("resume", "--to", agent, home=home, cwd=repo, kills=True).returncode == -signal.SIGXFSZ
    assert [draft.stat().st_size for draft in (home / f".{agent}").rglob(".tare-*")] == [200]
    assert conversations(home) == before
    assert len(tare_json("sessions", home=home, cwd=repo)["sessions"]) == 1


@needs_limits
def test_a_note_that_does_not_fit_its_file_is_a_failure(repo, home):
    with (repo / "HANDOVER.md").open("w") as file:
        done = with_little_room("compact", "-c", home=home, cwd=repo, stdout=file)
    assert (done.returncode, done.stderr.count("\n"), "File too large" in done.stderr) == (2, 1, True)


@needs_limits
@pytest.mark.parametrize("kills", [False, True])
def test_a_cache_that_was_not_written_whole_changes_no_bill(kills, make_repo, home):
    talk = Talk(repo := make_repo({})).say().reply(plain=1000).say().reply(plain=1100)
    talk.save(home)
    assert tare_json("bill", home=home, cwd=repo)["inputTokens"] == 2100
    talk.say().reply(plain=1200).save(home)
    done = with_little_room("bill", "--format", "json", home=home, cwd=repo, kills=kills)
    if kills:
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert json.loads(done.stdout)["inputTokens"] == 3300
    assert tare_json("bill", home=home, cwd=repo)["inputTokens"] == 3300


def test_a_ledger_that_a_power_cut_left_in_part_is_made_again(make_repo, home):
    Talk(repo := make_repo({})).say().reply(plain=1000).save(home)
    whole = bill_of(repo, home)
    (ledger,) = (cache_folder() / "ledgers").iterdir()
    data = ledger.read_bytes()
    for damaged in (b"", data[:-9], bytes(len(data)), data.replace(b"1000", b"9000")):
        ledger.write_bytes(damaged)
        assert bill_of(repo, home) == whole


def test_two_copies_at_once_are_both_whole(repo, home):
    ((original, before),) = conversations(home).items()
    with ThreadPoolExecutor() as pool:
        copies = list(pool.map(lambda _: tare_json("resume", original, home=home, cwd=repo), range(2)))
    read = [read_session(path) for path in {Path(copy["path"]) for copy in copies}]
    assert [(len(each.entries), each.skipped) for each in read] == [(2, ())] * 2
    assert original.read_bytes() == before


def test_two_bills_at_once_while_the_agent_appends_leave_a_true_cache(make_repo, home):
    talk = Talk(repo := make_repo({}))
    for _ in range(40):
        talk.say().reply(plain=1000)
    data = (path := talk.save(home)).read_bytes()

    def bill_until_whole():
        while (size := path.stat().st_size) < len(data):
            assert bill_of(repo, home).requests >= data[:size].count(b"\n") // 2

    with path.open("wb", buffering=0) as agent, ThreadPoolExecutor() as pool:
        readers = [pool.submit(bill_until_whole) for _ in range(2)]
        for start in range(0, len(data), 97):
            agent.write(data[start : start + 97])
            time.sleep(0.002)
    assert [reader.result() for reader in readers] == [None, None]
    found = bill_of(repo, home)
    assert (found.input_tokens, found.complete) == (40_000, True)
