"""Which edits cut the fixed cost without losing a word?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lsp_server.agents.sources import Rename
from lsp_server.base.codes import CODES
from lsp_server.base.errors import TareError
from lsp_server.base.secrets import finder, masked_text, secret_spans, secrets_in, with_masks
from lsp_server.base.wire import Wire
from lsp_server.checks.run import find_problems
from lsp_server.fixes.budget_plan import fit
from lsp_server.fixes.by_code import quick_fixes, renames
from lsp_server.fixes.change import Change, priced
from lsp_server.fixes.diffs import git_diff_lines, rename_lines
from lsp_server.fixes.plan_summary import plan_summary
from lsp_server.fixes.safe import safe_fixes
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
    whole = priced(project, "In all", {path: text for step in steps for path, text in step.texts.items()})
    texts = whole.texts if whole else {}
    if whole and len(steps) > 1:
        titles.append(whole.title)
    moves = [move for code in dict.fromkeys(params.codes) for move in renames(project, code)]
    titles += [f"Rename {project.name(old)} to {project.name(new)}" for old, new in moves]
    diff, is_masked = ([], False) if params.write else _diff(project, texts, deleted)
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
        unmet=tuple(map(masked_text, plan.unmet)) if plan else (),
        unfixed=tuple(_unfixed(whole.after if whole else project, params.codes, moves)),
        skipped=skipped,
    )
    if params.write:
        save(project.snapshot, {**texts, **dict.fromkeys(deleted)}, renames=moves)
    return report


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
    return replace(project, agents=agents, settings=replace(project.settings, budget=budget))


def _diff(project: Project, texts: Mapping[Path, str], deleted: tuple[Path, ...]) -> tuple[list[str], bool]:
    """And whether a secret is masked in it. Whole texts are masked, as a hunk may hold only the middle of a key."""
    files: list[tuple[str, str | None, str | None]] = []
    for path, text in texts.items():
        file = project.snapshot.file(path)
        mark = "\ufeff" if file.bom else ""
        old = mark + file.text if project.snapshot.is_file(path) else None
        files.append((project.name(path), old, None if path in deleted else mark + text))
    exact = [line for file in files for line in git_diff_lines(*file)]
    if not (secrets := {secret for _, *both in files for text in both for secret in secrets_in(text or "")}):
        return exact, False
    find = finder(secrets)

    def masked(text: str | None) -> str | None:
        return text and with_masks(text, [*secret_spans(text), *find(text)])

    shown = [line for name, old, new in files for line in git_diff_lines(name, masked(old), masked(new))]
    is_masked = [line for line in shown if line[0] != "@"] != [line for line in exact if line[0] != "@"]
    return (shown, True) if is_masked else (exact, False)


def _renames_as_diff(project: Project, moves: list[Rename]) -> Iterator[str]:
    for move in moves:
        for path in find_files(project.snapshot, move.old) or [move.old]:
            yield from rename_lines(project.name(path), project.name(move.new / path.relative_to(move.old)))
