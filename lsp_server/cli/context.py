"""Show what fills one agent's context window, and what to do about it.

examples:
  tare context                       what is sent before the first message
  tare context --agent codex -c      with the latest Codex conversation here
  tare context --session run.jsonl   with a saved conversation, by file or id
  tare context --read src/app.py     after the agent has read that file
  tare context > context.md          Markdown, to save and diff
  tare context -c --format short     JSON under 2,000 tokens, for an agent
"""

import argparse
import os
import sys
from pathlib import Path

from lsp_server.api.context import ContextParams, usage_report
from lsp_server.api.projects import project_at
from lsp_server.api.sessions import LATEST
from lsp_server.base.wire import to_json
from lsp_server.cli import options, output
from lsp_server.usage.markdown import to_markdown
from lsp_server.usage.short_form import short_form


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    parser.set_defaults(folder=None)  # a saved conversation knows its own
    options.add_agent(parser, default="the first active one")
    options.add_model(parser)
    parser.add_argument(
        "--window", metavar="N", type=options.positive, help="the window in tokens (default: the model's)"
    )
    parser.add_argument(
        "--read",
        metavar="FILE",
        action="append",
        default=[],
        help="as if the agent had read this file; may be repeated",
    )
    saved = parser.add_mutually_exclusive_group()
    saved.add_argument(
        "-c", "--continue", dest="latest", action="store_true", help="add this folder's latest conversation"
    )
    saved.add_argument("--session", metavar="FILE|ID", help="add this conversation; `tare sessions` lists ids")
    parser.add_argument("--all", action="store_true", help="in the grid view, list every item and turn")
    parser.add_argument(
        "--format",
        choices=["grid", "markdown", "json", "short"],
        help="default: grid on a terminal, otherwise markdown",
    )


def run(args: argparse.Namespace) -> int:
    with output.working("Measuring"):
        report = usage_report(project_at(args.folder or Path.cwd()), _params(args))
    form = args.format or ("grid" if sys.stdout.isatty() else "markdown")
    if form == "json":
        output.print_json(to_json(report))
    elif form == "short":
        print(short_form(report))
    elif form == "markdown":
        sys.stdout.write(to_markdown(report))
    else:
        from lsp_server.cli.grid import draw  # on use: it loads rich

        draw(report, whole=args.all)
    return 0


def _params(args: argparse.Namespace) -> ContextParams:
    session = None if args.session is None else _from_the_shell(args.session)
    return ContextParams(
        folder=str(args.folder) if args.folder else None,
        agent=args.agent,
        model=args.model,
        window=args.window,
        tokenizer=args.tokenizer,
        read=tuple(map(_from_the_shell, args.read)),
        session_id=LATEST if args.latest else session,
    )


def _from_the_shell(name: str) -> str:
    """A relative path is the shell's where such a file exists, and otherwise the agent's."""
    return os.path.abspath(name) if os.path.lexists(name) else name
