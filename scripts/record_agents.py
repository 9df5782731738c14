"""Running a real agent on a laid-out case, offline, to see the requests that it sends."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.launching import claude, codex, copilot, gemini, opencode
from lsp_server.agents.launching.launcher import Launcher
from lsp_server.verify.recorder import RequestBody, recording
from lsp_server.verify.running import run_agent
from lsp_server.workspace.disk import Disk
from lsp_server.workspace.snapshot import Snapshot
from scripts.replies import ToolUse, scripted

PROGRAMS = Path(__file__).parents[1] / ".tools/agents/bin"
CACHES = PROGRAMS.with_name("caches")  # the agents' unpacked and compiled code, which every run can share
OFFLINE = ("unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "-")


@dataclass(frozen=True, slots=True)
class Recipe:
    launcher: Launcher
    read_tool: tuple[str, str] | None = None  # the tool that reads a file, and its parameter for the path
    # request, root -> the files that are listed with no marker
    listed_paths: Callable[[str, Path], set[Path]] | None = None
    listed_names: Callable[[str, Path], set[Path]] | None = None


def _claude_named(request: str, root: Path) -> set[Path]:
    """An entry with no marker in it is known by its name."""
    names = re.findall(r"^- ([\w-]+)(?: \(.*\))?(?:$|: (?!.*HEAD))", request, re.MULTILINE)
    files = (
        file
        for name in names
        for place in (f"skills/{name}/SKILL", f"commands/{name}")
        for file in root.rglob(f"{place}.md")
    )
    return {file.resolve() for file in files}


def _codex_named(request: str, _root: Path) -> set[Path]:
    """Its listing gives each skill's path, from the short name of a folder of skills."""
    folders = dict(re.findall(r"`(r\d+)` = `(.+?)`", request))
    paths = re.findall(r"\(file: (?:(r\d+)/)?(.*?SKILL\.md)\)", request)
    return {Path(folders.get(short, ""), path).resolve() for short, path in paths}


def _copilot_named(request: str, root: Path) -> set[Path]:
    """A scoped rule is a row in a table, with its path from the project's git root, which may be any of the case's."""
    tops = [root / "plain", *(git.parent for git in root.rglob(".git"))]
    return {(top / path).resolve() for path in re.findall(r"\| '(.+\.md)' \|", request) for top in tops}


RECIPES = {
    "claude": Recipe(claude.LAUNCHER, ("Read", "file_path"), listed_names=_claude_named),
    "codex": Recipe(codex.LAUNCHER, listed_paths=_codex_named),
    "gemini": Recipe(gemini.LAUNCHER, ("read_file", "file_path")),
    "opencode": Recipe(opencode.LAUNCHER, ("read", "filePath")),
    "copilot": Recipe(copilot.LAUNCHER, ("view", "path"), _copilot_named),
}


def go_offline() -> None:
    """Runs this script again in a network namespace that has only loopback, unless it is in one."""
    if not os.environ.get("TARE_OFFLINE"):
        sys.exit(subprocess.call([*OFFLINE, *sys.orig_argv], env={**os.environ, "TARE_OFFLINE": "1"}))


def installed(name: str) -> Path:
    program = shutil.which(name, path=PROGRAMS) or shutil.which(name)
    if not program:
        sys.exit(f"{name} is not installed. Run: python scripts/install_test_tools.py agents")
    return Path(program).absolute()


def bare_snapshot(home: Path, env: Mapping[str, str]) -> Snapshot:
    """With none of this machine's agent folders or keys."""
    bare = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    caches = {"XDG_CACHE_HOME": str(CACHES), "NODE_COMPILE_CACHE": str(CACHES / "node")}
    return Snapshot(Disk(), home=home, env={**bare, **caches, **env})


def requests_of(
    agent: str, program: Path, context: AgentContext, replies: Sequence[str | ToolUse] = ()
) -> list[RequestBody]:
    """With a text as the last reply, the agent runs to its end and saves the conversation."""
    launcher = RECIPES[agent].launcher
    with recording(scripted(launcher.api, replies)) as recorder:
        return run_agent(launcher, program, context, recorder, home_is_throwaway=True)
