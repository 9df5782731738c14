"""Sharing a budget between the user's words, the parts of the note and the recent steps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from lsp_server.compaction import note, note_items, state
from lsp_server.compaction.clipping import clip, most_that_fits
from lsp_server.compaction.dialogue import DialogueTurn, current_request, dialogue, users_words
from lsp_server.compaction.material import NoteMaterial
from lsp_server.compaction.names import words_in
from lsp_server.compaction.note_budget import NoteBudget
from lsp_server.compaction.note_items import NoteItem
from lsp_server.compaction.note_sections import NoteSection
from lsp_server.compaction.reading import is_injected, requests_in, turns_of
from lsp_server.compaction.recent import recent_steps
from lsp_server.compaction.shared_folder import from_the_folder
from lsp_server.compaction.steps import Step, messages_of
from lsp_server.conversation.cost import FRAME_TOKENS, message_cost, total_cost
from lsp_server.conversation.messages import Message, strings_in
from lsp_server.tokens.models import Model

_Claim = NoteSection | Literal["request", "user", "recent", "last-step", "replies"]

# The most that each part takes of the budget at first. Code gets the rest, and what code leaves is shared out again.
SHARES: dict[_Claim, float] = {
    "request": 0.7,
    "user": 0.12,
    "recent": 0.05,
    "last-step": 0.15,
    "replies": 0.02,
    NoteSection.FOCUS: 0.35,
    NoteSection.SUMMARY: 0.25,
    NoteSection.LEFT_OUT: 0.05,
    NoteSection.LEAD_UP: 0.08,
    NoteSection.CONSTRAINTS: 0.05,
    NoteSection.DONE: 0.06,
    NoteSection.CHANGED: 0.25,
    NoteSection.ERRORS: 0.06,
    NoteSection.NEXT: 0.1,
    NoteSection.PLAN: 0.06,
    NoteSection.WRITTEN_PLAN: 0.1,
    NoteSection.READ: 0.04,
    NoteSection.COMMANDS: 0.02,
    NoteSection.FINDINGS: 0.03,
    NoteSection.REPORTS: 0.02,
    NoteSection.NAMES: 0.1,
    NoteSection.STEPS: 0.04,
}
SMALL_BUDGET = 600  # tokens; below it the header is short, and lists get more than their share
CHARACTERS_PER_TOKEN = 3  # only to size a quote before it is counted
_MOST_NAME_TOKENS = 1800  # a longer list is noise, while anything else wants the room
_WITH_PATHS = (NoteSection.DONE, *note.WITH_PATHS)


def condense(
    material: NoteMaterial, model: Model, budget: int, *, summary: str | None = None, mask_all: bool = False
) -> tuple[Message, ...]:
    """Messages within `budget`, or none if that is too small. `mask_all`: the user's words and recent steps too."""
    steps = material.masked if mask_all else material.steps
    room, for_recent = budget, 0
    while room > 0:
        draft = Draft(material, steps, model, room, for_recent)
        condensed = draft.messages(summary)
        # Texts can cost a few tokens more once they are joined.
        if (excess := total_cost(condensed, model) - budget) > 0:
            room -= max(2 * excess, (budget - room), 4)
        elif for_recent or -excess < budget // 5:
            return condensed
        else:
            for_recent = total_cost(messages_of(draft.recent), model) - excess - budget // 20
    return ()


