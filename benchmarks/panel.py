"""The panel's own page in Chromium, with a stand-in for the editor around it."""

import contextlib
import json
import subprocess
from collections.abc import Iterator
from typing import Any

from playwright.sync_api import Page, sync_playwright

from tests.support.vscode import ROOT, launch_chromium

_EXTENSION = ROOT / "editors/vscode"
_EDITOR = "window.acquireVsCodeApi = () => ({ postMessage() {}, getState() {}, setState() {} })"
# The page draws in a timer's turn, and a timer set in a frame runs once that frame is painted.
_DRAW = """async (json) => {
    const start = performance.now();
    for (const data of JSON.parse(json)) window.dispatchEvent(new MessageEvent("message", { data, origin }));
    await new Promise((drawn) => setTimeout(() => requestAnimationFrame(() => setTimeout(drawn))));
    return (performance.now() - start) / 1000;
}"""


@contextlib.contextmanager
def panel_page() -> Iterator[Page]:
    subprocess.run(["npm", "run", "-s", "build"], cwd=_EXTENSION, check=True)
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        page: Page = browser.new_page(viewport={"width": 400, "height": 800})
        page.add_script_tag(content=_EDITOR)
        page.add_style_tag(path=_EXTENSION / "dist/panel/main.css")
        page.add_script_tag(path=_EXTENSION / "dist/panel/main.js")
        yield page


def seconds_to_draw(page: Page, messages: list[dict[str, Any]]) -> float:
    """Up to the frame that shows them."""
    taken: float = page.evaluate(_DRAW, json.dumps(messages))
    assert page.locator(".transcript").is_visible()
    return taken
