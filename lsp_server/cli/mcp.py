"""Measure what the tools of MCP servers cost each agent.

A server must be started to list its tools, so Tare shows each command and
address and asks first. It keeps the answer, and `tare context` and the editor
use it from then on.

Exit status 1 means that a server could not be measured.

examples:
  tare mcp
  tare mcp --agent claude --server playwright
  tare mcp --list                 show what is known, and run nothing
  tare mcp --yes --format json    for scripts, in a project that you trust
"""

import argparse
import asyncio
import itertools

from rich.console import Console

from lsp_server.api.mcp import McpParams, list_servers, measure_servers
from lsp_server.api.projects import project_at
from lsp_server.base.limits import MCP_SECONDS
from lsp_server.base.wire import to_json
from lsp_server.base.wording import listed, plural
from lsp_server.cli import options, output
from lsp_server.cli.terminal import console, text
from lsp_server.mcp_tools.report import McpReport, ServerReport
from lsp_server.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser)
    parser.add_argument("--server", metavar="NAME", action="append", default=[], help="only this one; may be repeated")
    consent = parser.add_mutually_exclusive_group()
    consent.add_argument("-y", "--yes", action="store_true", help="run the servers without asking")
    consent.add_argument("--list", action="store_true", help="only show what is known already")
    limit = f"time for each server to answer (default: {MCP_SECONDS})"
    parser.add_argument("--timeout", type=options.positive, default=MCP_SECONDS, metavar="SECONDS", help=limit)
    options.add_format(parser, "text", "json")


def run(args: argparse.Namespace) -> int:
    project = project_at(args.folder)
    params = McpParams(agent=args.agent, servers=tuple(args.server), timeout=args.timeout)
    result = list_servers(project, params) if args.list else asyncio.run(_measure(project, params, args.yes))
    for cause in result.unreadable:
        output.tell(cause)
    if args.format == "json":
        output.print_json(to_json(result))
    elif not result.servers:
        print(f"No MCP servers are set up here for {listed(result.agent_names, last='or')}.")
    else:
        for _, servers in itertools.groupby(result.servers, key=lambda server: server.agent):
            _draw(list(servers))
    return 1 if any(server.failure for server in result.servers) else 0


async def _measure(project: Project, params: McpParams, has_agreed: bool) -> McpReport:
    spinner = Console(stderr=True).status("Starting")

    async def agrees(lines: list[str]) -> bool:
        output.tell("Measuring runs these commands with your rights, and contacts these addresses:\n")
        output.tell("".join(f"  {line}\n" for line in lines))
        if not has_agreed and not output.confirms(f"Measure {plural(len(lines), 'server')}?"):
            return False
        spinner.start()
        return True

    try:
        return await measure_servers(
            project, params, agrees=agrees, on_progress=lambda words, _: spinner.update(text(words))
        )
    finally:
        spinner.stop()


def _draw(servers: list[ServerReport]) -> None:
    out = console()
    out.print(text(f"\n{servers[0].agent_name}", "bold"))
    for server in servers:
        out.print(text("  ") + text(server.name, "bold cyan") + text(f"  {server.place}", "dim"))
        date = f" · measured on {server.measured_at}" if server.state == "measured" else ""
        out.print(text(f"    {server.summary}") + text(date, "dim"), soft_wrap=True)
        if server.failure:
            out.print(text(f"    Failed: {server.failure.rstrip('.')}.", "red"), soft_wrap=True)
        for tool in sorted(server.tools, key=lambda tool: -tool.tokens):
            state = "" if tool.state == "loaded" else f" ({tool.state})"
            out.print(text(f"{tool.tokens:>9,}  {tool.name}") + text(state, "dim"), soft_wrap=True)
