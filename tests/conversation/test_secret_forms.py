import base64
import json
import shlex
import string
import time
from urllib.parse import quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.base.secrets import MASK, holds_keys, masked_file, masked_text, secret_spans, title_of
from tests.support.driver import tare
from tests.support.secret_samples import FORMS, LOOK_ALIKES, PASSWORD_FORMS, TOKEN_FORMS, fake

TEXTS = [form.replace("§", secret) for form, secret in FORMS]
KEY = fake("a key")


def leaked(output):
    return [form for form, secret in FORMS if secret in output]


@pytest.mark.parametrize(
    "written",
    [
        str,
        lambda text: f"Do this:\n{text}\nThen go on.",
        lambda text: f"\ufeff{text}\n".replace("\n", "\r\n"),
        lambda text: f"Do this:\n{text}\nThen go on.".replace("\n", "\r"),
        lambda text: "".join(f"{number:6}\t{line}\n" for number, line in enumerate(text.split("\n"), 1)),
        lambda text: json.dumps(text, ensure_ascii=False),
        lambda text: json.dumps(json.dumps(text, ensure_ascii=False), ensure_ascii=False),
    ],
    ids=["alone", "in prose", "BOM and CRLF", "lone CR", "with line numbers", "as JSON", "as JSON in JSON"],
)
def test_every_form_loses_its_secret_and_nothing_else(written):
    forms = [(form.replace("\r", ""), secret) for form, secret in FORMS]
    masked = [masked_text(written(form.replace("§", secret))) for form, secret in forms]
    assert masked == [written(form.replace("§", MASK)) for form, _ in forms]


@pytest.mark.parametrize("password", ["hunter2", "swordfish", "S3cr3t!x", fake("letters", 16, string.ascii_lowercase)])
def test_a_password_need_not_look_random(password):
    assert [form for form in PASSWORD_FORMS if password in masked_text(form.replace("§", password))] == []


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits, "0123456789abcdef"])
def test_any_generated_value_is_found(alphabet):
    samples = [(form, fake(f"{form}{size}", size, alphabet)) for form in TOKEN_FORMS for size in range(28, 38)]
    assert [(form, key) for form, key in samples if key in masked_text(form.replace("§", key))] == []


@pytest.mark.parametrize("password", ["x", "cat", "tiger"])
def test_a_few_letters_are_a_password_where_nothing_else_can_stand(password):
    forms = [
        *("db:\n  password: §\n", "password = §", "db.password=§", "PGPASSWORD=§ psql", '{"password": "§"}'),
        *("serve --password §", "serve --password § --port 1", "serve --password=§", "https://h/?user=b&password=§"),
        *("<password>§</password>", "user: bob, password: §", "The admin password: §.", "machine h login b password §"),
    ]
    assert [masked_text(form.replace("§", password)) for form in forms] == [form.replace("§", MASK) for form in forms]


@pytest.mark.parametrize(
    "password",
    [
        *("hunter", "Swordfish", "123456", "correct-horse-battery", "hunter22"),
        *("elephant", "chocolate", "butterfly", "Crystal", "blessed", "viking", "unicorn", "victory", "titanic"),
    ],
)
def test_a_sentence_that_tells_a_password_is_masked(password):
    forms = [
        *("my password is §", "The wifi password is §.", "Log in as bob, and the password is §, then retry."),
        *("the password for bob is §; it fails", "My password was § but it expired", "The admin password is **§**."),
    ]
    assert [masked_text(form.replace("§", password)) for form in forms] == [form.replace("§", MASK) for form in forms]


@pytest.mark.parametrize("form", ["password is **`§`** there", "password is ``§`` there", "password is “§” there"])
def test_a_password_in_typeset_quotes_is_masked(form):
    assert masked_text(form.replace("§", "hunter")) == form.replace("§", MASK)


def test_a_remark_on_a_password_stays():
    texts = [
        *("The password is compromised.", "My password is strong and private.", "The root password is blank."),
        *("The password is **always** hashed.", "The default password is public knowledge", "assert password is None"),
        *("The password is case-sensitive.", "If the password is stale, ask.", 'raise Error("Password is junk")'),
        *("The password is rotated.", "The admin password is temporary, so change it.", "Our password was rejected."),
    ]
    assert list(map(masked_text, texts)) == texts


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf_16_that_is_passed_on_as_utf_8_hides_no_secret(encoding):
    def readable(masked):
        return masked.replace("\0", "").lstrip("\ufffd")

    text = f"API_KEY={KEY}\r\nDB=correct-horse\r\n".encode(encoding).decode(errors="replace")
    assert readable(masked_text(text)) == f"API_KEY={MASK}\r\nDB=correct-horse\r\n"
    assert "horse" not in readable(masked_file(".env", text))


def test_a_short_word_after_password_stays_in_prose_and_code():
    texts = [
        *("Use --password when you log in.", "Give it with --password too", "--password TEXT", "The password is weak."),
        *("    password: str", "    password: Text", "self.password = word", "    password = row", "f(password=word)"),
        *("{ user: name, password: word }", "Password: see the vault", "- Reset password: works", "PASSWORD=$x"),
    ]
    assert list(map(masked_text, texts)) == texts


@pytest.mark.parametrize(
    "encode",
    [lambda text: base64.b64encode(text.encode()).decode(), lambda text: text.encode().hex(), quote_plus],
    ids=["base64", "hex", "percent"],
)
def test_an_encoding_hides_no_secret_and_makes_none(encode):
    assert masked_text(f"Run {encode('postgres://bob:hunter22@db/shop')} now") == f"Run {MASK} now"
    told = f'password: "p@ss w0rd!"\nSent {encode("bob:p@ss w0rd!")} and {encode("a plain sentence/here")}'
    assert masked_text(told) == f'password: "{MASK}"\nSent {MASK} and {encode("a plain sentence/here")}'


