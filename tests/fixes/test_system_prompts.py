"""A prompt file, a style and a hook's output are sent too, but they are no memory files."""

from dataclasses import replace

import pytest

from lsp_server.agents.sources import Link, Piece, Source
from lsp_server.fixes.budget_plan import fit
from lsp_server.fixes.safe import safe_fixes
from lsp_server.markdown.spans import Span
from tests.support.core import project_in, prose
from tests.support.fixing import offers

PARAGRAPH = "Run the data migration against the production database and restart it.\n"
UNTIDY = f"# Top\n\n\n\n\n\n| a        | b        |\n|----------|----------|\n\n@docs/a.md\n\n## Steps\n\n{prose(40)}"


def with_source(project, make):
    return project._replace(agents=tuple(replace(agent, preamble=lambda at: [make(at)]) for agent in project.agents))


def file_source(at, name, kind, *imports):
    path, links = at.root / name, tuple(Link(Span(0, 1), source.path) for source in imports)
    return Source(path, path, kind, "project", "loaded", (Piece(at.snapshot.text(path), 0), *imports), links=links)


def edited(project, repo):
    found = [
        offer.change for name in ("CLAUDE.md", "style.md") for offer in offers(project, repo / name, Span(0, 9999))
    ]
    changes = (*found, *safe_fixes(project), fit(project).change)
    return {project.name(path) for change in changes if change for path in change.texts}


@pytest.mark.parametrize("kind", ["prompt", "style"])
@pytest.mark.parametrize("name", ["style.md", "CLAUDE.md"])
@pytest.mark.parametrize("is_imported", [False, True])
def test_no_fix_edits_a_system_prompt_even_if_it_is_a_memory_file_too(make_repo, kind, name, is_imported):
    repo = make_repo({"CLAUDE.md": UNTIDY, "style.md": UNTIDY, "docs/a.md": prose(9, "a"), "top.md": f"@{name}"})
    project = project_in(repo, "claude", budget={"claude": 100})
    assert "CLAUDE.md" in edited(project, repo)

    def source(at):
        if is_imported:
            return file_source(at, "top.md", kind, file_source(at, name, "import"))
        return file_source(at, name, kind)

    assert name not in edited(with_source(project, source), repo)


@pytest.mark.parametrize("kind", ["prompt", "style", "hook"])
def test_a_paragraph_is_not_dropped_because_a_system_prompt_has_it(make_repo, kind):
    repo = make_repo({"CLAUDE.md": f"{PARAGRAPH}\nAnd more.\n", "style.md": PARAGRAPH})

    def source(at):
        if kind == "hook":
            return Source(None, None, kind, "project", "loaded", (Piece(PARAGRAPH),), cut_at=9)
        return file_source(at, "style.md", kind)

    project = with_source(project_in(repo, "claude", budget={"claude": 1}), source)
    assert list(safe_fixes(project)) == []
    assert fit(project).moves == ()
