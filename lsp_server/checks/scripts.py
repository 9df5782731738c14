"""The package scripts and make targets that a text tells an agent to run, and those that a manifest has."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsp_server.markdown.spans import Span
from lsp_server.workspace.config import parse_json, table

_NAME = r"(?P<name>[A-Za-z][\w:.-]*\w)(?![\w<{*/:=-])"
# With these, a name is the package manager's own command or a dependency's program, whatever scripts there were.
_OWN_COMMANDS = {"add", "audit", "ci", "dlx", "exec", "init", "install", "link", "pack", "publish", "remove", "update"}


class Runner(NamedTuple):
    word: str  # that a text must hold for `call` to match
    call: re.Pattern[str]
    manifest: str
    names_in: Callable[[str], set[str]]
    noun: str


def _package_scripts(text: str) -> set[str]:
    package = parse_json(text).data
    # A dependency's program runs by the same words.
    dependencies = (*table(package, "dependencies"), *table(package, "devDependencies"))
    programs = (_program_of(name) for name in dependencies if not name.startswith("@types/"))
    return {*table(package, "scripts"), *programs}


def _program_of(dependency: str) -> str:
    """By custom: @biomejs/biome runs as biome, and @playwright/test as playwright."""
    scope, _, name = dependency.removeprefix("@").partition("/")
    return name if name and scope.startswith(name) else scope


def _make_targets(text: str) -> set[str]:
    heads = re.findall(r"^([^\s#:=][^#:=\n]*?)[ \t]*::?(?!=)", text, re.MULTILINE)
    return {target for head in heads for target in head.split()}


RUNNERS = (
    *(
        Runner(word, re.compile(rf"\b{word} {run}{_NAME}"), "package.json", _package_scripts, "script")
        for word, run in (("npm", "run "), ("pnpm", "(?:run )?"), ("yarn", "(?:run )?"), ("bun", "run "))
    ),
    Runner(
        "make", re.compile(rf"(?:(?<=`)|^[ \t$]*|&& )make {_NAME}", re.MULTILINE), "Makefile", _make_targets, "target"
    ),
)


def calls_in(text: str, runner: Runner) -> Iterator[tuple[str, Span]]:
    for call in runner.call.finditer(text) if f"{runner.word} " in text else ():
        if call["name"] not in _OWN_COMMANDS or " run " in call[0] or runner.noun == "target":
            yield call["name"], Span(*call.span("name"))
