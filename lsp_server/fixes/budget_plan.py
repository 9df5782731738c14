"""One plan that moves reference material out until every agent gets all that remains, within its budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lsp_server.agents.sources import Source
from lsp_server.base import limits
from lsp_server.base.categories import CategoryId
from lsp_server.base.errors import TareError
from lsp_server.base.wording import listed, plural
from lsp_server.fixes.candidates import LEAST_BYTES, Candidate, Candidates, Steering
from lsp_server.fixes.change import Change, is_shared, loadouts_by_folder, priced
from lsp_server.fixes.departure import Departure, Move
from lsp_server.fixes.excess import Excess, excesses
from lsp_server.fixes.judging import Rank
from lsp_server.fixes.pins import full_title, heading_key
from lsp_server.fixes.placing import Placer
from lsp_server.fixes.rewriting import texts_after
from lsp_server.markdown.sections import sections
from lsp_server.markdown.spans import Edit
from lsp_server.project.project import Project
from lsp_server.tokens.counting import count_ahead

_POINTER_BYTES, _POINTER_TOKENS, _SKILL_HEADER_TOKENS = 130, 40, 50  # about what a move puts back
_WORTH_A_FILE_BYTES, _WORTH_DIVIDING_BYTES = 800, 2_000  # a smaller section moves only if that makes all fit
_STAYING = {"rules": "rules", "commands": "commands", "pinned": "pinned sections", "pointers": "links"}


@dataclass(frozen=True, slots=True)
class PlannedMove:
    path: Path
    heading: str  # of an import that becomes a pointer, the file's name
    to: Path
    tokens: int  # of the text that leaves, for the first agent
    reason: str
    leaves_rules: bool  # rules or commands stay under its heading


@dataclass(frozen=True, slots=True)
class BudgetPlan:
    moves: tuple[PlannedMove, ...]
    change: Change | None  # all moves as one
    causes: tuple[str, ...]  # what did not fit before
    unmet: tuple[str, ...]  # what still does not, and why
    notes: tuple[str, ...]  # about how agents find the moved text


def fit(project: Project, keep: Sequence[str] = (), move: Sequence[str] = ()) -> BudgetPlan:
    """The moves are chosen by their sizes. The project is loaded again only to check them, and to add what lacks."""
    steering = Steering(frozenset(map(heading_key, keep)), frozenset(map(heading_key, move)))
    _check_headings(project, keep, move)
    plan = _Planner(project, steering, worst=Rank.DOUBTFUL)
    change, left = plan.carry_out(move)
    if plan.has_doubtful_moves and not all(excess.is_cut for excess in left):  # they were in vain
        plan = _Planner(project, steering, worst=Rank.SCOPED)
        change, left = plan.carry_out(move)
    unmet: dict[str, list[str]] = {}  # by its cause
    for words, excess in {excess.words: excess for excess in left}.items():
        unmet.setdefault(plan.what_is_left(excess), []).append(words)
    return BudgetPlan(
        tuple(plan.account()),
        change,
        tuple(dict.fromkeys(excess.words for excess in plan.at_first)),
        tuple(f"{listed(words)}: {cause}" for cause, words in unmet.items()),
        tuple(_notes(change.after, list(plan.moves.values()))) if change else (),
    )


class _Planner:
    def __init__(self, project: Project, steering: Steering, *, worst: Rank) -> None:
        """`worst` is the last rank that may move for a budget."""
        self.project, self.at_first, self._worst = project, excesses(project), worst
        self.moves: dict[Candidate, Move] = {}
        self._taken: dict[Candidate, Path] = {}  # with where each goes; also twins and imports
        self._refused: set[Candidate] = set()
        self._placer = Placer(project)
        # A later round sees the edited files. Candidates are always those of the files as they are.
        views = loadouts_by_folder(project) if self.at_first or steering.move else []
        memory = (top for view in views for top in view.sources if top.category == CategoryId.MEMORY_FILES)
        tops = list(filter(_counts, memory))
        found = Candidates(project, (source for top in tops for source in top.walk()), steering)
        self._all = list(dict.fromkeys(each for top in tops for each in found.of(top)))
        self._alike: dict[tuple[Path | None, str], list[Candidate]] = {}
        self._files: dict[Path | None, list[Candidate]] = {}
        for candidate in self._all:
            self._files.setdefault(candidate.path, []).append(candidate)
            if candidate.section and candidate.verdict.rank is not Rank.STAYS:
                self._alike.setdefault(self._likeness(candidate), []).append(candidate)

    def carry_out(self, asked: Sequence[str]) -> tuple[Change | None, list[Excess]]:
        """With what still does not fit."""
        self._take_asked(asked)
        change = self._change()
        left = excesses(change.after) if change else self.at_first
        while self._take_for(left):
            change = self._change()
            left = excesses(change.after if change else self.project)
        return change, left

    @property
    def has_doubtful_moves(self) -> bool:
        return any(_rank(each) is Rank.DOUBTFUL for each in self._taken if not each.asked_as)

    def _take_asked(self, headings: Sequence[str]) -> None:
        for heading in headings:
            asked = [each for each in self._all if each.asked_as == heading_key(heading)]
            taken = [each for each in asked if each.verdict.rank is Rank.ASKED_FOR and self._take(each)]
            if not taken:
                cause = "it is empty, or its file or every place for it is one that Tare or git leaves alone"
                if any(each.verdict.reason == "pinned" for each in asked):
                    cause = "it is pinned"
                raise TareError(f"“{heading}” cannot move: {cause}.")

    def _take_for(self, left: list[Excess]) -> bool:
        """Whether anything more could be taken."""
        before = len(self._taken)
        for excess in left:
            if len(self._taken) >= limits.PLAN_STEPS:
                break
            own, amount = self._candidates(excess), excess.amount
            fresh = set(list(self._taken)[before:])
            amount -= sum(self._gain(each, excess) for each in own if each in fresh)
            allowed = (each for each in own if self._is_open(each) and (excess.is_cut or _rank(each) <= self._worst))
            gains = {each: self._gain(each, excess) for each in allowed} if amount > 0 else {}
            while chosen := _chosen(gains, amount):
                for each in chosen:
                    gain = gains.pop(each)
                    if len(self._taken) < limits.PLAN_STEPS and self._take(each):
                        amount -= gain
        return len(self._taken) > before

    def _change(self) -> Change | None:
        edits: dict[Path, list[Edit]] = {}
        names = {
            self.project.snapshot.real(leaving.origin): leaving.origin
            for move in self.moves.values()
            for leaving in (move.departure, *move.twins)
        }
        for each in self._taken:
            if each.edit:
                edits.setdefault(names.get(each.path, each.path), []).append(each.edit)
        what = f"Fit the budget: move {plural(len(self._taken), 'section')} out of every request"
        return priced(self.project, what, texts_after(self.project, list(self.moves.values()), edits))

    def account(self) -> Iterator[PlannedMove]:
        model = self.project.loadout(self.project.agents[0]).model
        scoped = {move.home for move in self.moves.values() if move.kind == "scoped"}
        count_ahead(each.leaving for each in self._taken)
        for each in (each for each in self._all if each in self._taken):
            tokens = model.count(each.leaving)
            reason, home = each.verdict.reason, self._taken[each]
            if each.folder and home in scoped:
                reason += f", about {self.project.name(each.folder)}/ alone"
            yield PlannedMove(each.path, each.heading, home, tokens, reason, each.remainder.has_rules)

    def what_is_left(self, excess: Excess) -> str:
        if len(self._taken) >= limits.PLAN_STEPS:
            return f"a plan has at most {limits.PLAN_STEPS} moves, so write this one and run it again"
        own = [each for each in self._candidates(excess) if each not in self._taken]
        staying = sorted((c for c in own if _kind_left(c)), key=lambda c: -len(c.leaving))
        if refused := [each for each in own if each in self._refused and each.verdict.rank is not Rank.SCOPED]:
            cause = (
                "git ignores every place for it"
                if self._departure(refused[0])
                else "its file is personal or hard-linked"
            )
            return f"“{refused[0].heading}” could move, but {cause}"
        if not staying:
            return "no section is left that is worth moving"
        kinds = list(dict.fromkeys(map(_kind_left, staying)))
        extent = "mostly" if any(each.verdict.rank < Rank.STAYS for each in own) else "only"
        largest = listed(list(dict.fromkeys(f"“{each.heading}”" for each in staying))[:3])
        return f"{extent} {listed(kinds)} are left, above all {largest}. Shorten them, or name one with --move"

    def _candidates(self, excess: Excess) -> list[Candidate]:
        sent = (s for top in excess.sources for s in top.walk() if _counts(s))
        return [each for path in dict.fromkeys(source.real for source in sent) for each in self._files.get(path, ())]

    def _is_open(self, candidate: Candidate) -> bool:
        is_new = candidate not in self._taken and candidate not in self._refused
        return is_new and candidate.verdict.rank is not Rank.STAYS and len(candidate.leaving.encode()) >= LEAST_BYTES

    def _gain(self, candidate: Candidate, excess: Excess) -> int:
        if excess.is_cut:
            back = _POINTER_BYTES
        elif candidate.link:
            back = _POINTER_TOKENS
        else:
            back = _POINTER_TOKENS + _SKILL_HEADER_TOKENS
        return excess.size(candidate.leaving) - excess.size("\n".join(candidate.remainder.orders)) - back

    def _likeness(self, candidate: Candidate) -> tuple[Path | None, str]:
        assert candidate.section
        part = self.project.snapshot.text(candidate.path)[slice(*candidate.section.span)].strip()
        return candidate.path.parent if "]" in part or "@" in part else None, part

    def _take(self, candidate: Candidate) -> bool:
        """With the same section in the folder's other files, so that copies stay alike and share one skill."""
        if candidate.link:
            self._taken[candidate] = candidate.link.target
        if candidate in self._taken:
            return True
        alike = (each for each in self._alike[self._likeness(candidate)] if each.path != candidate.path)
        twins = {each.path: each for each in alike if each not in self._taken}
        found = {each: self._departure(each) for each in (candidate, *twins.values())}
        first = found[candidate]
        group = {each: own for each, own in found.items() if first and own and own.scope == first.scope}
        readers = list(dict.fromkeys(agent for leaving in group.values() for agent in leaving.readers))
        if not first or not (move := self._placed(replace(first, readers=readers), candidate)):
            self._refused.add(candidate)
            return False
        self.moves[candidate] = move._replace(twins=tuple(group.values())[1:])
        self._taken.update(dict.fromkeys(group, move.home))
        return True

    def _departure(self, candidate: Candidate) -> Departure | None:
        assert candidate.section
        leaving = Departure.of(self.project, candidate.path, candidate.section)
        return replace(leaving, remainder=candidate.remainder) if leaving else None

    def _placed(self, leaving: Departure, candidate: Candidate) -> Move | None:
        move = None
        if folder := candidate.folder:
            if all(agent.layout.rule for agent in leaving.readers):
                move = self._placer.rule(leaving, [f"{self.project.name(folder)}/**"])
            elif not any(excess.is_cut for excess in self.at_first):  # a nested file counts against the same cap
                move = self._placer.nested(leaving, folder)
        return move if move or candidate.verdict.rank is Rank.SCOPED else self._placer.skill(leaving)


