"""A plan in words, as Markdown that can be a pull request's description."""

import re
from collections.abc import Iterator

from lsp_server.base.wording import markdown_table, markdown_text, plural
from lsp_server.fixes.budget_plan import BudgetPlan, PlannedMove
from lsp_server.project.project import Project


def plan_summary(project: Project, plan: BudgetPlan) -> Iterator[str]:
    """Its paragraphs."""
    if not plan.change:
        return
    yield f"# Move {plural(len(plan.moves), 'section')} out of every request"
    causes = "".join(f"{markdown_text(cause)}. " for cause in plan.causes[:3])
    yield (
        f"{causes}The text moves word for word to files that load when a task needs them. "
        "Each section leaves its heading and a pointer."
    )
    rows = (
        (_unmarked(move.heading), project.name(move.path), project.name(move.to), f"{move.tokens:,}", _why(move))
        for move in plan.moves
    )
    yield markdown_table(("Section", "From", "To", "Tokens:", "Why"), rows).rstrip()
    costs = []
    for agent in project.agents:
        before, after = (each.own_tokens(each.shared_loadout(agent)) for each in (project, plan.change.after))
        if before != after:
            costs.append((agent.name, f"{before:,}", f"{after:,}"))
    if costs:
        yield markdown_table(("The project's tokens per request", "Before:", "After:"), costs).rstrip()
    yield from map(markdown_text, plan.notes)
    yield from (f"It does not fit yet. {markdown_text(_unmarked(words))}." for words in plan.unmet[:3])
    if plan.causes and not plan.unmet:
        yield "Now nothing is cut off, and every budget is met."


def _why(move: PlannedMove) -> str:
    return f"{move.reason}; its rules and commands stay" if move.leaves_rules else move.reason


def _unmarked(heading: str) -> str:
    return re.sub(r"[`\\]|\*\*", "", heading)
