"""YAML front matter, read as strictly or as loosely as each agent reads it."""

import functools
import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from lsp_server.base import limits
from lsp_server.markdown.spans import Edit, Span, line_ending, with_line_feeds

_OPEN = re.compile(r"(\s*?)^---[ \t]*\r?\n", re.MULTILINE)
_CLOSE = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*:", re.MULTILINE)
_BARE_VALUE = r"""(?m)^([\w-]+:[ \t]+)(?![>|][-+]?\s*$|".*"\s*$|'.*'\s*$|"|\[[^][*]*\]\s*$)(\S[^\r\n]*{})"""
_COMMENT = re.compile(r"\s#.*")
_INDENT = re.compile(r"^\t+", re.MULTILINE)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NOT_TEXT = re.compile(
    r"|~|null|Null|NULL|true|True|TRUE|false|False|FALSE|[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?", re.ASCII
)
COLONS, SPECIAL = r":(?: |$)", r"[{}\[\]*&#!|>%@`]|:(?: |$)"


class Unquoted(str):
    """A scalar as written, which YAML 1.2 takes for null, a truth value or a number."""

    __slots__ = ()


def meaning(value: Any) -> Any:
    """What a parser that knows types makes of a value."""
    if not isinstance(value, Unquoted):
        return value
    return _WORDS[value.lower()] if value.lower() in _WORDS else float(value)


class Dialect(NamedTuple):
    """What an agent makes of YAML that a strict parser refuses."""

    quotes: str = ""  # it quotes the values in which this pattern is found, and tries again
    wrapped: bool = False  # also values that run over several lines
    tabs: bool = False
    repeated_keys: bool = False
    by_key: bool = False  # it reads each key by itself
    line_keys: tuple[str, ...] = ()  # or only these, each from its own line
    closes_early: bool = False  # at the first `---`, even in mid-line


STRICT = Dialect()
LOOSE = Dialect(by_key=True, repeated_keys=True)


class FrontMatter(NamedTuple):
    yaml: str
    start: int  # of the YAML
    end: int  # of the closing line: the body starts here
    displaced: str  # why agents take it for text, if they do

    def fields(self, dialect: Dialect) -> Mapping[str, Any] | None:
        """Scalars stay strings, as `off` and `no` do in YAML 1.2. None if it does not parse."""
        return _fields(self.yaml.partition("---")[0] if dialect.closes_early else self.yaml, dialect)

    @property
    def keys(self) -> dict[str, Span]:
        """Each top-level key with its value."""
        return {key: Span(self.start + a, self.start + b) for key, (a, b) in _keys(self.yaml).items()}

    @property
    def broken_keys(self) -> dict[str, Span]:
        broken = {key for key, (start, end) in _keys(self.yaml).items() if _load(self.yaml[start:end]) is None}
        return {key: span for key, span in self.keys.items() if key in broken}

    def fault(self, dialect: Dialect) -> tuple[str, Span]:
        """Why an agent with this dialect does not see what a person does, and where."""
        if self.displaced:
            return self.displaced, self.opening
        if self.too_large:
            return f"its front matter is over Tare's limit of {limits.FRONT_MATTER_CHARS:,} characters", self.opening
        if dialect.closes_early and (at := self.yaml.find("---")) >= 0:
            return "this --- ends its front matter early", Span(self.start + at, self.start + at + 3)
        if not dialect.repeated_keys and (key := _repeated_key(self.yaml)):
            return f"its front matter has `{key}` twice", self.keys[key]
        key, span = next(iter(self.broken_keys.items()), ("", self.opening))
        return f"{f'the value of `{key}`' if key else 'its front matter'} is not valid YAML", span

    @property
    def opening(self) -> Span:
        return Span(0, self.start - 1)

    @property
    def too_large(self) -> bool:
        return _too_large(self.yaml)


def front_matter(text: str) -> FrontMatter | None:
    opening = _OPEN.match(text, 0, 200)
    if not opening and re.match(r"---[ \t]*\r(?!\n)", text) and (meant := front_matter(with_line_feeds(text))):
        return meant._replace(displaced="its lines end in a lone CR, which makes its front matter plain text")
    closing = opening and _CLOSE.search(text, opening.end())
    if not (opening and closing):
        return None
    yaml = text[opening.end() : closing.start()]
    if opening[1] and not _KEY.match(yaml):  # two rules with prose between them
        return None
    displaced = "a blank line before its front matter makes that plain text" if opening[1] else ""
    return FrontMatter(yaml, opening.end(), closing.end(), displaced)


def body_start(text: str, dialect: Dialect = STRICT) -> int:
    header = front_matter(text)
    if not header or header.displaced:
        return 0
    return text.index("---", header.start) + 3 if dialect.closes_early and "---" in header.yaml else header.end


