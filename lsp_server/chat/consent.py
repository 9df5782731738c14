"""What a chat asks once before it sends: files from outside the project, and MCP servers that it does not know yet."""

from collections.abc import Iterable
from dataclasses import replace

from lsp_server.api.mcp import McpParams, measure_servers
from lsp_server.base.items import ItemId
from lsp_server.base.wording import plural
from lsp_server.chat import cards
from lsp_server.chat.chat import Chat
from lsp_server.chat.choices import consent_record, switch_record
from lsp_server.chat.prompt import Prompt
from lsp_server.chat.transcript import TranscriptEntry


async def consented_prompt(chat: Chat) -> Prompt:
    """Asks until nothing is open: a file that is let in may import another."""
    while True:
        prompt = await chat.prompt()
        if undecided := [path for path in prompt.awaiting_consent if path not in chat.history.choices.consents]:
            title = f"Send the model text from {plural(len(undecided), 'file')} outside the project"
            entry = chat.show(_question(title, list(map(str, undecided))))
            agreed = await chat.questions.approve(entry, "Send", "Leave out")
            records = (consent_record(path, agreed=agreed) for path in undecided)
            chat.show(replace(entry, status="done" if agreed else "refused"), *records)
        elif unknown := _unmeasured_servers(prompt):
            await measure_with_approval(chat, prompt, unknown)
            unusable = _unmeasured_servers(await chat.prompt())
            chat.record(*(switch_record(ItemId("mcp", name), on=False) for name in unusable))
        else:
            return prompt


async def measure_with_approval(chat: Chat, prompt: Prompt, names: Iterable[str]) -> None:
    approved: TranscriptEntry | None = None

    async def agrees(launches: list[str]) -> bool:
        nonlocal approved
        entry = chat.show(_question(f"Start {plural(len(launches), 'MCP server')} to list the tools", launches))
        if await chat.questions.approve(entry, "Start", "Not in this chat"):
            approved = chat.show(entry)
        else:
            chat.show(replace(entry, status="refused"))
        return approved is not None

    params = McpParams(agent=prompt.loadout.agent.id, servers=tuple(names))
    report = await measure_servers(prompt.project, params, agrees=agrees, on_progress=lambda *_: None)
    if approved:
        causes = "".join(f"\n{server.name}: {server.failure}" for server in report.servers if server.failure)
        chat.show(replace(approved, status="failed" if causes else "done", detail=approved.detail + causes))


def _unmeasured_servers(prompt: Prompt) -> list[str]:
    return [each.server.name for each in prompt.servers if not each.definitions]


def _question(title: str, lines: list[str]) -> TranscriptEntry:
    return TranscriptEntry(cards.new_id(), "tool", status="running", title=title, detail="\n".join(lines))
