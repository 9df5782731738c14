"""The order in which a change's files are saved, so that moved text is in some file wherever saving stops."""

from collections.abc import Mapping
from pathlib import Path

from lsp_server.base import limits
from lsp_server.workspace.snapshot import Snapshot


def in_safe_order(
    snapshot: Snapshot, texts: Mapping[Path, str | None], most_bytes: int = limits.TEXT_BYTES
) -> dict[Path, bool]:
    """Each file, with whether text may move into it: it loses no line, or gains one that another loses."""
    old = {path: _lines(snapshot.file(path, most_bytes).text) for path in texts}
    new = {path: _lines(text or "") for path, text in texts.items()}
    leaving = {line for path in texts for line in old[path] - new[path]}
    only_gaining = [path for path in texts if old[path] <= new[path] and texts[path] is not None]
    receiving = [path for path in texts if not leaving.isdisjoint(new[path] - old[path])]
    order = dict.fromkeys([*only_gaining, *receiving], True)
    for path in sorted(texts, key=lambda path: texts[path] is None):
        order.setdefault(path, False)
    return order


def _lines(text: str) -> set[str]:
    return set(text.splitlines()) - {""}
