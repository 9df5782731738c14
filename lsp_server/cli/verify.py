"""Compare Tare's figures with what the agent really sent, source by source.

By default Tare reads this folder's latest conversation of Claude Code or
Codex. With --run it starts the installed agent against a recorder on this
machine, which forwards nothing. It first shows the hooks and servers that
would run, and asks.

Exit status 1 means that the totals are more than 3% apart, and 2 that nothing
was compared.

examples:
  tare verify
  tare verify --run --agent gemini
  tare verify --run --yes --format json    for scripts, in a trusted project
"""

import argparse
import contextlib
import itertools
import signal
from collections.abc import Iterator

from lsp_server.api.projects import project_at
from lsp_server.api.verify import SourceComparison, VerifyParams, VerifyReport, verify_by_running, verify_conversation
from lsp_server.base.errors import TareError
from lsp_server.base.wire import to_json
from lsp_server.base.wording import plural
from lsp_server.cli import options, output
from lsp_server.cli.terminal import console, text
from lsp_server.project.project import Project

_REMARKS = {
    "agrees": ("", ""),
    "differs": ("differs", "red"),
    "changed": ("changed since", "yellow"),
    "measured": ("measured here", "dim"),
    "unseen": ("not in this request", "dim"),
}
_GROUPS = {"skill": "skill", "agent": "custom agent"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_agent(parser, default="the first active one")
    parser.add_argument("--run", action="store_true", help="start the agent, and record its first request")
    parser.add_argument("-y", "--yes", action="store_true", help="with --run: do not ask")
    parser.add_argument("--model", metavar="M", help="with --run: the model (default: the agent's own)")
    options.add_format(parser, "text", "json")


def run(args: argparse.Namespace) -> int:
    if (args.yes or args.model) and not args.run:
        raise TareError("--yes and --model go with --run.")
    project, params = project_at(args.folder), VerifyParams(args.agent, args.model)
    report = _run_agent(project, params, args.yes) if args.run else verify_conversation(project, params)
    if report is None:
        return 2
    if args.format == "json":
        output.print_json(to_json(report))
    else:
        _draw(report)
    return 0 if report.agrees else 1


def _run_agent(project: Project, params: VerifyParams, has_agreed: bool) -> VerifyReport | None:
    with contextlib.ExitStack() as stack:

        def agrees(program: str, lines: list[str]) -> bool:
            output.tell(
                f"This starts {program} in this folder, against a recorder on this machine that forwards nothing."
            )
            if lines:
                output.tell("The agent runs these with your rights, and contacts these addresses:\n")
                output.tell("".join(f"  {line}\n" for line in lines))
            else:
                output.tell("Tare found no hook or server that it would run.")
            if not has_agreed and not output.confirms("Start it?"):
                return False
            # As an exception, so that the agent is ended and its scratch folder removed.
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
            stack.enter_context(output.working("Waiting for its request"))
            return True

        return verify_by_running(project, params, agrees=agrees)


def _draw(report: VerifyReport) -> None:
    out = console()
    witness = f"the conversation of {report.date}" if report.conversation else "a request recorded just now"
    name = " ".join(filter(None, (report.agent_name, report.version)))
    out.print(text(name, "bold") + text(f" · {report.model} · {witness}\n"), soft_wrap=True)
    out.print(text(f"{'Tare':>9}{'Sent':>9}", "dim"))
    for row in _with_listings_folded(report.sources):
        remark, style = _REMARKS[row.verdict]
        line = text(f"{_figure(row.predicted)}{_figure(row.sent)}  {row.name}")
        out.print(line + text(f"  ({remark})", style) if remark else line, soft_wrap=True)
    out.print(text(f"{_figure(report.predicted)}{_figure(report.sent)}  Total\n", "bold"))
    for sentence in (*_conclusions(report), *report.notes):
        out.print(text(sentence), soft_wrap=True)


def _with_listings_folded(rows: tuple[SourceComparison, ...]) -> Iterator[SourceComparison]:
    for kind, group in itertools.groupby(rows, key=lambda row: row.kind):
        of_kind = list(group)
        agreeing = [row for row in of_kind if row.verdict == "agrees"]
        if kind in _GROUPS and len(agreeing) > 1:
            predicted, sent = sum(row.predicted or 0 for row in agreeing), sum(row.sent or 0 for row in agreeing)
            yield SourceComparison(plural(len(agreeing), _GROUPS[kind]), kind, None, predicted, sent, "agrees")
            of_kind = [row for row in of_kind if row.verdict != "agrees"]
        yield from of_kind


def _conclusions(report: VerifyReport) -> Iterator[str]:
    gap = abs(report.predicted - report.sent) / max(report.sent, 1)
    yield f"The totals are {gap:.1%} apart, which is {'within' if report.agrees else 'past'} 3%."
    if report.measured:
        yield f"Of each, {report.measured:,} tokens were not predicted: Tare takes them from this request."
    verdicts = {row.verdict for row in report.differences}
    if "changed" in verdicts:
        yield "Files or settings have changed since that conversation. Start a new one, or use --run."
    if "differs" in verdicts:
        yield (
            f"Where a source differs, {report.agent_name} does not do what Tare expects. "
            f"Tare's rules are those of version {report.checked_version}."
        )


def _figure(tokens: int | None) -> str:
    return f"{'?':>9}" if tokens is None else f"{tokens:>9,}"
