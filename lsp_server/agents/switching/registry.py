"""Each agent's switches. They are apart from its other declarations, which every start of Tare has to import."""

from lsp_server.agents.switching import claude, codex, copilot, gemini, opencode, qoder, verboo
from lsp_server.agents.switching.switch import Item, Switches, disabled_in_entry, in_front_matter


def _in_vscode(item: Item) -> str:
    return "clear it under Configure Tools" if item.id.kind == "mcp" else in_front_matter(item)


def _in_cursor(item: Item) -> str:
    if item.id.kind == "skill":
        return in_front_matter(item)
    return "switch it off under Settings, MCP" if item.id.kind == "mcp" else ""


SWITCHES = {
    "verboo": verboo.SWITCHES,
    "qoder": qoder.SWITCHES,
    "claude": claude.SWITCHES,
    "codex": codex.SWITCHES,
    "gemini": gemini.SWITCHES,
    "opencode": opencode.SWITCHES,
    "copilot": copilot.SWITCHES,
    "copilot-vscode": Switches(lambda *_: (), by_hand=_in_vscode),
    "cursor": Switches(lambda *_: (), by_hand=_in_cursor),
    "windsurf": Switches(disabled_in_entry),
    "cline": Switches(disabled_in_entry),
    "kiro": Switches(disabled_in_entry),
}
