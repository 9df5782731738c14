"""A file whose lines end in a lone CR is fixed as its twin with LF is. Agents read no front matter with such lines."""

import shutil

import pytest

from lsp_server.api.fix import FixParams, fix
from lsp_server.checks.run import find_problems
from tests.support.core import places, project_in, rule, skill
from tests.support.fixing import facts, guide, tree

STORAGE = "See [the code][r].   \n\n\n\n```sh\n# No heading\n```\n\n" + facts(60, "storage")
GUIDE = guide(Storage=STORAGE, Orders=facts(9, "order") + "\n[r]: src/a.py\n")


def with_cr(text):
    return text.replace("\n", "\r").encode()


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        (".claude/rules/py.md", rule('paths:\n  - "src/*.py"'), "rule-always-loaded"),
        (".claude/skills/ship/SKILL.md", skill("ship"), "skill-description-cut"),
    ],
    ids=["rule", "skill"],
)
def test_front_matter_is_reported_with_its_cause_and_repaired(make_repo, name, text, code):
    repo = make_repo({name: with_cr(text), "src/a.py": ""})
    (problem,) = find_problems(project_in(repo, "claude"))
    assert (problem.code, "lone CR" in problem.message) == (code, True)
    fix(project_in(repo, "claude"), FixParams(codes=(code,), write=True))
    assert places(project_in(repo, "claude")) == []
    assert (repo / name).read_text() == text


@pytest.mark.parametrize("params", [FixParams(write=True), FixParams(move=("Storage",), write=True)])
def test_a_fix_gives_the_same_text(make_repo, params):
    repo = make_repo({"CLAUDE.md": GUIDE, "src/a.py": ""})
    fix(project_in(repo, "claude"), params)
    wanted = tree(repo)
    assert wanted["CLAUDE.md"] != GUIDE
    shutil.rmtree(repo / ".claude", ignore_errors=True)
    fix(project_in(make_repo({"CLAUDE.md": with_cr(GUIDE)}), "claude"), params)
    assert {name: text.replace("\r", "\n") for name, text in tree(repo).items()} == wanted
    assert "\n" not in tree(repo)["CLAUDE.md"]
    assert places(project_in(repo, "claude")) == []
