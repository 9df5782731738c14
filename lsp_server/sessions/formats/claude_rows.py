"""What one row of a Claude Code file says by itself."""

from dataclasses import replace
from typing import Any

from lsp_server.conversation.messages import Message
from lsp_server.conversation.parsing import parse_message
from lsp_server.sessions.billed import Billed
from lsp_server.sessions.formats.session_format import Output, Record, string

# From the growth of requests in 58 public conversations: the lower quartile, and the median.
_CALL_FRAMING_TOKENS = 60
_SIGNATURE_CHARS_A_TOKEN = 5
_CHARS_A_TOKEN = 4
# The attachments in which the agent speaks of itself and its surroundings.
PREAMBLE = (
    "environment",
    "model",
    "date",
    "session_context",
    "remote_session_change",
    "total_tokens_reminder",
    "auto_mode",
)
_SENT_EVENTS = ("SessionStart", "UserPromptSubmit")  # what other hooks print is shown to the user only
_SHOWN_ONLY = ("todo_reminder", "task_reminder", "hook_system_message")


def is_subagents(record: Record) -> bool:
    """A saved conversation marks such a row one way, and a `--output-format stream-json` log another."""
    return bool(record.get("isSidechain") or record.get("parent_tool_use_id"))


def with_line(output: Output, message: Record) -> Output:
    """`output`, with one more line of the same reply. Only a line with a `stop_reason` has the final count."""
    blocks = [block for block in message["content"] if isinstance(block, dict)]
    thoughts = [block for block in blocks if block.get("type") in ("thinking", "redacted_thinking")]
    likely = 0
    if message.get("stop_reason", "unsaid") is None:
        likely = output.likely_unsaved + sum(map(_sealed_tokens, thoughts))
        likely += _CALL_FRAMING_TOKENS * sum(block.get("type") == "tool_use" for block in blocks)
    reported = max(output.reported, Billed.of_context(message.get("usage")).output)
    return Output(reported, output.thinks or bool(thoughts), likely)


def _sealed_tokens(thought: Record) -> int:
    """A signature holds the whole thinking, of which the readable text may be only a summary."""
    whole = len(string(thought.get("signature"))) // _SIGNATURE_CHARS_A_TOKEN
    return max(0, whole - len(string(thought.get("thinking"))) // _CHARS_A_TOKEN)


def attached_text(record: Record) -> str:
    """Older versions save what they attach, but not the words around it."""
    if "rendered" in record:
        contents = [part["content"] for part in record["rendered"]]
    else:
        attachment = record["attachment"]
        if attachment.get("type") in _SHOWN_ONLY:
            return ""
        if attachment.get("type") == "hook_success" and attachment.get("hookEvent") not in _SENT_EVENTS:
            return ""
        content = attachment.get("content") or attachment.get("prompt") or attachment.get("snippet") or ""
        if isinstance(content, dict):
            content = string(content.get("file", content).get("content"))
        contents = [content or "\n".join(attachment.get("addedLines") or attachment.get("addedBlocks") or ())]
    return "\n".join(map(text_of, contents))


def text_of(content: Any) -> str:
    return content if isinstance(content, str) else parse_message({"role": "user", "content": content}).text


def typed_answers(record: Record) -> tuple[tuple[str, str], ...]:
    """What the user typed into a tool's result: the reason for a refusal, or each question with its answer."""
    if feedback := string(record.get("userFeedback")):
        return (("", feedback),)
    outcome = record.get("toolUseResult")
    if not (isinstance(outcome, dict) and "questions" in outcome and isinstance(outcome.get("answers"), dict)):
        return ()
    return tuple((question, answer) for question, answer in outcome["answers"].items() if string(answer))


def message_of(record: Record) -> Message:
    if record["type"] == "attachment":
        return Message("user", attached_text(record))
    message = parse_message({"role": record["type"], "content": record["message"]["content"]})
    if len(message.results) == 1 and (answers := typed_answers(record)):
        return replace(message, results=(replace(message.results[0], answers=answers),))
    return message


def without_reminder_tags(text: str) -> str:
    """As it is sent to a model that takes system messages in mid-conversation."""
    return text.removeprefix("<system-reminder>\n").removesuffix("\n</system-reminder>")
