"""Run the language server on standard input and output. Editors start it."""

import argparse
import gc


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; some editors always pass it")


def run(_: argparse.Namespace) -> int:
    from lsp_server.lsp import server

    # It runs for days, so it collects garbage sooner than a command does, but never among what was imported.
    gc.freeze()
    gc.set_threshold(50_000)
    server.run()
    return 0
