"""The Messages row, broken down: by tool, by result, by file and by turn."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lsp_server.usage.report import ConversationUsage, RepeatedRead, ResultUsage, ToolUsage, Turn
from lsp_server.usage.weights import CallWeight, History, Weight

NAMED_RESULTS = 5
NAMED_FILES = 10
_LOST_CALL = CallWeight("", "(call not in the conversation)", "other", "", 0)


@dataclass(frozen=True, slots=True)
class Traffic:
    """The tool traffic that suggestions look at."""

    shell_results: int = 0
    read_calls: int = 0
    read_results: int = 0


def break_down(history: History, fixed_cost: int) -> tuple[ConversationUsage, Traffic]:
    words: defaultdict[str, int] = defaultdict(int)
    frames: defaultdict[str, int] = defaultdict(int)
    calls: list[CallWeight] = []
    results: list[tuple[int, int, CallWeight]] = []  # tokens, turn, call
    latest: dict[str, CallWeight] = {}  # some servers repeat ids
    growth: list[Turn] = []
    for number, turn in enumerate(_turns(history.weights), start=1):
        by_tool: defaultdict[str, int] = defaultdict(int)
        for author, tokens, made, answered, _ in turn:
            for call_id, cost in answered:
                call = latest.get(call_id, _LOST_CALL)
                results.append((cost, number, call))
                by_tool[call.name] += cost
                tokens -= cost
            for call in made:
                latest[call.id] = call
                calls.append(call)
                by_tool[call.name] += call.tokens
                tokens -= call.tokens
            if author == "tool" and answered:  # its frame goes with the tool, but the limits see results alone
                frames[results[-1][2].name] += tokens
            else:
                words[author] += tokens
        growth.append(_turn(turn, by_tool, growth[-1] if growth else Turn(0, 0, fixed_cost, False, None)))

    largest = heapq.nlargest(NAMED_RESULTS, results, key=lambda result: result[0])
    usage = ConversationUsage(
        session_id=history.session_id,
        path=history.path,
        messages=sum(weight.author != "system" for weight in history.weights),
        compactions=history.compactions,
        user_tokens=words["user"],
        assistant_tokens=words["assistant"],
        injected_tokens=words["injected"],
        tools=_by_tool(calls, results, frames),
        largest_results=tuple(ResultUsage(call.name, call.file, turn, cost) for cost, turn, call in largest if cost),
        repeated_reads=_repeated_reads(results),
        growth=tuple(growth),
        skipped=history.skipped,
    )
    return usage, Traffic(
        shell_results=sum(cost for cost, _, call in results if call.role == "shell"),
        read_calls=sum(call.tokens for call in calls if call.role == "read"),
        read_results=sum(cost for cost, _, call in results if call.role == "read"),
    )


def _turns(weights: Sequence[Weight]) -> Iterator[list[Weight]]:
    """A turn ends when the user speaks after an answer."""
    turn: list[Weight] = []
    asked = answered = False
    for weight in weights:
        if weight.author == "user" and answered:
            yield turn
            turn, answered = [], False
        asked = asked or weight.author == "user" or weight.reported is not None
        answered = answered or (asked and weight.author == "assistant")
        if weight.author != "system":
            turn.append(weight)
    if turn:
        yield turn


def _turn(weights: list[Weight], by_tool: dict[str, int], before: Turn) -> Turn:
    counted = sum(weight.tokens for weight in weights)
    reported = next((weight.reported for weight in reversed(weights) if weight.reported), None)
    added = reported - before.total if reported and before.reported else counted
    heaviest = max(by_tool, key=by_tool.__getitem__, default=None)
    return Turn(before.number + 1, added, reported or before.total + counted, bool(reported), heaviest)


def _by_tool(
    calls: list[CallWeight], results: list[tuple[int, int, CallWeight]], frames: dict[str, int]
) -> tuple[ToolUsage, ...]:
    counts = Counter(call.name for call in calls)
    costs: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    for call in calls:
        costs[call.name][0] += call.tokens
    for cost, _, call in results:
        costs[call.name][1] += cost
    tools = (ToolUsage(name, counts[name], made, back + frames.get(name, 0)) for name, (made, back) in costs.items())
    return tuple(sorted(tools, key=lambda tool: -tool.call_tokens - tool.result_tokens))


def _repeated_reads(results: list[tuple[int, int, CallWeight]]) -> tuple[RepeatedRead, ...]:
    reads: defaultdict[str, list[int]] = defaultdict(list)
    for cost, _, call in results:
        if call.file:
            reads[call.file.removeprefix("./")].append(cost)
    repeated = [RepeatedRead(file, len(each), sum(each), sum(each[:-1])) for file, each in reads.items() if each[1:]]
    return tuple(heapq.nlargest(NAMED_FILES, repeated, key=lambda read: read.repeated_tokens))
