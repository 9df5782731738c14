import os
import subprocess

import pytest

from tests.support.core import prose
from tests.support.driver import TARE, environment, tare, tare_json

PADDED = "| a      | b   |\n|--------|:---:|\n| one    |     |\n\n\n\nend   \n\n```\n| x    |  \n\n\n```\n"
TIDY = "| a | b |\n|---|:---:|\n| one | |\n\nend\n\n```\n| x    |  \n\n\n```\n"
PARAGRAPH = "Always run the whole test suite before you commit, and say which of the tests you ran.\n"


def test_write_keeps_links_modes_line_ends_and_bom_and_a_second_run_finds_nothing(make_repo, home):
    repo = make_repo({"docs/a.md": "\ufeff" + PADDED.replace("\n", "\r\n")}, {"AGENTS.md": "docs/a.md"})
    (repo / "docs/a.md").chmod(0o640)
    assert tare("fix", repo, "--write", home=home).returncode == 0
    assert (repo / "AGENTS.md").is_symlink()
    assert (repo / "docs/a.md").read_bytes() == ("\ufeff" + TIDY.replace("\n", "\r\n")).encode()
    assert (repo / "docs/a.md").stat().st_mode & 0o777 == 0o640
    assert tare("fix", repo, home=home).stdout == "Nothing to fix.\n"


def test_the_fix_for_text_sent_twice_leaves_padding_alone(make_repo, home):
    twice = PARAGRAPH.replace(".", ", and how long each of them took.")
    repo = make_repo({"CLAUDE.md": f"{twice}\n{PADDED}", ".claude/rules/a.md": f"{twice}\nUse tabs.\n"})
    assert tare("fix", repo, "--code", "sent-twice", "--write", home=home).returncode == 0
    assert (repo / "CLAUDE.md").read_text() == f"{twice}\n{PADDED}"
    assert (repo / ".claude/rules/a.md").read_text() == "Use tabs.\n"


def test_hard_links_stay_together(make_repo, home):
    repo = make_repo({"AGENTS.md": PADDED})
    os.link(repo / "AGENTS.md", repo / "copy.txt")
    tare("fix", repo, "--write", home=home)
    assert (repo / "copy.txt").read_text() == TIDY


def test_files_outside_the_project_or_not_in_utf8_are_left_alone(make_repo, home):
    files = {"../outside.md": PADDED, "~/.claude/CLAUDE.md": PADDED, "CLAUDE.md": PADDED.encode() + b"caf\xe9"}
    repo = make_repo(files, {"AGENTS.md": "../outside.md"})
    assert tare("fix", repo, "--write", home=home).stdout == "Nothing to fix.\n"


def test_a_paragraph_goes_only_where_every_reader_has_it_anyway(make_repo, home):
    repo = make_repo({"AGENTS.md": f"# A\n\n{PARAGRAPH}", "CLAUDE.md": f"@AGENTS.md\n\n{PARAGRAPH}\nMore.\n"})
    tare("fix", repo, "--write", home=home)
    assert [(repo / name).read_text() for name in ("AGENTS.md", "CLAUDE.md")] == [
        f"# A\n\n{PARAGRAPH}",
        "@AGENTS.md\n\nMore.\n",
    ]


def test_a_personal_file_is_no_reason_to_drop_the_teams_copy(make_repo, home):
    repo = make_repo({"CLAUDE.md": f"@me.md\n\n{PARAGRAPH}", "me.md": f"Mine.\n\n{PARAGRAPH}", ".gitignore": "me.md"})
    tare("fix", repo, "--write", home=home)
    assert PARAGRAPH in (repo / "CLAUDE.md").read_text()


def test_fit_gives_a_diff_that_applies_ends_the_cut_and_meets_the_budget(make_repo, home):
    sizes = {"Small": 10, "Huge": 500, "Large": 300, "Middle": 60}
    text = "# Top\r\n\r\n" + "".join(
        f"## {title}\n\n{prose(lines, title)}\n" for title, lines in sizes.items()
    ).replace("\n", "\r\n")
    repo = make_repo({"AGENTS.md": text, "CLAUDE.md": "@AGENTS.md", "tare.toml": "[budget]\nclaude = 3000"})
    diff = subprocess.run([TARE, "fix", repo, "--fit"], env=environment(home), capture_output=True, check=True).stdout
    assert (repo / "AGENTS.md").read_bytes() == text.encode()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=repo, check=True)
    assert tare_json("check", repo, home=home)["problems"] == []
    skills = sorted(repo.glob(".agents/skills/*/SKILL.md"))
    assert [path.parent.name for path in skills] == ["huge", "large"]
    rest = (repo / "AGENTS.md").read_text()
    assert all(f"({path.relative_to(repo).as_posix()})" in rest for path in skills)
    assert set(text.splitlines()) <= {
        line for path in (*skills, repo / "AGENTS.md") for line in path.read_text().splitlines()
    }


@pytest.mark.parametrize(
    ("files", "flags", "words"),
    [
        ({"CLAUDE.md": "Hi.\n"}, [], "looked for padding and repeated paragraphs in CLAUDE.md. The project adds"),
        ({"CLAUDE.md": "Hi.\n"}, ["--fit"], "no budget is set"),
        ({"CLAUDE.md": "Hi.\n"}, ["--budget", 99], "every budget is met"),
        ({"a.py": ""}, [], "No instruction file that Tare may edit reaches"),
    ],
)
def test_with_nothing_to_do_it_says_why(make_repo, home, files, flags, words):
    done = tare("fix", make_repo(files), *flags, home=home)
    assert (done.returncode, words in done.stderr) == (0, True)


def test_text_that_gets_past_a_cut_is_not_shown_as_a_cost(make_repo, home):
    padded = f"| a{' ' * 2000}| b |\n|---|---|\n\n"
    done = tare("fix", make_repo({"AGENTS.md": padded + prose(700)}), home=home)
    assert "tokens more, of text that was cut off" in done.stdout
    assert "pays" not in done.stdout


def test_fit_says_when_it_cannot(make_repo, home):
    done = tare("fix", make_repo({"AGENTS.md": prose(700)}), "--fit", home=home)
    assert (done.returncode, done.stdout) == (1, "Nothing to move.\n")
    assert "Codex loses 2,232 bytes of AGENTS.md" in done.stderr
