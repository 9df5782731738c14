"""Claude Code saves what it puts around the first message as attachments, with the very text under `rendered`."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsp_server.conversation.messages import compact_json
from lsp_server.sessions.billed import Billed
from lsp_server.sessions.first_request.head import HeadReader, time_of
from lsp_server.sessions.formats.claude_rows import (
    PREAMBLE,
    attached_text,
    is_subagents,
    text_of,
    without_reminder_tags,
)
from lsp_server.sessions.formats.session_format import Record, string
from lsp_server.sessions.witness import Part, PartKind, Witness, sent_name, server_of, with_heading

_SAVES_HOOKS_SINCE = (2, 1, 100)
_ROWS_AFTER_THE_REPLY = 50  # the tools are saved once the first reply is whole
# It lists its own skills last, and does not mark them. So these, and whichever stand between them, are its own.
_OWN_SKILLS = ("dataviz", "update-config", "keybindings-help", "fewer-permission-prompts", "security-review")
_PREVIEW = re.compile(r"<persisted-output>\n(?:.*?\n\nPreview[^\n]*\n|[^\n]*\n)(.*)\n\.\.\.\n</persisted-output>", re.S)
_SAVED_SIZE = re.compile(r"\((\d+(?:\.\d+)?)([KM])B\)")


class ClaudeHead(HeadReader):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[Record] = []  # the attachments and messages of the request
        self._reply: Record | None = None
        self._rows_since_reply = 0
        self._snapshot: Record = {}
        self._shape: Record = {}
        self._default_agent = ""
        self._has_system_turns = False
        self._time = 0.0

    def take(self, record: Record) -> None:
        kind = record.get("type")
        if self._reply:
            self._rows_since_reply += 1
            self.is_done = self._rows_since_reply > _ROWS_AFTER_THE_REPLY
        if is_subagents(record):
            return
        if kind == "attachment" and record["attachment"].get("type") == "prompt_snapshot":
            self._snapshot = record["attachment"]
            self._has_system_turns |= self._snapshot.get("systemTurns") is True
            self.is_done = bool(self._reply)
        elif self._reply:
            return
        elif kind == "assistant":
            if record["message"].get("model") != "<synthetic>" and not record.get("isApiErrorMessage"):
                self._time = self._time or time_of(record)
                self._reply, self.is_done = record, bool(self._shape)
        elif kind in ("attachment", "user"):
            self._time = self._time or time_of(record)
            self._rows.append(record)
        elif kind == "api-request-shape":
            self._shape = record["shape"]
        elif kind == "api-request-blob":
            self._has_system_turns |= record["message"].get("role") == "system"
        elif kind == "agent-setting":
            self._default_agent = string(record.get("agentSetting"))

    def witness(self, path: Path) -> Witness | None:
        is_bare = self._shape and not self._snapshot  # `--bare` loads nothing of the user's
        if self._reply is None or is_bare:
            return None
        message, version = self._reply["message"], string(self._reply.get("version"))
        attachments = [row["attachment"] for row in self._rows if row["type"] == "attachment"]
        is_replaced = bool(self._shape) and len(self._snapshot.get("systemPrompt", ())) < 2
        return Witness(
            version=version,
            model=string(self._reply.get("requestedModel") or message.get("model")),
            time=self._time,
            reported=Billed.of_context(message.get("usage")).total or None,
            parts=(*self._prompt(), *self._tools(), *self._attached()),
            shows=frozenset(self._shown(version, attachments)),
            path=path,
            folder=string(next(iter(self._rows), self._reply).get("cwd")),
            default_agent=self._default_agent,
            has_own_prompt=not is_replaced,
            is_fresh_start=not any(map(_follows_another_start, self._rows)),
            absent_servers=frozenset(sent_name(name) for each in attachments for name in _absent_servers(each)),
        )

    def _shown(self, version: str, attachments: list[Record]) -> Iterator[PartKind]:
        yield "message"
        if attachments or tuple(map(int, re.findall(r"\d{1,9}", version))) >= _SAVES_HOOKS_SINCE:
            yield "hook"
        if self._shape or self._snapshot:
            yield from ("prompt", "instructions", "skill", "agent", "style", "tool-name", "mcp-instructions")
        if self._shape or "tools" in self._snapshot:
            yield "tool"
        kinds = {attachment.get("type") for attachment in attachments}
        if "skill_listing" in kinds:
            yield "skill"
        if "deferred_tools_delta" in kinds:
            yield from ("tool-name", "mcp-instructions")

    def _prompt(self) -> Iterator[Part]:
        if self._shape:
            yield Part("prompt", "system prompt", text_of(self._shape["system"]))
        elif self._snapshot:
            blocks = self._snapshot.get("systemPrompt") or []
            blocks = [self._snapshot.get("cliPrefix"), *([blocks] if isinstance(blocks, str) else blocks)]
            yield Part("prompt", "system prompt", "\n\n".join(filter(None, map(string, blocks))))

    def _tools(self) -> Iterator[Part]:
        for saved in self._shape.get("tools") or self._snapshot.get("tools") or ():
            tool = saved["schema"] if "name" in saved.get("schema", ()) else saved
            if not tool.get("defer_loading"):
                name = string(tool.get("name"))
                yield Part("tool", name, compact_json(tool), server=server_of(name))

    def _attached(self) -> Iterator[Part]:
        unsent: list[tuple[Part, str]] = []  # hooks that printed JSON, with the context that they add in a later row
        for row in self._rows:
            if row["type"] == "user":
                yield Part("message", text=text_of(row["message"]["content"]))
                continue
            attachment, whole = row["attachment"], attached_text(row)
            if self._has_system_turns and row.get("renderedRole") == "system":
                whole = without_reminder_tags(whole) + "\n\n"
            if attachment.get("type") == "hook_additional_context":
                yield from _added_context(attachment, whole, unsent)
            elif "command" in attachment and "hookEvent" in attachment:
                hook = Part("hook", string(attachment["command"]), event=string(attachment["hookEvent"]))
                if whole:
                    text = string(attachment.get("content"))
                    hook = _printed(hook, text, string(attachment.get("stdout")))
                    yield replace(hook, wrapper=whole.replace(text, "", 1))
                else:
                    unsent.append((hook, context_in(attachment.get("stdout"))))
            elif whole:
                yield from attachment_parts(attachment, whole)
        yield from (hook for hook, _ in unsent)


def attachment_parts(attachment: Record, whole: str) -> list[Part]:
    match kind := string(attachment.get("type")):
        case "instructions":
            files = (Part("instructions", string(f["path"]), string(f["content"])) for f in attachment["files"])
            return with_heading("instructions", whole, files)
        case "skill_listing":
            return with_heading("skill", whole, _skills(string(attachment.get("content")), attachment.get("names")))
        case "agent_listing_delta":
            own = attachment.get("builtInTypes") or ()
            lines = zip(attachment.get("addedTypes") or (), attachment.get("addedLines") or (), strict=False)
            agents = (Part("agent", string(name), line, "\n", is_built_in=name in own) for name, line in lines)
            return with_heading("agent", whole, agents)
        case "deferred_tools_delta":
            names = map(string, attachment.get("addedNames") or ())
            tools = (Part("tool-name", name, name, "\n", server=server_of(name)) for name in names)
            listing, gap, on_servers = whole.partition("\n\nThe following MCP servers")
            notice = [Part("mcp-instructions", "servers not connected", wrapper=gap + on_servers)] if gap else []
            return [*with_heading("tool-name", listing, tools), *notice]
        case "mcp_instructions_delta":
            blocks = zip(attachment.get("addedNames") or (), attachment.get("addedBlocks") or (), strict=False)
            return with_heading("mcp-instructions", whole, (_server_block(name, block) for name, block in blocks))
        case "output_style_instructions":
            name, text = string(attachment["style"].get("name")), string(attachment["style"].get("prompt"))
            return [Part("style", name, text, whole.replace(text, "", 1))]
        case "output_style":
            return [Part("style", string(attachment.get("style")), wrapper=whole)]
    return [Part("prompt" if kind in PREAMBLE else "message", kind, whole)]


def _skills(listing: str, names: Any) -> Iterator[Part]:
    """A description may have lines that start as an entry does, so the saved names say where one starts."""
    name = "|".join(map(re.escape, names)) if names else r"\S+?"
    starts = list(re.finditer(rf"^- ({name})(?=: | \(|$)", listing, re.MULTILINE))
    ends = [start.start() for start in starts[1:]]
    known = [start.start() for start in starts if start[1] in _OWN_SKILLS] or [-1]
    for start, end in zip(starts, [*ends, len(listing)], strict=False):
        is_built_in = known[0] <= start.start() <= known[-1] and ":" not in start[1]
        yield Part("skill", start[1], listing[start.start() : end], is_built_in=is_built_in)


def _server_block(name: str, block: str) -> Part:
    text = block.removeprefix(f"## {name}\n")
    return Part("mcp-instructions", name, text, block.removesuffix(text), server=sent_name(name))


def _added_context(attachment: Record, whole: str, unsent: list[tuple[Part, str]]) -> Iterator[Part]:
    """One row holds what all the hooks of an event added. Of some events, no row says whose each text is."""
    event, content = string(attachment.get("hookEvent")), attachment.get("content")
    texts = [content] if isinstance(content, str) else list(map(string, content or ()))
    wrapper = with_heading("hook", whole, (Part("hook", text=text) for text in texts))[-1].wrapper
    for text in texts:
        kept = (_kept(text) or text).strip()
        printers = (each for each in unsent if each[0].event == event and each[1].strip().startswith(kept))
        if printer := next(printers, None):
            unsent.remove(printer)
        hook, output = printer or (Part("hook", event=event), "")
        yield replace(_printed(hook, text, output), wrapper=wrapper)
        wrapper = ""


def _printed(hook: Part, sent: str, output: str) -> Part:
    """Of a long output, the agent sends a preview and the path of the rest."""
    if (kept := _kept(sent)) is None:
        return replace(hook, text=sent, full_chars=len(sent))
    size = _SAVED_SIZE.search(sent)
    full = len(output) or (round(float(size[1]) * (2**10 if size[2] == "K" else 2**20)) if size else 0)
    return replace(hook, text=sent, full_chars=full, lost_chars=max(0, full - len(kept)))


def _kept(sent: str) -> str | None:
    preview = _PREVIEW.match(sent)
    return preview[1] if preview else None


def context_in(output: Any) -> str:
    with contextlib.suppress(ValueError, TypeError, LookupError):
        return string(json.loads(output)["hookSpecificOutput"]["additionalContext"])
    return ""


def _follows_another_start(row: Record) -> bool:
    if row["type"] == "user":
        return bool(row.get("isCompactSummary")) or "<command-name>/clear<" in string(row["message"]["content"])
    event, _, source = string(row["attachment"].get("hookName")).partition(":")
    return event == "SessionStart" and source not in ("", "startup")


def _absent_servers(attachment: Record) -> Iterator[str]:
    for key in ("pendingMcpServers", "needsAuthMcpServers", "failedMcpServers"):
        for server in attachment.get(key) or ():
            yield string(server.get("name") if isinstance(server, dict) else server)
