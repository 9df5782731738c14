"""Find what agents lose, and hold the budgets in tare.toml. Only the project counts: never your home folder.
Errors exit 1; with --strict, warnings do too.

examples:
  tare check
  tare check --base origin/main --format markdown   what a pull request changes
  tare check --format sarif > tare.sarif
"""

import argparse
import os
import sys

from lsp_server.cli import options
from lsp_server.workspace import replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser)
    parser.add_argument("--base", metavar="REV", help="fail only on what is new or has grown since this commit")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--format", choices=["text", "json", "sarif", "github", "markdown"], default="text")


def run(args: argparse.Namespace) -> int:
    colour = options.wants_colour()
    question = repr((vars(args), colour, [os.path.exists(f / ".git") for f in (args.folder, *args.folder.parents)]))
    output, status = (None if args.base else replay.recall(question)) or _check(args, question, colour)
    sys.stdout.write(output)
    return status


def _check(args: argparse.Namespace, question: str, colour: bool) -> replay.Answer:
    # Imported here: a repeat run needs none of it.
    from lsp_server.checks.verdict import judge
    from lsp_server.cli.check_formats import render
    from lsp_server.project import open_alone

    project = open_alone(args.folder).only(args.agent)
    verdict = judge(project, base=args.base)
    failed = any(args.strict or problem.severity == "error" for problem in verdict.problems)
    answer = render(verdict, args.format, colour=colour), int(failed)
    if not args.base:
        replay.remember(question, answer, project.snapshot)
    return answer
