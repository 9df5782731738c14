"""What fills one agent's window?"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsp_server.api.loadouts import whole_loadout
from lsp_server.api.sessions import find_session
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.conversation.parsing import parse_tools
from lsp_server.project.project import Project
from lsp_server.sessions.billed import Billed
from lsp_server.tokens.models import find_model
from lsp_server.usage.building import build_report
from lsp_server.usage.message_costs import history_of_passed
from lsp_server.usage.missing import missing_notes
from lsp_server.usage.report import UsageReport


@dataclass(frozen=True, slots=True)
class ContextParams(Wire):
    folder: str | None = None  # without it, a saved conversation is measured in the folder where it began
    agent: str | None = None
    model: str | None = None
    window: int | None = None
    tokenizer: str | None = None
    read: tuple[str, ...] = ()  # files that the agent has read, from the folder
    auto_compact: bool | None = None
    messages: Any = None  # checked by the conversation parser, which names the index and the cause
    system: str | list[Any] | None = None  # Anthropic's shape keeps it apart from the messages
    tools: Any = None
    usage: dict[str, Any] | None = None  # the provider's, from its latest reply
    session_id: str | None = None  # or a file, or "latest"


def usage_report(project: Project, params: ContextParams) -> UsageReport:
    if params.window is not None and params.window < 1:
        raise TareError("window must be above 0")
    if params.session_id is None:
        return _of_the_next_request(project, params)
    if params.messages is not None:
        raise TareError("Give messages or sessionId, not both.")
    return _of_a_saved_conversation(project, params.session_id, params)


def notes_but_for_missing(report: UsageReport) -> list[str]:
    """For a view that draws `report.missing` itself."""
    left_out = set(missing_notes(report.missing))
    return [note for note in report.notes if note not in left_out]


def _of_the_next_request(project: Project, params: ContextParams) -> UsageReport:
    messages = params.messages
    if params.system and isinstance(messages, list | None):  # last, so that an error still names the client's index
        messages = [*(messages or ()), {"role": "system", "content": params.system}]
    loadout = None
    if params.agent is None and (messages is not None or params.tools is not None):
        model = find_model(params.model, window=params.window, tokenizer=params.tokenizer)
    else:
        loadout = whole_loadout(
            project,
            project.agent(params.agent),
            model=params.model,
            window=params.window,
            tokenizer=params.tokenizer,
            read=_files_read(project, params),
            nested=True,
        )
        model = loadout.model
    history = None
    if messages is not None:
        history = history_of_passed(messages, model, reported=Billed.of(params.usage).total or None)
    tools = () if params.tools is None else parse_tools(params.tools)
    return build_report(loadout or model, project, history=history, tools=tools, auto_compact=params.auto_compact)


def _of_a_saved_conversation(project: Project, name: str, params: ContextParams) -> UsageReport:
    from lsp_server.usage.saved import measure_saved

    session, agent = find_session(project, name, params.agent)
    read, folder_is_missing = _files_read(project, params), False
    if params.folder is None and session.folder:
        if session.folder.is_absolute() and os.path.isdir(session.folder):
            project = project.at(session.folder)
        else:
            folder_is_missing = True
    return measure_saved(
        project,
        session,
        agent=agent,
        model=params.model,
        window=params.window,
        tokenizer=params.tokenizer,
        read=read,
        auto_compact=params.auto_compact,
        folder_is_missing=folder_is_missing,
    )


def _files_read(project: Project, params: ContextParams) -> list[Path]:
    """Each folder is resolved, as the project's is; the file itself may be a link."""
    paths = (Path(os.path.normpath(project.folder / name)) for name in params.read)
    return [project.snapshot.real(path.parent) / path.name for path in paths]
