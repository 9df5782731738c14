"""Whatever an agent hands a hook, the hook ends well, and says nothing or what it would have said."""

import copy
import io
import json
import os
import random
import sys

import pytest

from lsp_server.hooks.main import run_hook
from tests.support.installed import LONG_RULES, edit_event

WRONG = [None, True, -1, 10**400, "", "\ud800", "a\0b", "a" * 5_000, [], [[]], {}, {"a": None}]


@pytest.fixture
def hook(monkeypatch, capsysbinary):
    def run(job, given):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        assert run_hook([job, "codex"]) == 0
        printed = capsysbinary.readouterr()
        assert printed.err == b""
        return printed.out.decode()

    return run


@pytest.fixture
def cutting_edit(make_repo):
    repo = make_repo({"AGENTS.md": "Café.\n"})
    return {"cwd": str(repo), "session_id": "s", "tool_name": "Write", **edit_event(repo / "AGENTS.md", LONG_RULES)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_input_that_powershell_piped_gives_the_same_answer(hook, cutting_edit, encoding):
    given = json.dumps(cutting_edit, ensure_ascii=False, indent="\t").replace("\n", "\r\n")
    assert "AGENTS.md:" in hook("edited", given.encode(encoding))


def test_a_wrong_value_anywhere_gives_silence_or_a_whole_answer(hook, cutting_edit):
    dice = random.Random(1)
    cutting_edit["context_window"] = {"context_window_size": 200_000, "current_usage": {"input_tokens": 9}}
    answers = []
    for _ in range(60):
        event = copy.deepcopy(cutting_edit)
        holder = dice.choice([event, *(value for value in event.values() if isinstance(value, dict))])
        holder[dice.choice(list(holder))] = dice.choice(WRONG)
        given = json.dumps(event).encode()
        assert hook("edited", given[: dice.randrange(len(given))]) == ""
        assert hook("status", given).count("\n") <= 1
        answers.append(hook("edited", given))
    assert "" in answers and any(answers)
    assert all("AGENTS.md:" in json.loads(said)["hookSpecificOutput"]["additionalContext"] for said in answers if said)


def test_deep_nesting_gives_silence(hook):
    assert hook("status", b"[" * 1_000_000) == ""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among files")
def test_a_pipe_in_the_place_of_the_file_is_not_opened(hook, cutting_edit):
    os.unlink(path := cutting_edit["tool_input"]["file_path"])
    os.mkfifo(path)
    assert hook("edited", json.dumps(cutting_edit).encode()) == ""
