"""Instructions that name what the project once had."""

import json
import os

import pytest

from lsp_server.api.check import CheckParams, check
from lsp_server.checks.run import find_problems
from lsp_server.project.project import open_isolated
from tests.support.core import places, project_in, prose, skill
from tests.support.driver import OWN_GIT, Editor, posix_only, tare
from tests.support.git import GIT, clone_of, commit, git

OLD = "Start the server with `tools/serve.py`."
SERVER = {"tools/serve.py": prose(20), "tools/seed.py": "seed = 1"}


@pytest.fixture
def history(make_repo):
    """Commits `files`, then each of `moves` (to None: a deletion), then something else."""

    def make(files, *moves, then=None):
        commit(repo := make_repo({"tare.toml": 'agents = ["claude"]', **files}))
        for old, new in moves:
            if new:
                (repo / new).parent.mkdir(parents=True, exist_ok=True)
            git(repo, *(["mv", old, new] if new else ["rm", "-qr", old]))
            commit(repo)
        commit(make_repo({"later.txt": "A later change.", **(then or {})}))
        return repo

    return make


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("CLAUDE.md", OLD),
        ("CLAUDE.md", "Run `python ./tools/serve.py --port 80`, or read tools/seed.py."),
        ("CLAUDE.md", "The server is tools/serve.py."),
        ("CLAUDE.md", "见`tools/serve.py:12`。"),
        ("CLAUDE.md", "See [the server](/tools/serve.py#L3)."),
        (".claude/rules/a.md", "See [the server](../../tools/serve.py)."),
        (".claude/rules/a.md", "See **tools/serve.py**."),
        ("tools/CLAUDE.md", "Start with `serve.py`."),
        (".claude/skills/a/SKILL.md", OLD),
    ],
)
def test_a_deleted_file_is_a_warning_on_the_line_that_names_it(history, file, line):
    repo = history({**SERVER, file: f"{skill('a')}\r\n{line}\r\n"}, ("tools/serve.py", None))
    assert places(project_in(repo)) == [f"{file}:7 stale-reference"]
    (problem,) = find_problems(project_in(repo))
    assert f"tools/serve.py was deleted in commit {git(repo, 'rev-parse', 'HEAD~')[:7]}" in problem.message


@pytest.mark.parametrize(
    "line",
    [
        "A new page goes in `src/pages/my_page.py`, and its test in `tests/<name>/test_page.py`.",
        "The build writes `dist/shop.js` and `dist/`.",
        "Use `@shop/tools/serve.py`, `lodash/fp` and `~/tools/serve.py`.",
        "In the web package, the entry is `src/main.ts`.",
        "The library has [a server of its own](https://example.com/tools/serve.py).",
        "`tools/serve.py` was removed: do not bring it back.",
        "Start it with the framework's own command,\nnot `tools/serve.py`.",
        "To port from the historical server, first find\nthe commit that has `tools/serve.py`.",
    ],
)
def test_what_only_looks_stale_is_not(history, line):
    files = {**SERVER, "dist/shop.js": "", "src/main.ts": "a", "packages/web/src/main.ts": "b"}
    gone = [(name, None) for name in ("tools/serve.py", "dist", "src")]
    repo = history({**files, "CLAUDE.md": f"{OLD}\n\n{line}\n"}, *gone, then={".gitignore": "dist/\n"})
    assert places(project_in(repo)) == ["CLAUDE.md:1 stale-reference"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("It lives in `bin/serve.py`, since `tools/serve.py` would shadow a package.", []),
        ("Docker is no longer needed.\nStart `tools/serve.py`.", [2]),
        ("- Docker is no longer needed\n- start `tools/serve.py`", [2]),
        ("Do not edit `tools/serve.py`.", [1]),
    ],
)
def test_only_words_about_the_old_name_excuse_it(history, text, lines):
    repo = history({**SERVER, "CLAUDE.md": text}, ("tools/serve.py", "bin/serve.py"))
    assert places(project_in(repo)) == [f"CLAUDE.md:{line} stale-reference" for line in lines]


