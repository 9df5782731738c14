"""Where in its file is a problem?"""

from dataclasses import dataclass
from pathlib import Path

from lsp_server.base.codes import Severity, manual_link
from lsp_server.base.wire import Wire
from lsp_server.checks.problem import Problem
from lsp_server.markdown.spans import Lines
from lsp_server.project.project import Project


@dataclass(frozen=True, slots=True)
class PlacedProblem(Wire):
    code: str
    severity: Severity
    path: Path
    line: int
    column: int  # in characters, from 1
    end_line: int
    end_column: int
    agents: tuple[str, ...]
    message: str
    tokens: int
    docs: str


def placed(project: Project, problems: list[Problem]) -> tuple[PlacedProblem, ...]:
    """With lines and columns in place of offsets."""
    lines = {path: Lines(project.snapshot.text(path)) for path in {problem.path for problem in problems}}
    found = []
    for p in problems:
        line, column, end_line, end_column = (number + 1 for edge in p.span for number in lines[p.path].locate(edge))
        place = (p.path, line, column, end_line, end_column)
        found.append(PlacedProblem(p.code, p.severity, *place, p.agents, p.message, p.tokens, manual_link(p.code)))
    return tuple(found)
