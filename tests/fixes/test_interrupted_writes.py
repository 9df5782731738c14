"""A full disk, a kill and a second writer, at every step of each command that changes the user's files."""

import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lsp_server.api.fix import FixParams, fix
from lsp_server.api.init import InitParams, first_instructions
from lsp_server.api.install import InstallParams, install
from lsp_server.api.switch import SwitchParams, switch
from lsp_server.base.errors import TareError
from lsp_server.workspace.writing import save
from tests.support.core import project_in, skill
from tests.support.driver import TARE, environment, lay_out, move_home, posix_only
from tests.support.fixing import facts, guide
from tests.support.interrupting import before_each_write

LOCAL, USERS = ".claude/settings.local.json", "~/.claude/settings.json"
FILES = {
    "CLAUDE.md": guide(Storage=facts(60, "storage"), Orders=facts(60, "order")),
    "pkg/go.mod": "module shop\n",
    ".claude/skills/ship/SKILL.md": skill("ship"),
    LOCAL: '{\n  "model": "opus"\n}\n',
    USERS: '{\n  "theme": "dark"\n}\n',
}
COMMANDS = {
    "fit": lambda repo: fix(project_in(repo, "claude"), FixParams(move=("Storage", "Orders"), write=True)),
    "init": lambda repo: first_instructions(project_in(repo, "codex gemini"), InitParams()),
    "off": lambda repo: switch(project_in(repo, "claude"), SwitchParams("ship", write=True)),
    "on": lambda repo: switch(project_in(repo, "claude"), SwitchParams("ship", on=True, write=True)),
    "install": lambda repo: install(project_in(repo), InstallParams("claude", write=True)),
    "remove": lambda repo: install(project_in(repo), InstallParams("claude", remove=True, write=True)),
}
UNDOES = {"on": "off", "remove": "install"}
every_command = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture
def repo(make_repo, home, monkeypatch):
    move_home(monkeypatch, home)
    repo = make_repo(FILES)
    shutil.rmtree(repo / ".git/hooks", ignore_errors=True)
    return repo


def prepare(repo, name):
    if name in UNDOES:
        COMMANDS[UNDOES[name]](repo)
    return users_files(repo)


def users_files(repo):
    """With the folders, as None."""
    tops = (repo, repo.parent / "home/.claude")
    return {path: path.read_bytes() if path.is_file() else None for top in tops for path in top.rglob("*")}


def put_back(repo, files):
    for path in sorted(users_files(repo).keys() - files.keys(), reverse=True):
        path.rmdir() if path.is_dir() else path.unlink()
    for path, content in sorted(files.items()):
        path.mkdir(exist_ok=True) if content is None else path.write_bytes(content)


@every_command
def test_a_write_that_fails_at_any_step_changes_nothing_and_says_why(repo, name):
    before = prepare(repo, name)
    for failing in itertools.count():
        steps = itertools.count()

        def fail(event, path, steps=steps, failing=failing):
            if event not in ("os.remove", "os.rmdir") and path.suffix != ".lock" and next(steps) == failing:
                raise OSError(errno.ENOSPC, "No space left on device", str(path))

        try:
            with before_each_write(repo.parent, fail):
                COMMANDS[name](repo)
        except (TareError, OSError) as error:
            assert "No space left on device" in str(error)
            assert users_files(repo) == before
            continue
        if next(steps) <= failing:
            break
        # That step was not needed.
        put_back(repo, before) if name not in UNDOES else COMMANDS[UNDOES[name]](repo)
    assert failing >= 3
    assert users_files(repo) != before


@every_command
def test_a_kill_at_any_step_leaves_every_file_whole_and_every_line_somewhere(repo, name):
    before, moments = prepare(repo, name), []
    with before_each_write(repo.parent, lambda *_: moments.append(users_files(repo))):
        COMMANDS[name](repo)
    after = users_files(repo)

    def lines(files):
        return {line for content in files.values() for line in (content or b"").splitlines()}

    assert len(moments) >= 3
    for moment in moments:
        named = {path: content for path, content in moment.items() if not path.name.startswith(".tare-")}
        assert all(content in (before.get(path), after.get(path)) for path, content in named.items())
        assert lines(before) & lines(after) <= lines(named)


