"""Reading instruction files as one agent does: what it strips, what it imports, what it sends only once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.grammar import Grammar
from lsp_server.agents.mechanisms.near_misses import left_out, near_miss, not_loaded, taken_for_code
from lsp_server.agents.sources import Finding, Kind, Link, Piece, Scope, Source
from lsp_server.base import limits
from lsp_server.markdown.front_matter import Dialect, body_start
from lsp_server.markdown.outline import Mention, block_comments
from lsp_server.markdown.spans import Span, line_span
from lsp_server.workspace.snapshot import File


@dataclass
class _Top:
    """What the imports below one top file share."""

    scope: Scope
    boundary: Path | None
    seen: set[Path]
    imports_left: int = limits.IMPORTS
    chars_left: int = limits.IMPORTED_CHARS
    is_reported: bool = False  # that one of the two ran out


@dataclass
class InstructionReader:
    start: AgentContext
    grammar: Grammar | None = None
    strips_front_matter: Dialect | None = None
    strips_comments: bool = False
    once: bool = True  # one file under two names is sent once
    most_bytes: int | None = None  # a larger file is dropped whole
    wrapper_tokens: int = 0
    wrapper_paths: int = 0  # how often the wrapper holds the file's path
    excluded: Callable[[Path, Kind, Scope], str] = lambda *_: ""  # why a file is left out
    seen: set[Path] = field(default_factory=set)  # shared by the copies that `replace` makes

    def read(
        self, paths: Iterable[Path], scope: Scope, *, kind: Kind = "instructions", boundary: Path | None = None
    ) -> Iterator[Source]:
        """Those of `paths` that exist. Imports must stay below `boundary`."""
        snapshot = self.start.snapshot
        for path in paths:
            if self.start.exists_or_report(path) and not (self.once and snapshot.real(path) in self.seen):
                shares_seen = not self.grammar or self.grammar.repeats == "never"
                yield self._source(path, kind, _Top(scope, boundary, self.seen if shares_seen else set()), ())

    def read_each(
        self, paths: Sequence[Path], read: Callable[["InstructionReader", Path], Iterable[Source]], key: Hashable
    ) -> Iterator[Source]:
        """`read` of each path, where `key` holds all else that `read` depends on.

        Every starting folder meets the same rules. One that imports nothing is the same from each, and is read once.
        """
        snapshot = self.start.snapshot

        def without_imports(_: object) -> dict[Path, Source]:
            found: dict[Path, Source] = {}
            for path in (path for path in paths if not any(self._signs(snapshot.text(path)))):
                alone = replace(self, excluded=lambda *_: "", seen=set())
                found.update((path, source) for source in read(alone, path) if source.real in alone.seen)
            return found

        strips = self.strips_front_matter, self.strips_comments
        manner = self.grammar, strips, self.most_bytes, self.wrapper_tokens, self.wrapper_paths
        known = snapshot.derive((key, manner, *paths), without_imports)
        for path in paths:
            source = known.get(path)
            if (
                not (source and source.real)
                or source.real in self.seen
                or self.excluded(path, source.kind, source.scope)
            ):
                yield from read(self, path)
            else:
                self.seen.add(source.real)
                yield source

    def unread(self, path: Path, scope: Scope, reason: str, *, kind: Kind = "instructions") -> Source:
        """A file that the agent passes over."""
        snapshot = self.start.snapshot
        return Source(
            path, snapshot.real(path), kind, scope, "ignored", (Piece(snapshot.text(path), 0),), reason=reason
        )

    def has_text(self, path: Path, scope: Scope) -> bool:
        snapshot = self.start.snapshot
        if not snapshot.is_file(path) or self.excluded(path, "instructions", scope):
            return False
        text = snapshot.text(path)
        return any(text[start:end].strip() for start, end in self._kept(text))

    def attach(self, source: Source, links: Iterable[Link]) -> Source:
        """`source` with the files that it names in a syntax of the agent's own."""
        links = tuple(links)[: limits.IMPORTS]
        reader = self if source.state == "loaded" else replace(self, seen=set(self.seen))
        attached = reader.read((link.target for link in links), source.scope, kind="import")
        if source.state != "loaded":
            attached = (file.withheld("lazy", "the file that names it is loaded") for file in attached)
        snapshot, absent = self.start.snapshot, []
        for span, target in links:
            if source.path and snapshot.kind(target) == "missing" and not snapshot.hides(target):
                absent.append(not_loaded(source.path, span, f"{target.name} does not exist there", "Correct the path"))
        return source._replace(parts=(*source.parts, *attached), links=links).with_findings(*absent)

    def _source(self, path: Path, kind: Kind, top: _Top, trail: tuple[Path, ...]) -> Source:
        snapshot = self.start.snapshot
        real, file = snapshot.real(path), snapshot.file(path)
        text = file.text
        if reason := self.excluded(path, kind, top.scope):
            return self.unread(path, top.scope, reason, kind=kind)
        if self.most_bytes and len(text) * 4 > self.most_bytes and len(text.encode()) > self.most_bytes:
            cause = f"it is over {self.most_bytes:,} bytes"
            lost = Finding(
                "truncated", path, line_span(text, 0), "Dropped whole by", cause, "Split it", text, Span(0, len(text))
            )
            return self.unread(path, top.scope, cause, kind=kind).with_findings(lost)
        faults = unreadable(path, file)
        kept = self._kept(text)
        if not any(text[start:end].strip() for start, end in kept):
            return Source(path, real, kind, top.scope, "ignored", reason=file.fault or "it is blank", findings=faults)
        top.seen.add(real)
        if not trail:
            self.seen.add(real)
        top.chars_left -= len(text)
        imports, links, findings = self._imports(path, text, top, (*trail, real))
        inline = bool(self.grammar and self.grammar.inline)
        return Source(
            path,
            real,
            kind,
            top.scope,
            "loaded",
            _interleaved(text, kept, imports) if inline else (*_interleaved(text, kept, []), *(s for _, s in imports)),
            links=tuple(links),
            wrapper_text="" if trail and inline else str(path) * self.wrapper_paths,
            wrapper_tokens=0 if trail and inline else self.wrapper_tokens,
            findings=(*faults, *findings),
        )

    def _kept(self, text: str) -> list[Span]:
        edges = [body_start(text, self.strips_front_matter) if self.strips_front_matter else 0]
        for comment in block_comments(text) if self.strips_comments else ():
            edges += comment
        edges.append(len(text))
        return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def _signs(self, text: str) -> Iterator[tuple[Mention, bool]]:
        """Each `@` that may be meant as an import. In a flood of them all count, so that the limit ends the search."""
        if self.grammar:
            is_flooded = len(text) > limits.AT_SIGNS and text.count("@") > limits.AT_SIGNS
            for mention, is_looked_at in self.grammar.signs(text):
                if is_flooded or is_looked_at or mention.context == "text":
                    yield mention, is_looked_at

    def _imports(
        self, path: Path, text: str, top: _Top, trail: tuple[Path, ...]
    ) -> tuple[list[tuple[Span, Piece | Source]], list[Link], list[Finding]]:
        imports: list[tuple[Span, Piece | Source]] = []
        links: list[Link] = []
        findings: list[Finding] = []
        if not (grammar := self.grammar):
            return imports, links, findings
        snapshot = self.start.snapshot
        path = trail[-1] if grammar.from_link_target else path
        # In source code and data an `@` is a decorator or a package, and no one's attempt at an import.
        is_prose = len(trail) == 1 or path.suffix in (".md", ".mdc", ".mdx", ".markdown", ".txt")
        for mention, is_looked_at in self._signs(text) if top.imports_left >= 0 else ():
            top.imports_left -= 1
            if top.imports_left < 0 or top.chars_left < 0:
                if not top.is_reported:
                    findings.append(_too_many_imports(path, line_span(text, mention.at)))
                top.imports_left, top.is_reported = -1, True
                break
            if not is_looked_at:
                if is_prose and mention.context == "text":
                    findings += filter(None, [taken_for_code(self.start, grammar, path, text, mention)])
                continue
            span, name = grammar.read(text, mention) or (Span(0, 0), "")
            is_literal_tilde = name.startswith("~") and not grammar.expands_home
            target = self.start.path(f"./{name}" if is_literal_tilde else name, path.parent)
            if not name or not (snapshot.is_there(target) or (snapshot.hides(target) and target.suffix)):
                if is_prose and mention.context == "text":
                    findings += filter(None, [near_miss(self.start, grammar, path, text, mention)])
                if name and grammar.mangles:
                    imports.append((span, Piece(f"<!-- could not import {name} -->")))
                continue
            links.append(Link(span, target))
            real = snapshot.real(target)
            importers = trail[1:] if grammar.reenters_top else trail
            if real in (importers if grammar.repeats == "always" else top.seen):
                continue
            if refusal := self._refusal(grammar, target, top, len(trail)):
                if snapshot.hides(target) and (top.boundary is None or name.startswith("/")):
                    continue
                if is_prose:
                    findings.append(left_out(self.start, path, span, target, *refusal))
                imports.append((Span(span.end, span.end), self.unread(target, top.scope, refusal[0], kind="import")))
            elif snapshot.is_there(target):
                imports.append((span, self._source(target, "import", top, trail)))
        return imports, links, findings

    def _refusal(self, grammar: Grammar, target: Path, top: _Top, hops: int) -> tuple[str, str] | None:
        place = self.start.snapshot.real(target) if grammar.judges_link_target else target
        if top.boundary and not place.is_relative_to(self.start.snapshot.real(top.boundary)):
            return grammar.outside, "Move the file inside, or import it from your user file"
        if grammar.extensions is not None and target.suffix and target.suffix[1:].lower() not in grammar.extensions:
            return f"{target.suffix} files cannot be imported", "Rename it to .md or .txt, or remove the @"
        if hops > grammar.hops:
            return f"it is more than {grammar.hops} imports deep", "Import it from a file nearer the top"
        return None


