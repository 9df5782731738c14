"""Where a file's tokens go, by agent, section and import, as Markdown."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lsp_server.base.wording import markdown_table, markdown_text, percent
from lsp_server.file_costs.costs import section_costs
from lsp_server.file_costs.parts import ImportCost, import_costs
from lsp_server.file_costs.status import FileStatus
from lsp_server.markdown.sections import Section, sections
from lsp_server.markdown.spans import Lines
from lsp_server.project.project import Project

_COUNTED = {"exact": "exactly", "fitted": "by fitted weights", "approximate": "approximately, with o200k_base"}
_MOST_ROWS = 200


def by_agent(found: list[FileStatus], text: str) -> str:
    rows = []
    for status in found:
        model, source = status.loadout.model, status.source
        when = status.when(text)
        if source and source.reason:
            waits = source.state == "lazy" or (source.state == "listed" and source.kind == "rule")
            arrives = "it is listed" if source.state == "lazy" and status.has_only_header else "the text arrives"
            when += f": {arrives} once {source.reason}" if waits else f": {source.reason}"
        if status.room_bytes is not None:
            when += f"; {status.room_bytes:,} bytes left under its cap"
        window = f"{percent(status.tokens, model.window)} of {model.window:,}"
        if model.window_assumed:
            window += " (assumed)"
        figures = (f"{status.tokens:,}", window) if status.is_used else ("", "")
        rows.append((status.loadout.agent.name, *figures, when))
    return markdown_table(("Agent", "Tokens:", "Window:", "Loads"), rows)


def one_section(found: list[FileStatus], section: Section, text: str) -> str:
    rows = []
    for status in found:
        if status.source and status.is_used:
            source, model = status.source, status.loadout.model
            (tokens,) = section_costs(status.body(text), model, [section])
            uncut = replace(status, source=source._replace(cut_at=None))
            when = "when used" if status.has_only_header else uncut.when(text)
            if source.cut_at is not None and source.cut_at < section.end:
                when = "never: past the cut" if source.cut_at <= section.heading.start else "only up to the cut"
            rows.append((status.loadout.agent.name, f"{tokens:,}", percent(tokens, model.window), when))
    if not rows:
        return f"No active agent loads this file by itself.\n\n{by_agent(found, text)}"
    title = f"**{markdown_text(section.title)}**, with its subsections\n\n"
    return title + markdown_table(("Agent", "Tokens:", "Window:", "Loads"), rows) + _method(found)


def one_import(project: Project, found: list[FileStatus], cost: ImportCost) -> str:
    rows = []
    for status in (status for status in found if status.source and status.is_used):
        agent, model = status.loadout.agent, status.loadout.model
        imported = next((s for s in status.loadout.walk() if s.path == cost.target), None)
        if (tokens := cost.tokens.get(agent)) is None or not imported:
            reason = imported.reason if imported and agent in cost.tokens else "it is sent as plain text"
            rows.append((agent.name, "", f"not loaded: {reason}"))
        else:
            sent = (source for source in imported.walk() if source.state != "ignored")
            files = ", ".join(f"{project.name(s.path)} ({s.size(model):,})" for s in sent if s.path)
            rows.append((agent.name, f"{tokens:,}", files))
    title = f"**{markdown_text(project.name(cost.target))}**, with all that it pulls in\n\n"
    return title + markdown_table(("Agent", "Tokens:", "Files"), rows) + _method(found)


def whole_file(project: Project, path: Path, found: list[FileStatus]) -> str:
    text, used = project.snapshot.text(path), [status for status in found if status.is_used]
    parts = [f"# {markdown_text(project.name(path))}\n", by_agent(found, text)]
    agents = [status.loadout.agent for status in used]
    names = [f"{agent.name}:" for agent in agents]
    if used and (headings := sections(text)):
        lines = Lines(text)
        columns = [section_costs(status.body(text), status.loadout.model, headings) for status in used]
        rows = sorted(zip(headings, *columns, strict=True), key=lambda row: -max(row[1:]))[:_MOST_ROWS]
        cells = (
            (f"{'#' * s.level} {s.title}", str(lines.locate(s.heading.start)[0] + 1), *_figures(costs))
            for s, *costs in rows
        )
        parts += ["## Sections, heaviest first\n", markdown_table(("Section", "Line:", *names), cells)]
    if imports := import_costs(used):
        cells = ((project.name(cost.target), *_figures(map(cost.tokens.get, agents))) for cost in imports)
        parts += ["## Imports\n", markdown_table(("File", *names), cells)]
    return "\n".join(parts) + _method(found)


def _figures(tokens: Iterable[int | None]) -> list[str]:
    return [f"{count:,}" if count else "not sent" for count in tokens]


def _method(found: list[FileStatus]) -> str:
    used = [status.loadout for status in found if status.is_used]
    ways = (f"{u.agent.name} ({u.model.name or 'model unknown'}) {_COUNTED[u.model.accuracy]}" for u in used)
    return f"\nCounted for {markdown_text('; '.join(ways))}.\n" if used else ""