def _chosen(gains: dict[Candidate, int], amount: int) -> list[Candidate]:
    """Reference material goes first, and of that the largest, or the smallest that is enough. None goes needlessly."""
    ranks = {each: _rank(each) for each, gain in gains.items() if gain > 0}
    if sum(map(gains.__getitem__, ranks)) < amount:
        ranks = {each: rank for each, rank in ranks.items() if rank < Rank.DOUBTFUL}
    waiting, chosen = sorted(ranks, key=lambda each: (-ranks[each], gains[each])), []  # the best is last
    while waiting and amount > 0:
        best = waiting[-1]
        if gains[best] >= amount:
            best = next(each for each in waiting if ranks[each] == ranks[best] and gains[each] >= amount)
        chosen.append(best)
        waiting.pop()
        amount -= gains[best]
    for each in sorted(chosen, key=gains.__getitem__):
        if amount + gains[each] <= 0:
            chosen.remove(each)
            amount += gains[each]
    return chosen


def _kind_left(candidate: Candidate) -> str:
    """What the user is told that it is, if it stays on purpose."""
    return "rules" if candidate.verdict.rank is Rank.LAST_RESORT else _STAYING.get(candidate.verdict.reason, "")


def _counts(source: Source) -> bool:
    """Whether it is sent, or would be but for a cut."""
    return source.state != "ignored" or source.cut_at is not None


