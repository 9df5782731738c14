"""/fix: the changes of `tare fix`, shown as a diff and written once they are approved."""

import asyncio
from dataclasses import replace

from lsp_server.api import fix as api
from lsp_server.base.errors import TareError
from lsp_server.base.wording import markdown_text, plural
from lsp_server.chat import cards
from lsp_server.chat.chat import Chat
from lsp_server.chat.commands.arguments import one_each, repeated_options
from lsp_server.chat.transcript import TranscriptEntry
from lsp_server.chat.unsaved import refuse_unsaved


async def fix(chat: Chat, text: str) -> TranscriptEntry:
    found, rest = repeated_options(text, flags=("--fit",), valued=("--agent", "--budget", "--code", "--move", "--keep"))
    codes, move, keep = (tuple(found.pop(option, ())) for option in ("--code", "--move", "--keep"))
    given = one_each(found)
    budget = given.get("--budget", "0")
    if rest or not budget.isdecimal():
        raise TareError(
            '/fix takes --fit, --budget TOKENS, --code CODE, --move "HEADING", --keep "HEADING" and --agent A.'
        )
    params = api.FixParams(
        given.get("--agent"), fit="--fit" in given, budget=int(budget) or None, codes=codes, keep=keep, move=move
    )
    prompt = await chat.prompt()
    shown = await asyncio.to_thread(api.fix, prompt.project, params)
    left = [*shown.unmet, *shown.unfixed, *shown.skipped]
    if not shown.files:
        said = filter(None, ["There is nothing to change.", shown.why_nothing, *left])
        return cards.notice(markdown_text(cards.for_a_chat(" ".join(said))))
    if not prompt.setup.trusted:
        raise TareError("Files are not changed in a workspace that you have not trusted.")
    moves = (f"Move “{move.heading}” to {prompt.project.name(move.to)}" for move in shown.moves)
    words = "\n".join(f"- {markdown_text(cards.for_a_chat(line))}" for line in (*moves, *shown.titles, *left))
    diff = "".join(line.rstrip("\r\n") + "\n" for line in shown.diff)
    title = f"Change {plural(len(shown.files), 'file')}"
    entry = chat.show(TranscriptEntry(cards.new_id(), "tool", words, "running", title, diff=diff))
    if not await chat.questions.approve(entry, "Apply", "Leave it"):
        return chat.show(replace(entry, status="refused", text="Nothing was changed."))
    project = (await chat.prompt()).project
    refuse_unsaved(project, shown.files)
    if await asyncio.to_thread(api.fix, project, params) != shown:
        raise TareError("The files have changed since the diff was shown. Nothing was written.")
    await asyncio.to_thread(api.fix, project, replace(params, write=True))
    await chat.prompt()  # so that the meter follows
    return chat.show(replace(entry, status="done"))
