"""Reading the records that a ledger does not have yet."""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Callable
from typing import IO

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.sessions.billing import claude, codex, copilot, exported, gemini
from lsp_server.sessions.billing.reading import KeptLedger
from lsp_server.sessions.finding import SessionFile
from lsp_server.sessions.first_request.reading import HEAD_READERS
from lsp_server.sessions.forks import inherited, joined
from lsp_server.sessions.formats.session_format import WRONG_DATA, Record
from lsp_server.sessions.log import RECORD_BYTES, ends_of, lines_in, parse_record, require_utf_8
from lsp_server.sessions.reading import opened
from lsp_server.sessions.requests import MAIN, Ledger, source_of
from lsp_server.sessions.storage import FormatName
from lsp_server.sessions.witness import Witness
from lsp_server.tokens.counting import count_ahead
from lsp_server.tokens.models import find_model

_READERS: dict[FormatName, Callable[[Ledger, Record], None]] = {
    "claude": claude.take,
    "codex": codex.take,
    "gemini": gemini.take,
    "copilot": copilot.take,
    "opencode": exported.take,
    "cline": exported.take,
}


def read_on(kept: KeptLedger, saved: SessionFile, format_name: FormatName) -> KeptLedger:
    with opened(saved.path) as own:
        file = joined(inherited(saved.path) if format_name == "codex" else (), own)
        has_grown = saved.path.suffix == ".jsonl" and saved.size > kept.status[0] and kept.mark == _mark(file, kept.end)
        head = None
        if not has_grown or len(kept.ledger.requests) < 2:  # the tools are saved after the first reply
            kept, head = KeptLedger(Ledger()), HEAD_READERS.get(format_name, lambda: None)()
        ledger, take = kept.ledger, _READERS[format_name]
        is_document = format_name == "gemini" and saved.path.suffix == ".json"
        require_utf_8(file, saved.path)
        file.seek(end := kept.end)
        ledger.ends_in_mid_line = False
        for line in [file.read(RECORD_BYTES)] if is_document else lines_in(file):
            stop_if_abandoned()
            record = None
            try:
                take(ledger, record := parse_record(line))
                if head and not head.is_done:
                    head.take(record)
            except WRONG_DATA:
                if record is None and not line.endswith(b"\n"):  # it may be still being written
                    ledger.ends_in_mid_line = not line.isspace()
                    break
                if not line.isspace():
                    ledger.damaged_lines += 1
            end = file.tell()
        with contextlib.suppress(*WRONG_DATA):
            if head and (witness := head.witness(saved.path)):
                _weigh_opening(ledger, witness)
        return KeptLedger(ledger, (saved.size, saved.modified), end, _mark(file, end))


def _mark(file: IO[bytes], end: int) -> str:
    return hashlib.sha256(ends_of(file, end)).hexdigest()[:32]


def _weigh_opening(ledger: Ledger, witness: Witness) -> None:
    """Only this text goes through the tokenizer: every later request pays for it, so its size matters most."""
    first = next((request for request in ledger.requests if request.thread == MAIN), None)
    if first is None:
        return
    first.added, first.uses = {}, {use: count for use, count in first.uses.items() if not use.startswith("hook:")}
    texts: dict[str, list[str]] = {}
    nameless, seen = Counter(part.event for part in witness.of("hook") if not part.name), Counter[str]()
    for part in witness.parts:
        source = source_of(part)
        if part.kind == "hook":
            if not part.name:  # then its place among the outputs of its event may tell which it is
                source += f"{seen[part.event]}/{nameless[part.event]}"
                seen[part.event] += 1
            first.count_use(source)
        texts.setdefault(source, []).append(part.wrapper + part.text)
    model, whole = find_model(first.model, window=1), {source: "".join(pieces) for source, pieces in texts.items()}
    count_ahead(whole.values())
    sizes = Counter({source: model.count(text) for source, text in whole.items()})
    ledger.opening, ledger.shows = dict(+sizes), sorted(witness.shows)
