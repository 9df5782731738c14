"""Try, test and build Tare. Each command sets up what it needs in .venv first.

python3 scripts/dev.py demo    run Tare on the example project
python3 scripts/dev.py test    the tests that need only Python and git; more arguments go to pytest
python3 scripts/dev.py lint    ruff, mypy, ESLint and tsc
python3 scripts/dev.py real    the tests that drive editors, llama.cpp, MCP servers and agents (Linux, micromamba)
python3 scripts/dev.py wine    the tests of `test` on a Windows Python, under Wine (Debian, micromamba)
python3 scripts/dev.py sweep   compare Tare with five real agents on generated projects (Linux); see sweep --help
python3 scripts/dev.py build   the wheel, the sdist and the .vsix, in dist/
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTENSION = ROOT / "editors/vscode"
NPM = shutil.which("npm") or "npm"


def demo() -> None:
    install(".")
    with tempfile.TemporaryDirectory() as scratch:  # with its own home, so that only the example shows
        shop = shutil.copytree(ROOT / "examples/shop", Path(scratch, "shop"))
        run("git", "init", "--quiet", shop)
        home = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), scratch)
        for words in ([], ["context"], ["fix", "--fit"]):
            print(f"\n$ {' '.join(['tare', *words])}\n", flush=True)
            run(PYTHON, "-m", "lsp_server", *words, folder=shop, **home)
    print(f"\nNow in a project of your own: {PYTHON.with_name('tare')}")


def test(*more: str) -> None:
    install(".[dev]")
    run(PYTHON, "-m", "pytest", "-q", "-n", "auto", "-m", "not real", *more, PYTHONUTF8="1")  # as the tests' files are


def lint() -> None:
    install(".[dev]")
    for tool in ("ruff check", "ruff format --check", "mypy"):
        run(PYTHON, "-m", *tool.split())
    install_extension()
    run(NPM, "run", "check", folder=EXTENSION)


def real(*more: str) -> None:
    install(".[dev]")
    install_extension()
    run(PYTHON, "scripts/install_test_tools.py")
    run(PYTHON, "-m", "pytest", "-q", "-m", "real", *more)


def wine(*more: str) -> None:
    install(".[dev]")
    run(PYTHON, "-m", "scripts.wine", *more)


def sweep(*more: str) -> None:
    install(".[dev]")
    run(PYTHON, "scripts/install_test_tools.py", "agents")
    run(PYTHON, "-m", "scripts.sweep", *more)


def build() -> None:
    install(".[dev]")
    install_extension()
    run(PYTHON, "-m", "build")
    run(NPM, "run", "package", folder=EXTENSION)


def install(target: str) -> None:
    """Again only when pyproject.toml has changed."""
    stamp, wanted = VENV / f"installed{target}", (ROOT / "pyproject.toml").read_bytes()
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", VENV)
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Installing into .venv ...", flush=True)
        run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
        stamp.write_bytes(wanted)


def install_extension() -> None:
    installed = EXTENSION / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (EXTENSION / "package-lock.json").stat().st_mtime:
        run(NPM, "ci", "--no-audit", "--no-fund", folder=EXTENSION)


def run(*command: str | Path, folder: Path = ROOT, **variables: str) -> None:
    if status := subprocess.run(command, cwd=folder, env=os.environ | variables).returncode:
        sys.exit(status)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Tare needs Python 3.11 or newer.")
    name, more = "".join(sys.argv[1:2]), sys.argv[2:]
    if name in ("test", "real", "wine", "sweep"):
        {"test": test, "real": real, "wine": wine, "sweep": sweep}[name](*more)
    elif name in ("demo", "lint", "build"):
        {"demo": demo, "lint": lint, "build": build}[name]()
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
