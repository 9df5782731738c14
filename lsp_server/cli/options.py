"""Arguments that several commands take."""

import argparse
from pathlib import Path

from lsp_server.base.errors import TareError


class _OneAgent(argparse.Action):
    """argparse would keep the last of two, and a check that names both would pass on that one alone."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, agent: object, option: str | None = None
    ) -> None:
        if given.agent not in (None, agent):
            raise argparse.ArgumentError(self, f"give one agent, not {given.agent} and {agent}")
        given.agent = agent


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", type=_folder, metavar="DIR", help="where the agent starts (default: here)"
    )


def add_agent(parser: argparse.ArgumentParser, default: str = "all that are active") -> None:
    add_agent_with_help(parser, f"an id from `tare agents` (default: {default})")


def add_agent_with_help(parser: argparse.ArgumentParser, text: str) -> None:
    parser.add_argument("--agent", action=_OneAgent, metavar="A", help=text)


def add_format(parser: argparse.ArgumentParser, default: str, *others: str) -> None:
    parser.add_argument("--format", choices=(default, *others), default=default, help=f"default: {default}")


def add_compaction(parser: argparse.ArgumentParser) -> None:
    budget = "tokens to keep (default: a fifth, or more of a short conversation)"
    parser.add_argument("--budget", type=positive, metavar="N", help=budget)
    parser.add_argument("--focus", metavar="TEXT", help="what to keep above all, in the conversation's own words")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="M", help="the model to count for (default: the agent's own)")
    parser.add_argument("--tokenizer", metavar="T", help="count with this tokenizer.json or Hugging Face repository")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _folder(text: str) -> Path:
    if Path(text).is_file():
        raise TareError(f"{text} is a file. Give the folder that the agent starts in.")
    if not Path(text).is_dir():
        raise TareError(f"{text} is not a folder.")
    return Path(text).resolve()
