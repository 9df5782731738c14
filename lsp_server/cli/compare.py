"""Show which of the project's instructions, rules and skills reach which agent.

The text view lists only the differences. To make a difference an error of
`tare check`, put `same-for = ["claude", "codex"]` in tare.toml.

examples:
  tare compare
  tare compare --format markdown    every section, as a table
"""

import argparse
import itertools
from collections.abc import Iterator

from lsp_server.api.compare import CompareParams, Comparison, MissedBy, compare
from lsp_server.api.projects import project_at
from lsp_server.base.wire import to_json
from lsp_server.base.wording import markdown_table, markdown_text
from lsp_server.cli import options, output

_APPLY = "`tare fix --code not-shared` shows that edit."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_format(parser, "text", "markdown", "json")


def run(args: argparse.Namespace) -> int:
    result = compare(project_at(args.folder), CompareParams())
    if args.format == "json":
        output.print_json(to_json(result))
    elif args.format == "markdown":
        print(*_markdown(result), sep="\n")
    else:
        print(*map(output.one_line, _text(result)), sep="\n")
    return 0


def _text(result: Comparison) -> Iterator[str]:
    different = (section for section in result.sections if section.missed_by)
    for (place, missed_by), group in itertools.groupby(different, lambda each: (each.place, each.missed_by)):
        yield place
        yield from (f"  {_lack(each)}" for each in missed_by)
        yield from (f"    line {section.line:<4} {section.title}" for section in group)
        yield ""
    yield result.headline
    yield from (f"{edit}." for edit in result.edits)
    if result.edits:
        yield _APPLY if len(result.edits) == 1 else "`tare fix --code not-shared` shows those edits."


def _markdown(result: Comparison) -> Iterator[str]:
    yield f"## Which text reaches which agent\n\n{markdown_text(result.headline)}\n"
    rows = []
    for section in result.sections:
        missed = {each.agent: f"{'in part' if each.is_partial else 'no'}: {each.cause}" for each in section.missed_by}
        cells = ("yes" if agent in section.reaches else missed.get(agent, "no") for agent in result.agents)
        rows.append((section.title, f"{section.place}:{section.line}", *cells))
    if rows:
        yield markdown_table(("Section", "Place", *result.agent_names), rows)
    yield from (f"- {markdown_text(edit)}. {_APPLY}" for edit in result.edits)


def _lack(missed: MissedBy) -> str:
    return f"{'Only in part to' if missed.is_partial else 'Not to'} {missed.agent_name}: {missed.cause}."
