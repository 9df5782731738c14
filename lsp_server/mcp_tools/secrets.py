"""What to show of a launch: none of its keys, and all that decides what runs."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import PureWindowsPath

from lsp_server.base.secret_values import generated_spans, is_generated
from lsp_server.base.secrets import Spans, merged, secret_spans, secrets_in, with_masks
from lsp_server.mcp_tools.launch import VARIABLE, Launch

MASK = "***"
_INERT = r"""[^\s'"`$;|&<>(){}]"""  # no shell syntax
_QUERY_VALUE = re.compile(rf"[?&][\w.-]{{1,99}}=({_INERT}+)")
_USER = re.compile(r"://(?!git@)([^/?#\\\s:@]++)@")
_ASSIGNMENT = re.compile(rf"([A-Z_][A-Z\d_]*)=({_INERT}+)")  # as in `docker run -e NAME=value`
_HOST = re.compile(r"://(?:[^/?#\s@]*+@)*+([^/?#\s]*)")
# Their values choose which code runs, so the user has to see them.
_STEERING = re.compile(r"\w*PATH|\w*_OPTIONS|LD_\w+|DYLD_\w+|BASH_ENV|PYTHON\w+|\w*(?:REGISTRY|INDEX_URL|PROXY)", re.I)
# So do a pinned commit or image, a script, and the package that a runner is given.
_BEFORE_CODE = re.compile(
    r"""(?: --(?:rev|ref|commit|from|package)[=\ ] | ^ | sh\ -l?c\ ['"]? | [;&|(]\ ?(?=[./]) | \b(?:exec|checkout)[ ]
    | \b(?:npx|bunx|uvx|dlx|node|python3?|pipx\ run|docker\ run)(?:\ (?:-[yiqm]|-it|--yes|--rm))*[ ] ) [\w./@-]*$""",
    re.VERBOSE,
)
_PIN = re.compile(r"(?:(?<=\w[@#])|(?<=sha256:)|(?<=/archive/)|(?<=/commit/))(?:[\da-f]{64}|[\da-f]{40})\b")
_AFTER_CODE = re.compile(r"[\w./-]{0,200}\.(?:[cm]?[jt]s|py|sh|rb|jar|exe|git)\b")
_SCRIPT_FLAG = re.compile(r"-[a-z]{0,3}c|-e|--eval")
_JOINS_ITS_ARGUMENTS = ("cmd", "powershell", "pwsh", "ssh", "wsl", "eval")
_READS_AGAIN = re.compile(
    r"\b(?:eval|exec\w*|source|system|xargs|ssh|su|\w{0,2}sh|cmd|python\d?|node|perl)\b|[`%]|\$\("
)
_SHELL_WORD = re.compile(rf"(?:{_INERT}|\$(?![({{]))+")
_BEFORE_COMMAND = re.compile(r"(?:\w= |[;&|(\n])\s*$")  # also as in `TOKEN= command`
_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+\"""")


def shown(launch: Launch) -> str:
    """What will be run or contacted, on one line. Variables stay as written, so it shows which of them are sent."""
    if launch.url:
        url = _masked(launch.url)
        headers = ", ".join(f"{name}: {_reference(value)}" for name, value in launch.headers.items())
        return f"{url} ({headers})" if headers else url
    env = [
        f"{name}={_quote(_masked(value, is_code=True) if _STEERING.fullmatch(name) else _reference(value))}"
        for name, value in launch.env.items()
    ]
    words = (with_masks(word, spans, MASK) for word, spans in _command_spans(launch.command))
    line = " ".join([*env, *map(_quote, words)])
    return f"{line} (in {launch.cwd})" if launch.cwd else line


def hider(launch: Launch) -> Callable[[str], str]:
    """A function that masks an expanded launch's secrets, and any others, in what its server says."""
    lines = {line.strip() for secret in _secrets(launch) for line in secret.splitlines()}
    # A short value is mostly a word such as `true`, unless its name or place shows that it is a secret.
    named = (f"{name}={value}" for name, value in launch.env.items())
    known = {secret for text in (*named, " ".join(launch.command), launch.url) for secret in secrets_in(text)}
    secrets = sorted((line for line in lines if len(line) >= 6 or line in known), key=len, reverse=True)
    # A value such as `issues` is masked as a whole word only, so that `list_issues` keeps its name.
    patterns = [re.escape(s) if generated_spans(s) else rf"(?<!\w){re.escape(s)}(?!\w)" for s in secrets]
    pattern = re.compile("|".join(patterns) or "(?!)")
    return lambda text: with_masks(text, [*(m.span() for m in pattern.finditer(text)), *secret_spans(text)], MASK)


def _secrets(launch: Launch) -> Iterator[str]:
    values = [*launch.headers.values(), *(v for name, v in launch.env.items() if not _STEERING.fullmatch(name))]
    yield from values
    yield from launch.filled_in
    texts = [(text, _spans(text)) for text in (*launch.headers.values(), *launch.env.values(), launch.url)]
    for text, spans in (*texts, *_command_spans(launch.command)):
        yield from (text[start:end] for start, end in spans)
    yield from (value.partition(" ")[2] for value in launch.headers.values())  # after a scheme such as `Bearer`


def _masked(text: str, *, is_code: bool = False) -> str:
    spans = _spans(text)
    return with_masks(text, _outside_variables(text, _within_words(text, spans) if is_code else spans), MASK)


def _command_spans(command: Sequence[str]) -> Iterator[tuple[str, Spans]]:
    """Each word with what to mask in it. Its neighbours may give a word away, so the line is read whole too."""
    quoted = [_enclosed(word) for word in command]
    line = " ".join(quoted)
    waiting = merged([*secret_spans(line, any_value=True), *_unnamed(line)])[::-1]
    position, is_joined, before = 0, False, ""
    for word, enclosed in zip(command, quoted, strict=True):
        start = position + (len(enclosed) - len(word)) // 2
        position += len(enclosed) + 1
        spans = _given_away(word)
        while waiting and waiting[-1][0] < position:
            first, last = waiting.pop()
            spans.append((max(first - start, 0), min(last - start, len(word))))
            if last > position:
                waiting.append((position, last))
        spans = merged(spans)
        is_phrase = bool(re.search(r"\s", with_masks(word, spans)))
        if start <= 1 or is_joined or is_phrase or _SCRIPT_FLAG.fullmatch(before):
            spans = _within_words(word, spans)
        yield word, _outside_variables(word, spans)
        is_joined = is_joined or PureWindowsPath(word).stem.lower() in _JOINS_ITS_ARGUMENTS
        before = word


def _spans(text: str) -> Spans:
    return merged([*_given_away(text), *_unnamed(text)])


def _given_away(text: str) -> Spans:
    """Besides what is known for a secret, the values that a launch has no need to show."""
    spans = secret_spans(text, any_value=True)
    spans += [match.span(1) for pattern in (_QUERY_VALUE, _USER) for match in pattern.finditer(text)]
    if (assignment := _ASSIGNMENT.fullmatch(text)) and not _STEERING.fullmatch(assignment[1]):
        spans.append(assignment.span(2))
    if text.startswith("-") and "=" in text and spans and min(spans)[0] == text.index("=") + 1 and "://" not in text:
        spans.append((min(spans)[0], len(text)))  # a flag's value is all the rest of its word
    return spans


def _unnamed(text: str) -> Spans:
    """Generated words, but for those in a host's name and those that name code."""
    without_hosts = _HOST.sub(lambda url: url[0].removesuffix(url[1]) + "." * len(url[1]), text)
    return [
        (start, end)
        for start, end in generated_spans(without_hosts)
        if not _BEFORE_CODE.search(text, max(0, start - 100), start)
        and not _PIN.match(text, start)
        and not _AFTER_CODE.match(text, end)
    ]


def _within_words(script: str, spans: Spans) -> Spans:
    """In what a shell may read, a mask stops at the shell's syntax, so that it cannot hide a command."""
    is_quoted = bytearray(len(script))
    for quoted in () if _READS_AGAIN.search(script) else _QUOTED.finditer(script):
        is_quoted[quoted.start() + 1 : quoted.end() - 1] = b"\1" * (len(quoted[0]) - 2)
    kept = []
    for start, end in spans:
        word = _SHELL_WORD.match(script, start, end)
        if all(is_quoted[start:end]):
            kept.append((start, end))
        elif not word or (script.startswith(";", word.end()) and script.startswith("@", end)):
            continue  # the shell sees no address here
        elif not _BEFORE_COMMAND.search(script, max(0, start - 40), start) or _is_no_program(word[0]):
            kept.append(word.span())
    return kept


def _is_no_program(word: str) -> bool:
    return is_generated(word) and "." not in word


def _outside_variables(text: str, spans: Spans) -> Spans:
    """A variable's name is no secret, though its default may be."""
    is_masked = bytearray(len(text))
    for start, end in spans:
        is_masked[start:end] = b"\1" * (end - start)
    for variable in VARIABLE.finditer(text):
        start, end = variable.span("default") if variable["default"] else (variable.end(), variable.end())
        is_masked[variable.start() : start] = bytes(start - variable.start())
        is_masked[end : variable.end()] = bytes(variable.end() - end)
    return [run.span() for run in re.finditer(b"\1+", is_masked)]


def _reference(value: str) -> str:
    """Of a value that may be secret, only the variables that it names."""
    names = [match["braced"] or match["opencode"] or match["bare"] for match in VARIABLE.finditer(value)]
    return "".join(f"${{{name}}}" for name in names) or MASK


def _enclosed(word: str) -> str:
    """In quotes if it needs them, and otherwise unchanged, so that offsets hold."""
    if not re.search(r"""[\s;&|'"]""", word):
        return word
    return f'"{word}"' if "'" in word else f"'{word}'"


def _quote(word: str) -> str:
    return word if re.fullmatch(r"[\w@%+=:,./*${}~\\-]+", word) else shlex.quote(word)
