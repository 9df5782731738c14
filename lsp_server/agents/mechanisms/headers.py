"""Skills, commands and custom agents: finding them, and reading their front matter as an agent does."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lsp_server import limits
from lsp_server.agents.mechanisms.reader import unreadable
from lsp_server.agents.mechanisms.rules import patterns
from lsp_server.agents.sources import Finding, Kind, Repair, Scope, Source
from lsp_server.agents.start import Start
from lsp_server.markdown.front_matter import Dialect, FrontMatter, body_start, front_matter, mended, yaml_line
from lsp_server.markdown.spans import Edit, Span, line_ending, line_span
from lsp_server.wording import listed
from lsp_server.workspace.config import string, strings
from lsp_server.workspace.globs import Globs, find_files
from lsp_server.workspace.snapshot import File

_FIRST_LINE = re.compile(r"[^\s#][^\r\n]{0,99}")
_SKILL_DEPTH = 6


@dataclass(frozen=True, slots=True)
class HeaderFormat:
    dialect: Dialect
    needs: tuple[str, ...] = ()  # keys without which the file is dropped
    needs_front_matter: bool = False  # and valid, at that
    rejects_bom: bool = False
    most_description_chars: int | None = None  # a longer one drops the file
    only_keys: frozenset[str] | None = None
    named_by_path: bool = False  # not by its `name`
    when_to_use: str = ""  # how that key joins the description; `{}` stands for it
    honours_disable: bool = False  # disable-model-invocation
    honours_paths: bool = False
    hidden: Callable[[Mapping[str, Any]], str] = lambda _: ""  # other keys that keep it from the model
    uncertain: bool = False


# For an agent whose parser nobody has seen: every file is listed, and none raises a problem.
DOCUMENTED = HeaderFormat("lines", uncertain=True)


def read_skills(
    start: Start, folder: Path, scope: Scope, form: HeaderFormat, *, nested: bool, any_case: bool = False
) -> Iterator[Source]:
    """`folder/NAME/SKILL.md`; with `nested`, at any depth."""
    snapshot = start.snapshot

    def visit(folder: Path, trail: tuple[str, ...]) -> Iterator[Source]:
        names = snapshot.names(folder)
        found = next((n for n in names if n == "SKILL.md" or (any_case and n.lower() == "skill.md")), None)
        if trail and found:
            yield read_header(start, folder / found, "skill", scope, form, ":".join(trail))
        if len(trail) < (_SKILL_DEPTH if nested else 1):
            for name in names:
                inner = folder / name
                skipped = name[0] == "." or name == "node_modules" or len(seen) >= limits.LISTED_FOLDERS
                if not skipped and snapshot.is_folder(inner) and snapshot.real(inner) not in seen:
                    seen.add(snapshot.real(inner))
                    yield from visit(inner, (*trail, name))

    seen: set[Path] = set()
    return visit(folder, ())


def read_markdown(
    start: Start, folder: Path, kind: Kind, scope: Scope, form: HeaderFormat, *, depth: int = 64
) -> Iterator[Source]:
    """Commands or agents: each Markdown file below `folder`."""
    for path in find_files(start.snapshot, folder, depth=depth):
        if path.suffix == ".md":
            name = ":".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".agent")
            yield read_header(start, path, kind, scope, form, name)


def read_header(start: Start, path: Path, kind: Kind, scope: Scope, form: HeaderFormat, path_name: str) -> Source:
    """Listed or not, with its name and description. `listings.entries` then gives it its text."""
    file = start.snapshot.file(path)
    source = Source(path, start.snapshot.real(path), kind, scope, "listed", name=path_name, uncertain=form.uncertain)
    source = source.noting(*unreadable(path, file))
    if file.fault and not file.text:
        return source.withheld("ignored", file.fault)
    header = front_matter(file.text)
    fields = header.fields(form.dialect) if header and not header.displaced else None
    if fault := _fault(file, header, fields, form):
        cause, span, remedy = fault
        source = source.withheld("ignored", cause)
        if file.fault or (kind != "skill" and not header):  # already reported; or a note among the agents
            return source
        meant = string(header.fields("lines"), "description") if header else ""
        repair = Repair("Repair the front matter", path, (_repair(file.text, header, path_name),))
        return source.noting(
            Finding("skill-not-listed", path, span, "Not listed by", cause, remedy, meant, repairs=(repair,))
        )
    fields = fields or {}
    description = string(fields, "description").strip() or _first_line(file.text)
    if form.when_to_use and (when := string(fields, "when_to_use").strip()):
        description += form.when_to_use.format(when)
    name = string(fields, "name") or (path_name if form.named_by_path else path_name.rpartition(":")[2])
    source = replace(source, name=path_name if form.named_by_path else name, description=description)
    source = replace(source, title=name, tools=", ".join(strings(fields, "tools")))
    if form.honours_disable and string(fields, "disable-model-invocation").lower() == "true":
        return source.withheld("ignored", "it sets disable-model-invocation")
    if reason := form.hidden(fields):
        return source.withheld("ignored", reason)
    if form.honours_paths and set(scoped := patterns(fields, "paths")) - {"**"}:
        source = replace(source, globs=(globs := Globs(scoped, start.folder, "gitignore")))
        if not any(map(globs.matches, start.read)):
            return source.withheld("lazy", f"a file that matches {listed(scoped, most=3)} is read")
    return source


def _fault(
    file: File, header: FrontMatter | None, fields: Mapping[str, Any] | None, form: HeaderFormat
) -> tuple[str, Span, str] | None:
    top = line_span(file.text, 0)
    if form.rejects_bom and file.bom:
        return "it starts with a byte-order mark", top, "Save it as UTF-8 without one"
    if fields is None:
        if not (form.needs or form.needs_front_matter):
            return None
        if not header:
            cause = "its front matter is never closed" if file.text.startswith("---") else "it has no front matter"
            return cause, top, "Start it with a name and a description between two --- lines"
        if header.displaced:
            return "a blank line stands before its front matter", header.opening, "Remove that line"
        if header.too_large:
            return "its front matter is over Tare's size limit", header.opening, "Shorten it"
        key, span = next(iter(header.broken_keys.items()), ("", header.opening))
        return f"{f'the value of `{key}`' if key else 'its front matter'} is not valid YAML", span, "Quote it"
    keys = header.keys if header else {}
    for key in form.needs:
        if not string(fields, key).strip():
            return f"it has no `{key}`", keys.get(key, top), f"Add `{key}` to its front matter"
    if form.most_description_chars and len(string(fields, "description")) > form.most_description_chars:
        cause = f"its description is over {form.most_description_chars:,} characters"
        return cause, keys.get("description", top), "Shorten it"
    for key in fields if form.only_keys is not None else ():
        if key not in (form.only_keys or ()):
            return f"`{key}` is not a key that it knows", keys.get(key, top), "Remove the key"
    return None


def _repair(text: str, header: FrontMatter | None, name: str) -> Edit:
    meant = (header and header.fields("lines")) or {}
    defaults = {"name": name.rpartition(":")[2], "description": _first_line(text[header.end :] if header else text)}
    more = "\n".join(yaml_line(key, value) for key, value in defaults.items() if not string(meant, key).strip())
    return mended(text, header, more) if header else Edit(0, 0, f"---\n{more}\n---\n".replace("\n", line_ending(text)))


def _first_line(text: str) -> str:
    line = _FIRST_LINE.search(text, body_start(text))
    return line[0] if line else ""
