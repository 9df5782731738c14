"""What should an agent be told once it has compacted its own conversation?"""

from dataclasses import dataclass
from pathlib import Path

from lsp_server.compaction.document import hand_over
from lsp_server.compaction.saved import masked_conversation, recall_command
from lsp_server.sessions.reading import read_session
from lsp_server.tokens.models import ASSUMED_WINDOW, Model

_CHARACTERS_PER_UNIT = 4  # about a token, which the note's shares and thresholds are made for


@dataclass(frozen=True, slots=True)
class _CharacterCounter(Model):
    """An agent's cap on a hook's output is in JavaScript's characters, so no vocabulary has to be loaded."""

    def count(self, text: str) -> int:
        characters = len(text.encode("utf-16-le", "surrogatepass")) // 2
        return -(-characters // _CHARACTERS_PER_UNIT)


def note_after_compaction(transcript: Path, most_characters: int, *, program: str = "tare") -> str:
    """A hand-over note of the whole saved conversation, but for the agent's summaries: it has the last one already.

    `program` is how the agent can start Tare, for the note's `recall` command.
    """
    session = read_session(transcript.absolute())
    _, whole = masked_conversation(session)
    return hand_over(
        [message for message in whole if not message.is_summary],
        _CharacterCounter(None, ASSUMED_WINDOW, True, "", "approximate"),
        budget=max(1, most_characters // _CHARACTERS_PER_UNIT),
        recall=recall_command(session, program),
        is_masked=True,
    )
