"""A source as it may be shown, stored or sent to a model."""

from collections.abc import Callable, Iterator

from lsp_server.agents.sources import Piece, Source
from lsp_server.base.secret_files import value_spans
from lsp_server.base.secret_values import is_generated
from lsp_server.base.secrets import hider, holds_keys, masked_text, secrets_in, with_masks


def masked_source(source: Source) -> Source:
    """With the secrets masked in its text and in all that it imports. Offsets within a piece no longer hold."""
    return _masked(source, hider(_secrets(source)), in_key_file=False)


def _secrets(top: Source) -> Iterator[str]:
    """What one file shows to be a secret may stand unnamed in another."""
    for source in top.walk():
        text = source.own_text
        yield from secrets_in(text)
        if _is_key_file(source):
            yield from filter(is_generated, (text[start:end].strip("\"'") for start, end in value_spans(text)))


def _masked(source: Source, hide: Callable[[str], str], *, in_key_file: bool) -> Source:
    in_key_file = in_key_file or _is_key_file(source)

    def masked_piece(piece: Piece) -> Piece:
        values = value_spans(piece.text) if in_key_file else ()
        return Piece(hide(masked_text(with_masks(piece.text, values))), piece.start)

    parts = tuple(
        _masked(part, hide, in_key_file=in_key_file) if isinstance(part, Source) else masked_piece(part)
        for part in source.parts
    )
    return source._replace(parts=parts, description=masked_text(source.description))


def _is_key_file(source: Source) -> bool:
    return any(path and holds_keys(str(path)) for path in (source.path, source.real))
