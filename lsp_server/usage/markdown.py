"""The usage report as Markdown, stable enough to save and diff."""

from collections.abc import Iterable, Iterator, Sequence

from lsp_server.base.categories import CategoryId
from lsp_server.base.wording import at_least, markdown_table, markdown_text, short_number
from lsp_server.usage.report import Category, SourceUsage, UsageReport

_EVIDENCE = {"observed": "observed in its requests", "source": "read in its source", "docs": "from its documentation"}
_SCOPES = {"builtin": "Built-in"}


def to_markdown(report: UsageReport) -> str:
    used = f"{short_number(report.total)} / {short_number(report.window)} ({report.percent}%)"
    head = [
        f"**Model:** {markdown_text(report.model or 'unknown')}",
        f"**Tokens:** {at_least(used, complete=report.complete)}",
    ]
    if report.agent:
        head.append(f"**Agent:** {markdown_text(provenance(report))}")
    blocks = ["## Context Usage", "  \n".join(head), *_fixed_tables(report), *_message_tables(report)]
    advice = [
        f"- **{s.title}**{f' (save ~{short_number(s.saving)})' if s.saving else ''}: {markdown_text(s.advice)}"
        for s in report.suggestions
    ]
    notes = [f"- {markdown_text(note)}" for note in report.notes]
    blocks += [
        f"### {title}\n\n" + "\n".join(lines) for title, lines in [("Suggestions", advice), ("Notes", notes)] if lines
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def provenance(report: UsageReport) -> str:
    """Which agent, and how Tare knows what it loads."""
    return f"{report.agent_name} {report.agent_version}, {_EVIDENCE[report.evidence]}" if report.evidence else ""


def _fixed_tables(report: UsageReport) -> Iterator[str]:
    def sent(category: CategoryId) -> list[SourceUsage]:
        return [s for s in report.sources if s.category_id == category and s.state in ("loaded", "listed")]

    def scope(source: SourceUsage) -> str:
        return "AutoMem" if source.kind == "memory" else _SCOPES.get(source.scope, source.scope.title())

    def figure(row: Category) -> str:
        is_floor = row.tokens is not None and any(each.category_id == row.id for each in report.missing)
        return at_least(_cell(row.tokens), complete=not is_floor)

    shares = ((row.name, figure(row), "N/A" if row.percent is None else f"{row.percent}%") for row in report.categories)
    yield _table("Estimated usage by category", ["Category", "Tokens", "Percentage"], shares)
    additions = ((source.name, scope(source), source.tokens) for source in sent(CategoryId.SYSTEM_PROMPT))
    yield _table("System Prompt", ["Name", "Source", "Tokens"], additions)
    for title, deferred in [("MCP Tools", False), ("MCP Tools (deferred)", True)]:
        tools = ((t.name or "(server)", t.server, t.tokens) for t in report.mcp_tools if t.deferred == deferred)
        yield _table(title, ["Tool", "Server", "Tokens"], tools)
    agents = ((source.name, scope(source), source.tokens) for source in sent(CategoryId.CUSTOM_AGENTS))
    yield _table("Custom Agents", ["Agent Type", "Source", "Tokens"], agents)
    files = (
        (scope(source), str(source.path or source.name), source.tokens) for source in sent(CategoryId.MEMORY_FILES)
    )
    yield _table("Memory Files", ["Type", "Path", "Tokens"], files)
    yield _table(
        "Skills", ["Skill", "Source", "Tokens"], ((s.name, scope(s), s.tokens) for s in sent(CategoryId.SKILLS))
    )
    losses = (
        (source.name, f"cut at line {source.cut_at_line}" if source.cut_at_line else source.state, source.reason or "")
        for source in report.sources
        if source.cut_at_line or source.state in ("lazy", "ignored")
    )
    yield _table("Not Sent", ["Source", "State", "Reason"], losses)


def _message_tables(report: UsageReport) -> Iterator[str]:
    groups = {section.category_id: section.groups for section in report.details}
    for group in groups.get(CategoryId.MESSAGES, ()):
        items = ((item.name, item.tokens, item.note) for item in group.items)
        yield _table((group.title or CategoryId.MESSAGES.label).title(), ["Name", "Tokens", "Note"], items)
    growth = report.conversation.growth if report.conversation else ()
    turns = ((str(turn.number), turn.added, turn.total, turn.heaviest_tool or "") for turn in growth)
    yield _table("Growth By Turn", ["Turn", "Added", "Total", "Heaviest tool"], turns)


def _table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str | int | None]]) -> str:
    cells = [[_cell(value) for value in row] for row in rows]
    return f"### {title}\n\n{markdown_table(columns, cells).rstrip()}" if cells else ""


def _cell(value: str | int | None) -> str:
    return "unknown" if value is None else short_number(value) if isinstance(value, int) else value
