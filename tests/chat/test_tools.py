"""Tools and their approvals, through a real server."""

import json
import os
import sys

from hypothesis import given
from hypothesis import strategies as st

from lsp_server.chat.tools.editing import FileEdit, replaced
from tests.support import mcp_server
from tests.support.driver import posix_only

KEY = "key-that-must-stay-secret"
TOKEN = "ghp_" + "a1B2" * 9


def edit(path, old, new):
    return "edit", {"path": path, "old_text": old, "new_text": new}


def test_nothing_guarded_happens_without_approval(make_repo, home, start, model):
    files = {"a.txt": "old\n", ".env": "NAME=PRIVATE\n", "~/private.txt": "PRIVATE\n"}
    repo = make_repo(files, {"link.txt": "../home/private.txt"})
    editor = start(repo)
    reads = [("read", {"path": path}) for path in ("../home/private.txt", "link.txt", "~/private.txt", ".env")]
    model.will_call(*reads, edit("a.txt", "old", "new"), edit("b.txt", "", "b"), ("run", {"command": "echo > ran"}))
    model.will_call(("search", {"pattern": "PRIV"}), edit("link.txt", "PRIV", ""))
    editor.say("Go")
    assert len(editor.questions) == len(editor.drawn(status="refused")) == 7
    assert "-old\n+new" in editor.questions[4]
    assert "PRIVATE" not in model.sent
    assert model.results[-2:] == ["Nothing matches.", f"Read {home / 'private.txt'} before you edit it."]
    assert sorted(os.listdir(repo)) == [".env", ".git", "a.txt", "link.txt"]
    assert (repo / "a.txt").read_text() == "old\n"


def test_approved_calls_run_and_bad_ones_are_explained(make_repo, home, start, model):
    files = {"win.txt": b"\xef\xbb\xbfone\r\ntwo\r\n", "image.png": b"\x89PNG\0", "keys.txt": f"{TOKEN} {KEY}\n"}
    repo = make_repo(files | {"long.txt": "".join(f"line {number}\n" for number in range(1, 9001))})
    (repo / "win.txt").chmod(0o755)
    os.mkfifo(repo / "pipe")
    editor = start(repo, {"apiKey": KEY})
    editor.agrees = True
    expected = [
        (edit("win.txt", "one\ntwo", "1\n2"), "Edited win.txt."),
        (edit("new/file.txt", "", "fresh\n"), "Created new/file.txt."),
        (("search", {"pattern": "^fresh|^2$"}), "new/file.txt:1: fresh\nwin.txt:2: 2"),
        (("search", {"glob": "*.png"}), "image.png"),
        (("read", {"path": "long.txt", "offset": 5, "limit": 2}), "line 5\nline 6\n[Lines 5 to 6 of 9000]"),
        (("run", {"command": "echo out; echo err >&2; cat; exit 3"}), "out\nerr\n[Exit code 3]"),
        (("run", {"command": "yes", "seconds": 1}), "[Stopped after 1 second]"),
        (("run", {"command": "cat keys.txt"}), "[secret] [API key]"),
        (edit("long.txt", "line 1", "x"), "must occur once."),
        (edit("win.txt", "", "x"), "Give the old_text to replace."),
        (("read", {"path": "image.png"}), "not UTF-8."),
        (("read", {"path": "pipe"}), "not a file."),
        (("read", {"path": "gone"}), "does not exist."),
        (("read", '{"path": '), "path: Field required"),
        (("search", {"pattern": "("}), "at position 1"),
        (("fly", {}), "The tools are: read, search, edit, run."),
    ]
    model.will_call(*(call for call, _ in expected))
    editor.say("Go")
    assert [result[-len(end) :] for result, (_, end) in zip(model.results, expected, strict=True)] == [
        end for _, end in expected
    ]
    assert max(map(len, model.results)) < 31_000
    assert (repo / "win.txt").read_bytes() == b"\xef\xbb\xbf1\r\n2\r\n"
    assert os.access(repo / "win.txt", os.X_OK)
    [stored] = home.rglob("*.jsonl")
    assert KEY not in stored.read_text()
    assert TOKEN not in stored.read_text()
    assert stored.stat().st_mode & 0o077 == 0


def test_a_panel_answers_in_the_transcript_and_a_stale_edit_is_not_applied(make_repo, start, model):
    repo = make_repo({"a.txt": "old\n"})
    editor = start(repo, chatApprovals=True)
    model.will_call(edit("a.txt", "old", "new"))
    editor.begin("Go")
    [waiting] = editor.until(lambda: editor.drawn(status="waiting"))
    assert waiting["diff"].endswith("-old\n+new\n")
    assert waiting in editor.resume(editor.session)["entries"]
    (repo / "a.txt").write_text("old\nmine\n")
    editor.tell("tare/chat/answer", entryId=waiting["id"], choice="yes")
    editor.finish()
    assert (repo / "a.txt").read_text() == "old\nmine\n"
    assert not editor.questions

    editor.open(repo / "a.txt")
    editor.change(repo / "a.txt", "old\nunsaved\n", 2)
    model.will_call(edit("a.txt", "old", "new"))
    editor.say("Again")
    assert "unsaved changes" in model.results[-1]


def test_an_edit_keeps_hard_links_together(make_repo, start, model):
    repo = make_repo({"a.txt": "old\n"})
    (repo / "b.txt").hardlink_to(repo / "a.txt")
    editor = start(repo)
    editor.agrees = True
    model.will_call(edit("a.txt", "old", "new"))
    editor.say("Go")
    assert [(repo / name).read_text() for name in ("a.txt", "b.txt")] == ["new\n"] * 2


