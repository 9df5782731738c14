"""Claude Code repeats a request's usage on each line of its reply."""

from lsp_server.sessions.billed import Billed
from lsp_server.sessions.first_request.claude import attachment_parts, context_in
from lsp_server.sessions.first_request.head import time_of
from lsp_server.sessions.formats.claude_rows import attached_text, is_subagents, message_of, with_line
from lsp_server.sessions.formats.session_format import Output, Record, string
from lsp_server.sessions.requests import (
    BYTES_A_TOKEN,
    MAIN,
    Ledger,
    Request,
    hook_source,
    safe_name,
    size_in_bytes,
    tool_source,
)
from lsp_server.sessions.witness import Part, digest

_UNIQUE_ID_CHARS = 20  # a proxy may number its replies, which a provider never does
_DEFINITION_BYTES = 2500  # of a deferred tool that a search loads: its text is not saved
_LISTINGS = ("skill_listing", "agent_listing_delta", "deferred_tools_delta", "mcp_instructions_delta", "instructions")
_MISS_REASONS = {
    "model_changed": "model",
    "tools_changed": "tools",
    "system_changed": "instructions",
    "messages_changed": "history",
}


def take(ledger: Ledger, record: Record) -> None:
    kind = record.get("type")
    if kind not in ("user", "assistant", "attachment", "system"):
        return
    if not ledger.threads:
        ledger.starts_whole = record.get("parentUuid") is None
    ledger.folder = ledger.folder or string(record.get("cwd"))
    ledger.version = ledger.version or string(record.get("version"))
    thread = MAIN
    if is_subagents(record):
        thread = string(record.get("agentId") or record.get("parent_tool_use_id")) or "subagent"
    ledger.thread(thread)
    if kind == "assistant":
        _reply(ledger, record, thread)
    elif kind == "user":
        _input(ledger, record, thread)
    elif kind == "attachment":
        if thread != MAIN or ledger.latest():  # those of the first request are counted with its head
            _attachment(ledger, record, thread)
    elif record.get("subtype") == "compact_boundary":
        ledger.compact(thread)


def _reply(ledger: Ledger, record: Record, thread: str) -> None:
    message = record["message"]
    model, name = string(message.get("model")), string(message.get("id") or record.get("uuid"))
    if model == "<synthetic>" or record.get("isApiErrorMessage"):
        return
    request = ledger.latest(thread)
    if request is None or request.key.partition(" ")[0] != name:
        key = name if len(name) >= _UNIQUE_ID_CHARS else f"{name} {record.get('timestamp')}"
        request = ledger.begin(key, time_of(record), model, thread)
    _bill(ledger, request, message.get("usage"))
    if reason := (message.get("diagnostics") or {}).get("cache_miss_reason"):
        request.change = _MISS_REASONS.get(reason.get("type"), request.change)
    ledger.add_reply(request, message_of(record))
    output = with_line(Output(), message)
    request.thinks |= output.thinks
    if output.thinks:
        request.reply += round(output.likely_unsaved * BYTES_A_TOKEN)


def _bill(ledger: Ledger, request: Request, usage: Record | None) -> None:
    """An advisor, a compaction or a second look at the context is a pass of its own, at its own model's price."""
    passes = usage.get("iterations") if isinstance(usage, dict) else None
    billed = Billed.of_context(usage)
    if billed.total and billed.output >= request.billed.output:
        request.billed = billed
    if not isinstance(passes, list) or len(passes) < 2 or ledger.notes.get("passes") == request.key:
        return
    ledger.notes["passes"] = request.key
    last = max((place for place, each in enumerate(passes) if Billed.of(each) == billed), default=None)
    for place, each in enumerate(passes):
        if last is not None and place != last:
            model = safe_name(string(each.get("model")) or request.model)
            key = f"{request.key} pass {place}"
            extra = Request(request.thread, key, request.time, model, {}, {}, Billed.of(each), is_extra_pass=True)
            ledger.requests.append(extra)


def _input(ledger: Ledger, record: Record, thread: str) -> None:
    message = message_of(record)
    if record.get("isCompactSummary") and not ledger.thread(thread).follows_compaction:
        ledger.compact(thread)
    if record.get("isMeta") and record.get("sourceToolUseID"):  # the body of a skill follows its call's result
        ledger.add("results:Skill", size_in_bytes(message.text), thread)
        return
    ledger.add_input(message, thread)
    if message.results and isinstance(outcome := record.get("toolUseResult"), dict) and "query" in outcome:
        for name in filter(string, outcome.get("matches") or ()):
            ledger.add(tool_source(name), _DEFINITION_BYTES, thread)


def _attachment(ledger: Ledger, record: Record, thread: str) -> None:
    attachment, text = record["attachment"], attached_text(record)
    kind, event = string(attachment.get("type")), string(attachment.get("hookEvent"))
    if kind in _LISTINGS and ledger.thread(thread).follows_compaction:
        return  # sent again, in place of those that the first request had
    if kind == "hook_additional_context":
        content = attachment.get("content")
        for each in [content] if isinstance(content, str) else content:
            source = ledger.notes.pop(digest(each.strip()), hook_source(event, ""))
            ledger.add(source, size_in_bytes(each), thread)
            ledger.count_use(source, thread)
    elif kind == "hook_success" and text:
        ledger.add_parts([Part("hook", string(attachment.get("command")), text, event=event)], thread)
    elif kind == "hook_success" and (context := context_in(attachment.get("stdout"))):
        ledger.notes[digest(context.strip())] = hook_source(event, string(attachment.get("command")))
    elif kind == "nested_memory":
        ledger.add_parts([Part("instructions", string(attachment.get("path")), text)], thread)
    elif text:
        ledger.add_parts(attachment_parts(attachment, text), thread)
