"""The usage report for an agent to read: one line of JSON, under 2,000 tokens whatever the size of the report.

The figures keep the names that they have in the whole report. Each list holds its weightiest entries, and `leftOut`
counts the rest.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lsp_server.base.wording import printable
from lsp_server.tokens import counting
from lsp_server.usage.report import UsageReport

Entry = dict[str, Any]

_MOST_TOKENS = 1700  # well under 2,000, since the reader's model may count otherwise than Tare does
_TOKENIZERS = (counting.O200K, counting.CLAUDE_OLD, counting.CLAUDE_NEW)
_MOST_ENTRIES = 8
_LONGEST_NAME, _LONGEST_SENTENCE = 80, 300


def short_form(report: UsageReport) -> str:
    heaviest = sorted(_weights(report), key=lambda entry: -(entry["tokens"] or 0))
    lists = _other_lists(report)
    for most in range(_MOST_ENTRIES, -1, -1):
        fields = _figures(report) | _shortened(heaviest, lists, most)
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        if _fits(text):
            break
    return text


def _fits(text: str) -> bool:
    if len(text.encode()) <= _MOST_TOKENS:  # no token is shorter than a byte, and counting loads the vocabulary
        return True
    return all(counting.count(text, tokenizer) <= _MOST_TOKENS for tokenizer in _TOKENIZERS)


def _figures(report: UsageReport) -> Entry:
    return {
        "agent": report.agent,
        "model": report.model and _clipped(report.model),
        "window": report.window,
        "windowAssumed": report.window_assumed,
        "total": report.total,
        "complete": report.complete,
        "reported": report.reported,
        "accuracy": report.accuracy,
        "headline": _clipped(report.headline),
        "compactsAt": report.compacts_at,
        # Labels and not numbers, so that a floor has its ≥ and an unknown size says so.
        "categoryLabels": {row.name: row.label for row in report.categories},
    }


def _shortened(heaviest: list[Entry], lists: dict[str, list[Any]], most: int) -> Entry:
    kept = {"heaviest": heaviest[: 2 * most]} | {name: entries[:most] for name, entries in lists.items()}
    left_out = {name: {"count": len(entries) - most} for name, entries in lists.items() if len(entries) > most}
    if rest := [entry["tokens"] for entry in heaviest[2 * most :]]:
        left_out["heaviest"] = {
            "count": len(rest),
            "tokens": sum(filter(None, rest)),
            "complete": None not in rest,
        }
    return kept | {"leftOut": left_out, "whole": "--format json"}


def _weights(report: UsageReport) -> Iterator[Entry]:
    """What takes room in the window and has a name: sources, MCP servers, and the conversation's tools."""
    for source in report.sources:
        if source.state in ("loaded", "listed") and source.kind != "mcp-instructions":  # those are in `mcp_tools`
            plugin = {"plugin": _clipped(source.plugin)} if source.plugin else {}
            copies = {"copies": source.copies} if source.copies > 1 else {}
            yield {"kind": source.kind, "name": _clipped(source.name), "tokens": source.tokens, **plugin, **copies}
    servers: defaultdict[str, list[int | None]] = defaultdict(list)
    for tool in report.mcp_tools:
        if not tool.deferred:
            servers[tool.server].append(tool.tokens)
    for server, sizes in servers.items():
        yield {"kind": "mcp", "name": _clipped(server), "tokens": None if None in sizes else sum(filter(None, sizes))}
    for used in report.conversation.tools if report.conversation else ():
        yield {"kind": "calls", "name": _clipped(used.name), "tokens": used.call_tokens + used.result_tokens}


def _other_lists(report: UsageReport) -> dict[str, list[Any]]:
    cut = [source for source in report.sources if source.cut_at_line]
    ignored = [source for source in report.sources if source.state == "ignored" and not source.cut_at_line]
    ignored.sort(key=lambda source: -(source.size or 0))
    results = report.conversation.largest_results if report.conversation else ()
    return {
        "notSent": [
            {"name": _clipped(source.name), "cutAtLine": source.cut_at_line, "reason": _sentence(source.reason)}
            for source in (*cut, *ignored)
        ],
        "largestResults": [
            {"tool": _clipped(result.tool), "subject": _clipped(result.subject), "tokens": result.tokens}
            for result in results
        ],
        "suggestions": [{"code": each.code, "advice": _sentence(each.advice)} for each in report.suggestions],
        "missing": [{"what": _clipped(each.what), "step": each.step} for each in report.missing],
        "notes": [_sentence(note) for note in report.notes],
    }


def _sentence(words: str | None) -> str | None:
    return words and _clipped(words, _LONGEST_SENTENCE)


def _clipped(words: str, most: int = _LONGEST_NAME) -> str:
    """The middle goes: a path ends in its file's name, and a sentence in its remedy."""
    words = printable(words)
    return words if len(words) <= most else f"{words[: most // 2]}…{words[-most // 2 :]}"
