"""However broken the Markdown and its front matter, and however it was saved, a fix ends and loses no sentence."""

import contextlib
import random
import re

import pytest

from lsp_server.api.fix import FixParams, fix
from lsp_server.api.init import InitParams, first_instructions
from lsp_server.base.errors import TareError
from tests.support.core import places, project_in
from tests.support.fixing import facts, tree

KEYS = ["globs", "paths", "name", "description", "applyTo", "alwaysApply", "Paths", "<<", "[a]"]
VALUES = ["src/**", "*.ts", "{a: 1}", "", "1e999", '"\\ud800"', '"\\0"', "&a [*a]", "a: b: c", '"open', "[[" * 60]
BLOCKS = [
    *("# Shop\n", "Storage\n---\n", "## \n", "## {name} {link}\n", "\n\n\n", "```\n", "<!-- open\n", "- item  \n"),
    *("| a   | b |\n|-----|---|\n", "@docs/a.md\n", "@\n", "[a]: ./b.md\n", "[a] [b](#storage) [c](%00)\n"),
    *("\f\n", "a\u2028b\n", "a\rb\n", "\ufeff", "`src/a.py`\n"),
]
HEADED = [".claude/rules/a.md", ".claude/skills/s/SKILL.md", ".cursor/rules/a.mdc", ".agents/skills/t/SKILL.md"]


def some_text(dice, name):
    fields = "".join(f"{dice.choice(KEYS)}: {dice.choice(VALUES)}\n" for _ in range(dice.randrange(4)))
    head = f"---\n{fields}{dice.choice(['---', '---', '...', ''])}\n" if name in HEADED else ""
    before, after = ("".join(dice.choices(BLOCKS, k=dice.randrange(5))) for _ in range(2))
    text = f"{head}{before}\n## Storage\n\n{facts(8, name.replace('.', ' '))}{after}"
    text = text.replace("\n", dice.choice(["\n", "\r\n"]))
    return dice.choice(["", "\ufeff"]) + dice.choice([text, text.rstrip()])


def sentences(repo):
    return set(re.findall(r"The [\w /]+ service keeps record number \d+", "".join(tree(repo).values())))


@pytest.mark.parametrize("seed", range(12))
def test_no_fix_fails_or_loses_a_sentence(make_repo, seed):
    dice = random.Random(seed)
    files = {name: some_text(dice, name) for name in ("CLAUDE.md", "GEMINI.md", "docs/a.md", *HEADED)}
    repo = make_repo(files | {"src/a.py": ""})
    before = sentences(repo)

    def project():
        return project_in(repo, "claude codex cursor gemini")

    codes = tuple(dict.fromkeys(place.split()[-1] for place in places(project())))
    for options in ({}, {"codes": codes}, {"move": ("Storage",)}, {"budget": 50}):
        with contextlib.suppress(TareError):
            fix(project(), FixParams(**options, write=True))
        assert sentences(repo) >= before
    first_instructions(project(), InitParams())
    assert sentences(repo) >= before
    assert any(tree(repo).get(name) != text for name, text in files.items())
