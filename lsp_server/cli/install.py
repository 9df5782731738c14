"""Put Tare inside Claude Code or Codex, for you in every project. Tare prints the
change, and makes it only with --write.

The agent gets:
  - a hand-over note after its own compaction
  - a warning when its edit cuts off an instruction file or passes a budget
  - a skill for `tare recall`, `tare context` and `tare fix`
  - in Claude Code, a status line

Your own hooks, skills and status line stay as they are.

examples:
  tare install claude
  tare install codex --write
  tare install claude --remove
"""

import argparse
import contextlib
from pathlib import Path

from lsp_server.api.install import InstallParams, install
from lsp_server.api.projects import project_at
from lsp_server.base.locking import sole_writer
from lsp_server.base.wire import to_json
from lsp_server.base.wording import plural
from lsp_server.cli import options, output
from lsp_server.cli.diffs import print_diff


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="claude or codex")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--write", action="store_true", help="apply the diff")
    action.add_argument("--remove", action="store_true", help="take Tare out again")
    options.add_format(parser, "diff", "json")


def run(args: argparse.Namespace) -> int:
    params = InstallParams(args.agent, remove=args.remove, write=args.write or args.remove)
    with sole_writer() if params.write else contextlib.nullcontext():  # so that it starts from what another wrote
        report = install(project_at(Path.cwd()), params)
    if args.format == "json":
        output.print_json(to_json(report))
        return 0
    print_diff((report.title, *report.notes), (line for file in report.files for line in file.diff))
    files = plural(len(report.files), "file")
    if report.written:
        output.tell(f"Changed {files}. It takes effect in {report.agent_name}'s next conversation.")
    elif report.files:
        output.tell(f"Add --write to change {files}.")
    return 0
