"""What to do about a full window, in the order to do it: fixed cost first, then /compact, then /clear."""

from collections.abc import Iterator

from lsp_server.base.categories import FIXED_CATEGORIES, CategoryId
from lsp_server.base.wording import at_least, listed, short_number, tokens_label
from lsp_server.usage.categories import LOOKS
from lsp_server.usage.messages import ToolTotals
from lsp_server.usage.report import Suggestion, UsageReport


def suggestions(report: UsageReport, traffic: ToolTotals, *, memory_is_large: bool) -> tuple[Suggestion, ...]:
    memory = [_memory_files(report)] if memory_is_large else []
    return (*_fixed_cost(report), *memory, *_fullness(report), *_tool_results(report, traffic))


def _row(report: UsageReport, category: CategoryId) -> int:
    return next((row.tokens or 0 for row in report.categories if row.id == category), 0)


def _is_over(tokens: int, report: UsageReport, *, percent: int, least: int) -> bool:
    return tokens > least and 100 * tokens > percent * report.window


def _fixed_cost(report: UsageReport) -> Iterator[Suggestion]:
    trigger = report.window - sum(row.tokens or 0 for row in report.categories if row.kind == "buffer")
    if report.fixed_cost < trigger or not report.fixed_cost:
        return
    # What the user can cut comes first.
    rows = sorted(
        (name for name in FIXED_CATEGORIES if _row(report, name)),
        key=lambda n: (not LOOKS[n].command, -_row(report, n)),
    )
    named = listed(f"{name.label} ({short_number(_row(report, name))})" for name in rows[:3])
    advice = (
        f"{tokens_label(report.fixed_cost)} are sent before the first message, and the room ends at "
        f"{short_number(trigger)}, so /compact cannot help. Cut {named}, or use a model with a larger window."
    )
    saving = sum(_row(report, name) for name in rows if LOOKS[name].command) or report.fixed_cost - trigger + 1
    yield Suggestion("fixed-cost", "Fixed cost leaves no room", "warning", advice, saving, LOOKS[rows[0]].command)


def _memory_files(report: UsageReport) -> Suggestion:
    tokens = _row(report, CategoryId.MEMORY_FILES)
    files = [source for source in report.sources if source.category_id == CategoryId.MEMORY_FILES and source.tokens]
    files.sort(key=lambda file: -(file.tokens or 0))
    largest = listed(f"{file.name} ({short_number(file.tokens or 0)})" for file in files[:3])
    advice = f"Largest: {largest}. Trim with /memory."
    # Importing AGENTS.md is how agents share it, and it would be wrong to advise against that.
    imports = [file for file in files if file.kind == "import" and not file.name.endswith("AGENTS.md")]
    if imported := sum(file.tokens or 0 for file in imports):
        advice += f" @ imports bring in {tokens_label(imported)}: a plain path is read only when it is needed."
    title = f"Memory files using {tokens_label(tokens)}"
    return Suggestion("memory-files", title, "information", advice, tokens * 3 // 10, "/memory")


def _fullness(report: UsageReport) -> Iterator[Suggestion]:
    saving = _row(report, CategoryId.MESSAGES) * 4 // 5 or None  # compaction aims at a fifth
    if 100 * report.total >= 80 * report.window:
        advice = (
            "Auto-compact will soon drop old messages. Run /compact first, and say what to keep."
            if report.auto_compact
            else "Run /compact, or turn auto-compact on in /config."
        )
        advice += " For a new task, /clear." if saving else ""
        title = f"Context is {at_least(f'{report.percent}%', complete=report.complete)} full"
        yield Suggestion("context-full", title, "warning", advice, saving, "/compact")
    elif not report.auto_compact and 2 * report.total >= report.window:
        advice = "Turn it on in /config, or run /compact by hand before the window fills."
        yield Suggestion("autocompact-disabled", "Autocompact is disabled", "information", advice, saving, "/config")


def _tool_results(report: UsageReport, traffic: ToolTotals) -> Iterator[Suggestion]:
    if _is_over(shell := traffic.results_by_role["shell"], report, percent=15, least=10_000):
        advice = "Filter long output with head, tail or grep."
        yield Suggestion("bash-results", f"Bash results using {tokens_label(shell)}", "warning", advice, shell // 2)

    repeated = report.conversation.repeated_reads if report.conversation else ()
    again = f" Read more than once: {listed((read.file for read in repeated), most=3)}." if repeated else ""
    results = traffic.results_by_role["read"]
    with_calls = results + traffic.calls_by_role["read"]
    if _is_over(with_calls, report, percent=15, least=10_000):
        tokens = with_calls
        code, title, advice = "read-results", "Read results", "Read only the part of a file that is needed."
    elif _is_over(results, report, percent=5, least=10_000):
        tokens = results
        code, title, advice = "file-reads", "File reads", "Do not read whole files again."
    else:
        return
    yield Suggestion(code, f"{title} using {tokens_label(tokens)}", "information", advice + again, tokens * 3 // 10)
