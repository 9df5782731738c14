"""From steps to what they established, and to the turns of the dialogue."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.compaction import note
from lsp_server.compaction.clipping import one_line
from lsp_server.compaction.dialogue import WORK_LEFT_OUT, DialogueTurn
from lsp_server.compaction.facts import ConversationFacts, SeenPassage
from lsp_server.compaction.note_sections import NoteSection
from lsp_server.compaction.replaying import replay
from lsp_server.compaction.steps import Step
from lsp_server.conversation import tools
from lsp_server.conversation.answers import answers_in
from lsp_server.conversation.messages import Message, ToolCall
from lsp_server.conversation.writing import without_results

# What Codex's editor extension puts before the user's words, apart from the active file and its selection.
_EDITOR_STATE = re.compile(
    r"\A# Context from my IDE setup:\s+|^## Open tabs:\n(?:- .*\n)*\s*|^## My request for Codex:\s*", re.MULTILINE
)
_SLASH_COMMAND = re.compile(
    r"<command-message>[^<]*</command-message>\s*<command-name>([^<]*)</command-name>"
    r"\s*(?:<command-args>(.*)</command-args>)?\s*",
    re.DOTALL,
)
_ACTIVE_FILE = re.compile(r"\A## Active file: (.*)\s+(?=[^#\s])")


def facts_of(steps: Sequence[Step]) -> ConversationFacts:
    facts = ConversationFacts()
    covered = 0  # messages ahead whose edits an earlier note has counted already
    for step in steps:
        stop_if_abandoned()
        message = step.message
        facts.counts_edits = covered <= 0
        covered = note.covered_by(message) if note.is_note(message) else covered - len(step.messages)
        if note.is_note(message):
            note.read_back(message.text, facts)
        elif message.role == "assistant":
            facts.hear("assistant", step.words)
            facts.plans.hear(step.words)
            facts.thoughts.append(SeenPassage("assistant", message.thinking, facts.now))
        elif message.is_summary:
            facts.carried[NoteSection.SUMMARY] = [message.text]
            facts.summarised_calls = facts.now
        for call, result in step.exchanges:
            replay(facts, call, result)
        for _, answer in _answers(step):
            facts.hear("user", answer)
        for request in _typed(step):
            facts.hear("user", request.text)
            facts.asked_at = facts.now
    return facts


def turns_of(steps: Sequence[Step], masked: Sequence[Step]) -> list[DialogueTurn]:
    """The user's words as they were, and the assistant's from `masked`."""
    turns: list[DialogueTurn] = []
    for step, safe in zip(steps, masked, strict=True):
        said, words = safe.message, safe.words.strip()
        if turns and said.role == "assistant" and words not in ("", WORK_LEFT_OUT) and not note.is_note(said):
            turns[-1] = replace(turns[-1], reply=words)
        for occasion, answer in _answers(step):
            turns.append(DialogueTurn(Message("user", f"[{occasion}] {answer}"), is_answer=True))
        turns += map(DialogueTurn, requests_in(step))
    return turns


def requests_in(step: Step) -> list[Message]:
    return [_as_typed(message) for message in _typed(step)]


def _typed(step: Step) -> list[Message]:
    messages = () if step.calls_in_text else step.messages
    spoken = (message for message in messages if message.role == "user" and not is_injected(message))
    return [without_results(message) for message in spoken if message.text.strip() or message.images]


def is_injected(message: Message) -> bool:
    is_command = not message.raw and message.text.partition(" ")[0] == "/compact"  # for the agent, not for its model
    return message.role == "user" and (message.injected or message.text == note.BRIDGE.text or is_command)


def _as_typed(message: Message) -> Message:
    """Without its agent's wrapping. A client's own message goes back as it came."""
    if message.raw:
        return message
    if command := _SLASH_COMMAND.fullmatch(message.text):
        return replace(message, text=f"{command[1]} {command[2] or ''}".strip())
    if not message.text.startswith("# Context from my IDE"):
        return message
    return replace(message, text=_ACTIVE_FILE.sub(r"[In the editor: \1] ", _EDITOR_STATE.sub("", message.text)))


def _answers(step: Step) -> list[tuple[str, str]]:
    """What the user said inside the step's results, each with its occasion."""
    return [
        (f"Asked “{one_line(question, 200)}”" if question else f"Refusing {_refused(call)}", answer.strip())
        for call, result in step.exchanges
        for question, answer in answers_in(call, result)
    ]


def _refused(call: ToolCall) -> str:
    if tools.tool_role(call) == "plan":
        return "the plan"
    subject = tools.command_of(call) or " ".join(path[-60:] for path in tools.paths_of(call))
    return one_line(f"{call.name} {subject}", 80)
