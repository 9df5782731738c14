"""Run pytest on a Windows Python under Wine, both set up in .tools/wine. The arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.install_test_tools import ROOT, TOOLS, install_from_conda, install_from_debian, run

WINE = "/usr/lib/wine/wine64"
FOLDER = TOOLS.resolve() / "wine"
PYTHON = FOLDER / "python"
PACKAGES = PYTHON / "Lib/site-packages"
VERSION = "3.11"  # later ones call functions that Wine 8 lacks
FOR_TESTS = "anthropic distlib hypothesis jsonschema openai packaging playwright pytest tokenizers trustme"
PROGRAMS = ["tare = lsp_server.cli.main:main", "git = scripts.wine.git:main"]
ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "WINEDEBUG": "-all",
    # No downloads, debugger or desktop menu; nor the mount manager, which makes each look at a file three times slower.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe,mountmgr.sys=",
    "WINEPATH": f"Z:{PYTHON};Z:{PYTHON}/Library/bin",
    "WINEPREFIX": str(FOLDER / "prefix"),
}


def main() -> int:
    # Without the preloader, the heap now and then lands where Windows keeps its data, and that process does not start.
    install_from_debian(f"{WINE}-preloader", "wine64-preloader", "wine64", "wine")
    install_from_conda(PYTHON, f"python={VERSION}", "--platform", "win-64", program="python.exe")
    stamp, wanted = FOLDER / "installed", (ROOT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Installing into .tools/wine …", flush=True)
        install_packages()
        stamp.write_bytes(wanted)
    (PACKAGES / "tare.pth").write_text(f"Z:{ROOT}\n")
    return wine(PYTHON / "python.exe", "-X", "utf8", "-m", "pytest", "-q", "-m", "not real", *sys.argv[1:])


def install_packages() -> None:
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # micromamba's place for pip, which Wine would take for `Lib`
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION, "--target", PACKAGES)
    run(sys.executable, "-m", "uv", "pip", "install", "-q", *target, "-r", ROOT / "pyproject.toml", *FOR_TESTS.split())
    link_random_numbers()
    make = f"import distlib.scripts as s, sys; s.ScriptMaker(None, sys.prefix).make_multiple({PROGRAMS})"
    if wine("winecfg", "-v", "win10") or wine(PYTHON / "python.exe", "-c", make):
        sys.exit("Wine could not be set up.")


def link_random_numbers() -> None:
    """Extensions written in Rust need this library, which Wine 8 lacks."""
    linker = "x86_64-w64-mingw32-ld"
    install_from_debian(linker, "binutils-mingw-w64-x86-64")
    exports = FOLDER / "bcryptprimitives.def"
    exports.write_text("LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n")
    run(linker, "--shared", "-e", "0", exports, "-o", PYTHON / "bcryptprimitives.dll")


def wine(*command: str | Path) -> int:
    """Through pipes, since Python under Wine does not start on other streams."""
    pipe = subprocess.PIPE
    with tempfile.TemporaryDirectory() as home:  # Wine links the user's folders into its own
        env = ENVIRONMENT | {"PATH": os.environ["PATH"], "HOME": home}
        with subprocess.Popen([WINE, *command], env=env, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as process:
            assert process.stdout
            while data := os.read(process.stdout.fileno(), 65536):
                os.write(1, data)
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