def test_stop_ends_a_command_with_its_children(make_repo, start, model):
    repo = make_repo({})
    editor = start(repo)
    editor.agrees = True
    model.will_call(
        ("run", {"command": f'"{sys.executable}" -S "{mcp_server.__file__}" hanging'}), ("read", {"path": "pids"})
    )
    editor.begin("Go")
    editor.until(lambda: editor.questions)
    mcp_server.wait_until_started(repo)
    editor.tell("tare/chat/stop")
    editor.finish()
    assert not mcp_server.survivors(repo)
    editor.say("And?")
    assert ["interrupted" in result for result in model.results] == [True, True]


def test_a_search_says_which_file_it_read_in_part(make_repo, start, model):
    editor = start(make_repo({"big.txt": "needle!\n" + "é\n" * 500_000, "old.txt": "needle é".encode("latin-1")}))
    model.will_call(("search", {"pattern": "needle"}))
    editor.say("Go")
    found = ["[Only the first 1 MB of big.txt is searched]", "big.txt:1: needle!", "old.txt:1: needle \ufffd"]
    assert model.results[-1].splitlines() == found


def test_plan_mode_only_reads_until_the_plan_is_accepted(make_repo, start, model):
    repo = make_repo({})
    editor = start(repo)
    editor.agrees = True
    model.will_call(edit("early.txt", "", "x"))
    editor.say("/plan Add a file")
    assert model.offered == ["read", "search", "propose_plan"]
    assert model.requests[0]["messages"][1]["content"] == "Add a file"
    model.will_call(("propose_plan", {"plan": "1. Add it"}))
    model.will_call(edit("late.txt", "", "x"))
    editor.say("Propose")
    assert "1. Add it" in editor.questions[0]
    assert not editor.state["planning"]
    assert [path.name for path in repo.glob("*.txt")] == ["late.txt"]

    editor.say("/plan Another")
    editor.say("/plan accept")
    assert "edit" in model.offered
    assert "/plan" not in model.sent


def test_nothing_runs_in_an_untrusted_workspace(make_repo, start, model):
    repo = make_repo({".mcp.json": json.dumps({"mcpServers": {"echo": mcp_server.entry("plain")}})})
    editor = start(repo, untrusted=True, agents=["claude"])
    editor.agrees = True
    model.will_call(("run", {"command": "echo > pids"}))
    editor.say("Go")
    assert model.offered == ["read", "search"]
    assert "not trusted" in editor.say("/mcp measure")
    assert "System tools" in editor.say("/context")
    assert not (repo / "pids").exists()


def test_mcp_servers_start_only_with_approval_and_large_sets_are_deferred(make_repo, start, model):
    repo = make_repo({".mcp.json": json.dumps({"mcpServers": {"echo": mcp_server.entry("plain")}})})
    editor = start(repo, agents=["claude"])
    editor.say("Hello")
    editor.say("Again")
    assert len(editor.questions) == 1
    assert not (repo / "pids").exists()

    editor.agrees = True
    editor.say("/mcp on echo")
    model.will_call(("mcp__echo__echo", {"text": "ping"}))
    editor.say("Call")
    assert "ping" in model.results[-1]
    assert "mcp_server.py" in editor.questions[-1]
    assert "tool" in editor.rows("/mcp")["echo"]["figure"]

    small = start(repo, {"window": 200, "autoCompact": False}, agents=["claude"])
    model.will_call(("tool_search", {"query": "echo"}))
    small.say("Find")
    assert "mcp__echo__echo" not in json.dumps(model.requests[-2])
    assert "mcp__echo__echo" in model.offered


@given(st.lists(st.text("ab é", max_size=4), max_size=4), st.sampled_from(["\n", "\r\n", "\r"]))
def test_an_edit_keeps_the_files_line_endings(lines, ending):
    text = ending.join([*lines, "X", "Y", ""])
    assert replaced(text, FileEdit("", "X\nY", "1\n2\n3")) == ending.join([*lines, "1", "2", "3", ""])


@posix_only("`type` does not print the bytes as they are")
def test_a_command_that_prints_a_file_of_keys_in_utf_16_leaks_no_value(make_repo, start, model):
    editor = start(make_repo({".env": "DB=correct-horse\n".encode("utf-16")}))
    editor.agrees = True
    model.will_call(("run", {"command": "cat .env"}))
    editor.say("Go")
    assert "DB=[secret]" in model.results[0].replace("\0", "")


def test_no_secret_is_stored_by_a_command_a_note_or_a_file_of_keys(make_repo, home, start, model):
    repo = make_repo({".env": "DB=correct-horse\n"})
    editor = start(repo, {"apiKey": KEY})
    editor.agrees = True
    model.will_call(("read", {"path": ".env"}), ("run", {"command": f"{'type' if os.name == 'nt' else 'cat'} .env"}))
    editor.say("Go")
    assert model.results == ["DB=[secret]"] * 2
    editor.say(f"/memory add setup Use {KEY}")
    editor.say(f"/compact keep {KEY} and {TOKEN}")
    assert "holds a secret" in editor.say(f"/memory add setup Use {TOKEN}")
    assert "No model is connected" in start(repo, None).say(f"Here is my key: {TOKEN}")
    stored = "".join(path.read_text() for path in (home / ".local/share/tare").rglob("*") if path.is_file())
    assert "Use [API key]" in stored
    assert not [secret for secret in (KEY, TOKEN, "correct-horse") if secret in stored]
