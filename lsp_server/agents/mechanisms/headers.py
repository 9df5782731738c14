"""Skills, commands and custom agents: finding them, and reading their front matter as an agent does."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsp_server.agents.agent_context import TOO_MANY_FOLDERS, AgentContext
from lsp_server.agents.mechanisms.caps import first_units
from lsp_server.agents.mechanisms.reader import unreadable
from lsp_server.agents.mechanisms.rules import patterns
from lsp_server.agents.mechanisms.shapes import Shape, Text, misfit
from lsp_server.agents.sources import Finding, Kind, Repair, Scope, Source
from lsp_server.base import limits
from lsp_server.base.wording import listed
from lsp_server.markdown.front_matter import (
    LOOSE,
    Dialect,
    FrontMatter,
    body_start,
    front_matter,
    header_line_ending,
    meaning,
    mended,
    yaml_line,
)
from lsp_server.markdown.spans import Edit, Span, line_span, with_line_feeds
from lsp_server.workspace.config import dig, string, strings
from lsp_server.workspace.globs import Globs
from lsp_server.workspace.snapshot import File

_LINE = re.compile(r"[^\s#][^\n]*")
_CARD_KEYS = {"name", "description", "tools", "model", "mode", "color", "argument-hint", "allowed-tools"}
_NOTE_NAME = re.compile(r"(?i)(?:^|:)_|readme|template|example|shared|common")
_GIVES_A_ROLE = re.compile(r"(?m)^\W*You are (?:\W*(?:an?|the)\b|\*\*)")
_OPENING_CHARS = 600
_REPAIR = "Repair the front matter"
_QUOTE = "Put the value in quotes"


class HeaderFormat(NamedTuple):
    dialect: Dialect
    needs: tuple[str, ...] = ()  # keys without which the file is dropped
    needs_front_matter: bool = False  # and valid, at that
    allows_blank: bool = False  # a needed key may hold empty text
    rejects_broken: bool = False  # front matter may be absent, but not invalid
    rejects_stray: bool = False  # nor unclosed, nor after blank lines
    shape: Mapping[str, Shape] = {}  # a value that departs from it drops the file
    names: Text | None = None  # so does another name, whether it comes from `name` or from the path
    reread: Callable[[FrontMatter], Mapping[str, Any] | None] | None = None  # a parser of the agent's own
    rejects_bom: bool = False
    rejects_links: bool = False  # the file itself; a linked folder is fine
    most_name_chars: int | None = None
    most_description_chars: int | None = None  # a longer one drops the file
    only_keys: frozenset[str] | None = None
    dot_folders: bool = False
    skill_depth: int = 6  # in folders, where skills may be nested
    skill_in_root: bool = False  # a SKILL.md in the folder of skills itself counts
    stops_at_skill: bool = False  # it looks for no skill inside another
    any_case: bool = False  # of SKILL.md
    any_suffix_case: bool = False  # of a command or agent
    stand_in_lines: int = 1  # of the body, where there is no description
    stand_in: Callable[[str], str] | None = None  # or the agent's own way to make one from the body
    named_by_path: bool = False  # not by its `name`
    when_to_use: str = ""  # how that key joins the description; `{}` stands for it
    honours_disable: bool = False  # disable-model-invocation
    honours_paths: bool = False
    hidden: Callable[[Mapping[str, Any]], str] = lambda _: ""  # other keys that keep it from the model
    uncertain: bool = False

    def fields(self, header: FrontMatter | None) -> Mapping[str, Any] | None:
        """None if the agent sees no front matter, or cannot parse it."""
        if not header or header.displaced:
            return None
        return self.reread(header) if self.reread else header.fields(self.dialect)


# For an agent whose parser nobody has seen: every file is listed, and none raises a problem.
DOCUMENTED = HeaderFormat(LOOSE, uncertain=True)


def read_skills(
    start: AgentContext, folder: Path, scope: Scope, form: HeaderFormat, *, nested: bool
) -> Iterator[Source]:
    """`folder/NAME/SKILL.md`; with `nested`, at any depth."""
    snapshot = start.snapshot

    def visit(folder: Path, trail: tuple[str, ...]) -> Iterator[Source]:
        names = snapshot.names(folder)
        found = next((n for n in names if n == "SKILL.md" or (form.any_case and n.lower() == "skill.md")), None)
        if found and (trail or form.skill_in_root):
            yield read_header(start, folder / found, "skill", scope, form, ":".join(trail) or folder.name)
        if found and trail and form.stops_at_skill:
            return
        if len(trail) < (form.skill_depth if nested else 1):
            for name in names:
                inner = folder / name
                skipped = (name[0] == "." and not form.dot_folders) or len(seen) >= limits.LISTED_FOLDERS
                if not skipped and snapshot.is_folder(inner) and snapshot.real(inner) not in seen:
                    seen.add(snapshot.real(inner))
                    yield from visit(inner, (*trail, name))

    seen: set[Path] = set()
    yield from visit(start.searched(folder), ())
    if len(seen) >= limits.LISTED_FOLDERS:
        start.report(folder, TOO_MANY_FOLDERS, is_unknown=True)


def read_markdown(
    start: AgentContext, folder: Path, kind: Kind, scope: Scope, form: HeaderFormat, *, depth: int = 64
) -> Iterator[Source]:
    """Commands or agents: each Markdown file below `folder`."""
    for path in start.files_in(folder, depth=depth):
        if path.suffix == ".md" or (form.any_suffix_case and path.suffix.lower() == ".md"):
            name = ":".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".agent")
            yield read_header(start, path, kind, scope, form, name)


def read_header(
    start: AgentContext, path: Path, kind: Kind, scope: Scope, form: HeaderFormat, path_name: str
) -> Source:
    """Listed or not, with its name and description. `listings.entries` then gives it its text."""
    file = start.snapshot.file(path)
    source = Source(path, start.snapshot.real(path), kind, scope, "listed", name=path_name, uncertain=form.uncertain)
    source = source.with_findings(*unreadable(path, file))
    if file.fault and not file.text:
        return source.withheld("ignored", file.fault)
    header = front_matter(file.text)
    fields = form.fields(header)
    meant = _scalar(header.fields(LOOSE), "description") if header else ""

    def finding(code: str, headline: str, cause: str, span: Span, remedy: str = _REPAIR) -> Finding:
        repairs = (Repair(_REPAIR, path, (_repair(file.text, header, path_name),)),) if remedy == _REPAIR else ()
        key, _, value = file.text[span.start : span.end].partition(":")
        if remedy == _QUOTE and value.strip() and "\n" not in value:
            repairs = (Repair(_QUOTE, path, (Edit(*span, yaml_line(key, value.strip())),)),)
        return Finding(code, path, span, headline, cause, remedy, meant, repairs=repairs)

    is_link = form.rejects_links and source.real != start.snapshot.real(path.parent) / path.name
    name = _name(fields, form, path_name)
    if fault := _fault(file, header, fields, form, is_link=is_link) or _bad_value(file, header, fields, form, name):
        source = source.withheld("ignored", fault[0])
        if file.fault or _is_a_note(kind, path_name, file.text, header):
            return source
        return source.with_findings(finding("skill-not-listed", "Not listed by", *fault))
    description = _text(fields, "description", form)
    if header and meant and not description and not form.uncertain:
        source = source.with_findings(
            finding("skill-description-cut", "Description dropped by", *header.fault(form.dialect))
        )
    fields = fields or {}
    if form.stand_in and "description" not in fields:
        description = form.stand_in(file.text[body_start(file.text) :])
    description = description or _first_lines(file.text, form.stand_in_lines)
    if form.when_to_use and (when := _text(fields, "when_to_use", form)):
        description += form.when_to_use.format(when)
    source = source._replace(name=path_name if form.named_by_path else name, description=description)
    source = source._replace(title=name, tools=", ".join(strings(fields, "tools")))
    if form.honours_disable and string(fields, "disable-model-invocation").lower() in ("true", "yes"):
        return source._replace(is_manual=True).withheld("ignored", "it sets disable-model-invocation")
    if reason := form.hidden(fields):
        return source._replace(is_manual=True).withheld("ignored", reason)
    if form.honours_paths and set(scoped := patterns(fields, "paths")) - {"**"}:
        source = source._replace(globs=(globs := Globs(scoped, start.folder, "gitignore")))
        if not any(map(globs.matches, start.read)):
            return source.withheld("lazy", f"a file that matches {listed(scoped, most=3)} is read")
    return source


def _is_a_note(kind: Kind, path_name: str, text: str, header: FrontMatter | None) -> bool:
    """Such as a README, a template or a page of reference among the agents, which nobody meant to be listed."""
    if kind == "skill" or (header and _CARD_KEYS & {key.lower() for key in header.keys}):
        return False
    return bool(_NOTE_NAME.search(path_name)) or not _GIVES_A_ROLE.search(text[:_OPENING_CHARS])


def _fault(
    file: File, header: FrontMatter | None, fields: Mapping[str, Any] | None, form: HeaderFormat, *, is_link: bool
) -> tuple[str, Span, str] | None:
    """Why the agent drops the file, where, and the remedy."""
    top, is_seen = line_span(file.text, 0), header and not header.displaced
    if is_link:
        return "the file is a link", top, "Link its folder instead"
    if form.rejects_bom and file.bom:
        return "it starts with a byte-order mark", top, "Save it as UTF-8 without one"
    is_stray = (file.text if file.bom else file.text.lstrip()).startswith("---")  # a mark is no blank line
    is_botched = (form.rejects_broken and is_seen) or (form.rejects_stray and is_stray)
    if fields is None and (form.needs or form.needs_front_matter or is_botched):
        if header:
            return *header.fault(form.dialect), _REPAIR
        if file.text.startswith("---"):
            return "its front matter is never closed", top, "Close it with a --- line"
        return "it has no front matter", top, _REPAIR
    keys, fields = header.keys if header else {}, fields or {}
    needed = list(form.needs)
    if form.needs_front_matter and meaning(fields.get("description")):
        needed.append("description")
    for key in needed:
        if not _text(fields, key, form) and not (form.allows_blank and fields.get(key) == ""):
            return (
                (f"its `{key}` is not text" if fields.get(key) else f"it has no `{key}`"),
                keys.get(key, top),
                _REPAIR,
            )
    for key, most in (("name", form.most_name_chars), ("description", form.most_description_chars)):
        if most and first_units(string(fields, key), most) != string(fields, key):
            return f"its {key} is over {most:,} characters", keys.get(key, top), "Shorten it"
    for key in fields if form.only_keys is not None else ():
        if key not in (form.only_keys or ()):
            return f"`{key}` is not a key that it knows", keys.get(key, top), "Remove the key"
    return None


def _bad_value(
    file: File, header: FrontMatter | None, fields: Mapping[str, Any] | None, form: HeaderFormat, name: str
) -> tuple[str, Span, str] | None:
    found = misfit(fields or {}, form.shape)
    if not found and form.names:
        found = misfit({"name": name}, {"name": form.names})
    if not found:
        return None
    span = (header and header.keys.get(found.keys[0])) or line_span(file.text, 0)
    return found.cause, span, _QUOTE if found.wanted == "text" and len(found.keys) == 1 else "Correct the value"


def _name(fields: Mapping[str, Any] | None, form: HeaderFormat, path_name: str) -> str:
    if form.allows_blank and dig(fields, "name") == "" and "name" in form.needs:
        return ""
    return _scalar(fields, "name") or (path_name if form.named_by_path else path_name.rpartition(":")[2])


def _scalar(fields: Mapping[str, Any] | None, key: str) -> str:
    return "" if meaning(dig(fields, key)) is None else string(fields, key)


def _text(fields: Mapping[str, Any] | None, key: str, form: HeaderFormat) -> str:
    if meaning(dig(fields, key)) is None:
        return ""
    return " ".join((", ".join(strings(fields, key)) if form.dialect.by_key else string(fields, key)).split())


def _repair(text: str, header: FrontMatter | None, name: str) -> Edit:
    meant = (header and header.fields(LOOSE)) or {}
    body = with_line_feeds(text[header.end :] if header else text)
    defaults = {"name": name.rpartition(":")[2], "description": _first_lines(body, 1)}
    more = "\n".join(
        yaml_line(key, ", ".join(filter(meaning, strings(meant, key))) or default)
        for key, default in defaults.items()
        if not _scalar(meant, key).strip()
    )
    if header:
        return mended(text, header, more)
    return Edit(0, 0, f"---\n{more}\n---\n".replace("\n", header_line_ending(text)))


def _first_lines(text: str, count: int) -> str:
    """To an agent, a lone CR is white space within a line."""
    lines = itertools.islice(_LINE.finditer(text, body_start(text)), count)
    return " ".join(line[0][:100].rstrip("\r").replace("\r", " ") for line in lines)
