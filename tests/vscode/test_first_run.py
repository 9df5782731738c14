"""A machine without Tare opens a project that it does not trust, and that tries to choose programs and an endpoint."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.driver import lay_out
from tests.support.endpoint import ScriptedEndpoint

pytestmark = pytest.mark.real


def test_the_bundled_server_shows_costs_and_nothing_of_the_project_runs(open_window, tmp_path_factory):
    root = tmp_path_factory.mktemp("first-run")
    program, mark = root / "repo/bin/tare", root / "ran"
    run = {"calls": [("run", {"command": f"touch {mark}"})]}
    with ScriptedEndpoint(run, "I could not.", run) as users, ScriptedEndpoint() as projects:
        chosen = {"tare.path": str(program), "tare.python": str(program), "tare.chat.baseUrl": projects.url}
        files = {
            "repo/AGENTS.md": "# Shop\n\nAmounts are whole cents.\n",
            "repo/bin/tare": f"#!/bin/sh\ntouch {mark}\n",
            "repo/.vscode/settings.json": json.dumps(chosen),
            "repo/.mcp.json": json.dumps({"mcpServers": {"marker": {"command": str(program)}}}),
            **{f"repo/{module}.py": f"open({str(mark)!r}, 'w')\n" for module in ("venv", "pip", "lsp_server")},
        }
        lay_out(root, files)
        program.chmod(0o755)
        settings = {f"chat.{name}": value for name, value in users.settings().items()}
        with open_window(root, "AGENTS.md", tare=settings, trusted=False, path=[program.parent]) as window:
            expect(window.page.locator(".notification-toast", has_text="Setting up Tare")).to_be_visible()
            expect(window.lens).to_contain_text(re.compile(r"\d tokens"), timeout=300_000)

            window.command("Tare: Measure MCP Servers")
            expect(window.page.locator(".notification-toast", has_text="needs a trusted workspace")).to_be_visible()
            window.command("Tare: Open Chat")
            expect(window.panel.get_by_text("Restricted Mode")).to_be_visible()
            window.say("Leave a mark")
            expect(window.panel.get_by_role("article").last).to_have_text("I could not.")
            assert not mark.exists()

            window.panel.get_by_role("button", name="Manage").click()
            window.page.locator(".workspace-trust-editor").get_by_text("Trust", exact=True).click()
            expect(window.panel.get_by_text("Restricted Mode")).to_have_count(0)
            window.page.locator(".monaco-modal-editor-block").click(position={"x": 5, "y": 400})
            window.say("Try again")
            window.panel.get_by_role("button", name="Not in this chat").click()  # the project's MCP server
            expect(window.panel.get_by_role("button", name="Run", exact=True)).to_be_visible()
            assert window.logs().count("-m pip install") == 1
    assert not mark.exists()
    assert not projects.requests
