"""Show what your saved conversations paid at the API's list price, and the five
changes that would save the most.

examples:
  tare bill                     this project, the last 30 days
  tare bill --detail            by source, with cache misses and days
  tare bill --all --since 7d    every project, the last week
"""

import argparse
import contextlib
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator

from lsp_server.api.bill import BillParams, bill
from lsp_server.api.projects import project_at
from lsp_server.base.wire import to_json
from lsp_server.base.wording import printable
from lsp_server.bill import wording
from lsp_server.bill.report import Bill
from lsp_server.cli import options, output

_WIDEST = 110


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    parser.add_argument("--all", action="store_true", help="include every project")
    parser.add_argument("--since", metavar="DATE|30d", help="a date, or a number of days (default: 30d)")
    options.add_agent_with_help(parser, "only this agent's conversations")
    parser.add_argument("--detail", action="store_true", help="list every source, cache misses, and each day")
    options.add_format(parser, "text", "markdown", "json")


def run(args: argparse.Namespace) -> int:
    with _progress_bar() as progress:
        found = bill(project_at(args.folder), BillParams(agent=args.agent, since=args.since, all=args.all), progress)
    if args.format == "json":
        output.print_json(to_json(found))
    elif args.format == "markdown":
        print(printable(wording.to_markdown(found)), end="")
    else:
        print(*_lines(found, detail=args.detail), sep="\n")
    return 0


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading conversations", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _lines(found: Bill, *, detail: bool) -> Iterator[str]:
    if not found.requests:
        yield _wrapped(wording.headline(found))
        return
    yield _bold(wording.headline(found))
    yield _wrapped(wording.totals(found))
    yield _wrapped(f"{wording.shares(found)}.")
    yield from map(_wrapped, wording.remarks(found))
    yield ""
    yield _bold("Most worth doing") if found.advice else "Tare knows no change that would have saved anything."
    for place, advice in enumerate(found.advice, 1):
        yield f"{place}. {printable(advice.title)}: saves {_bold(wording.saving(advice))}"
        yield _wrapped(advice.reason, "   ")
        yield f"   $ {printable(advice.command)}"
    notes = [*found.notes, "--detail lists every source, cache misses, and each day."]
    if detail:
        for cells in (wording.row_cells(found), wording.miss_cells(found), wording.day_cells(found)):
            if cells[1:]:
                yield from ("", *_table(cells))
        notes = [*wording.legend(found), *found.notes]
    yield from ("", *map(_wrapped, notes))


def _table(cells: list[list[str]]) -> Iterator[str]:
    """The figures come first, so that a long name moves nothing."""
    rows = [[cell.removesuffix(":") for cell in cells[0]], *cells[1:]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for place, (name, *figures) in enumerate(rows):
        line = "  ".join([*map(str.rjust, figures, widths[1:]), printable(name)])
        yield line if place else _bold(line)


def _wrapped(words: str, indent: str = "") -> str:
    width = max(40, min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns))
    return textwrap.fill(
        printable(words), width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def _bold(words: str) -> str:
    return output.painted(words, "bold")
