"""The next request of a chat, and its usage report: both are made from the same parts, so they cannot disagree."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lsp_server.agents.agent import Loadout, McpSetup
from lsp_server.api.loadouts import whole_loadout
from lsp_server.base.errors import TareError
from lsp_server.chat import instructions
from lsp_server.chat.chat_history import ChatHistory, SentMessage
from lsp_server.chat.choices import ChatChoices
from lsp_server.chat.mcp import KnownServer, known_servers, mcp_tools
from lsp_server.chat.outside_files import OutsideFiles
from lsp_server.chat.preferences import read_preferences
from lsp_server.chat.tools.offered import ToolSet, offer_tools
from lsp_server.conversation.messages import Message
from lsp_server.conversation.parsing import parse_tools
from lsp_server.project.project import Project
from lsp_server.providers.client import APIS
from lsp_server.providers.endpoint import Endpoint, chat_settings, endpoint_from
from lsp_server.providers.exchange import Request, ToolSpec
from lsp_server.tokens.models import find_model
from lsp_server.usage.building import AUTOCOMPACT_BUFFER_TOKENS, COMPACT_BUFFER_TOKENS, build_report
from lsp_server.usage.message_costs import history_of
from lsp_server.usage.report import UsageReport

MOST_REPLY_TOKENS = 16_000


@dataclass(frozen=True, slots=True)
class ChatSetup:
    """The user's settings, as they stand for one chat."""

    endpoint: Endpoint | None
    fault: str  # why a configured endpoint cannot be used
    auto_compact: bool
    auto_memory: bool
    trusted: bool
    planning: bool
    connected_model: str  # the settings' own, which /config may have replaced

    def without_key(self, text: str) -> str:
        return self.endpoint.without_key(text) if self.endpoint else text


@dataclass(frozen=True, slots=True)
class Prompt:
    """With no model connected, `loadout` and `report` are the agent's own, and `request` is empty."""

    project: Project
    setup: ChatSetup
    loadout: Loadout
    agent_loadout: Loadout
    servers: list[KnownServer]
    tool_set: ToolSet
    request: Request
    binding: str  # under which the reply to `request` can be sent back in the provider's own form
    report: UsageReport
    counted_tokens: int  # Tare's own count; the report's total also holds what the provider counted beyond it
    awaiting_consent: tuple[Path, ...] = ()  # files from outside the project, which are left out until then


def read_setup(settings: Any, project: Project, choices: ChatChoices) -> ChatSetup:
    chat, endpoint, fault = chat_settings(None), None, ""
    try:
        chat, endpoint = chat_settings(settings.get("chat")), endpoint_from(settings.get("chat"))
    except TareError as error:
        fault = str(error)
    if endpoint:
        endpoint = replace(endpoint, model=choices.model_at(endpoint.host, endpoint.model))
        known = filter(None, [endpoint.window, choices.windows.get((endpoint.host, endpoint.model))])
        endpoint = replace(endpoint, window=min(known, default=None))
    saved = {"autoCompact": chat.auto_compact, "autoMemory": chat.auto_memory} | read_preferences(project.root)
    trusted = not settings.get("untrusted")
    connected = chat.model.strip()
    return ChatSetup(endpoint, fault, saved["autoCompact"], saved["autoMemory"], trusted, choices.planning, connected)


def build_prompt(project: Project, settings: Any, history: ChatHistory) -> Prompt:
    choices = history.choices
    setup = read_setup(settings, project, choices)
    agent, endpoint = project.agent(choices.agent), setup.endpoint
    if endpoint is None:
        own = instructions.switched(whole_loadout(project, agent, nested=True), choices)
        report = build_report(own, project, history=history_of(history.messages, own.model) if history.sent else None)
        return Prompt(project, setup, own, own, [], ToolSet(), Request("", (), (), 0), "", report, report.total)

    model = find_model(endpoint.model, window=endpoint.window, tokenizer=project.settings.tokenizer)

    def load(project: Project) -> Loadout:
        return project.loadout(agent, model=endpoint.model, window=model.window, read=dict.fromkeys(history.read))

    own = instructions.switched(load(project)._replace(model=model), choices)
    may_change = setup.trusted and not setup.planning
    usable = own if may_change else own._replace(mcp=McpSetup())
    loadout, awaiting_consent = instructions.chat_loadout(
        usable, project, OutsideFiles(project, load), choices.consents, remembering=setup.auto_memory
    )
    servers = list(known_servers(loadout))
    loadout = loadout._replace(mcp=McpSetup())  # their tools are counted as the chat offers them
    offer = offer_tools(
        loadout,
        mcp_tools(servers),
        choices,
        may_change=may_change,
        remembering=setup.auto_memory and may_change,
    )
    base = instructions.base_prompt(project.folder, planning=setup.planning, remembering="remember" in offer.tools)
    system, specs = base + instructions.sent_text(loadout), tuple(tool.spec for tool in offer.tools.values())
    messages, binding = _with_valid_natives(history.sent, endpoint, system, specs)

    definition = APIS[endpoint.api].definition
    deferred = (definition(tool.spec) | {"defer_loading": True} for tool in offer.deferred.values())
    tools = parse_tools([*map(definition, specs), *deferred])
    auto_buffer = min(AUTOCOMPACT_BUFFER_TOKENS, model.window // 5)
    buffer = auto_buffer if setup.auto_compact else min(COMPACT_BUFFER_TOKENS, model.window // 20)
    costs = history_of((Message("system", base), *messages), model)

    def measured(reported: int | None) -> UsageReport:
        return build_report(
            loadout,
            project,
            history=replace(costs, reported=reported),
            tools=tools,
            auto_compact=setup.auto_compact,
            buffer=buffer,
        )

    # A provider's figure only ever raises ours: Ollama, for one, reports a prompt after it has silently cut it.
    counted = measured(None)
    report = measured(counted.total + history.uncounted_tokens) if history.uncounted_tokens else counted
    room = max(auto_buffer // 4, (model.window - report.total) * 3 // 4)
    request = Request(system, messages, specs, max(1, min(MOST_REPLY_TOKENS, model.window // 4, room)))
    return Prompt(
        project, setup, loadout, own, servers, offer, request, binding, report, counted.total, awaiting_consent
    )


def _with_valid_natives(
    sent: list[SentMessage], endpoint: Endpoint, system: str, tools: tuple[ToolSpec, ...]
) -> tuple[tuple[Message, ...], str]:
    """Each message, in the provider's own form where that is still valid, and the binding of the next one.

    A binding is a digest of all that the provider ties reasoning to. So whatever changes any of that, be it a
    compaction, an undo, an edited instruction or a masked secret, leaves out just the reasoning that it spoils.
    """
    signed = (system, tools) if endpoint.binds_reasoning else ()
    digest = hashlib.sha256(ascii((endpoint.api, endpoint.host, endpoint.model, signed)).encode())
    messages = []
    for message, native, binding in sent:
        is_valid = binding == digest.hexdigest()[:16]
        messages.append(replace(message, raw=native) if is_valid else message)
        if signed:
            digest.update(ascii((message.role, message.text, message.calls, message.results, is_valid)).encode())
    return tuple(messages), digest.hexdigest()[:16]