def test_quotes_of_html_hide_no_secret():
    assert "hunter22" not in masked_text("{&quot;password&quot;: &quot;hunter22&quot;}")


def test_look_alikes_survive():
    assert list(map(masked_text, LOOK_ALIKES)) == LOOK_ALIKES


def test_a_private_key_is_masked_to_its_last_line():
    lines = ["-----BEGIN PRIVATE" + " KEY-----", fake("body", 64), "Qx7wZp==", "-----END PRIVATE KEY-----"]
    numbered = "".join(f"{number:6}\t{line}\n" for number, line in enumerate(lines, 1))
    assert masked_text(numbered) == numbered.replace(lines[1], MASK).replace(lines[2], MASK)


def test_a_long_secret_is_masked_whole_wherever_it_stands():
    key = fake("long", 5000)
    assert masked_text(f"token={key} and again {key}.") == f"token={MASK} and again {MASK}."
    assert title_of(f"Try token={key} now", 80) == f"Try token={MASK} now"


def test_no_form_reaches_a_note(tmp_path, home):
    messages = []
    for number, text in enumerate(TEXTS + LOOK_ALIKES):
        messages += [{"role": "user", "content": f"Step {number}:\n{text}\n"}, {"role": "assistant", "content": "Yes."}]
    (tmp_path / "talk.json").write_text(json.dumps(messages))
    note = tare("compact", tmp_path / "talk.json", "--budget", 50_000, home=home).stdout
    assert leaked(note) == []
    assert [number for number in range(len(TEXTS)) if f"Step {number}:" not in note] == []
    assert [line for text in LOOK_ALIKES for line in text.splitlines() if line not in note] == []


def test_no_form_reaches_show(make_repo, home):
    repo = make_repo({"AGENTS.md": "\n\n".join(TEXTS + LOOK_ALIKES)})
    shown = tare("show", repo, "--agent", "codex", home=home).stdout
    assert leaked(shown) == []
    assert [text for text in LOOK_ALIKES if text not in shown] == []


def test_no_form_reaches_a_listing_of_servers(make_repo, home):
    entries = []
    for text in TEXTS:
        entries += [
            {"command": "serve", "args": [text]},
            {"command": "serve", "args": shlex.split(text.replace("\\\n", ""))},
            {"command": "sh", "args": ["-c", text]},
            {"command": "serve", "env": {"SETTING": text}},
            {"type": "http", "url": "https://example.com/mcp", "headers": {"X-Setting": text}},
        ]
        if text.startswith("https://"):
            entries.append({"type": "http", "url": text})
    repo = make_repo({".mcp.json": json.dumps({"mcpServers": {f"s{n}": entry for n, entry in enumerate(entries)}})})
    listing = tare("mcp", "--list", "--format", "json", "--agent", "claude", cwd=repo, home=home).stdout
    assert listing.count("sh -c") == len(TEXTS)
    assert leaked(listing) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffA=one\r\nexport B = two # three\r\nEMPTY=\r\n", "\ufeffA=§\r\nexport B = §\r\nEMPTY=\r\n"),
        ('A="one\ntwo=\\"three\nfour"\nB=\'five\nsix=\'\nC=seven', "A=§\nB=§\nC=§"),
        ("A=one\\\ntwo=three\n# OLD=four\n# it was five", "A=§\n# OLD=§\n§"),
        (f"A=-----BEGIN\n{KEY}=\nQx7wZpA=\n", "A=§\n§\n§\n"),
        ('{\n  "name": "one",\n  "list": [\n    "two"\n  ]\n}', '{\n  "name": §\n  "list": [\n    §\n  ]\n}'),
        ("db:\n  note: |\n    one: two\n  user: three\n", "db:\n  note: §\n  user: §\n"),
        ("[default]\nregion = one\nmachine two login three\nhost:5432:db:app:four", "[default]\nregion = §\n§\n§"),
    ],
)
def test_a_file_of_keys_keeps_only_its_names(text, expected):
    assert masked_file("app/.env", text) == expected.replace("§", MASK)


def test_another_file_keeps_its_values():
    assert masked_file(".env.example", f"PORT=80\nTOKEN={KEY}") == f"PORT=80\nTOKEN={MASK}"


def test_key_files():
    keys = (
        ".env C:\\app\\.ENV.local .envrc prod.env .ssh/id_rsa tls.key .aws/credentials .kube/config secrets.prod.yaml"
    )
    others = ".env.example .env.local.sample secrets.py env.ts keys.md id_rsa.pub config.json .environment.md"
    assert [path for path in (keys + " " + others).split() if holds_keys(path)] == keys.split()


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*TEXTS, *LOOK_ALIKES, *"\\\"'\n İ=", "\\n"]), max_size=6).map("".join))
def test_spans_are_in_order_and_within_the_text(text):
    edges = [edge for span in secret_spans(text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_masking_twice_changes_nothing():
    masked = list(map(masked_text, TEXTS))
    assert list(map(masked_text, masked)) == masked


@pytest.mark.parametrize(
    "unit",
    ["key=", "key='a ", "://a:", "curl -u ", "eyJ", "sk-", "\\", " ", "a", "cookie: a", "PRIVATE KEY-----", 'A="""\n'],
)
def test_work_grows_no_faster_than_hostile_text(unit):
    def work(size):
        text = unit * (size // len(unit))
        started = time.process_time()
        secret_spans(text, any_value=True)
        masked_file(".env", text)
        return time.process_time() - started

    # Quadratic work would be 400 times as much.
    assert work(60_000) < 80 * max(work(3_000), 0.002)
