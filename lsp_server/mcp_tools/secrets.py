"""Keeping keys out of what is shown and stored, while hiding nothing that decides what runs."""

import re
import shlex
from collections.abc import Callable, Iterator
from itertools import pairwise

from lsp_server.mcp_tools.launch import VARIABLE, Launch

MASK = "***"
_SECRET_NAME = r"(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|auth|authorization|credentials?|cookie|dsn|\bpat)"
_VALUE = r"""[^\s'"`$;|&<>(){}]"""  # stops at shell syntax, so a mask cannot hide a command
_RANDOM = re.compile(r"(?<![\w-])(?=[\w-]*?[A-Za-z0-9]{12})(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{20,}", re.ASCII)
_SECRET = re.compile(
    rf"""(?:bearer|basic)\s+(?P<credential>{_VALUE}+)
    | ^-[\w-]{{0,40}}{_SECRET_NAME}=(?!\$\{{)(?P<whole>.+)
    | ^(?:[\w-]+=)?[\w+:]{{1,40}}://[^/\s:@]*:(?P<password>[^/\s]+)(?=@)
    | ://[^/\s:@]*:(?P<password_in_script>(?:(?!/){_VALUE})+)(?=@)
    | ://(?P<user>[^/\s:@]+)(?=@)
    | (?:[?&][\w.-]{{1,99}}= | {_SECRET_NAME}["']?\s?[=:]\s? | --[\w-]{{0,40}}{_SECRET_NAME}\s(?!-))
      ["']?(?!\s?bearer\s|\s?basic\s)(?P<value>{_VALUE}+)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HOST = re.compile(r"\w+://[^/?#]*")
_SECRET_FLAG = re.compile(rf"-[\w-]*{_SECRET_NAME}", re.IGNORECASE)
_ASSIGNMENT = re.compile(rf"[A-Z_][A-Z\d_]*=({_VALUE}+)")  # as in `docker run -e NAME=value`
# Their values choose which code runs, so the user has to see them.
_STEERING = re.compile(r"\w*PATH|\w*_OPTIONS|LD_\w+|DYLD_\w+|BASH_ENV|PYTHON\w+|\w*(?:REGISTRY|INDEX_URL|PROXY)", re.I)


def shown(launch: Launch) -> str:
    """What will be run or contacted, on one line. Variables stay as written, so it shows which of them are sent."""
    if launch.url:
        headers = ", ".join(f"{name}: {_reference(value)}" for name, value in launch.headers.items())
        return _masked(launch.url) + f" ({headers})" * bool(headers)
    env = [
        f"{name}={_quote(_masked(value) if _STEERING.fullmatch(name) else _reference(value))}"
        for name, value in launch.env.items()
    ]
    program = launch.command[0]
    words = [_masked(program) if " " in program else program]
    words += [MASK if _is_flag_value(before, word) else _masked(word) for before, word in pairwise(launch.command)]
    return " ".join([*env, *map(_quote, words)]) + f" (in {launch.cwd})" * bool(launch.cwd)


def hider(launch: Launch) -> Callable[[str], str]:
    """A function that masks an expanded launch's secrets in what its server says."""
    lines = {line.strip() for secret in _secrets(launch) for line in secret.splitlines()}
    secrets = sorted((line for line in lines if len(line) >= 6), key=len, reverse=True)
    # A value such as `issues` is masked as a whole word only, so that `list_issues` keeps its name.
    patterns = [re.escape(s) if _RANDOM.search(s) else rf"(?<!\w){re.escape(s)}(?!\w)" for s in secrets]
    pattern = re.compile("|".join(patterns) or "(?!)")
    return lambda text: pattern.sub(MASK, text)


def _secrets(launch: Launch) -> Iterator[str]:
    values = [*launch.headers.values(), *(v for name, v in launch.env.items() if not _STEERING.fullmatch(name))]
    yield from values
    yield from launch.filled_in
    yield from (w for before, w in pairwise(launch.command) if _is_flag_value(before, w))
    for text in (*values, *launch.command, launch.url):
        yield from (text[start:end] for start, end in _spans(text))


def _spans(text: str) -> list[tuple[int, int]]:
    spans = [match.span(match.lastgroup or 0) for match in _SECRET.finditer(text)]
    host = _HOST.match(text)
    spans += [match.span() for match in _RANDOM.finditer(text, host.end() if host else 0)]
    if assignment := _ASSIGNMENT.fullmatch(text):
        spans.append(assignment.span(1))
    variables = [(m.start(), m.start("default") if m["default"] else m.end()) for m in VARIABLE.finditer(text)]
    return [(start, end) for start, end in spans if not any(a < start < b for a, b in variables)]


def _masked(text: str) -> str:
    pieces, shown_from = [], 0
    for start, end in sorted(_spans(text)):
        if start >= shown_from:
            pieces += [text[shown_from:start], MASK]
        shown_from = max(shown_from, end)
    return _without_defaults("".join(pieces) + text[shown_from:])


def _without_defaults(text: str) -> str:
    def masked(match: re.Match[str]) -> str:
        is_secret = match["default"] and re.search(_SECRET_NAME, match["braced"], re.IGNORECASE)
        return f"${{{match['braced']}:-{MASK}}}" if is_secret else match[0]

    return VARIABLE.sub(masked, text)


def _reference(value: str) -> str:
    """Of a value that may be secret, only the variables that it names."""
    names = [match["braced"] or match["opencode"] or match["bare"] for match in VARIABLE.finditer(value)]
    return "".join(f"${{{name}}}" for name in names) or MASK


def _is_flag_value(before: str, word: str) -> bool:
    return bool(_SECRET_FLAG.fullmatch(before)) and not word.startswith("-") and not VARIABLE.fullmatch(word)


def _quote(word: str) -> str:
    return word if re.fullmatch(r"[\w@%+=:,./*${}~\\-]+", word) else shlex.quote(word)
