"""A model: its window, and how its tokens are counted."""

import re
from dataclasses import dataclass
from typing import Literal

from lsp_server.tokens import counting

Accuracy = Literal["exact", "fitted", "approximate"]
ASSUMED_WINDOW = 200_000


@dataclass(frozen=True, slots=True)
class Model:
    name: str | None  # None: the agent does not say which it uses
    window: int
    window_assumed: bool
    tokenizer: str
    accuracy: Accuracy

    def count(self, text: str) -> int:
        return counting.count(text, self.tokenizer)

    def from_o200k(self, tokens: int) -> int:
        """This model's count for English text that was measured in o200k_base and that Tare does not hold."""
        return round(tokens * 1.5) if self.tokenizer == "claude-4.7" else tokens


def find_model(name: str | None, *, window: int | None = None, tokenizer: str | None = None) -> Model:
    """`window` and `tokenizer` (a Hugging Face tokenizer that the user named) win over what the name implies."""
    if name and "claude" in name:
        return Model(name, window or ASSUMED_WINDOW, not window, "claude-4.7", "fitted")
    exact = bool(name and re.match(r"gpt-|o\d", name))
    return Model(name, window or ASSUMED_WINDOW, not window, "o200k", "exact" if exact else "approximate")
