"""Claude Code's simple and safe modes, in which it loads nothing of the user's or the project's."""

from collections.abc import Callable, Iterable, Iterator

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.claude.settings import SIMPLE_MODE, read_settings
from lsp_server.agents.sources import Source

Part = Callable[[AgentContext], Iterable[Source]]


def unless_bare(part: Part) -> Part:
    """The safe mode keeps what is built in."""

    def sources(start: AgentContext) -> Iterator[Source]:
        mode = read_settings(start).bare_mode
        for source in part(start):
            is_left_out = mode and (source.scope != "builtin" or mode == SIMPLE_MODE)
            yield source.withheld("ignored", f"{mode} is set") if is_left_out else source

    return sources
