"""Qoder's switches."""

from collections.abc import Iterator

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.qoder import settings_files
from lsp_server.agents.sources import Roots
from lsp_server.agents.switching.switch import Item, Switch, Switches, disabled_in_entry, valued


def _switches(start: AgentContext, item: Item) -> Iterator[Switch]:
    user, project, local = settings_files(start)
    files: Roots = [(user, "user"), (project, "project"), (local, "local")]
    if item.id.kind == "skill":
        yield from valued(files, "skillOverrides", item.id.name, off="off", on="on")
    yield from disabled_in_entry(start, item)


SWITCHES = Switches(_switches)
