"""Install the outside programs that the tests marked `real` drive, under .tools/.

    python scripts/install_test_tools.py              everything that is missing
    python scripts/install_test_tools.py code-server  only the named tools

Needs micromamba and npm. Chromium and `ip` come from Debian's packages when they are not on PATH.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
MCP_SERVERS = ("@modelcontextprotocol/server-filesystem@2026.8.31", "@playwright/mcp@0.0.88")
# Each agent's package, and where its program is. No install script runs, so most are in the platform's own package.
AGENTS = {
    "claude": ("@anthropic-ai/claude-code@2.1.358", "@anthropic-ai/claude-code-*/claude"),
    "codex": ("@openai/codex@0.177.4", "@openai/codex-*/vendor/*/bin/codex"),
    "gemini": ("@google/gemini-cli@0.72.0", "@google/gemini-cli/bundle/gemini.js"),
    "opencode": ("opencode-ai@1.19.5", "opencode-*-*/bin/opencode"),
    "copilot": ("@github/copilot@1.0.102", "@github/copilot-*/copilot"),
}


def main() -> None:
    installers: dict[str, Callable[[], None]] = {
        "code-server": partial(
            install_from_conda, TOOLS / "code-server", "code-server=4.114", program="bin/code-server"
        ),
        "nvim": partial(install_from_conda, TOOLS / "nvim", "nvim=0.12", program="bin/nvim"),
        "mcp": install_mcp_servers,
        "agents": install_agents,
        "chromium": partial(install_from_debian, "chromium", "chromium", "fonts-dejavu-core"),
        "llama": partial(install_from_conda, TOOLS / "llama", "llama.cpp=*=cpu*", program="bin/llama-server"),
        "model": partial(run, sys.executable, ROOT / "scripts/build_test_model.py"),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=", ".join(installers))
    names = parser.parse_args().tools or list(installers)
    if unknown := [name for name in names if name not in installers]:
        parser.error(f"no tool is called {unknown[0]}: choose from {', '.join(installers)}")
    for name in names:
        try:
            installers[name]()
        except subprocess.CalledProcessError as error:
            sys.exit(f"Could not install {name}: {Path(error.cmd[0]).name} exited with {error.returncode}.")
        print(f"{name}: ready", flush=True)


def install_from_conda(prefix: Path, *words: str, program: str) -> None:
    if (prefix / program).exists():
        return
    micromamba = require("micromamba", f"It installs {words[0]} from conda-forge; see mamba.readthedocs.io.")
    shutil.rmtree(prefix, ignore_errors=True)  # micromamba refuses what an interrupted run left
    run(
        micromamba, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", *words
    )


def install_mcp_servers() -> None:
    prefix = TOOLS / "mcp"
    if all((prefix / "node_modules/.bin" / name).exists() for name in ("mcp-server-filesystem", "playwright-mcp")):
        return
    install_from_npm(prefix, *MCP_SERVERS)


def install_agents() -> None:
    install_from_debian("ip", "iproute2")  # to bring loopback up in the namespace that they run in
    prefix = TOOLS / "agents"
    if all((prefix / "bin" / name).exists() for name in AGENTS):
        return
    install_from_npm(prefix, *(package for package, _ in AGENTS.values()))
    shutil.rmtree(prefix / "bin", ignore_errors=True)
    (prefix / "bin").mkdir()
    for name, (_, pattern) in AGENTS.items():
        program = min((prefix / "node_modules").glob(pattern))  # the plain build sorts before its variants
        (prefix / "bin" / name).symlink_to(".." / program.relative_to(prefix))


def install_from_npm(prefix: Path, *packages: str) -> None:
    npm = require("npm", "It comes with Node.js.")
    prefix.mkdir(parents=True, exist_ok=True)
    run(npm, "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", *packages)


def install_from_debian(program: str, *packages: str) -> None:
    if shutil.which(program):
        return
    apt = require("apt-get", f"Install {packages[0]} yourself, and put `{program}` on PATH.")
    if os.geteuid() != 0:
        sys.exit(f"{program} is not on PATH. Install it with: sudo apt-get install {packages[0]}")
    run(apt, "update", "-qq")
    run(apt, "install", "-qq", "--yes", "--no-install-recommends", *packages)


def require(program: str, advice: str) -> str:
    return shutil.which(program) or sys.exit(f"{program} is not on PATH. {advice}")


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
