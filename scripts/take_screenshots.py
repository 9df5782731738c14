"""Retake the pictures in docs/images: examples/shop in real VS Code, with the extension that `dev.py build` made.

python -m scripts.take_screenshots dist/tare-0.1.0.vsix

It needs the tools of `scripts/install_test_tools.py code-server chromium`.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import expect, sync_playwright

from tests.support.driver import lay_out
from tests.support.vscode import ROOT, launch_chromium, vs_code

IMAGES = ROOT / "docs/images"
SETTLE_MILLISECONDS = 3000  # for hints, colours and scroll bars, which nothing announces


def main(vsix: Path) -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = Path(scratch)
        shutil.copytree(ROOT / "examples/shop", root / "repo")
        lay_out(root, {"repo/.vscode/settings.json": '{"workbench.colorTheme": "Default Dark Modern"}'})
        with vs_code(launch_chromium(playwright), vsix, root, "AGENTS.md") as window:
            show_costs(window)
            save(window, "editor.png")
            show_a_move(window)
            save(window, "move.png")


def show_costs(window: Any) -> None:
    window.page.set_viewport_size({"width": 1240, "height": 1080})
    window.command("Tare: Open Chat")
    window.say("/context")
    expect(window.panel.get_by_text("Estimated usage by category")).to_be_visible()
    expect(window.lens).to_contain_text("tokens")


def show_a_move(window: Any) -> None:
    window.line("## Order states").click(position={"x": 30, "y": 5})
    window.command("Refactor...")
    window.page.locator(".action-widget .monaco-list-row", has_text="to a skill").wait_for()
    window.page.keyboard.press("Enter")
    expect(window.page.locator(".multiDiffEntry", has_text="SKILL.md").first).to_be_visible()
    window.command("View: Toggle Primary Side Bar Visibility")


def save(window: Any, name: str) -> None:
    window.page.wait_for_timeout(SETTLE_MILLISECONDS)
    window.page.screenshot(path=IMAGES / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
