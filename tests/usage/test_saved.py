"""Each agent's file is replayed to what the model would receive next."""

import copy
import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.api.context import ContextParams, usage_report
from lsp_server.api.sessions import find_session
from lsp_server.base.errors import TareError
from lsp_server.project.project import open_isolated
from lsp_server.sessions import log
from lsp_server.sessions.reading import read_session
from lsp_server.sessions.shortening import shorten_old_results
from lsp_server.usage.markdown import to_markdown
from tests.usage.records import (
    CLAUDE,
    CODEX,
    GEMINI,
    attachment,
    boundary,
    call,
    codex,
    in_words,
    linked,
    reply,
    result,
    said,
    token_count,
    user,
    write,
)


def messages_in(saved):
    return list(saved.messages(saved.entries))


def words(saved):
    return list(map(in_words, messages_in(saved)))


START = [user("u1", None, "first"), reply("a1", "u1", "one", usage=100)]
SEGMENT = {"headUuid": "u1", "tailUuid": "a1", "anchorUuid": "s"}
CASES = {
    "claude": (CLAUDE[:8], ["first", "Looking. Read", "=x = 1", "*No side effects.", "Done."], 21_000),
    "claude compacted": (CLAUDE, ["*summary", "Done.", "second", "Again."], 19_000),
    "claude just compacted": (CLAUDE[:10], ["*summary", "Done."], None),
    "claude preserved segment": (
        [*START, boundary("b", preservedSegment=SEGMENT), user("s", "b", "summary", isCompactSummary=True)],
        ["*summary", "first", "one"],
        None,
    ),
    "claude abandoned branch": (
        [*START, user("u2", "a1", "no"), reply("a2", "u2", "gone", usage=900), user("u3", "a1", "instead")],
        ["first", "one", "instead"],
        100,
    ),
    "claude parallel calls": (
        [
            START[0],
            reply("a1", "u1", call("c1", "Bash"), id="m"),
            reply("a2", "a1", call("c2", "Grep"), id="m"),
            result("r2", "a2", "c2", "two"),
            result("r1", "a1", "c1", "one"),
            reply("a3", "r1", "Done."),
        ],
        ["first", "Bash Grep", "=two", "=one", "Done."],
        None,
    ),
    "claude subagent in the same file": (
        [*START, user("x", None, "aside", isSidechain=True), reply("y", "x", "aside", usage=7, isSidechain=True)],
        ["first", "one"],
        100,
    ),
    "claude subagent's own file": ([{**r, "isSidechain": True} for r in START], ["first", "one"], 100),
    "claude lines written twice": ([*START, user("u2", "a1", "second"), *START], ["first", "one", "second"], 100),
    "claude failed request": (
        [*START, reply("e", "a1", "API Error", model="<synthetic>", usage=0, isApiErrorMessage=True)],
        ["first", "one"],
        100,
    ),
    "claude local command": (
        [*START, user("u2", "a1", "<command-name>/model</command-name>"), user("u3", "u2", "note", isMeta=True)],
        ["first", "one", "*<command-name>/model</command-name>", "*note"],
        100,
    ),
    "claude older attachments": (
        [
            *START,
            attachment("t1", "a1", "hook_success", content="seen by the user", hookEvent="PostToolUse"),
            attachment("t2", "t1", "hook_additional_context", content=["from a hook"]),
        ],
        ["first", "one", "*from a hook"],
        100,
    ),
    "claude usage from a proxy": (
        [START[0], reply("a1", "u1", "one", usage={"input_tokens": 100.0, "cache_read_input_tokens": "20"})],
        ["first", "one"],
        120,
    ),
    "claude loop of parents": ([user("u1", "a1", "first"), START[1]], ["first", "one"], 100),
    "codex": (CODEX[:12], ["first", "exec_command exec", "=x = 1", "=1"], 9000),
    "codex compacted": (CODEX, ["first", "*So: summary", "Done."], 8000),
    "codex just compacted": ([*CODEX[:13], token_count(0, 9000)], ["first", "*So: summary"], None),
    "codex older compaction": ([*CODEX[:12], codex("compacted", message="summary")], ["first", "*summary"], None),
    "codex rolled back": (
        [
            *CODEX,
            codex("response_item", **said("user", "no")),
            codex("event_msg", type="thread_rolled_back", num_turns=1),
        ],
        ["first", "*So: summary", "Done."],
        8000,
    ),
    "gemini": (GEMINI, ["first", "Looking. read_file", "=x = 1", "Done."], 12_500),
    "gemini result only beside its call": (GEMINI[:5], ["first", "read_file", "=x = 1"], 12_000),
    "gemini rewound": ([*GEMINI, {"$rewindTo": "2"}], ["first"], None),
    "gemini history set": ([*GEMINI, {"$set": {"messages": [GEMINI[2], GEMINI[7]]}}], ["first", "Done."], 12_500),
    "gemini compressed": (
        [
            *GEMINI,
            {"id": "5", "type": "user", "content": "summary"},
            {"$patch": {"removeIds": ["1", "2", "3"], "orderIds": ["0", "5", "4"]}},
        ],
        ["*summary", "Done."],
        None,
    ),
    "one message a line": (
        [{"role": "user", "content": "first"}, {"role": "assistant", "content": "one"}],
        ["first", "one"],
        None,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_replay(name, tmp_path):
    records, expected, reported = CASES[name]
    saved = read_session(write(tmp_path / "s.jsonl", records))
    assert (words(saved), saved.reported, saved.skipped) == (expected, reported, ())


@pytest.mark.parametrize("name", CASES)
def test_a_growing_file_reads_as_a_whole_one(name, tmp_path):
    data = write(tmp_path / "whole.jsonl", CASES[name][0]).read_bytes()
    path = tmp_path / "growing.jsonl"
    for start in range(0, len(data), 97):
        with path.open("ab") as file:
            file.write(data[start : start + 97])
        try:
            saved = read_session(path)
        except TareError:  # no whole record yet
            continue
    assert (words(saved), saved.reported, saved.skipped) == (*CASES[name][1:], ())


def test_a_rewritten_file_is_read_again(tmp_path):
    path = write(tmp_path / "s.jsonl", START)
    read_session(path)
    assert words(read_session(write(path, [user("u9", None, "other"), *CLAUDE[1:2] * 3]))) == ["first"]


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda lines: [*lines[:2], lines[2][:30], *lines[3:]], "Skipped 1 damaged line (line 3)."),
        (lambda lines: [*lines[:2], "7", *lines[3:]], "Skipped 1 damaged line (line 3)."),
        (
            lambda lines: [*lines[:2], json.dumps(linked("t1", "u1", "hologram")), *lines[3:]],
            "Skipped 1 record of an unknown type: hologram ×1.",
        ),
        (lambda lines: [*lines, '{"type": "user", "mess'], "Skipped line 9, which is damaged or still being written."),
        (lambda lines: [*lines[:2], "x" * 3000, *lines[3:]], "Skipped 1 line (line 3) over the limit"),
    ],
)
def test_what_is_skipped_is_named_and_the_rest_is_read(change, note, tmp_path, monkeypatch):
    monkeypatch.setattr(log, "RECORD_BYTES", 1000)
    saved = read_session(write(tmp_path / "s.jsonl", change([json.dumps(record) for record in CLAUDE[:8]]), ending=""))
    assert words(saved) == CASES["claude"][1]
    assert len(saved.skipped) == 1 and saved.skipped[0].startswith(note)


