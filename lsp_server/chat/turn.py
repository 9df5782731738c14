"""One turn: the user's message, then replies and tool calls until the model has answered."""

import asyncio
import re
from dataclasses import replace

from lsp_server.base.errors import TareError
from lsp_server.base.secrets import title_of
from lsp_server.base.wording import markdown_text, tokens_label
from lsp_server.chat import cards
from lsp_server.chat.calls import carry_out
from lsp_server.chat.chat import Chat
from lsp_server.chat.chat_history import message_record
from lsp_server.chat.compacting import compact_chat
from lsp_server.chat.consent import consented_prompt
from lsp_server.chat.prompt import Prompt
from lsp_server.chat.server_window import prompt_in_served_window, window_notice
from lsp_server.chat.store import ChatRecord
from lsp_server.chat.transcript import TranscriptEntry
from lsp_server.chat.unstored_secrets import StreamMask
from lsp_server.chat.welcome import GUIDE
from lsp_server.conversation.messages import Message, strings_in
from lsp_server.providers.client import stream
from lsp_server.providers.endpoint import Endpoint
from lsp_server.providers.exchange import Reply
from lsp_server.providers.failures import Overflow

MOST_STEPS = 50
_TITLE_CHARS = 60
_LEAST_ROOM_TOKENS = 100
_STEP = re.compile(r"^\W*(?:\d+[.)]|[-*]) ", re.MULTILINE)
_QUESTION = re.compile(r"[?？]\W*$", re.MULTILINE)


