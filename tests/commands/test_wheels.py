"""Installing needs no compiler: the newest release that fits each requirement has a wheel."""

import os
import subprocess
from pathlib import Path

import pytest

MACHINE = dict(os.environ)  # with the settings that lead to a package index
PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"
PLATFORMS = ["x86_64-manylinux_2_28", "x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]

pytestmark = pytest.mark.real


def resolved(*options):
    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", "compile", "--quiet", "--no-header", "--no-annotate", PYPROJECT, *options]
    done = subprocess.run(command, env=MACHINE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_what_an_installer_chooses_has_wheels(platform, python):
    target = ("--python-platform", platform, "--python-version", python)
    assert resolved(*target) == resolved(*target, "--only-binary", ":all:")
