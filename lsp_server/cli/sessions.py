"""List the conversations that agents have saved for a folder, newest first.

examples:
  tare sessions                      the latest 20
  tare sessions --agent codex -n 100
  tare context --session 81db154b    measure one of them
"""

import argparse
from datetime import datetime

from lsp_server.api.projects import project_at
from lsp_server.api.sessions import SessionList, SessionsParams, list_sessions
from lsp_server.base.wire import to_json
from lsp_server.base.wording import printable, short_number
from lsp_server.cli import options, output

_SHORT_ID = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent_with_help(parser, "only this agent's conversations")
    parser.add_argument(
        "-n", dest="most", metavar="N", type=options.positive, default=20, help="how many to list (default: 20)"
    )
    options.add_format(parser, "text", "json")


def run(args: argparse.Namespace) -> int:
    found = list_sessions(project_at(args.folder), SessionsParams(agent=args.agent, most=args.most))
    if args.format == "json":
        output.print_json(to_json(found))
        return 0
    if found.sessions:
        _draw(found)
    else:
        print(printable(f"No conversation {'can be read' if found.notes else 'is saved'} for {args.folder}."))
    output.warn(found.notes)
    return 0


def _draw(found: SessionList) -> None:
    from lsp_server.cli.terminal import console, text

    ids = {session.session_id for session in found.sessions}
    # Codex's ids start with the time, so two of one minute need more characters.
    length = next((n for n in range(_SHORT_ID, 40) if len({each[:n] for each in ids}) == len(ids)), 40)
    rows = [("Id", "Agent", "Updated", "Turns", "Tokens", "Title")]
    for session in found.sessions:
        updated = f"{datetime.fromisoformat(session.updated).astimezone():%Y-%m-%d %H:%M}"
        tokens = short_number(session.tokens) if session.tokens else "unknown"
        rows.append((session.session_id[:length], session.agent, updated, str(session.turns), tokens, session.title))
    screen = console()
    for place, (name, agent, updated, turns, tokens, title) in enumerate(rows):
        style = "" if place else "bold"
        line = text(f"{name:{length}}  {agent:8}  {updated:16}  {turns:>5}  {tokens:>7}  {title}", style)
        if screen.is_terminal:
            line.truncate(screen.width, overflow="ellipsis")
        screen.print(line, soft_wrap=True)
    older = " -n lists older ones." if found.more else ""
    screen.print(text(f"\n`tare context --session ID` measures one.{older}", "dim"))
