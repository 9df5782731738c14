"""Reading what agents saved into one statement for each agent and project."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lsp_server.agents.agent import Agent
from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.base.errors import TareError
from lsp_server.base.wording import plural
from lsp_server.bill.attribution import Account, Books, enter
from lsp_server.bill.context import Charge
from lsp_server.bill.set_up import SetUp
from lsp_server.project.conversations import writer_of
from lsp_server.project.project import Project
from lsp_server.sessions.billing.reading import forget_old_ledgers, read_ledger
from lsp_server.sessions.finding import SessionFile, Unread
from lsp_server.sessions.requests import DIALOGUE, SYSTEM, UNEXPLAINED, Ledger
from lsp_server.sessions.storage import FormatName

Progress = Callable[[int, int], None]  # the bytes that have been read, of how many


@dataclass(slots=True)
class Line:
    charge: Charge = field(default_factory=Charge)
    uses: int | None = None
    assumed: bool = False
    size: int | None = None  # today, on every request
    path: Path | None = None


@dataclass(frozen=True, slots=True)
class Statement:
    set_up: SetUp
    account: Account
    lines: Mapping[str, Line]  # by the name of their row

    def never_used(self) -> Iterator[tuple[str, Line]]:
        """What the agent still has, and a conversation of its own carried."""
        for name, line in self.lines.items():
            if line.uses == 0 and line.charge.requests and name in self.set_up.items and not name.startswith("hook:"):
                yield name, line


def statements(
    project: Project,
    files: Mapping[Agent, Sequence[SessionFile]],
    books: Books,
    *,
    everywhere: bool = False,
    progress: Progress | None = None,
) -> list[Statement]:
    """With `everywhere`, each conversation is set beside the project that it was started in."""
    accounts: dict[tuple[Agent, str], tuple[SetUp, Account]] = {}
    for agent, file, ledger in _ledgers(project, files, books.unread, progress):
        key = (agent, ledger.folder if everywhere else "")
        if key not in accounts:
            here = _project_in(project, ledger.folder) if everywhere else project
            accounts[key] = SetUp(agent, here, project.snapshot.home, is_alone=not everywhere), Account()
        set_up, account = accounts[key]
        assumed = {} if file.is_subagent else set_up.assumed(ledger)
        enter(account, books, ledger, set_up.opening(ledger), assumed, file)
    forget_old_ledgers()
    return [Statement(*pair, _lines(*pair)) for pair in accounts.values() if pair[1].periods]


def _ledgers(
    project: Project, files: Mapping[Agent, Sequence[SessionFile]], unread: list[Unread], progress: Progress | None
) -> Iterator[tuple[Agent, SessionFile, Ledger]]:
    """Oldest first, so that a request is billed where it was made and not where it was copied to."""
    owners: dict[SessionFile, tuple[Agent, ...]] = {}  # two agents may save in one folder
    for agent, own in files.items():
        owners |= {file: (*owners.get(file, ()), agent) for file in reversed(own)}
    writers: dict[object, Agent | None] = {}
    done, total = 0, sum(file.size for file in owners)
    for file, agents in owners.items():
        stop_if_abandoned()
        store = agents[0].sessions
        assert store
        ledger = _ledger(file, store.format, unread)
        done += file.size
        if progress:
            progress(done, total)
        if ledger and ledger.requests:
            if (key := (agents, ledger.version)) not in writers:
                writers[key] = writer_of(project, file.path, store.format, ledger.version)
            if (writer := writers[key]) and writer in agents:
                yield writer, file, ledger


def _ledger(file: SessionFile, format_name: FormatName, unread: list[Unread]) -> Ledger | None:
    try:
        ledger = read_ledger(file, format_name)
    except TareError as error:
        unread.append(Unread(str(error)))
        return None
    if ledger.damaged_lines:
        unread.append(Unread(f"Skipped {plural(ledger.damaged_lines, 'damaged line')} of {file.path}."))
    elif ledger.ends_in_mid_line:
        unread.append(Unread(f"Skipped the end of {file.path}, which is damaged or still being written."))
    return ledger


def _project_in(project: Project, folder: str) -> Project | None:
    is_here = "\0" not in folder and Path(folder).is_absolute() and project.snapshot.is_folder(Path(folder))
    return project.at(Path(folder)) if is_here else None


def _lines(set_up: SetUp, account: Account) -> dict[str, Line]:
    lines: dict[str, Line] = {}
    for source, charge in account.charges.items():
        line = lines.setdefault(set_up.row_of(source), Line())
        requests = max(line.charge.requests, charge.requests)
        line.charge.add(charge)
        line.charge.requests = requests
        line.assumed |= source in account.assumed
    lines.setdefault(DIALOGUE, Line()).charge.cost += account.output_cost
    uses: Counter[str] = Counter()
    for use, count in account.uses.items():
        uses.update(dict.fromkeys(set_up.rows_using(use), count))
    for name, line in lines.items():
        if name not in (SYSTEM, DIALOGUE, UNEXPLAINED) and not name.startswith("file:"):
            line.uses = uses[name]
    for each in set_up.carried():
        if each.row in lines:
            line = lines[each.row]
            line.path = line.path or each.path
            if each.tokens is not None:
                line.size = (line.size or 0) + each.tokens
    return lines
