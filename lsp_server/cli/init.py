"""Write a short first AGENTS.md from the project's manifests, CONTRIBUTING and
CI settings. No model is asked, and none of the project's commands is run.

Tare never overwrites a file: what an existing one lacks is printed as a diff.

examples:
  tare init                write AGENTS.md here
  tare init --print        only show what it would hold
  tare init | git apply    add what is missing to an existing file
"""

import argparse

from lsp_server.api.init import InitParams, first_instructions
from lsp_server.api.projects import project_at
from lsp_server.base.errors import TareError
from lsp_server.base.wording import listed, printable
from lsp_server.cli import options
from lsp_server.cli.diffs import print_diff


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    parser.add_argument("--print", action="store_true", help="print the text, and write no file")


def run(args: argparse.Namespace) -> int:
    result = first_instructions(project_at(args.folder), InitParams(write=not args.print))
    if args.print:
        print(result.text, end="")
        return 0
    if result.written:
        print(printable(f"Wrote {listed(map(str, result.written))}. Add what only your team knows."))
    elif not result.existed:
        print("Wrote no AGENTS.md, since no active agent would load it.")
    for note in result.notes:
        print(printable(note))
    if result.diff:
        title = "This would add what is missing. It has not been applied; `git apply` takes it."
        print_diff([title], result.diff.splitlines(keepends=True))
    if result.existed:
        raise TareError(f"{result.path} exists, and init never overwrites. `tare init --print` shows its own draft.")
    return 0