@pytest.mark.parametrize(
    ("text", "removed", "lines"),
    [
        ("Is `tools/serve.py` needed?\n\nAdd `tools/serve.py` only for a demo.", "tools/serve.py", []),
        ("Create a new file tools/serve.py for the demo.", "tools/serve.py", []),
        ("Add routes to `tools/serve.py`.", "tools/serve.py", [1]),
        ("Create `tools/serve.py` for the demo.", "tools", [1]),
    ],
)
def test_a_file_that_the_text_asks_for_may_come_and_go(history, text, removed, lines):
    repo = history({**SERVER, "CLAUDE.md": text}, (removed, None))
    assert places(project_in(repo)) == [f"CLAUDE.md:{line} stale-reference" for line in lines]


@pytest.mark.parametrize(
    ("word", "dependency", "lines"),
    [
        ("playwright", "playwright", []),
        ("playwright", "@playwright/test", []),
        ("biome", "@biomejs/biome", []),
        ("test", "@playwright/test", [1]),
        ("types", "@types/node", [1]),
    ],
)
def test_a_dependencys_program_takes_the_place_of_a_script(history, word, dependency, lines):
    files = {"CLAUDE.md": f"Run `pnpm {word}`.", "package.json": json.dumps({"scripts": {word: "a"}})}
    repo = history(files, then={"package.json": json.dumps({"devDependencies": {dependency: "1"}})})
    assert places(project_in(repo)) == [f"CLAUDE.md:{line} stale-reference" for line in lines]


def test_a_skill_that_came_after_the_deletion_means_another_file(history):
    repo = history(SERVER, ("tools/serve.py", None), then={".claude/skills/a/SKILL.md": skill("a") + OLD})
    assert places(project_in(repo)) == []


def test_a_common_name_is_stale_only_if_the_text_is_older_than_the_deletion(history):
    files = {"main.ts": "a", "web/main.ts": "b", "CLAUDE.md": "Start at `main.ts`."}
    repo = history(files, ("main.ts", None), then={".claude/rules/web.md": "Each package has a `main.ts`."})
    assert places(project_in(repo)) == ["CLAUDE.md:1 stale-reference"]


@pytest.mark.parametrize("target", ["../build/serve.py", "../../home/serve.py", "seed.py\n"])
def test_a_link_is_not_deleted_wherever_it_leads(make_repo, target):
    files = {"CLAUDE.md": OLD, "tools/seed.py": "", "~/serve.py": ""}
    commit(repo := make_repo(files, {"tools/serve.py": target}))
    assert places(open_isolated(repo)) == []
    (repo / "tools/serve.py").unlink()
    assert places(open_isolated(repo)) == ["CLAUDE.md:1 stale-reference"]


def test_a_path_that_exists_beside_a_nested_file_is_not_stale(history):
    files = {**SERVER, "api/CLAUDE.md": OLD, "api/tools/serve.py": "pass"}
    assert places(project_in(history(files, ("tools/serve.py", None)))) == []


@pytest.mark.parametrize(
    ("run", "manifest", "write"),
    [
        ("npm run", "package.json", lambda names: json.dumps({"scripts": dict.fromkeys(names, "true")})),
        ("pnpm", "package.json", lambda names: json.dumps({"scripts": dict.fromkeys(names, "true")})),
        ("make", "Makefile", lambda names: "".join(f"{name}:\n\ttrue\n" for name in names)),
    ],
)
def test_a_script_that_was_removed_is_stale(history, run, manifest, write):
    text = f"Check with `{run} lint`.\nTest with `{run} e2e`.\nA new task runs as `{run} your-task`.\n"
    repo = history({"CLAUDE.md": text, manifest: write(["lint", "e2e"])}, then={manifest: write(["lint"])})
    assert places(project_in(repo)) == ["CLAUDE.md:2 stale-reference"]
    (repo / manifest).write_text(write(["lint", "e2e"]), "utf-16")
    assert places(project_in(repo)) == []


