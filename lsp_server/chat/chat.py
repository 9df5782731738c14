"""One open chat: its records, and its next request. Each record is stored before the client is told of it."""

import asyncio
import contextlib
import copy
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from filelock import FileLock

from lsp_server.base.cancelling import abandonable
from lsp_server.base.errors import TareError
from lsp_server.base.wording import markdown_text
from lsp_server.chat import cards
from lsp_server.chat.chat_history import ChatHistory, entry_record, message_record
from lsp_server.chat.first_models import read_first_models
from lsp_server.chat.host import ChatHost
from lsp_server.chat.locking import exclusively
from lsp_server.chat.mcp import Connections
from lsp_server.chat.prompt import Prompt, build_prompt
from lsp_server.chat.protocol import DeltaNotice, Transcript
from lsp_server.chat.questions import Questions
from lsp_server.chat.screen import Screen
from lsp_server.chat.store import ChatRecord, Journal
from lsp_server.chat.transcript import ChatState, TranscriptEntry
from lsp_server.chat.unstored_secrets import UnstoredSecrets
from lsp_server.chat.welcome import welcome
from lsp_server.chat.work_queue import Work, WorkQueue
from lsp_server.compaction.compact import Compaction
from lsp_server.conversation.messages import Message, ToolResult

INTERRUPTED = "The call was interrupted, and may or may not have had its effect."
_ANOTHER_WINDOW = TranscriptEntry("waiting", "notice", "Waiting for this chat's reply in another window.")
_SAVED_AGAIN = TranscriptEntry("unsaved", "notice", "This chat could not be saved for a while. All of it is now.")


