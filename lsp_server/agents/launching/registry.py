"""The agents that can be started against a recorder."""

from lsp_server.agents.launching import claude, codex, copilot, gemini, opencode

LAUNCHERS = {
    "claude": claude.LAUNCHER,
    "codex": codex.LAUNCHER,
    "gemini": gemini.LAUNCHER,
    "opencode": opencode.LAUNCHER,
    "copilot": copilot.LAUNCHER,
}
