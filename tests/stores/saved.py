"""A sound conversation of each agent, and every question that Tare answers about one."""

import json

from lsp_server.api.compact import CompactParams, compact_messages, hand_over_note
from lsp_server.api.context import ContextParams, usage_report
from lsp_server.api.hook_note import note_for
from lsp_server.api.recall import RecallParams, recall
from lsp_server.api.resume import ResumeParams, resume
from lsp_server.api.sessions import SessionsParams, list_sessions
from lsp_server.api.unused import UnusedParams, unused_report
from lsp_server.api.verify import VerifyParams, verify_conversation
from lsp_server.base.wire import to_json
from lsp_server.bill import wording
from lsp_server.usage.markdown import to_markdown
from tests.bill.history import START, bill_of, project_of
from tests.bill.more_agents import cline, copilot, older_cline, opencode
from tests.usage.first_requests import hook_added, hook_ran, servers_connected
from tests.usage.records import CLAUDE, CODEX, GEMINI, claude_file, write


def claude(repo, home):
    opening = [*hook_ran("date", "Monday"), *hook_added("status", "Clean."), *servers_connected(docs="Search first.")]
    opening.append({"type": "attachment", "attachment": {"type": "prompt_snapshot", "systemPrompt": ["Be brief."]}})
    links = ["u1", *(f"h{n}" for n in range(len(opening)))]
    attached = [{**row, "uuid": links[n + 1], "parentUuid": links[n]} for n, row in enumerate(opening)]
    records = [*CLAUDE[:2], *attached, {**CLAUDE[2], "parentUuid": links[-1]}, *CLAUDE[3:]]
    return write(
        claude_file(home, repo), [{**each, "timestamp": START.isoformat(), "cwd": str(repo)} for each in records]
    )


def codex(repo, home):
    records = [{**each, "timestamp": START.isoformat(), "payload": dict(each["payload"])} for each in CODEX]
    for record in records:
        if record["type"] in ("session_meta", "turn_context"):
            record["payload"] |= {"cwd": str(repo), "base_instructions": {"text": "Be brief."}}
    return write(home / ".codex/sessions/2027/01/02/rollout-1.jsonl", records)


def gemini(repo, home):
    write(home / ".gemini/projects.json", [{"projects": {str(repo): "shop"}}])
    return write(home / ".gemini/tmp/shop/chats/session-1.jsonl", GEMINI)


IN_LINES = [claude, codex, gemini, copilot]
IN_FILES = [*IN_LINES, cline, older_cline]
SAVERS = [*IN_FILES, opencode]


def sessions_of(repo, home):
    return list_sessions(project_of(repo, home), SessionsParams())


def questions(repo, home, path):
    """Each gives its answer as text."""
    project, name = project_of(repo, home), str(path)

    def as_json(answer):
        return json.dumps(to_json(answer), allow_nan=False)

    def resumed():
        copy = resume(project, ResumeParams(session_id=name, to="codex"))
        text = copy.path.read_text("utf-8")
        copy.path.unlink()
        return text

    return {
        "sessions": lambda: as_json(sessions_of(repo, home)),
        "context": lambda: to_markdown(usage_report(project, ContextParams(session_id="latest"))),
        "fixed cost": lambda: as_json(usage_report(project, ContextParams(agent="claude"))),
        "bill": lambda: wording.to_markdown(bill_of(repo, home, all=True, since="2000-01-01")),
        "unused": lambda: as_json(unused_report(project, UnusedParams())),
        "verify Claude Code": lambda: as_json(verify_conversation(project, VerifyParams("claude"))),
        "verify Codex": lambda: as_json(verify_conversation(project, VerifyParams("codex"))),
        "note": lambda: hand_over_note(project, CompactParams(session_id=name)).markdown,
        "messages": lambda: as_json(compact_messages(project, CompactParams(session_id=name, budget=400))),
        "recall": lambda: recall(project, RecallParams("first totals", name)).markdown,
        "resume": resumed,
        "hook": lambda: note_for("claude", path, "tare"),
    }
