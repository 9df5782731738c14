"""What a change does to the check itself. A change is judged by its own settings, so making them laxer must show."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lsp_server.agents.registry import AGENTS
from lsp_server.base.wording import listed
from lsp_server.checks.problem import Problem
from lsp_server.checks.run import silenced_problems
from lsp_server.checks.silencing import is_silenced
from lsp_server.markdown.spans import Span, line_span
from lsp_server.project.project import Project
from lsp_server.project.settings import Settings, setting_line, settings_file

_REMEDY = "Take that back, or have a reviewer agree to it"
_COMMENT = re.compile(r"tare-ignore[^\r\n]*")


def loosenings(base: Project, project: Project, renamed: Mapping[Path, Path]) -> list[Problem]:
    """`base` has its own settings. Only those can silence this problem."""
    path = settings_file(project.snapshot, project.root)
    text = project.snapshot.text(path)
    changes = (*_dropped_agents(base, project), *_laxer(base.settings, project.settings))
    found = [_problem(path, setting_line(text, key), words) for key, words in changes]
    found += _new_comments(base, project, {new: old for old, new in renamed.items()})
    return [] if "gate-loosened" in base.settings.ignore else found


def _problem(path: Path, line: Span, words: str) -> Problem:
    return Problem("gate-loosened", path, line, (), f"This change {words}. {_REMEDY}.")


def _dropped_agents(base: Project, project: Project) -> Iterator[tuple[str, str]]:
    """By the settings. An agent whose own files were deleted has nothing left to check."""
    dropped = [agent.name for agent in base.agents if agent not in project.agents]
    if dropped and base.settings.agents != project.settings.agents:
        yield "agents", f"no longer checks {listed(dropped)}"


def _laxer(old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    """Each key, and what happened to it."""
    for agent, tokens in old.budget.items():
        if agent not in new.budget:
            yield "budget", f"removes the budget of {AGENTS[agent].name}"
        elif new.budget[agent] > tokens:
            yield "budget", f"raises the budget of {AGENTS[agent].name} from {tokens:,} to {new.budget[agent]:,}"
    for name, before in dataclasses.asdict(old.thresholds).items():
        if (after := getattr(new.thresholds, name)) > before:
            yield "thresholds", f"raises the threshold {name.replace('_', '-')} from {before:,} to {after:,}"
    if codes := [code for code in new.ignore if code not in old.ignore]:
        yield "ignore", f"ignores {listed(codes)}"
    for glob, ignored in new.ignore_paths.items():
        if codes := [code for code in ignored if code not in (*old.ignore, *old.ignore_paths.get(glob, ()))]:
            yield "ignore-paths", f"ignores {listed(codes)} in {glob}"
    excluded = [glob for glob in new.exclude if glob not in old.exclude and not glob.startswith("!")]
    if new.exclude:
        excluded += [glob[1:] for glob in old.exclude if glob.startswith("!") and glob not in new.exclude]
    if excluded:
        yield "exclude", f"excludes {listed(excluded, most=5)}"
    if len(old.same_for) > 1 and (parted := [AGENTS[name].name for name in old.same_for if name not in new.same_for]):
        yield "same-for", f"takes {listed(parted)} out of same-for"


def _new_comments(base: Project, project: Project, old_paths: Mapping[Path, Path]) -> Iterator[Problem]:
    """Those that really silence something."""
    by_comments_alone = project._replace(settings=Settings())
    silenced: dict[Path, list[str]] = {}
    for problem in silenced_problems(project):
        if is_silenced(by_comments_alone, problem):
            silenced.setdefault(problem.path, []).append(problem.code)
    for path, codes in silenced.items():
        text, earlier = project.snapshot.text(path), _COMMENT.findall(base.snapshot.text(old_paths.get(path, path)))
        for comment in _COMMENT.finditer(text):
            if comment[0] in earlier:
                earlier.remove(comment[0])
            else:
                words = f"silences {listed(dict.fromkeys(codes))} with a comment"
                yield _problem(path, line_span(text, comment.start()), words)
                break
