"""Git is only read from, whatever the repository configures, and what it cannot give is refused."""

import ast
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lsp_server.api.check import CheckParams, check
from lsp_server.base.errors import NoAnswer
from lsp_server.project.project import open_isolated
from lsp_server.workspace.git import Git, GitError, Query
from lsp_server.workspace.revision import Revision
from tests.support.core import prose, skill
from tests.support.driver import tare
from tests.support.git import clone_of, commit, git

PACKAGE = Path(__file__).parents[2] / "lsp_server"
GIT = shutil.which("git")
CODEX = {"tare.toml": 'agents = ["codex"]'}
PROGRAM_SETTINGS = """
core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.gitProxy core.alternateRefsCommand
pager.rev-parse pager.ls-tree pager.ls-files pager.config pager.cat-file credential.helper gpg.program diff.external
diff.marked.textconv diff.marked.command filter.marked.clean filter.marked.smudge filter.marked.process
remote.origin.uploadpack uploadpack.packObjectsHook
"""
# How a fetch would reach the marking program. No address is ever dialled: the program stands in for the transport.
REMOTES = {
    "uploadpack": {},
    "ssh": {"remote.origin.url": "ssh://origin.invalid/repo", "protocol.ssh.allow": "always"},
    "proxy": {"remote.origin.url": "git://origin.invalid/repo", "protocol.git.allow": "always"},
    "ext": {"remote.origin.url": "ext::{program}", "protocol.ext.allow": "always"},
    "helper": {"remote.origin.vcs": "none", "alias.remote-none": "!{program}", "protocol.allow": "always"},
}


def script(path, body):
    if os.name == "nt":
        pytest.skip("it needs a shell script in the place of a program")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def marking_program(path, tmp_path):
    return script(path, f"touch '{tmp_path}/ran'; exit 1")


def wrap_git(tmp_path, monkeypatch, first):
    script(tmp_path / "bin/git", f'{first}\nexec {GIT} "$@"')
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")


def against(repo, base="HEAD~1"):
    return check(open_isolated(repo), CheckParams(base=base))


def stored(repo):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in repo.rglob("*")}


@pytest.fixture
def origin(make_repo):
    """Its newest commit only shortens a file that was already too long for Codex."""
    repo = make_repo({**CODEX, "AGENTS.md": prose(700), "docs/a.md": "a", "pkg/AGENTS.md": "b"})
    commit(repo)
    commit(make_repo({"AGENTS.md": prose(690)}))
    return repo


