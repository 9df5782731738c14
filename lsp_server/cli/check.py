"""Report the text that agents lose, and enforce the budgets in tare.toml.
Only the project is read, never your home folder, so the result is the same on
every machine.

Exit status 1 means an error or, with --strict, a warning.

examples:
  tare check
  tare check --base origin/main    fail only on what this branch made worse
  tare check --format markdown     tables for a pull request
  tare check --format github       annotations for GitHub Actions
  tare check --format sarif        SARIF 2.1.0, for code scanning
"""

import argparse
import sys

from lsp_server.api.check import CheckParams, check
from lsp_server.api.projects import isolated_project_at
from lsp_server.cli import options
from lsp_server.cli.check_formats import render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser)
    parser.add_argument("--base", metavar="REV", help="fail only on what is new or has grown since this commit")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    options.add_format(parser, "text", "json", "sarif", "github", "markdown")


def run(args: argparse.Namespace) -> int:
    report = check(isolated_project_at(args.folder), CheckParams(args.agent, args.base, args.strict))
    sys.stdout.write(render(report, args.format))
    return 0 if report.passed else 1
