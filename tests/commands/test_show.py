import pytest

from tests.support.driver import tare
from tests.support.secret_samples import fake

KEYS = 'PORT=80\nMAILER=plainwords\nNOTE="first\nsecond=third"\n'
MASKED = "PORT=[secret]\nMAILER=[secret]\nNOTE=[secret]\n"


@pytest.mark.parametrize(("agent", "top"), [("claude", "CLAUDE.md"), ("gemini", "GEMINI.md")])
@pytest.mark.parametrize(
    ("imported", "links"), [(".env", {}), ("docs/setup.md", {}), ("notes.md", {"notes.md": ".env"})]
)
def test_every_value_of_an_imported_file_of_keys_is_masked(make_repo, home, agent, top, imported, links):
    files = {top: f"Use tabs.\n@./{imported}\nWIDTH=100\n", "docs/setup.md": "@../.env\n", ".env": KEYS}
    shown = tare("show", make_repo(files, links), "--agent", agent, home=home).stdout
    assert MASKED in shown
    assert "Use tabs." in shown and "WIDTH=100" in shown


def test_a_key_is_masked_in_the_file_that_repeats_it(make_repo, home):
    key = fake("repeated")
    repo = make_repo({"CLAUDE.md": f"Sign with {key}.\n@.env\n", ".env": f"SIGNING={key}\n"})
    assert "Sign with [secret]." in tare("show", repo, "--agent", "claude", home=home).stdout


def test_an_import_is_shown_apart_from_its_neighbours(make_repo, home):
    repo = make_repo({"CLAUDE.md": "@git.md\n@tests.md\nUse tabs.", "git.md": "Never push", "tests.md": "# Tests\n"})
    assert tare("show", repo, "--agent", "claude", home=home).stdout.split("\n\n") == [
        "==> CLAUDE.md <==\n@git.md\n@tests.md\nUse tabs.",
        "==> git.md <==\nNever push",
        "==> tests.md <==\n# Tests",
        "",
    ]


def test_an_inline_import_is_shown_in_its_place(make_repo, home):
    repo = make_repo({"GEMINI.md": "First\n@./git.md\nLast", "git.md": "Never push"})
    assert "First\nNever push\nLast" in tare("show", repo, "--agent", "gemini", home=home).stdout


def test_with_nothing_to_show_it_says_so_outside_the_output(make_repo, home):
    done = tare("show", make_repo({}), "--agent", "codex", home=home)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "Codex sends none of your text here.\n")


def test_show_says_which_agent_it_took(make_repo, home):
    repo = make_repo({"AGENTS.md": "Be brief."})
    assert "what Claude Code sends" in tare("show", repo, home=home).stderr
    assert tare("show", repo, "--agent", "codex", home=home).stderr == ""
