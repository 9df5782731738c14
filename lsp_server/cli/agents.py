"""List the agents that Tare knows, and mark those that are active here.

evidence, for how Tare knows what each one loads:
  observed   seen in the requests that the agent sent
  source     read in its source code, not run
  docs       taken from its documentation
"""

import argparse

from lsp_server.api.agents import known_agents
from lsp_server.api.projects import project_at
from lsp_server.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)


def run(args: argparse.Namespace) -> int:
    print(f"  {'ID':<16}{'AGENT':<20}{'EVIDENCE':<10}CHECKED AGAINST")
    for agent in known_agents(project_at(args.folder)):
        print(f"{'*' if agent.is_active else ' '} {agent.id:<16}{agent.name:<20}{agent.evidence:<10}{agent.version}")
    print("\n* active here")
    return 0
