"""A model: its window, and how its tokens are counted."""

import re
from dataclasses import dataclass
from typing import Literal

from lsp_server.tokens import counting

Accuracy = Literal["exact", "fitted", "approximate"]
ASSUMED_WINDOW = 200_000

# Measured on Claude Code's own prompt and tools.
_PER_O200K_TOKEN = {counting.CLAUDE_OLD: 1.1, counting.CLAUDE_NEW: 1.5}

_TIER = "(?:opus|sonnet|haiku|fable|mythos)"
_CLAUDE = re.compile(rf"(?<![a-z])claude|(?:^|/){_TIER}(?:plan)?(?![a-z]|-mt)")
_CLAUDE_VERSION = re.compile(rf"(?:claude|{_TIER})[-_ ]?v?(\d{{1,2}})(?:[-._](\d{{1,2}}))?(?![\dk])")
_NAMED_AFTER_CLAUDE = re.compile("distill|qwen|llama|gemma|mistral")
_O200K = re.compile(r"(?<![a-z\d])(?:(?:chat)?gpt-?(?:4o|4\.[15]|[5-9]|oss)|codex-mini)|(?:^|[/:.])o[134](?:$|[-:])")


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
        return round(tokens * _PER_O200K_TOKEN.get(self.tokenizer, 1))

    def to_o200k(self, tokens: int) -> int:
        """The figure that `from_o200k` turns back into `tokens`, to within one."""
        return round(tokens / _PER_O200K_TOKEN.get(self.tokenizer, 1))


def find_model(name: str | None, *, window: int | None = None, tokenizer: str | None = None) -> Model:
    """`window` and `tokenizer` (a Hugging Face tokenizer that the user named) win over what the name implies."""
    spelling = (name or "").strip().lower()
    window = window or _window(spelling)
    implied, accuracy = _tokenizer(spelling)
    return Model(name, window or ASSUMED_WINDOW, not window, tokenizer or implied, "exact" if tokenizer else accuracy)


def _tokenizer(name: str) -> tuple[str, Accuracy]:
    if _CLAUDE.search(name) and not _NAMED_AFTER_CLAUDE.search(name):
        version = _CLAUDE_VERSION.search(name)  # an alias has none, and stands for the newest of its tier
        is_old = version and (int(version[1]), int(version[2] or 0)) < (4, 7)
        return counting.CLAUDE_OLD if is_old else counting.CLAUDE_NEW, "fitted"
    return counting.O200K, "exact" if _O200K.search(name) else "approximate"


def _window(name: str) -> int | None:
    if name.endswith("[1m]"):
        return 1_000_000
    if not name:
        return None
    from lsp_server.tokens.windows import known_window

    return known_window(name)
