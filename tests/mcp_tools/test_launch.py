from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.agents.agent import McpServer
from lsp_server.base.errors import TareError
from lsp_server.mcp_tools.launch import expand, offers, read_launch
from lsp_server.mcp_tools.secrets import hider, shown

ROOT = Path("/code/app")
KEY = "ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4"


def server(entry, path=ROOT / ".mcp.json", scope="project"):
    return McpServer("s", path, 0, scope, entry)


def launch(entry):
    return read_launch(server(entry), ROOT)


def test_every_spelling_of_a_server_shares_its_measurement():
    assert (
        launch({"command": "npx", "args": ["kit", 8], "env": {"A": "b"}}).key
        == launch({"type": "local", "command": ["npx", "kit", "8"], "environment": {"A": "b"}}).key
        == read_launch(
            server({"command": "npx", "args": ["kit", "8"], "env": {"A": "b"}}, ROOT / ".kiro/settings/mcp.json"),
            ROOT / "src",
        ).key
    )
    assert len({launch({name: "https://a.test"}).key for name in ("url", "httpUrl", "serverUrl")}) == 1


def test_another_project_or_environment_is_another_server():
    entry, other = {"command": "node", "args": ["server.js"]}, Path("/code/other")
    assert launch(entry).key != read_launch(server(entry, other / ".mcp.json"), other).key
    assert launch(entry).key != launch({**entry, "env": {"TOOLSETS": "all"}}).key


def test_variables():
    env = {"A": "${K}", "B": "${env:K}", "C": "{env:K}", "D": "$K", "E": "${NO:-x}", "F": "pa$K", "G": "$NO"}
    filled = expand(launch({"command": "sh", "args": ["${workspaceFolder}", "echo $K"], "env": env}), {"K": "v"})
    assert filled.command == ("sh", str(ROOT), "echo $K")
    assert list(filled.env.values()) == ["v", "v", "v", "v", "x", "pa$K", "$NO"]
    with pytest.raises(TareError, match="only its own editor"):
        expand(launch({"url": "https://a.test/${input:key}"}), {})


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({}, "ab"),
        ({"includeTools": ["a"]}, "a"),
        ({"enabled_tools": ["a", "b"], "disabled_tools": ["a"]}, "b"),
        ({"tools": ["*"]}, "ab"),
        ({"tools": []}, ""),
        ({"disabledTools": ["b"]}, "a"),
    ],
)
def test_tool_lists(entry, expected):
    assert "".join(name for name in "ab" if offers(server(entry), name)) == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            {"command": ["npx", "-y", "@a/server-filesystem@2026.8.31", "/a b"]},
            "npx -y @a/server-filesystem@2026.8.31 '/a b'",
        ),
        (
            {"command": ["x", "--api-key", "short", "--token=short", "--port", "1"]},
            "x --api-key *** --token=*** --port 1",
        ),
        ({"command": ["x", "--password=a(b$c", "--url=db://me:a;b@h"]}, "x --password=*** --url=db://me:***@h"),
        ({"command": ["x", KEY, f"--id={KEY}"]}, "x *** --id=***"),
        ({"command": ["x", "postgres://me:p@ss@db/app"]}, "x postgres://me:***@db/app"),
        ({"command": ["x", "--header", "Authorization: Bearer short"]}, "x --header 'Authorization: Bearer ***'"),
        ({"command": ["x", "--config", '{"apiKey":"short"}']}, """x --config '{"apiKey":"***"}'"""),
        ({"command": ["docker", "-e", "DB=short", "-e", "TOKEN"]}, "docker -e DB=*** -e TOKEN"),
        ({"command": ["x", "--token", "${TOKEN}", "${API_KEY:-short}"]}, "x --token ${TOKEN} ${API_KEY:-***}"),
        ({"command": "x", "env": {"A": "short", "B": "${GH}", "C": "${D:-short}"}}, "A=*** B=${GH} C=${D} x"),
        ({"url": f"https://a.test/{KEY}/mcp?k=short"}, "https://a.test/***/mcp?k=***"),
        ({"url": "https://a.test/123e4567-e89b-12d3-a456-426614174000"}, "https://a.test/***"),
        (
            {"url": "https://a.test", "headers": {"X": "short", "Y": "Bearer ${GH}"}},
            "https://a.test (X: ***, Y: ${GH})",
        ),
        ({"command": ["sh", "-c", "curl -u me:short h | serve"]}, "sh -c 'curl -u me:*** h | serve'"),
        ({"command": ["curl", "-u", "me:a b", "h"]}, "curl -u me:*** h"),
        ({"command": ["x", "--password", "two words;&"]}, "x --password ***"),
        ({"command": ["sh", "-c", 'PASSWORD="a b;c" x']}, """sh -c 'PASSWORD="***" x'"""),
        # What decides which code runs, or where a request goes, stays in sight.
        ({"command": ["sh", "-c", "TOKEN=a;$(fetch b)"]}, "sh -c 'TOKEN=***;$(fetch b)'"),
        ({"command": ["sh", "-c", "echo a://b:c;run;@d"]}, "sh -c 'echo a://b:c;run;@d'"),
        ({"command": "x", "env": {"NODE_OPTIONS": "--require ./a.js"}}, "NODE_OPTIONS='--require ./a.js' x"),
        ({"command": ["./tool0123456789abcdefghij"]}, "./tool0123456789abcdefghij"),
        ({"url": "https://a1b2c3d4e5f6g7h8i9j0k1.test/mcp"}, "https://a1b2c3d4e5f6g7h8i9j0k1.test/mcp"),
    ],
)
def test_what_is_shown(entry, expected):
    assert shown(launch(entry)) == expected


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "-c", "TOKEN= RUNS"],
        ["sh", "-c", "TOKEN=abc|RUNS"],
        ["sh", "-c", "TOKEN=abc&RUNS"],
        ["sh", "-c", 'PASSWORD="$(RUNS)" x'],
        ["sh", "-c", 'PASSWORD="`RUNS`" x'],
        ["sh", "-c", "echo ' password='; RUNS; echo ''"],
        ["sh", "-c", "echo 'password=a1;RUNS' | sh"],
        ["sh", "-c", "x password: |\n RUNS"],
        ["sh", "-c", "--password=a1;RUNS"],
        ["cmd", "/c", "x", "--password=a1&RUNS"],
        ["gateway", "--stdio", "x --token=a1;RUNS"],
        ["docker", "run", "-e", "NODE_OPTIONS=--require=RUNS", "x"],
        ["npx", "-y", "RUNS0123456789abcdefghij"],
        ["x", "./RUNS0123456789abcdefghij.js"],
        ["x", "https://RUNS.test?a@b.test"],
    ],
)
def test_a_mask_hides_nothing_that_runs(command):
    assert "RUNS" in shown(launch({"command": command}))


