"""Every problem of a project, for its active agents, from every folder that they may start in."""

from collections.abc import Iterator

from lsp_server.agents.agent import Agent
from lsp_server.base import limits
from lsp_server.base.secrets import masked_text
from lsp_server.checks.loading import found_on_loading, in_subfolders
from lsp_server.checks.misplaced import misplaced_files
from lsp_server.checks.problem import AgentFinding, Problem, merge
from lsp_server.checks.reach import not_shared
from lsp_server.checks.repeats import sent_twice
from lsp_server.checks.scopes import unmatched_globs
from lsp_server.checks.silencing import is_silenced
from lsp_server.checks.sizes import over_budget, too_large
from lsp_server.checks.stale import stale_references
from lsp_server.markdown.spans import Span
from lsp_server.project.project import Project
from lsp_server.workspace.config import read_config

# Warnings that an agent's settings can end. Errors stand, so that a file which Tare cannot read opens no gate.
_UP_TO_SETTINGS = (
    "file-too-large",
    "memory-too-large",
    "misplaced",
    "sent-twice",
    "shadowed",
    "skill-description-cut",
    "skill-not-listed",
)


def find_problems(project: Project) -> list[Problem]:
    return project.derive(_heard)


def silenced_problems(project: Project) -> list[Problem]:
    return [problem for problem in project.derive(_find) if is_silenced(project, problem)]


def _heard(project: Project) -> list[Problem]:
    heard = (problem for problem in project.derive(_find) if not is_silenced(project, problem))
    return [problem._replace(message=masked_text(problem.message)) for problem in heard]  # they quote the files


def _find(project: Project) -> list[Problem]:
    found = [seen for agent in project.agents for seen in _for_agent(project, agent)]
    found += [*misplaced_files(project), *stale_references(project), *over_budget(project)]
    found = [seen for seen in found if not (seen.finding.code in _UP_TO_SETTINGS and seen.loadout.unknown_settings())]
    problems = [*merge(project.snapshot, found), *not_shared(project), *_own_problems(project)]
    return sorted(problems, key=lambda problem: (problem.path.parts, problem.span.start, problem.code))


def _for_agent(project: Project, agent: Agent) -> Iterator[AgentFinding]:
    here = project.loadout(agent)
    yield from too_large(project, here)
    for finding in (*found_on_loading(here), *sent_twice(project, here), *unmatched_globs(project, here)):
        yield AgentFinding(finding, here)
    if folders := project.working_folders(agent):
        # No one conversation enters every folder, so what this view adds up to (caps, budgets) is no problem.
        visited = project.after_visiting(agent, folders)
        for finding in (*found_on_loading(visited), *unmatched_globs(project, visited)):
            if finding.code not in ("truncated", "skill-description-cut"):
                yield AgentFinding(finding, visited)
        yield from in_subfolders(project, agent, lambda there: (*found_on_loading(there), *sent_twice(project, there)))


def _own_problems(project: Project) -> Iterator[Problem]:
    for path, span, cause in project.faults:
        if path:
            effect = "A setting of Tare's is left at its default"
            if read_config(project.snapshot, path).fault:
                effect = "Tare takes no setting from this file, so no budget holds"
            yield Problem("unreadable", path, span, (), f"{effect}: {cause}.")
    if not project.instruction_tree().complete:
        message = f"The project has over {limits.TREE_ENTRIES:,} folders and files; Tare did not look at the rest."
        yield Problem("unreadable", project.folder, Span(0, 0), (), message)
