"""One conversation, saved as Copilot CLI, OpenCode and Cline do."""

import contextlib
import json
import sqlite3

from tests.bill.history import START
from tests.usage.records import write

MODEL, TEXT, NOW = "claude-sonnet-4-5", "x = 1\n" * 550, int(START.timestamp() * 1000)
WHOLE = ["Round the totals.", "Looking. read", f"={TEXT.strip()}", "Done."]


def copilot(repo, home, *, compacted=False, damaged=False):
    def counted(tokens, cached=0):
        usage = {"model": MODEL, "inputTokens": tokens, "cacheReadTokens": cached, "outputTokens": 10}
        return "session.usage_record", {"usage": usage}

    request = {"toolCallId": "c", "name": "read", "arguments": {"path": "a.py"}}
    events = [
        ("session.start", {"sessionId": "one-1234", "selectedModel": MODEL, "context": {"cwd": str(repo)}}),
        ("user.message", {"content": "Round the totals."}),
        ("system.message", {"content": "The prompt."}),
        counted(9000),
        ("assistant.message", {"content": "Looking.", "toolRequests": [request]}),
        ("assistant.message", {"content": "A subagent's words.", "parentToolCallId": "c"}),
        ("tool.execution_complete", {"toolCallId": "c", "result": {"content": TEXT, "detailedContent": TEXT * 2}}),
        ("session.compaction_start", {}),
        counted(10_100, 9000),
        ("assistant.message", {"content": "Done."}),
        ("session.compaction_complete", {"success": compacted, "summaryContent": "So far."}),
    ]
    records = [
        {"type": kind, "id": n, "timestamp": START.isoformat(), "data": data} for n, (kind, data) in enumerate(events)
    ]
    if damaged:
        records.insert(2, '{"type": "user.mess')
    return write(home / ".copilot/session-state/one-1234/events.jsonl", records)


def opencode(repo, home, *, compacted=False, damaged=False):
    def counted(tokens, cached=0):
        counts = {"input": tokens, "output": 6, "reasoning": 4, "cache": {"read": cached, "write": 0}}
        return {"role": "assistant", "modelID": MODEL, "tokens": counts}

    def text(words):
        return {"type": "text", "text": words}

    state = {"status": "completed", "input": {"filePath": "a.py"}, "output": TEXT}
    messages = [
        ({"role": "user", "summary": {"diffs": []}}, [text("Round the totals.")]),
        (counted(9000), [text("Looking."), {"type": "tool", "tool": "read", "callID": "c", "state": state}]),
        (counted(1100, 9000), [text("Done."), {"type": "step-finish", "tokens": counted(1100, 9000)["tokens"]}]),
    ]
    if compacted:
        messages.append(({"role": "user"}, [{"type": "compaction", "tail_start_id": "msg_2"}]))
        messages.append(({"role": "assistant", "summary": True}, [text("So far.")]))
    if damaged:
        messages.append(([], []))
    (path := home / ".local/share/opencode/opencode.db").parent.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE credential (value);
            CREATE TABLE session (id, parent_id, directory, title, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_created, data);"""
        )
        database.execute("INSERT INTO session VALUES ('one-1234', NULL, ?, 'Round the totals.', ?)", [str(repo), NOW])
        for n, (message, parts) in enumerate(messages):
            database.execute(
                "INSERT INTO message VALUES (?, 'one-1234', ?, ?)", [f"msg_{n}", NOW + n, json.dumps(message)]
            )
            for place, part in enumerate(parts):
                values = [f"prt_{n}_{place}", f"msg_{n}", NOW + n, json.dumps(part)]
                database.execute("INSERT INTO part VALUES (?, ?, 'one-1234', ?, ?)", values)
    return path / "one-1234"


def anthropic_messages(prompt):
    use = {"type": "tool_use", "id": "c", "name": "read", "input": {"path": "a.py"}}
    return [
        {"role": "user", "content": [{"type": "text", "text": prompt}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Looking."}, use]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": TEXT}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ]


def cline(repo, home, *, compacted=False, damaged=False):
    folder = home / ".cline/data/sessions/one-1234"
    messages = anthropic_messages('<user_input mode="act">Round the totals.</user_input>')
    for place, tokens, cached in ((1, 9000, 0), (3, 10_100, 9000)):
        metrics = {"inputTokens": tokens, "cacheReadTokens": cached, "outputTokens": 10}
        messages[place] |= {"ts": NOW + place, "modelInfo": {"id": MODEL}, "metrics": metrics}
    write(folder / "one-1234.json", [{"cwd": str(repo)}])
    if compacted:
        stand_ins = [{"role": "user", "content": "So far."}, messages[3]]
        write(folder / "one-1234.compaction.json", [{"source_message_count": 4, "messages": stand_ins}])
    if damaged:
        messages.append({"role": "user", "content": 7})
    return write(folder / "one-1234.messages.json", [json.dumps({"version": 1, "messages": messages}, indent=2)])


def older_cline(repo, home, *, damaged=False):
    data = home / ".cline/data"
    write(data / "state/taskHistory.json", [[{"id": "1234", "cwdOnTaskInitialization": str(repo), "modelId": MODEL}]])
    counts = [{"tokensIn": 9000, "tokensOut": 10}, {}, {"tokensIn": 1100, "cacheReads": 9000, "tokensOut": 10}]
    write(data / "tasks/1234/ui_messages.json", [[{"say": "api_req_started", "text": json.dumps(c)} for c in counts]])
    messages = anthropic_messages("<task>\nRound the totals.\n</task>")
    return write(data / "tasks/1234/api_conversation_history.json", [[*messages, None] if damaged else messages])
