"""pyproject.toml declares what the product imports, and no more."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DISTRIBUTIONS = packages_distributions() | {name: ["pywin32"] for name in ("win32api", "win32con", "win32job")}
OPTIONAL = ROOT / "lsp_server/tokens/hugging_face.py"  # alone may use the `tokenizers` extra


def by_name(lines):
    return {canonicalize_name(requirement.name): requirement for requirement in map(Requirement, lines)}


REQUIRED, EXTRA = by_name(PROJECT["dependencies"]), by_name(PROJECT["optional-dependencies"]["tokenizers"])


def imports():
    """Each name that the product takes from a library: the file, the distribution and the parts of the name."""
    for path in (ROOT / "lsp_server").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for parts in ((prefix + alias.name).split(".") for alias in node.names):
                    if parts[0] not in {*sys.stdlib_module_names, "lsp_server"}:
                        yield path, canonicalize_name(DISTRIBUTIONS.get(parts[0], parts)[0]), parts


def test_the_dependencies_are_what_is_imported():
    imported = {name for path, name, _ in imports() if not (path == OPTIONAL and name in EXTRA)}
    assert imported == set(REQUIRED) - {"cryptography"}  # which is named only to hold it back


def test_a_private_name_is_imported_only_from_a_pinned_library():
    def is_pinned(requirement):
        """To one minor release: a private name may change in any other."""
        lowest = next(limit.version for limit in requirement.specifier if limit.operator in (">=", "=="))
        major, minor, *_ = map(int, f"{lowest}.0".split("."))
        return f"{major}.{minor + 1}" not in requirement.specifier

    private = [(name, parts) for _, name, parts in imports() if any(p[0] == "_" and p[:2] != "__" for p in parts)]
    assert [".".join(parts) for name, parts in private if not is_pinned((REQUIRED | EXTRA)[name])] == []
