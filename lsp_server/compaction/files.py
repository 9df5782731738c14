"""Each file's latest text, as far as the conversation shows it, with when each line was last given attention."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lsp_server.compaction.listings import FileListing

NEVER = -(10**6)
_LAST_LINE = 50_000  # of a file; what lies beyond is kept without its line numbers
_DISTINCTIVE = 20  # characters that let a line tell where a listing belongs
_LAST_SHIFT = 60  # lines; further off, it is more likely a like line in another place
_FILES_WITH_TEXT = 200  # the most recently used; older ones are only listed
_LOOSE_PASSAGES = 40  # of one file
_OUTPUTS_OF_A_FILE = 10
_MOST_MATCHES = 50  # of one edit of several lines; each costs a search of the file
_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")


@dataclass(slots=True)
class TrackedLine:
    """Times are counted in tool calls."""

    text: str
    read_at: int = NEVER
    read_among: int = 0  # how many lines that read showed: a narrow one says more
    edited_at: int = NEVER
    found_at: int = NEVER  # by a search
    blamed_at: int = NEVER  # by an error, or by an edit that failed


@dataclass(slots=True, eq=False)
class TrackedFile:
    path: str
    lines: list[TrackedLine | None] = field(default_factory=list)  # None: never shown
    loose: list[list[TrackedLine]] = field(default_factory=list)  # passages whose place is not known
    edits: int = 0
    written: bool = False  # as a whole
    deleted: bool = False
    stale: bool = False  # changed in a way that the conversation does not show
    read_at: int = NEVER
    changed_at: int = NEVER
    # One command may print several files with nothing between them. Such output is held like a file of its own.
    members: "list[TrackedFile]" = field(default_factory=list, repr=False)
    printed_in: "list[TrackedFile]" = field(default_factory=list, repr=False)

    @property
    def touched_at(self) -> int:
        return max(self.read_at, self.changed_at, *(file.touched_at for file in self.members))

    def passages(self) -> Iterator[tuple[int | None, list[TrackedLine]]]:
        """Runs of known lines, each with the number of its first."""
        run: list[TrackedLine] = []
        for index, line in enumerate([*self.lines, None]):
            if line:
                run.append(line)
            elif run:
                yield index - len(run) + 1, run
                run = []
        yield from ((None, passage) for passage in self.loose)

    def show(self, listing: FileListing, *, whole: bool = False) -> list[TrackedLine]:
        """Takes `listing` as the truth about its lines, and returns them."""
        if not listing or min(listing) < 1 or max(listing) > _LAST_LINE:
            return self.show_somewhere(list(listing.values()))
        self._realign(listing)
        shown = set(listing.values())
        known = {line.text: line for passage in self.loose for line in passage if len(line.text) >= _DISTINCTIVE}
        self.loose = [p for p in self.loose if not any(line.text in shown and line.text in known for line in p)]
        self.lines += [None] * (max(listing) - len(self.lines))
        if whole:
            del self.lines[max(listing) :], self.loose[:]
            self.stale = False
        self.deleted = False
        lines = []
        for number, text in listing.items():
            line = self.lines[number - 1]
            if not line or line.text != text:
                line = self.lines[number - 1] = known.pop(text, None) or TrackedLine(text)
            lines.append(line)
        return lines

    def show_somewhere(self, texts: Sequence[str]) -> list[TrackedLine]:
        if not texts:
            return []
        if found := self._find("\n".join(texts)):
            lines, first, last = found[:3]
            return [line for line in lines[first : last + 1] if line]
        self.loose = [*self.loose[-_LOOSE_PASSAGES:], [TrackedLine(text) for text in texts]]
        return self.loose[-1]

    def replace(self, old: str, new: str, *, everywhere: bool = False) -> list[TrackedLine]:
        """Applies an edit, and returns the lines that it leaves."""
        if not old or (old in new and self._find(new)):
            return self.show_somewhere(new.split("\n"))
        if not self.has(old):
            self._forget(old)
            return self.show_somewhere(new.split("\n")) if new else []
        if everywhere and "\n" not in old + new:
            changed = [line for _, passage in self.passages() for line in passage if old in line.text]
            for line in changed:
                line.text = line.text.replace(old, new)
            return changed
        changed = self._replace_first(old, new)
        if everywhere and old not in new:
            for _ in range(_MOST_MATCHES):
                if not (more := self._replace_first(old, new)):
                    return changed
                changed += more
            self.stale = True
        return changed

    def _replace_first(self, old: str, new: str) -> list[TrackedLine]:
        if not (found := self._find(old)):
            return []
        lines, first, last, before, after = found
        changed = [TrackedLine(text) for text in (before + new + after).split("\n")]
        lines[first : last + 1] = changed
        return changed

    def insert(self, after_line: int, new: str) -> list[TrackedLine]:
        texts = new.removesuffix("\n").split("\n")
        if not 0 <= after_line <= len(self.lines) or self._find(new):
            return self.show_somewhere(texts)
        inserted = [TrackedLine(text) for text in texts]
        self.lines[after_line:after_line] = inserted
        return inserted

    def has(self, text: str) -> bool:
        return self._find(text) is not None

    def forget_text(self) -> None:
        self.lines, self.loose, self.stale = [], [], False

    def lines_like(self, text: str) -> list[TrackedLine]:
        wanted = {line.strip() for line in text.split("\n") if len(line.strip()) >= _DISTINCTIVE}
        return [line for _, passage in self.passages() for line in passage if line.text.strip() in wanted]

    def _find(self, text: str) -> "tuple[list[TrackedLine | None], int, int, str, str] | None":
        """The list that holds `text`, its first and last line there, and the rest of those two lines."""
        lines: list[TrackedLine | None]
        for lines in (self.lines, *self.loose):  # type: ignore[assignment]
            joined = "\n".join([line.text if line else "\0" for line in lines])
            if lines and (start := joined.find(text)) >= 0:
                first = joined.count("\n", 0, start)
                before = joined[joined.rfind("\n", 0, start) + 1 : start]
                return lines, first, first + text.count("\n"), before, joined[start + len(text) :].partition("\n")[0]
        return None

    def _forget(self, old: str) -> None:
        """An edit replaced text that we hold only in part: that part must not pass for current."""
        wanted = {text for text in old.split("\n") if len(text.strip()) >= _DISTINCTIVE}
        self.lines = [None if line and line.text in wanted else line for line in self.lines]
        self.loose = [passage for passage in self.loose if not any(line.text in wanted for line in passage)]

    def _realign(self, listing: FileListing) -> None:
        """Changes that we did not see move lines. One that `listing` shows again tells by how much."""
        texts = [line.text if line else None for line in self.lines]
        anchors = [(number, text) for number, text in listing.items() if len(text) >= 2 * _DISTINCTIVE][:8]
        for number, text in anchors:
            if texts.count(text) == 1:
                shift = number - 1 - texts.index(text)
                start = min(listing) - 1
                if 0 < shift < _LAST_SHIFT:
                    self.lines[max(0, start - shift) : max(0, start - shift)] = [None] * shift
                elif 0 < -shift < _LAST_SHIFT:
                    del self.lines[start : start - shift]
                return


class TrackedFiles:
    """The files of a conversation, which spells one path now in full and now from a working folder."""

    def __init__(self) -> None:
        self.all: list[TrackedFile] = []
        self._by_spelling: dict[str, TrackedFile] = {}
        self._by_ending: dict[str, list[str]] = {}  # full paths
        self._full_paths: list[str] = []
        self._with_text: dict[int, TrackedFile] = {}

    def at(self, path: str) -> TrackedFile:
        normal, file = _normal(path), self.find(path)
        if not file:
            self.all.append(file := TrackedFile(path))
        if _ABSOLUTE.match(normal) and normal not in self._by_spelling:
            file.path = path
            self._full_paths.append(normal)
            for ending in _endings(normal):
                self._by_ending.setdefault(ending, []).append(normal)
        self._by_spelling[normal] = file
        if len(self._with_text) >= 2 * _FILES_WITH_TEXT:
            for old in sorted(self._with_text.values(), key=lambda file: file.touched_at)[:_FILES_WITH_TEXT]:
                self._with_text.pop(id(old)).forget_text()
        self._with_text[id(file)] = file
        return file

    def printed_together(self, files: Sequence[TrackedFile]) -> TrackedFile:
        members = list(dict.fromkeys(files))
        self.all.append(output := TrackedFile(" + ".join(file.path for file in members), members=members))
        self._with_text[id(output)] = output
        for file in members:
            for old in file.printed_in[:-_OUTPUTS_OF_A_FILE]:
                old.forget_text()
            file.printed_in = [*file.printed_in[-_OUTPUTS_OF_A_FILE:], output]
        return output

    def find(self, path: str) -> TrackedFile | None:
        path = _normal(path)
        if file := self._by_spelling.get(path):
            return file
        if _ABSOLUTE.match(path):
            known = ((ending, self._by_spelling.get(ending)) for ending in _endings(path))
            alike = [
                f for ending, f in known if f and not _ABSOLUTE.match(_normal(f.path)) and self._in_work(path, ending)
            ]
            return alike[0] if alike else None
        fulls = [full for full in self._by_ending.get(path, [])[-20:] if self._in_work(full, path)]
        return self._by_spelling[min(fulls, key=len)] if fulls else None

    def _in_work(self, full: str, ending: str) -> bool:
        """The folder that `ending` starts from must hold the work, or `util.py` would pass for any `util.py`."""
        recent = self._full_paths[-20:]
        return not recent or 2 * sum(path.startswith(full.removesuffix(ending)) for path in recent) > len(recent)


def _endings(path: str) -> list[str]:
    """The longest first."""
    parts = path.split("/")[1:][-12:]
    return ["/".join(parts[index:]) for index in range(len(parts))]


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
