"""Words on their way into Markdown."""

import pytest

from lsp_server.base.wording import markdown_text
from tests.support.driver import tare


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Run `tare off skill:a_` (or `**/*.py`) *now*", r"Run `tare off skill:a_` (or `**/*.py`) \*now\*"),
        ("A lone ` and ``two``", r"A lone \` and \`\`two\`\`"),
        ("`a``b`", r"\`a\`\`b\`"),
        ("`<b>` `[a](b)` `a|b`", r"\`\<b\>\` \`\[a\](b)\` \`a\|b\`"),
    ],
)
def test_only_a_plain_code_span_stays_markup(text, written):
    assert markdown_text(text) == written


def test_a_note_names_its_command_as_code(make_repo, home):
    repo = make_repo({".mcp.json": '{"mcpServers": {"docs": {"command": "docs"}}}'})
    assert "run `tare mcp`" in tare("context", repo, home=home).stdout
