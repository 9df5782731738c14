"""Keys and passwords, masked before anything is quoted from a conversation. Code that only names one stays whole."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lsp_server.cancelling import stop_if_abandoned
from lsp_server.conversation.messages import Message, ToolCall, ToolResult, compact_json
from lsp_server.conversation.tools import command_of, paths_of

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
        r"(eyJ(?<![\w-]...)[\w-]{8,}+\.eyJ[\w-]{8,}\.[\w-]{8,})",
        r"://[^/\s:@]{0,99}:([^/\s$<{]{3,200})@",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"B(?:earer|asic) +(?=[\w.~+/=-]{0,80}[\d=])([\w.~+/=-]{10,})",
        r"curl [^\n]{0,300}?(?:-u|--user) ['\"]?[^\s:]+:([^\s'\"$]{4,})",
        r"mysql[^\n]{0,200}? -p['\"]?([^\s'\"$]{4,})",
    )
]
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----|\Z)", re.DOTALL)
_PASSWORD = "senha|contraseña|şifre|пароль|密码|密碼|パスワード|비밀번호"
_NAMES = ("key", "token", "secret", "pass", "pwd", "credential", *_PASSWORD.split("|"))
_ASSIGNED = re.compile(
    rf"""(?P<name>key(?:_?(?:id|base))?|token|secret|pass(?:word|wort|wd|phrase)?|pwd|credentials?|{_PASSWORD})
    (?P<sign>["']?[ ]{{0,3}}(?::=|=>|[=:：是为は는])[ ]{{0,3}}|[ ](?:is|ist|es|é)[ ]|[ ])(?P<quote>["'`]?)
    (?P<value>(?<=["'`])[^"'`\n]{{6,300}}(?=["'`])|(?:(?!["'`,;])[!-~]){{6,300}})""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"^(?:[$<{%*\[-]|[/~.][a-z\d_./-]+$|[A-Z_]+$)|\$[{(]|://|^(?:os|process|self|settings)\.")
_CODE = re.compile(r"[()\[\]{}<>]|^[A-Za-z_]\w*\.[A-Za-z_][\w.]*$")
_FILES_SHOWN = re.compile(r"\b(?:cat|head|tail|sed|nl|grep|rg|less|type|echo|printf|tee|Get-Content) ([^;&|\n]*)")
_ENVIRONMENT = re.compile(r"(?:^|[;&|] ?)(?:printenv\b|(?:env|set|export -p) ?(?:$|[|;&]))|auth (?:print-\S+|token)")
_ASSIGNED_VALUE = re.compile(r"""(\w["']? ?(?:=|: (?!\d{1,3}$)) ?)(?:(?! >>? ).)+""", re.MULTILINE)
_LONE_VALUE = re.compile(r"^( *\d+[\t→]|)(?=\S*\d)\S{12,}$", re.MULTILINE)
_KEY_KIND = re.compile(r"(?:api|access|secret|private|auth|license|signing|encryption|account)[_ -]?$", re.IGNORECASE)


def holds_keys(path: str) -> bool:
    """Such a file is listed, and never quoted."""
    return bool(_KEY_FILE.search(path.replace("\\", "/")))


def without_secrets(messages: Sequence[Message]) -> tuple[Message, ...]:
    """What is known for a secret in one place is masked in every place. Other messages stay as they came."""
    secrets = {secret for message in messages for text in _texts(message) for secret in _secrets_in(text)}
    hide = _hider(secrets) if secrets else str
    showing_keys: set[str] = set()
    masked = []
    for message in messages:
        for call in message.calls:
            (showing_keys.add if _shows_keys(call) else showing_keys.discard)(call.id)
        masked.append(_masked(message, hide, showing_keys))
    return tuple(masked)


def masked_text(text: str) -> str:
    return without_secrets([Message("user", text)])[0].text


def title_of(text: str, size: int) -> str:
    """The start of a message, masked, as one line of at most `size` characters."""
    words = " ".join(masked_text(text[:2000]).split())
    return words if len(words) <= size else words[: size - 1] + "…"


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
    stop_if_abandoned()
    for pattern in _BY_FORM:
        yield from pattern.findall(text)
    for body in _PRIVATE_KEY.findall(text):
        yield from re.findall(r"[A-Za-z\d+/=]{16,}", body.replace("\\n", "\n"))
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for name in _NAMES:
        for found in re.finditer(name, lower) if name in lower else ():
            match = _ASSIGNED.match(text, found.start())
            if match and _is_secret(match, before=text[max(0, found.start() - 30) : found.start()]):
                yield match["value"].rstrip(".")


def _is_secret(match: re.Match[str], before: str) -> bool:
    name, sign, value = match["name"], match["sign"], match["value"].rstrip(".")
    is_password = not name.lower().startswith(("key", "token", "credential")) and name != "pass"
    is_flag = bool(re.search(r"--[\w-]*$", before))
    is_literal = bool(match["quote"]) or (name.isupper() and sign == "=")
    if len(value) < 6 or _PLACEHOLDER.search(value) or (_CODE.search(value) and not (is_literal and is_password)):
        return False
    if sign == " " and not is_flag:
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


def _shows_keys(call: ToolCall) -> bool:
    """It reads or writes a file of keys, or prints the environment: there, any value may be a secret."""
    if any(map(holds_keys, paths_of(call))):
        return True
    command = (command_of(call) or "")[:1000]
    named = (word for words in _FILES_SHOWN.findall(command) for word in re.split(r"""[\s'">]+""", words))
    return bool(_ENVIRONMENT.search(command)) or any(map(holds_keys, named))


def _without_values(text: str) -> str:
    return _LONE_VALUE.sub(rf"\1{MASK}", _ASSIGNED_VALUE.sub(rf"\1{MASK}", text))


def _masked(message: Message, hide: Callable[[str], str], showing_keys: set[str]) -> Message:
    def call(old: ToolCall) -> ToolCall:
        if old.id not in showing_keys:
            return ToolCall(old.id, old.name, hide(old.arguments))
        texts = {key: "\n".join(strings_in(value)) for key, value in old.input.items()}
        changed = {
            key: _ASSIGNED_VALUE.sub(rf"\1{MASK}", text) for key, text in texts.items() if _ASSIGNED_VALUE.search(text)
        }
        return ToolCall(old.id, old.name, hide(compact_json(old.input | changed) if changed else old.arguments))

    def result(old: ToolResult) -> ToolResult:
        return dataclasses.replace(
            old, text=hide(_without_values(old.text) if old.call_id in showing_keys else old.text)
        )

    masked = dataclasses.replace(
        message,
        text=hide(message.text),
        thinking=hide(message.thinking),
        calls=tuple(map(call, message.calls)),
        results=tuple(map(result, message.results)),
        raw=None,
    )
    return message if masked == message else masked