class Draft:
    """Parts are filled in the order of their claim, each from what is left."""

    def __init__(
        self, material: NoteMaterial, steps: list[Step], model: Model, budget: int, for_recent: int = 0
    ) -> None:
        """`for_recent` is what the recent steps can have, where an earlier draft showed that there is room."""
        self.material, self.facts, self.model = material, material.facts, model
        self.budget, self.for_recent = budget, for_recent
        # What an agent injects, it supplies again.
        self.steps, self.masked = (
            [step for step in each if not is_injected(step.message)] for each in (steps, material.masked)
        )
        frame = model.count(self.header(99)) + FRAME_TOKENS + message_cost(note.BRIDGE, model)
        self.note = NoteBudget(model, budget - frame)
        self.recent: list[Step] = []
        self.earlier: list[DialogueTurn] = []
        self.current: list[DialogueTurn] = []  # the latest request, and what the user has said in tools since
        self.reply_size = 0
        self.spoken: list[Message] = []
        self.visible = ""  # the text of the messages outside the note

    def messages(self, summary: str | None) -> tuple[Message, ...]:
        self.keep_list(NoteSection.FOCUS, note_items.on_request(self.facts, self.material.quotes, lambda _: False))
        self._keep_recent()
        old = len(self.steps) - len(self.recent)
        turns = turns_of(self.steps[:old], self.masked[:old])
        is_recent = any(requests_in(step) for step in self.recent)
        earlier = turns if is_recent else self.keep_current_request(turns)
        self.keep_requests(earlier, 1)
        self.keep_list(NoteSection.CONSTRAINTS, state.constraints(self.facts, self.shows))
        self.keep_the_rest(earlier, summary)

        recent = messages_of(self.recent)
        if not (old or self.note.sections[NoteSection.SUMMARY]) or not (self.spoken or self.note.text().strip()):
            return recent
        follower = recent[0] if recent else self.steps[-1].messages[-1]
        needs_bridge = follower.role == "assistant" if recent else follower.role != "assistant"
        after = (note.BRIDGE, *recent) if needs_bridge else recent
        text = note.note_text(self.header(len(after) if recent else 0), self.note.sections)
        return (*self.spoken, Message("assistant", text), *after)

    def header(self, covered: int) -> str:
        lines = [note.header(covered, short=self.budget < SMALL_BUDGET), self.material.folder.legend]
        if self.budget >= SMALL_BUDGET:
            lines.append(note.recall_hint(self.material.recall))
        return "\n".join(filter(None, lines))

    def keep_current_request(self, turns: list[DialogueTurn]) -> list[DialogueTurn]:
        """Returns the turns before it."""
        start = max((index for index, turn in enumerate(turns) if not turn.is_answer), default=0)
        room = min(self.note.left * 4 // 5, self.share("request"))
        self.current = current_request(turns[start:], self.model, room)
        self._speak()
        return turns[: len(turns) - len(self.current)]

    def keep_requests(self, turns: list[DialogueTurn], scale: int, most: int | None = None) -> None:
        room = min(self.note.left + total_cost(dialogue(self.earlier, 0), self.model), most or self.budget)
        if scale == 1 and self.budget >= SMALL_BUDGET / 5:
            room = room * 4 // 5  # so that the changed files always have a place
        self.earlier = users_words(turns, self.model, share=min(room, self.share("user", scale)), room=room)
        self._speak()

    def keep_the_rest(self, turns: list[DialogueTurn], summary: str | None) -> None:
        facts = self.facts
        if len(self.earlier) < len(turns) or NoteSection.LEFT_OUT in facts.carried:
            self.keep_list(NoteSection.LEFT_OUT, [NoteItem("Some of the user's older messages.", 0)])
        self.keep_list(NoteSection.FOCUS, note_items.on_request(facts, self.material.quotes, self.shows))
        self.keep_list(NoteSection.CHANGED, note_items.changed_files(facts))
        is_second_hand = not summary and facts.summarised_calls  # the other sections draw on the same steps
        summary = summary or "\n".join(facts.carried.get(NoteSection.SUMMARY, []))
        self.keep_text(NoteSection.SUMMARY, summary, 0.4 if is_second_hand else 1)
        self._keep_replies(1)
        self._keep_lists(1)
        names = min(self.share(NoteSection.NAMES), _MOST_NAME_TOKENS)
        self.keep_names(min(names, self.note.left // 3))
        self._keep_code()
        self.keep_names(names)
        if self.note.left > self.budget // 20:
            self.keep_list(NoteSection.CHANGED, note_items.changed_files(facts), 4)
            self.keep_text(NoteSection.SUMMARY, summary, 4)
            self._keep_replies(4)
            self._keep_lists(3)
            self.keep_requests(turns, 9)
            self.keep_names(self.share(NoteSection.NAMES))
            self._keep_lists(12)
            self._keep_replies(50)

    def keep_names(self, room: int) -> None:
        shown = f"{self.visible}\n{self.note.text(without=NoteSection.NAMES)}".replace("\\", "/")
        words, best = words_in(shown), self.material.names[: self.budget]
        missing = [n for n in best if not (from_the_folder(n) in shown if "/" in n else n in words)]
        self.note.take(NoteSection.NAMES, missing, note.names_section, room)

    def keep_list(self, part: NoteSection, ranked: list[NoteItem], scale: int = 1) -> None:
        def section(kept: Sequence[NoteItem]) -> str:
            return note.list_section(part, [entry.text for entry in sorted(kept, key=lambda entry: entry.place)])

        if part in _WITH_PATHS:
            ranked = [replace(entry, text=self.material.folder.shortened(entry.text)) for entry in ranked]
        # The first entry may pass the share, or a small budget would show none.
        first = min(self.note.cost(section(ranked[:1])), 3 * self.share(part, scale))
        self.note.take(part, ranked, section, max(first, self.share(part, scale)))

    def share(self, part: _Claim, scale: float = 1) -> int:
        return int(self.budget * SHARES[part] * scale)

    def shows(self, text: str) -> bool:
        return text.strip() in self.visible

    def _keep_recent(self) -> None:
        """With little code to show, as in a plain chat, the recent steps take its place."""
        left, code_size = self.note.left, sum(len(e.text) for e, _ in self.material.excerpts) // CHARACTERS_PER_TOKEN
        share = min(left, self.for_recent or max(self.share("recent"), min(left, self.budget // 2) - code_size))
        last_share = self.share("last-step")
        if self.steps and not self.steps[-1].answers and requests_in(self.steps[-1]):  # it is to be answered now
            last_share = left * (9 if len(self.steps) == 1 else 7) // 10
        # What came before the first request, or before the end of an earlier note, is never recent.
        first = next((index for index, step in enumerate(self.steps[:-1]) if requests_in(step)), -1)
        notes = [index for index, step in enumerate(self.steps) if note.is_note(step.message)]
        candidates = self.steps[max([first, *notes]) + 1 :]
        self.recent = recent_steps(candidates, self.model, share=share, last_share=max(share, last_share))
        self.note.left -= total_cost(messages_of(self.recent), self.model)

    def _keep_replies(self, scale: int) -> None:
        turns = self.earlier + self.current
        room = total_cost(self.spoken, self.model) + min(self.note.left, self.share("replies", scale))
        longest = max((len(turn.reply) for turn in turns), default=0) * len(turns)
        self.reply_size = most_that_fits(longest, lambda size: total_cost(dialogue(turns, size), self.model), room)
        self._speak()

    def _speak(self) -> None:
        self.note.left += total_cost(self.spoken, self.model)
        self.spoken = dialogue(self.earlier + self.current, self.reply_size)
        self.note.left -= total_cost(self.spoken, self.model)
        said = "\n".join(map(_all_text, [*self.spoken, *messages_of(self.recent)])).replace("\r\n", "\n")
        also = (self.note.sections.get(part, "") for part in (NoteSection.DONE, NoteSection.NEXT, NoteSection.STEPS))
        self.visible = "\n".join([said, *also])

    def keep_text(self, part: NoteSection, text: str, scale: float) -> None:
        def section(size: int) -> str:
            return note.list_section(part, [clip(text, size, end_share=0.4)]) if size > min(40, len(text) - 1) else ""

        self.note.fill(part, len(text), section if text else lambda _: "", self.share(part, scale))

    def _keep_lists(self, scale: int) -> None:
        facts = self.facts
        scale *= 3 if self.budget < SMALL_BUDGET else 1

        def size(part: NoteSection) -> int:
            return min(2400 * scale, max(100, self.share(part, scale) * CHARACTERS_PER_TOKEN // 2))

        errors = note_items.open_errors(facts, min(1500, size(NoteSection.ERRORS) // 2 + 100), self.shows)
        self.keep_list(NoteSection.ERRORS, errors, scale)
        self.keep_list(NoteSection.PLAN, note_items.plan(facts, size(NoteSection.PLAN)), scale)
        written = facts.plans.written
        self.keep_text(NoteSection.WRITTEN_PLAN, "" if self.shows(written) else written, scale)
        self.keep_list(NoteSection.FINDINGS, note_items.findings(facts, self.shows), scale)
        self.keep_list(NoteSection.READ, note_items.read_files(facts), scale)
        listed = self.material.folder.in_full(self.note.sections.get(NoteSection.DONE, ""))
        self.keep_list(NoteSection.COMMANDS, note_items.commands(facts, listed), scale)
        self.keep_list(NoteSection.REPORTS, note_items.reports(facts, size(NoteSection.REPORTS), self.shows), scale)

    def _keep_code(self) -> None:
        recent = "\n".join(map(_all_text, messages_of(self.recent))).replace("\r\n", "\n")
        code = [piece for piece, _ in self.material.excerpts if not all(line.text in recent for line in piece.lines)]
        self.note.take(
            NoteSection.CODE, code, lambda kept: note.code_section(kept, self.material.folder), self.note.left
        )


def _all_text(message: Message) -> str:
    arguments = (text for call in message.calls for text in strings_in(call.input))
    return "\n".join([message.text, *arguments, *(result.text for result in message.results)])