class ChatTurn:
    """`reply` grows as it goes, so it is whole up to wherever the turn is stopped."""

    def __init__(self, chat: Chat, reply: list[str]) -> None:
        self.chat, self.reply = chat, reply
        self._may_compact = self._may_retry = True
        self.has_begun = False  # the message is part of the conversation, so asking again must not repeat it

    async def take(self, text: str, line: TranscriptEntry) -> None:
        """Call it within `Chat.work`. `line` shows the text."""
        chat, prompt = self.chat, await prompt_in_served_window(self.chat)
        if (endpoint := prompt.setup.endpoint) is None:
            chat.show(cards.not_sent(line))
            paragraphs = filter(None, [markdown_text(prompt.setup.fault), GUIDE])
            self._tell(cards.notice("\n\n".join(paragraphs), cards.CONNECT))
            return
        model = prompt.loadout.model
        if (tokens := await asyncio.to_thread(model.count, text)) >= model.window:
            raise TareError(f"The message is {tokens:,} tokens, and the window only {model.window:,}. It was not sent.")
        chat.show(line, message_record(Message("user", text)), *_title(chat, line.text))
        await self._carry_on(endpoint, prompt.setup.connected_model)

    async def resume(self) -> None:
        """After a failure or a pause, with no new message."""
        self.has_begun = True
        setup = (await prompt_in_served_window(self.chat)).setup
        if setup.endpoint is None:
            raise TareError("No model is connected.")
        self.chat.record({"type": "retry"})
        await self._carry_on(setup.endpoint, setup.connected_model)

    async def _carry_on(self, endpoint: Endpoint, connected_model: str) -> None:
        chat, self.has_begun = self.chat, True
        chat.record(*chat.history.choices.model_records(endpoint.host, connected_model))
        for _ in range(MOST_STEPS):
            if await self._step(endpoint):
                break
        else:
            self._tell(cards.notice(f"Paused after {MOST_STEPS} steps.", cards.update("Carry on", "/retry")))
        chat.record({"type": "size", "tokens": (await chat.prompt()).report.total, "compacted": False})

    def _tell(self, entry: TranscriptEntry) -> None:
        self.reply.append(self.chat.show(entry).text)

    async def _step(self, endpoint: Endpoint) -> bool:
        """Whether the turn is over."""
        prompt = await consented_prompt(self.chat)
        if (limit := prompt.report.compacts_at) and prompt.report.total >= limit and self._may_compact:
            await self._make_room(prompt, limit)
            prompt = await self.chat.prompt()
            self._may_compact = prompt.report.total < limit  # what did not help once is not tried on every step
        try:
            reply = await self._ask(prompt.setup.endpoint or endpoint, prompt)
        except Overflow as error:
            await self._after_overflow(prompt.setup.endpoint or endpoint, error)
            return False
        if notice := await window_notice(self.chat, prompt):
            self.chat.show(notice)
        for call in reply.message.calls:
            if words := await carry_out(self.chat, prompt, call):
                self.reply.append(words)
        return not reply.message.calls

    async def _ask(self, endpoint: Endpoint, prompt: Prompt) -> Reply:
        chat, pieces, mask = self.chat, list[str](), StreamMask(self.chat.secrets)
        entry = TranscriptEntry(cards.new_id(), "assistant", status="running")

        def on_text(text: str) -> None:
            if not pieces:
                chat.show(entry)
            pieces.append(text)
            chat.stream(entry.id, text, stored_text=mask.storable(text))

        def on_retry(cause: str, seconds: float) -> None:
            chat.show(cards.notice(f"{markdown_text(cause)} Trying again in {seconds:.2g} s."))

        try:
            with chat.waiting_for(f"Waiting for {endpoint.model} at {endpoint.host}"):
                reply = await stream(endpoint, prompt.request, on_text=on_text, on_retry=on_retry)
        except Overflow as error:
            raise TareError(str(error)) if pieces else error from None
        finally:
            self.reply.append("".join(pieces))
            chat.secrets.learn(self.reply[-1])
        message, records = reply.message, []
        chat.secrets.learn(reply.reasoning, *strings_in([call.input for call in message.calls]))
        if message.text.strip() or message.calls:
            records.append(message_record(message, prompt.binding))
        if usage := reply.usage:
            figures = {"input": usage.input_tokens, "cached": usage.cached_tokens, "output": usage.output_tokens}
            records.append({"type": "usage", **figures, "counted": prompt.counted_tokens})
        if pieces:
            entry = replace(entry, text=message.text, status="done")
            if prompt.setup.planning and not message.calls and _is_a_plan(message.text):
                entry = replace(entry, actions=(cards.update("Accept plan", "/plan accept"),))
            chat.show(entry, *records)
        else:
            chat.record(*records)
        if reply.cut_short or not (message.text.strip() or message.calls):
            self._tell(cards.notice(reply.cut_short or "The model sent an empty reply."))
        return reply

    async def _after_overflow(self, endpoint: Endpoint, error: Overflow) -> None:
        if error.window:
            self.chat.history.choices.windows[endpoint.host, endpoint.model] = error.window
        prompt = await self.chat.prompt()
        if not prompt.setup.auto_compact:
            raise TareError(f"{error} Run /compact, or turn auto-compact on in /config.")
        if not self._may_retry:
            raise TareError(f"{error} /context shows what fills the window, and /clear starts afresh.")
        self._may_retry = self._may_compact = False
        await self._make_room(prompt, min(prompt.report.total, prompt.report.compacts_at or prompt.report.total))

    async def _make_room(self, prompt: Prompt, limit: int) -> None:
        """Aims at a third of the room below `limit`, so that the next compaction is far off."""
        fixed = prompt.report.fixed_cost
        room = limit - fixed
        if room < _LEAST_ROOM_TOKENS and limit == prompt.report.compacts_at:
            words = f"Fixed cost leaves no room: it is {tokens_label(fixed)}, which compacting cannot free."
            self._tell(cards.notice(words, cards.send("See what to cut", "/context")))
            return
        budget = room // 3 * prompt.counted_tokens // prompt.report.total  # the provider may count more than we do
        _, entry = await compact_chat(self.chat, "Auto-compacted", budget=max(1, budget), mid_turn=True)
        self.reply.append(entry.text)


async def user_entry(chat: Chat, text: str) -> TranscriptEntry:
    """Shown as it is stored, so the user sees that a secret is not kept."""
    return TranscriptEntry(cards.new_id(), "user", await asyncio.to_thread(chat.secrets.hide, text))


def _is_a_plan(reply: str) -> bool:
    """It has steps, and asks nothing. /plan accept takes any other reply too."""
    return bool(_STEP.search(reply)) and not _QUESTION.search(reply)


def _title(chat: Chat, text: str) -> list[ChatRecord]:
    return [] if chat.history.title else [{"type": "title", "title": title_of(text, _TITLE_CHARS)}]
