"""The sizes of a witness's parts, in the unit that declarations use."""

from collections.abc import Iterable

from lsp_server.sessions.witness import Part
from lsp_server.tokens.models import Model


def size_of(parts: Iterable[Part], model: Model) -> int:
    """With their wrappers."""
    parts = list(parts)
    counted = model.count("".join(part.wrapper + part.text for part in parts))
    return model.to_o200k(counted) + sum(part.unseen_tokens for part in parts)
