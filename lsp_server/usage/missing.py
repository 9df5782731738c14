"""What an agent will send that Tare cannot know without running something, and the step that measures it."""

from collections.abc import Iterable, Iterator

from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.launching.registry import LAUNCHERS
from lsp_server.base.categories import CategoryId
from lsp_server.base.wording import listed
from lsp_server.usage.fixed import FixedCost
from lsp_server.usage.report import Missing

_BUILT_IN = {CategoryId.SYSTEM_PROMPT: "its system prompt", CategoryId.SYSTEM_TOOLS: "its built-in tools"}
_MEND = "make it UTF-8 text within the limits"


def find_missing(loadout: Loadout | None, fixed: FixedCost) -> Iterator[Missing]:
    if loadout is None:
        return
    step = _step_to_see_a_request(loadout.agent)
    for category, what in _BUILT_IN.items():
        if category in fixed.unknown:
            yield Missing(category, what, step)
    for source in loadout.walk():
        if source.is_sent and source.size_unknown:
            what = f"the output of {source.name}" if source.hook else source.name
            yield Missing(source.category, what, step)
        for finding in source.findings:
            if finding.is_unknown:
                yield Missing(source.category, f"what Tare cannot read of {finding.path.name}", _MEND)
    for finding in loadout.unknown_settings():
        category = CategoryId.MCP_TOOLS if "mcp" in finding.path.name else CategoryId.SYSTEM_PROMPT
        name = f"{finding.path.parent.name}/{finding.path.name}"
        yield Missing(category, f"what {name} adds or switches off", _MEND)
    for server in fixed.unmeasured:
        yield Missing(CategoryId.MCP_TOOLS, f"the MCP server {server}", "run `tare mcp`")


def missing_in_words(missing: Iterable[Missing]) -> list[str]:
    """One clause for each step: "the MCP server tickets (to measure it, run `tare mcp`)"."""
    by_step: dict[str | None, list[str]] = {}
    for each in missing:
        by_step.setdefault(each.step, []).append(each.what)
    return [
        listed(things, most=4) + (f" (to measure that, {step})" if step else ", which Tare has no way to measure")
        for step, things in by_step.items()
    ]


def missing_notes(missing: Iterable[Missing]) -> list[str]:
    return [f"The total leaves out {words}." for words in missing_in_words(missing)]


def _step_to_see_a_request(agent: Agent) -> str | None:
    if agent.sessions and agent.sessions.saves_request:
        return f"send {agent.name} one message in this folder"
    if agent.id in LAUNCHERS:
        return f"run `tare verify --run --agent {agent.id}`"
    return None
