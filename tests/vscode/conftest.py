import functools
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.vscode import ROOT, launch_chromium, vs_code

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def open_window(tmp_path_factory):
    """Tests the .vsix that TARE_VSIX names, or else packages one."""
    vsix = os.environ.get("TARE_VSIX")
    if not vsix:
        vsix, folder = tmp_path_factory.mktemp("package") / "tare.vsix", ROOT / "editors/vscode"
        if not (folder / "node_modules").exists():
            subprocess.run(["npm", "ci"], cwd=folder, check=True)
        env = {**os.environ, "PYTHON": sys.executable}
        subprocess.run(["npm", "run", "package", "--", vsix], cwd=folder, env=env, check=True)
    with sync_playwright() as playwright:
        yield functools.partial(vs_code, launch_chromium(playwright), vsix)
