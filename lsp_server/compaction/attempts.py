"""The last outcome of each command, and which failures still stand."""

import re
from dataclasses import dataclass

from lsp_server.compaction.outputs import ToolOutput
from lsp_server.conversation.shell import simple_commands

_CHECK = re.compile(
    r"(?<!la)test|spec\b|lint|build|check|compile|^(?:tsc|mypy|pyright|ruff|make|tox|jest|mocha)$|clippy|vet$"
)
_LAUNCHER = re.compile(r"\w+=.*|\d+[sm]?|-.*|sudo|env|time|timeout|npx|bunx|uvx?|poetry|bundle|exec|run|python[\d.]*")
_NOT_CHECKS = ("cd", "ls", "cat", "echo", "git", "grep", "rg", "sed", "rm", "mkdir", "find", "test", "cp", "mv")
_WITH_VALUE = ("-k", "-t", "--filter", "--grep", "-run")  # these narrow a run, unlike other options
_MOST_OPEN = 20
LONGEST_CHECK = 160  # characters; a longer command is a one-off script


@dataclass(frozen=True, slots=True)
class LastAttempt:
    """The last run of a command, or an edit that failed and was not made good."""

    what: str
    output: ToolOutput
    failed: bool
    at: int
    checks: tuple[tuple[str, ...], ...]  # the tests, builds and linters that it ran, each as its telling words
    patience: int  # a failure is taken as left behind once this many commands have worked after it


class Attempts:
    """A failure is forgotten once it is made good or left behind, so those that are here still stand."""

    def __init__(self) -> None:
        self.by_essence: dict[str, LastAttempt] = {}  # oldest first
        self._worked_since: dict[str, int] = {}  # for each failure, how many commands

    def add(self, what: str, output: ToolOutput, at: int, *, failed: bool) -> None:
        self.forget(what)
        checks = _checks(what)
        # Failing tests stand until they are run again. A mistyped command or a probe is soon of no account.
        is_check = (bool(checks) and len(what) < LONGEST_CHECK) or output.has_tally
        patience = 100 if is_check else 2
        attempt = LastAttempt(what, output, failed, at, checks, patience)
        for key in list(self._worked_since):
            old = self.by_essence[key]
            if not failed:
                self._worked_since[key] += 1
            if self._worked_since[key] >= old.patience or _runs_again(attempt, old):
                self.forget(old.what)
        self.by_essence[_essence(what)] = attempt
        if failed:
            self._worked_since[_essence(what)] = 0
        if len(self._worked_since) > _MOST_OPEN:
            self.forget(self.failures[-1].what)

    def forget(self, what: str) -> None:
        self.by_essence.pop(key := _essence(what), None)
        self._worked_since.pop(key, None)

    @property
    def failures(self) -> list[LastAttempt]:
        """Newest first."""
        return [self.by_essence[key] for key in reversed(self._worked_since)]


def _runs_again(new: LastAttempt, old: LastAttempt) -> bool:
    """Whether `new` ran all the checks of `old`, or wider ones, as `pytest tests` is than `pytest tests/a.py::one`."""

    def covers(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
        return wide[0] == narrow[0] and all(any(word.startswith(part) for word in narrow) for part in wide[1:])

    return bool(old.checks) and all(any(covers(wide, narrow) for wide in new.checks) for narrow in old.checks)


def _checks(command: str) -> tuple[tuple[str, ...], ...]:
    checks = []
    for words in simple_commands(command):
        plain = [
            word.removeprefix("./").rstrip("/")
            for before, word in zip(["", *words], words, strict=False)
            if before in _WITH_VALUE or not (_LAUNCHER.fullmatch(word.rpartition("/")[2]) or word == ".")
        ]
        if plain and plain[0] not in _NOT_CHECKS:
            plain[0] = plain[0].rpartition("/")[2]
            if any(map(_CHECK.search, plain[:2])):
                checks.append(tuple(plain))
    return tuple(checks)


def _essence(command: str) -> str:
    """What makes two runs the same command: not the folder change before it, nor the filters after it."""
    return " ".join(re.sub(r"^cd \S+ ?(?:&&|;)|2>&1|\| ?(?:head|tail|grep)\b.*| -[vq]+\b", "", command[:2000]).split())
