"""The one place that runs git. It only reads, starts no program that a repository names, and fetches nothing."""

import contextlib
import enum
import os
import re
import shutil
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsp_server.base import limits
from lsp_server.base.errors import NoAnswer, TareError
from lsp_server.base.processes import end_with_its_children

LINK_MODE, SUBMODULE_MODE = "120000", "160000"
_LOG = "log -z --root --first-parent -m --no-renames --no-show-signature --no-follow --encoding=UTF-8 --format=%x01%H"
_MOST_SECONDS = 120  # git waits for ever on a .gitignore that is a pipe


class Query(enum.Enum):
    """All that Tare asks, with every option: `ls-files --modified` or `cat-file --filters` would run a filter.

    tests/core/test_git.py tries each in a repository whose every setting names a program.
    """

    COMMIT = "rev-parse --verify --quiet --end-of-options"
    BRANCH = "branch --show-current --"
    MERGE_BASE = "merge-base --end-of-options"
    TREE = "ls-tree -r -z --end-of-options"
    INDEX = "ls-files -z --stage --"
    IGNORED = "ls-files -z --others --ignored --exclude-standard --directory --"
    SETTINGS = "config -z --list --"
    PATH_HISTORY = f"{_LOG} --name-status -t --diff-filter=AD --max-count={limits.COMMITS} --end-of-options"
    FILE_HISTORY = f"{_LOG} --raw --no-abbrev --max-count={limits.FILE_VERSIONS} --end-of-options"
    RENAMES = "diff-tree -z -r -M -l1000 --name-status --diff-filter=R --end-of-options"
    EXACT_RENAMES = "diff-tree -z -r -M100% --name-status --diff-filter=R --end-of-options"  # which reads no file
    OBJECTS = "cat-file --batch --"


_OPTIONS = (
    "--no-pager",
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=",  # not `false`, which an older git takes for the name of a program
    "-c",
    "fetch.prune=refused",  # where git lacks GIT_NO_LAZY_FETCH, its fetch stops at this value before it does anything
    "-c",
    "log.diffMerges=separate",  # what `-m` means unless the user says otherwise
)
# Unlike `protocol.allow`, this list of protocols overrules a repository's own `protocol.NAME.allow`.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git sets these for a hook, and they may belong to another repository than the one that is asked about.
_OF_THE_CALLER = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS")


class GitError(TareError):
    """Git cannot answer. It is no OSError, so that nothing takes it for a missing or unreadable file."""


class GitEntry(NamedTuple):
    mode: str
    object_id: str


class FileChange(NamedTuple):
    commit: str
    before: GitEntry


