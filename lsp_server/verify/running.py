"""Running an agent until the recorder has its request, and leaving nothing of the run behind."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.launching.launcher import Launcher, Trial
from lsp_server.base.errors import TareError
from lsp_server.base.processes import end_with_its_children, programs_named
from lsp_server.base.secrets import masked_text
from lsp_server.verify.recorder import Recorder, RequestBody

SECONDS = 180
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


class NoRequest(TareError):
    """The agent ended, or ran out of time, before it sent anything."""


def find_program(name: str, context: AgentContext) -> Path | None:
    """On PATH, but not in the project, which could then choose what runs."""
    for program in programs_named(name, context.env):
        if not _is_the_projects(os.path.dirname(program), context) and not _is_the_projects(program, context):
            return Path(program)
    return None


def run_agent(
    launcher: Launcher, program: Path, context: AgentContext, recorder: Recorder, *, home_is_throwaway: bool = False
) -> list[RequestBody]:
    """Its turns, up to the first that the recorder has no reply for."""
    with tempfile.TemporaryDirectory(prefix="tare-") as scratch, tempfile.TemporaryFile() as output:
        invocation = launcher.invoke(Trial(context, recorder.url, Path(scratch).resolve(), home_is_throwaway))
        with (
            _restoring(invocation.restored),
            subprocess.Popen(
                [program, *invocation.arguments],
                cwd=context.folder,
                env=_environment(launcher, context) | dict(invocation.env),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            ) as agent,
        ):
            try:
                deadline = time.monotonic() + SECONDS
                while agent.poll() is None and not recorder.holds_a_turn.wait(0.05):
                    if time.monotonic() > deadline:
                        raise NoRequest(f"it sent no request within {SECONDS} seconds")
            finally:
                end_with_its_children(agent.pid)
        if not recorder.turns:
            output.seek(0)
            said = masked_text(_COLOURS.sub("", output.read().decode(errors="replace")))
            raise NoRequest(" ".join(said.split())[-400:] or f"it ended with status {agent.returncode}")
    return _with_real_paths(recorder.turns, invocation.stand_ins)


def _is_the_projects(path: str, context: AgentContext) -> bool:
    if not os.path.isabs(path):
        return True
    tops = (top for top in (context.root, context.main_tree) if not context.home.is_relative_to(top))
    return any(Path(spelling).is_relative_to(top) for top in tops for spelling in (path, os.path.realpath(path)))


def _environment(launcher: Launcher, context: AgentContext) -> dict[str, str]:
    env = {name: value for name, value in context.env.items() if not re.fullmatch(launcher.unset, name)}
    # The project's folders stay on PATH for its hooks and servers, unless they would supply what the agent runs on.
    folders = os.get_exec_path(env)
    usurping = [f for f in folders if _is_the_projects(f, context) and _holds_a_runtime(context.folder / f)]
    env["PATH"] = os.pathsep.join(folder for folder in folders if folder not in usurping)
    env["PWD"] = str(context.folder)  # OpenCode goes by this
    # Each agent asks git for the status, and a repository may name a program for that.
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    env |= {f"GIT_CONFIG_KEY_{count}": "core.fsmonitor", f"GIT_CONFIG_VALUE_{count}": "false"}
    return env | {"GIT_CONFIG_COUNT": str(count + 1)}


def _holds_a_runtime(folder: Path) -> bool:
    return any(shutil.which(name, path=folder) for name in ("node", "git"))


@contextlib.contextmanager
def _restoring(paths: Sequence[Path]) -> Iterator[None]:
    files = {path: (path.read_bytes(), path.stat()) for path in paths if path.is_file()}
    absent = [path for path in paths if not os.path.lexists(path)]
    try:
        yield
    finally:
        for path, (content, status) in files.items():
            if path.read_bytes() != content:
                path.write_bytes(content)
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        for path in filter(os.path.lexists, absent):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _with_real_paths(turns: list[RequestBody], stand_ins: Mapping[Path, Path]) -> list[RequestBody]:
    text = json.dumps(turns)
    for scratch, real in stand_ins.items():
        text = text.replace(json.dumps(str(scratch))[1:-1], json.dumps(str(real))[1:-1])
    return list(json.loads(text))
