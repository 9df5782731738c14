"""Which tools a request offers, and those that act on the chat itself."""

import asyncio
import json
import re
from dataclasses import dataclass, field
from typing import Any

from lsp_server.agents.agent import Loadout
from lsp_server.base.errors import TareError
from lsp_server.base.secrets import masked_text, title_of
from lsp_server.base.wording import markdown_text, plural
from lsp_server.chat import memory
from lsp_server.chat.choices import ChatChoices, found_tool_record, planning_record
from lsp_server.chat.instructions import listed_sources
from lsp_server.chat.mcp import McpTool
from lsp_server.chat.tools.editing import EDIT
from lsp_server.chat.tools.reading import READ, SEARCH, SKILL
from lsp_server.chat.tools.shell import RUN
from lsp_server.chat.tools.tool import ChatTool, PreparedCall, ToolContext, ToolOutcome, clipped, ready, tool
from lsp_server.chat.transcript import Button
from lsp_server.conversation.messages import compact_json
from lsp_server.mcp_tools.secrets import shown

MOST_MCP_TOKENS = 5_000  # or a tenth of the window; larger sets are deferred
_MOST_MCP_TOOLS = 100  # OpenAI takes 128 tools
_FOUND_AT_ONCE = 5


@dataclass(frozen=True, slots=True)
class ToolSet:
    tools: dict[str, ChatTool] = field(default_factory=dict)
    deferred: dict[str, McpTool] = field(default_factory=dict)


def offer_tools(
    loadout: Loadout, mcp: dict[str, McpTool], choices: ChatChoices, *, may_change: bool, remembering: bool
) -> ToolSet:
    """A tool that is not offered cannot be called either."""
    tools = [READ, SEARCH]
    if listed_sources(loadout):
        tools.append(SKILL)
    if remembering:
        tools.append(REMEMBER)
    if may_change:
        tools += [EDIT, RUN]
    if choices.planning:
        tools.append(PROPOSE_PLAN)
    size = sum(
        loadout.model.count(compact_json([t.spec.name, t.spec.description, t.spec.schema])) for t in mcp.values()
    )
    large = size > min(MOST_MCP_TOKENS, loadout.model.window // 10) or len(mcp) > _MOST_MCP_TOOLS
    deferred = {name: each for name, each in mcp.items() if large and name not in choices.found_tools}
    if deferred:
        tools.append(_tool_search(mcp))
    tools += [_calling(each) for name, each in mcp.items() if name not in deferred]
    return ToolSet({each.spec.name: each for each in tools}, deferred)


@dataclass(frozen=True, slots=True)
class Remember:
    """Add `text` to a topic of the memory that later chats load. To correct an old note, quote it in `replaces`."""

    topic: str
    kind: memory.TopicKind
    description: str
    text: str
    replaces: str = ""


def _remember(context: ToolContext, call: Remember) -> PreparedCall:
    root = context.project.root
    memory.refuse_secrets(f"{call.topic}\n{call.description}\n{call.text}", context.secrets)
    path = memory.topic_path(root, call.topic)

    def save() -> ToolOutcome:
        memory.save(root, call.topic, call.kind, call.description, call.text, replaces=call.replaces)
        return ToolOutcome(f"Saved in {path.name}.")

    return PreparedCall(
        f"Remember in {path.stem}: {title_of(call.text, 120)}",
        lambda: asyncio.to_thread(save),
        detail=call.text,
        path=path,
        actions=(Button("Open", "open", str(path)), Button("Manage memory", "send", "/memory manage")),
        reply_text=f"> Saved to memory, in {markdown_text(path.name)}: {markdown_text(call.text)}",
    )


@dataclass(frozen=True, slots=True)
class ProposePlan:
    """Show the user your plan, in Markdown. If they accept it, you can edit files and run commands."""

    plan: str


def _propose_plan(_: ToolContext, call: ProposePlan) -> PreparedCall:
    accepted = ToolOutcome("The user accepted the plan. Carry it out.", records=(planning_record(on=False),))
    refusal = ("Keep planning", "The user did not accept the plan. Ask what should change.")
    return PreparedCall("Plan", ready(accepted), "Accept plan", text=call.plan, refusal=refusal, is_plan=True)


@dataclass(frozen=True, slots=True)
class ToolSearch:
    """Find more tools by keywords. They can be called from the next step on. The servers are:"""

    query: str


def _tool_search(mcp: dict[str, McpTool]) -> ChatTool:
    def prepare(_: ToolContext, call: ToolSearch) -> PreparedCall:
        words = re.findall(r"[^\W_]{2,}", call.query.lower())

        def score(name: str) -> int:
            in_name = [word for word in words if word in name.lower()]
            in_description = [word for word in words if word in mcp[name].spec.description.lower()]
            return 3 * len(in_name) + len(in_description)

        found = [name for name in sorted(mcp, key=score, reverse=True)[:_FOUND_AT_ONCE] if score(name)]
        text = f"You can now call: {', '.join(found)}" if found else f"No match among: {', '.join(mcp)}"[:2000]
        outcome = ToolOutcome(text, records=tuple(map(found_tool_record, found)))
        return PreparedCall(f"Search tools for {call.query}", ready(outcome))

    owners = [each.owner.server.name for each in mcp.values()]
    servers = ", ".join(f"{name} ({plural(owners.count(name), 'tool')})" for name in dict.fromkeys(owners))
    return tool("tool_search", ToolSearch, prepare, servers)


def _calling(target: McpTool) -> ChatTool:
    name, launch = target.owner.server.name, target.owner.launch

    def prepare(context: ToolContext, arguments: dict[str, Any]) -> PreparedCall:
        async def call() -> ToolOutcome:
            try:
                connection = await context.connections.get(launch, context.project.snapshot.env)
            except TareError as error:
                raise TareError(f"The server {name} failed: {error}") from None
            result = await connection.call(target.name, arguments)
            text = await asyncio.to_thread(masked_text, result.text)  # first, since half a secret is not recognised
            return ToolOutcome(clipped(text, context.most_chars), result.is_error)

        starts = "" if context.connections.is_open(launch) else f"\n\nThis first starts or contacts: {shown(launch)}"
        detail = json.dumps(arguments, indent=2, ensure_ascii=False) + starts
        return PreparedCall(f"Call {target.name} of {name}", call, "Allow", detail=detail)

    return ChatTool(target.spec, prepare)


REMEMBER, PROPOSE_PLAN = tool("remember", Remember, _remember), tool("propose_plan", ProposePlan, _propose_plan)