@pytest.mark.parametrize("name", ["off", "install"])
def test_after_a_kill_at_any_step_the_command_finishes_and_can_be_taken_back(repo, home, name):
    before, moments = users_files(repo), []
    data = home / ".local"

    def keep(*_):
        shutil.copytree(data, copy := repo.parent / f"data-{len(moments)}")
        moments.append((users_files(repo), copy))

    data.mkdir()
    with before_each_write(repo.parent, keep):
        COMMANDS[name](repo)
    after = users_files(repo)
    for files, copy in moments:
        put_back(repo, files)
        shutil.rmtree(data)
        copy.rename(data)
        COMMANDS[name](repo)
        assert users_files(repo) == after
        COMMANDS["on" if name == "off" else "remove"](repo)
        assert set(users_files(repo).items()) - set(before.items()) <= {(path, None) for path in after}


def test_text_that_moves_through_a_file_that_shrinks_is_never_in_no_file(make_repo):
    first, second = facts(2, "first"), facts(40, "second")
    repo, moments = make_repo({"a.md": first, "b.md": second}), []
    with before_each_write(repo, lambda *_: moments.append("".join(map(Path.read_text, repo.glob("*.md"))))):
        save(project_in(repo).snapshot, {repo / "a.md": "", repo / "b.md": first, repo / "c.md": second})
    assert moments and all(first in moment and second in moment for moment in moments)


@pytest.mark.parametrize(
    ("name", "file"), [("fit", "CLAUDE.md"), ("init", "AGENTS.md"), ("off", LOCAL), ("install", USERS)]
)
def test_what_an_agent_saves_while_tare_writes_is_kept(repo, home, name, file):
    path = home / file[2:] if file.startswith("~/") else repo / file
    expected = users_files(repo) | {path: b'{"saved": "meanwhile"}'}

    def save_too(event, written):
        if event == "open" and written.name.startswith(".tare-"):
            path.write_bytes(expected[path])

    with before_each_write(path.parent, save_too), pytest.raises(TareError, match="changed while"):
        COMMANDS[name](repo)
    assert users_files(repo) == expected


def test_a_rename_does_not_replace_a_file_that_has_come_meanwhile(make_repo):
    repo = make_repo({"old.md": "old", "new.md": "came meanwhile"})
    with pytest.raises(TareError, match="changed while"):
        save(project_in(repo).snapshot, {}, renames=[(repo / "old.md", repo / "new.md")])
    assert (repo / "new.md").read_text() == "came meanwhile"


def test_two_names_of_one_file_can_get_the_same_text(make_repo):
    repo = make_repo({"AGENTS.md": "Old.\n"})
    os.link(repo / "AGENTS.md", repo / "CLAUDE.md")
    save(project_in(repo).snapshot, dict.fromkeys([repo / "AGENTS.md", repo / "CLAUDE.md"], "New.\n"))
    assert ((repo / "CLAUDE.md").read_text(), (repo / "CLAUDE.md").stat().st_nlink) == ("New.\n", 2)


def linked_file(make_repo):
    repo = make_repo({"AGENTS.md": facts(60, "old")})
    os.link(repo / "AGENTS.md", repo / "CLAUDE.md")
    return repo, repo / "AGENTS.md"


@posix_only("a limit on the size of files")
def test_a_kill_in_the_middle_of_a_write_in_place_leaves_the_text_and_the_next_write_says_where(make_repo, home):
    repo, path = linked_file(make_repo)
    code = f"import sys, {__name__} as test; test.die_in_mid_write(sys.argv[1])"
    killed = subprocess.run([sys.executable, "-c", code, path], cwd=Path(__file__).parents[2], env=environment(home))
    assert killed.returncode == -signal.SIGXFSZ
    assert path.read_text() not in (facts(60, "old"), facts(60, "new"))
    with pytest.raises(TareError, match=r"was interrupted.*earlier text is in .*\.tare-AGENTS\.md\.old"):
        save(project_in(repo).snapshot, {path: "Again.\n"})
    path.write_bytes((repo / ".tare-AGENTS.md.old").read_bytes())
    assert path.read_text() == facts(60, "old")
    save(project_in(repo).snapshot, {path: "Again.\n"})
    assert {each.name: each.read_text() for each in repo.glob("*.*") if each.is_file()} == {
        "AGENTS.md": "Again.\n",
        "CLAUDE.md": "Again.\n",
    }


