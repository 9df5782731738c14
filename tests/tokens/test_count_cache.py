import json
import subprocess
import sys

from lsp_server.tokens import vocabulary
from lsp_server.tokens.counting import CLAUDE_NEW, CLAUDE_OLD, O200K, count
from tests.support.driver import cache_in, environment

COUNT = "import sys; from lsp_server.cli.main import main; main(); print('tiktoken' in sys.modules)"


def test_unchanged_text_is_counted_without_the_vocabulary_unless_the_cache_is_damaged(tmp_path, home):
    def run(text):
        (tmp_path / "a.md").write_text(text)
        command = [sys.executable, "-c", COUNT, "count", "a.md", "--model", "gpt-4o"]
        words = subprocess.run(
            command, cwd=tmp_path, env=environment(home), capture_output=True, text=True
        ).stdout.split()
        return words[0], words[-1]

    assert [run(text) for text in ("one two", "one two", "one two three")] == [
        ("2", "True"),
        ("2", "False"),
        ("3", "True"),
    ]
    cache = cache_in(home) / "counts"
    cache.write_bytes(cache.read_bytes()[:-9] + b"\x07" * 9)
    assert run("one two three") == ("3", "True")


def test_a_fresh_process_counts_as_one_with_the_whole_vocabulary(tmp_path, home):
    text = "# Cafe\u0301\n\nRun `npm test`, 规则。\n" + "".join(
        f"## Step {n}\n\nUse camelCase{n}.\n" for n in range(200)
    )
    (tmp_path / "a.md").write_bytes(text.encode())
    vocabulary.encoding()
    code = "import sys, json; from lsp_server.tokens import counting as c, vocabulary as v; t = json.load(sys.stdin)\n"
    code += "print(c.count(t, c.O200K), c.count(t, c.CLAUDE_NEW), c.count(t[9:99], c.CLAUDE_OLD), v.is_loaded())"
    done = subprocess.run([sys.executable, "-c", code], input=json.dumps(text), capture_output=True, text=True)
    whole = count(text, O200K), count(text, CLAUDE_NEW), count(text[9:99], CLAUDE_OLD)
    assert done.stdout.split() == [*map(str, whole), "False"]


def test_a_check_counts_an_edited_file_only_if_it_may_have_passed_its_limit(make_repo, home):
    text = "".join(f"## Step {n}\n\nRun the tests of part {n} before you push anything.\n\n" for n in range(200))
    repo = make_repo({"AGENTS.md": text})

    def check(added):
        (repo / "AGENTS.md").write_bytes((text + added).encode())
        command = [sys.executable, "-c", COUNT, "check", "--agent", "codex"]
        shown = subprocess.run(command, cwd=repo, env=environment(home), capture_output=True, encoding="utf-8").stdout
        return "file-too-large" in shown, shown.split()[-1]

    assert [check(added) for added in ("", "One more line.", "1, " * 1_000)] == [
        (False, "True"),
        (False, "False"),
        (True, "True"),
    ]
