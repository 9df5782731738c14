"""Old tool results that an agent saves whole but no longer sends whole."""

from collections.abc import Sequence

from lsp_server.sessions.formats.session_format import SavedMessage
from lsp_server.sessions.storage import ShorteningTier

_RESULTS = ("result", "kept result")
_OUTPUT_RESERVE = 20_000
_CUT_CHARS, _STUB_CHARS = 2000, 40


def shorten_old_results(
    entries: Sequence[SavedMessage], tiers: Sequence[ShorteningTier], window: int
) -> Sequence[SavedMessage]:
    if not tiers:
        return entries
    _, whole, cut = next(tier for tier in tiers if window - _OUTPUT_RESERVE < tier.below_room)
    sent, newer = list(entries), 0
    for place in reversed(range(len(sent))):
        if sent[place].author == "result" and newer >= whole:
            sent[place] = sent[place]._replace(most_chars=_CUT_CHARS if newer < whole + cut else _STUB_CHARS)
        follows_a_result = place > 0 and sent[place - 1].author in _RESULTS
        if sent[place].author in _RESULTS and not follows_a_result:  # those of one reply travel as one message
            newer += 1
    return sent