class Git:
    """Paths are relative to `root`, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._program = _installed_git(root)
        self._environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLER} | _OFFLINE
        self._reader: subprocess.Popen[bytes] | None = None

    def is_unborn(self) -> bool:
        """Whether HEAD is a branch that has no commits yet. A damaged branch has no name."""
        return not self.ask(Query.COMMIT, "HEAD").stdout and bool(self.ask(Query.BRANCH).stdout)

    def commit_id(self, name: str) -> str:
        done = self.ask(Query.COMMIT, f"{name}^{{commit}}")
        if not re.fullmatch(rb"[0-9a-f]+\n", done.stdout):
            self.index()  # raises if it is the repository that git refuses, and not the name
            if self.is_unborn():
                raise GitError(f"{self._root} has no commits yet, so there is no “{name}” to compare with.")
            raise GitError(
                f"“{name}” is not a commit that git can read in {self._root}. In a shallow clone, fetch it first."
            )
        return done.stdout.decode().strip()

    def merge_base(self, commit: str) -> str:
        """Where HEAD left the history of `commit`; `commit` itself where a shallow clone does not show that."""
        return self.ask(Query.MERGE_BASE, "HEAD", commit).stdout.decode().strip() or commit

    def files_of(self, commit: str) -> dict[str, GitEntry]:
        done = self.ask(Query.TREE, commit)
        if done.returncode:
            raise self._not_held("the folders", commit)
        files = {}
        for record in _split(done.stdout):
            details, _, path = record.partition("\t")
            mode, _, object_id = details.split()
            files[path] = GitEntry(mode, object_id)
        return files

    def index(self, *only: str) -> dict[str, GitEntry]:
        files = {}
        for record in self._records(Query.INDEX, *(f":(literal){path}" for path in only)):
            details, _, path = record.partition("\t")
            mode, object_id, _ = details.split()
            files[path] = GitEntry(mode, object_id)
        return files

    def ignored(self) -> list[str]:
        """The files on disk that git ignores. A folder stands for all that it holds."""
        return [path.rstrip("/") for path in self._records(Query.IGNORED)]

    def path_events(self) -> Iterator[tuple[str, str, bool]]:
        """Each file and folder that came or went on the way to HEAD, the newest first: commit, path, and if it went."""
        changes = _changes(self._records(Query.PATH_HISTORY, "HEAD", "--"))
        return ((commit, path, status.endswith("D")) for commit, status, path in changes)

    def file_changes(self, path: str) -> Iterator[FileChange]:
        """The newest first."""
        for commit, details, _ in _changes(self._records(Query.FILE_HISTORY, "HEAD", "--", f":(literal){path}")):
            mode, _, object_id = details.lstrip("\n:").split()[:3]
            yield FileChange(commit, GitEntry(mode, object_id))

    def renames_in(self, commit: str, *, unchanged_only: bool = False) -> dict[str, str]:
        records = self._records(Query.EXACT_RENAMES if unchanged_only else Query.RENAMES, f"{commit}^", commit)
        return dict(zip(records[1::3], records[2::3], strict=True))

    def content(self, entry: GitEntry, most_bytes: int, *, path: str, commit: str) -> bytes:
        """As stored, since a checkout runs filters. `path` and `commit` are for the refusal."""
        if self._reader is None:  # one process serves all files
            self._reader = self._start(Query.OBJECTS, (), errors=subprocess.DEVNULL)
            weakref.finalize(self, _stop, self._reader)
        data = None
        # An OSError says that git has ended, as it does at some damaged objects.
        with self._in_time(self._reader), contextlib.suppress(OSError):
            data = _blob(self._reader, entry.object_id, most_bytes)
        if data is None or len(data) == most_bytes:  # quicker than reading the rest
            _stop(self._reader)
            self._reader = None
        if data is None:
            raise self._not_held(path, commit)
        return data

    def ask(self, query: Query, *operands: str) -> subprocess.CompletedProcess[bytes]:
        with self._start(query, operands, errors=subprocess.PIPE) as process, self._in_time(process):
            output, errors = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def _start(self, query: Query, operands: tuple[str, ...], *, errors: int) -> subprocess.Popen[bytes]:
        command = [self._program, "-C", str(self._root), *_OPTIONS, *query.value.split(), *operands]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                command, env=self._environment, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise GitError(f"{self._program} could not be run: {error}.") from None

    @contextlib.contextmanager
    def _in_time(self, process: subprocess.Popen[bytes]) -> Iterator[None]:
        """Its children end with it: `git` may be a wrapper, as on Windows, and they would hold the pipe open."""
        started, alarm = time.monotonic(), threading.Timer(_MOST_SECONDS, end_with_its_children, [process.pid])
        alarm.daemon = True
        alarm.start()
        try:
            yield
        except KeyboardInterrupt:  # which does not reach another session
            end_with_its_children(process.pid)
            raise
        finally:
            alarm.cancel()
        if time.monotonic() - started >= _MOST_SECONDS:
            raise NoAnswer(f"Git gave no answer in {_MOST_SECONDS} seconds. Try `git status` in {self._root}.")

    def _records(self, query: Query, *operands: str) -> list[str]:
        done = self.ask(query, *operands)
        if done.returncode:
            said = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
            raise GitError(f"Git cannot read the history of {self._root}. Use a clone that it accepts. It says: {said}")
        return _split(done.stdout)

    def _not_held(self, what: str, commit: str) -> GitError:
        settings = dict(record.partition("\n")[::2] for record in self._records(Query.SETTINGS))
        cause = f"Git cannot give {what} of commit {commit[:12]}"
        if not any(name == "extensions.partialclone" or name.endswith(".promisor") for name in settings):
            return GitError(f"{cause}: the repository is damaged. `git fsck` says where; a new clone mends it.")
        step = f"git diff --shortstat {commit[:12]}"
        if settings.get("core.sparsecheckout") == "true":
            step = f"git sparse-checkout disable && {step}"
        return GitError(f"{cause}: this is a partial clone, and Tare fetches nothing. Run `{step}` first, which does.")


def _installed_git(root: Path) -> str:
    """Never a file of the project, which `.` or node_modules/.bin on PATH would find, as Windows does unasked."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = Path(folder, name)
        if shutil.which(program) and not any(p.resolve().is_relative_to(root) for p in (program.parent, program)):
            return str(program)
    raise GitError("Reading a commit needs git, and PATH has none outside the project. Install git.")


def _blob(reader: subprocess.Popen[bytes], object_id: str, most_bytes: int) -> bytes | None:
    assert reader.stdin and reader.stdout
    os.write(reader.stdin.fileno(), f"{object_id}\n".encode())
    if not (header := re.fullmatch(rb"\w+ blob (\d+)\n", reader.stdout.readline())):
        return None
    data = reader.stdout.read(min(int(header[1]), most_bytes))
    return data if len(data) == most_bytes or reader.stdout.read(1) == b"\n" else None


def _changes(records: list[str]) -> Iterator[tuple[str, str, str]]:
    """Of a log: each change's commit, what git says of it, and its path."""
    commit, remaining = "", iter(records)
    for record in remaining:
        if record.startswith("\x01"):
            commit = record[1:]
        else:
            yield commit, record, next(remaining)


def _split(output: bytes) -> list[str]:
    return list(filter(None, os.fsdecode(output).split("\0")))


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:  # closes the pipes and waits
        process.kill()
