"""A safe fix changes nothing that an agent is told, and a write is all or nothing."""

import os
import subprocess

import pytest

from lsp_server.api.fix import FixParams, fix
from lsp_server.base.errors import TareError
from lsp_server.project.project import Project
from lsp_server.workspace.writing import save
from tests.support.core import project_in
from tests.support.driver import CASE_COUNTS, TARE, environment, tare
from tests.support.fixing import facts, guide, holders, tree
from tests.support.git import git

PADDED = "| Port      | Use     |\n|-----------|---------|\n| 8080      | web     |\n"
TESTS = "Run the whole test suite before you push, and say which of the tests you ran.\n"
DATA = "Keep every migration reversible, and try the way back on a copy of the data.\n"
BAN = "Never change these files by hand: ask the owning team and wait for a review.\n"
CHINESE_BAN = (
    "不要手动修改这些文件：先询问负责的团队，等待他们评审之后再做决定，"
    "并且把评审的结论和理由都完整地记录在提交说明里面，以便日后查阅。\n"
)
RULE = ".claude/rules/a.md"


def fixed(folder):
    return fix(project_in(folder), FixParams(write=True))


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"## Migrations\n\nSee db.\n\n{TESTS}", RULE: f"## Clients\n\nSee gen.\n\n{TESTS}"},
        {"CLAUDE.md": f"## Web\n### Checks\n{TESTS}\nMore.\n", RULE: f"## Server\n### Checks\n{TESTS}\nMore.\n"},
        {".claude/rules/b.md": f"# Migrations\n\n{TESTS}\nMore.\n", RULE: f"# Clients\n\n{TESTS}\nMore.\n"},
        {"CLAUDE.md": f"Migrations are in db.\n\n{BAN}", RULE: f"Clients are in gen.\n\n{BAN}"},
        {"CLAUDE.md": f"迁移在 db。\n\n{CHINESE_BAN}", RULE: f"客户端在 gen。\n\n{CHINESE_BAN}"},
        {"CLAUDE.md": "## Web\n@a.md\n## Server\n@b.md\n", "a.md": f"{TESTS}\nOne.\n", "b.md": f"{TESTS}\nTwo.\n"},
        {"CLAUDE.md": f"@AGENTS.md\n\n{TESTS}\nThis takes an hour.\n", "AGENTS.md": TESTS},
    ],
    ids=["heading", "outer heading", "title", "these", "another language", "place of import", "referred to"],
)
def test_the_same_words_about_another_topic_are_another_rule(make_repo, files):
    assert fixed(repo := make_repo(files)).files == ()
    assert tree(repo) == files


def test_the_same_words_about_another_folder_are_another_rule(make_repo):
    assert fixed(make_repo({"CLAUDE.md": f"{TESTS}\nOne.\n", "pkg/CLAUDE.md": f"{TESTS}\nTwo.\n"}) / "pkg").files == ()


def test_a_hard_link_is_not_a_second_copy(make_repo):
    repo = make_repo({"CLAUDE.md": f"{TESTS}\n{DATA}\nMore.\n", RULE: PADDED})
    os.link(repo / "CLAUDE.md", repo / ".claude/rules/team.md")
    assert fixed(repo).files == (repo / RULE,)


def test_an_emptied_heading_or_rule_goes_too_unless_a_link_leads_there(make_repo):
    both = f"## Tests\n\n{TESTS}\n## Data\n\n{DATA}"
    files = {"AGENTS.md": f"# Shop\n\n{both}", "CLAUDE.md": f"@AGENTS.md\n\n{both}", RULE: both}
    fixed(repo := make_repo({**files, "README.md": "[a](CLAUDE.md#data)"}))
    assert holders(repo, DATA) == ["AGENTS.md", "CLAUDE.md"]
    (repo / "README.md").unlink()
    fixed(repo)
    assert tree(repo) == {"AGENTS.md": files["AGENTS.md"], "CLAUDE.md": "@AGENTS.md\n"}


def test_a_repository_inside_the_project_neither_loses_its_rules_nor_stands_in_for_ours(make_repo):
    files = {
        "CLAUDE.md": "@team.md\n@lib/STYLE.md\n",
        "team.md": f"{TESTS}\nA.\n",
        "lib/STYLE.md": f"{TESTS}\n{PADDED}",
    }
    git((repo := make_repo(files)) / "lib", "init", "-q")
    assert fixed(repo).files == ()


