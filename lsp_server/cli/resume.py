"""Save a compacted copy of a conversation as a new one of Claude Code or Codex,
and print the command that opens it.

The original is only read. No model is asked, and keys and passwords are
masked.

examples:
  tare resume               the latest conversation here, in the same agent
  tare resume --to codex    carry on in the other agent
  tare resume 81db154b --budget 20000 --focus "the migration"
"""

import argparse
import shlex
from pathlib import Path

from lsp_server.api.projects import project_at
from lsp_server.api.resume import ResumeParams, resume
from lsp_server.api.sessions import LATEST
from lsp_server.base.wire import to_json
from lsp_server.base.wording import printable, short_number
from lsp_server.cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "session", nargs="?", default=LATEST, metavar="FILE|ID", help="the conversation (default: this folder's latest)"
    )
    options.add_agent_with_help(parser, "take the latest conversation of this agent")
    parser.add_argument("--to", metavar="B", help="claude or codex (default: the conversation's own agent)")
    options.add_compaction(parser)
    options.add_format(parser, "text", "json")


def run(args: argparse.Namespace) -> int:
    project = project_at(Path.cwd())
    with output.working("Compacting"):
        copy = resume(project, ResumeParams(None, args.session, args.agent, args.to, args.budget, args.focus))
    output.warn(copy.notices)
    if args.format == "json":
        output.print_json(to_json(copy))
        return 0
    sizes = f"{short_number(copy.tokens_before)} → {short_number(copy.tokens_after)} tokens"
    output.tell(f"Saved a copy for {copy.agent_name} ({sizes}). The original is unchanged. To open it:")
    if copy.folder != project.folder:
        print(printable(f"cd {shlex.quote(str(copy.folder))}"))
    print(shlex.join(copy.command))
    return 0
