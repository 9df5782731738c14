"""The interfaces reach the core only through api/."""

import ast
from pathlib import Path

import lsp_server

PACKAGE = Path(lsp_server.__file__).parent
INTERFACES = ("cli", "hooks", "lsp", "chat/commands")
# Beside api/ and base/: the types that results are made of, and pure drawings of a result.
PLAIN = {
    "markdown.spans": {"Span", "Lines"},
    "project.project": {"Project"},
    "checks.problem": {"Problem"},
    "mcp_tools.report": {"McpReport", "ServerReport"},
    "bill.unused": {"UnusedItem"},
    "usage.markdown": {"to_markdown", "provenance"},
    "usage.short_form": {"short_form"},
    "usage.categories": {"LOOKS", "grid"},
    "tokens.counting": {"keeping_counts"},
}
OPEN = (
    "api",
    "base",
    "chat",
    "lsp",
    "cli",
    "hooks",
    "usage.report",
    "bill.report",
    "bill.unused",
    "bill.wording",
    "__version__",
)
# What a `Project` offers to the core, and no interface may ask of it.
CORE_METHODS = {"loadout", "started_in", "after_visiting", "own_sources", "own_tokens", "loaded_files", "derive"}


def nodes():
    for path in (path for part in INTERFACES for path in (PACKAGE / part).rglob("*.py")):
        yield from ((path.relative_to(PACKAGE).as_posix(), node) for node in ast.walk(ast.parse(path.read_bytes())))


def test_interfaces_import_only_the_api_and_plain_types():
    reached = []
    for path, node in nodes():
        if isinstance(node, ast.Import):
            reached += [f"{path}: {alias.name}" for alias in node.names if alias.name.startswith("lsp_server")]
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("lsp_server"):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("lsp_server.")
                is_open = any(f"{name}.".startswith(f"{part}.") for part in OPEN)
                if not is_open and alias.name not in PLAIN.get(name.rpartition(".")[0], ()):
                    reached.append(f"{path}: {name}")
    assert not reached, reached


def test_interfaces_do_not_load_an_agent_themselves():
    calls = ((path, node.func) for path, node in nodes() if isinstance(node, ast.Call))
    assert [(path, f.attr) for path, f in calls if isinstance(f, ast.Attribute) and f.attr in CORE_METHODS] == []
