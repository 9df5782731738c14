"""The rows, the grid and each suggestion on both sides of its limit."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.agents.agent import Profile
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.base.errors import TareError
from lsp_server.conversation.cost import IMAGE_TOKENS, total_cost
from lsp_server.conversation.parsing import parse_messages, parse_tools
from lsp_server.project.project import open_isolated
from lsp_server.tokens.models import find_model
from lsp_server.usage.building import build_report
from lsp_server.usage.categories import categories, grid
from lsp_server.usage.markdown import to_markdown
from lsp_server.usage.message_costs import history_of_passed

MODEL = find_model("gpt-5.5", window=200_000)


def text(tokens):
    return " word" * tokens


def says(role, tokens):
    """A message that costs exactly `tokens`."""
    return {"role": role, "content": text(tokens - 4)}


def exchange(name, tokens, arguments="", id="c"):
    called = {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return [
        {"role": "assistant", "tool_calls": [called]},
        {"role": "tool", "tool_call_id": id, "content": text(tokens)},
    ]


def report_of(messages, window=200_000, reported=None, tools=(), **options):
    model = replace(MODEL, window=window)
    history = history_of_passed(messages, model, reported=reported)
    return build_report(model, history=history, tools=parse_tools(tools), **options)


def rows(report):
    return {row.name: row.tokens for row in report.categories}


def codes(report):
    return [suggestion.code for suggestion in report.suggestions]


@pytest.mark.parametrize(
    ("messages", "options", "expected"),
    [
        ([says("user", 159_999)], {}, []),
        ([says("user", 160_000)], {}, ["context-full"]),
        ([says("user", 9)], {"reported": 160_000}, ["context-full"]),
        ([says("user", 99_999)], {"auto_compact": False}, []),
        ([says("user", 100_000)], {"auto_compact": False}, ["autocompact-disabled"]),
        ([says("user", 159_999)], {"auto_compact": False}, ["autocompact-disabled"]),
        ([says("user", 160_000)], {"auto_compact": False}, ["context-full"]),
        (exchange("Bash", 30_000), {}, []),
        (exchange("Bash", 30_001), {}, ["bash-results"]),
        (exchange("run_shell_command", 10_000), {"window": 50_000}, []),
        (exchange("exec_command", 10_001), {"window": 50_000}, ["bash-results"]),
        (exchange("Read", 29_999), {}, ["file-reads"]),  # the call is one token
        (exchange("Read", 30_000), {}, ["read-results"]),
        (exchange("Read", 9_999), {"window": 50_000}, []),
        (exchange("Read", 10_000), {"window": 50_000}, ["read-results"]),
        (exchange("read_file", 20_000), {"window": 400_000}, []),
        (exchange("read_file", 20_001), {"window": 400_000}, ["file-reads"]),
        (exchange("Read", 10_000), {"window": 100_000}, []),
        (exchange("Read", 10_001), {"window": 100_000}, ["file-reads"]),
        ([says("system", 166_999)], {}, ["context-full"]),
        ([says("system", 167_000)], {}, ["fixed-cost", "context-full"]),
    ],
    ids=lambda value: "-".join(value) if value and isinstance(value, list) and isinstance(value[0], str) else "",
)
def test_suggestions_at_their_limits(messages, options, expected):
    report = report_of(messages, **options)
    assert codes(report) == expected
    assert all(suggestion.saving for suggestion in report.suggestions if messages[0]["role"] != "system")


@pytest.mark.parametrize(
    ("tokens", "window", "fires"),
    [(10_000, 200_000, False), (10_001, 200_000, True), (5000, 64_000, False), (5001, 64_000, True)],
)
def test_memory_files_at_their_limits(tokens, window, fires, make_repo):
    project = open_isolated(make_repo({"AGENTS.md": "x"}))
    loadout = project.loadout(project.agent("codex"), window=window)
    notes = Source.of_text("", project.root / "AGENTS.md")._replace(unseen_tokens=tokens)
    report = build_report(loadout._replace(sources=(notes,)), project)
    assert codes(report) == (["memory-files"] if fires else [])


def test_only_what_was_passed_is_counted_and_deferred_tools_stay_outside():
    tools = [{"name": "ls"}, {"name": "mcp__db__get"}, {"name": "mcp__db__put", "defer_loading": True}]
    report = report_of([says("system", 100), says("user", 50)], tools=[*tools, {"name": "x", "defer_loading": True}])
    used = {row.name: row.tokens for row in report.categories if row.kind == "used"}
    assert list(used) == ["System prompt", "System tools", "MCP tools", "Messages"]
    assert (used["System prompt"], used["Messages"], report.total) == (100, 50, sum(used.values()))
    assert rows(report)["Free space"] == 200_000 - 33_000 - report.total
    assert f"| MCP tools (deferred) | {rows(report)['MCP tools (deferred)']} | N/A |" in to_markdown(report)
    assert report.details[0].title == "MCP tools · /mcp (loaded on-demand)"
    assert [group.title for group in report.details[0].groups] == ["Loaded", "Available"]


def test_a_deferred_tool_counts_once_it_has_been_called():
    report = report_of(exchange("mcp__db__put", 1), tools=[{"name": "mcp__db__put", "defer_loading": True}])
    assert "MCP tools" in rows(report) and "MCP tools (deferred)" not in rows(report)


def test_both_buffers():
    assert rows(report_of([]))["Autocompact buffer"] == 33_000
    assert rows(report_of([], auto_compact=False)) == {"Free space": 197_000, "Compact buffer": 3000}
    assert rows(report_of([], window=9000)) == {"Free space": 6000, "Autocompact buffer": 3000}


def test_the_providers_count_is_the_headline():
    above, below = (report_of([says("user", 1000)], reported=reported) for reported in (1500, 800))
    assert (above.total, rows(above)["Unexplained"], above.unexplained) == (1500, 500, 500)
    assert (below.total, rows(below).get("Unexplained"), below.unexplained) == (800, None, -200)
    assert "200 tokens more" in below.notes[1]


def test_what_is_unknown_is_never_zero(make_repo):
    project = open_isolated(make_repo({".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'}))
    report = build_report(project.loadout(project.agent("claude"))._replace(profile=Profile()), project)
    assert [name for name, tokens in rows(report).items() if tokens is None] == [
        "System prompt",
        "System tools",
        "MCP tools",
        "Autocompact buffer",
    ]
    assert report.notes[0].startswith("The total leaves out its system prompt and its built-in tools")


def test_messages_by_tool_result_file_and_turn():
    messages = [
        says("user", 10),
        *exchange("Read", 300, '{"file_path": "a.py"}'),
        *exchange("Bash", 200, '{"command": "cat ./a.py"}'),
        says("user", 20),
        *exchange("Bash", 900, '{"command": "curl -u me:hunter2 localhost"}'),
    ]
    report = report_of(messages)
    usage = report.conversation
    assert [(tool.name, tool.calls, tool.result_tokens) for tool in usage.tools] == [
        ("Bash", 2, 1108),
        ("Read", 1, 304),
    ]
    assert [(r.subject, r.turn, r.tokens) for r in usage.largest_results] == [
        ("", 2, 900),
        ("a.py", 1, 300),
        ("a.py", 1, 200),
    ]
    assert [(read.file, read.reads, read.tokens) for read in usage.repeated_reads] == [("a.py", 2, 500)]
    assert [turn.heaviest_tool for turn in usage.growth] == ["Read", "Bash"]
    assert usage.growth[-1].total == report.total == sum(item.tokens for item in report.details[-1].groups[0].items)
    assert "hunter2" not in repr(report)


def test_images_and_signatures_are_not_text():
    image = {"type": "image", "source": {"type": "base64", "data": "QUJD" * 50_000}}
    thought = {"type": "thinking", "thinking": text(7), "signature": "QUJD" * 5000}
    messages = [{"role": "user", "content": [image]}, {"role": "assistant", "content": [thought]}]
    assert report_of(messages).total == IMAGE_TOKENS + 7 + 8


def test_a_malformed_message_is_named_by_its_place_in_the_whole_list():
    messages = [says("user", 5), says("assistant", 6)]
    report_of(messages)
    with pytest.raises(TareError, match=r"messages\[2\]"):
        report_of([*messages, {"role": "robot"}])


STEPS = st.one_of(
    st.builds(lambda role, n: [says(role, n)], st.sampled_from(["system", "user", "assistant"]), st.integers(4, 8)),
    st.builds(exchange, st.sampled_from(["Read", "Bash"]), st.integers(0, 3)),
)


@given(st.lists(st.lists(STEPS, max_size=5), max_size=4))
def test_earlier_conversations_never_change_a_count(conversations):
    messages = []
    for steps in conversations:
        messages = messages[: len(steps)] + [message for step in steps for message in step]
        assert report_of(messages).total == total_cost(parse_messages(messages).messages, MODEL)


@given(st.lists(st.integers(0, 10**6), min_size=4, max_size=4), st.integers(1, 2 * 10**6), st.booleans())
def test_the_grid_is_always_full_and_shows_every_row(tokens, window, narrow):
    figures = dict(
        zip(
            [CategoryId.SYSTEM_PROMPT, CategoryId.SKILLS, CategoryId.MESSAGES, CategoryId.AUTOCOMPACT_BUFFER],
            tokens,
            strict=True,
        )
    )
    shape = grid(categories(figures, window, []), sum(tokens[:3]), window, narrow=narrow)
    assert len(shape.cells) == {False: (100, 200), True: (25, 50)}[narrow][window >= 10**6]
    assert {cell.category_id for cell in shape.cells} >= {name for name in list(figures)[:3] if figures[name]}


def test_grid_glyphs():
    shape = report_of([says("system", 4000), says("user", 5000)]).grid
    assert "".join(cell.glyph for cell in shape.cells) == "⛁⛁⛁⛁⛀" + "⛶" * 78 + "⛝" * 17