@pytest.mark.parametrize(
    "code", ["git+https://a.test/kit.git@" + "5e" * 20, "a/kit#" + "5e" * 20, "kit@sha256:" + "5e" * 32]
)
def test_a_pinned_version_is_shown(code):
    assert code in shown(launch({"command": ["run", code]}))


def test_what_a_server_says_loses_its_secrets_and_keeps_its_names():
    entry = {"command": ["x", "${P}", "db://me:swordfish@h"], "env": {"SETS": "issues", "H": f"Bearer {KEY}"}}
    hide = hider(expand(launch(entry), {"P": "from-the-shell"}))
    assert hide(f"list_issues x{KEY} swordfish from-the-shell") == "list_issues x*** *** ***"


def test_a_short_value_is_masked_in_what_a_server_says_only_if_it_is_a_password():
    entry = {"command": ["x", "--password", "tiger"], "env": {"DB_PASSWORD": "4821", "DEBUG": "true", "PORT": "5432"}}
    hide = hider(expand(launch(entry), {}))
    assert hide("4821 and tiger are refused at 5432: true") == "*** and *** are refused at 5432: true"


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a$:{}-/@=? \n\0K"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("aK", max_size=2), inner, max_size=2),
    max_leaves=4,
)


KEYS = ["command", "args", "env", "cwd", "url", "headers", "type", "transport", "env_vars"]


@given(st.dictionaries(st.sampled_from(KEYS), values))
def test_any_entry_is_read_or_refused(entry):
    try:
        read = launch(entry)
        assert isinstance(shown(read), str)
        assert hider(expand(read, {"K": "v"}))("plain") == "plain"
    except TareError as error:
        assert "its entry" in str(error)
