"""What is most worth doing, by what it would have saved."""

import shlex
from collections.abc import Iterator, Sequence

from lsp_server.base.wording import plural, short_number
from lsp_server.bill.hand_overs import LONG_TOKENS
from lsp_server.bill.report import Advice
from lsp_server.bill.statement import Line, Statement

MOST = 5
_LEAST_DOLLARS = 0.005  # a month, for a change of habit
_ENOUGH_REQUESTS = 200  # in fewer, an agent may well not need one of its own tools, such as that for editing
_LISTING_IS_FULL = ("skill-not-listed", "skill-description-cut")


def advice_for(statements: Sequence[Statement], months: float, *, name_folders: bool) -> tuple[Advice, ...]:
    """`months` is the time that the statements cover. The savings overlap, so they are never added up."""
    found = list(_hand_overs(statements, months))
    for statement in statements:
        project = statement.set_up.project
        folder = f" {shlex.quote(str(project.folder))}" if project and name_folders else ""
        found += (*_switches(statement, months, folder), *_long_files(statement, months, folder))
    found.sort(key=lambda advice: (-(advice.monthly_saving or 0), -(advice.monthly_tokens or 0), advice.title))
    return tuple(found[:MOST])


def off_command(statement: Statement, row: str, folder: str = "") -> str | None:
    board, item = statement.set_up.board, statement.set_up.items.get(row)
    if not (board and item and str(item.id) == row and (command := board.command(item))):
        return None
    return command.replace(" --agent ", f"{folder} --agent ", 1)


def _switches(statement: Statement, months: float, folder: str) -> Iterator[Advice]:
    agent = statement.set_up.agent
    sources = list(statement.set_up.loadout.walk()) if statement.set_up.loadout else []
    # Where the listing of skills is full, the others take the room that one leaves.
    is_full = any(finding.code in _LISTING_IS_FULL for source in sources for finding in source.findings)
    for name, line in statement.never_used():
        item = statement.set_up.items[name]
        if item.scope == "builtin" and line.charge.requests < _ENOUGH_REQUESTS:
            continue
        if line.charge.tokens and (command := off_command(statement, name, folder)):
            # A plugin's size today leaves out what its hooks print, and a server's may not have been measured.
            share = _share_left(line) if name.startswith(("skill:", "agent:")) else 1
            reason = f"{agent.name} carried it in {plural(line.charge.requests, 'request')} and never called it."
            if item.id.kind == "plugin" and any(each.hook and each.plugin == item.plugin for each in sources):
                reason += " Its hooks would stop too."
            if command.endswith("--everywhere"):
                reason += " Its only switch is for all your projects."
            is_ceiling = is_full and item.id.kind in ("skill", "plugin")
            yield Advice(
                f"Switch off {name}", reason, command, *_saved(line, share / months), is_ceiling, name, agent.id
            )


def _long_files(statement: Statement, months: float, folder: str) -> Iterator[Advice]:
    project, loadout = statement.set_up.project, statement.set_up.loadout
    if project is None or loadout is None:
        return
    limit, own = project.settings.thresholds.file_tokens, {source.path for source in project.own_sources(loadout)}
    for name, line in statement.lines.items():
        if name.startswith("file:") and line.path in own and line.size and line.size > limit:
            excess = line.size - limit
            budget = project.own_tokens(project.shared_loadout(loadout.agent)) - excess
            yield Advice(
                f"Move sections of {name.removeprefix('file:')} to skills",
                f"It is {short_number(line.size)} tokens on every request. The saving is for {short_number(limit)}.",
                f"tare fix{folder} --fit --agent {loadout.agent.id} --budget {budget}",
                *_saved(line, _share_left(line) * excess / line.size / months),
                is_ceiling=True,
                path=line.path,
            )


def _hand_overs(statements: Sequence[Statement], months: float) -> Iterator[Advice]:
    accounts = [statement.account for statement in statements]
    busiest = max(statements, key=lambda statement: statement.account.own_requests, default=None)
    store = busiest and busiest.set_up.agent.sessions
    command = (
        f"tare resume --agent {busiest.set_up.agent.id}" if busiest and store and store.resume else "tare compact -c"
    )
    if (saving := sum(account.saved_when_long for account in accounts) / months) >= _LEAST_DOLLARS:
        reason = (
            f"Every request pays for all that came before. Past {short_number(LONG_TOKENS)} tokens of messages, "
            "go on from a compacted copy when you start the next task."
        )
        yield Advice("Compact long conversations sooner", reason, command, None, saving, is_ceiling=True)
    if (saving := sum(account.saved_after_breaks for account in accounts) / months) >= _LEAST_DOLLARS:
        breaks = sum(account.misses["idle"].requests for account in accounts if "idle" in account.misses)
        reason = f"The cache ran out {plural(breaks, 'time')}, and the whole conversation was paid for again."
        yield Advice("After a break, go on from a compacted copy", reason, command, None, saving, is_ceiling=True)


def _share_left(line: Line) -> float:
    """What has been cut since cannot be saved again."""
    if line.size is None or not line.charge.tokens:
        return 1
    return min(1, line.size * line.charge.requests / line.charge.tokens)


def _saved(line: Line, share: float) -> tuple[int, float | None]:
    charge = line.charge
    return round(charge.tokens * share), None if charge.unpriced_tokens else charge.cost * share
