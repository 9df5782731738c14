"""Switch off a plugin, MCP server, skill, custom agent or built-in tool.

Tare prints the change to the agent's settings, and what it saves. With --write
it is off for you in this project, and `tare on` takes that back.

examples:
  tare off plugin:review-kit
  tare off mcp:tickets --write
  tare off skill:release --agent codex --everywhere --write
"""

import argparse

from lsp_server.cli.switch import add_arguments, run_switch

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    return run_switch(args, on=False)
