"""What a conversation's first request held beyond its messages is its fixed cost, whether Tare can name it or not."""

from lsp_server.agents.agent import Loadout
from lsp_server.agents.sources import Source
from lsp_server.base.categories import FIXED_CATEGORIES
from lsp_server.base.wording import tokens_label
from lsp_server.conversation.cost import FRAME_TOKENS, total_cost
from lsp_server.project.witnessed.conversation import as_it_began
from lsp_server.sessions.first_request.reading import read_witness
from lsp_server.sessions.reading import Session
from lsp_server.sessions.sizes import size_of
from lsp_server.sessions.witness import Witness
from lsp_server.tokens.models import Model
from lsp_server.usage.fixed import fixed_cost


def with_opening(loadout: Loadout, saved: Session, *, folder_is_missing: bool) -> tuple[Loadout, list[str]]:
    """`loadout` as this conversation began, with notes for the report."""
    witness = read_witness(saved.first_file, saved.format.name)
    if witness:
        loadout = as_it_began(loadout, witness, folder_is_missing=folder_is_missing, has_hooks=saved.has_opening)
    size = _beyond_messages(saved, witness, loadout.model)
    if size is None:
        return loadout, []
    loadout = loadout._replace(sources=tuple(source for source in loadout.sources if not source.size_unknown))
    if size < _total(loadout) and saved.version != loadout.agent.version:
        loadout = _without_declared(loadout, witness)
    if (rest := loadout.model.to_o200k(size - _total(loadout))) <= 0:
        return loadout, []
    source = Source(None, None, "prompt", "builtin", "loaded", name="the rest of the first request", unseen_tokens=rest)
    note = (
        f"The first request held {tokens_label(source.size(loadout.model))} beyond its messages that no other source "
        "accounts for. That is fixed cost, and counts under System prompt."
    )
    profile = loadout.profile._replace(system_prompt=loadout.profile.system_prompt or 0)
    return loadout._replace(profile=profile, sources=(*loadout.sources, source)), [note]


def _beyond_messages(saved: Session, witness: Witness | None, model: Model) -> int | None:
    """None where the file lacks a count, or some of the messages that the count is of."""
    if not saved.starts_whole:
        return None
    if saved.has_opening:
        for place, entry in enumerate(saved.entries):
            if entry.reported:
                return entry.reported - total_cost(saved.messages(saved.entries[:place]), model)
    elif witness and witness.reported:
        frames = FRAME_TOKENS * len(list(witness.of("message")))
        return witness.reported - frames - model.from_o200k(size_of(witness.of("message", "hook"), model))
    return None


def _total(loadout: Loadout) -> int:
    rows = fixed_cost(loadout, loadout.model, 0, (), ()).rows
    return sum(rows.get(category) or 0 for category in FIXED_CATEGORIES)


def _without_declared(loadout: Loadout, witness: Witness | None) -> Loadout:
    """The figures of the version that Tare was checked against are too large to be those of this one."""
    shows, profile = witness.shows if witness else (), loadout.profile
    if "prompt" not in shows:
        profile = profile._replace(system_prompt=None)
    if "tool" not in shows:
        profile = profile._replace(system_tools=None, deferred_tools=None)
    sources = (source for source in loadout.sources if source.scope != "builtin" or source.seen_on)
    return loadout._replace(profile=profile, sources=tuple(sources))
