"""What a conversation offers to a note, whatever the budget. Finding it is most of the work, so it is done once."""

import math
from collections.abc import Iterable
from functools import cached_property

from lsp_server.compaction.excerpts import Excerpt
from lsp_server.compaction.facts import ConversationFacts, SeenPassage
from lsp_server.compaction.focus import Focus
from lsp_server.compaction.names import paths_in, ranked_names
from lsp_server.compaction.note_items import focus_quotes
from lsp_server.compaction.ranking import ranked_excerpts
from lsp_server.compaction.ranking_weights import DEFAULT_WEIGHTS, RankingWeights
from lsp_server.compaction.reading import facts_of
from lsp_server.compaction.shared_folder import SharedFolder, from_the_folder
from lsp_server.compaction.steps import Step, messages_of, steps_of
from lsp_server.conversation.messages import Message
from lsp_server.conversation.secrets import without_secrets


class NoteMaterial:
    """Each part is worked out when it is first asked for. System messages are no part of it."""

    def __init__(
        self,
        messages: Iterable[Message],
        focus: str | None,
        weights: RankingWeights = DEFAULT_WEIGHTS,
        *,
        recall: str = "",
        is_masked: bool = False,
    ) -> None:
        """`recall` is the command that searches the saved conversation, if there is one.

        `is_masked`: the secrets are out of `messages` already, which is slow to do again.
        """
        self.recall, self._is_masked = recall, is_masked
        self._messages, self.focus, self._weights = messages, Focus.of(focus), weights

    @cached_property
    def steps(self) -> list[Step]:
        return steps_of([message for message in self._messages if message.role != "system"])

    @cached_property
    def masked(self) -> list[Step]:
        """The same steps, without their secrets."""
        return self.steps if self._is_masked else steps_of(without_secrets(messages_of(self.steps)))

    @cached_property
    def facts(self) -> ConversationFacts:
        return facts_of(self.masked)

    @cached_property
    def excerpts(self) -> list[tuple[Excerpt, float]]:
        return ranked_excerpts(self.facts, self.focus, self._weights)

    @cached_property
    def quotes(self) -> list[SeenPassage]:
        return focus_quotes(self.facts, self.focus)

    @cached_property
    def names(self) -> list[str]:
        spellings: dict[str, str] = {}  # a path that is spelled both in full and from the working folder counts once
        for name in map(self.folder.shortened, self._ranked_names):
            spellings.setdefault(from_the_folder(name), name)
        return list(spellings.values())

    @cached_property
    def folder(self) -> SharedFolder:
        files = [file.path for file in self.facts.files.all if not file.members]
        return SharedFolder.of(files if len(files) > 2 else {*files, *self._ranked_names[:100]})

    @cached_property
    def _ranked_names(self) -> list[str]:
        best = self.excerpts[0][1] if self.excerpts else 0
        code = ((piece.names + paths_in(piece.text), math.exp((worth - best) / 2)) for piece, worth in self.excerpts)
        return ranked_names(self.facts, code, self._weights)