def test_it_is_silent_with_no_history(history):
    repo = history({**SERVER, "CLAUDE.md": OLD}, ("tools/serve.py", None))
    assert places(project_in(clone_of(repo, "--depth", "1"))) == []
    (repo / ".git").rename(repo.with_name("moved"))
    assert places(project_in(repo)) == []


def test_the_quick_fix_follows_renames_and_changes_nothing_else(history, home):
    text = f"{OLD} It is [short](tools/serve.py).\nSeed with `tools/seed.py`.\nNot `a/tools/serve.py.txt`.\n`web/`"
    files = {**SERVER, "CLAUDE.md": text, "a/tools/serve.py.txt": "x", "web/a.ts": prose(9, "web")}
    moves = [("tools/serve.py", "bin/serve.py"), ("bin/serve.py", "bin/server.py"), ("web", "apps/site")]
    repo = history(files, *moves, ("tools/seed.py", None))
    assert "+Start the server with `bin/server.py`" in tare("fix", repo, "--code", "stale-reference", home=home).stdout
    done = tare("fix", repo, "--code", "stale-reference", "--write", home=home)
    assert (done.returncode, "No quick fix for CLAUDE.md:2: " in done.stderr) == (1, True)
    fixed = text.replace("tools/serve.py", "bin/server.py", 2).replace("web/", "apps/site/")
    assert (repo / "CLAUDE.md").read_text() == fixed


def test_a_folder_that_was_split_up_gets_no_new_name(history):
    images = {f"web/app/images/{number}.svg": prose(5, f"image{number}") for number in range(5)}
    repo = history({**images, "web/app/main.ts": prose(9), "CLAUDE.md": "The code is in `web/app/`."})
    git(repo, "mv", "web/app/main.ts", "web/main.ts")
    git(repo, "mv", "web/app", "web/public")
    commit(repo)
    (problem,) = find_problems(project_in(repo))
    assert ("web/app was split up in commit" in problem.message, problem.repairs) == (True, ())


@posix_only("it needs a shell script in the place of git")
def test_git_runs_once_for_each_head_and_the_editor_follows_a_commit(history, home, tmp_path):
    repo = history({**SERVER, "CLAUDE.md": OLD})
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").write_text(f'#!/bin/sh\necho >> "{tmp_path}/calls"\nexec "{GIT}" "$@"\n')
    (tmp_path / "bin/git").chmod(0o755)
    counted, path = {"PATH": f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}"}, repo / "CLAUDE.md"
    with Editor(repo, home, env=counted) as editor:
        editor.open(path)
        (repo / "tools/serve.py").unlink()
        editor.wait(lambda: "since the last commit" in str(editor.diagnostics))
        commit(repo)
        editor.wait(lambda: "was deleted in commit" in str(editor.diagnostics))
        calls = (tmp_path / "calls").read_text()
        editor.change(path, f"{OLD} Also `tools/new.py` and @gone.md", 2)
        editor.wait(lambda: "import-not-loaded" in editor.codes(path))
    assert "stale-reference" in tare("check", repo, home=home, env=counted).stdout
    assert (tmp_path / "calls").read_text() == calls


