"""A typed secret reaches the model and never the disk; a file's secret reaches neither."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.chat.unstored_secrets import StreamMask, UnstoredSecrets

TOKEN = "ghp_" + "Zq7a1B2c3D4e5F6g7H8i9J0kLmN1oP2qR3sT"
PASSWORD = "tr0ub*4dor&3_x9Qz"  # only its name tells it, and Markdown escapes it
PHRASE = "correct horse battery 9"
TYPED = f'Use {TOKEN}, password="{PASSWORD}" and passphrase="{PHRASE}" for the release job.'
PARTS = [TOKEN[4:16], TOKEN[-12:], PASSWORD[:6], PASSWORD[-6:], "horse"]


def stored(home):
    return "".join(path.read_text(errors="replace") for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_typed_secret_reaches_the_model_and_is_not_stored(make_repo, home, start, model, api):
    repo = make_repo({"a.txt": f"{PASSWORD}\n"})
    editor = start(repo, {"api": api, "autoMemory": True})
    editor.agrees = True
    note = {"topic": "deploy", "kind": "project", "description": "", "text": f"Log in with {PASSWORD}"}
    calls = [
        ("run", {"command": f'''echo {"x" * 44} "{PASSWORD}" {TOKEN}'''}),
        ("read", {"path": "a.txt"}),
        ("remember", note),
        ("edit", {"path": "b.txt", "old_text": "", "new_text": PHRASE}),
    ]
    model.steps += [{"text": f"So {PHRASE} and {PASSWORD}.", "thinking": PASSWORD, "calls": calls}, "Words. " * 900]
    assert f"So {PHRASE} and {PASSWORD}." in editor.say(TYPED)
    assert json.dumps(TYPED) in model.sent
    assert f'"{PASSWORD}"' in json.dumps(model.requests[-1]["messages"][-6:]).replace(json.dumps(TYPED), "")
    assert (repo / "b.txt").read_text() == PHRASE

    model.summary = f"They use {PASSWORD}."
    model.steps.append({"text": f"It begins {TOKEN[:20]}", "then": {"message": f"Refused {PASSWORD}"}})
    for text in ("And?", f"/memory add login {PASSWORD}", f"/compact --preview {PASSWORD}", f"/compact {PASSWORD}"):
        editor.say(text)
    editor.say(f"/skills off {PASSWORD}")
    assert "release job" in stored(home)
    assert [part for part in PARTS if part in stored(home)] == []

    later = start(repo, {"api": api})
    assert "damaged" not in json.dumps(later.resume(editor.session))
    later.say("/undo")
    later.say("Go on")
    assert "Use [secret]" in model.sent


@given(st.lists(st.integers(1, 9), min_size=1), st.booleans())
def test_no_split_of_a_reply_stores_a_secret(sizes, was_typed):
    secrets, reply = UnstoredSecrets(), f"Try {TOKEN} now 好.\n"
    if was_typed:
        secrets.learn(TYPED)
        reply += f"Then {PHRASE}. Or\n`{PASSWORD}`, of course.\n"
    mask, kept, rest = StreamMask(secrets), "", reply
    while rest:
        sizes.append(size := sizes.pop(0))
        kept, rest = kept + mask.storable(rest[:size]), rest[size:]
    assert [part for part in PARTS if part in kept] == []
    assert kept.endswith("Then [secret]. Or\n`[secret]`, of course.\n" if was_typed else "[secret] now 好.\n")


def test_no_tool_gives_the_values_of_a_file_of_keys(make_repo, home, start, model):
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    files = {
        ".env": "MAILER=PRIVATE-0123456789\n",
        "values": "MAILER=PRIVATE\n",
        "notes.txt": f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n",
    }
    links = {"link.txt": ".env", ".env.local": "values", ".claude/commands/b.md": "../../.env"}
    editor = start(make_repo(files, links), agents=["claude"])
    editor.agrees = True
    model.will_call(
        ("read", {"path": "link.txt"}),
        ("read", {"path": ".env.local"}),
        ("skill", {"name": "b"}),
        ("run", {"command": "cut -d= -f2 link.txt | tr '\\n' ' '; echo is it"}),
        ("read", {"path": "notes.txt", "offset": 2, "limit": 1}),
        ("search", {"pattern": "MIIE|MAILER", "glob": "*.txt"}),
        ("edit", {"path": ".env", "old_text": "MAILER=", "new_text": "SENDER="}),
    )
    editor.say("Go")
    assert model.results[:2] == ["MAILER=[secret]"] * 2
    assert len(editor.questions) == 4
    assert "+SENDER=[secret]" in stored(home)
    assert "PRIVATE" not in stored(home)
    assert "PRIVATE" not in model.sent
    assert body not in model.sent
