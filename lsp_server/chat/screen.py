"""What the client has been given to draw of one chat."""

from lsp_server.base.wording import plural
from lsp_server.chat.buttons import as_drawn, may_expire
from lsp_server.chat.chat_history import ChatHistory
from lsp_server.chat.host import ChatHost
from lsp_server.chat.protocol import EntryNotice
from lsp_server.chat.transcript import TranscriptEntry


class Screen:
    def __init__(self, host: ChatHost, session_id: str, history: ChatHistory) -> None:
        self._host, self._session_id, self._history = host, session_id, history
        self.passing: dict[str, TranscriptEntry] = {}  # shown in place of what is stored
        self._expiring: dict[str, TranscriptEntry] = {}  # as they were drawn, with buttons that may go

    def draw(self, entry: TranscriptEntry) -> None:
        self.passing.pop(entry.id, None)
        self._notify(entry)

    def draw_passing(self, entry: TranscriptEntry) -> None:
        self.passing[entry.id] = entry
        self._notify(entry)

    def drop_expired_buttons(self) -> None:
        for drawn in list(self._expiring.values()):
            stored = self._history.entries.get(drawn.id)
            if stored and drawn.id not in self.passing and as_drawn(stored, self._history) != drawn:
                self._notify(stored)

    def entries(self) -> tuple[TranscriptEntry, ...]:
        """All of them, for a client that draws the chat afresh."""
        history = self._history
        entries = {entry_id: history.entry(entry_id) for entry_id in history.entries} | self.passing
        if history.damaged:
            words = f"{plural(history.damaged, 'damaged line')} of this chat's file could not be read."
            entries["damaged"] = TranscriptEntry("damaged", "notice", words)
        return tuple(map(self._drawn, entries.values()))

    def _notify(self, entry: TranscriptEntry) -> None:
        self._host.notify("tare/chat/entry", EntryNotice(self._session_id, self._drawn(entry)))

    def _drawn(self, entry: TranscriptEntry) -> TranscriptEntry:
        drawn = self._expiring[entry.id] = as_drawn(entry, self._history)
        if not may_expire(drawn):
            del self._expiring[entry.id]
        return drawn
