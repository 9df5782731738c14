"""By how much a project passes its budgets, and what agents cut off."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsp_server.agents.agent import Loadout
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import Source
from lsp_server.base.categories import CategoryId
from lsp_server.fixes.change import can_rearrange, loadouts_by_folder, lost_bytes
from lsp_server.project.project import Project


class Excess(NamedTuple):
    amount: int
    words: str
    sources: list[Source]  # the files in which less text would help, with their imports
    size: Callable[[str], int]  # of a text, in the unit of `amount`
    is_cut: bool


def excesses(project: Project) -> list[Excess]:
    """Budgets come first: meeting one often ends a cut as well."""
    return [*_over_budget(project), *(cut for view in loadouts_by_folder(project) for cut in _cuts(project, view))]


def _over_budget(project: Project) -> Iterator[Excess]:
    for agent_id, budget in project.settings.budget.items():
        loadout = project.shared_loadout(AGENTS[agent_id])
        if (over := project.own_tokens(loadout) - budget) > 0:
            own = {source.real for source in project.own_sources(loadout) if source.category == CategoryId.MEMORY_FILES}
            # What a scoped rule or a personal file imports can be the project's own.
            tops = (top for top in loadout.sources if not own.isdisjoint(source.real for source in top.walk()))
            sources = [source for top in tops for source in _outermost(top, lambda source: source.real in own)]  # noqa: B023
            words = f"{loadout.agent.name} is {over:,} tokens over its budget"
            yield Excess(over, words, sources, loadout.model.count, is_cut=False)


def _outermost(source: Source, is_wanted: Callable[[Source], bool]) -> list[Source]:
    if is_wanted(source):
        return [source]
    return [found for part in source.parts if isinstance(part, Source) for found in _outermost(part, is_wanted)]


def _cuts(project: Project, view: Loadout) -> Iterator[Excess]:
    """Files may share a cap. Then the room that each leaves is what the next one gets."""
    earlier: list[Source] = []
    lost_before = 0
    for top in view.sources:
        cut = [s for s in top.walk() if s.cut_at is not None and s.real and can_rearrange(project, s.real)]
        lost = sum(map(lost_bytes, cut))
        taken = _bytes(top.sent_text)
        # A character that does not fit whole, or a byte-order mark, takes up to three bytes unseen.
        if not (
            earlier and top.room_bytes is not None and 0 <= (earlier[-1].room_bytes or 0) - top.room_bytes - taken <= 6
        ):
            earlier, lost_before = [], 0
        if lost and top.category == CategoryId.MEMORY_FILES:
            words = f"{view.agent.name} loses {lost:,} bytes of {project.name(cut[0].real or view.folder)}"
            lost_before += lost
            yield Excess(lost_before, words, [top, *earlier], _bytes, is_cut=True)
        if top.room_bytes is not None:
            earlier.append(top)


def _bytes(text: str) -> int:
    return len(text.encode())
