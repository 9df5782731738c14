"""/context for the conversations that agents have saved."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_server.agents.agent import Agent, Loadout, McpSetup
from lsp_server.base.wording import plural, short_number
from lsp_server.sessions.finding import subagent_files
from lsp_server.sessions.formats.session_format import SavedMessage
from lsp_server.sessions.reading import Session
from lsp_server.sessions.shortening import shorten_old_results
from lsp_server.tokens.counting import count_ahead
from lsp_server.tokens.models import Model, find_model
from lsp_server.usage.building import build_report
from lsp_server.usage.message_costs import ConversationCosts, MessageCost, weigh, weigh_growing
from lsp_server.usage.opening import with_opening
from lsp_server.usage.report import UsageReport

if TYPE_CHECKING:
    from lsp_server.project.project import Project

_LARGE_WINDOW = 1_000_000
_LIKELY_NEW = 200  # messages: they show whether this run needs the whole vocabulary


def measure_saved(
    project: "Project",
    saved: Session,
    *,
    agent: Agent | None,
    model: str | None = None,
    window: int | None = None,
    tokenizer: str | None = None,
    read: Sequence[Path] = (),
    auto_compact: bool | None = None,
    folder_is_missing: bool = False,
) -> UsageReport:
    """The files are those of `project` as it is now. The rest of the fixed cost is what the first request held."""
    count_ahead(result.text for message in saved.messages(saved.entries[-_LIKELY_NEW:]) for result in message.results)
    name = model or saved.model
    chosen_window = window or (None if model else saved.window)

    def subject(window: int | None) -> tuple[Loadout | Model, Model]:
        if agent is None:
            return (found := find_model(name, window=window, tokenizer=tokenizer)), found
        loadout = project.loadout(agent, model=name, window=window, tokenizer=tokenizer, read=read)
        if folder_is_missing:
            built_in = tuple(source for source in loadout.sources if source.scope == "builtin")
            loadout = loadout._replace(sources=built_in, mcp=McpSetup(), findings=())
        return loadout, loadout.model

    measured, counted_by = subject(chosen_window)
    notes = list(_notes(project, saved, folder_is_missing))
    if not chosen_window and not model and counted_by.window < (saved.reported or 0) <= _LARGE_WINDOW:
        # Agents save the same model name when its long window is switched on.
        notes.append(
            f"The provider took more than {short_number(counted_by.window)} tokens, so the window is assumed to be 1m."
        )
        measured, counted_by = subject(_LARGE_WINDOW)
    if isinstance(measured, Loadout):
        measured, on_opening = with_opening(measured, saved, folder_is_missing=folder_is_missing)
        notes += on_opening

    def weigh_all(entries: Sequence[SavedMessage]) -> Iterator[MessageCost]:
        for entry, message in zip(entries, saved.messages(entries), strict=True):
            cost = weigh(message, counted_by, folder=str(saved.folder or ""))
            yield cost._replace(reported=entry.reported, output=entry.output) if entry.reported else cost

    tiers = agent.sessions.shortening if agent and agent.sessions else ()
    sent = shorten_old_results(saved.entries, tiers, counted_by.window)
    weights = weigh_growing(sent, counted_by, weigh_all, origin=saved.log.identity)
    history = ConversationCosts(
        weights, saved.reported, saved.id, saved.path, saved.compactions, saved.skipped, tuple(notes)
    )
    return build_report(measured, project, history=history, tools=saved.tools, auto_compact=auto_compact)


def _notes(project: "Project", saved: Session, folder_is_missing: bool) -> Iterator[str]:
    if saved.compactions:
        yield f"Compacted {plural(saved.compactions, 'time')}: only what the model still receives is counted."
    if subagents := subagent_files(saved.path):
        yield f"{plural(len(subagents), 'subagent')} ran in a separate context: only what came back is counted."
    if folder_is_missing:
        yield (
            f"The conversation was started in {saved.folder}, which is not on this machine, so of its memory "
            "files, skills and MCP servers only what the file holds has a row. Give a copy of that folder as DIR."
        )
    elif saved.folder and saved.folder != project.folder:
        yield f"The conversation was started in {saved.folder}, and the fixed cost shown is that of {project.folder}."
