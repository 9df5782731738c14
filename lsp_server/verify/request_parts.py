"""A recorded request as a witness. It is taken apart by the agent's own markup, not by what Tare expects in it."""

import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lsp_server.agents.agent import Loadout
from lsp_server.agents.launching.launcher import PROMPT, Launcher, Section
from lsp_server.conversation.messages import compact_json
from lsp_server.sessions.first_request import codex
from lsp_server.sessions.witness import Part, PartKind, Witness, sent_name, server_of, with_heading
from lsp_server.verify.recorder import RequestBody

_FLAGS = re.DOTALL | re.MULTILINE
_SHOWN: frozenset[PartKind] = frozenset(
    ("prompt", "tool", "tool-name", "instructions", "skill", "agent", "style", "hook", "mcp-instructions", "message")
)


def witness_of_request(request: RequestBody, launcher: Launcher, loadout: Loadout, time: float) -> Witness:
    parts: list[Part] = []
    for role, text in _texts(request):
        rest = _cut_sections(text, role, launcher, loadout, parts)
        if PROMPT in rest:
            parts.append(Part("message", text=PROMPT))
            rest = rest.replace(PROMPT, "", 1)
        if launcher.api == "responses" and role != "system":
            parts += codex.text_parts(role, rest)
        else:
            parts.append(Part("prompt", text=rest))
    if launcher.api == "responses":
        parts += codex.tool_parts(_tools(request))
    else:
        parts += [_tool_part(tool, launcher, loadout, parts) for tool in _tools(request)]
    return Witness(
        version="",
        model=request.get("model") or loadout.model.name or "",
        time=time,
        reported=None,
        parts=tuple(_own_listed_as_declared(part, loadout) for part in parts if part.text or part.wrapper),
        shows=_SHOWN - {"agent"} if launcher.api == "responses" else _SHOWN,
        default_agent=loadout.profile.default_agent,
    )


def _texts(request: RequestBody) -> Iterator[tuple[str, str]]:
    """With their roles. The first message of a request that has no system prompt apart is that prompt."""
    prompt = request.get("system") or request.get("instructions") or request.get("systemInstruction", {}).get("parts")
    messages = request.get("messages") or request.get("input") or request.get("contents") or []
    contents = [(message.get("role", ""), message.get("content") or message.get("parts")) for message in messages]
    contents = [(role.replace("system", "later system"), content) for role, content in contents if content]
    if not prompt and contents and contents[0][0] != "user":
        prompt = contents.pop(0)[1]
    for role, content in (("system", prompt or []), *contents):
        for block in [{"text": content}] if isinstance(content, str) else content:
            yield role, block.get("text", "")


def _tools(request: RequestBody) -> list[Any]:
    holders = [request, *request.get("input", ())]
    tools = (tool for holder in holders for tool in holder.get("tools") or ())
    return [
        each for tool in tools for each in tool.get("functionDeclarations", [tool]) if not each.get("defer_loading")
    ]


def _tool_part(tool: dict[str, Any], launcher: Launcher, loadout: Loadout, parts: list[Part]) -> Part:
    def without_sections(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_sections(item) for key, item in value.items()}
        return _cut_sections(value, "tool", launcher, loadout, parts) if isinstance(value, str) else value

    name = tool.get("function", tool).get("name", "")
    return Part("tool", name, compact_json(without_sections(tool)), server=_server_of(name, loadout))


def _server_of(tool_name: str, loadout: Loadout) -> str:
    servers = sorted((sent_name(server.name) for server in loadout.mcp.servers), key=len, reverse=True)
    prefix = loadout.mcp.tool_name.partition("{tool}")[0]
    return next((s for s in servers if tool_name.startswith(prefix.format(server=s))), server_of(tool_name))


def _cut_sections(text: str, role: str, launcher: Launcher, loadout: Loadout, parts: list[Part]) -> str:
    """Adds to `parts`, and gives what is left."""

    def cut(section: Section, region: re.Match[str]) -> str:
        if not section.entry:
            parts.append(_part(section, region))
            return ""
        entries = re.finditer(section.entry.replace("NAMES", _names(loadout)), region[0], _FLAGS)
        found = with_heading(section.kind, region[0], (_part(section, entry) for entry in entries))
        staying = [part for part in found if role == "tool" and (part.is_built_in or not part.name)]
        parts.extend(part for part in found if part not in staying)
        return "".join(part.wrapper + part.text for part in staying)

    for section in launcher.sections:
        if section.role == role or (not section.role and role != "tool"):
            text = re.sub(section.region, functools.partial(cut, section), text, flags=_FLAGS)
    return text


def _names(loadout: Loadout) -> str:
    names = {source.name for source in loadout.sources if source.state == "listed" and source.name}
    names |= {server.name for server in loadout.mcp.servers}
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _part(section: Section, match: re.Match[str]) -> Part:
    groups, whole = match.groupdict(), match[0]
    start, end = (place - match.start() for place in match.span("text"))
    if section.entry:  # `with_heading` finds an entry by its wrapper and text, in that order
        end = len(whole)
    name = groups.get("name") or groups.get("server") or section.name
    return Part(
        section.kind,
        name,
        whole[start:end],
        whole[:start] + whole[end:],
        server=sent_name(name) if "server" in groups else server_of(name),
        is_built_in=bool(re.search(section.built_in, whole, re.MULTILINE)),
        event=groups.get("event", ""),
    )


def _own_listed_as_declared(part: Part, loadout: Loadout) -> Part:
    """A declaration that has no source for the agent's own skills counts them in its prompt."""
    is_own = part.kind == "skill" and (part.is_built_in or not part.name)
    if is_own and not any(source.kind == "skill" and source.scope == "builtin" for source in loadout.sources):
        return replace(part, kind="prompt", name="", is_built_in=False)
    return part
