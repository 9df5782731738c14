"""One saved conversation, as its agent would replay it."""

import contextlib
import dataclasses
import functools
import io
import operator
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.errors import TareError
from lsp_server.conversation.messages import Message, ToolDefinition
from lsp_server.conversation.writing import with_result_texts
from lsp_server.sessions.exports import cline, opencode
from lsp_server.sessions.exports.cline_files import is_clines
from lsp_server.sessions.exports.opencode_database import is_in_database
from lsp_server.sessions.finding import NothingSaid
from lsp_server.sessions.forks import Stretch, inherited, joined
from lsp_server.sessions.formats.session_format import WRONG_DATA, Author, Place, SavedMessage, SessionFormat
from lsp_server.sessions.log import Log

FILE_BYTES = 8 * 2**30  # one with thousands of screenshots has 1 or 2
_FOLLOWED_FILES = 2
_NO_PARENT = "Skipped the history that this fork inherited: the file of its parent was not found."
MOST_FOLLOWED_MESSAGES = 50_000  # more than any window holds
_logs: dict[Path, Log] = {}  # the most recently read last
_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Session:
    path: Path
    id: str
    version: str  # of the agent that saved it, where the file says
    folder: Path | None  # where it was started
    model: str | None
    window: int | None
    title: str  # the user's own words, unmasked
    entries: tuple[SavedMessage, ...]  # nothing from before the last compaction, and no abandoned branch
    tools: tuple[ToolDefinition, ...]  # of a saved request
    compactions: int
    has_opening: bool  # no compaction has come since the first request
    starts_whole: bool  # False where the first request held earlier messages that are not to be found
    inherited: tuple[Stretch, ...]  # of the conversations that it is a fork of
    skipped: tuple[str, ...]
    log: Log = field(repr=False)
    format: type[SessionFormat] = field(repr=False)

    @property
    def reported(self) -> int | None:
        """The provider's count of the last request, unless a compaction came after it."""
        return next((entry.reported for entry in reversed(self.entries) if entry.reported), None)

    @property
    def first_file(self) -> Path:
        return self.inherited[0].path if self.inherited else self.path

    def all_entries(self) -> tuple[SavedMessage, ...]:
        """The whole conversation, compactions notwithstanding."""
        if not self.compactions:
            return self.entries
        with _lock:
            return tuple((self.log.replay or _read_again(self.path, self.inherited)).all_entries())

    def messages(self, entries: Iterable[SavedMessage]) -> Iterator[Message]:
        """Read from the file one at a time."""
        with io.BytesIO(self.log.export) if self.log.export else opened(self.path) as own:
            file = joined(self.inherited, own)
            # A line that holds a list of messages is parsed once for all of them.
            shared = functools.lru_cache(maxsize=2)(functools.partial(self.log.record, file))

            def piece(author: Author, place: Place) -> Message:
                offset, *keys = (place,) if isinstance(place, int) else place
                record = shared(offset) if keys[1:] else self.log.record(file, offset)
                message = self.format.message(functools.reduce(operator.getitem, keys, record), author)
                # An agent's message is written in whichever shape is asked for, and a client's goes back as it came.
                return (
                    dataclasses.replace(message, raw=None) if self.format.name != "plain" and message.raw else message
                )

            try:
                for entry in entries:
                    stop_if_abandoned()
                    yield _cut(_joined([piece(entry.author, place) for place in entry.places], entry), entry.most_chars)
            except WRONG_DATA:
                with _lock:
                    _logs.pop(self.path, None)
                raise TareError(f"{self.path} was rewritten while it was being read. Try again.") from None


def read_session(path: Path) -> Session:
    """Of a file that was read a moment ago, only what has been appended is read."""
    with _lock, opened(path) as own:
        stretches = inherited(path)
        file = joined(stretches, own)
        log = _logs.pop(path, None)
        log = log if log and log.continues_in(file) else Log()
        log.read_on(file, path)
        replay = _replay_of(log, path)
        entries = tuple(replay.entries())
        if len(entries) <= MOST_FOLLOWED_MESSAGES:
            _logs[path] = log
        else:
            log.replay = None  # its index is as large as the entries
        while len(_logs) > _FOLLOWED_FILES:
            del _logs[next(iter(_logs))]
        return Session(
            path=path,
            id=replay.id or path.stem,
            version=replay.version,
            folder=Path(replay.folder) if replay.folder and "\0" not in replay.folder else None,
            model=replay.model[:200] or None,
            window=replay.window,
            title=replay.title,
            entries=entries,
            tools=replay.tools,
            compactions=replay.compactions,
            has_opening=replay.has_opening,
            starts_whole=replay.starts_whole,
            inherited=stretches,
            skipped=(*log.skipped, _NO_PARENT) if replay.name == "codex" and not replay.starts_whole else log.skipped,
            log=log,
            format=type(replay),
        )


def _read_again(path: Path, before: tuple[Stretch, ...]) -> SessionFormat:
    """Of a conversation that was too long to keep its index."""
    log = Log()
    with opened(path) as file:
        log.read_on(joined(before, file), path)
    return _replay_of(log, path)


def _replay_of(log: Log, path: Path) -> SessionFormat:
    if log.replay is None and log.fault:
        raise TareError(f"{path} holds no conversation that can be read: {log.fault}")
    if log.replay is None:
        refusal = TareError if log.damage else NothingSaid
        raise refusal(
            f"{path} holds no conversation. Give a file that Claude Code, Codex or another agent "
            f"saved, or JSON messages in OpenAI's or Anthropic's shape. {' '.join(log.skipped)}".strip()
        )
    return log.replay


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise TareError(f"{path} is a folder, pipe or device, not a saved conversation.")
        if path.suffix == ".db":
            raise TareError(f"{path} holds many conversations. Name one as {path}/ID; `tare sessions` lists them.")
        with _open(path) as file:
            yield file
    except OSError as error:
        raise TareError(f"{path} cannot be read: {(error.strerror or 'reading failed').lower()}.") from None


def _open(path: Path) -> IO[bytes]:
    if is_in_database(path):
        return io.BytesIO(b"".join(opencode.export(path)))
    if is_clines(path):
        return io.BytesIO(b"".join(cline.export(path)))
    if path.stat().st_size > FILE_BYTES:
        raise TareError(f"{path} is over the limit of {FILE_BYTES // 2**30} GiB for a conversation.")
    return path.open("rb")


def _joined(pieces: list[Message], entry: SavedMessage) -> Message:
    injected = entry.author in ("injected", "summary")
    if len(pieces) == 1 and not injected:
        return pieces[0]
    return dataclasses.replace(
        pieces[0],
        text="\n".join(piece.text for piece in pieces if piece.text),
        thinking="\n".join(piece.thinking for piece in pieces if piece.thinking),
        calls=tuple(call for piece in pieces for call in piece.calls),
        images=sum(piece.images for piece in pieces),
        injected=injected,
        is_summary=entry.author == "summary",
    )


def _cut(message: Message, most: int | None) -> Message:
    if most is None:
        return message
    texts = {
        result.call_id: f"{result.text[: most // 2]}\n[… cut by the agent …]\n{result.text[-(most // 2) :]}"
        for result in message.results
        if len(result.text) > most
    }
    return with_result_texts(message, texts) if texts else message
