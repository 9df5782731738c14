import contextlib
import functools
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.driver import OF_WINDOWS, lay_out, move_home

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("searching", derandomize=False, deadline=None, database=None, max_examples=600)
settings.load_profile("seeded")

KEPT = ("PATH", "LANG", "TARE", "TMPDIR", "PYTEST_", "SSL_CERT_", "HF_HUB_", "WINE", *OF_WINDOWS)


@pytest.fixture(autouse=True)
def bare_environment(tmp_path_factory, monkeypatch):
    """No test sees the agent folders or keys of the machine that it runs on."""
    for name in [name for name in os.environ if not name.startswith(KEPT)]:
        monkeypatch.delenv(name)
    move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=sys.platform == "win32", scope="session")
def windows():
    """A test writes the line ends that it spells, and is skipped when it makes a file that cannot exist here."""
    symlink = os.symlink

    def link_or_skip(target, link, *more, **options):
        with contextlib.suppress(OSError):
            symlink(target, link, *more, **options)
        if not os.path.islink(link) and not str(link).endswith("current"):  # pytest does without its own
            pytest.skip("Wine makes no symbolic links, and Windows only in Developer Mode")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "write_text", functools.partialmethod(Path.write_text, newline=""))
        patch.setattr(os, "symlink", link_or_skip)
        patch.setattr(os, "mkfifo", lambda *_: pytest.skip("Windows has no pipes among its files"), raising=False)
        yield


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    return tmp_path / "home"


@pytest.fixture
def make_repo(tmp_path):
    """make_repo({"AGENTS.md": "…", "~/.claude/CLAUDE.md": "…"}, links) lays out a git repository beside `home`."""

    def place(name):
        return f"home/{name[2:]}" if name.startswith("~/") else f"repo/{name}"

    def make(files, links=None):
        lay_out(tmp_path, {place(n): c for n, c in files.items()}, {place(n): t for n, t in (links or {}).items()})
        return tmp_path / "repo"

    return make
