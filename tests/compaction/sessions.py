"""Conversations for tests, in OpenAI's shape, and the checks that every compaction must pass."""

import dataclasses
import itertools
import json

from lsp_server.compaction.compact import compact
from lsp_server.conversation.cost import total_cost
from lsp_server.conversation.messages import Conversation
from lsp_server.conversation.parsing import parse_messages
from lsp_server.conversation.writing import write_messages
from lsp_server.tokens.models import find_model

MODEL = find_model("gpt-4o", window=128_000)
_ids = itertools.count()


def user(text):
    return [{"role": "user", "content": text}]


def said(text):
    return [{"role": "assistant", "content": text}]


def call(name, result, /, **arguments):
    id = f"call_{next(_ids)}"
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": id, "content": result},
    ]


def noise(steps=12):
    """About 600 tokens a step, of no use to anyone."""
    return [m for i in range(steps) for m in call("bash", f"lorem ipsum {i} dolor\n" * 85, command=f"cat log{i}")]


def numbered(text, mark="\t", first=1):
    return "\n".join(f"{number:6}{mark}{line}" for number, line in enumerate(text.split("\n"), first))


def in_shape(messages, shape):
    bare = tuple(dataclasses.replace(message, raw=None) for message in parse_messages(messages).messages)
    return write_messages(Conversation(bare, shape))


def as_anthropic(messages):
    return in_shape(messages, "anthropic")


def cost(messages):
    return total_cost(parse_messages(messages).messages, MODEL)


def compacted(messages, budget=None, **options):
    """Through JSON, as a client would have it."""
    conversation: Conversation = compact(parse_messages(messages), MODEL, budget=budget, **options).conversation
    return json.loads(json.dumps(write_messages(conversation)))


def note_in(messages):
    (note,) = (m.text for m in parse_messages(messages).messages if m.text.startswith("[Hand-over note"))
    return note


def section(messages, title):
    return note_in(messages).partition(f"## {title}\n")[2].partition("\n\n## ")[0]


def users_text(messages):
    return "\n".join(message.text for message in parse_messages(messages).messages if message.role == "user")


def assert_paired(messages):
    waiting = set()
    for message in parse_messages(messages).messages:
        for result in message.results:
            waiting.remove(result.call_id)
        if message.role != "tool":
            assert not waiting
            waiting = {call.id for call in message.calls}
    assert not waiting