def yaml_line(key: str, value: str | list[str]) -> str:
    """JSON is YAML that every agent reads."""
    if isinstance(value, list):
        return f"{key}:" + "".join(f"\n  - {json.dumps(item, ensure_ascii=False)}" for item in value)
    return f"{key}: {json.dumps(value, ensure_ascii=False)}"


def mended(text: str, header: FrontMatter, more: str = "") -> Edit:
    """The front matter at the very top, with broken values quoted and the YAML in `more` added or put in place."""
    broken, replaced = header.broken_keys, parse_yaml(more)
    lines = [header.yaml[: min((start for start, _ in _keys(header.yaml).values()), default=None)].strip()]
    for key, span in header.keys.items():
        if key not in replaced:
            entry = with_line_feeds(text[span.start : span.end])
            lines.append(yaml_line(key, _loose_value(key, entry)) if key in broken else entry)
    yaml = "\n".join(filter(None, ["---", *lines, more, "---\n"])).replace("\r\n", "\n")
    return Edit(0, header.end, yaml.replace("\n", header_line_ending(text)))


def header_line_ending(text: str) -> str:
    """That of the text, unless it is a lone CR: no agent reads front matter with those."""
    return "\r\n" if line_ending(text) == "\r\n" else "\n"


def parse_yaml(text: str) -> Mapping[str, Any]:
    return _load(text) or {}


@functools.lru_cache(maxsize=4096)
def _fields(yaml: str, dialect: Dialect) -> Mapping[str, Any] | None:
    if _too_large(yaml) or (not dialect.repeated_keys and _repeated_key(yaml)):
        return None
    if (fields := _load(yaml)) is not None:
        return fields
    if dialect.by_key:
        return {key: _loose_value(key, yaml[a:b]) for key, (a, b) in _keys(yaml).items()}
    if dialect.line_keys:
        lines = {key: yaml[a:b].partition("\n")[0] for key, (a, b) in _keys(yaml).items() if key in dialect.line_keys}
        return {key: _loose_value(key, line) for key, line in lines.items()}

    def quote(line: re.Match[str]) -> str:
        needs_quotes = dialect.quotes and re.search(dialect.quotes, line[2].partition("\n")[0])
        return line[1] + json.dumps(" ".join(line[2].split()), ensure_ascii=False) if needs_quotes else line[0]

    further_lines = r"(?:\r?\n +\S[^\r\n]*)*" if dialect.wrapped else ""
    yaml = re.sub(_BARE_VALUE.format(further_lines), quote, yaml)
    return _load(_INDENT.sub(lambda tabs: "  " * len(tabs[0]), yaml) if dialect.tabs else yaml)


def _repeated_key(yaml: str) -> str:
    return next((key for key, count in Counter(_KEY.findall(yaml)).items() if count > 1), "")


def _loose_value(key: str, entry: str) -> Any:
    if (fields := _load(entry)) and key in fields:
        return fields[key]
    first, *rest = (line.strip() for line in entry.partition(":")[2].split("\n"))
    if not first and all(line.startswith("-") for line in rest):
        return [_COMMENT.sub("", line[1:]).strip().strip("\"'") for line in rest]
    first = _COMMENT.sub("", first) if first.startswith("*") else first  # after a glob; in prose a # is text
    return " ".join([first, *rest]).strip()


def _keys(yaml: str) -> dict[str, tuple[int, int]]:
    keys = list(_KEY.finditer(yaml))
    ends = [*(key.start() for key in keys[1:]), len(yaml)]
    return {
        k[1]: (k.start(), k.start() + len(yaml[k.start() : end].rstrip())) for k, end in zip(keys, ends, strict=False)
    }


def _too_large(yaml: str) -> bool:
    collections = sum(map(yaml.count, ("[", "{", "- ", "? ")))
    return len(yaml) > limits.FRONT_MATTER_CHARS or collections > limits.FRONT_MATTER_COLLECTIONS


@functools.cache
def _loader() -> Any:
    """It builds only strings, lists and tables, and shares aliases."""
    import yaml

    class Loader(yaml.CBaseLoader):
        def construct_scalar(self, node: Any) -> str:
            return Unquoted(node.value) if not node.style and _NOT_TEXT.fullmatch(node.value) else node.value

    return Loader


def _load(text: str) -> Mapping[str, Any] | None:
    import yaml

    if _too_large(text):
        return None
    try:
        data = yaml.load(text, _loader())
    except (yaml.YAMLError, RecursionError):
        return None
    if not data:
        return {}
    return data if isinstance(data, dict) else None
