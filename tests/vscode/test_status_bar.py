"""The status bar's two items, in a window with two folders."""

import re
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.core import prose
from tests.support.driver import lay_out
from tests.support.vscode import until, write_json
from tests.usage.records import claude_file, reply, user, write

pytestmark = pytest.mark.real


def open_workspace(page, file, folders):
    """In a browser, VS Code may miss the folders that a workspace has at start-up. It follows those that are added."""
    write_json(file, {"folders": []})
    page.goto(f"http://{urlsplit(page.url).netloc}/?{urlencode({'workspace': file})}")
    page.get_by_text("You have not yet added a folder to the workspace").wait_for()

    def is_followed():
        """Its watcher may start after the window is drawn, and nothing shows when, so the file is saved until then."""
        write_json(file, {"folders": [{"path": folder} for folder in folders]})
        page.wait_for_timeout(1000)
        return page.locator(".explorer-folders-view").get_by_role("treeitem", name=folders[-1]).count()

    until(is_followed)


@pytest.fixture(scope="module")
def window(open_window, tmp_path_factory):
    root = tmp_path_factory.mktemp("folders")
    lay_out(root, {"repo/AGENTS.md": "# Shop\n\nBe brief.\n", "till/AGENTS.md": f"# Receipts\n\n{prose(100)}"})
    (root / "till/CLAUDE.md").write_text("Be exact.\n")  # so that the agents differ there
    subprocess.run(["git", "init", "-q", root / "till"], check=True)
    with open_window(root, "AGENTS.md", tare={"agents": ["codex", "claude"]}) as window:
        open_workspace(window.page, root / "both.code-workspace", ["repo", "till"])
        window.status.wait_for()
        yield window


def test_the_total_is_the_first_agents_and_stays_with_its_folder(window):
    window.open("AGENTS.md")
    expect(window.status).to_contain_text("repo: Codex")
    expect(window.lens).to_contain_text(re.compile("^Codex: "))
    window.command("Tare: Open Chat")
    expect(window.panel.get_by_role("button", name="Codex").first).to_be_visible()
    window.open("../till/CLAUDE.md")
    expect(window.status).to_contain_text("till: Codex")
    total = window.status.inner_text()
    window.command("Preferences: Open Settings (UI)")
    (window.root / "till/AGENTS.md").write_text(f"# Receipts\n\n{prose(200)}")
    expect(window.status).not_to_have_text(total.strip())
    expect(window.status).to_contain_text("till: Codex")
    window.page.keyboard.press("Escape")


def test_a_click_compares_the_folder_that_is_named(window):
    window.status.click()
    expect(window.panel.get_by_text("Receipts").first).to_be_visible()


def test_a_conversation_that_is_nearly_full_warns_and_opens(window):
    folder, item = window.root / "till", window.page.locator('.statusbar-item[id$="tare.conversation"]')
    expect(item).to_have_count(0)
    first = user("q", None, "Round the totals.", sessionId="11111111-first", cwd=str(folder))
    write(claude_file(window.root / "home", folder, "11111111-first"), [first, reply("a", "q", "Done.", usage=170_000)])
    expect(item).to_contain_text("Claude Code 85%")
    window.page.locator(".notification-toast").get_by_role("button", name="See what fills it").click()
    expect(window.panel.get_by_text("170k/200k").first).to_be_visible()
    window.open("AGENTS.md")
    expect(item).to_have_count(0)