def test_a_damaged_boundary_does_not_bring_back_what_was_compacted(tmp_path):
    saved = read_session(write(tmp_path / "s.jsonl", [*CLAUDE[:8], "{", *CLAUDE[9:]]))
    assert words(saved) == ["*summary", "second", "Again."]


@pytest.mark.parametrize("records", [CLAUDE, CODEX, GEMINI])
def test_a_mark_and_line_ends_change_nothing(records, tmp_path):
    clean = write(tmp_path / "clean.jsonl", records)
    (tmp_path / "saved.jsonl").write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n\r\n"))
    saved = read_session(tmp_path / "saved.jsonl")
    assert (words(saved), saved.skipped) == (words(read_session(clean)), ())


@pytest.mark.parametrize("indent", [None, 2])
def test_whole_json_files(indent, tmp_path):
    messages = [{"role": "user", "content": "first", "name": "kept"}]
    request = {"model": "gpt-5.5", "system": "Be brief.", "messages": messages, "tools": [{"name": "ls"}]}
    older_gemini = {**GEMINI[0], "messages": [GEMINI[2], GEMINI[4]]}
    saved = [
        read_session(write(tmp_path / f"{place}.json", [json.dumps(data, indent=indent)]))
        for place, data in enumerate([messages, request, older_gemini])
    ]
    assert list(map(words, saved)) == [["first"], ["Be brief.", "first"], ["first", "read_file", "=x = 1"]]
    assert messages_in(saved[0])[0].raw == messages[0]
    assert (saved[1].model, [tool.name for tool in saved[1].tools]) == ("gpt-5.5", ["ls"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no conversation"),
        (b"# Notes\n", "holds no conversation"),
        (b"[" * 200_000, "holds no conversation"),
        (json.dumps(START[0]).encode("utf-16"), "is not UTF-8"),
        (b'[{"role": "user", "content": "a"}, {"role": "robot"}]', r"messages\[1\]: role must be"),
        (b'[\n{"role": "user", "content": "a"},\n{"role": "user", "content": "b"}\n', "is not valid JSON"),
    ],
    ids=["empty", "markdown", "nested", "utf-16", "bad role", "cut short"],
)
def test_refusals_name_the_cause(data, cause, tmp_path):
    (tmp_path / "s.jsonl").write_bytes(data)
    with pytest.raises(TareError, match=cause):
        read_session(tmp_path / "s.jsonl")


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "s.jsonl")
    with pytest.raises(TareError, match="pipe"):
        read_session(tmp_path / "s.jsonl")


