"""Whether the value of a telling name is a secret, or is code, prose or a placeholder."""

import re
from typing import Literal, NamedTuple

from lsp_server.base.secret_sentences import tells_the_password
from lsp_server.base.secret_values import UUID, is_generated, is_mixed, is_place_or_version, is_placeholder

# A person chooses a password, so it may be any word. A token is long. After a hint, only a generated value counts.
NameKind = Literal["password", "token", "hint"]

NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CODE = re.compile(
    r"[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*(?:[(\[<].*)?[!?)\]}:]*|[(\[{<*&!:@/-].*|-?[\d_.]+[)\]}]*"
)
OPENS_LINE = re.compile(r"""(?:^\ufeff?|^ *\d+[\t→]|^> |["'`])[ \t+-]*$""")
_CLOSES = re.compile(r"""["'`]|;?\s*(?:#|$)""")
_TERM = re.compile(r"(?i)(?:base|sha|aes|rsa|utf|md|argon|bcrypt|pbkdf|oauth|hs|rs)-?\d{1,4}(?:id)?(?:-[a-z]+)*")
_WITH_SYMBOLS = re.compile(r"\w++(?:[!@#$%^&*]++\w*+){1,9}")
_COMPOSED = re.compile(r"[:{]|=.{3}|^sha\d|\b[a-z]{3,}[.-][a-z]{3,}[.-]")  # as the key of a cache is
_NAMES_A_SECRET = re.compile(r"pass|pwd|secret|token|key|cred", re.IGNORECASE)
_WORDS = """str string text bytes int number bool boolean any object unknown never undefined null none nil true false
    varchar char self this new await async yield lambda function not yes off include omit inherit env value input data
    required optional missing empty invalid incorrect wrong correct expired hashed encrypted hidden masked unset set
    enabled disabled default the and for with from that must should when option options flag flags argument parameter
    field prompt instead reset changed unchanged provided given stored fail authentication manager protected"""
_ORDINARY = frozenset(_WORDS.split())
# What stands for a password in code, or follows one's name in prose.
_NO_SHORT_PASSWORDS = re.compile(
    r"p|pw|pwd|pass|passw\w*|secret|hash|plain|user|arg|val|raw|old"
    r"|no|on|ok|or|to|is|if|in|too|here|also|again|done|same"
)
_SURELY_PASSWORD = re.compile(r"(?i)(?:passw(?:or)?[dt]|passphrase)$")
_TOLD = re.compile(r"[A-Za-z][a-z]{2,}|[a-z]+(?:-[a-z]+){2,}|\d{4,}")
_ENDS_ARGUMENT = re.compile(r"""\s*$|["'`]| +(?:--?\w|[|&>\\])|;""")
_OF_AN_ACCOUNT = re.compile(
    r"(?i)(?:\b(?:user(?:name)?|login)(?: ?[:=] ?| )[\w.@-]+[,;/]? +|\b(?:admin|root|db|database|sudo|my) )$"
)


class NamedValue(NamedTuple):
    kind: NameKind
    name: str
    before: str  # the rest of its line
    form: str  # how the value follows the name: `assigned`, `spaced`, `said` and so on
    sign: str
    value: str
    is_quoted: bool
    after: str


def is_secret(setting: NamedValue) -> bool:
    kind, name, _, form, _, value, is_quoted, _ = setting
    if _is_short_password(setting) or _is_told_password(setting):
        return True
    if len(value) < 3 or value.lower() in _ORDINARY or is_placeholder(value) or is_place_or_version(value):
        return False
    if not is_quoted and not _is_literal(setting) and _is_code(value):
        return False
    if form in ("said", "spaced") and not name.startswith("-") and _TERM.fullmatch(value):
        return False
    if form == "spaced" and not _takes_a_value(setting):
        return kind != "hint" and is_generated(value) and not _is_identifier_of_data(value) and " " not in value
    if kind == "hint":
        return _is_key(setting)
    return _is_random(value) or (_is_token(setting) if kind == "token" else _is_password(setting))


def may_be_secret(setting: NamedValue) -> bool:
    is_named = setting.kind != "hint" or setting.name.lower().endswith(("key", "pass", "auth", "cookie", "dsn"))
    is_given = setting.form not in ("spaced", "said") or (setting.name[:1] == "-" and setting.value[:1] != "-")
    return is_named and is_given and bool(setting.value) and not setting.value.startswith(("$", "{env:"))


def _is_short_password(setting: NamedValue) -> bool:
    """A few letters say nothing of themselves, so their place has to leave no doubt."""
    _, name, before, form, sign, value, is_quoted, after = setting
    if not (_SURELY_PASSWORD.search(name) and re.fullmatch("[a-z]{1,15}|[A-Z][a-z]{1,14}", value)):
        return False
    if value.lower() in _ORDINARY or _NO_SHORT_PASSWORDS.fullmatch(value.lower()) or is_placeholder(value):
        return False
    if is_quoted or form == "element":
        return form in ("assigned", "said", "element", "pair") or name.startswith("-")
    if name.startswith("-") and form == "spaced":
        return bool(_ENDS_ARGUMENT.match(after))
    if _is_literal(setting):
        return True
    if _OF_AN_ACCOUNT.search(before) and not re.search(r"[({]", before):
        is_given = form == "assigned" or (form == "spaced" and "login " in before)  # as in .netrc
        return is_given and bool(re.match(r"\.?\s*$|\. ", after))
    may_be_code = value.istitle() or (" =" in sign and bool(before or "." in name))  # a type, or a variable
    return form == "assigned" and _is_alone(setting) and not may_be_code


