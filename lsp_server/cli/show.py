"""Print your instruction files and listings as an agent sends them: stripped,
imported and cut. Keys and passwords in them are masked.

examples:
  tare show --agent codex | tail     where Codex stops reading
  tare show pkg/api --agent claude   as if started in pkg/api
"""

import argparse

from lsp_server.api.projects import project_at
from lsp_server.api.show import ShowParams, sent_text
from lsp_server.base.wording import printable
from lsp_server.cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser, default="the first active one")
    parser.add_argument(
        "--model", metavar="M", help="the model, which sets the room for skills (default: the agent's own)"
    )


def run(args: argparse.Namespace) -> int:
    project = project_at(args.folder)
    sent = sent_text(project, ShowParams(args.agent, args.model))
    name = project.agent(args.agent).name
    for part in sent.parts:
        print(printable(f"==> {part.label} <==\n{part.text.rstrip()}\n"))
    if not sent.parts:
        output.tell(f"{name} sends none of your text here.")
    elif not args.agent and project.agents[1:]:
        output.tell(f"That is what {name} sends. For another agent, add --agent {project.agents[1].id}.")
    output.warn(sent.unreadable)
    return 0
