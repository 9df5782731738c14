import errno
import os
import time
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.checks.run import find_problems
from lsp_server.project.project import open_project
from lsp_server.workspace.disk import Disk
from lsp_server.workspace.snapshot import Snapshot
from tests.support import layouts
from tests.support.core import places, project_in, prose, rule


class UnreliableDisk(Disk):
    """Root may read anything, so the refusals are staged."""

    def read(self, path, most_bytes):
        if path.name == "vanishes.md":
            path.unlink()
        if path.name == "locked.md":
            raise PermissionError(errno.EACCES, "Permission denied")
        return super().read(path, most_bytes)

    def names(self, folder):
        if folder.name in ("rules", "skills"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return super().names(folder)


def test_files_that_vanish_or_are_locked_leave_the_rest_working(make_repo, home):
    names = ["vanishes.md", "locked.md", "fine.md", ".claude/rules/a.md", ".claude/skills/s/SKILL.md"]
    repo = make_repo({"CLAUDE.md": "@vanishes.md @locked.md @fine.md", **dict.fromkeys(names, "a")})
    project = open_project(Snapshot(UnreliableDisk(), home=home, env={}), repo)
    assert [s.path.name for s in project.loadout(project.agents[0]).walk() if s.state == "loaded"] == [
        "CLAUDE.md",
        "fine.md",
    ]
    problems = {project.name(p.path): p.message for p in find_problems(project)}
    assert list(problems) == [".claude/rules", ".claude/skills", "locked.md"]
    assert all("permission" in message for message in problems.values())


def answers(snapshot, repo):
    project = open_project(snapshot, repo, {"agents": list(AGENTS)})
    loadouts = [project.loadout(agent, nested=True) for agent in project.agents]
    return [each.sources for each in loadouts], find_problems(project), snapshot.files(repo)


@given(
    st.lists(layouts.files, min_size=4, max_size=12),
    st.lists(layouts.links, max_size=3),
    st.lists(st.lists(layouts.files, min_size=1, max_size=3), min_size=1, max_size=3),
)
def test_a_changed_snapshot_equals_a_fresh_one_of_the_same_files(tmp_path_factory, files, links, changes):
    root = tmp_path_factory.mktemp("changed")
    repo, saved = root / "repo", {}
    layouts.lay_out_project(root, files, links)
    snapshot = Snapshot(Disk(), home=root / "home", env={})
    answers(snapshot, repo)
    for change in changes:
        texts = {snapshot.real(layouts.place(root, name)): text for name, text in change}
        texts = {path: text for path, text in texts.items() if snapshot.kind(path) in ("file", "missing")}
        snapshot, saved = snapshot.changed(texts), saved | texts
        foreseen = answers(snapshot, repo)
    assume(all(layouts.write(path, text) for path, text in saved.items()))
    assert foreseen == answers(Snapshot(Disk(), home=root / "home", env={}), repo)


@pytest.mark.parametrize(
    ("files", "links", "texts", "before", "after"),
    [
        ({}, {}, {"pkg/AGENTS.md": prose(700)}, [], ["pkg/AGENTS.md:656 truncated"]),
        ({".gitignore": "pkg"}, {}, {"pkg/AGENTS.md": prose(700)}, [], []),
        (
            {".gitignore": "pkg", "pkg/AGENTS.md": prose(700)},
            {},
            {".gitignore": ""},
            [],
            ["pkg/AGENTS.md:656 truncated"],
        ),
        (
            {".claude/rules/a.md": rule("paths: '*.ts'")},
            {},
            {"a.ts": ""},
            [".claude/rules/a.md:2 rule-never-loaded"],
            [],
        ),
        ({}, {"CLAUDE.md": "docs/a.md"}, {"docs/a.md": "a"}, ["CLAUDE.md:1 unreadable"], []),
    ],
)
def test_problems_follow_files_that_are_not_saved_yet(make_repo, files, links, texts, before, after):
    repo = make_repo(files, links)
    project = project_in(repo, "claude codex", ignore=["file-too-large", "memory-too-large"])
    assert places(project) == before
    assert places(project.changed({repo / name: text for name, text in texts.items()})) == after
    assert places(project) == before


@pytest.mark.parametrize("agent", ["claude", "verboo"])
@pytest.mark.parametrize(
    "name", ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/a.md"]
)
def test_the_first_file_in_a_folder_above_the_project_is_seen_before_it_is_saved(make_repo, agent, name):
    repo = make_repo({})
    project = project_in(repo, agent)

    def loaded(project):
        return [source.path for source in project.loadout(project.agents[0]).walk() if source.state == "loaded"]

    assert loaded(project) == []
    assert loaded(project.changed({repo.parent / name: "a"})) == [repo.parent / name]


def test_a_walk_lists_again_only_the_folders_that_changed(make_repo, monkeypatch):
    repo = make_repo({"a/b/c.md": "", "d/e.md": "", "d/.gitignore": "x.md", "node_modules/f.md": ""})
    time.sleep(2.1)  # until their times can be trusted
    snapshot, listed, scandir = Snapshot.of_project(repo), [], os.scandir
    assert snapshot.files(repo) == ["a/b/c.md", "d/.gitignore", "d/e.md"]
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(os.path.relpath(folder, repo)) or scandir(folder))
    assert snapshot.observed.still_hold()
    assert listed == []
    (repo / "a/b/new.md").touch()
    (repo / "d/.gitignore").write_text("e.md")
    assert not snapshot.observed.still_hold()
    assert sorted(listed) == [os.path.join("a", "b"), "d"]
    assert snapshot.reread().files(repo) == ["a/b/c.md", "a/b/new.md", "d/.gitignore"]


def test_a_stranger_beside_the_project_is_no_change(make_repo, home):
    repo = make_repo({"CLAUDE.md": "a", ".claude/rules/a.md": "b"})
    project = project_in(repo)
    project.loadout(project.agents[0])
    needed = project.snapshot.observed.dependencies()
    paths = [repo.parent / "notes.txt", repo.parent / "CLAUDE.md", repo / ".claude/rules/new.md", home / ".claude"]
    assert [needed.include(str(path), came_or_went=True) for path in paths] == [False, True, True, True]


def test_ignored_trees_are_not_among_the_folders_to_watch(make_repo):
    files = {".gitignore": "gen", "gen/a/b.js": "", "node_modules/c/d.js": "", "src/e.js": ""}
    repo = make_repo({**files, ".claude/rules/a.md": rule("paths: '*.ts'")})
    project = project_in(repo, "claude")
    assert places(project) == [".claude/rules/a.md:2 rule-never-loaded"]
    needed = project.snapshot.observed.dependencies()
    below = {
        Path(f).relative_to(repo).as_posix() for f in needed.walked | needed.looked_into if repo in Path(f).parents
    }
    assert {folder for folder in below if not folder.startswith(".git")} == {".claude", ".claude/rules", "src"}
    assert needed.has_ignored