def _is_told_password(setting: NamedValue) -> bool:
    """A word, words with hyphens or a number, in a sentence: “my password is hunter”."""
    _, name, before, form, sign, value, _, after = setting
    if not (form == "said" and re.search(" (?:is|was)", sign) and _SURELY_PASSWORD.search(name)):
        return False
    if value.lower() in _ORDINARY or _NO_SHORT_PASSWORDS.fullmatch(value.lower()) or is_placeholder(value):
        return False
    return bool(_TOLD.fullmatch(value)) and tells_the_password(before, value, after)


def _is_literal(setting: NamedValue) -> bool:
    """A variable of the environment, a flag or a field of an address: its value needs no quotes, and is not code."""
    is_field = setting.before.endswith(("?", "&", ";"))
    return setting.sign == "=" and (setting.name.isupper() or setting.name.startswith("-") or is_field)


def _is_random(value: str) -> bool:
    is_long_word = re.fullmatch(r"[a-z]{16,}|[A-Z]{16,}", value) and not _NAMES_A_SECRET.search(value)
    return " " not in value and bool(is_long_word or is_generated(value))


def _is_key(setting: NamedValue) -> bool:
    value = setting.value
    if len(value) < 16:
        return False
    is_wordless = _is_random(value) or (setting.name.isupper() and len(re.findall(r"\d+", value)) >= 4)
    if not _is_literal(setting):
        return is_wordless and " " not in value and not _is_identifier_of_data(value) and not _COMPOSED.search(value)
    if UUID.fullmatch(value):
        return "key" in setting.name.lower()
    return is_wordless or (value.isalnum() and len(value) >= 20)


def _is_token(setting: NamedValue) -> bool:
    value, is_literal = setting.value, _is_literal(setting)
    if setting.form == "scheme" or is_literal or (setting.is_quoted and setting.form != "argument"):
        is_long = len(value) >= 16 and (is_literal or value.isalnum()) and not _NAMES_A_SECRET.search(value)
        return is_long or (is_mixed(value) and len(value) >= 8 and "/" not in value)
    return is_mixed(value) and len(value) >= 12 and not re.fullmatch(r"[A-Za-z_]+\d{1,3}[A-Za-z_]*", value)


def _is_password(setting: NamedValue) -> bool:
    _, name, before, form, sign, value, is_quoted, after = setting
    if name == "PASS" and value.lower().startswith("test"):
        return False
    if len(value) >= 6 and (is_mixed(value) or _WITH_SYMBOLS.fullmatch(value)):
        return True
    if _is_literal(setting):
        return not re.fullmatch(r"[a-z]*_(?:password|secret|pass|pwd)|(?i:password|secret)|\d{1,3}", value)
    words = set(map(str.lower, NAME_WORD.findall(value)))
    if any(word.startswith(("passw", "passphrase")) or word == name.lower() for word in words):
        return False  # another name, or a label
    if form == "argument":
        return name.startswith("-") or (name.isupper() and not value.isupper() and " " not in value and len(value) >= 6)
    if form == "said" and (value.isupper() or not is_quoted):
        return False
    if is_quoted or form in ("element", "pair"):
        is_sentence = (" " in value and not value.islower()) or not value.isascii()
        return len(value) >= 4 and not is_sentence and not value.startswith(("+", " ", ",", ")"))
    if len(value) < 6 or not value.isascii():
        return False
    if form == "spaced":
        return not value.isupper() and "=" not in value
    # A plain word: in a connection string or alone on its line it is a value, and elsewhere a variable or prose.
    is_one_word = bool(re.fullmatch(r"[A-Za-z][a-z]+(?:-[a-z]+)*|\d+|[A-Za-z]{16,}", value))
    if "-" in value and name.lower().endswith("secret"):  # the name that a secret is kept under
        return False
    if sign == "=":
        return is_one_word and not after.startswith((",", ")")) and not before.endswith(("(", ", "))
    return is_one_word and (_is_alone(setting) or sign == ":-")


def _takes_a_value(setting: NamedValue) -> bool:
    """Whether what follows the name after a mere space is its value."""
    name, before = setting.name, setting.before
    is_set = re.search(r"(?:\b(?:ENV|ARG|setx?|setenv|SET)(?: -\w+)?|\b(?:login|user) \S+) +$", before)
    is_directive = (_is_alone(setting) and "pass" in name) or name in ("requirepass", "masterauth")
    is_statement = setting.is_quoted and "`" not in setting.after[:1] and (name.isupper() or before.endswith("with "))
    is_after_word = name.lower().endswith("password") and is_mixed(setting.value)
    is_flag = name.startswith("-") and not setting.value.startswith("-")
    return any((is_flag, is_set, is_statement, is_after_word, is_directive))


def _is_alone(setting: NamedValue) -> bool:
    """On its line, or between quotes."""
    return bool(OPENS_LINE.search(setting.before) and _CLOSES.match(setting.after))


def _is_code(value: str) -> bool:
    """An expression, and not a lone word or a password that happens to hold a bracket."""
    if value.replace("_", "").isalnum() or not _CODE.fullmatch(value) or (value[0] in "!@" and is_mixed(value)):
        return False
    callee = re.split(r"[(\[<]", value)[0] if value[0].isalpha() else value
    is_scrambled = is_generated(callee) and len(re.findall(r"\d+", callee)) >= 2
    return not is_scrambled and not (value[0].isalpha() and re.search(r"[)\]>][\w!@#$%^&*]", value))


def _is_identifier_of_data(value: str) -> bool:
    return bool(UUID.search(value) or re.search(r"(?:^|[_/-])(?:[\da-f]{40}|[\da-f]{64})$", value))
