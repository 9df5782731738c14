"""A loadout, with what a witness shows of it."""

from lsp_server.agents.agent import Loadout
from lsp_server.project.conversations import best_witness
from lsp_server.project.project import Project
from lsp_server.project.witnessed.built_ins import is_of_model, with_built_ins
from lsp_server.project.witnessed.hooks import with_hooks
from lsp_server.project.witnessed.servers import with_servers
from lsp_server.project.witnessed.since import Since
from lsp_server.sessions.witness import Witness


def with_latest(project: Project, loadout: Loadout, latest: Witness) -> Loadout:
    """Where the latest request was for another model, an earlier one may show what is built in for this one."""
    filled = with_witness(project, loadout, latest)
    if is_of_model(latest, loadout.model):
        return filled
    earlier = best_witness(project, loadout.agent, lambda witness: is_of_model(witness, loadout.model))
    return with_built_ins(Since(project, loadout, earlier), filled) if earlier else filled


def with_witness(project: Project, loadout: Loadout, witness: Witness) -> Loadout:
    """What the settings no longer have is not counted, and what they have gained or changed since stays unknown."""
    since = Since(project, loadout, witness)
    filled = loadout._replace(sources=with_hooks(since), mcp=with_servers(since))
    return with_built_ins(since, filled)
