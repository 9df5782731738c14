"""Rules: files whose front matter says when they load."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lsp_server.agents.mechanisms.caps import Cap
from lsp_server.agents.mechanisms.reader import InstructionReader
from lsp_server.agents.sources import Finding, Piece, Repair, Scope, Source
from lsp_server.base.wording import listed, short_path
from lsp_server.markdown.front_matter import LOOSE, Dialect, FrontMatter, front_matter, meaning, mended, parse_yaml
from lsp_server.markdown.spans import line_span
from lsp_server.workspace.config import string, strings
from lsp_server.workspace.globs import Anchor, Globs, split_patterns
from lsp_server.workspace.snapshot import Snapshot

Fields = Mapping[str, Any]

EVERYTHING = ("**", "**/*", "*")
_GLOB_KEYS = ("paths", "globs", "glob", "applyTo", "fileMatchPattern")
# What each agent's keys say when they mean "always", and when they mean "on request".
_ALWAYS = {"alwaysApply": ("true",), "trigger": ("always_on",), "inclusion": ("always",)}
_ON_REQUEST = {"alwaysApply": ("false",), "trigger": ("manual", "model_decision"), "inclusion": ("manual", "auto")}


class Activation(NamedTuple):
    mode: Literal["always", "on match", "described", "manual", "off"]
    patterns: tuple[str, ...] = ()
    fault: str = ""  # why a rule that was meant to load by itself never does
    uncertain: str = ""  # what is not known about it


class RuleFormat(NamedTuple):
    suffixes: tuple[str, ...]
    dialect: Dialect
    activate: Callable[[Fields], Activation]
    header: Callable[[list[str]], str]  # globs -> the front matter lines that scope a rule to them
    anchor: Anchor = "anywhere"  # the most lenient, so that a doubt raises no problem
    depth: int = 64
    lookalikes: tuple[str, ...] = ()  # suffixes that people use by mistake
    any_case: bool = False  # of the suffix
    dot_files: bool = True  # files and folders whose names start with a dot count
    skips: tuple[str, ...] = ()  # subfolders that hold something else
    indexes_scoped: bool = False  # a scoped rule is listed until it loads
    reread: Callable[[FrontMatter], Fields | None] | None = None  # a parser of the agent's own
    imports_at_start: bool = False  # what a rule imports is judged by its own front matter


def patterns(fields: Fields, *keys: str) -> tuple[str, ...]:
    values = (value for key in keys for value in strings(fields, key))
    return split_patterns(value for value in values if isinstance(meaning(value), str))


def read_rules(
    reader: InstructionReader,
    folder: Path,
    scope: Scope,
    form: RuleFormat,
    *,
    base: Path,
    boundary: Path | None = None,
    cap: Cap | None = None,
) -> Iterator[Source]:
    """The rules below `folder`, whose globs count from `base`. `cap` holds for a rule whenever it loads."""
    snapshot, depth = reader.start.snapshot, len(folder.parts)
    found = reader.start.files_in(folder, depth=form.depth)
    if not (paths := [path for path in found if path.parts[depth] not in form.skips]):
        return
    files_read = tuple(path.relative_to(base).as_posix() for path in reader.start.read if path.is_relative_to(base))

    def read(reader: InstructionReader, path: Path) -> Iterator[Source]:
        is_rule = (path.name.lower() if form.any_case else path.name).endswith(form.suffixes)
        if is_rule and not form.dot_files and any(name.startswith(".") for name in path.parts[depth:]):
            yield reader.unread(path, scope, "its name or that of its folder starts with a dot", kind="rule")
        elif is_rule:
            for source in reader.read([path], scope, kind="rule", boundary=boundary):
                capped = cap.fill(source) if cap else source
                yield capped if capped.state == "ignored" else _activated(snapshot, capped, form, base, files_read)
        elif path.name.endswith(form.lookalikes) and snapshot.is_file(path):
            cause = f"only {listed(form.suffixes)} files count in {short_path(folder, base, snapshot.home)}"
            source, text = reader.unread(path, scope, cause, kind="rule"), snapshot.text(path)
            remedy = f"Rename it to {path.stem}{form.suffixes[0]}"
            never = Finding("rule-never-loaded", path, line_span(text, 0), "Never loaded by", cause, remedy, text)
            is_note = path.stem.upper() in ("README", "INDEX", "CHANGELOG", "LICENSE") or not text.strip()
            yield source if is_note else source.with_findings(never._replace(unless_sent=source.real))

    if cap:  # which fills up, so what it leaves of a rule depends on those before
        yield from (source for path in paths for source in read(reader, path))
    else:
        yield from reader.read_each(paths, read, key=(folder, scope, form, base, files_read))


def _activated(snapshot: Snapshot, source: Source, form: RuleFormat, base: Path, files_read: Sequence[str]) -> Source:
    """`files_read` count from `base`."""
    path = source.path
    assert path

    def judged(part: Piece | Source) -> Piece | Source:
        if form.imports_at_start and isinstance(part, Source) and part.path and part.state != "ignored":
            return _activated(snapshot, part, form, base, files_read)
        return part

    activation, description, entry, findings = snapshot.derive(
        ("rule", path, base, form), lambda snapshot: _interpret(snapshot.text(path), path, form, base)
    )
    globs = Globs(activation.patterns, base, form.anchor) if activation.mode == "on match" else None
    source = source._replace(
        parts=tuple(map(judged, source.parts)),
        description=description,
        globs=globs,
        uncertain=bool(activation.uncertain),
        reason=activation.uncertain,
    )
    if source.kind == "rule":
        source = source.with_findings(*findings)
    if activation.mode == "always" or (globs and files_read and globs.match_any(files_read)):
        return source
    if activation.mode in ("manual", "off"):
        asked = "it is loaded only when asked for by name" if activation.mode == "manual" else "it is switched off"
        is_manual = activation.mode == "manual" and not activation.fault
        return source._replace(is_manual=is_manual).withheld("ignored", activation.fault or asked)
    waits = f"a file that matches {listed(globs.patterns, most=3)} is read" if globs else "the model asks for it"
    if activation.uncertain:
        waits += f" ({activation.uncertain})"
    if form.indexes_scoped or not globs:
        return source._replace(state="listed", parts=(Piece(entry),), wrapper_text="", wrapper_tokens=0, reason=waits)
    return source._replace(state="lazy", reason=waits) if form.imports_at_start else source.withheld("lazy", waits)


def _interpret(text: str, path: Path, form: RuleFormat, base: Path) -> tuple[Activation, str, str, tuple[Finding, ...]]:
    """When it loads, its description, its line in an index, and what is wrong with it."""
    header = front_matter(text)
    fields: Fields | None = {}
    if header and not header.displaced:
        fields = form.reread(header) if form.reread else header.fields(form.dialect)
    activation, description = form.activate(fields or {}), string(fields, "description")
    entry = f"- {' '.join([short_path(path, base), *activation.patterns])}: {description}\n"
    return (
        activation,
        description,
        entry,
        tuple(_faults(path, text, header, fields, activation, form)) if header else (),
    )


def _faults(
    path: Path, text: str, header: FrontMatter, fields: Fields | None, activation: Activation, form: RuleFormat
) -> Iterator[Finding]:
    """Where what the front matter says to a person differs from what it says to the agent."""
    if header.too_large:
        yield Finding("unreadable", path, header.opening, "Unreadable for", header.fault(form.dialect)[0], "Shorten it")
        return
    meant = header.fields(LOOSE) or {}
    keys = header.keys
    key = next((key for key in _GLOB_KEYS if set(patterns(meant, key)) - set(EVERYTHING)), None)
    on_request = next((key for key, values in _ON_REQUEST.items() if meant.get(key) in values), None)
    meant_always = any(meant.get(key) in values for key, values in _ALWAYS.items())
    span = keys.get(key or on_request or "") or next(iter(keys.values()), header.opening)
    always = activation.mode == "always" and (key or on_request) and not meant_always
    misread = header.displaced or fields is None or (key and key not in fields)
    never = activation.mode in ("manual", "described") and key and (misread or on_request in (None, "alwaysApply"))
    if not (always or never or activation.fault):
        return
    repairs = (_rescoped(path, text, header, form, list(patterns(meant, key))),) if key else ()
    remedy = "Scope it with " + listed(f"`{key}`" for key in parse_yaml(form.header(["src"])))
    body = text[header.end :]
    cause = f"`{key or on_request}` does not scope a rule for it"
    if misread:
        (cause, span), remedy = header.fault(form.dialect), "Repair the front matter"
    if always:
        yield Finding(
            "rule-always-loaded", path, span, "Loaded on every request by", cause, remedy, body, repairs=repairs
        )
    else:
        cause = activation.fault or f"{cause}, so it loads only when asked for"
        yield Finding("rule-never-loaded", path, span, "Never loaded by", cause, remedy, body, repairs=repairs)


def _rescoped(path: Path, text: str, header: FrontMatter, form: RuleFormat, globs: list[str]) -> Repair:
    """The agent's own keys, beside those of other agents, which may read the same file."""
    own = form.header(globs)
    return Repair(f"Scope the rule with {listed(parse_yaml(own))}", path, (mended(text, header, own),))
