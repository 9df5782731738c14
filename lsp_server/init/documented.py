"""The commands that a project's guide for contributors gives and that its CI runs. They know what a manifest cannot."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server.init.manifests import PURPOSES, ManifestFolder
from lsp_server.markdown.front_matter import parse_yaml
from lsp_server.markdown.outline import blocks
from lsp_server.workspace.config import dig, string, strings, table

_GUIDE = re.compile(r"(\.github/|docs/)?(contributing|development|developing|hacking)\.(md|rst)", re.IGNORECASE)
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
# No variable, pipe, quote or placeholder: such a command does not work when copied.
_PLAIN = re.compile(r"[\w./:=@+, -]{3,100}")
_WARNING = re.compile(r"\b(not|never|avoid|instead of|rather than|fails?|deprecated)\b|n['’]t\b", re.IGNORECASE)
_RUNNER = re.compile(
    r"(?:(?:uv|poetry|pdm|pipenv|hatch) run(?: --[\w-]+)* |bundle exec |python3? -m |npx |bash |sh )?"
    r"(?:(?:npm|pnpm|yarn|bun|composer)(?: run)? |deno task |make |just |task |poe |rake |tox -e |nox -s "
    r"|(?:cargo|go|dotnet|mix|swift|deno|dart|flutter|mvn|gradle|\./mvnw|\./gradlew)(?: -[\w-]+)* )?"
)
_TOOLS = {
    "install": r"(uv sync|(npm|pnpm|yarn|bun|poetry|pdm|pipenv|bundle|composer) install|npm ci)",
    "test": r"(pytest|tox|nox|rspec|nextest run|run[-_]tests?)",
    "lint": r"(ruff check|flake8|clippy|rubocop|golangci-lint run)",
    "check-types": r"(mypy|pyright|ty check)",
    "format": r"(ruff format|black)",
}
_WHOLE_PROJECT = re.compile(
    r"( (--(extra|group|features) [\w,-]+|-n \w+|-D warnings|-[\w.:=,-]+|\.|\./\.\.\.|tests?/?))*"
)
# These make it another job: a part of the tests, a report, a release, or a run that never ends.
_SPECIAL = re.compile(
    r" --?(watch|cov|check|diff|fix|update|ui|help|version|global|g\b|k\b|no-run|no-dev|only|prod|release|ignore-s)"
)
# A script that lies deeper is for one part of the project.
_MAIN_SCRIPT = re.compile(r"((scripts?|bin|tools|hack|ci|dev)/)?[^/]*")


def guides(tree: ManifestFolder) -> list[str]:
    return sorted(filter(_GUIDE.fullmatch, tree.files), key=lambda name: ("contrib" not in name.lower(), len(name)))


def guide_commands(tree: ManifestFolder) -> Iterator[str]:
    for name in guides(tree):
        yield from filter(is_general, commands_in(tree.text(name)))


def ci_commands(tree: ManifestFolder) -> list[str]:
    """The shortest first, since flags tend to be for the machine."""
    scripts = [script for name in sorted(filter(_WORKFLOW.fullmatch, tree.files)) for script in _steps(tree, name)]
    for job in parse_yaml(tree.text(".gitlab-ci.yml")).values():
        scripts.append("\n".join(strings(job, "script")))
    return sorted(filter(is_general, (line for script in scripts for line in _at_the_top(script))), key=len)


def commands_in(text: str) -> Iterator[str]:
    """Lines of code blocks, then code spans. Those in or under a sentence that warns are left out."""
    prose, reached = [], 0
    for block in blocks(text):
        if block.kind == "CodeBlock":
            prose.append(text[reached : block.start])
            reached = block.end
            lead_in = prose[-1].strip().rpartition("\n")[2].rpartition(". ")[2]
            if not _WARNING.search(lead_in):
                yield from _at_the_top(text[block.start : block.end])
    for sentence in re.split(r"\n|(?<=[.;!]) ", "\n".join([*prose, text[reached:]])):
        if not _WARNING.search(sentence):
            yield from re.findall(r"`([^`]+)`", sentence)


def purpose_of(command: str) -> str | None:
    return _parsed(command)[0]


def is_general(command: str) -> bool:
    """Whether it does its job for the whole project, and works as written."""
    purpose, arguments = _parsed(command)
    is_plain = _PLAIN.fullmatch(command) and _WHOLE_PROJECT.fullmatch(arguments) and not _SPECIAL.search(arguments)
    return bool(purpose and is_plain and _MAIN_SCRIPT.fullmatch(script_of(command)))


def script_of(command: str) -> str:
    """The project's file that it runs, if any."""
    return next((word.removeprefix("./") for word in command.split() if re.fullmatch(r"[\w./-]*/[\w.-]*\w", word)), "")


def _parsed(command: str) -> tuple[str | None, str]:
    """Its purpose, and its arguments."""
    runner = _RUNNER.match(command)
    rest = command[runner.end() :] if runner else command
    name, _, _ = rest.partition(" ")
    task = re.sub(r"^.*/|\.(sh|py)$", "", name)
    for purpose, pattern in _TOOLS.items():
        for text in (command, task + rest[len(name) :]):
            if tool := re.match(rf"{pattern}(?= |$)", text):
                return purpose, text[tool.end() :]
    is_task = rest != command or "/" in name
    named = (purpose for purpose, names in PURPOSES.items() if is_task and task in names)
    return next(named, None), rest[len(name) :]


def _at_the_top(script: str) -> Iterator[str]:
    """Its lines, until it enters a folder other than a fresh clone."""
    is_after_clone = False
    for line in script.replace("\\\n", " ").splitlines():
        command = " ".join(line.partition(" #")[0].split()).removeprefix("$ ")
        if command.startswith(("cd ", "pushd ")) and not is_after_clone:
            return
        is_after_clone = " clone " in command or (is_after_clone and not command.startswith("cd "))
        if command:
            yield command


def _steps(tree: ManifestFolder, name: str) -> Iterator[str]:
    """Of a workflow that checks changes; one that releases or runs at night does other things."""
    text = tree.text(name)
    workflow = parse_yaml(text) if re.search(r"\b(pull_request|merge_group|workflow_call)\b", text) else {}

    def is_elsewhere(holder: Any) -> bool:
        return string(table(holder, "defaults", "run"), "working-directory") not in ("", ".")

    for job in table(workflow, "jobs").values():
        steps = dig(job, "steps")
        if isinstance(steps, list) and not is_elsewhere(workflow) and not is_elsewhere(job):
            for step in steps:
                if isinstance(step, Mapping) and "working-directory" not in step:
                    yield string(step, "run")
