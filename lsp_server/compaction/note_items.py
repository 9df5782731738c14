"""The entries of the note's lists. Each function ranks its own, the one to keep longest first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lsp_server.base.secrets import holds_keys
from lsp_server.base.wording import plural
from lsp_server.compaction.attempts import LastAttempt
from lsp_server.compaction.clipping import clip, one_line
from lsp_server.compaction.excerpts import LONGEST_LINE
from lsp_server.compaction.facts import ConversationFacts, SeenPassage
from lsp_server.compaction.files import NEVER, TrackedFile
from lsp_server.compaction.focus import Focus
from lsp_server.compaction.note_sections import NoteSection
from lsp_server.compaction.plans import is_finished
from lsp_server.compaction.prose import (
    CONCLUSION,
    DECISION,
    FIRM_DECISION,
    PASSING,
    SMALL_TALK,
    sentences,
    without_code,
)

_MOST_ERRORS = 3


@dataclass(frozen=True, slots=True)
class NoteItem:
    text: str
    place: float  # its order in the note


def carried(facts: ConversationFacts, section: NoteSection) -> list[NoteItem]:
    return _in_order(facts.carried.get(section, []), start=NEVER)


def focus_quotes(facts: ConversationFacts, focus: Focus) -> list[SeenPassage]:
    if not focus.terms:
        return []
    passages = [
        SeenPassage("assistant", entry, NEVER, carried_from=section)
        for section in (NoteSection.FOCUS, NoteSection.FINDINGS, NoteSection.REPORTS)
        for entry in facts.carried.get(section, [])
    ]
    passages += [passage for passage in facts.passages if passage.carried_from is not NoteSection.NAMES]
    return focus.quotes(passages + _unwrapped_lines(facts))


def on_request(facts: ConversationFacts, quotes: list[SeenPassage], shown: Callable[[str], bool]) -> list[NoteItem]:
    entries = [NoteItem(_attributed(quote), quote.at) for quote in quotes if not shown(quote.text)]
    texts = {entry.text for entry in entries}
    return entries + [entry for entry in carried(facts, NoteSection.FOCUS) if entry.text not in texts]


def plan(facts: ConversationFacts, size: int) -> list[NoteItem]:
    """What is still to do comes first."""
    entries = _in_order(clip(task, size) for task in facts.plans.tasks.values())
    return sorted(entries, key=lambda entry: (True, -entry.place) if is_finished(entry.text) else (False, 0))


def findings(facts: ConversationFacts, shown: Callable[[str], bool]) -> list[NoteItem]:
    """What the assistant decided, however long ago, and what it lately concluded; not what it would do next."""
    worth: dict[str, tuple[float, NoteItem]] = {}
    for place, passage in enumerate(facts.passages):
        if passage.voice != "assistant" or shown(passage.text) or "<proposed_plan>" in passage.text:
            continue
        said = [text.lstrip("-* ") for text in sentences(without_code(passage.text[:8000])) if text[0] not in "#|"]
        said = [
            text for text in said if FIRM_DECISION.search(text) or not (SMALL_TALK.match(text) or PASSING.search(text))
        ]
        decided = [index for index, text in enumerate(said) if DECISION.search(text)]
        concluded = [index for index, text in enumerate(said) if CONCLUSION.search(text)]
        age = facts.now - passage.at
        for start in decided[:2] or concluded[:1]:
            gives_reason = len(said[start]) < 80 or start + 1 in concluded
            text = one_line(" ".join(said[start : start + (2 if gives_reason else 1)]), 300)
            if len(text.encode(errors="replace")) >= 30 and not shown(text[:50]):
                is_firm = bool(FIRM_DECISION.search(text))
                weight = 3 if is_firm else (2 if decided else 1.5) / (1 + age / 30)
                worth[text[:50]] = (weight - age / 1000, NoteItem(text, place))
    ranked = [entry for _, entry in sorted(worth.values(), key=lambda pair: -pair[0])]
    return ranked[:2] + carried(facts, NoteSection.FINDINGS)[::-1] + ranked[2:]


def changed_files(facts: ConversationFacts) -> list[NoteItem]:
    files = [file for file in facts.files.all if file.changed_at > NEVER]
    files.sort(key=lambda file: (file.deleted, not file.edits, -file.changed_at))
    return _in_order(one_line(file.path, 400) + _changes(file) for file in files)


def read_files(facts: ConversationFacts) -> list[NoteItem]:
    files = [file for file in facts.files.all if file.read_at > NEVER and file.changed_at == NEVER]
    return _in_order(one_line(file.path, 400) for file in sorted(files, key=lambda file: -file.read_at))


def open_errors(facts: ConversationFacts, size: int, shown: Callable[[str], bool]) -> list[NoteItem]:
    entries: list[NoteItem] = []
    # A check that fails says more about the work than a mistyped command does.
    for attempt in sorted(facts.attempts.failures, key=lambda attempt: not attempt.checks)[:_MOST_ERRORS]:
        trouble = attempt.output.trouble(size // (1 + len(entries)))
        quote = ":\n" + quoted(trouble) if trouble and not shown(trouble.rpartition("\n")[2]) else ""
        entries.append(NoteItem(_verdict(attempt) + since(facts, attempt) + quote, attempt.at))
    return entries


def commands(facts: ConversationFacts, listed: str) -> list[NoteItem]:
    """The last run of each that worked, apart from those that the section `listed` holds."""
    attempts = [a for a in facts.attempts.by_essence.values() if not a.failed and _verdict(a) not in listed]
    # A one-off script says little once it is cut to a line, and the way to run the checks is needed again.
    attempts.sort(key=lambda a: (10 + facts.now - a.at) * (4 if "\n" in a.what else 1) / (4 if a.checks else 1))
    return [NoteItem(outcome(attempt), attempt.at) for attempt in attempts[:200]]


def outcome(attempt: LastAttempt, remark: str = "") -> str:
    return ": ".join(filter(None, (_verdict(attempt) + remark, attempt.output.gist())))


def since(facts: ConversationFacts, attempt: LastAttempt) -> str:
    changes = sum(file.changed_at > attempt.at for file in facts.files.all)
    return f", not run again since {plural(changes, 'file')} changed" if changes else ""


def reports(facts: ConversationFacts, size: int, shown: Callable[[str], bool]) -> list[NoteItem]:
    newest = [report for report in facts.reports[:-100:-1] if not shown(report.text)]
    entries = [
        NoteItem(f"{r.tool} returned:\n{quoted(clip(r.text.strip(), size, end_share=0.3))}", r.at) for r in newest
    ]
    return entries + carried(facts, NoteSection.REPORTS)[::-1]


def _unwrapped_lines(facts: ConversationFacts) -> list[SeenPassage]:
    """Lines of files that are too long to be shown as code, such as paragraphs."""
    files = [file for file in facts.files.all if not any(holds_keys(f.path) for f in (file, *file.members))]
    lines = ((file, line) for file in files for _, passage in file.passages() for line in passage)
    return [
        SeenPassage("output", line.text, line.read_at, f"read {f.path}")
        for f, line in lines
        if len(line.text) >= LONGEST_LINE
    ]


def _verdict(attempt: LastAttempt) -> str:
    code = attempt.output.exit_code
    verdict = "failed"
    if not attempt.failed:
        verdict = "ran" if code is None else "ok"
    return f"`{one_line(attempt.what, 140)}` → {verdict}" + (f" (exit {code})" if code else "")


def _changes(file: TrackedFile) -> str:
    if file.deleted:
        return " (deleted)"
    changes = []
    if file.written:
        changes.append("written")
    if file.edits:
        changes.append(plural(file.edits, "edit"))
    return f" ({', '.join(changes)})" if changes else ""


def _attributed(quote: SeenPassage) -> str:
    if quote.carried_from:
        return quote.text
    who = {"user": "The user said", "assistant": "The assistant said", "call": "A tool call had"}
    return f"{who.get(quote.voice, f'Output of `{quote.tool}`')}: “{quote.text}”"


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines() if line.strip())


def _in_order(texts: Iterable[str], start: int = 0) -> list[NoteItem]:
    return [NoteItem(text, place) for place, text in enumerate(texts, start)]
