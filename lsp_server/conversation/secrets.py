"""Keys and passwords, masked before anything is quoted from a conversation. Code that only names one stays whole."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lsp_server.conversation.messages import Message, ToolCall, compact_json

MASK = "[secret]"
_KEY_FILE = re.compile(
    r"(?:^|/)(?:\.env(?!\.(?:example|sample|template))[^/]*|[^/]*\.(?:env|pem|key|p12|tfvars)|id_[a-z]+\d*"
    r"|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials)|(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?)$"
)
# Each pattern starts with a literal, which keeps a search of megabytes quick. Its last group is the secret.
_BY_FORM = [
    re.compile(pattern)
    for pattern in (
        r"(sk[-_](?<![A-Za-z]...)(?=[\w-]{0,80}[\dA-Z])[\w-]{16,})",
        r"(gh[opsur]_[A-Za-z\d]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|gsk_[A-Za-z\d]{20,})",
        r"(A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,})",
        r"(xox[a-z]-[\w-]{10,}|xai-[A-Za-z\d]{30,})",
        r"(hf_[A-Za-z\d]{30,})",
        r"(npm_[A-Za-z\d]{30,})",
        r"(pypi-[\w-]{50,})",
        r"(eyJ[\w-]{8,4000}\.eyJ[\w-]{8,}\.[\w-]{8,})",
        r"://[^/\s:@]{0,99}:([^/\s$<{]{3,200})@",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"B(?:earer|asic) +(?=[\w.~+/=-]{0,80}[\d=])([\w.~+/=-]{10,})",
        r"curl [^\n]{0,300}?(?:-u|--user) ['\"]?[^\s:]+:([^\s'\"$]{4,})",
        r"mysql[^\n]{0,200}? -p['\"]?([^\s'\"$]{4,})",
    )
]
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----|\Z)", re.DOTALL)
_NAMES = ("key", "token", "secret", "pass", "pwd", "credential")
_ASSIGNED = re.compile(
    r"""(?P<name>key(?:_?(?:id|base))?|token|secret|pass(?:word|wd|phrase)?|pwd|credentials?)
    (?P<sign>["']?[ ]{0,3}(?::=|=>|[=:])[ ]{0,3}|[ ]is[ ]|[ ])(?P<quote>["'`]?)
    (?P<value>(?<=["'`])[^"'`\n]{6,300}(?=["'`])|[^\s"'`,;]{6,300})""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_OR_PLACEHOLDER = re.compile(r"^[$<{%*/~.\[-]|[()\[\]{}<>]|^[A-Za-z_]\w*\.[A-Za-z_][\w.]*$|^[A-Z_]+$|://")
_KEY_KIND = re.compile(r"(?:api|access|secret|private|auth|license|signing|encryption|account)[_ -]?$", re.IGNORECASE)


def holds_keys(path: str) -> bool:
    """Such a file is listed, and never quoted."""
    return bool(_KEY_FILE.search(path.replace("\\", "/")))


def without_secrets(messages: Sequence[Message]) -> tuple[Message, ...]:
    """What is known for a secret in one place is masked in every place. Other messages stay as they came."""
    secrets = {secret for message in messages for text in _texts(message) for secret in _secrets_in(text)}
    if not secrets:
        return tuple(messages)
    hide = _hider(secrets)
    return tuple(_masked(message, hide) for message in messages)


def strings_in(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            waiting += reversed(list(value.values() if isinstance(value, dict) else value))


def _texts(message: Message) -> Iterator[str]:
    yield from (message.text, message.thinking, *(result.text for result in message.results))
    for call in message.calls:
        yield from (
            f"{key}={text}" if len(text) < 300 and " " not in text else text
            for key, value in call.input.items()
            for text in strings_in(value)
        )


def _secrets_in(text: str) -> Iterator[str]:
    for pattern in _BY_FORM:
        yield from pattern.findall(text)
    for body in _PRIVATE_KEY.findall(text):
        yield from re.findall(r"[A-Za-z\d+/=]{16,}", body.replace("\\n", "\n"))
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for name in _NAMES:
        for found in re.finditer(name, lower):
            match = _ASSIGNED.match(text, found.start())
            if match and _is_secret(match, before=text[max(0, found.start() - 30) : found.start()]):
                yield match["value"].rstrip(".")


def _is_secret(match: re.Match[str], before: str) -> bool:
    name, sign, value = match["name"], match["sign"], match["value"].rstrip(".")
    is_password = name.lower().startswith(("pass", "pwd", "secret")) and name != "pass"
    is_flag = bool(re.search(r"--[\w-]*$", before))
    if len(value) < 6 or _CODE_OR_PLACEHOLDER.search(value) or (sign == " " and not is_flag):
        return False
    if name.lower() == "key" and not _KEY_KIND.search(before) and not (name.isupper() and len(value) >= 16):
        return False
    is_mixed = bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) and " " not in value
    is_variable = name.isupper() and sign == "=" and not re.fullmatch(r"[a-z]+_[a-z_]+", value)
    if is_password:
        return (
            is_mixed
            or is_flag
            or is_variable
            or (bool(match["quote"]) and len(value) >= 10 and "pass" not in value.lower())
        )
    return (is_mixed and len(value) >= 12) or (is_variable and len(value) >= 16)


def _hider(secrets: set[str]) -> Callable[[str], str]:
    """Looks secrets up by their first characters, so that thousands of them cost no more than one."""
    escaped = {compact_json(secret)[1:-1] for secret in secrets}
    by_start: dict[str, list[str]] = {}
    for secret in sorted(secrets | escaped, key=lambda secret: (-len(secret), secret)):
        by_start.setdefault(secret[:3], []).append(secret)
    starts = re.compile("|".join(map(re.escape, by_start)))

    def hide(text: str) -> str:
        pieces, copied, position = [], 0, 0
        while match := starts.search(text, position):
            start = match.start()
            secret = next((secret for secret in by_start[match[0]] if text.startswith(secret, start)), None)
            position = start + len(secret or " ")
            # A password such as `postgres` is a word too: that is masked only where it stands as a value.
            if secret and (len(secret) >= 12 or not secret.isalpha() or _stands_as_value(text, start, position)):
                pieces += [text[copied:start], MASK]
                copied = position
        return "".join(pieces) + text[copied:]

    return hide


def _stands_as_value(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 20) : start]
    return (
        bool(re.search(r"(?i)(?:[=:]|-p|(?:pass\w*|pwd|secret)\W{1,5})$", before)) and not text[end : end + 1].isalnum()
    )


def _masked(message: Message, hide: Callable[[str], str]) -> Message:
    masked = dataclasses.replace(
        message,
        text=hide(message.text),
        thinking=hide(message.thinking),
        calls=tuple(ToolCall(call.id, call.name, hide(call.arguments)) for call in message.calls),
        results=tuple(dataclasses.replace(result, text=hide(result.text)) for result in message.results),
        raw=None,
    )
    return message if masked == message else masked
