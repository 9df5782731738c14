"""A compacted copy of a conversation, saved as a new one."""

import json
import os
import shlex
from pathlib import Path

import msgspec
import pytest

from lsp_server.agents.launching.launcher import PROMPT
from lsp_server.conversation.messages import Message
from lsp_server.sessions.reading import read_session
from lsp_server.sessions.writing import NewSession, write_session
from tests.support.chat import ChatEditor
from tests.support.core import prose
from tests.support.driver import tare, tare_json
from tests.support.real_turn import real_turn
from tests.usage.records import call, claude_file, reply, result, user, write

REQUEST = "Round the totals to whole cents, and never touch the billing tables."
TOKEN = "gh" + "p_" + "Zq7a1" * 7 + "x"


@pytest.fixture
def original(make_repo, home):
    repo = make_repo({"AGENTS.md": "Use tabs.\n"})
    records = [user("r-1", None, f"{REQUEST} Push with {TOKEN}.", sessionId="11111111-first", cwd=str(repo))]
    for n in range(30):
        records.append(reply(f"a{n}", f"r{n - 1}", call(f"c{n}", "Read", file_path=f"part_{n}.py")))
        records.append(result(f"r{n}", f"a{n}", f"c{n}", prose(40, f"part {n}")))
    return repo, write(claude_file(home, repo, "11111111-first"), [*records, reply("z", "r29", "Done.", usage=170_000)])


@pytest.mark.parametrize("format_name", ["claude", "codex"])
def test_what_is_written_reads_as_the_same_messages(tmp_path, format_name):
    messages = [Message("user", '说明 "a"\n\u2028 🙂'), Message("assistant", "Yes.")]
    new = NewSession(tmp_path, "9.9.9", "A title", messages)
    session = read_session(write_session(format_name, tmp_path, new))
    assert (session.id, session.folder, session.skipped) == (new.id, tmp_path, ())
    assert [(each.role, each.text) for each in session.messages(session.entries)] == [
        (m.role, m.text) for m in messages
    ]


@pytest.mark.parametrize(("flags", "opening"), [([], ["claude", "--resume"]), (["--to", "codex"], ["codex", "resume"])])
def test_it_only_creates_one_private_file_that_tare_finds_again(original, home, flags, opening):
    repo, path = original
    before = path.read_bytes()
    copy = tare_json("resume", *flags, home=home, cwd=repo)
    assert copy["command"] == [*opening, copy["sessionId"]]
    assert copy["tokensAfter"] <= copy["tokensBefore"] / 4
    assert (set(home.rglob("*.jsonl")), path.read_bytes()) == ({path, Path(copy["path"])}, before)
    written = Path(copy["path"]).read_text()
    assert (REQUEST in written, TOKEN in written) == (True, False)
    assert os.name == "nt" or os.stat(copy["path"]).st_mode & 0o077 == 0  # there it takes the rights of its folder
    newest = tare_json("sessions", repo, home=home)["sessions"][0]
    assert (newest["sessionId"], newest["agent"]) == (copy["sessionId"], copy["agent"])
    assert newest["title"].startswith("Compacted: Round the totals")
    tare_json("resume", home=home, cwd=repo)
    assert tare_json("sessions", repo, home=home)["sessions"][0]["title"] == newest["title"]


@pytest.mark.parametrize("format_name", ["claude", "codex"])
def test_half_a_surrogate_pair_is_not_passed_on(tmp_path, format_name):
    new = NewSession(tmp_path, "9.9.9", "Cut \ud83d", [Message("user", "Cut \ud83d"), Message("assistant", "Yes.")])
    lines = write_session(format_name, tmp_path, new).read_bytes().splitlines()
    assert "Cut ?" in str([msgspec.json.decode(line) for line in lines])  # as strict as Codex's parser


def test_the_command_names_the_folder_when_it_is_another(original, home, tmp_path):
    repo, path = original
    lines = tare("resume", path, home=home, cwd=tmp_path).stdout.splitlines()
    assert (lines[0], lines[1].split()[:2]) == (f"cd {shlex.quote(str(repo))}", ["claude", "--resume"])


def test_an_agent_that_cannot_be_written_for_is_refused(original, home):
    done = tare("resume", "--to", "gemini", home=home, cwd=original[0])
    assert (done.returncode, "--to claude or --to codex" in done.stderr) == (2, True)


def test_the_panel_previews_and_then_gives_the_command_for_a_terminal(original, home):
    repo, path = original
    with ChatEditor(repo, home) as editor:
        running = editor.request("tare/running", {})["conversation"]
        assert (running["path"], running["percent"], running["isNearlyFull"]) == (str(path), 85, True)
        assert REQUEST in editor.say("/resume")
        assert list(home.glob(".c*/**/*.jsonl")) == [path]
        editor.say(list(editor.entries.values())[-1]["actions"][1]["value"])
        button = list(editor.entries.values())[-1]["actions"][0]
        assert (button["kind"], button["value"].split()[0], button["folder"]) == ("terminal", "codex", str(repo))
        for file in home.glob(".c*/**/*.jsonl"):
            os.utime(file, (0, 0))
        assert editor.request("tare/running", {})["conversation"] is None


@pytest.mark.real
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_real_agent_resumes_the_copy(original, home, agent):
    repo, _ = original
    copy = tare_json("resume", "--to", agent, home=home, cwd=repo)
    (request,) = real_turn(agent, repo, *copy["command"][1:], PROMPT)
    sent = json.dumps(request.get("messages") or request["input"])
    assert sent.index(REQUEST) < sent.index("will carry on from it") < sent.index(PROMPT)
    assert "Use tabs." in sent
