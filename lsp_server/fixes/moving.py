"""Moving one section, whole, to where it loads on demand."""

from lsp_server.fixes.change import Change, priced
from lsp_server.fixes.departure import Departure, Move
from lsp_server.fixes.pins import KEEP_COMMENT
from lsp_server.fixes.placing import Placer
from lsp_server.fixes.rewriting import texts_after
from lsp_server.fixes.scoping import common_folder, proposed_globs

_SCOPING_CHARS = 20_000  # a title's section may be the whole file


def possible_moves(leaving: Departure) -> dict[str, Move]:
    """By the kind of place. They are alternatives, so each may take the same name."""
    project, part = leaving.project, leaving.part[:_SCOPING_CHARS]
    if KEEP_COMMENT.search(leaving.part):
        return {}
    moves = {
        "skill": Placer(project).skill(leaving),
        "rule": Placer(project).rule(leaving, proposed_globs(project, part, leaving.origin)),
    }
    if folder := common_folder(project, part, leaving.origin):
        moves["nested"] = Placer(project).nested(leaving, folder)
    return {kind: move for kind, move in moves.items() if move}


def move_title(move: Move) -> str:
    return f"Move section “{move.departure.section.title}” to {move.where}"


def carried_out(move: Move) -> Change | None:
    project = move.departure.project
    return priced(project, move_title(move), texts_after(project, [move], {}))
