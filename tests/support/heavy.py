"""For each agent that can be run: a set-up with instructions, skills, a custom agent, a hook and an MCP server."""

import hashlib
import json
import sys

from tests.support.core import prose, skill

SERVER = """
import json, sys
schema = {"type": "object", "properties": {"query": {"type": "string", "description": "What to look for."}}}
about = "Finds tickets by their words. " * 10
tools = [{"name": f"find_{n}", "description": about, "inputSchema": schema} for n in range(4)]
for line in sys.stdin:
    asked = json.loads(line)
    hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "tickets", "version": "1"}}
    hello |= {"protocolVersion": "2025-06-18", "instructions": "Quote the number of each ticket. " * 30}
    result = {"initialize": hello, "tools/list": {"tools": tools}}.get(asked.get("method"))
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""
NEWS = prose(60, "release")
PLUGIN = f"""export const News = async () => ({{
  "experimental.chat.system.transform": async (_, output) => {{ output.system.push({json.dumps(NEWS)}) }},
}})
"""


def codex_trust(root):
    """The lines for config.toml with which the user trusts the hook of `heavy_files`."""
    handler = {"async": False, "command": f"cat {root}/home/news.json", "timeout": 600, "type": "command"}
    identity = json.dumps({"event_name": "session_start", "hooks": [handler]}, separators=(",", ":"))
    key = f"{root}/home/.codex/hooks.json:session_start:0:0"
    return f'[hooks.state.{json.dumps(key)}]\ntrusted_hash = "sha256:{hashlib.sha256(identity.encode()).hexdigest()}"\n'


def heavy_files(agent, root):
    """For `make_repo`, which lays them out below `root`."""
    server = {"command": sys.executable, "args": ["{{root}}/home/server.py"]}
    servers = {"mcpServers": {"tickets": server}}
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "cat {{root}}/home/news.json"}]}]}}
    news = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": NEWS}}
    helper = skill("helper", "Reviews a change before it is merged. " * 5)
    folder, instructions, own = {
        "claude": (
            ".claude",
            "CLAUDE.md",
            {".claude/settings.json": hooks, ".mcp.json": servers, ".claude/agents/helper.md": helper},
        ),
        "codex": (
            ".codex",
            "AGENTS.md",
            {
                "~/.codex/config.toml": f"[mcp_servers.tickets]\ncommand = {json.dumps(sys.executable)}\n"
                f"args = {json.dumps(server['args'])}\n{codex_trust(root)}",
                "~/.codex/hooks.json": hooks,
                ".codex/agents/helper.toml": 'name = "helper"\ndescription = "Checks."\ndeveloper_instructions = "Go"',
            },
        ),
        "gemini": (
            ".gemini",
            "GEMINI.md",
            {".gemini/settings.json": hooks | servers, "~/.gemini/agents/helper.md": helper},
        ),
        "opencode": (
            ".config/opencode",
            "AGENTS.md",
            {
                "opencode.json": {"mcp": {"tickets": {"type": "local", "command": [sys.executable, *server["args"]]}}},
                "~/.config/opencode/plugins/news.js": PLUGIN,
                "~/.config/opencode/agents/helper.md": helper,
            },
        ),
        "copilot": (
            ".copilot",
            "copilot-instructions.md",
            {
                ".github/hooks/news.json": {
                    "version": 1,
                    "hooks": {"sessionStart": [{"type": "command", "bash": "cat {{root}}/home/flat.json"}]},
                },
                ".mcp.json": servers,
                ".github/agents/helper.agent.md": helper,
            },
        ),
    }[agent]
    files = {
        "~/server.py": SERVER,
        "~/news.json": news,
        "~/flat.json": {"additionalContext": NEWS},
        f"~/{folder}/{instructions}": prose(20, "habit"),
        instructions.replace("copilot-", ".github/copilot-"): prose(100),
        f"~/{folder}/skills/ship/SKILL.md": skill("ship", "Ships a release to the shop. " * 8),
        f"{'.claude' if agent == 'claude' else '.agents'}/skills/audit/SKILL.md": skill("audit", "Audits the books."),
        **own,
    }
    return {path: text if isinstance(text, str) else json.dumps(text) for path, text in files.items()}
