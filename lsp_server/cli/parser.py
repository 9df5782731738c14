"""argparse, with help that is printed as written, and a mistake raised as an error like any other."""

import argparse
from typing import NoReturn

from lsp_server.base.errors import TareError


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None, usage: str | None = None) -> None:
        super().__init__(prog, usage, description, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        raise TareError(f"{message}. See `{self.prog} --help`.")
