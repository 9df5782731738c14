"""/compare."""

import asyncio

from lsp_server.api.compare import ComparedSection, CompareParams
from lsp_server.api.compare import compare as compare_text
from lsp_server.api.overview import FixedCost, fixed_costs
from lsp_server.base.categories import CategoryId
from lsp_server.base.wording import at_least, short_number, tokens_label
from lsp_server.chat.cards import card_entry, send, update
from lsp_server.chat.chat import Chat
from lsp_server.chat.transcript import Card, CardSection, Row, TranscriptEntry


async def compare(chat: Chat, _: str) -> TranscriptEntry:
    project = (await chat.prompt()).project
    agents = await asyncio.to_thread(fixed_costs, project)
    reach = await asyncio.to_thread(compare_text, project, CompareParams())
    most = max(1, *(agent.total for agent in agents))

    def row(agent: FixedCost) -> Row:
        sizes = {
            "Built in": agent.built_in,
            CategoryId.MCP_TOOLS.label: agent.mcp_tools,
            CategoryId.CUSTOM_AGENTS.label: agent.custom_agents,
            CategoryId.MEMORY_FILES.label: agent.memory_files,
            CategoryId.SKILLS.label: agent.skills,
        }
        parts = (f"{name} {short_number(size) if size else 'unknown'}" for name, size in sizes.items() if size != 0)
        return Row(
            agent.name,
            " · ".join(filter(None, [agent.model, ", ".join(parts)])),
            at_least(tokens_label(agent.total), complete=agent.complete),
            share=agent.total / most,
            actions=(send("Details", f"/context {agent.agent}"),),
        )

    sections = [CardSection("Fixed cost: what each sends on every request", tuple(map(row, agents)))]
    if differences := tuple(_difference(each) for each in reach.sections if each.missed_by):
        sections.append(CardSection("Text that only some get", differences))
    if reach.edits:
        share = update("Show the change", "/fix --code not-shared")
        advice = Row("Give them the same text", "\n".join(reach.edits), actions=(share,))
        sections.append(CardSection("", (advice,), layout="lead"))
    return card_entry(Card("Agents side by side", tuple(sections), summary=reach.headline), view="/compare")


def _difference(section: ComparedSection) -> Row:
    causes = " ".join(f"Not to {each.agent_name}: {each.cause}." for each in section.missed_by)
    return Row(section.title, f"In {section.place}. {causes}", "", str(section.path), section.line, warning=True)
