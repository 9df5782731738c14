"""Which edits cut the fixed cost without losing a word?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lsp_server.agents.sources import Rename
from lsp_server.base.codes import CODES
from lsp_server.base.errors import TareError
from lsp_server.base.secrets import masked_text
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed, plural
from lsp_server.checks.run import find_problems
from lsp_server.fixes.budget_plan import BudgetPlan, fit
from lsp_server.fixes.by_code import quick_fixes, renames
from lsp_server.fixes.change import Change, priced
from lsp_server.fixes.diffs import rename_lines
from lsp_server.fixes.masked_diff import masked_diff
from lsp_server.fixes.plan_summary import plan_summary
from lsp_server.fixes.safe import fixable_files, safe_fixes
from lsp_server.markdown.spans import line_number
from lsp_server.project.project import Project
from lsp_server.workspace.globs import find_files
from lsp_server.workspace.writing import save


@dataclass(frozen=True, slots=True)
class FixParams(Wire):
    agent: str | None = None
    fit: bool = False  # plan moves, in place of the safe fixes
    budget: int | None = None  # implies `fit`
    write: bool = False
    codes: tuple[str, ...] = ()  # the quick fixes of these problems, in place of the safe fixes
    keep: tuple[str, ...] = ()  # headings whose sections stay; implies `fit`
    move: tuple[str, ...] = ()  # headings whose sections go, whatever they hold; implies `fit`


@dataclass(frozen=True, slots=True)
class MoveReport(Wire):
    path: Path
    heading: str  # of an import that becomes a pointer, the file's name
    to: Path
    tokens: int
    reason: str


@dataclass(frozen=True, slots=True)
class FixReport(Wire):
    is_plan: bool
    moves: tuple[MoveReport, ...]
    fits: bool  # false if a plan leaves a cut or a passed budget
    summary: str  # of a plan, as Markdown for a pull request
    titles: tuple[str, ...]  # each other step with its saving, then the sum of all
    files: tuple[Path, ...]
    diff: tuple[str, ...]  # lines, as `git apply` takes them; none once they are written
    is_diff_masked: bool  # it would have shown a secret, and so does not apply
    why_nothing: str  # where there is nothing to do: what was looked at, and what to run next
    unmet: tuple[str, ...]  # the cuts and budgets that a plan leaves
    unfixed: tuple[str, ...]  # the problems of `codes` that are for a person to settle
    skipped: tuple[str, ...]  # the instruction files that cannot be read without loss, each with the cause


def fix(project: Project, params: FixParams) -> FixReport:
    if project.faults:  # an exclusion or a budget may be what is missing
        raise TareError(f"{project.faults[0].path}: {project.faults[0].cause}. Correct that first.")
    project = _with_budgets(project, params)
    if unknown := [code for code in params.codes if code not in CODES]:
        raise TareError(f"“{unknown[0]}” is not a problem code. Choose from: {', '.join(CODES)}.")
    steps: list[Change] = []
    for code in dict.fromkeys(params.codes):
        steps += quick_fixes(steps[-1].after if steps else project, code)
    plan, summary, skipped = None, "", tuple(_skipped(project))
    if skipped and (params.keep or params.move):  # the heading may be there
        raise TareError(skipped[0])
    if params.fit or params.budget or params.keep or params.move:
        before = steps[-1].after if steps else project
        plan = fit(before, params.keep, params.move)
        summary = "\n\n".join(plan_summary(before, plan))
    elif not params.codes:
        steps += safe_fixes(project)
    titles = [step.title for step in steps]
    if plan and plan.change:
        steps.append(plan.change)
    deleted = tuple(path for step in steps for path in step.deleted)
    every = {path: text for step in steps for path, text in step.texts.items()}
    whole = steps[0] if len(steps) == 1 else priced(project, "In all", every)
    texts = whole.texts if whole else {}
    if whole and len(steps) > 1:
        titles.append(whole.title)
    moves = [move for code in dict.fromkeys(params.codes) for move in renames(project, code)]
    titles += [f"Rename {project.name(old)} to {project.name(new)}" for old, new in moves]
    diff, is_masked = ([], False) if params.write else masked_diff(project, texts, deleted)
    report = FixReport(
        is_plan=plan is not None,
        moves=tuple(
            MoveReport(move.path, masked_text(move.heading), move.to, move.tokens, move.reason)
            for move in (plan.moves if plan else ())
        ),
        fits=not (plan and plan.unmet),
        summary=masked_text(summary),
        titles=tuple(map(masked_text, titles)),
        files=(*texts, *(move.old for move in moves)),
        diff=() if params.write else (*diff, *_renames_as_diff(project, moves)),
        is_diff_masked=is_masked,
        why_nothing="" if texts or moves else _why_nothing(project, params, plan),
        unmet=tuple(map(masked_text, plan.unmet)) if plan else (),
        unfixed=tuple(_unfixed(whole.after if whole else project, params.codes, moves)),
        skipped=skipped,
    )
    if params.write:
        save(project.snapshot, {**texts, **dict.fromkeys(deleted)}, renames=moves)
    return report


def _why_nothing(project: Project, params: FixParams, plan: BudgetPlan | None) -> str:
    if plan and plan.unmet:
        return ""  # they say why
    if not plan and params.codes:
        return "`tare check` lists the problems, with their codes."
    if not (files := [project.name(path) for path in fixable_files(project)]):
        agents = listed((agent.name for agent in project.agents), last="or")
        return f"No instruction file that Tare may edit reaches {agents}. `tare context` shows what is loaded."
    if plan and project.settings.budget:
        return "Nothing is cut off, and every budget is met."
    tokens, agent = max((project.own_tokens(project.shared_loadout(agent)), agent.name) for agent in project.agents)
    cost = f"The project adds {plural(tokens, 'token')} to every request of {agent}."
    if plan:
        return f"Nothing is cut off, and no budget is set. {cost} `tare fix --budget N` moves sections to get below N."
    return (
        f"Tare looked for padding and repeated paragraphs in {listed(files, most=3)}. {cost} "
        "`tare fix --budget N` moves sections to get below N, and `tare check` finds what is lost."
    )


def _unfixed(project: Project, codes: tuple[str, ...], moves: list[Rename]) -> Iterator[str]:
    for problem in find_problems(project) if codes else ():
        if problem.code in codes and problem.rename not in moves:
            line = line_number(project.snapshot.text(problem.path), problem.span.start)
            yield f"{project.name(problem.path)}:{line}: {problem.message}"


def _skipped(project: Project) -> Iterator[str]:
    for path in project.loaded_files():
        if fault := project.snapshot.file(path).fault:
            yield f"{project.name(path)} is left as it is: {fault}."


def _with_budgets(project: Project, params: FixParams) -> Project:
    """Only the chosen agent's budget is aimed at. The others still read the files, so they are priced and protected."""
    chosen = project.only(params.agent)
    budget = chosen.settings.budget
    if params.budget:
        budget = {agent.id: params.budget for agent in chosen.agents}
    agents = tuple(dict.fromkeys([*chosen.agents, *project.agents]))
    return project._replace(agents=agents, settings=replace(project.settings, budget=budget))


def _renames_as_diff(project: Project, moves: list[Rename]) -> Iterator[str]:
    for move in moves:
        for path in find_files(project.snapshot, move.old) or [move.old]:
            yield from rename_lines(project.name(path), project.name(move.new / path.relative_to(move.old)))
