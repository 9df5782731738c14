import os

import pytest

from tests.support.driver import tare, tare_json


def test_json_names_each_file_and_the_accuracy(tmp_path, home):
    (tmp_path / "a.md").write_text("hello, world")
    (tmp_path / "b.md").write_text("hello, world", "utf-8-sig")
    assert tare_json("count", tmp_path / "a.md", tmp_path / "b.md", "--model", "gpt-5.5", home=home) == {
        "files": [{"path": str(tmp_path / "a.md"), "tokens": 3}, {"path": str(tmp_path / "b.md"), "tokens": 3}],
        "total": 6,
        "model": "gpt-5.5",
        "accuracy": "exact",
    }


def test_the_default_model_is_the_first_active_agents(make_repo, home, monkeypatch):
    monkeypatch.chdir(make_repo({"CLAUDE.md": "Hello", ".claude/settings.json": '{"model": "claude-opus-4-5"}'}))
    assert tare("count", "CLAUDE.md", home=home).stdout == "1  CLAUDE.md\nTokens for claude-opus-4-5 (fitted)\n"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: os.mkfifo(path), "is not a file"),
        (lambda path: path.write_text("hello", "utf-16"), "is not UTF-8"),
        (lambda path: path.write_text("hello", "utf-16-le"), "holds NUL bytes"),
        (lambda path: path.touch() or os.truncate(path, 100 * 2**20), "over the limit of 32 MiB"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, home, make, message):
    make(tmp_path / "a.md")
    done = tare("count", tmp_path / "a.md", "--model", "opus", home=home)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_named_tokenizer_counts_exactly_and_its_truncation_is_ignored(tmp_path, home):
    (tmp_path / "tokenizer.json").write_text(
        '{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"},'
        '"truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},'
        '"model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}'
    )
    (tmp_path / "a.md").write_text("one two three four, five!")
    result = tare_json("count", tmp_path / "a.md", "--tokenizer", tmp_path, home=home)
    assert (result["total"], result["accuracy"]) == (5, "exact")
    done = tare("count", tmp_path / "a.md", "--tokenizer", tmp_path / "a.md", home=home)
    assert (done.returncode, "cannot be loaded" in done.stderr) == (2, True)
