"""What `tare off` and `tare on` share."""

import argparse
import contextlib
import functools

from lsp_server.api.projects import project_at
from lsp_server.api.switch import SwitchParams, switch
from lsp_server.base.locking import sole_writer
from lsp_server.base.wire import to_json
from lsp_server.base.wording import plural
from lsp_server.cli import options, output
from lsp_server.cli.diffs import print_diff


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="KIND:NAME, where KIND is plugin, mcp, skill, agent or tool")
    options.add_folder(parser)
    options.add_agent(parser, default="the first active one that has NAME")
    parser.add_argument("--write", action="store_true", help="apply the diff")
    wider = parser.add_mutually_exclusive_group()
    reach = functools.partial(wider.add_argument, dest="reach", action="store_const")
    reach("--shared", const="shared", help="change the team's settings in the project")
    reach("--everywhere", const="everywhere", help="change your settings for all projects")
    options.add_format(parser, "diff", "json")


def run_switch(args: argparse.Namespace, *, on: bool) -> int:
    params = SwitchParams(args.name, on=on, agent=args.agent, reach=args.reach, write=args.write)
    with sole_writer() if params.write else contextlib.nullcontext():  # so that it starts from what another wrote
        report = switch(project_at(args.folder), params)
    if args.format == "json":
        output.print_json(to_json(report))
        return 0
    titles = filter(None, (report.title, *report.notes, report.needs_reach, report.obstacle))
    print_diff(titles, (line for file in report.files for line in file.diff))
    files = plural(len(report.files), "file")
    if report.written:
        output.tell(f"Wrote {files}. It takes effect in the agent's next conversation.")
    elif report.files and not report.obstacle:
        flags = f"--{report.reach} --write" if report.needs_reach else "--write"
        output.tell(f"Add {flags} to change {files}.")
    return 0
