"""Token counts, remembered by section so that an edit costs only the section it touches."""

import functools
import re

from lsp_server.tokens.vocabulary import encoding

_BEFORE_HEADING = re.compile(r"\n#")


def count(text: str, tokenizer: str) -> int:
    starts = [0, *(match.start() + 1 for match in _BEFORE_HEADING.finditer(text)), len(text)]
    return sum(_count(text[a:b]) for a, b in zip(starts, starts[1:], strict=False))


@functools.lru_cache(maxsize=8192)
def _count(text: str) -> int:
    return len(encoding().encode_ordinary(text))
