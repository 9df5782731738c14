"""Switch on again what `tare off` or another setting switched off.

Tare prints the change and what it costs, and makes it only with --write.

examples:
  tare on plugin:review-kit
  tare on mcp:tickets --write
"""

import argparse

from lsp_server.cli.switch import add_arguments, run_switch

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    return run_switch(args, on=True)
