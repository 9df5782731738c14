"""See what coding agents load on every request, find what they silently drop,
and cut the cost. With no command, Tare shows every active agent side by side:
its fixed cost, the heaviest files, and what is lost.
"""

import argparse
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table

from lsp_server.api.overview import AgentOverview, OverviewParams, overview
from lsp_server.api.projects import project_at
from lsp_server.api.summary import ProjectSummary, project_summary
from lsp_server.base.wire import to_json
from lsp_server.base.wording import at_least, percent, plural, short_number, short_path
from lsp_server.cli import options, output
from lsp_server.cli.terminal import console, text

_MOST_FILES, _MOST_PROBLEMS, _MOST_UNUSED = 6, 6, 8
_WIDEST = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser)
    parser.add_argument("--all", action="store_true", help="list every problem, not only the worst")
    options.add_format(parser, "text", "json")


def run(args: argparse.Namespace) -> int:
    project, params = project_at(args.folder), OverviewParams(agent=args.agent)
    if args.format == "json":
        output.print_json(to_json(overview(project, params)))
        return 0
    summary = project_summary(project, params)
    out = console()
    out.width = min(out.width, _WIDEST)
    parts = [
        ("Fixed cost, in tokens on every request", [*_costs(summary.agents, out.width)]),
        ("Heaviest files", [*_heaviest(summary, out.width)]),
        ("Problems", [*_problems(summary, len(summary.problems) if args.all else _MOST_PROBLEMS)]),
        ("Paid for, never used", [*_unused(summary)]),
    ]
    for title, body in parts:
        if body:
            with out.capture() as drawn:
                out.print(text(title, "bold"), Padding(Group(*body), (0, 0, 1, 2), expand=False))
            print(*(line.rstrip() for line in drawn.get().splitlines()), sep="\n")  # rich pads lines to a block
    return 0


def _costs(agents: tuple[AgentOverview, ...], width: int) -> Iterator[RenderableType]:
    columns = {
        "Memory": [short_number(agent.memory_files) for agent in agents],
        "Skills": [short_number(agent.skills) for agent in agents],
        "Agents": [short_number(agent.custom_agents) for agent in agents],
        "MCP": [_figure(agent.mcp_tools, agent.mcp_tools_known) for agent in agents],
        "Built in": [_figure(agent.built_in, agent.built_in_known) for agent in agents],
    }
    shown = {name: figures for name, figures in columns.items() if name == "Memory" or set(figures) != {"0"}}
    if width < 80:
        shown = dict(list(shown.items())[:2])
    headers = (Column(name, justify="right", no_wrap=True) for name in (*shown, "Total", "Window"))
    table = Table(Column("Agent", no_wrap=True), *headers, box=None, pad_edge=False, header_style="dim")
    has_room_for_model = width >= 100
    if has_room_for_model:
        table.add_column("Model")
    for row, agent in enumerate(agents):
        share = at_least(percent(agent.total, agent.window), complete=agent.complete).replace("≥ <0.1%", "≥ 0%")
        share += "*" if agent.window_assumed else ""
        cells: list[RenderableType] = [
            text(agent.name, "cyan"),
            *(column[row] for column in shown.values()),
            text(at_least(short_number(agent.total), complete=agent.complete), "bold"),
            text(share, "yellow" if agent.total > agent.window / 10 else "green"),
        ]
        if has_room_for_model:
            cells.append(text(f"{agent.model or 'unknown'} ({agent.accuracy})", "dim"))
        table.add_row(*cells)
    yield table
    for words in dict.fromkeys(words for agent in agents for words in agent.missing):
        names = ", ".join(agent.name for agent in agents if words in agent.missing)
        yield text(f"≥ {names}: without {words}", "dim")
    if any(agent.window_assumed for agent in agents):
        yield text("* of an assumed window of 200k", "dim")


def _figure(whole: int | None, known: int) -> str:
    if whole is None and not known:
        return "?"
    return at_least(short_number(known), complete=whole is not None)


def _heaviest(summary: ProjectSummary, width: int) -> Iterator[RenderableType]:
    if not summary.files:
        yield text("No active agent loads a file here. `tare init` writes a first AGENTS.md.")
        return
    files = {short_path(file.path, summary.root, summary.home): file for file in summary.files[:_MOST_FILES]}
    # A path that is broken over two lines cannot be clicked, so the agents' names wrap first.
    paths = Column(overflow="fold", width=min(max(map(cell_len, files)), width * 2 // 3))
    table = Table.grid(Column(justify="right", no_wrap=True), paths, Column(), padding=(0, 2))
    for name, file in files.items():
        agents = [f"{cost.agent_name} {short_number(cost.tokens)}" for cost in file.costs[:3]]
        if len({cost.tokens for cost in file.costs}) == 1:
            agents = [cost.agent_name for cost in file.costs[:3]]
        if len(file.costs) > 3:
            agents.append(f"{len(file.costs) - 3} more")
        table.add_row(short_number(file.costs[0].tokens), text(name), text(", ".join(agents), "dim"))
    yield table


def _problems(summary: ProjectSummary, most: int) -> Iterator[RenderableType]:
    problems = summary.problems
    if not problems and all(agent.complete for agent in summary.agents):
        yield text("None: nothing is lost.", "green")
    elif not problems:
        yield text("None in the files. What the totals leave out was not looked at.", "green")
    for problem in problems[:most]:
        place = f" {short_path(problem.path, summary.root, summary.home)}:{problem.line}"
        yield text(problem.code, "red" if problem.severity == "error" else "yellow") + text(place, "bold")
        yield _indented(text(problem.message))
    if len(problems) > most:  # not `tare check`, which never sees those of the home folder
        yield text(f"{plural(len(problems) - most, 'more problem')}: add --all", "dim")


def _unused(summary: ProjectSummary) -> Iterator[RenderableType]:
    for report in (report for report in summary.unused if report.items):
        yield text(f"{report.agent_name}: ", "cyan") + text(report.headline)
        for item in report.items[:_MOST_UNUSED]:
            line = text(f"{item.name} ", "bold") + text(f"({item.kind}) {item.summary}")
            if item.switch:
                line += text(f" Off: {item.switch}", "dim")
            yield _indented(line)
        more = len(report.items) - _MOST_UNUSED
        yield text(f"{more} more. {report.basis}" if more > 0 else report.basis, "dim")


def _indented(line: RenderableType) -> RenderableType:
    return Padding(line, (0, 0, 0, 2), expand=False)
