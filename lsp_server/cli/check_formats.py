"""A report as text, JSON, SARIF, GitHub annotations or Markdown."""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from lsp_server import __version__
from lsp_server.api.check import CheckReport
from lsp_server.api.placing import PlacedProblem
from lsp_server.base.codes import CODES, MANUAL, explanation
from lsp_server.base.wire import to_json
from lsp_server.base.wording import listed, markdown_table, markdown_text, plural, printable, short_path, tokens_label
from lsp_server.cli.output import one_line, painted

_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: CheckReport, form: str) -> str:
    if form in ("json", "sarif"):
        return json.dumps(to_json(report) if form == "json" else _sarif(report), indent=2) + "\n"
    lines = {"text": _text, "github": _github, "markdown": _markdown}[form]
    return "".join(f"{line}\n" for line in lines(report))


def _text(report: CheckReport) -> Iterator[str]:
    def problem(p: PlacedProblem) -> Iterator[str]:
        place = one_line(f"{_name(report, p)}:{p.line}:{p.column}: ")
        yield painted(place, "bold") + painted(f"{p.severity} {p.code}", "red" if p.severity == "error" else "yellow")
        yield f"  {one_line(p.message)}\n"

    loosened, others = _loosened_and_others(report)
    yield from (line for p in loosened for line in problem(p))
    for change in report.changes:
        difference = _signed(change.after - change.before)
        yield painted(f"{change.name}: {change.before:,} → {change.after:,} tokens ({difference})", "bold")
        for file in change.files:
            yield one_line(f"  {_signed(file.after - file.before):>8}  {short_path(file.path, report.root)}")
    for each in report.additions:
        yield one_line(f"New or changed {each.kind} for {listed(each.agent_names)}: {each.name} ({_size(each.tokens)})")
    if report.changes:
        yield ""
    yield from (line for p in others for line in problem(p))
    yield _summary(report)
    if report.problems:
        yield painted(one_line(f"Each code is explained in {MANUAL}"), "dim")


def _github(report: CheckReport) -> Iterator[str]:
    for p in report.problems:
        place: dict[str, Any] = {"file": _name(report, p), "line": p.line, "endLine": p.end_line}
        place |= {"col": p.column, "endColumn": p.end_column} if p.line == p.end_line else {}
        place["title"] = f"tare {p.code}"
        properties = ",".join(
            f"{key}={printable(str(value)).translate(_GITHUB_PROPERTY)}" for key, value in place.items()
        )
        yield f"::{p.severity} {properties}::{printable(p.message).translate(_GITHUB_DATA)}"
    yield _summary(report)


def _markdown(report: CheckReport) -> Iterator[str]:
    def cost(name: str, before: int, after: int) -> tuple[str, ...]:
        return name, f"{before:,}", f"{after:,}", _signed(after - before)

    def table(headers: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
        return _without_mentions(markdown_table(headers, rows))

    loosened, others = _loosened_and_others(report)
    yield "## Tare\n"
    for p in loosened:
        yield _without_mentions(f"> **{p.code}** in {markdown_text(f'{_name(report, p)}:{p.line}: {p.message}')}\n")
    yield f"{markdown_text(_summary(report))}\n"
    if report.changes:
        yield "Tokens on every request, from the project's own memory files, skills and custom agents:\n"
        rows = []
        for change in report.changes:
            rows.append(cost(change.name, change.before, change.after))
            rows += [cost(f"└ {short_path(f.path, report.root)}", f.before, f.after) for f in change.files]
        yield table(("Agent and file", "Before:", "After:", "Change:"), rows)
    if report.additions:
        yield "New or changed, beside those:\n"
        added = ((each.kind, each.name, listed(each.agent_names), _size(each.tokens)) for each in report.additions)
        yield table(("Kind", "Name", "For", "Size"), added)
    if others:
        cells = ((p.severity, p.code, f"{_name(report, p)}:{p.line}", p.message) for p in others)
        yield table(("Level", "Code", "Place", "Problem"), cells)


def _without_mentions(markdown: str) -> str:
    """A mention would notify someone: a word joiner after the @ keeps it text."""
    return markdown.replace("@", "@\u2060")


def _loosened_and_others(report: CheckReport) -> tuple[list[PlacedProblem], list[PlacedProblem]]:
    loosened = [p for p in report.problems if p.code == "gate-loosened"]
    return loosened, [p for p in report.problems if p.code != "gate-loosened"]


def _size(tokens: int | None) -> str:
    return "unknown until it runs" if tokens is None else tokens_label(tokens)


def _sarif(report: CheckReport) -> dict[str, Any]:
    rules = [
        {
            "id": code,
            "shortDescription": {"text": entry.summary},
            "help": {"text": entry.summary, "markdown": explanation(code)},
            "defaultConfiguration": {"level": entry.severity},
        }
        for code, entry in CODES.items()
        if entry.severity != "information"
    ]
    results = [
        {
            "ruleId": p.code,
            "level": p.severity,
            # SARIF reads brackets as links and braces as placeholders.
            "message": {"text": p.message.translate(str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}))},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {
                            "uri": quote(_name(report, p), errors="surrogateescape"),
                            "uriBaseId": "%SRCROOT%",
                        },
                        "region": {
                            "startLine": p.line,
                            "startColumn": p.column,
                            "endLine": p.end_line,
                            "endColumn": p.end_column,
                        },
                    }
                }
            ],
            "properties": {"agents": p.agents, "tokens": p.tokens},
        }
        for p in report.problems
    ]
    tool = {"driver": {"name": "tare", "version": __version__, "rules": rules}}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": tool, "columnKind": "unicodeCodePoints", "results": results}],
    }


def _summary(report: CheckReport) -> str:
    errors = sum(problem.severity == "error" for problem in report.problems)
    counts = [
        plural(count, noun) for count, noun in ((errors, "error"), (len(report.problems) - errors, "warning")) if count
    ]
    words = listed(counts) or "No problems"
    if report.base:
        words += " new or grown"
    if report.unchecked and not counts:
        words += " in the files"
    words += f" for {listed(report.agent_names)}."
    if report.existing:
        words += f" {plural(len(report.existing), 'earlier problem')} not counted."
    if report.unchecked:
        words += one_line(f" Not looked at, since nothing is run: the text of {listed(report.unchecked)}.")
    return " ".join([words, *map(one_line, report.notes)])


def _name(report: CheckReport, problem: PlacedProblem) -> str:
    return short_path(problem.path, report.root)


def _signed(change: int) -> str:
    return f"{change:+,}" if change else "no change"
