import sys

from scripts.record_conformance import differences, record_case
from tests.support.driver import posix_only

# Stands in for an agent: it sends CLAUDE.md twice without its last line, and one skill by name.
AGENT = f"""#!{sys.executable}
import json, os, sys, urllib.request
text = open("CLAUDE.md").read().splitlines()[0]
body = {{"tools": ["Read"], "messages": [sys.argv[2], text, text, "- kit"]}}
urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"], json.dumps(body).encode())
"""


@posix_only("its agent is a script with a #! line")
def test_what_an_agent_sends_is_recorded_and_drift_is_named(tmp_path):
    (tmp_path / "agent").write_text(AGENT)
    (tmp_path / "agent").chmod(0o755)
    files = {
        "repo/CLAUDE.md": "BODY_A_END EXTRA_KEPT_END\nEXTRA_CUT_END",
        "repo/AGENTS.md": "BODY_B_END",
        "repo/.claude/skills/kit/SKILL.md": "HEAD_C_END BODY_C_END",
    }
    seen = record_case(str(tmp_path / "agent"), {"agent": "claude"}, {"cwd": "repo", "files": files}, None)
    assert seen == {
        "loaded": ["repo/CLAUDE.md"],
        "listed": ["repo/.claude/skills/kit/SKILL.md"],
        "copies": {"repo/CLAUDE.md": 2},
        "present_text": ["EXTRA_KEPT_END"],
        "absent_text": ["EXTRA_CUT_END", "HEAD_C_END"],
    }
    assert list(differences({**seen, "loaded": ["repo/AGENTS.md"]}, seen)) == [
        "loaded lost repo/AGENTS.md",
        "loaded gained repo/CLAUDE.md",
    ]
