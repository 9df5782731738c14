"""As users get it: outside the checkout, with only the declared dependencies, and with no network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse

import pytest

from tests.support.driver import environment

ROOT = Path(__file__).parents[2]
MACHINE = dict(os.environ)  # pip's own settings, taken before the tests' bare environment
IMPORT_ALL = """
import importlib, pkgutil, lsp_server
for module in pkgutil.walk_packages(lsp_server.__path__, "lsp_server."):
    if not module.name.endswith(("__main__", "hugging_face")):
        importlib.import_module(module.name)
"""
# Runs the command, and fails it at its first attempt to reach any address.
OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
from lsp_server.cli.main import main
sys.exit(main())
"""


@pytest.mark.real
@pytest.mark.parametrize("source", ["wheel from the sdist", "git"])
def test_a_clean_install_works(source, tmp_path, home):
    def run(*command, env=MACHINE):
        return subprocess.run(command, cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    package = f"git+{ROOT.as_uri()}"
    if source != "git":
        run(sys.executable, "-m", "build", ROOT, "--outdir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "clean")
    python, shop = tmp_path / "clean/bin/python", shutil.copytree(ROOT / "examples/shop", tmp_path / "shop")
    run(python, "-m", "pip", "install", "--quiet", package)
    run(python, "-c", IMPORT_ALL)

    def tare(*words):
        return run(python, "-c", OFFLINE, *words, env=environment(home))

    assert "truncated AGENTS.md:34" in tare(shop)
    assert json.loads(tare("context", shop, "--model", "claude-haiku-4-5", "--format", "json"))["accuracy"] == "fitted"
    problem = json.loads(tare("check", shop, "--agent", "claude", "--format", "json"))["problems"][0]
    manual = Path(urlparse(problem["docs"]).path)
    assert manual.is_relative_to(tmp_path / "clean")
    assert f"## {problem['code']}" in manual.read_text("utf-8")
    assert run(python.with_name("tare"), "--version").startswith("tare ")