def test_a_tracked_file_does_not_give_way_to_an_untracked_one(make_repo):
    repo = make_repo({"CLAUDE.md": f"{TESTS}\nOne.\n", RULE: f"{TESTS}\nTwo.\n"})
    git(repo, "add", RULE)
    fixed(repo)
    assert holders(repo, TESTS) == [RULE]


@CASE_COUNTS
def test_no_file_is_renamed_into_an_ignored_place(make_repo):
    repo = make_repo({"claude.md": "Hi.\n", ".gitignore": "CLAUDE.md\n"})
    report = fix(project_in(repo), FixParams(codes=("misplaced",), write=True))
    assert (report.files, len(report.unfixed)) == ((), 1)


@pytest.mark.skipif(os.name == "nt", reason="no limit on a file's size")
def test_a_full_disk_changes_nothing(make_repo, home):
    import resource

    repo = make_repo(
        files := {"CLAUDE.md": f"{PADDED}\n{facts(100, 'order')}\n{PADDED}\nMore.\n\n{PADDED}", RULE: PADDED}
    )
    done = subprocess.run(
        [TARE, "fix", repo, "--write"],
        env=environment(home, PYTHONDONTWRITEBYTECODE="1"),  # Python would keep compiled files that are cut short
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert (done.returncode, "Nothing was changed" in done.stderr, tree(repo)) == (2, True, files)


def test_a_rename_that_fails_takes_back_every_write_deletion_and_rename(make_repo):
    repo = make_repo(files := {"a.md": "a", "b.md": "b", "c.md": "c", "d.md": "d"})
    os.link(repo / "d.md", repo.parent / "link")
    texts = {repo / "a.md": "new", repo / "b.md": None, repo / "d.md": "new", repo / "x/y/new.md": "new"}
    renames = [(repo / "c.md", repo / "z/c.md"), (repo / "gone.md", repo / "e.md")]
    with pytest.raises(TareError, match="Nothing was changed"):
        save(project_in(repo).snapshot, texts, renames=renames)
    assert (tree(repo), sorted(os.listdir(repo))) == (files, [".git", *files])


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file to another user")
def test_a_fix_as_root_leaves_the_files_to_their_owner(make_repo):
    repo = make_repo({"CLAUDE.md": guide(Storage=facts(40, "storage"))})
    for path in (repo, repo / "CLAUDE.md"):
        os.chown(path, 1234, 2345)
    (repo / "CLAUDE.md").chmod(0o664)
    files = fix(project_in(repo), FixParams(budget=300, write=True)).files
    assert [(path.stat().st_uid, path.stat().st_gid) for path in files] == [(1234, 2345)] * 2
    assert (repo / "CLAUDE.md").stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("name", ["CLAUDE.md", '.claude/rules/a "b" é.md'])
def test_a_piped_diff_applies_whatever_the_text_holds(make_repo, home, name):
    line = "The greeting is \u2067שלום\u2069 in \x1b[1mbold.\n"
    repo = make_repo({name: f"{line}\n{PADDED}"})
    subprocess.run(["git", "apply"], cwd=repo, input=tare("fix", repo, home=home).stdout.encode(), check=True)
    assert tree(repo)[name].startswith(f"{line}\n| Port | Use |")


def test_a_secret_is_moved_whole_and_never_printed(make_repo, home):
    key = "sk-ant-" + "api03-a1B2c3D4e5F6g7H8i9J0k1L2m3N4"
    repo = make_repo({"CLAUDE.md": guide(Storage=f"The key is `{key}`.\n{facts(40, 'storage')}")})
    done = tare("fix", repo, "--budget", 300, home=home)
    assert (key in done.stdout, "will not apply" in done.stderr) == (False, True)
    fix(project_in(repo), FixParams(budget=300, write=True))
    assert [text.count(key) for text in tree(repo).values() if key in text] == [1]


@pytest.mark.parametrize("params", [FixParams(), FixParams(budget=5000)], ids=["safe", "fit"])
def test_the_project_is_not_loaded_again_for_each_file(make_repo, monkeypatch, params):
    rules = {f".claude/rules/{n}.md": f"{TESTS}\n{DATA}\n## Part {n}\n\n{PADDED}\n{facts(20, n)}" for n in range(30)}
    project, loads, changed = project_in(make_repo(rules)), [], Project.changed
    monkeypatch.setattr(Project, "changed", lambda *given: loads.append(1) or changed(*given))
    assert len(fix(project, params).files) >= 30
    assert len(loads) <= 5
