"""A model's short reply, as each API streams it."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from lsp_server.agents.launching.launcher import ApiName
from lsp_server.verify.recorder import Replier, RequestBody

_Events = list[dict[str, Any]]


class ToolUse(NamedTuple):
    name: str
    arguments: Mapping[str, Any]


class ScriptedReply(NamedTuple):
    content: str | ToolUse
    number: int  # makes its ids unique
    model: str
    input_tokens: int


def scripted(
    api: ApiName, contents: Sequence[str | ToolUse], usage: Callable[[RequestBody], int] = lambda _: 1
) -> Replier:
    """Each turn gets the next of `contents`, which reports `usage(request)` tokens of input. Past those, none."""

    def reply(request: RequestBody, number: int) -> str | None:
        if number > len(contents):
            return None
        return _event_stream(api, ScriptedReply(contents[number - 1], number, request.get("model", ""), usage(request)))

    return reply


def _event_stream(api: ApiName, reply: ScriptedReply) -> str:
    lines = []
    for event in _WRITERS[api](reply):
        if "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {json.dumps(event)}\n\n")
    return "".join(lines)


def _anthropic(reply: ScriptedReply) -> _Events:
    block: dict[str, Any]
    if isinstance(reply.content, str):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": reply.content}
    else:
        block = {"type": "tool_use", "id": f"toolu_{reply.number}", "name": reply.content.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.content.arguments)}, "tool_use"
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 1}
    message = {"id": f"msg_{reply.number}", "type": "message", "role": "assistant", "model": reply.model}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(reply: ScriptedReply) -> _Events:
    item: dict[str, Any]
    if isinstance(reply.content, str):
        content = [{"type": "output_text", "text": reply.content}]
        item = {"type": "message", "id": f"msg_{reply.number}", "role": "assistant", "content": content}
    else:
        item = {"type": "function_call", "call_id": f"call_{reply.number}", **_function(reply.content)}
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 1, "total_tokens": reply.input_tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{reply.number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{reply.number}", "usage": usage}},
    ]


def _gemini(reply: ScriptedReply) -> _Events:
    part: dict[str, Any]
    if isinstance(reply.content, str):
        part = {"text": reply.content}
    else:
        part = {"functionCall": {"name": reply.content.name, "args": reply.content.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": reply.input_tokens, "candidatesTokenCount": 1}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def _chat(reply: ScriptedReply) -> _Events:
    delta: dict[str, Any]
    if isinstance(reply.content, str):
        delta, stop = {"content": reply.content}, "stop"
    else:
        call = {"index": 0, "id": f"call_{reply.number}", "type": "function", "function": _function(reply.content)}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": stop}
    usage = {"prompt_tokens": reply.input_tokens, "completion_tokens": 1, "total_tokens": reply.input_tokens + 1}
    return [{"id": f"chat_{reply.number}", "model": reply.model, "choices": [choice], "usage": usage}]


def _function(call: ToolUse) -> dict[str, str]:
    return {"name": call.name, "arguments": json.dumps(call.arguments)}


_WRITERS: dict[ApiName, Callable[[ScriptedReply], _Events]] = {
    "anthropic": _anthropic,
    "responses": _responses,
    "gemini": _gemini,
    "chat": _chat,
}
