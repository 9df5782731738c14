import pytest

from tests.support.core import places, project_in, prose

OTHER_TOOL = '[tool.ruff]\nexclude = ["old"]\nbudget = 1\nclaude = 2\n\n'


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("[tool.tare]\nagents = ['claude']\nexclude = 7\n", "pyproject.toml:8 unreadable"),
        ("[tool.tare.budget]\ncodex = 9000\nclaude = 1\n", "pyproject.toml:8 over-budget"),
        ("[tool.tare]\nbudget = { claude = 1 }\n", "pyproject.toml:7 over-budget"),
    ],
)
def test_a_problem_is_on_tares_line_and_not_on_another_tools(make_repo, own, expected):
    assert places(project_in(make_repo({"CLAUDE.md": prose(3), "pyproject.toml": OTHER_TOOL + own}))) == [expected]
