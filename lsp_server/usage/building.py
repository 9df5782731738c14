"""/context: the usage report of an agent, of a conversation, or of both."""

import dataclasses
from collections.abc import Iterator, Sequence

from lsp_server.agents.agent import Loadout
from lsp_server.base.categories import FIXED_CATEGORIES, CategoryId
from lsp_server.base.wording import at_least, listed, short_number, tokens_label
from lsp_server.conversation.messages import ToolDefinition
from lsp_server.project.project import Project
from lsp_server.tokens.models import Model
from lsp_server.usage import categories as rows
from lsp_server.usage.details import details
from lsp_server.usage.fixed import fixed_cost, source_usages
from lsp_server.usage.message_costs import ConversationCosts
from lsp_server.usage.messages import ToolTotals
from lsp_server.usage.missing import find_missing, missing_notes
from lsp_server.usage.report import UsageReport
from lsp_server.usage.suggestions import suggestions

AUTOCOMPACT_BUFFER_TOKENS = 33_000  # room for a summary of 20,000 and for the turn that triggers it
COMPACT_BUFFER_TOKENS = 3000


def build_report(
    subject: Loadout | Model,
    project: Project | None = None,
    *,
    history: ConversationCosts | None = None,
    tools: Sequence[ToolDefinition] = (),
    auto_compact: bool | None = None,
    buffer: int | None = None,
) -> UsageReport:
    """With a model in place of a loadout and its project, only `history` and `tools` are counted."""
    loadout, model = (subject, subject.model) if isinstance(subject, Loadout) else (None, subject)
    agent, window = loadout and loadout.agent, model.window
    if auto_compact is None:
        auto_compact = loadout.profile.auto_compact if loadout else True
    if buffer is None:
        buffer = _buffer(loadout, window, auto_compact)

    if loadout:
        loadout.count_ahead()
    traffic = ToolTotals(history.weights if history else ())
    fixed = fixed_cost(loadout, model, traffic.system_tokens, tools, traffic.calls)
    fixed_tokens = sum(fixed.rows.get(name) or 0 for name in FIXED_CATEGORIES)
    reported = history.reported if history else None
    total = reported or fixed_tokens + traffic.message_tokens
    unexplained = total - fixed_tokens - traffic.message_tokens
    unsaved_output = max(0, min(traffic.unsaved_output, unexplained))  # an agent may have cleared old thinking
    unexplained -= unsaved_output
    figures = fixed.rows | {
        CategoryId.MESSAGES: traffic.message_tokens + unsaved_output,
        CategoryId.UNEXPLAINED: max(0, unexplained),
        CategoryId.FREE_SPACE: max(0, window - total - (buffer or 0)),
        CategoryId.AUTOCOMPACT_BUFFER if auto_compact else CategoryId.COMPACT_BUFFER: buffer,
    }
    missing = tuple(find_missing(loadout, fixed))
    complete = bool(reported) or not missing  # the provider's count holds all that was sent
    floors = {each.category_id for each in missing}
    if CategoryId.MCP_TOOLS in floors:
        floors.add(CategoryId.DEFERRED_MCP_TOOLS)
    categories = rows.categories(figures, window, floors)
    sources = (*source_usages(loadout, project.snapshot), *fixed.mcp_sources) if loadout and project else ()
    conversation = traffic.usage(history, fixed_tokens, unsaved_output) if history else None
    percent = (200 * total + window) // (2 * window)

    used = f"{short_number(total)}/{short_number(window)} tokens ({percent}%)"
    report = UsageReport(
        agent=agent.id if agent else None,
        model=model.name,
        window=window,
        total=total,
        accuracy=model.accuracy,
        categories=categories,
        sources=sources,
        suggestions=(),
        headline=f"{model.name or 'unknown model'} · {at_least(used, complete=complete)}",
        percent=percent,
        reported=bool(reported),
        unexplained=unexplained if reported else None,
        window_assumed=model.window_assumed,
        fixed_cost=fixed_tokens,
        auto_compact=auto_compact,
        compacts_at=window - buffer if auto_compact and buffer else None,
        agent_name=agent.name if agent else None,
        agent_version=agent.version if agent else None,
        evidence=agent.evidence if agent else None,
        grid=rows.grid(categories, total, window),
        details=details(sources, fixed.mcp_tools, conversation),
        mcp_tools=tuple(fixed.mcp_tools),
        conversation=conversation,
        notes=(),
        complete=complete,
        missing=missing,
    )
    on_loadout = (*_seen(loadout), *_findings(loadout)) if loadout else ()
    notes = (*_notes(report, unsaved_output), *on_loadout, *(history.notes + history.skipped if history else ()))
    return dataclasses.replace(
        report,
        suggestions=suggestions(report, traffic, memory_is_large=_memory_is_large(loadout, project)),
        notes=notes,
    )


def _buffer(loadout: Loadout | None, window: int, auto_compact: bool) -> int | None:
    if auto_compact and loadout:
        return min(window, max(0, loadout.profile.buffer(window))) if loadout.profile.buffer else None
    return min(AUTOCOMPACT_BUFFER_TOKENS if auto_compact else COMPACT_BUFFER_TOKENS, window // 3)


def _memory_is_large(loadout: Loadout | None, project: Project | None) -> bool:
    if not loadout or not project:
        return False
    tokens = sum(source.tokens(loadout.model) for source in loadout.memory_files())
    return tokens > project.settings.thresholds.memory_limit(loadout.model.window)


def _seen(loadout: Loadout) -> Iterator[str]:
    if (profile := loadout.profile).seen_on:
        sender = f"{loadout.agent.name} {profile.seen_version}".rstrip()
        yield f"What is built in is counted as {sender} sent it on {profile.seen_on}, as far as that request shows it."


def _findings(loadout: Loadout) -> Iterator[str]:
    """Broken settings change the figures, so they are named here as well as by `tare check`."""
    for finding in loadout.findings:
        if finding.code == "unreadable":
            yield f"{finding.path} was not read: {finding.cause.rstrip('.')}."


def _notes(report: UsageReport, unsaved_output: int) -> Iterator[str]:
    if report.unexplained is not None:
        yield "The total is the provider's own count of the last request."
        if unsaved_output:
            yield (
                f"Messages holds {tokens_label(unsaved_output)} that the model wrote and the agent does not save: "
                "hidden thinking and the framing of tool calls."
            )
        if report.unexplained < 0:
            yield (
                f"The rows add up to {tokens_label(-report.unexplained)} more: they are estimates, and include "
                "what came after that request."
            )
        elif report.unexplained:
            # The first request of a saved conversation has given the size of all that is fixed.
            is_saved = report.conversation is not None and report.conversation.path is not None
            unknown = [] if is_saved else [each.what for each in report.missing]
            causes = [*(unknown or ["text that the agent does not save"]), "estimation error"]
            yield f"Unexplained is the part that no row accounts for, such as {listed(causes)}."
    else:
        yield from missing_notes(report.missing)
    if report.window_assumed:
        yield f"The window of {short_number(report.window)} tokens is assumed."
    if report.accuracy == "approximate":
        yield "Counts are approximate: o200k_base stands in for this model's tokenizer."
