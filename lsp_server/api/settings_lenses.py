"""What does each plugin, server and hook in a settings file cost, and what switches it?"""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from lsp_server.agents.agent import Loadout
from lsp_server.agents.mechanisms.shapes import key_offset
from lsp_server.agents.sources import Source
from lsp_server.agents.switching.switch import Item
from lsp_server.agents.switching.switchboard import Switchboard, item_id
from lsp_server.api.lenses import Lens
from lsp_server.api.loadouts import whole_loadout
from lsp_server.api.recent_bills import RECENT_BILLS
from lsp_server.base import limits
from lsp_server.base.items import ItemId
from lsp_server.base.wording import at_least, tokens_label
from lsp_server.bill.wording import recent_use
from lsp_server.mcp_tools.pricing import price_servers
from lsp_server.project.project import Project
from lsp_server.usage.building import build_report
from lsp_server.usage.report import UsageReport
from lsp_server.workspace.config import dig, read_config
from lsp_server.workspace.config_edits import holds_in


def settings_lenses(project: Project, path: Path) -> list[Lens]:
    agents = (agent for agent in project.agents if path in project.loadout(agent).settings_files())
    return [lens for agent in agents for lens in _lenses(project, whole_loadout(project, agent), path)]


def _lenses(project: Project, loadout: Loadout, path: Path) -> Iterator[Lens]:
    board, agent = Switchboard(project.snapshot, loadout), loadout.agent
    for offset, name, summary in _entries(project, board, path):
        item = board.items[name]
        server = name.name if name.kind == "mcp" else None
        yield Lens(offset, _label(project, loadout, item, summary), agent.id, server, is_in_settings=True)
        switched = item if board.reaches(item) else board.plugin_of(item)
        if switched and board.reaches(switched):
            title = "Switch off" if switched.is_on else "Switch on"
            if switched is not item:
                title += " its plugin"
            yield Lens(offset, title, agent.id, is_in_settings=True, switches=(switched.id, not switched.is_on))


def _label(project: Project, loadout: Loadout, item: Item, summary: str) -> str:
    """All that a lens says of one item."""
    label, bill = f"{loadout.agent.name}: {summary}", RECENT_BILLS.of(project, loadout.agent)
    rows = {row.name: row for row in bill.rows} if bill else {}
    if row := rows.get(str(item.id)):
        return f"{label} · {recent_use(row)}"
    if row := rows.get(f"plugin:{item.plugin}"):
        return f"{label} · its plugin: {recent_use(row)}"
    return label


def _entries(project: Project, board: Switchboard, path: Path) -> Iterator[tuple[int, ItemId, str]]:
    """What the file declares, then what it switches: each with its place and its cost."""
    loadout, declared = board.loadout, set()
    for cost in price_servers(loadout):
        if cost.server.path == path:
            declared.add(name := ItemId("mcp", cost.server.name))
            yield cost.server.offset, name, cost.summary
    report = functools.cache(lambda: build_report(loadout, project))
    for source in loadout.sources:
        if source.hook and source.hook.path == path and (hook := item_id(source)):
            yield source.hook.offset, hook, _hook_summary(loadout, source, report)
    for item in board.items.values():
        is_shown = item.id not in declared and (item.id.kind == "plugin" or not item.is_on)
        if is_shown and (offset := _switch_offset(board, item, path)) is not None:
            yield offset, item.id, _plugin_summary(loadout, item) if item.is_on else "switched off"


def _switch_offset(board: Switchboard, item: Item, path: Path) -> int | None:
    data, text = read_config(board.snapshot, path).data, board.snapshot.file(path, limits.SETTINGS_BYTES).text
    for edit in (switch.off for switch in board.switches(item) if switch.off.path == path):
        if edit.action == "add" and holds_in(data, edit):
            at = key_offset(text, edit.keys)
            return max(text.find(item.id.name, at), at)
        if holds_in(data, edit) or (item.key in edit.keys and dig(data, *edit.keys[:2]) is not None):
            return key_offset(text, edit.keys[:2] if item.key else edit.keys)
    return None


def _plugin_summary(loadout: Loadout, plugin: Item) -> str:
    sources = [source for source in loadout.walk() if source.plugin == plugin.plugin and source.is_sent]
    servers = [cost.tokens for cost in price_servers(loadout) if cost.server.plugin == plugin.plugin]
    tokens = sum(source.tokens(loadout.model) + source.wrapper(loadout.model) for source in sources)
    tokens += sum(filter(None, servers))
    complete = None not in servers and not any(source.size_unknown for source in sources)
    if not tokens:
        return "nothing of it is sent" if complete else "not measured"
    return f"{at_least(tokens_label(tokens), complete=complete)} on every request"


def _hook_summary(loadout: Loadout, hook: Source, whole_report: Callable[[], UsageReport]) -> str:
    if not hook.is_sent:
        return f"not sent: {hook.reason}"
    if not hook.size_unknown:
        return f"{tokens_label(hook.tokens(loadout.model))} on every request · seen on {hook.seen_on}"
    report = whole_report()
    total = at_least(tokens_label(report.total), complete=False)
    step = next((each.step for each in report.missing if each.category_id == hook.category), None)
    return " · ".join(filter(None, ["output not yet seen", f"{total} in all", step and f"to measure it, {step}"]))
