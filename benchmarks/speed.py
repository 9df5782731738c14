"""Tare beside its yardsticks, in one run. Prints the tables of docs/speed.md. Linux only: it reads /proc.

    python -m benchmarks.speed WORKSPACES [--only edit check …]

WORKSPACES holds a clone named jint, for the editor's work, and clones with an AGENTS.md, for `tare check`. The first
run installs agnix and ctok under .tools/peers, which needs Python 3.12 or newer (--python).
"""

import argparse
import hashlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import context, everything
from benchmarks.measuring import cpu_seconds, megabytes, milliseconds, seconds
from tests.support.driver import TARE, Editor, environment
from tests.support.vocabulary import tiktoken_file

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".tools/peers"
VOCABULARY_URL = (
    "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"  # names tiktoken's cache file
)
Row = tuple[str, str, str, str, str]


def main() -> None:
    parts: dict[str, Callable[[Path, Path], Iterator[Row]]] = {
        "edit": edits,
        "start": start,
        "check": check,
        "count": count,
        "context": one_more_message,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspaces", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", nargs="+", choices=[*parts, "rest"], default=[*parts, "rest"])
    parser.add_argument("--python", default="python3.12")
    args = parser.parse_args()
    if not (PEERS / "bin/agnix").exists():
        subprocess.run([args.python, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "agnix", "ctok"], check=True)
    print("| Work | Tare | Beside it | Ratio | Target |\n|---|--:|--:|--:|---|")
    for name in (name for name in parts if name in args.only):
        with tempfile.TemporaryDirectory() as scratch:
            for row in parts[name](args.workspaces, Path(scratch).resolve()):
                print(f"| {' | '.join(row)} |", flush=True)
    if "rest" in args.only:
        everything.main()


def edits(workspaces: Path, scratch: Path) -> Iterator[Row]:
    repo = shutil.copytree(workspaces / "jint", scratch / "jint")
    for tree in ("", ", in 100,000 files"):
        if tree:
            _fill(repo / "many", files=100_000)
        with Editor(repo, scratch / "home") as tare, _bare(repo, scratch) as bare:
            typists = [Typist(editor, repo / "AGENTS.md") for editor in (tare, bare)]
            time.sleep(3)  # the first analysis, and the watcher
            turns = [[_burst(typist) for typist in typists] for _ in range(15)]  # as the machine's speed swings
            ours, theirs = map(statistics.median, zip(*turns, strict=True))
            yield _row(f"Edit to fresh lenses, 126 KB, two agents{tree}", ours, theirs, "≤ 0.5×")
            follow = statistics.median(seconds(typists[0].break_and_see) for _ in range(20))
            yield f"Edit to fresh diagnostics{tree}", milliseconds(follow), "", "", "≤ 100 ms"


def _burst(typist: "Typist") -> float:
    median = statistics.median(seconds(typist.type) for _ in range(40))
    time.sleep(0.3)  # so that Tare's diagnostics do not run in the other server's time
    return median


def _fill(top: Path, files: int) -> None:
    for number in range(files):
        (folder := top / f"{number // 1000}/{number // 10}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.cs").touch()