def test_codex_sends_only_part_of_a_long_output(tmp_path):
    output = codex("response_item", type="function_call_output", call_id="c1", output="a" * 50_000 + "z" * 50_000)
    text = messages_in(read_session(write(tmp_path / "s.jsonl", [*CODEX[:8], output])))[-1].results[0].text
    assert (text.count("z"), text[:24_000]) == (24_000, "a" * 24_000)


def test_verboo_shortens_old_results_by_its_window(tmp_path):
    records = [user("r-1", None, "go", version="0.15.16")]
    for n in range(30):
        records.append(reply(f"a{n}", f"r{n - 1}", call(f"c{n}", "Bash" if n else "Agent")))
        records.append(result(f"r{n}", f"a{n}", f"c{n}", "x" * 5000))
    saved = read_session(write(tmp_path / "s.jsonl", records))

    def sizes(agent, window):
        sent = saved.messages(shorten_old_results(saved.entries, AGENTS[agent].sessions.shortening, window))
        return [len(result.text) // 1000 for message in sent for result in message.results]

    assert find_session(open_isolated(tmp_path), "s.jsonl").agent.id == "verboo"
    assert sizes("verboo", 200_000) == [5] + [0] * 6 + [2] * 15 + [5] * 8
    assert sizes("verboo", 32_000) == [5] + [0] * 24 + [2] * 3 + [5] * 2
    assert sizes("claude", 200_000) == [5] * 30


def measured(path):
    return usage_report(open_isolated(path.parent), ContextParams(folder=str(path.parent), session_id=path.name))


@pytest.mark.parametrize(("folder", "full"), [("/repo", "/repo/a.py"), ("C:\\repo", "C:\\repo\\a.py")])
def test_a_file_is_one_file_however_it_is_spelt(tmp_path, folder, full):
    records = [user("r-1", None, "go", cwd=folder)]
    for n, (tool, path) in enumerate([("Read", full), ("Read", "./a.py"), ("Edit", "a.py")]):
        records += [reply(f"a{n}", f"r{n - 1}", call("c", tool, file_path=path)), result(f"r{n}", f"a{n}", "c", "x")]
    report = measured(write(tmp_path / "s.jsonl", records))
    assert [(read.file, read.reads) for read in report.conversation.repeated_reads] == [("a.py", 2)]


def places(value):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield value, key
        yield from places(child)


ODD = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "u1", "a1", "2", "\0", "\ud800", "\x1b[2J", [], [None], ["a"], {}, {"type": []}]
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(CASES)), st.lists(st.tuples(st.integers(0, 999), ODD), min_size=1, max_size=4))
def test_any_wrong_value_gives_a_report_or_a_refusal(tmp_path, name, changes):
    records = copy.deepcopy(CASES[name][0])
    for place, value in changes:
        found = list(places(records))
        owner, key = found[place % len(found)]
        owner[key] = copy.deepcopy(value)
    path = write(tmp_path / f"{len(os.listdir(tmp_path))}.jsonl", map(json.dumps, records))
    try:
        saved = read_session(path)
    except TareError as error:
        assert "holds no conversation" in str(error)
        return
    report = measured(path)
    assert report.conversation.messages == sum(message.role != "system" for message in messages_in(saved))
    assert "\x1b" not in to_markdown(report).encode().decode()


@pytest.mark.parametrize("name", ["claude compacted", "codex compacted", "gemini compressed"])
def test_an_agents_summary_is_known_by_its_place_and_not_by_its_wording(name, tmp_path):
    saved = read_session(write(tmp_path / "s.jsonl", CASES[name][0]))
    assert ["summary" in message.text for message in messages_in(saved) if message.is_summary] == [True]


def test_a_conversation_too_long_to_follow_is_read_afresh_and_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("lsp_server.sessions.reading.MOST_FOLLOWED_MESSAGES", 1)
    path = write(tmp_path / "s.jsonl", START)
    first, second = read_session(path), read_session(path)
    assert first.log is not second.log
    assert words(first) == words(second) == ["first", "one"]