def test_no_other_module_runs_git():
    def runs_git(path):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        names = {getattr(node, field, None) for node in nodes for field in ("name", "module", "attr")}
        starts_programs = names & {"subprocess", "popen", "create_subprocess_exec", "create_subprocess_shell", "execvp"}
        texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
        return starts_programs and any(re.match(r"git(\.exe)?( |$)", text) for text in texts)

    found = {path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py") if runs_git(path)}
    assert found == {"workspace/git.py", "verify/running.py"}  # which only looks for it, to put it on an agent's PATH


@pytest.mark.parametrize("remote", REMOTES)
@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_no_query_runs_a_program_or_writes(origin, tmp_path, monkeypatch, remote, kind):
    old_file = git(origin, "rev-parse", "HEAD~1:AGENTS.md")
    clone = clone_of(origin, f"--filter={kind}")
    program = marking_program(tmp_path / "program", tmp_path)
    for hook in ("post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman"):
        marking_program(clone / ".git/hooks" / hook, tmp_path)
    (clone / ".gitattributes").write_text("* filter=marked diff=marked\n")
    (clone / "docs/a.md").write_text("b")
    git(clone, "config", "--unset", "remote.origin.partialclonefilter")  # a fetch would write it back
    settings = dict.fromkeys(PROGRAM_SETTINGS.split(), "{program}") | REMOTES[remote] | {"log.showSignature": "true"}
    for name, value in settings.items():
        git(clone, "config", name, value.format(program=program))
    before = stored(clone)
    wrap_git(tmp_path, monkeypatch, "unset GIT_NO_LAZY_FETCH")  # as in a git that does not know it

    for query in Query:
        for operands in ([], ["HEAD"], ["HEAD~1"], [old_file], ["--modified"], ["--filters"]):
            Git(clone).ask(query, *operands)
    with pytest.raises(GitError, match="partial clone"):
        against(clone)
    assert against(clone, "HEAD").passed
    assert not (tmp_path / "ran").exists()
    assert stored(clone) == before

    subprocess.run([GIT, "-C", clone, "-c", "core.fsmonitor=", "cat-file", "blob", old_file], capture_output=True)
    assert (tmp_path / "ran").exists()  # so the settings do work on a plain call


@pytest.mark.parametrize("entry", [".", "", "{repo}", "{repo}/tools"])
def test_a_git_program_in_the_project_is_not_run(origin, tmp_path, monkeypatch, entry):
    for place in ("git", "tools/git"):
        marking_program(origin / place, tmp_path)
    monkeypatch.chdir(origin)
    monkeypatch.setenv("PATH", f"{entry.format(repo=origin)}:{os.environ['PATH']}")
    assert against(origin).passed
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("options", ["--filter=blob:none", "--filter=tree:0", "--filter=blob:none --sparse"])
def test_a_partial_clone_is_refused_with_a_step_that_works(origin, home, options):
    clone = clone_of(origin, *options.split())
    done = tare("check", clone, "--base", "HEAD~1", home=home)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    subprocess.run(re.search("`(.*)`", done.stderr)[1], shell=True, cwd=clone, check=True, capture_output=True)
    assert against(clone).passed
    assert against(clone).changes == against(origin).changes


def test_a_shallow_clone_works_once_the_base_is_fetched(origin):
    clone, base = clone_of(origin, "--depth=1"), git(origin, "rev-parse", "HEAD~1")
    with pytest.raises(GitError, match="fetch it first"):
        against(clone, base)
    git(clone, "fetch", "--depth", "1", "origin", base)
    assert against(clone, base).changes == against(origin).changes


@pytest.mark.parametrize("options", [[], ["--sparse"]])
def test_a_blobless_clone_that_holds_what_is_needed_works(make_repo, options):
    repo = make_repo({**CODEX, "AGENTS.md": prose(700), "docs/a.md": "old"})
    commit(repo)
    commit(make_repo({"docs/a.md": "new"}))
    clone = clone_of(repo, "--filter=blob:none", *options)
    repo.rename(repo.with_name("gone"))
    report = against(clone)
    assert report.passed and "truncated" in [problem.code for problem in report.existing]


@pytest.mark.parametrize("damage", [None, 0, 30, -3], ids=["gone", "empty", "cut early", "cut late"])
@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md", "docs", "docs/a.md", ".claude/settings.json", ""])
def test_a_damaged_file_link_or_folder_is_refused(make_repo, name, damage):
    files = {
        "AGENTS.md": f"@docs/a.md\n{prose(700)}",
        "docs/a.md": prose(9),
        ".claude/settings.json": '{"model": "opus"}',
    }
    repo = make_repo(files, {"CLAUDE.md": "././AGENTS.md"})
    commit(repo)
    object_id = git(repo, "rev-parse", f"HEAD:{name}")
    path = repo / ".git/objects" / object_id[:2] / object_id[2:]
    data = path.read_bytes()
    path.unlink()
    if damage is not None:
        path.write_bytes(data[: min(damage, len(data) - 5)])
    with pytest.raises(GitError, match="git fsck"):
        against(repo, "HEAD")


@pytest.mark.parametrize("base", ["gone", "", "--all", "^HEAD", "HEAD~1..HEAD", "HEAD:docs", "0" * 40])
def test_what_is_no_commit_is_refused(origin, base):
    with pytest.raises(GitError, match="not a commit"):
        against(origin, base)


@pytest.mark.parametrize(
    ("path", "env", "says"),
    [
        (None, {"PATH": ""}, "Install git"),
        (None, {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, "git config --global --add safe.directory"),
        (".git/HEAD", {}, "not a git repository"),
        (".git/index", {}, "index file"),
        (".git/config", {}, "bad config"),
    ],
)
def test_a_git_that_fails_gives_one_message(origin, home, path, env, says):
    if path:
        (origin / path).write_text("[")
    done = tare("check", origin, "--base", "HEAD", home=home, env=env)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert says in done.stderr


def test_many_files_take_no_more_processes_than_few(make_repo, tmp_path, monkeypatch):
    repo = make_repo({f".claude/skills/s{number}/SKILL.md": skill(f"s{number}") for number in range(40)})
    commit(repo)
    wrap_git(tmp_path, monkeypatch, f"echo >> '{tmp_path}/calls'")
    (change,) = against(repo, "HEAD").changes
    assert change.before == change.after > 40
    assert len((tmp_path / "calls").read_text()) <= len(Query)


def test_reading_part_of_a_file_leaves_the_next_one_whole(origin):
    base = Revision(origin, "HEAD~1")
    asked = [("AGENTS.md", 5), ("docs/a.md", 5), ("AGENTS.md", 10**6)]
    assert [base.read(origin / name, most) for name, most in asked] == [b"Check", b"a", prose(700).encode()]


def test_a_checkout_with_crlf_is_no_change(make_repo):
    repo = make_repo({"CLAUDE.md": f"@notes.txt\n{prose(9)}", "notes.txt": prose(9), "AGENTS.md": prose(700)})
    commit(repo)
    clone = clone_of(repo, "-c", "core.autocrlf=true")
    assert b"\r\n" in (clone / "notes.txt").read_bytes()
    report = against(clone, "HEAD")
    assert report.passed and [change.files for change in report.changes] == [(), ()]


def test_a_hooks_variables_do_not_lead_to_another_repository(origin, tmp_path, monkeypatch):
    git(tmp_path, "init", "-q", "other")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    assert against(origin).passed


@pytest.mark.parametrize("query", ["cat-file", "ls-tree"])
def test_a_git_that_hangs_is_ended_with_its_children(origin, tmp_path, monkeypatch, query):
    monkeypatch.setattr("lsp_server.workspace.git._MOST_SECONDS", 1)
    wrap_git(tmp_path, monkeypatch, f'case "$*" in *{query}*) sleep 600;; esac')
    with pytest.raises(NoAnswer, match="git status"):
        against(origin)


def test_a_check_waits_once_for_a_git_that_hangs_and_says_so(origin, tmp_path, monkeypatch):
    monkeypatch.setattr("lsp_server.workspace.git._MOST_SECONDS", 1)
    (origin / "AGENTS.md").write_text("See `docs/gone.md`.")
    wrap_git(tmp_path, monkeypatch, f"echo >> '{tmp_path}/calls'; sleep 600")
    (note,) = check(open_isolated(origin), CheckParams()).notes
    assert ("no answer" in note, (tmp_path / "calls").read_text()) == (True, "\n")


def test_a_repository_with_no_commits_has_no_base(make_repo):
    with pytest.raises(GitError, match="no commits yet"):
        against(make_repo(CODEX), "HEAD")


def test_a_branch_that_a_crash_filled_with_zeros_is_not_taken_for_a_new_one(origin):
    (origin / ".git/refs/heads/main").write_bytes(bytes(41))
    (origin / "AGENTS.md").write_text("See `docs/gone.md`.")
    assert "Git cannot" in check(open_isolated(origin), CheckParams()).notes[0]