def unreadable(path: Path, file: File) -> tuple[Finding, ...]:
    if not file.fault:
        return ()
    cause, remedy = file.fault, "Replace it with a readable text file within the limits"
    if file.text:  # which is counted as it arrives
        cause, remedy = f"{file.fault}, so its text arrives garbled", "Save it as UTF-8"
    span = line_span(file.text, file.fault_at)
    return (Finding("unreadable", path, span, "Unreadable for", cause, remedy, is_unknown=file.is_too_large),)


def _too_many_imports(path: Path, span: Span) -> Finding:
    cause = f"imports pass Tare's limit of {limits.IMPORTS:,} @ signs or {limits.IMPORTED_CHARS // limits.MIB} MiB here"
    return Finding("unreadable", path, span, "Not counted in full for", cause, "Import less", is_unknown=True)


def _interleaved(text: str, kept: list[Span], imports: list[tuple[Span, Piece | Source]]) -> tuple[Piece | Source, ...]:
    """The kept text, with each import in place of its `@path`. One in a stripped comment still arrives."""
    parts: list[Piece | Source] = []
    waiting = imports[::-1]
    for start, end in kept:
        while waiting and waiting[-1][0].start <= end:
            span, source = waiting.pop()
            parts += [Piece(text[start : span.start], start), source]
            start = max(start, min(span.end, end))
        parts.append(Piece(text[start:end], start))
    return (*parts, *(source for _, source in reversed(waiting)))
