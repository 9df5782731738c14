"""A rule is read once for all starting folders, which must not hide what differs between them."""

from lsp_server.agents.registry import AGENTS
from tests.support.core import project_in, rule

RULE = ".claude/rules/style.md"


def appearances(project, folder, name):
    loadout = project.started_in(AGENTS["claude"], project.root / folder)
    return [(source.kind, source.state) for source in loadout.walk() if source.real == project.root / name]


def test_a_linked_rule_loads_only_where_its_target_is_below_the_start(make_repo):
    repo = make_repo({"docs/style.md": "Be plain.", "app/CLAUDE.md": "Hi."}, {RULE: "../../docs/style.md"})
    project = project_in(repo)
    states = [appearances(project, folder, "docs/style.md") for folder in (".", "app", "docs")]
    assert states == [[("rule", "loaded")], [("rule", "ignored")], [("rule", "loaded")]]


def test_what_a_rule_imports_depends_on_the_start(make_repo):
    project = project_in(make_repo({RULE: "See @../../docs/more.md", "docs/more.md": "More.", "app/CLAUDE.md": "Hi."}))
    states = [appearances(project, folder, "docs/more.md") for folder in (".", "app")]
    assert states == [[("import", "loaded")], [("import", "ignored")]]


def test_a_rule_that_is_also_imported_is_sent_once_from_every_folder(make_repo):
    project = project_in(make_repo({RULE: "Be plain.", "CLAUDE.md": f"@{RULE}", "app/CLAUDE.md": f"@../{RULE}"}))
    for folder in ("app", ".", "app"):
        assert [state for _, state in appearances(project, folder, RULE)].count("loaded") == 1


def test_a_scoped_rule_follows_what_was_read_and_its_own_edits(make_repo):
    project, claude = project_in(make_repo({RULE: rule("paths: app/**")})), AGENTS["claude"]

    def state(project, *read):
        loadout = project.loadout(claude, read=[project.root / name for name in read])
        return next(source.state for source in loadout.sources if source.kind == "rule")

    assert [state(project), state(project, "app/a.py"), state(project, "lib/a.py")] == ["lazy", "loaded", "lazy"]
    assert state(project.changed({project.root / RULE: rule("paths: lib/**")}), "lib/a.py") == "loaded"
