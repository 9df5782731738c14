"""Count the tokens of files as they are, with nothing stripped, cut or imported.

examples:
  tare count AGENTS.md docs/*.md
  tare count AGENTS.md --model claude-opus-4-5 --format json
  tare count AGENTS.md --tokenizer models/qwen/tokenizer.json
  git diff | tare count -
"""

import argparse
import sys
from pathlib import Path

from lsp_server.api.count import CountParams, count_tokens
from lsp_server.base.errors import TareError
from lsp_server.base.limits import MIB
from lsp_server.base.wire import to_json
from lsp_server.base.wording import printable
from lsp_server.cli import options, output

MOST_BYTES = 32 * MIB


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="UTF-8 text; - is standard input")
    options.add_model(parser)
    options.add_format(parser, "text", "json")


def run(args: argparse.Namespace) -> int:
    texts = ((None if name == "-" else Path(name).absolute(), _read(name)) for name in args.files)
    counts = count_tokens(texts, CountParams(Path.cwd(), args.model, args.tokenizer))
    if args.format == "json":
        output.print_json(to_json(counts))
        return 0
    rows = [(name, file.tokens) for name, file in zip(args.files, counts.files, strict=True)]
    if len(rows) > 1:
        rows.append(("total", counts.total))
    width = len(f"{counts.total:,}")
    for name, tokens in rows:
        print(f"{tokens:>{width},}  {printable(name)}")
    print(printable(f"Tokens for {counts.model or 'an unknown model'} ({counts.accuracy})"))
    return 0


def _read(name: str) -> str:
    if name == "-":
        data = sys.stdin.buffer.read(MOST_BYTES + 1)
    elif Path(name).is_file():
        with open(name, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    else:
        raise TareError(f"{name} is not a file." if Path(name).exists() else f"{name} does not exist.")
    if len(data) > MOST_BYTES:
        raise TareError(f"{name} is over the limit of {MOST_BYTES // MIB} MiB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise TareError(f"{name} is not UTF-8 (at byte {error.start:,}). Save it as UTF-8.") from None
    if "\0" in text:
        raise TareError(f"{name} holds NUL bytes, so it is UTF-16 or not text. Save it as UTF-8.")
    return text
