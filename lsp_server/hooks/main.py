"""`tare hook JOB AGENT`, with the agent's JSON on standard input. It never fails, and prints no error."""

import json
import os
import sys


def run_hook(words: list[str]) -> int:
    try:
        if words == ["upgraded"]:  # the extension's call, before it removes any old server
            from lsp_server.api.hook_upgrade import follow_upgrade

            follow_upgrade()
        elif said := answer(words[0], words[1], sys.stdin.buffer.read()):
            sys.stdout.buffer.write(f"{said}\n".encode(errors="replace"))
    except Exception:  # whatever went wrong, the agent's work goes on
        if os.environ.get("TARE_HOOK_ERRORS"):
            raise
    return 0


def answer(job: str, agent: str, given: bytes) -> str:
    event = json.loads(given)
    if job == "status":
        from lsp_server.hooks.status_line import status_line

        return status_line(agent, event)
    if job == "compacted":
        # A subagent's compaction comes with the main conversation's file.
        if event["source"] != "compact" or event.get("agent_id"):
            return ""
        from pathlib import Path

        from lsp_server.api.hook_note import note_for

        return note_for(agent, Path(event["transcript_path"]), _program()).rstrip()
    if job == "edited":
        from lsp_server.hooks.edits import after_edit

        return after_edit(agent, event, _program())
    if job == "running":
        from lsp_server.hooks.shell_edits import before_command

        before_command(agent, event)
    return ""


def _program() -> str:
    """The shell's word for starting Tare. The launcher names itself: on Windows by that word, elsewhere by its path."""
    import shlex

    named = os.environ.get("TARE_PROGRAM", "tare")
    return named if os.name == "nt" else shlex.quote(named)