@pytest.mark.parametrize(
    ("old", "new", "file", "expected"),
    [
        ("docs/a.md", "docs/b.md", "CLAUDE.md", "@docs/b.md and `docs/b.md`, [c](docs/c.md), not `other/docs/a.md`."),
        ("docs", "my docs", "docs/a.md", "See [c](c.md) and @c.md"),
        ("docs", "man", "CLAUDE.md", "@man/a.md and `man/a.md`, [c](man/c.md), not `other/docs/a.md`."),
        ("docs/a.md", "a.md", "docs/a.md", "See [c](docs/c.md) and @docs/c.md"),
    ],
)
def test_imports_and_paths_follow_a_rename_in_the_editor(make_repo, home, old, new, file, expected):
    text = "@docs/a.md and `docs/a.md`, [c](docs/c.md), not `other/docs/a.md`."
    repo = make_repo({"CLAUDE.md": text, "docs/a.md": "See [c](c.md) and @c.md", "docs/c.md": "c"})
    with Editor(repo, home) as editor:
        files = [{"oldUri": (repo / old).as_uri(), "newUri": (repo / new).as_uri()}]
        edits = editor.request("workspace/willRenameFiles", {"files": files})["changes"].get((repo / file).as_uri(), [])
    line = (repo / file).read_text()
    for edit in sorted(edits, key=lambda edit: -edit["range"]["start"]["character"]):
        line = line[: edit["range"]["start"]["character"]] + edit["newText"] + line[edit["range"]["end"]["character"] :]
    assert line == expected


MOVED = "tools/serve.py became bin/serve.py"


def stale(repo):
    report = check(open_isolated(repo), CheckParams())
    return " ".join(problem.message for problem in report.problems), " ".join(report.notes)


@pytest.mark.parametrize(
    "setting", ["log.follow=true", "log.diffMerges=combined", "i18n.logOutputEncoding=UTF-16", "color.ui=always"]
)
def test_a_users_git_settings_change_nothing(history, setting):
    repo = history({**SERVER, "CLAUDE.md": f"{OLD} `npm run lint`", "old.json": '{"scripts": {"lint": "x"}}'})
    git(repo, "mv", "old.json", "package.json")
    commit(repo)
    git(repo, "checkout", "-qb", "side")
    (repo / "package.json").write_text("{}")
    git(repo, "mv", "tools", "bin")
    commit(repo)
    git(repo, "checkout", "-q", "main")
    git(repo, "merge", "-q", "--no-ff", "side", "-m", "m")
    git(repo, "config", *setting.split("="))
    said, notes = stale(repo)
    assert (MOVED in said, "the script lint left" in said, notes) == (True, True, "")


@pytest.mark.parametrize(
    "kind", ["--sparse", "--filter=blob:none", pytest.param("worktree", marks=OWN_GIT), "submodule", "sha256"]
)
def test_every_kind_of_checkout_knows_where_a_file_went(history, kind, tmp_path):
    if kind == "sha256":
        git(tmp_path, "init", "-q", "--object-format=sha256", "repo")
    repo = history({**SERVER, "CLAUDE.md": OLD, "-é 'x'.md": ""}, ("tools/serve.py", "bin/serve.py"))
    if kind == "worktree":
        git(repo, "worktree", "add", "-q", repo := tmp_path / "other")
    elif kind == "submodule":
        git(tmp_path, "init", "-q", "outer")
        git(tmp_path / "outer", "-c", "protocol.file.allow=always", "submodule", "add", repo, "inner")
        repo = tmp_path / "outer/inner"
    elif kind != "sha256":
        repo = clone_of(repo, kind)
    said, notes = stale(repo)
    assert (MOVED in said, notes) == (True, "")


@pytest.mark.parametrize(("damage", "says"), [("no git", "Install git"), ("lost commit", "Git cannot read")])
def test_history_that_cannot_be_read_does_not_pass_unsaid(history, monkeypatch, damage, says):
    repo = history({**SERVER, "CLAUDE.md": OLD}, ("tools/serve.py", None))
    if damage == "no git":
        monkeypatch.setenv("PATH", "")
    else:
        name = git(repo, "rev-parse", "HEAD~2")
        (path := repo / ".git/objects" / name[:2] / name[2:]).chmod(0o600)
        path.unlink()
    said, notes = stale(repo)
    assert (said, says in notes) == ("", True)


def test_a_repository_with_no_commits_has_nothing_to_miss(make_repo):
    assert stale(make_repo({"CLAUDE.md": OLD})) == ("", "")
