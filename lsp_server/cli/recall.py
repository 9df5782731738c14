"""Print the passages of a saved conversation that match, word for word and best
first. The whole conversation is searched, even what a compaction dropped.

Words match by their stems, and names such as parse_order exactly. Keys and
passwords are masked.

examples:
  tare recall "why we dropped the cache"
  tare recall parse_order --session 81db154b --budget 500
"""

import argparse
from pathlib import Path

from lsp_server.api.projects import project_at
from lsp_server.api.recall import DEFAULT_BUDGET, RecallParams, recall
from lsp_server.api.sessions import LATEST
from lsp_server.base.wording import printable
from lsp_server.cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words or names that the conversation itself used")
    parser.add_argument(
        "--session", default=LATEST, metavar="FILE|ID", help="the conversation (default: this folder's latest)"
    )
    parser.add_argument(
        "--budget",
        type=options.positive,
        default=DEFAULT_BUDGET,
        metavar="N",
        help="tokens to print (default: %(default)s)",
    )
    parser.add_argument("--model", metavar="M", help="whose tokens the budget is in (default: the conversation's)")


def run(args: argparse.Namespace) -> int:
    result = recall(project_at(Path.cwd()), RecallParams(" ".join(args.query), args.session, args.budget, args.model))
    if result.matches:
        print(result.markdown, end="")
    else:
        print(f"Nothing in {printable(result.path.name)} matches. Try other words, as they were spelled there.")
    output.warn(result.notices)
    return 0
