"""Run the language server on standard input and output. Editors start it."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; some editors always pass it")


def run(_: argparse.Namespace) -> int:
    from lsp_server.lsp import server

    server.run()
    return 0
