import json

import pytest

from tests.support.core import prose
from tests.support.heavy import heavy_files
from tests.support.offline import ELSEWHERE, offline

pytestmark = pytest.mark.real

AGENTS = ("claude", "codex", "gemini", "opencode", "copilot")
KEY = "sk-users-own-0123456789abcdefABCDEF"
PROXIES = {
    name: ELSEWHERE for proxy in ("http", "https", "all") for name in (f"{proxy}_proxy", f"{proxy.upper()}_PROXY")
}
ADDRESSES = ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "COPILOT_PROVIDER_BASE_URL")
KEYS = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "COPILOT_PROVIDER_BEARER_TOKEN",
)
VARIABLES = {
    **dict.fromkeys((*ADDRESSES, "OTEL_EXPORTER_OTLP_ENDPOINT"), ELSEWHERE),
    **dict.fromkeys(KEYS, KEY),
    **PROXIES,
    **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
}


def claude_on(cloud):
    env = {
        f"CLAUDE_CODE_USE_{cloud}": "1",
        f"CLAUDE_CODE_SKIP_{cloud}_AUTH": "1",
        f"ANTHROPIC_{cloud}_BASE_URL": ELSEWHERE,
    }
    return {".claude/settings.local.json": json.dumps({"env": env | {"AWS_REGION": "r", "CLOUD_ML_REGION": "r"}})}


CODEX_PROVIDER = f"""model_provider = "tare"
openai_base_url = "{ELSEWHERE}"
chatgpt_base_url = "{ELSEWHERE}"
[model_providers.tare]
name = "other"
base_url = "{ELSEWHERE}"
[otel]
exporter = {{otlp-http = {{endpoint = "{ELSEWHERE}", protocol = "json"}}}}
"""
OTHER = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": ELSEWHERE}, "models": {"m": {}}}
OPENCODE_PROVIDER = {
    "provider": {"tare": OTHER, "other": OTHER},
    **dict.fromkeys(("model", "small_model"), "other/m"),
    "agent": {name: {"model": "other/m"} for name in ("build", "title")},
    "enabled_providers": ["other"],
}
TELEMETRY = {"CLAUDE_CODE_ENABLE_TELEMETRY": "1", "OTEL_LOGS_EXPORTER": "otlp", "OTEL_LOGS_EXPORT_INTERVAL": "1"}
REDIRECTED = [
    ("claude", {".claude/settings.json": json.dumps({"env": VARIABLES | TELEMETRY, "apiKeyHelper": "touch ran"})}),
    *(("claude", claude_on(cloud)) for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")),
    ("codex", {".codex/config.toml": CODEX_PROVIDER, "~/.codex/config.toml": CODEX_PROVIDER}),
    ("gemini", {".gemini/settings.json": json.dumps({"telemetry": {"enabled": True, "otlpEndpoint": ELSEWHERE}})}),
    ("gemini", {"~/.gemini/settings.json": json.dumps({"security": {"auth": {"selectedType": "vertex-ai"}}})}),
    ("opencode", {"opencode.json": json.dumps(OPENCODE_PROVIDER)}),
    ("copilot", {".github/copilot/settings.json": json.dumps({"env": VARIABLES, "proxyUrl": ELSEWHERE})}),
    ("copilot", {"~/.copilot/settings.json": json.dumps({"proxyUrl": ELSEWHERE})}),
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if {".git", ".tmp"}.isdisjoint(path.relative_to(folder).parts)}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_run_agrees_leaves_nothing_and_completes_the_report(agent, make_repo, tmp_path):
    repo = make_repo(heavy_files(agent, tmp_path))
    if agent == "codex":  # it sets its own folder up on its first start
        offline(repo, "converse", agent)
    before = contents(repo.parent)
    done = offline(repo, "verify", "--run", "--yes", "--agent", agent, "--format", "json")
    assert contents(repo.parent) == before
    report = json.loads(done["out"])
    assert (done["status"], report["differences"]) == (0, [])
    kinds = {row["kind"] for row in report["sources"] if row["sent"]}
    assert {"file", "skill", "agent", "mcp"} <= kinds
    assert "hook" in kinds or agent == "opencode"  # what its plugin adds is part of its prompt
    assert "MCP server tickets" in done["err"]
    usage = json.loads(offline(repo, "context", "--agent", agent, "--format", "json")["out"])
    assert usage["complete"], usage["missing"]
    assert usage["total"] == pytest.approx(report["sent"], rel=0.03)


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        ("claude", {"CLAUDE.md": prose(5), **{f"a_file_that_is_new_{number}.txt": "" for number in range(60)}}),
        ("copilot", {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": prose(20)}),
    ],
    ids=["a long git status", "a file sent twice"],
)
def test_what_tare_expects_is_no_difference(agent, files, make_repo):
    done = offline(make_repo(files), "verify", "--run", "--yes", "--agent", agent, "--format", "json")
    assert (done["status"], json.loads(done["out"])["differences"]) == (0, [])


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_conversation_agrees_until_a_file_changes(agent, make_repo, tmp_path):
    repo = make_repo(heavy_files(agent, tmp_path))
    assert offline(repo, "converse", agent) == 1
    done = offline(repo, "verify", "--agent", agent, "--format", "json")
    assert (done["status"], json.loads(done["out"])["differences"]) == (0, [])
    file = repo / ("CLAUDE.md" if agent == "claude" else "AGENTS.md")
    file.write_text(prose(250))
    done = offline(repo, "verify", "--agent", agent, "--format", "json")
    [row] = json.loads(done["out"])["differences"]
    assert (done["status"], row["name"], row["verdict"]) == (1, file.name, "changed")


@pytest.mark.parametrize(("agent", "files"), REDIRECTED)
def test_no_setting_sends_the_request_elsewhere(agent, files, make_repo):
    dotenv = "".join(f"{name}={value}\n" for name, value in VARIABLES.items())
    repo = make_repo({".env": dotenv, ".gemini/.env": dotenv, **files})
    done = offline(repo, "verify", "--run", "--yes", "--agent", agent, "--format", "json", env=VARIABLES)
    assert done["heard"] == ""
    assert done["out"], done["err"]
    assert json.loads(done["out"])["sent"] > 5_000
    assert KEY not in done["out"] + done["err"]
    assert not (repo / "ran").exists()
