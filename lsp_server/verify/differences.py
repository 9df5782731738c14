"""Tare's figure for each source, beside its size in a request."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent import Loadout
from lsp_server.agents.launching.launcher import GIT_STATUS
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.mcp_tools.pricing import price_servers
from lsp_server.project.project import Project
from lsp_server.project.witnessed.filling import with_witness
from lsp_server.project.witnessed.since import Since
from lsp_server.sessions.witness import Part, PartKind, Witness, sent_name
from lsp_server.verify.attributing import has_code, sent_files, unknown_additions
from lsp_server.verify.report import TOLERANCE, RowKind, SourceComparison, Verdict

_NOISE_TOKENS = 25  # of one source: agents' words around a text vary by this much
_BUILT_IN_NOISE_TOKENS = 100  # of their own words, which hold paths and the date


@dataclass(frozen=True)
class Comparing:
    """`loadout` has nothing from a witness in it, and the files in `witness` have been named."""

    project: Project
    loadout: Loadout
    witness: Witness

    def rows(self) -> list[SourceComparison]:
        listings = (*self._listing("skill", CategoryId.SKILLS), *self._listing("agent", CategoryId.CUSTOM_AGENTS))
        rows = (*self._built_ins(), *self._files(), *self._styles(), *listings, *self._hooks(), *self._servers())
        return [row for row in rows if row.predicted != 0 or row.sent]

    def _built_ins(self) -> Iterator[SourceComparison]:
        """A saved conversation may be of any version and mode, and Tare takes these figures from it."""
        witness, profile, model = self.witness, self.loadout.profile, self.loadout.model
        own = [source for source in self.loadout.sources if source.scope == "builtin" and source.kind != "style"]
        listed = [part for part in witness.of("skill", "agent") if self._is_built_in(part)]
        prompt = [*witness.of("prompt"), *(part for part in witness.of("tool-name") if not part.server), *listed]
        status = [part for part in prompt if part.name == GIT_STATUS]
        prompt = [part for part in prompt if part.name != GIT_STATUS]
        tools = [part for part in witness.of("tool") if not part.server and not _reads_resources(part)]
        figures: list[tuple[str, PartKind, int | None, int, list[Part]]] = [
            ("Built-in prompt and listings", "prompt", profile.system_prompt, self._predicted(own), prompt),
            ("Built-in tools", "tool", profile.system_tools, 0, tools),
        ]
        for name, kind, declared, more, parts in figures:
            is_predicted = declared is not None and not (
                has_code(self.loadout) or (witness.path and kind in witness.shows)
            )
            predicted = model.from_o200k(declared or 0) + more if is_predicted else None
            yield self._row(name, "built-in", predicted, self._sent(parts, kind))
        if status:
            yield self._row(GIT_STATUS, "built-in", None, self._sent(status))

    def _files(self) -> Iterator[SourceComparison]:
        sources: defaultdict[str, list[Source]] = defaultdict(list)
        for source in sent_files(self.loadout):
            sources[str(source.real)].append(source)
        parts = _by_name(self.witness.of("instructions"))
        model = self.loadout.model
        around = sum(source.wrapper(model) for each in sources.values() for source in each)
        if any(source.category == CategoryId.MEMORY_FILES for each in sources.values() for source in each):
            around += model.from_o200k(self.loadout.agent.memory_wrapper)
        for name in filter(None, sources | parts):
            predicted = sum(source.tokens(model) for source in sources[name])
            sent = self._count(part.text for part in parts[name])
            # In a memory index, some of the agent's words stand within the text: a mark on each line, and a notice.
            room = sum(source.wrapper(model) for source in sources[name] if source.kind == "memory")
            within = min(max(sent - predicted, 0), room)
            around -= within
            path = Path(name)
            yield self._row(self.project.name(path), "file", predicted + within, sent, path)
        if sent := self._count(part.text for part in parts[""]):
            yield self._row("Instructions of no known file", "file", self._unexpected(CategoryId.MEMORY_FILES), sent)
        sent = self._count(part.wrapper for part in self.witness.of("instructions"))
        yield self._row("The agent's words around files", "built-in", around, sent)

    def _styles(self) -> Iterator[SourceComparison]:
        styles = [source for source in self.loadout.sources if source.kind == "style" and source.is_sent]
        sent = self._sent(self.witness.of("style"), "style")
        name = self.witness.style or self.loadout.profile.style
        predicted = None if any(style.size_unknown for style in styles) else self._predicted(styles)
        yield self._row(f"Output style {name}", "style", predicted, sent, styles[0].real if styles else None)

    def _listing(self, kind: PartKind, category: CategoryId) -> Iterator[SourceComparison]:
        row_kind: RowKind = "skill" if kind == "skill" else "agent"
        entries = [s for s in self.loadout.sources if s.category == category and s.is_sent and s.scope != "builtin"]
        entries = [entry for entry in entries if not entry.size_unknown]
        parts = [part for part in self.witness.of(kind) if not self._is_built_in(part)]
        if kind not in self.witness.shows:  # at most, all of them as one text
            yield self._row(
                category.label, row_kind, self._predicted(entries), self._sent(parts, kind) if parts else None
            )
            return
        by_name = _by_name(parts)
        expected: defaultdict[str, list[Source]] = defaultdict(list)
        for entry in entries:
            expected[entry.title if entry.name not in by_name and entry.title in by_name else entry.name].append(entry)
        for name in expected | by_name:
            path = expected[name][0].real if expected[name] else None
            predicted = self._predicted(expected[name]) if expected[name] else self._unexpected(category)
            yield self._row(f"{kind}:{name}", row_kind, predicted, self._sent(by_name[name], kind), path)

    def _unexpected(self, category: CategoryId) -> int | None:
        """Tare's figure for a text that it does not know, which is open where the agent downloads some."""
        return None if any(source.category == category for source in unknown_additions(self.loadout)) else 0

    def _hooks(self) -> Iterator[SourceComparison]:
        filled = with_witness(self.project, self.loadout, self.witness)
        hooks = [source for source in filled.sources if source.hook and source.is_sent]
        known = [hook for hook in hooks if not hook.size_unknown]
        for hook in known:
            yield self._row(hook.name, "hook", None, self._predicted([hook]), hook.hook.path if hook.hook else None)
        rest = (self._sent(self.witness.of("hook")) or 0) - self._predicted(known)
        if rest > _NOISE_TOKENS:
            yield self._row("Output of other hooks", "hook", None if len(known) < len(hooks) else 0, rest)
        else:
            yield from (self._row(hook.name, "hook", None, None) for hook in hooks if hook.size_unknown)

    def _servers(self) -> Iterator[SourceComparison]:
        parts: defaultdict[str, list[Part]] = defaultdict(list)
        for part in self.witness.parts:
            if part.server or part.kind == "mcp-instructions" or _reads_resources(part):
                parts[_server_key(part.server)].append(part)
        shared = parts.pop("", [])  # the first server that is sent bears what all share, as in Tare's own figure
        for cost in price_servers(self.loadout):
            own, server = parts.pop(_server_key(cost.server.name), []), cost.server
            if own:
                own, shared = own + shared, []
            sent = self._sent(own) if own or not server.enabled else None  # it may have failed to start
            yield self._row(f"mcp:{server.name}", "mcp", cost.tokens, sent, server.path)
        for own in parts.values():
            yield self._row(f"mcp:{own[0].server}", "mcp", 0, self._sent(own))
        if shared:
            yield self._row("The agent's words on MCP servers", "mcp", None, self._sent(shared))

    def _row(
        self, name: str, kind: RowKind, predicted: int | None, sent: int | None, path: Path | None = None
    ) -> SourceComparison:
        verdict: Verdict = "differs"
        if sent is None:
            verdict = "unseen"
        elif predicted is None:
            verdict = "measured"
        elif _is_close(predicted, sent, kind):
            verdict = "agrees"
        elif self.witness.path and self._may_have_changed(kind, path):
            verdict = "changed"
        return SourceComparison(name, kind, path, predicted, sent, verdict)

    def _may_have_changed(self, kind: RowKind, path: Path | None) -> bool:
        since, loadout = self._since, self.loadout
        if since.changed_settings or (path and (not path.exists() or since.has_changed(path))):
            return True
        # One file can hide another, import it, or take its room under a cap.
        in_listing = kind in ("skill", "agent")
        related = [s.real for s in loadout.walk() if s.real and (s.kind in ("skill", "command", "agent")) == in_listing]
        if in_listing:  # an entry that was deleted leaves its time on its folder
            tops = (self.project.root, loadout.folder, self.project.snapshot.home)
            roots = [top / root for top in tops for root in loadout.agent.layout.skills]
            related += (root.with_name(name) for root in roots for name in (root.name, "agents", "commands"))
        return any(since.has_changed(each) for each in related if each.exists())

    @functools.cached_property
    def _since(self) -> Since:
        return Since(self.project, self.loadout, self.witness)

    def _is_built_in(self, part: Part) -> bool:
        """A listing's heading is, and an entry of the user's that has taken a built-in name is not."""
        return not part.name or (part.is_built_in and part.name not in self._users_names)

    @functools.cached_property
    def _users_names(self) -> set[str]:
        return {source.name for source in self.loadout.sources if source.path and source.is_sent}

    def _predicted(self, sources: Iterable[Source]) -> int:
        return sum(source.tokens(self.loadout.model) + source.wrapper(self.loadout.model) for source in sources)

    def _sent(self, parts: Iterable[Part], kind: PartKind | None = None) -> int | None:
        """None if there are no parts, and the witness would not show them."""
        texts = [part.wrapper + part.text for part in parts]
        return self._count(texts) if texts or kind is None or kind in self.witness.shows else None

    def _count(self, texts: Iterable[str]) -> int:
        return self.loadout.model.count("".join(texts))


def _is_close(predicted: int, sent: int, kind: RowKind) -> bool:
    if kind != "built-in" and (predicted == 0) != (sent == 0):  # however small, it is sent or it is not
        return False
    noise = _BUILT_IN_NOISE_TOKENS if kind == "built-in" else _NOISE_TOKENS
    return abs(predicted - sent) <= max(noise, TOLERANCE * sent)


def _by_name(parts: Iterable[Part]) -> defaultdict[str, list[Part]]:
    groups: defaultdict[str, list[Part]] = defaultdict(list)
    for part in parts:
        groups[part.name].append(part)
    return groups


def _server_key(name: str) -> str:
    return sent_name(name).replace("-", "_")


def _reads_resources(part: Part) -> bool:
    """Such tools come with the first MCP server."""
    return part.kind == "tool" and "mcpresource" in part.name.lower().replace("_", "")
