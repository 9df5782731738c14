"""Calls that Cline and its kin write as tags in a reply. Their results come back in the user's role."""

import re

from lsp_server.conversation.messages import Message, ToolCall, ToolResult

_RESULT = re.compile(r"\[([a-z_]{1,40})(?: .{0,2000}?)?\] Result:", re.DOTALL)
_USERS_WORDS = re.compile(r"<(?:feedback|answer|user_message|task)>")  # a result may carry them
_ARGUMENTS = ("path", "command", "content", "diff", "regex", "start_line", "end_line")


def answered_tool(reply: Message, answer: Message) -> str | None:
    """The tool that `reply` calls, if `answer` is its result and nothing more."""
    found = (reply.role, answer.role) == ("assistant", "user") and not answer.results and _RESULT.match(answer.text)
    return found[1] if found and f"<{found[1]}>" in reply.text and not _USERS_WORDS.search(answer.text) else None


def split_call(reply: Message, answer: Message) -> tuple[str, ToolCall, ToolResult]:
    """What the reply said before its call, the call, and its result."""
    name = answered_tool(reply, answer) or ""
    words, _, body = reply.text.partition(f"<{name}>")
    values = {key: body.partition(f"<{key}>")[2].rpartition(f"</{key}>")[0].strip("\n") for key in _ARGUMENTS}
    call = ToolCall.of("", name, {key: value for key, value in values.items() if value})
    return words, call, ToolResult("", answer.text.partition("<environment_details>")[0])
