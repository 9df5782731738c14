"""Turn a saved conversation into a hand-over note that any agent can start from.

Name a conversation that `tare sessions` lists, or a file of JSON messages in
OpenAI's or Anthropic's shape. It is only read. No model is asked, and keys and
passwords are masked.

examples:
  tare compact -c > HANDOVER.md
  tare compact 81db154b --budget 4000 --focus "why we stay on API v1"
  tare compact messages.json --format json
"""

import argparse
from pathlib import Path

from lsp_server.api.compact import CompactParams, compact_messages, hand_over_note
from lsp_server.api.projects import project_at
from lsp_server.api.sessions import LATEST
from lsp_server.base.errors import TareError
from lsp_server.base.wire import to_json
from lsp_server.cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE|ID", help="a saved conversation, or an id from `tare sessions`"
    )
    parser.add_argument(
        "-c", "--continue", dest="latest", action="store_true", help="take this folder's latest conversation"
    )
    options.add_compaction(parser)
    parser.add_argument("--model", metavar="M", help="whose tokens the budget is in (default: the conversation's)")
    parser.add_argument("--format", choices=("markdown", "json"), default="markdown", help="the note, or the messages")


def run(args: argparse.Namespace) -> int:
    if args.latest == (args.file is not None):
        raise TareError("Name one conversation: a file, an id from `tare sessions`, or -c for this folder's latest.")
    project = project_at(Path.cwd())
    params = CompactParams(
        session_id=LATEST if args.latest else args.file, budget=args.budget, focus=args.focus, model=args.model
    )
    if args.format == "json":
        result = compact_messages(project, params)
        output.print_json(to_json(result))
        notices = result.skipped
    else:
        note = hand_over_note(project, params)
        print(note.markdown, end="")
        notices = note.notices
    output.warn(notices)
    return 0
