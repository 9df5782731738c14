"""/sessions and /chats: the conversations that agents have saved, and Tare's own."""

import asyncio
from datetime import datetime
from pathlib import Path

from lsp_server.api.sessions import LATEST, SessionsParams, SessionSummary, list_sessions
from lsp_server.base.errors import TareError
from lsp_server.base.wording import markdown_list, tokens_label
from lsp_server.chat.cards import card_entry, code, notice, send, update
from lsp_server.chat.chat import Chat
from lsp_server.chat.commands.arguments import first_word
from lsp_server.chat.store import delete_chat, list_chats
from lsp_server.chat.transcript import Button, Card, CardSection, Row, TranscriptEntry


def session_name(typed: str) -> str:
    """A file, the start of an id, or nothing for the latest."""
    return typed.strip('"') or LATEST


def quoted(path: Path) -> str:
    return f'"{path}"' if len(str(path).split()) > 1 else str(path)


async def sessions(chat: Chat, _: str = "") -> TranscriptEntry:
    project = (await chat.prompt()).project
    found = await asyncio.to_thread(list_sessions, project, SessionsParams())
    notes = markdown_list(found.notes)
    if notes and not found.sessions:
        return notice(f"No conversation of this folder can be read.\n\n{notes}")
    if not found.sessions:
        return notice(f"No agent has saved a conversation of this folder. {code('/context FILE')} measures any other.")

    def row(session: SessionSummary) -> Row:
        name = f"--session {session.session_id}"
        actions = (
            send("Context", f"/context {name}"),
            send("Follow live", f"/context --follow {name}"),
            send("Hand-over note", f"/compact {name}"),
            send("Compact and resume in…", f"/resume {name}"),
        )
        about = filter(None, [session.agent_name, session.model, _when(session.updated)])
        size = tokens_label(session.tokens) if session.tokens else ""
        return Row(session.title or session.session_id, ", ".join(about), size, actions=actions)

    section = CardSection("", tuple(map(row, found.sessions)), "Older ones are left out." if found.more else "")
    return card_entry(Card("Saved conversations", (section,), footnotes=notes))


async def chats(chat: Chat, text: str) -> TranscriptEntry:
    verb, session_id = first_word(text)
    if verb not in ("", "delete"):
        raise TareError("Say /chats, or /chats delete ID.")
    if session_id == chat.id:
        raise TareError("This chat is open. Start another, and delete it from there.")
    if verb:
        delete_chat(session_id)
    rows = []
    for each in await asyncio.to_thread(list_chats, (await chat.prompt()).project.root):
        question = f"Delete the chat “{each.title}” for good?"
        delete = update("Delete", f"/chats delete {each.session_id}", confirm=question)
        actions = () if each.session_id == chat.id else (Button("Resume", "resume", each.session_id), delete)
        rows.append(Row(each.title, _when(each.updated), "" if actions else "open", actions=actions))
    summary = "" if rows else "This project has none yet."
    return card_entry(Card("Chats", (CardSection("", tuple(rows)),), summary=summary), view="/chats")


def _when(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M")
