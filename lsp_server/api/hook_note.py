"""Which note fits what an agent takes from a hook?"""

from pathlib import Path

from lsp_server.agents.installing.registry import INSTALLATIONS
from lsp_server.api.compact_for_hook import note_after_compaction


def note_for(agent: str, transcript: Path, program: str) -> str:
    """It fits the agent's cap on a hook's output, with a line end."""
    installation = INSTALLATIONS[agent]
    most = characters = installation.most_output - 1
    while characters:
        note = note_after_compaction(transcript, characters, program=program)
        if (size := installation.output_size(note)) <= most:
            return note
        characters = min(characters, len(note)) * most * 19 // (size * 20)  # a cap in bytes holds fewer of some scripts
    return ""