def _rank(candidate: Candidate) -> Rank:
    is_divided = candidate.remainder.has_rules
    worth = _WORTH_DIVIDING_BYTES if is_divided else _WORTH_A_FILE_BYTES
    if candidate.section and len(candidate.leaving.encode()) < worth:
        return max(candidate.verdict.rank, Rank.DOUBTFUL)
    return max(candidate.verdict.rank, Rank.DIVIDED) if is_divided else candidate.verdict.rank


def _check_headings(project: Project, keep: Sequence[str], move: Sequence[str]) -> None:
    known: set[str] = set()
    for view in loadouts_by_folder(project) if keep or move else ():
        for source in view.walk():
            text = project.snapshot.text(source.real) if source.real else ""
            known.update(heading_key(full_title(text, section)) for section in sections(text))
            known.update(heading_key(project.name(link.target)) for link in source.links)
    for heading in (*keep, *move):
        if heading_key(heading) not in known:
            raise TareError(f"No instruction file has the heading “{heading}”. Give its whole text, without the #.")


def _notes(after: Project, moves: Sequence[Move]) -> Iterator[str]:
    skills = [move for move in moves if move.kind == "skill"]
    if any(move.kind == "document" for move in moves):
        yield "Git would keep no skill where these agents look for one, so the text goes to plain documents."
    if signposts := {after.name(path.parent.parent) + "/" for move in skills for path in move.more}:
        yield f"The new skills in {listed(sorted(signposts))} only point to the text, for agents that look there."
    for agent in after.agents:
        own = [move for move in skills if agent in move.departure.readers]
        folders = {m.departure.scope if agent.starts_anywhere else after.root for m in own}
        loadouts = (after._replace(folder=folder).loadout(agent) for folder in folders)
        listing = {source.real for loadout in loadouts for source in loadout.sources if source.state == "listed"}
        if missing := [move for move in own if listing.isdisjoint((move.home, *move.more))]:
            folder = f"{agent.layout.skills[0]}/" if agent.layout.skills else ""
            cause = "it does not look where they are"
            if folder and not is_shared(after, missing[0].departure.scope / folder / "name/SKILL.md"):
                cause = f"git would not keep them in {folder}"
            unlisted = plural(len(missing), "new skill")
            yield f"{agent.name} will not list {unlisted}: {cause}. It finds the text by the pointer."
