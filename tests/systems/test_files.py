"""Paths, line ends, encodings and open files."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path, PureWindowsPath

import pytest

from lsp_server.base.folders import write_atomically
from lsp_server.workspace import spellings
from lsp_server.workspace.snapshot import Snapshot
from tests.support.driver import TARE, environment, tare, tare_json


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
def test_piped_output_is_utf_8_with_its_own_line_ends(make_repo, home, encoding):
    repo = make_repo({"AGENTS.md": "用制表符。\r\nGröße ≥ 3\n"})
    env = environment(home, PYTHONIOENCODING=encoding)
    shown = subprocess.check_output([TARE, "show", repo, "--agent", "codex"], env=env, stdin=subprocess.DEVNULL)
    assert "Größe ≥ 3\n" in shown.decode()
    assert b"\r\r" not in shown


def test_reports_name_files_with_forward_slashes(make_repo, home):
    repo = make_repo({"my pkg/größe/CLAUDE.md": "@gone.md\n"})
    [result] = json.loads(tare("check", repo, "--format", "sarif", home=home).stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert place == "my%20pkg/gr%C3%B6%C3%9Fe/CLAUDE.md"
    assert "file=my pkg/größe/CLAUDE.md," in tare("check", "--format", "github", home=home, cwd=repo).stdout


def test_reserved_and_overlong_names_are_imports_that_do_not_load(make_repo, home):
    names = ["con", "nul.md", "aux/a.md", "Q:/a.md", "a" * 300 + ".md"]
    repo = make_repo({"CLAUDE.md": "".join(f"@{name}\n\n" for name in names)})
    sources = tare_json("context", repo, "--agent", "claude", home=home)["sources"]
    assert [Path(s["path"]).name for s in sources if s["path"] and s["state"] == "loaded"] == ["CLAUDE.md"]


def test_a_folder_is_found_in_settings_as_the_agent_writes_it(make_repo, home):
    repo = make_repo({"AGENTS.md": "Use tabs.\n", ".codex/config.toml": '[mcp_servers.db]\ncommand = "db"\n'})
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f"[projects.'{os.path.normcase(repo)}']\ntrust_level = 'untrusted'\n")
    assert tare_json("mcp", repo, "--agent", "codex", "--list", home=home)["servers"] == []


def test_a_file_is_replaced_although_a_reader_has_it_open_for_a_moment(tmp_path):
    write_atomically(tmp_path / "a", b"old")
    reader = (tmp_path / "a").open("rb")
    threading.Timer(0.3, reader.close).start()
    write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("path", "is_elsewhere"), [("//other/share/a.md", True), (r"\\HOST\work\a.md", False), ("D:/a.md", False)]
)
def test_only_a_share_that_is_in_use_counts_as_here(path, is_elsewhere):
    known = map(PureWindowsPath, (r"\\host\work\repo", r"C:\Users\me"))
    assert spellings.is_on_another_host(PureWindowsPath(path), *known) == is_elsewhere


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows reads a host's name in a path")
def test_no_import_leads_to_another_host(tmp_path):
    assert Snapshot.of_machine().locate("//host.invalid/share/a.md", tmp_path).is_relative_to(tmp_path)


@pytest.mark.skipif(sys.platform == "linux", reason="there each spelling is another file")
def test_a_file_has_one_real_path_in_any_letter_case(tmp_path):
    (tmp_path / "Agents.md").touch()
    assert Snapshot.of_machine().real(tmp_path / "AGENTS.md").name == "Agents.md"


@pytest.mark.parametrize(("said", "taken"), [("CAFE\u0301", "CAFE\u0301"), ("linked", "café")])
def test_the_name_that_macos_gives_is_taken_only_if_it_is_a_spelling(tmp_path, monkeypatch, said, taken):
    (tmp_path / "café").mkdir()
    monkeypatch.setattr(spellings, "_name_of_open_file", lambda path: path.with_name(said))
    assert str(spellings.as_stored(tmp_path / "café/new/a.md")) == str(tmp_path / taken / "new/a.md")
