"""Files of keys, in which any value may be a secret."""

import re
from collections.abc import Iterator

from lsp_server.base.secret_spreading import spread_spans
from lsp_server.base.secret_values import is_generated

_KEY_FILE = re.compile(
    r"""(?:^|/)(?: \.env(?:rc)?(?:[._-][^/]*)?
    | [^/]*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|tfvars|tfstate)
    | [^/]*\.(?:env\.(?:local|prod|production|dev|development|staging|bak)|tfvars\.json)
    | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | [._]netrc | kubeconfig | \.kube/config
    | \.docker/config\.json | gh/hosts\.yml
    | \.(?:npmrc|pypirc|pgpass|git-credentials|htpasswd|my\.cnf|dev\.vars|vault-token|s3cfg|boto|dockercfg|flaskenv)
    | \.?(?:credentials|secrets?) | \.codex/auth\.json | oauth_creds\.json
    | (?:service[_-]?account|client_secret)[^/]*\.json
    | (?:[^/]*[._-])?(?:credentials|secrets?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|properties|txt) )$""",
    re.IGNORECASE | re.VERBOSE,
)
_SAMPLE = re.compile(r"[._-](?:example|sample|template|dist|schema)\b[^/]*$", re.IGNORECASE)
_ENTRY = re.compile(
    r"""^(?:\ *+\d++[\t→])? \ufeff? (?P<indent>[ \t]*+)  # an agent's tool may number the lines
    (?: (?:\#\ ?|-\ )? (?:export\ )?
        ["']?(?P<name>[A-Za-z_][\w.-]*+)["']? [ \t]*+ (?:=(?!=)|:(?!\S)|(?<=["']):) [ \t]*+ )?
    (?P<value> (?: \"\"\"(?s:.*?)\"\"\" | '''(?s:.*?)''' | "(?:[^"\\]|\\(?s:.))*+" | '[^']*+' | `[^`]*+`
                 | [|>][+-]?(?:\r?\n(?P=indent)[ \t][^\r\n]*+)++ )?
               (?:\\\r?\n|\r(?!\n)|[^\r\n])*+ )""",
    re.MULTILINE | re.VERBOSE,
)
_HOLDS_NO_VALUE = re.compile(r"[\[\]{}, \t]*|---|\[[\w. -]{1,40}\]|\[secret\]")
_ASSIGNED = re.compile(r"""\w["']? ?(?:=|: (?!\d{1,3}$)) ?((?:(?! >>? )[^\r\n])+)""", re.MULTILINE)
_LONE = re.compile(r"^(?: *+\d++[\t→])?(?=\S*\d)(\S{12,}+)\r?$", re.MULTILINE)


def is_key_file(path: str) -> bool:
    path = "/".join(path.replace("\\", "/").rsplit("/", 2)[-2:])[-300:]
    return bool(_KEY_FILE.search(path)) and not _SAMPLE.search(path)


def value_spans(text: str) -> Iterator[tuple[int, int]]:
    """All of a file of keys but its names and brackets. Comments go too: old keys are kept in them."""
    for entry in _ENTRY.finditer(text):
        name = entry["name"] or ""
        # The last line of a key in base64 reads as a name with no value.
        is_padding = not entry["value"] and entry[0].endswith("=") and not re.fullmatch(r"[A-Z_]*|.*_.*", name)
        if is_padding or (is_generated(name) and not re.fullmatch(r"[A-Z_]+|[a-z_]+", name)):
            yield entry.start("name"), entry.end()
        elif not _HOLDS_NO_VALUE.fullmatch(entry["value"]):
            yield entry.span("value")


def assigned_spans(text: str) -> Iterator[tuple[int, int]]:
    """The values in a command that writes a file of keys."""
    return (match.span(1) for match in _ASSIGNED.finditer(text))


def printed_spans(text: str) -> Iterator[tuple[int, int]]:
    """The values in a tool's output that holds a file of keys or the environment, and perhaps more."""
    yield from spread_spans(text, printed_spans)
    yield from assigned_spans(text)
    yield from (match.span(1) for match in _LONE.finditer(text))
    yield from (entry.span("value") for entry in _ENTRY.finditer(text) if entry["name"] and "\n" in entry["value"])
