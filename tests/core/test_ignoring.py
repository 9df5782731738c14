"""`.gitignore`, `exclude` and `ignore-paths`, held against git itself."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.workspace.snapshot import Snapshot
from tests.support.core import places, project_in
from tests.support.driver import lay_out

PATHS = ["c.md", "C.MD", "a/c.md", "a/b/c.md", "a/b/a", "b/a/c.md", "b/d.txt", "b/b/b/c.md", "!a", "#a"]
if sys.platform != "win32":  # Windows has no name that ends in a space
    PATHS.append("e /规 a")
# No `a**`: some releases of git let that cross folders, against its manual.
PARTS = ["a", "b", "c.md", "*", "**", "***", "*.md", "?", "[ab]", "[!a]", "[z-y]", "{a,b}", ".", "?**", "e\\ ", "规*"]
lines = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "", "!", "!", "/", "!/", "\\!", "#", "\\#", " "]),
    st.lists(st.sampled_from(PARTS), max_size=3).map("/".join),
    st.sampled_from(["", "", "", "/", " ", "/ ", "\r", "\\"]),
)


def kept_by_git(repo, *options):
    listed = subprocess.run(["git", "ls-files", "-oz", *options], cwd=repo, capture_output=True, encoding="utf-8")
    return sorted(listed.stdout.split("\0")[:-1])


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("ignoring")
    lay_out(root, {f"repo/{name}": "" for name in (*PATHS, ".gitignore", "a/.gitignore")})
    return root / "repo"


@settings(max_examples=200)
@given(st.lists(lines, max_size=5), st.lists(lines, max_size=2))
def test_what_is_ignored_is_what_git_ignores(repo, top, nested):
    (repo / ".gitignore").write_bytes("\n".join(top).encode())
    (repo / "a/.gitignore").write_bytes("\n".join(nested).encode())
    snapshot, kept = Snapshot.of_project(repo), kept_by_git(repo, "--exclude-standard")
    assert snapshot.files(repo) == kept
    assert [name for name in kept_by_git(repo) if not snapshot.is_ignored(repo, repo / name)] == kept


@settings(max_examples=200)
@given(st.lists(lines, max_size=5))
def test_exclude_leaves_out_what_git_would(repo, patterns):
    (file := repo.parent / "patterns").write_bytes("\n".join(patterns).encode())
    project = project_in(repo, exclude=patterns)
    kept = [name for name in kept_by_git(repo) if not project.excludes(repo / name)]
    assert kept == kept_by_git(repo, f"--exclude-from={file}")


@pytest.mark.parametrize("setting", ["exclude", "ignorePaths"])
@pytest.mark.parametrize(
    ("patterns", "silenced", "reported"),
    [
        (["examples/**"], "examples/CLAUDE.md", "src/examples/CLAUDE.md"),
        (["examples/*", "!examples/real"], "examples/toy/CLAUDE.md", "examples/real/CLAUDE.md"),
        (["examples/**", "!examples/CLAUDE.md"], "examples/toy/CLAUDE.md", "examples/CLAUDE.md"),
        (["*", "!*/", "!CLAUDE.md"], ".claude/rules/a.md", "pkg/CLAUDE.md"),
        (["examples/", "!examples/CLAUDE.md"], "examples/CLAUDE.md", "pkg/CLAUDE.md"),
        (["*.draft.md"], ".claude/rules/a.draft.md", ".claude/rules/b.DRAFT.md"),
    ],
)
def test_problems_are_silenced_by_lines_as_in_gitignore(make_repo, setting, patterns, silenced, reported):
    repo = make_repo({"CLAUDE.md": "Use tabs.", silenced: "@docs/absent.md", reported: "@docs/absent.md"})
    value = patterns if setting == "exclude" else {pattern: ["import-not-loaded"] for pattern in patterns}
    assert places(project_in(repo, "claude", **{setting: value})) == [f"{reported}:1 import-not-loaded"]


def test_a_tracked_file_in_an_ignored_folder_is_checked(make_repo):
    tracked = ["src/lib/CLAUDE.md", "node_modules/a/CLAUDE.md"]
    repo = make_repo({".gitignore": "lib/", **dict.fromkeys([*tracked, "lib/CLAUDE.md"], "@docs/absent.md")})
    assert places(project_in(repo, "claude")) == []
    subprocess.run(["git", "add", "-f", *tracked], cwd=repo, check=True)
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qma"], cwd=repo, check=True
    )
    assert places(project_in(repo, "claude")) == ["src/lib/CLAUDE.md:1 import-not-loaded"]
    inner = project_in(repo, "claude").at(repo / "src")
    assert inner.nested_folders(inner.agents[0]) == [repo / "src/lib"]
