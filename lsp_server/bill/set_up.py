"""What an agent has in a project today. It gives a saved source its row, and a size where the file has none."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.sources import Source
from lsp_server.agents.switching.switch import Item
from lsp_server.agents.switching.switchboard import Switchboard, item_id
from lsp_server.base.categories import CategoryId
from lsp_server.base.wording import short_path
from lsp_server.bill.context import shared_out
from lsp_server.mcp_tools.pricing import price_servers
from lsp_server.project.project import Project
from lsp_server.sessions.requests import Ledger, hook_source, safe_name
from lsp_server.sessions.witness import PartKind, sent_name, server_of
from lsp_server.tokens.models import find_model


class Carried(NamedTuple):
    source: str  # as a saved conversation names it
    row: str
    kind: PartKind  # a file that shows this kind would have named it
    tokens: int | None  # on every request
    path: Path | None


class SetUp:
    def __init__(self, agent: Agent, project: Project | None, home: Path, *, is_alone: bool) -> None:
        """`project` is None for a folder that is gone. Where it is not alone, a file is named by its whole path."""
        self.agent, self.project, self._home, self._is_alone = agent, project, home, is_alone
        self.loadout = project.loadout(agent) if project else None
        self.board = Switchboard(project.snapshot, self.loadout) if project and self.loadout else None
        self._by_tokenizer: dict[str, list[Carried]] = {}
        self._rows: dict[str, str] = {}

    @functools.cached_property
    def items(self) -> dict[str, Item]:
        """Those that are on, by the name of their row."""
        return (
            {safe_name(str(name)): item for name, item in self.board.items.items() if item.is_on} if self.board else {}
        )

    @functools.cached_property
    def switched_off(self) -> set[str]:
        board = self.board
        return (
            {str(name) for name, item in board.items.items() if not item.is_on and board.reaches(item)}
            if board
            else set()
        )

    def carried(self, model_name: str = "") -> list[Carried]:
        if self.loadout is None:
            return []
        model = find_model(model_name, window=self.loadout.model.window) if model_name else self.loadout.model
        if model.tokenizer not in self._by_tokenizer:
            self._by_tokenizer[model.tokenizer] = list(self._carried(self.loadout._replace(model=model)))
        return self._by_tokenizer[model.tokenizer]

    def assumed(self, ledger: Ledger) -> dict[str, int | None]:
        """What the conversation is taken to have carried, of the kinds that its file does not record."""
        sizes: dict[str, int | None] = {}
        for each in self.carried(ledger.requests[0].model):
            if each.kind not in ledger.shows and each.source not in ledger.opening:
                sizes[each.source] = None if each.tokens is None else each.tokens + (sizes.get(each.source) or 0)
        return sizes

    def opening(self, ledger: Ledger) -> dict[str, int]:
        """Codex sends all instruction files as one text, and all custom agents as another. Today's sizes part them."""
        sizes = {source: tokens for source, tokens in ledger.opening.items() if source != "agent:custom agents"}
        carried = self.carried() if "file:AGENTS.md" in sizes else ()
        files = {each.source: each.tokens for each in carried if each.kind == "instructions" and each.tokens}
        if files:
            return shared_out(sizes.pop("file:AGENTS.md"), files) | sizes
        return sizes

    def row_of(self, source: str) -> str:
        if source not in self._rows:
            self._rows[source] = self._row_of(source)
        return self._rows[source]

    def rows_using(self, use: str) -> set[str]:
        """The rows that a call counts for."""
        kind, _, name = use.partition(":")
        if kind == "hook":  # that its hook ran is no sign that a plugin was wanted
            return {row for row in [self.row_of(use)] if row.startswith("hook:")}
        served = {row for pattern, row in self._servers if kind in ("tool", "skill") and pattern.match(name)}
        if kind != "tool":
            return served or {self.row_of(use)}
        own = self.row_of(f"mcp:{server_of(name)}") if server_of(name) else use
        as_agent = self._known.get(f"agent:{name}")  # some agents offer each custom agent as a tool
        return {f"results:{name}", *(served or [as_agent or own])}

    def _row_of(self, source: str) -> str:
        kind, _, name = source.partition(":")
        if kind == "hook":
            return self._hook_row(source)
        if source in self._known:
            return self._known[source]
        if kind == "file":
            return self._file_row(Path(name))
        if kind in ("skill", "agent") and ":" in name:
            return self._plugin_row(name.partition(":")[0])
        if kind == "mcp" and name.startswith("plugin_"):
            return self._plugin_row(name.split("_")[1])
        return source

    @functools.cached_property
    def _known(self) -> dict[str, str]:
        known = {each.source: each.row for each in self.carried()}
        for each in self.carried():
            kind = each.source.partition(":")[0]
            if kind in ("skill", "agent"):  # a call may leave out its plugin, or name its folder
                known.setdefault(f"{kind}:{each.source.rpartition(':')[2]}", each.row)
            if kind == "skill" and each.path and each.path.name == "SKILL.md":
                known.setdefault(f"skill:{each.path.parent.name}", each.row)
        return known

    @functools.cached_property
    def _servers(self) -> list[tuple[re.Pattern[str], str]]:
        """Agents spell a server's name differently in its tools' names."""
        servers = []
        for each in self.carried():
            if each.source.startswith("mcp:"):
                spelt = "[^A-Za-z0-9]+".join(re.findall("[A-Za-z0-9]+", each.source.removeprefix("mcp:")))
                servers.append((re.compile(rf"mcp__{spelt}(?:__|$)|(?:mcp_)?{spelt}[_:-]"), each.row))
        return servers

    def _carried(self, loadout: Loadout) -> Iterator[Carried]:
        for cost in price_servers(loadout):
            server = cost.server
            if cost.tokens != 0:
                is_listed = loadout.mcp.sends == "names" and server.entry.get("alwaysLoad") is not True
                row = self._plugin_row(server.plugin) if server.plugin else safe_name(f"mcp:{server.name}")
                source = f"mcp:{safe_name(sent_name(server.name))}"
                yield Carried(source, row, "tool-name" if is_listed else "tool", cost.tokens, server.path)
        for each in loadout.walk():
            if not each.is_sent:
                continue
            tokens, item = each.tokens(loadout.model) + each.wrapper(loadout.model), item_id(each)
            row = self._row(each)
            if each.hook:
                yield Carried(_hook_source(each), row, "hook", None, each.hook.path)
            elif item and each.path:
                kind: PartKind = "agent" if item.kind == "agent" else "skill"
                yield Carried(f"{kind}:{safe_name(item.name)}", row, kind, tokens, each.path)
            elif each.path and each.category == CategoryId.MEMORY_FILES:
                row = row if each.plugin else self._file_row(each.path)
                yield Carried(f"file:{safe_name(str(each.path))}", row, "instructions", tokens, each.path)

    def _hook_row(self, source: str) -> str:
        """After `#` comes the digest of its command, or its place as in `0/2`, or nothing."""
        event, _, which = source.partition("#")
        place, is_placed, count = which.partition("/")
        start = f"{event}#" if is_placed else source
        rows = [each.row for each in self.carried() if each.source.startswith(start)]
        if not rows and self.loadout:  # one that is off today, or waits to be trusted, may have run then
            rows = [self._row(each) for each in self.loadout.sources if _hook_source(each).startswith(start)]
        if is_placed and count == str(len(rows)):
            return rows[int(place)]
        return rows[0] if len(set(rows)) == 1 else event

    def _row(self, source: Source) -> str:
        return self._plugin_row(source.plugin) if source.plugin else safe_name(str(item_id(source)))

    def _plugin_row(self, plugin: str) -> str:
        rows = (row for row, item in self.items.items() if item.id.kind == "plugin" and item.plugin == plugin)
        return next(rows, safe_name(f"plugin:{plugin}"))

    def _file_row(self, path: Path) -> str:
        folder = self.project.root if self.project and self._is_alone else None
        return f"file:{safe_name(short_path(path, folder, self._home))}"


def _hook_source(source: Source) -> str:
    return hook_source(source.hook.event, source.hook.label or source.hook.command) if source.hook else ""