def die_in_mid_write(name):
    """The system ends a process that writes past this limit."""
    import resource

    def limit(event, written):
        if event == "open" and written == path:
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))

    path = Path(name)
    with before_each_write(path.parent, limit):
        save(project_in(path.parent).snapshot, {path: facts(60, "new")})


def test_a_file_that_is_torn_and_cannot_be_put_back_keeps_its_text_beside_it(make_repo):
    repo, path = linked_file(make_repo)

    def tear(event, written):  # as a full disk does where each write takes new room
        if event == "open" and written == path:
            path.write_text("Torn")
            raise OSError(errno.ENOSPC, "No space left on device")

    with before_each_write(repo, tear), pytest.raises(TareError, match=r"earlier text is in .*AGENTS\.md\.old"):
        save(project_in(repo).snapshot, {path: facts(60, "new")})
    assert (repo / ".tare-AGENTS.md.old").read_text() == facts(60, "old")


def test_moved_text_stays_in_its_new_file_if_the_old_one_cannot_be_put_back(make_repo):
    moved = facts(5, "moved")
    repo = make_repo({"a.md": moved, "b.md": "Other.\n"})

    def fail(event, written):
        if (repo / "a.md").read_text() == "" and (event == "open" or written.name.startswith(".tare-")):
            raise OSError(errno.ENOSPC, "No space left on device")

    with before_each_write(repo, fail), pytest.raises(TareError, match="cannot be put back"):
        save(project_in(repo).snapshot, {repo / "a.md": "", repo / "b.md": "", repo / "c.md": moved})
    assert (repo / "c.md").read_text() == moved


def test_commands_that_start_together_take_turns_and_all_succeed(repo, home):
    def together(*commands):
        options = {"cwd": repo, "env": environment(home), "stdout": subprocess.DEVNULL}
        started = [subprocess.Popen([TARE, *words.split()], **options) for words in commands]
        assert [process.wait(60) for process in started] == [0] * len(commands)

    before, names = users_files(repo), ("tool:Workflow", "tool:Edit", "agent:Plan")
    together(*(f"off {name} --everywhere --write" for name in names), "install claude --write")
    settings = json.loads((home / USERS[2:]).read_text())
    assert (sorted(settings["permissions"]["deny"]), "hooks" in settings) == (["Agent(Plan)", "Edit", "Workflow"], True)
    together(*(f"on {name} --everywhere --write" for name in names), "install claude --remove")
    assert users_files(repo) == before


def test_on_a_real_disk_with_any_room_left_it_is_all_or_nothing(tmp_path):
    mounting = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    script = f'mount -t tmpfs -o size=512k tare "{tmp_path}"'
    if not shutil.which("unshare") or subprocess.run([*mounting, script], stderr=subprocess.DEVNULL).returncode:
        pytest.skip("this system gives no mount namespace")
    code = f"import sys, {__name__} as test; test.fill_the_disk(sys.argv[1])"
    command = [*mounting, f'{script} && exec "$@"', "-", sys.executable, "-c", code, tmp_path]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=environment(tmp_path / "home"), check=True)


def fill_the_disk(folder):
    """Runs each command with no room, then with one more page each time."""
    root = Path(folder)
    repo, filler = root / "repo", root / "filler"
    lay_out(root, {f"home/{n[2:]}" if n.startswith("~/") else f"repo/{n}": text for n, text in FILES.items()})
    os.link(repo / LOCAL, root / "link")  # so that it is written in place
    for name, run in COMMANDS.items():
        before = users_files(repo)
        for pages in range(20):
            filler.write_bytes(b"")
            filler.write_bytes(bytes(shutil.disk_usage(root).free - pages * 4096))
            try:
                run(repo)
                break
            except (TareError, OSError) as error:
                assert "No space left on device" in str(error) and folder in str(error), error
                assert users_files(repo) == before, name
        assert pages > 0 and users_files(repo) != before, name
