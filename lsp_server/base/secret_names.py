"""Secrets that the name before them gives away, in any language of settings, code or commands."""

import re
from collections.abc import Iterator

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.secret_judging import NAME_WORD, OPENS_LINE, NamedValue, NameKind, is_secret, may_be_secret

_FOREIGN = "senha|contraseña|şifre|пароль|密码|密碼|パスワード|비밀번호|mot de passe|kennwort"
_CUE = re.compile(
    rf"{_FOREIGN}|p(?:ass(?:wor[dt]|wd|phrase|code)?|wd?|(?:sk|at)(?![a-z]))|keys?|tokens?|secrets?|cred(?:entials?|s)"
    r"|auth(?:orization)?|cookie|s(?:ig(?:nature)?|ess(?:ion|id)|alt)|dsn|jwt|bearer|webhook|密钥|令牌"
)
_NAME_END = re.compile(r"(?![a-z])[A-Za-z\d_-]{0,40}+")
_KEY_KINDS = "api|access|secret|private|auth|license|signing|encryption|account|master|app|client|subscription|service"
_KINDS: dict[NameKind, re.Pattern[str]] = {
    "password": re.compile(
        r"(?:pass(?:wor[dt]|wd|phrase|code)|pwd|secret|(?:_|require|store|key|ssh|db)pass|_pw|_psk|masterauth)$"
    ),
    "token": re.compile(
        rf"(?:token|(?:{_KEY_KINDS})_?keys?(?:_id|_base|_data)?"
        r"|credentials?|_creds|_o?auth|authorization|_pat|_jwt|_bearer)$"
    ),
    "hint": re.compile(
        r"_(?:keys?|tokens?|secrets?|password|pat|sig|signature|salt|dsn|session|cookie|webhook)(?:_|$)"
        r"|(?:sessid|key|pass|auth)$"
    ),
}
# A name that ends so describes a secret, and one that holds these is public.
_DESCRIBES = re.compile(
    r"_(?:id|ids|name|file|path|dir|url|uri|type|ref|arn|hash|sha|digest|fingerprint|version|env|var|address|commit)$"
    r"|_(?:public|pub|publishable|cache|primary|foreign|partition|sort|idempotency|object|row|gpg|host)_?key"
)
_SIGN = re.compile(
    r"""(?P<pair> (?=["',\s])["']?,?[\s+]{0,40}+(?:-\ )?["']?(?:Parameter)?[vV]alue["']?\ {0,9}[:=]\ ?
        | </\w{1,9}>\s{0,40}<(?:value|string)> | "\ \{[^{}]{0,200}?default\ {0,20}=\ ? )
    | (?P<below> ["']?:\r?\n[ \t]{1,40}+(?=[^\s:]{6,4000}+\r?(?:\n|$)) )
    | (?P<element> ["']?(?:\ \w{1,20}="[^"\n]{0,80}"){0,3}>(?:<!\[CDATA\[|\s{0,40})(?=[^<\n]{1,4000}+\s{0,40}</) )
    | (?P<assigned> ["'`\]*]{0,2}+ (?::\ ?[\w.&\[\]]{1,30}(?:\ \|\ None)?(?=\ =\ ["']))? [ \t]{0,40}+
        (?: :\ ?[|>][+-]?\r?\n | :\ (?:&\w{1,40}|!!\w{1,9})\  | :- | %3[Dd]
          | [:?]?=(?![=>]) | => | :(?!:)(?:\*\*(?=\ ))? | [：是为は는] ) [ \t]{0,40}+ )
    | (?P<argument> (?:["']\)?,\s{0,40} | \( | ["'\])]{0,2}\ (?:\|\||\?\?|or)\ )(?=["']) )
    | (?P<said> (?:\ (?:for|of|to)(?:\ [\w.@-]{1,30}){1,3}?)?
        (?:\ (?:is|was|ist|es|est|é)(?:\ now)?:?|:)\  )
    | (?P<cell> `?\ {1,40}\|\ {1,40} )
    | (?P<item> ["']?\r?\n\ {0,40}-\  )
    | (?P<spaced> [ \t]{1,40}+ )""",
    re.VERBOSE,
)
_SCHEME = re.compile(
    r"""["'`]?(?:bearer|basic|token|bot|api-?key|key|ssws|negotiate|ntlm|oauth|dpop) +|SharedKey \w+:""", re.I
)
_QUOTED = re.compile(r"""[bNr@]?(\"\"\"|'''|["'`])((?:(?!\1).)++(?:\1(?=\w)(?:(?!\1).)++){0,2})\1(?!\w)""")
_TYPESET = re.compile(r"(``(?!`)|[“「])([^\s`”」]{1,200}+)(?:``|[”」])")
_BOLD = re.compile(r"\*\*([^\s*]{1,200}+)\*\*")
_BRACED = re.compile(r"\{()([^{}\n]{1,200})\}(?=;)")  # ODBC
# It ends where the next setting, command or tag begins.
_BARE = re.compile(
    r"""(?:[^\s"'`&<,;|\u3000-\ud7ff\uff00-\uffef]"""
    r"|(?![&,][\w.-]{1,40}[=:]|&&|</|;[\w ]{1,40}=|[,;|](?:\$\(|[a-z./]{0,20}(?:\s|$)))[&<,;|])*+"
)
_OPEN_CODE = re.compile(r"(?:^|[\s(])`[^`]*$")
_CODE_END = re.compile(r"`[.,;:)]*(?:\s|$)")
_BEFORE_THE_VERB = re.compile(r"(?i)\b(?:tests|checks|specs|suites|builds|all|both|they|must|should|still|now) $")
_HEAD_CHARS = 120  # of a value, which are enough to judge it


