"""A conversation as steps, each a message with the results of its calls: keep or drop steps, and none is orphaned."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lsp_server.conversation.messages import Message, ToolCall, ToolResult
from lsp_server.conversation.text_calls import answered_tool, split_call
from lsp_server.conversation.writing import without_results

NO_RESULT = "[No result was recorded]"


@dataclass(frozen=True, slots=True)
class Step:
    message: Message
    answers: tuple[Message, ...] = ()  # in Anthropic's shape, the last may carry the user's next words too

    @property
    def messages(self) -> tuple[Message, ...]:
        return (self.message, *self.answers)

    @property
    def words(self) -> str:
        """The message's text, without a call that is written in it."""
        return split_call(*self.messages)[0] if self.calls_in_text else self.message.text

    @property
    def calls_in_text(self) -> bool:
        return bool(self.answers and not self.message.calls)

    @property
    def exchanges(self) -> list[tuple[ToolCall, ToolResult]]:
        if self.calls_in_text:
            return [split_call(*self.messages)[1:]]
        results = {result.call_id: result for answer in self.answers for result in answer.results}
        return [(call, results[call.id]) for call in self.message.calls]


def steps_of(messages: Sequence[Message]) -> list[Step]:
    """A call that was never answered gets a stand-in result, and a result that answers nothing is dropped."""
    steps: list[Step] = []
    late = _results_by_asker(messages)
    index = 0
    while index < len(messages):
        message, end = messages[index], index + 1
        if message.calls:
            while end < len(messages) and messages[end].results and messages[end - 1].role != "user":
                end += 1
            steps += _answered(message, messages[index + 1 : end], late.get(index, {}))
        elif end < len(messages) and answered_tool(message, messages[end]):
            steps.append(Step(message, (messages[end],)))
            end += 1
        elif message.role != "tool":
            steps.append(Step(without_results(message)))
        index = end
    return steps


def messages_of(steps: Iterable[Step]) -> tuple[Message, ...]:
    return tuple(message for step in steps for message in step.messages)


def _answered(message: Message, answers: Sequence[Message], results: dict[str, ToolResult]) -> list[Step]:
    asked = list(dict.fromkeys(call.id for call in message.calls))
    if len(asked) < len(message.calls):  # no API can tell such calls' results apart
        message = dataclasses.replace(
            message, calls=tuple({call.id: call for call in message.calls}.values()), raw=None
        )
    if sorted(asked) == sorted(result.call_id for answer in answers for result in answer.results):
        return [Step(message, tuple(answers))]
    whole = tuple(results.get(id) or ToolResult(id, NO_RESULT, is_error=True) for id in asked)
    words = [Step(without_results(answer)) for answer in answers if answer.role == "user"]
    return [Step(message, (Message("tool", results=whole),)), *words]


def _results_by_asker(messages: Sequence[Message]) -> dict[int, dict[str, ToolResult]]:
    asked_at: dict[str, int] = {}
    results: dict[int, dict[str, ToolResult]] = {}
    for index, message in enumerate(messages):
        for result in message.results:
            results.setdefault(asked_at.get(result.call_id, -1), {}).setdefault(result.call_id, result)
        asked_at |= {call.id: index for call in message.calls}
    return results