class Chat:
    def __init__(self, host: ChatHost, journal: Journal) -> None:
        self.host, self.journal, self.id = host, journal, journal.path.stem
        self.history, self.connections = ChatHistory(), Connections()
        self.history.choices.earlier_models = read_first_models()
        self.screen, self._queue = Screen(host, self.id, self.history), WorkQueue(self.show)
        self.secrets, self.questions = UnstoredSecrets(), Questions(host, self.id, self.screen.draw_passing)
        self.following: asyncio.Task[None] | None = None
        self.previewed: tuple[object, Compaction] | None = None  # so that applying it gives what the user saw
        self._prompt: Prompt | None = None
        self._is_meter_stale = True
        self._is_client_behind = False  # it has not seen what another window added
        self._activities: list[str] = []
        self._refused: list[ChatRecord] = []  # by the disk: they are stored with the next record that it takes

    @property
    def busy(self) -> bool:
        return self._queue.is_running

    @property
    def unsaved(self) -> TranscriptEntry | None:
        """Says why, while there are records that the disk has refused."""
        entry = self.screen.passing.get("unsaved")
        return None if entry is _SAVED_AGAIN else entry

    def catch_up(self, own: Iterable[tuple[ChatRecord, ChatRecord | None]] = ()) -> None:
        """`own` are this window's new records: each as stored, and with its secrets unless it is applied already."""
        waiting = deque(own)
        for record in self.journal.read_new():
            if waiting and record == waiting[0][0]:
                if whole := waiting.popleft()[1]:
                    self.history.apply(whole)
                continue
            self.history.apply(record)
            self._is_client_behind |= "format" not in record
            if record.get("role") == "user":  # format 1 stored a message as typed, and a reply may yet echo it
                self.secrets.learn(str(record.get("text")))

    def record(self, *records: ChatRecord) -> None:
        """If the disk refuses, the chat goes on in memory and says so."""
        self._store_masked(records)
        self.screen.drop_expired_buttons()

    def _store_masked(self, records: Sequence[ChatRecord]) -> None:
        self._is_meter_stale |= any(record["type"] not in ("entry", "size") for record in records)
        self._store([(self.secrets.storable(record), record) for record in records])

    def _store(self, own: list[tuple[ChatRecord, ChatRecord]]) -> None:
        try:
            self.journal.append([*self._refused, *(stored for stored, _ in own)])
        except OSError as error:
            self._keep_in_memory(own)
            if not self.unsaved:
                cause = f"This chat is not being saved in {self.journal.path.parent}: {error.strerror}."
                self.screen.draw_passing(TranscriptEntry("unsaved", "error", markdown_text(cause), "failed"))
            return
        late, self._refused = self._refused, []
        self.catch_up([*((stored, None) for stored in late), *own])
        if late:
            self.screen.draw_passing(_SAVED_AGAIN)

    def _keep_in_memory(self, own: list[tuple[ChatRecord, ChatRecord]]) -> None:
        for stored, record in own:
            self._refused.append(stored)
            self.history.apply(record)

    def show(self, entry: TranscriptEntry, *records: ChatRecord) -> TranscriptEntry:
        """`records` are stored in the same write, so a crash keeps both or neither."""
        self._store_masked((*records, entry_record(entry)))
        self.screen.draw(entry)
        self.screen.drop_expired_buttons()
        return entry

    @contextlib.contextmanager
    def waiting_for(self, activity: str) -> Iterator[None]:
        self._activities.append(activity)
        self._tell_state()
        try:
            yield
        finally:
            self._activities.remove(activity)
            self._tell_state()

    def _tell_state(self) -> None:
        if self._prompt:
            self.host.notify("tare/chat/state", self._state(self._prompt))

    def stream(self, entry_id: str, text: str, *, stored_text: str) -> None:
        delta = {"type": "delta", "id": entry_id, "text": text}
        keep = self._keep_in_memory if self._refused else self._store  # a full disk is not tried again for each word
        keep([(delta | {"text": stored_text}, delta)])
        self.host.notify("tare/chat/delta", DeltaNotice(self.id, entry_id, text))

    async def prompt(self) -> Prompt:
        """The next request, from the files as they are now. The meter follows it."""
        now = self.history
        history = replace(now, sent=[*now.sent], read=[*now.read], choices=copy.deepcopy(now.choices))
        self._is_meter_stale = False
        self._prompt = prompt = await asyncio.to_thread(
            lambda: build_prompt(self.host.project(self.journal.folder), self.host.settings, history)
        )
        if endpoint := prompt.setup.endpoint:
            now.choices.earlier_models.setdefault(endpoint.host, prompt.setup.connected_model)
        self._tell_state()
        return prompt

    async def update_meter(self) -> None:
        if self._prompt and not self._is_meter_stale:
            self._tell_state()
        else:
            with contextlib.suppress(TareError, OSError):  # the next message or command says what is wrong
                await self.prompt()

    async def transcript(self) -> Transcript:
        prompt, self._is_client_behind = await self.prompt(), False
        return Transcript(self._state(prompt), self.screen.entries(), *welcome(prompt))

    async def redraw(self) -> None:
        self.host.notify("tare/chat/transcript", await self.transcript())

    def _state(self, prompt: Prompt) -> ChatState:
        setup, agent = prompt.setup, prompt.loadout.agent
        model = setup.endpoint.model if setup.endpoint else None
        meter = cards.meter("This chat" if model else agent.name, prompt.report, self.history.cached_tokens)
        title, activity = self.history.title or "New chat", self._activities[-1] if self._activities else ""
        return ChatState(
            self.id, title, agent.id, agent.name, model, self.busy, setup.planning, setup.trusted, meter, activity
        )

    def answer(self, entry_id: str, choice: str) -> None:
        if not self._queue.take_back(entry_id):
            self.questions.answer(entry_id, choice)

    async def work(self, run: Work, line: TranscriptEntry | None = None) -> bool:
        """Runs what changes the conversation, one at a time across all windows. False if it was stopped."""

        async def locked() -> None:
            self._tell_state()
            async with exclusively(self.journal, lambda: self.screen.draw_passing(_ANOTHER_WINDOW)) as waited:
                self.screen.passing.pop(_ANOTHER_WINDOW.id, None)
                self.catch_up()
                self.settle()
                if self._is_client_behind or waited:
                    await self.redraw()
                try:
                    with abandonable():
                        await run()
                finally:
                    self.settle()

        async def on_end(was_stopped: bool) -> None:
            if line and was_stopped and self._is_unsent(line):
                self.show(cards.not_sent(line))
            await self.update_meter()

        return await self._queue.run(locked, line, on_end)

    def _is_unsent(self, line: TranscriptEntry) -> bool:
        shown = self.history.entries.get(line.id)
        return shown.status == "queued" if shown else not line.text.startswith("/")

    def stop(self) -> None:
        self._queue.stop()

    def recover(self) -> None:
        """After a crash. If the lock is held, what looks unfinished is still running in another window."""
        self.catch_up()
        if self._queue.is_empty and self.journal.path.exists():
            with contextlib.suppress(OSError), FileLock(self.journal.lock_path, blocking=False):
                self.catch_up()
                self.settle()
                for line in [entry for entry in self.history.entries.values() if entry.status == "queued"]:
                    self.show(cards.not_sent(line))

    async def close(self) -> None:
        self.stop()
        await self.stop_following()
        async with self._queue.lock:
            await self.connections.close()

    async def stop_following(self) -> None:
        if self.following:
            self.following.cancel()
            await asyncio.wait([self.following])

    def settle(self) -> None:
        """Closes what a stop, an error or a crash left open: half a reply is kept, and every call gets a result."""
        unfinished = [
            self.history.entry(entry.id) for entry in self.history.entries.values() if entry.status == "running"
        ]
        for entry in unfinished:
            records = []
            if entry.kind == "assistant" and entry.text:
                records.append(message_record(Message("assistant", entry.text)))
            self.show(replace(entry, status="stopped"), *records)
        answered = 0
        for message in reversed(self.history.messages):
            if message.role != "tool":
                for call in message.calls[answered:]:
                    self.record(message_record(Message("tool", results=(ToolResult(call.id, INTERRUPTED, True),))))
                break
            answered += len(message.results)
