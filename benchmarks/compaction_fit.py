"""Fit the weights that rank code in a note: python -m benchmarks.compaction_fit FILE…

A FILE is one that Claude Code or Codex saved (.jsonl), or a list of messages in OpenAI's shape (.json). At each cut,
the model says on which piece of code a span that the next edits needed falls, with a chance that grows with the
piece's size and exponentially with its worth. Every conversation counts alike. It needs the `fit` extra.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.compaction_notes import saved_cuts
from benchmarks.compaction_recall import Cut, code_in, cuts_of
from lsp_server.compaction.material import NoteMaterial
from lsp_server.compaction.ranking import signs_by_file
from lsp_server.compaction.saved import masked_conversation
from lsp_server.conversation.messages import Message
from lsp_server.conversation.parsing import parse_messages
from lsp_server.sessions.reading import read_session

_CUTS = 24
_PULL = 0.01  # towards the expected weights
# Signs that are rare in the conversations, but plainly matter when they are there. The others are drawn towards 0.
_EXPECTED = {"read": 2.6, "error": 1, "near_error": 2, "unfinished": 0.8, "owner_discussed": 1.4, "edited": 1}


@dataclass(frozen=True)
class Sample:
    conversation: str
    signs: Any  # a row for each piece
    sizes: Any
    needed: Any  # the share of the needed spans that starts in each piece


def sample_of(cut: Cut, messages: Sequence[Message]) -> tuple[list[str], Sample] | None:
    pieces = [each for file in signs_by_file(NoteMaterial(messages, None).facts) for each in file]
    codes = [code_in(piece.text) for piece, _ in pieces]
    joined = [f"{code}\n{after.partition(chr(10))[0]}" for code, after in zip(codes, [*codes[1:], ""], strict=False)]
    needed = np.zeros(len(pieces))
    for span in cut.needs["spans"]:
        holders = [index for index, code in enumerate(joined) if span in code]
        needed[holders] += 1 / max(1, len(holders)) / len(cut.needs["spans"])
    if not needed.any():
        return None
    rows = np.array([list(signs.values()) for _, signs in pieces], dtype=float)
    return list(pieces[0][1]), Sample(cut.conversation, rows, np.array([len(p.text) + 20 for p, _ in pieces]), needed)


def fitted(names: list[str], samples: Sequence[Sample], pull: float = _PULL) -> dict[str, float]:
    cuts = Counter(sample.conversation for sample in samples)
    expected = np.array([_EXPECTED.get(name, 0) for name in names])

    def loss(weights: Any) -> tuple[float, Any]:
        total, slope = pull * ((weights - expected) ** 2).sum(), 2 * pull * (weights - expected)
        for sample in samples:
            chances = sample.sizes * np.exp(sample.signs @ weights)
            chances /= chances.sum()
            needed = sample.needed / cuts[sample.conversation] / len(cuts)
            total -= needed @ np.log(chances)
            slope += (needed.sum() * chances - needed) @ sample.signs
        return total, slope

    return dict(zip(names, minimize(loss, expected, jac=True, method="L-BFGS-B").x, strict=True))


def cuts_with_messages(file: Path) -> Iterator[tuple[Cut, Sequence[Message]]]:
    if file.suffix == ".json":
        cuts = cuts_of(str(file), json.loads(file.read_text("utf-8")), _CUTS)
        yield from ((cut, parse_messages(cut.past).messages) for cut in cuts if cut.needs["spans"])
        return
    for cut, content in saved_cuts(file, _CUTS):
        if cut.needs["spans"]:
            with tempfile.TemporaryDirectory() as folder:
                (saved := Path(folder, "saved.jsonl")).write_bytes(content)
                yield cut, masked_conversation(read_session(saved))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    cuts = (each for file in parser.parse_args().files for each in cuts_with_messages(file))
    found = [sample for cut, messages in cuts if (sample := sample_of(cut, messages))]
    if not found:
        parser.error("no conversation goes on to edit code that it had shown")
    for name, weight in fitted(found[0][0], [sample for _, sample in found]).items():
        print(f"    {name}: float = {weight:.2f}")


if __name__ == "__main__":
    main()
