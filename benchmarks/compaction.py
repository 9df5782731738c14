"""Score Tare's compaction beside two baselines: python -m benchmarks.compaction FOLDER [--share 0.2]

FOLDER holds conversations, each a JSON list of messages in OpenAI's shape.
"""

import argparse
import time
from pathlib import Path

from benchmarks.compaction_recall import Json, Method, cost, cuts_in, measure
from lsp_server.compaction.compact import compact
from lsp_server.conversation.parsing import parse_messages
from lsp_server.conversation.writing import write_messages
from lsp_server.tokens.models import find_model

_UNMASKED_STEPS = 5  # the best of 0, 1, 3, 5 and 10


def tare(messages: list[Json], budget: int) -> list[Json]:
    return write_messages(compact(parse_messages(messages), find_model("gpt-4o"), budget=budget).conversation)


def last_messages(messages: list[Json], budget: int) -> list[Json]:
    """What LangChain's `trim_messages` does by default: the newest whole messages that fit, in pairs or not."""
    start = len(messages)
    while start and (budget := budget - cost([messages[start - 1]])) >= 0:
        start -= 1
    return messages[start:]


def observation_masking(messages: list[Json], budget: int) -> list[Json]:
    """Keeps the first message, then the newest steps that fit. Only the last few results that fit stay unmasked."""
    kept: list[Json] = []
    left, unmasked = budget - cost(messages[:1]), _UNMASKED_STEPS
    starts = [index for index, message in enumerate(messages) if index and message["role"] != "tool"]
    for start, end in reversed(list(zip(starts, [*starts[1:], len(messages)], strict=True))):
        step = messages[start:end]
        if unmasked <= 0 or cost(step) > left:
            step = [step[0], *({**result, "content": "[omitted]"} for result in step[1:])]
        if len(step) > 1:
            unmasked -= 1
        if cost(step) <= left:
            kept, left = step + kept, left - cost(step)
    return messages[:1] + kept


METHODS: dict[str, Method] = {"Tare": tare, "Observation masking": observation_masking, "Last messages": last_messages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=0.2, help="the budget, as a share of the history")
    args = parser.parse_args()
    cuts = list(cuts_in(args.folder))
    if not cuts:
        parser.error(f"{args.folder} has no *.json conversation of 10,000 tokens with five tool steps after them")
    print(f"{len({cut.conversation for cut in cuts})} conversations, {len(cuts)} cuts, budget {args.share:.0%}\n")
    print("| Method | Score | Paths | Names | Spans | User | Valid |\n|---|---|---|---|---|---|---|")
    for name, method in METHODS.items():
        print(
            f"| {name} | " + " | ".join(f"{value:.1f}" for value in measure(cuts, method, args.share).values()) + " |"
        )
    largest = max((cut.past for cut in cuts), key=cost)
    started = time.process_time()
    tare(largest, cost(largest) // 5 + 1)  # a budget not yet tried, so that its counts are not remembered
    print(f"\nThe largest history, {cost(largest):,} tokens, takes {time.process_time() - started:.2f} s of CPU.")


if __name__ == "__main__":
    main()
