"""Lower the cost of instruction files without losing a word. Tare prints a diff,
and changes nothing until you add --write.

  tare fix           removes padding and paragraphs that arrive twice
  tare fix --code    applies the quick fixes of one problem of `tare check`
  tare fix --fit     moves reference material to skills and scoped files,
                     until nothing is cut off and the budgets are met

--fit leaves rules and commands in place, and any section that has
<!-- tare-keep --> under its heading.

Exit status 1 means that it does not fit, or that a problem has no quick fix.

examples:
  tare fix --write
  tare fix --code stale-reference
  tare fix --fit --agent claude --budget 8000 --keep "Architecture"
  tare fix --move "Release process"
"""

import argparse

from lsp_server.api.fix import FixParams, FixReport, fix
from lsp_server.api.projects import isolated_project_at
from lsp_server.base.wire import to_json
from lsp_server.base.wording import plural, printable
from lsp_server.cli import options, output
from lsp_server.cli.diffs import print_diff

_OF_THE_DIFF = ("diff", "isDiffMasked")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser)
    parser.add_argument("--write", action="store_true", help="apply the diff")
    parser.add_argument(
        "--code", action="append", default=[], help="repair the problems with this code; may be repeated"
    )
    parser.add_argument("--fit", action="store_true", help="plan moves that end every cut and meet the budgets")
    parser.add_argument(
        "--budget", type=options.positive, metavar="N", help="fit into this many tokens, not those of tare.toml"
    )
    parser.add_argument("--keep", action="append", default=[], metavar="HEADING", help="leave this section in place")
    parser.add_argument(
        "--move", action="append", default=[], metavar="HEADING", help="move this section, whatever it holds"
    )
    options.add_format(parser, "diff", "json")


def run(args: argparse.Namespace) -> int:
    params = FixParams(
        args.agent, args.fit, args.budget, args.write, tuple(args.code), tuple(args.keep), tuple(args.move)
    )
    with output.working("Trying changes"):
        report = fix(isolated_project_at(args.folder), params)
    if args.format == "json":
        output.print_json({key: value for key, value in to_json(report).items() if key not in _OF_THE_DIFF})
    else:
        _print(report, is_written=args.write)
    return 1 if report.unmet or report.unfixed else 0


def _print(report: FixReport, *, is_written: bool) -> None:
    if report.summary:
        print(printable(report.summary), end="\n\n")
    print_diff(report.titles, report.diff)
    if report.is_diff_masked:
        output.tell("A secret is masked in this diff, so it will not apply. --write makes the real edit.")
    if report.files:
        files = plural(len(report.files), "file")
        output.tell(f"Wrote {files}." if is_written else f"Add --write to change {files}.")
    elif not report.unfixed:
        print("Nothing to move." if report.is_plan else "Nothing to fix.")
        if report.why_nothing:
            output.tell(report.why_nothing)
    for words in report.skipped:
        output.tell(words)
    for words in report.unmet:
        output.tell(f"It does not fit. {words}.")
    for words in report.unfixed:
        output.tell(f"No quick fix for {words}")
