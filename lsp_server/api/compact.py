"""What is left of a conversation at a smaller size?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.api.sessions import find_session
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.base.wording import markdown_text
from lsp_server.compaction.compact import Compaction, compact, default_budget, focus_notice, only_clear
from lsp_server.compaction.document import hand_over
from lsp_server.compaction.material import NoteMaterial
from lsp_server.compaction.saved import masked_conversation, recall_command
from lsp_server.compaction.transcript import transcript
from lsp_server.conversation.cost import total_cost
from lsp_server.conversation.messages import Conversation, Message
from lsp_server.conversation.parsing import parse_messages
from lsp_server.conversation.writing import write_messages
from lsp_server.project.project import Project
from lsp_server.tokens.models import Model, find_model
from lsp_server.tokens.vocabulary import expect_many_texts


@dataclass(frozen=True, slots=True)
class CompactParams(Wire):
    messages: Any = None  # checked by the conversation parser, which names the index and the cause
    session_id: str | None = None  # or a file, or "latest"
    budget: int | None = None
    focus: str | None = None
    model: str | None = None
    folder: str | None = None  # where a saved conversation was started
    clear_only: bool = False  # only clear old tool results
    summary: bool = True  # False: do not ask the configured model


@dataclass(frozen=True, slots=True)
class CompactResult(Wire):
    messages: list[dict[str, Any]]
    tokens_before: int
    tokens_after: int
    changed: bool
    notice: str
    skipped: tuple[str, ...]  # what could not be read of a saved conversation


@dataclass(frozen=True, slots=True)
class HandOverNote(Wire):
    markdown: str
    path: Path | None  # of the saved conversation
    tokens_before: int
    tokens_after: int
    notices: tuple[str, ...]


class Subject(NamedTuple):
    conversation: Conversation  # as its agent would send it next
    whole: tuple[Message, ...]  # with what the agent's own compactions dropped
    model: Model
    path: Path | None = None  # of a saved conversation, which is masked as it is read
    skipped: tuple[str, ...] = ()
    recall: str = ""  # the command that searches it

    def material(self, focus: str | None) -> NoteMaterial:
        return NoteMaterial(self.whole, focus, recall=self.recall, is_masked=self.path is not None)


def compact_messages(project: Project, params: CompactParams) -> CompactResult:
    """No model is asked."""
    subject, focus = subject_of(project, params), params.focus
    if params.clear_only:
        return result_of(only_clear(subject.conversation, subject.model), subject.skipped)
    result = compact(
        subject.conversation, subject.model, budget=params.budget, focus=focus, material=subject.material(focus)
    )
    return result_of(result, subject.skipped)


def hand_over_note(project: Project, params: CompactParams) -> HandOverNote:
    _, whole, model, path, notices, recall = subject_of(project, params)
    note = hand_over(whole, model, budget=params.budget, focus=params.focus, recall=recall, is_masked=path is not None)
    if notice := focus_notice(whole, params.focus):
        notices += (notice.strip(),)
    return HandOverNote(note, path, total_cost(whole, model), model.count(note), notices)


def opening_of_a_chat(project: Project, params: CompactParams, model: Model) -> tuple[Compaction, Path | None]:
    """A saved conversation, without its agent's own prompt and small enough for `model` to carry on from."""
    subject = subject_of(project, params)
    messages = tuple(message for message in subject.conversation.messages if message.role != "system")
    budget = min(default_budget(total_cost(subject.whole, model)), model.window // 4)
    material = NoteMaterial(subject.whole, params.focus)  # the chat has no shell to recall with
    result = compact(Conversation(messages), model, budget=budget, focus=params.focus, material=material)
    if result.impossible or not messages:
        raise TareError(result.notice)
    return result, subject.path


def compaction_preview(compaction: Compaction) -> str:
    """As Markdown."""
    return transcript(compaction.conversation.messages) if compaction.changed else markdown_text(compaction.notice)


def check_params(params: CompactParams) -> None:
    if params.budget is not None and params.budget < 1:
        raise TareError("budget must be a number of tokens above 0")
    if (params.messages is None) == (params.session_id is None):
        raise TareError("Give either messages or sessionId.")


def subject_of(project: Project, params: CompactParams) -> Subject:
    check_params(params)
    expect_many_texts()
    if params.session_id is None:
        conversation = parse_messages(params.messages)
        return Subject(conversation, conversation.messages, find_model(params.model))
    session = find_session(project, params.session_id).session
    model = find_model(params.model or session.model)
    live, whole = masked_conversation(session)
    return Subject(live, whole, model, session.path, session.skipped, recall_command(session))


def result_of(compaction: Compaction, skipped: tuple[str, ...] = ()) -> CompactResult:
    """A result is always within its budget, so a budget that cannot be met is an error."""
    if compaction.impossible:
        raise TareError(compaction.notice)
    return CompactResult(
        write_messages(compaction.conversation),
        compaction.tokens_before,
        compaction.tokens_after,
        compaction.changed,
        compaction.notice,
        skipped,
    )
