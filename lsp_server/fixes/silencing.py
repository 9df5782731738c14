"""The edits that silence a problem: on its line, in its file, or in the whole project."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lsp_server.checks.problem import Problem
from lsp_server.checks.silencing import is_silenced
from lsp_server.fixes.change import is_editable, is_markdown
from lsp_server.markdown.front_matter import body_start
from lsp_server.markdown.spans import Span, line_ending, line_span
from lsp_server.project.project import Project
from lsp_server.project.settings import settings_file
from lsp_server.workspace.config_edits import SettingEdit, edited, settings_text
from lsp_server.workspace.ignoring import pattern_for

# The other problems are about a whole file, or move when a comment makes the text longer.
_ABOUT_ONE_LINE = ("import-not-loaded", "stale-reference")


class Silencer(NamedTuple):
    key: str
    title: str
    path: Path  # of the file that it edits
    new_text: Callable[[], str]


def silencers(project: Project, problem: Problem) -> Iterator[Silencer]:
    code, path, text = problem.code, problem.path, project.snapshot.text(problem.path)
    settings, newline = settings_file(project.snapshot, project.root), line_ending(text)

    def in_settings(*keys: str) -> Callable[[], str]:
        table = ("tool", "tare") if settings.name == "pyproject.toml" else ()
        edit = SettingEdit(settings, "add", (*table, *keys), code)
        return lambda: edited(settings_text(project.snapshot, settings), edit) or ""

    def works(new: str) -> bool:
        """A comment in a code block does not."""
        return is_silenced(project.changed({path: new}), problem)

    takes_comments = is_markdown(path) and not project.snapshot.file(path).fault
    # Of repeated passages only the first is marked, and the next would take its place.
    is_about_one_line = code in _ABOUT_ONE_LINE or (code == "sent-twice" and text.startswith("@", problem.span.start))
    if takes_comments and is_about_one_line and problem.span.start >= body_start(text):
        end = _end_of_words(text, line_span(text, problem.span.start))
        on_the_line = f"{text[:end]} <!-- tare-ignore: {code} -->{text[end:]}"
        if works(on_the_line):
            yield Silencer("line", f"Ignore {code} on this line", path, lambda: on_the_line)
    # At the end, where it moves no other line and cannot come before front matter.
    body = text.rstrip("\r\n")
    at_the_end = f"{body}{newline}{newline}<!-- tare-ignore-file: {code} -->{newline}"
    if takes_comments and works(at_the_end):
        yield Silencer("file", f"Ignore {code} in this file", path, lambda: at_the_end)
    elif is_editable(project, settings) and path.is_relative_to(project.root):
        pattern = pattern_for(project.name(path))
        yield Silencer("file", f"Ignore {code} in this file", settings, in_settings("ignore-paths", pattern))
    if is_editable(project, settings) and not project.editor_settings.get("ignore"):  # which would override it
        yield Silencer("project", f"Ignore {code} in this project", settings, in_settings("ignore"))


def _end_of_words(text: str, line: Span) -> int:
    """Before a hard line break, and inside the last cell of a table."""
    return line.start + len(text[line.start : line.end].rstrip(" \t\\|"))
