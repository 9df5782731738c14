"""Taking an edit of a settings file back: byte for byte if only Tare has written since, else by its keys."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lsp_server.workspace.config_edits import SettingEdit, edited, holds, inverse


@dataclass(frozen=True, slots=True)
class AppliedEdit:
    """It holds no text of the file but what the edit took out."""

    edit: SettingEdit
    inverse: SettingEdit
    digest: str  # of the text that the edit left
    splices: tuple[tuple[int, int, str], ...] | None  # that give the earlier text back; None if there was no file


History = tuple[AppliedEdit, ...]  # of one file, oldest first


def applied(text: str | None, history: History, edit: SettingEdit) -> tuple[str | None, History]:
    after = edited(text, edit)
    if after == text:
        return text, history
    splices = None if text is None else _splices(after or "", text)
    others = tuple(each for each in history if not _is_same(each.edit, edit))
    return after, (*others, AppliedEdit(edit, inverse(text, edit), _digest(after), splices))


def reverted(text: str | None, history: History, edit: SettingEdit) -> tuple[str | None, History]:
    """Without `edit`. If it is not in the history, its key or entry goes, with all that this leaves empty."""
    index = find(history, edit)
    if index is None:
        return edited(text, inverse(None, edit)) if holds(text, edit) else text, history
    earlier, target, later = history[:index], history[index], history[index + 1 :]
    before = text
    for each in reversed(history[index:]):
        if _digest(before) != each.digest:
            after = edited(text, target.inverse) if holds(text, edit) else text
            return after, (*earlier, *(_inheriting(other, target) for other in later))
        before = _spliced(before or "", each)
    for each in later:
        before, earlier = applied(before, earlier, each.edit)
    return before, earlier


def find(history: History, edit: SettingEdit) -> int | None:
    return next((index for index, each in enumerate(history) if _is_same(each.edit, edit)), None)


def _inheriting(later: AppliedEdit, gone: AppliedEdit) -> AppliedEdit:
    """A container that one edit made, and a later one filled, goes with the later one."""
    shared = _shared_start(later.edit.keys, gone.edit.keys)
    if gone.inverse.action not in ("unset", "remove") or gone.inverse.keeps > shared:
        return later
    return replace(later, inverse=replace(later.inverse, keeps=min(later.inverse.keeps, gone.inverse.keeps)))


def _is_same(one: SettingEdit, other: SettingEdit) -> bool:
    return (one.action, one.keys, one.value) == (other.action, other.keys, other.value)


def _splices(new: str, old: str) -> tuple[tuple[int, int, str], ...]:
    import difflib

    head = _shared_start(new, old)
    tail = _shared_start(new[head:][::-1], old[head:][::-1])
    new, old = new[head : len(new) - tail], old[head : len(old) - tail]
    steps = difflib.SequenceMatcher(None, new, old).get_opcodes()
    return tuple((head + start, head + end, old[a:b]) for kind, start, end, a, b in steps if kind != "equal")


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _spliced(text: str, edit: AppliedEdit) -> str | None:
    if edit.splices is None:
        return None
    for start, end, old in reversed(edit.splices):
        text = text[:start] + old + text[end:]
    return text


def _digest(text: str | None) -> str:
    return "" if text is None else hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
