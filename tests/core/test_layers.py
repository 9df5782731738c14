"""Imports flow one way, and a command loads only what it needs."""

import ast
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "lsp_server"
# A part may import from the rows above its own.
LAYERS = [
    "__init__",
    "base",
    "markdown tokens",
    "workspace conversation",
    "sessions",
    "agents",
    "project",
    "mcp_tools providers file_costs",
    "usage checks compaction init",
    "fixes bill verify",
    "api",
    "chat hooks",
    "lsp",
    "cli",
    "__main__",
]
RANK = {part: rank for rank, row in enumerate(LAYERS) for part in row.split()}


def imports():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, (prefix + alias.name).split(".")) for alias in node.names)


def test_imports_flow_one_way():
    inner = {
        (part, name[1]) for part, name in imports() if name[0] == "lsp_server" and name[1] not in (part, "__version__")
    }
    assert {(part, other) for part, other in inner if RANK[other] >= RANK[part]} == set()


def test_only_lsp_knows_the_protocol():
    assert {part for part, name in imports() if name[0] in ("pygls", "lsprotocol")} == {"lsp"}


def test_the_server_starts_without_the_slow_libraries():
    code = "import sys, lsp_server.lsp.server as s; s.create_server(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "pygls" in loaded
    assert {"pydantic", "rich", "httpx2", "mcp", "genai_prices", "tiktoken"}.isdisjoint(loaded)
