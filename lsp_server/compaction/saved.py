"""A saved conversation, ready to be compacted."""

import shlex

from lsp_server.compaction.compact import texts_of, within_limit
from lsp_server.conversation.messages import Conversation, Message
from lsp_server.conversation.parsing import shape_of
from lsp_server.conversation.secrets import without_secrets
from lsp_server.sessions.reading import Session

# Several windows. Of what lies further back than this, only the user's messages are taken.
_MOST_EARLIER_CHARACTERS = 4_000_000


def masked_conversation(saved: Session) -> tuple[Conversation, tuple[Message, ...]]:
    """What its agent would send next, and all of it, with what the agent's own compactions dropped.

    Everything is masked, the user's words and the recent steps too: the result goes to someone else.
    """
    live = within_limit(saved.messages(saved.entries))
    whole = _newest(saved, room=_MOST_EARLIER_CHARACTERS + sum(map(_size, live))) if saved.compactions else ()
    masked = without_secrets((*whole, *live))
    live = masked[len(whole) :]
    return Conversation(live, shape_of(live)), masked[: len(whole)] or live


def recall_command(saved: Session, program: str = "tare") -> str:
    """It names the file, since an id is found only from the folder that the conversation began in."""
    return f"{program} recall WORDS --session {shlex.quote(saved.path.as_posix())}"


def _newest(saved: Session, room: int) -> tuple[Message, ...]:
    entries, newest = saved.all_entries(), []
    for message in saved.messages(reversed(entries)):
        if (room := room - _size(message)) < 0:
            break
        newest.append(message)
    prompts = (entry for entry in entries[: len(entries) - len(newest)] if entry.author == "prompt")
    return (*saved.messages(prompts), *reversed(newest))


def _size(message: Message) -> int:
    return sum(map(len, texts_of(message)))