def start(workspaces: Path, scratch: Path) -> Iterator[Row]:
    repo = workspaces / "jint"

    def first_lens(launch: Callable[[], Editor]) -> float:
        began = time.perf_counter()
        with launch() as editor:
            Typist(editor, repo / "AGENTS.md")
            return time.perf_counter() - began

    pairs = [(first_lens(lambda: Editor(repo, scratch)), first_lens(lambda: _bare(repo, scratch))) for _ in range(9)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    yield _row("Start to first lens", ours, theirs, "≤ 1×")
    with Editor(repo, scratch) as editor:
        typist, pid, sizes = Typist(editor, repo / "AGENTS.md"), editor.process.pid, []
        for _ in range(2):
            for number in range(10_000):
                (typist.type if number % 200 else typist.break_and_see)()
            sizes.append(megabytes(pid, "VmRSS"))
        yield "Server's peak memory", f"{megabytes(pid, 'VmHWM')} MB", "", "", "< 170 MB"
        yield "Memory after 10,000 and 20,000 edits", f"{sizes[0]} and {sizes[1]} MB", "", "", "no growth"
        time.sleep(1)
        before = cpu_seconds(pid)
        time.sleep(10)
        yield "CPU while idle", f"{(cpu_seconds(pid) - before) / 10:.1%}", "", "", "none"


def check(workspaces: Path, scratch: Path) -> Iterator[Row]:
    for name in sorted(path.parent.name for path in workspaces.glob("*/AGENTS.md") if path.parent.name != "jint"):
        repo, runs = scratch / name, []
        subprocess.run(["git", "clone", "--quiet", "--depth", "2", (workspaces / name).as_uri(), repo], check=True)
        for number in range(11):
            shutil.rmtree(scratch / ".cache", ignore_errors=True)
            first = _process([str(TARE), "check"], repo, scratch)
            with (repo / "AGENTS.md").open("a") as file:
                file.write(f"\nRun step {number} before you push.\n")
            edited = _process([str(TARE), "check"], repo, scratch)
            runs.append((first, edited, _process([PEERS / "bin/agnix", "."], repo, scratch)))
        first, edited, agnix = map(statistics.median, zip(*runs, strict=True))
        yield _row(f"`tare check`, {name}, after an edit", edited, agnix, "≤ 0.75×")
        yield _row(f"`tare check`, {name}, empty cache", first, agnix, "≤ 1.5×")


def count(workspaces: Path, scratch: Path) -> Iterator[Row]:
    texts = dict.fromkeys(
        path.read_text("utf-8", "replace") for path in sorted(workspaces.rglob("*.md")) if path.is_file()
    )
    (file := scratch / "all.md").write_text("\n".join(texts).encode()[:10_000_000].decode(errors="ignore"), "utf-8")
    ours = statistics.median(
        _process([str(TARE), "count", file, "--model", "claude-opus-5-6"], scratch, scratch) for _ in range(3)
    )
    code = "import ctok, sys; print(ctok.token_count(open(sys.argv[1], encoding='utf-8').read(), '4.8'))"
    theirs = _process([PEERS / "bin/python", "-c", code, file], scratch, scratch)
    yield _faster(f"Claude count of {file.stat().st_size / 1e6:.0f} MB, whole process, beside ctok", ours, theirs, 20)


def one_more_message(_: Path, scratch: Path) -> Iterator[Row]:
    for name, whole, again in context.one_more_message(scratch):
        yield _faster(
            f"`tare/context` by `{name}` after one more message on 1M tokens, beside all of it", again, whole, 10
        )


class Typist:
    """Types into the middle of an open file, never the same text twice."""

    def __init__(self, editor: Editor, path: Path) -> None:
        self._editor, self._path, self._version = editor, path, 1
        text = path.read_text("utf-8")
        middle = text.index("\n\n", len(text) // 2)
        self._before, self._after = text[:middle], text[middle:]
        editor.open(path)
        editor.lenses(path)

    def type(self, words: str = "") -> None:
        self._version += 1
        self._editor.change(self._path, f"{self._before} word{self._version} {words}{self._after}", self._version)
        self._editor.lenses(self._path)

    def break_and_see(self) -> None:
        name = f"gone{self._version}.md"
        self.type(f"@{name}")
        self._editor.wait(lambda: name in str(self._editor.diagnostics))


def _bare(repo: Path, scratch: Path) -> Editor:
    cached = scratch / hashlib.sha1(VOCABULARY_URL.encode()).hexdigest()
    if not cached.exists():
        cached.write_bytes(tiktoken_file())
    command = ["env", f"TIKTOKEN_CACHE_DIR={scratch}", sys.executable, Path(__file__).with_name("bare_server.py")]
    return Editor(repo, scratch, command=command)


def _process(command: list[str | Path], folder: Path, home: Path) -> float:
    def run() -> None:
        done = subprocess.run(command, cwd=folder, env=environment(home), capture_output=True)
        assert done.returncode in (0, 1) and done.stdout, done.stderr

    return seconds(run)


def _row(work: str, ours: float, theirs: float, target: str) -> Row:
    return work, milliseconds(ours), milliseconds(theirs), f"{ours / theirs:.2f}×", target


def _faster(work: str, ours: float, theirs: float, target: int) -> Row:
    return work, milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.0f}× faster", f"≥ {target}× faster"


if __name__ == "__main__":
    main()
