"""The files and lines that the current request points at, and how far the work on it has come."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from lsp_server.compaction.facts import ConversationFacts
from lsp_server.compaction.files import TrackedFile

_FILE_OR_LINES = re.compile(
    r"(?<![\w.-])(?P<file>[\w.-]{1,100}\.[A-Za-z]\w{0,5})\b"
    r"|(?:\b[Ll]ines? ~?|(?<=[A-Za-z]):|\bL)(?P<first>\d{1,5})(?: ?[-–] ?L?(?P<last>\d{1,5}))?"
)
_GO_AHEAD = 60  # characters; a shorter request, as "do it", leaves it to what was said before
_LONGEST = 30_000


@dataclass(frozen=True, slots=True)
class Assignment:
    given_at: int
    has_led_to_edits: bool
    reads: list[int]  # when each file that has been read since was last read, in order
    _mentions: Counter[str]  # by file name
    _lines: dict[str, list[tuple[int, int]]]  # the first and last of each range, by file name

    @classmethod
    def of(cls, facts: ConversationFacts) -> "Assignment":
        files, given_at = facts.files.all, facts.asked_at
        known = {_name(file) for file in files}
        mentions: Counter[str] = Counter()
        lines = defaultdict(list)
        name = ""  # line numbers belong to the file that was named last
        for found in _FILE_OR_LINES.finditer(_wording(facts)):
            if found["first"]:
                lines[name].append((int(found["first"]), int(found["last"] or found["first"])))
            elif found["file"] in known:
                name = found["file"]
                mentions[name] += 1
        reads = sorted(file.read_at for file in files if file.read_at > given_at)
        return cls(given_at, any(file.changed_at > given_at for file in files), reads, mentions, lines)

    def mentions_of(self, file: TrackedFile) -> int:
        return self._mentions[_name(file)]

    def lines_in(self, file: TrackedFile) -> list[tuple[int, int]]:
        return self._lines.get(_name(file), [])


def _wording(facts: ConversationFacts) -> str:
    asked = [passage for passage in facts.passages if passage.voice == "user"]
    texts = [*(passage.text for passage in asked[-3:] if passage.at >= facts.asked_at), facts.plans.written]
    if sum(map(len, texts)) < _GO_AHEAD:
        replies = (p.text for p in facts.passages if p.voice == "assistant" and p.at == facts.asked_at)
        texts = [*(passage.text for passage in asked[-2:]), *replies]
    return "\n".join(texts)[:_LONGEST]


def _name(file: TrackedFile) -> str:
    return file.path.replace("\\", "/").rpartition("/")[2]
