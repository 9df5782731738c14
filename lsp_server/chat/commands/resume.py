"""/resume: a compacted copy of a saved conversation, to carry on with in Claude Code or Codex."""

import asyncio
from dataclasses import replace

from lsp_server.api.compact import CompactParams, hand_over_note
from lsp_server.api.resume import ResumeParams, resuming_agents
from lsp_server.api.resume import resume as save_copy
from lsp_server.base.wording import markdown_list
from lsp_server.chat.cards import card_entry, code, update
from lsp_server.chat.chat import Chat
from lsp_server.chat.commands.arguments import options
from lsp_server.chat.commands.saved import quoted, session_name
from lsp_server.chat.compacting import before_and_after
from lsp_server.chat.transcript import Button, Card, TranscriptEntry


async def resume(chat: Chat, text: str) -> TranscriptEntry:
    """Without `--to`, only a preview."""
    given, focus = options(text, flags=(), valued=("--session", "--to"))
    project, name = (await chat.prompt()).project, session_name(given.get("--session", ""))
    if "--to" not in given:
        note = await asyncio.to_thread(hand_over_note, project, CompactParams(session_id=name, focus=focus or None))
        assert note.path
        section = before_and_after(note.tokens_before, note.tokens_after, "")
        choices = (
            update(f"Resume in {agent.name}", f"/resume --session {quoted(note.path)} --to {agent.id} {focus}".strip())
            for agent in resuming_agents()
        )
        summary = "Nothing is saved yet. A new conversation would start from this note."
        body = note.markdown.partition("\n")[2].strip()
        card = Card("Compact and resume", (section,), body, summary=summary, footnotes=markdown_list(note.notices))
        return card_entry(card, *choices)
    params = ResumeParams(session_id=name, to=given["--to"], focus=focus or None)
    copy = await asyncio.to_thread(save_copy, project, params)
    command = " ".join(copy.command)
    section = before_and_after(copy.tokens_before, copy.tokens_after, "The original is unchanged.")
    card = Card(
        f"Saved a copy for {copy.agent_name}",
        (section,),
        summary=f"It carries on in {copy.folder}.",
        footnotes=markdown_list(copy.notices),
    )
    terminal = Button("Open in a terminal", "terminal", command, primary=True, folder=str(copy.folder))
    entry = card_entry(card, terminal, Button("Copy the command", "copy", command))
    return replace(entry, text=f"{entry.text}\n\nThere, run {code(command)}")  # for a client that draws no buttons
