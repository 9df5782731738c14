import json
import random
import re
import tomllib
from pathlib import Path

import json5
import pytest

from lsp_server.base.errors import TareError
from lsp_server.workspace.config_edits import SettingEdit, edited, holds, inverse
from lsp_server.workspace.config_edits_history import applied, reverted

JSON, TOML = Path("settings.json"), Path("config.toml")
DENY = SettingEdit(JSON, "add", ("permissions", "deny"), "Agent(x)")
SERVER = SettingEdit(TOML, "set", ("mcp_servers", "db", "enabled"), False)


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (None, DENY, '{\n  "permissions": {\n    "deny": [\n      "Agent(x)"\n    ]\n  }\n}\n'),
        ('{"permissions": {"deny": ["a"]}}', DENY, '{"permissions": {"deny": ["a", "Agent(x)"]}}'),
        (
            '{\r\n\t"a": 1 // why\r\n}',
            SettingEdit(JSON, "set", ("b", "é"), False),
            '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"é": false\r\n\t}\r\n}',
        ),
        (
            "{\n  permissions: {deny: [\n    'a',\n  ]},\n}",
            DENY,
            "{\n  permissions: {deny: [\n    'a',\n    \"Agent(x)\",\n  ]},\n}",
        ),
        (
            '{"a": true, "a": true /* on */}',
            SettingEdit(JSON, "set", ("a",), False),
            '{"a": true, "a": false /* on */}',
        ),
        (None, SERVER, "[mcp_servers.db]\nenabled = false\n"),
        ('[mcp_servers.db]\nenv.A = "b"', SERVER, '[mcp_servers.db]\nenv.A = "b"\nenabled = false'),
        (
            '[mcp_servers.db] # ours\r\ncommand = "x"\r\n\r\n[other]\r\na = 1\r\n',
            SERVER,
            '[mcp_servers.db] # ours\r\ncommand = "x"\r\nenabled = false\r\n\r\n[other]\r\na = 1\r\n',
        ),
    ],
)
def test_an_edit_follows_the_layout_and_its_inverse_undoes_it(before, edit, after):
    assert edited(before, edit) == after
    assert edited(after, edit) == after
    assert edited(after, inverse(before, edit)) == before


@pytest.mark.parametrize(
    ("text", "edit", "cause"),
    [
        ('{\n"key": "sk-secret",\n', DENY, "not valid JSON"),
        ("[]", DENY, "does not hold a JSON object"),
        ('{"permissions": 3}', DENY, "permissions does not hold keys"),
        ('{"permissions": {"deny": "Bash"}}', DENY, "permissions.deny is not a list"),
        ("key = sk-secret", SERVER, "not valid TOML"),
    ],
)
def test_a_broken_file_is_refused_and_not_quoted(text, edit, cause):
    with pytest.raises(TareError, match=cause) as refusal:
        edited(text, edit)
    assert "sk-secret" not in str(refusal.value)


def test_toml_with_mixed_line_ends_and_no_last_one_can_be_edited():
    assert edited("# ours\n[a]\r\nb = 1\r\nc = 2", SettingEdit(TOML, "unset", ("a", "c"))) == "# ours\n[a]\r\nb = 1"


def test_what_someone_else_wrote_meanwhile_stays():
    other = SettingEdit(JSON, "add", ("permissions", "deny"), "Bash")
    text, history = applied('{\n  "permissions": {}\n}\n', (), DENY)
    text, history = applied(text, history, other)
    text = edited(text, SettingEdit(JSON, "set", ("model",), "opus"))
    for edit in (DENY, other):
        text, history = reverted(text, history, edit)
    assert (text, history) == ('{\n  "permissions": {},\n  "model": "opus"\n}\n', ())


def some_data(dice, depth=0):
    """`a` and `b` hold tables, `l` a list, and the others plain values."""
    data = {}
    for key in dice.sample(["a", "b", "l", "v", "名 #"], dice.randrange(5)):
        if key == "l":
            data[key] = dice.sample(["x", "y", "// z]"], dice.randrange(4))
        elif key not in "ab":
            data[key] = dice.choice([True, 1, 'a"}, '])
        elif depth < 2:
            data[key] = some_data(dice, depth + 1)
    return data


def some_json(dice):
    text = json.dumps(some_data(dice), indent=dice.choice([None, 0, 2, 4, "\t"]), ensure_ascii=dice.random() < 0.5)
    if dice.random() < 0.3:
        text = re.sub(r"(?<![\[{])(?=\n\s*[\]}])", ",", text)
    text = re.sub("\n", lambda _: dice.choice(["\n", "\n", "\n", " // note\n", "\n/* note */\n"]), text)
    return text + dice.choice(["", "\n"])


def some_toml(dice):
    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f'"{key}" = {inline(item)}' for key, item in value.items()) + "}"
        return json.dumps(value)

    def lines(data, above):
        tables = [key for key, value in data.items() if isinstance(value, dict) and dice.random() < 0.8]
        for key in (key for key in data if key not in tables):
            yield f'"{key}" = {inline(data[key])}'
            yield from dice.choice([[], [], [""], ["# note"]])
        for key in tables:
            yield f"[{'.'.join([*above, key])}]"
            yield from lines(data[key], [*above, key])

    return "\n".join(lines(some_data(dice), [])) + dice.choice(["", "\n"])


def some_edit(dice, path, actions):
    action, above = dice.choice(actions), tuple(dice.choices("ab", k=dice.randrange(3)))
    if action in ("add", "remove"):
        return SettingEdit(path, action, (*above, "l"), dice.choice(["x", "new"]))
    return SettingEdit(path, action, (*above, dice.choice(["v", "p@m"])), False if action == "set" else None)


def leaves(data, above=()):
    for key, value in data.items():
        if isinstance(value, dict):
            yield from leaves(value, (*above, key))
        elif value != []:
            yield (*above, key), value


FORMATS = [(JSON, some_json, json5.loads), (TOML, some_toml, tomllib.loads)]


@pytest.mark.parametrize(("path", "some_text", "parse"), FORMATS)
def test_an_edit_changes_its_own_key_alone(path, some_text, parse):
    dice = random.Random(1)
    for _ in range(150):
        newline = dice.choice(["\n", "\r\n"])
        before = some_text(dice).replace("\n", newline)
        edit = some_edit(dice, path, ["set", "add", "unset", "remove"])
        after, history = applied(before, (), edit)
        assert holds(after, edit)
        old, new = dict(leaves(parse(before))), dict(leaves(parse(after))) if after else {}
        assert [pair for pair in new.items() if pair[0] != edit.keys] == [p for p in old.items() if p[0] != edit.keys]
        assert (after or "").count("note") == before.count("note")
        if "\r\n" in before:
            assert not re.search("(?<!\r)\n", after or "")
        if after != before:
            assert reverted(after, history, edit) == (before, ())


@pytest.mark.parametrize(("path", "some_text", "parse"), FORMATS)
def test_edits_are_taken_back_in_any_order(path, some_text, parse):
    dice = random.Random(2)
    for _ in range(40):
        before = dice.choice([None, "", some_text(dice), some_text(dice)])
        text, history = before, ()
        for _ in range(4):
            text, history = applied(text, history, some_edit(dice, path, ["set", "add"]))
        for each in dice.sample(history, len(history)):
            text, history = reverted(text, history, each.edit)
        assert text == before