def spans_by_name(text: str, lower: str, *, any_value: bool) -> Iterator[tuple[int, int]]:
    position = 0
    while cue := _CUE.search(lower, position):
        stop_if_abandoned()
        position = cue.end()
        if not (name := _NAME_END.match(text, position)) or not (sign := _SIGN.match(text, name.end())):
            continue
        position = name.end()
        if not (found := _named_value(text, cue, sign)):
            continue
        setting, start = found
        is_known = is_secret(setting)
        if is_known or (any_value and may_be_secret(setting)):
            end = start + len(setting.value)
            is_cut = not setting.is_quoted and len(setting.value) >= _HEAD_CHARS - 2
            if is_cut:
                end = start + len(_bare(text, start, len(text)))
            if is_known or is_cut:
                position = end
            yield start, end


def _named_value(text: str, cue: re.Match[str], sign: re.Match[str]) -> tuple[NamedValue, int] | None:
    """The name and value around a cue, and where the value starts."""
    line = text[max(0, cue.start() - 80) : cue.start()].rpartition("\n")[2]
    before = line.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.")
    name = line[len(before) :] + text[cue.start() : sign.start()]
    kind = _kind(name, before, cue[0])
    start, form = sign.end(), sign.lastgroup or ""
    if not kind or not _fits(form, sign[0], name, before):
        return None
    if _OPEN_CODE.search(before + name + sign[0]) and _CODE_END.match(text, start):  # as in: pass `?key=`. Then…
        return None
    form = {"item": "spaced", "cell": "said", "below": "said"}.get(form, form)
    if kind == "token" and (scheme := _SCHEME.match(text, start)):
        start, form = scheme.end(), "scheme" if form == "assigned" else form
    bold = _BOLD.match(text, start) if form == "said" else None
    start += 2 if bold else 0
    if quoted := _TYPESET.match(text, start) or _QUOTED.match(text, start) or _BRACED.match(text, start):
        start, value = quoted.start(2), quoted[2]
    elif bold:
        value = bold[1]
    else:
        if text.startswith(('"', "'"), start) and not text[start + 1 : start + 2].isspace():  # never closed
            start += 1
        value = _bare(text, start, start + _HEAD_CHARS)
    after = text[start + len(value) : start + len(value) + 40].partition("\n")[0]
    return NamedValue(kind, name, before, form, sign[0], value, bool(quoted), after), start


def _fits(form: str, sign: str, name: str, before: str) -> bool:
    """Some signs give a value only to a name in the right place."""
    if name.lower() == "pass":  # also a test's result, and a verb
        return form in ("assigned", "said") and not _BEFORE_THE_VERB.search(before)
    if form == "below":
        return bool(OPENS_LINE.search(before))
    if form == "item":
        return name.startswith("-")
    if form == "cell":
        return before.rstrip(" `").endswith("|")
    if form == "argument" and sign == "(":
        return "." in name or name.startswith(("set", "with"))
    return form != "argument" or "," not in sign or before.endswith(('"', "'"))


def _kind(name: str, before: str, cue: str) -> NameKind | None:
    if re.fullmatch(_FOREIGN, cue):
        return "password"
    words = "_" + "_".join(NAME_WORD.findall(name)).lower()
    if cue in ("密钥", "令牌") or (words == "_key" and re.search(rf"(?i)(?:{_KEY_KINDS}) $", before)):
        return "token"
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(words)), None)
    if "_public_key" in words or (kind == "hint" and _DESCRIBES.search(words)):
        return None
    return kind


def _bare(text: str, start: int, end: int) -> str:
    """A value without quotes, and without the punctuation that follows it."""
    value = match[0] if (match := _BARE.match(text, start, end)) else ""
    if not re.search(r"[(\[{]", value):
        value = value.rstrip(")]}")
    return value if value.endswith("...") else value.rstrip(".,;\\")
