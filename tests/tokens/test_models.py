import subprocess
import sys

import pytest

from lsp_server.tokens.models import find_model
from tests.support.driver import environment

NAMES = {
    ("claude-4.6", "fitted"): [
        "claude-3-5-sonnet-20241022",
        "claude-opus-4-20250514",
        "claude-sonnet-4@20250514",
        "claude-opus-4-6[1m]",
        "claude-4.5-sonnet",
        "Claude Sonnet 4.5",
        "sonnet-4.5",
        "us.anthropic.claude-haiku-4-5-20251001-v1:0",
    ],
    ("claude-4.7", "fitted"): ["claude-opus-4-7", "anthropic/claude-opus-4.10", "claude-fable-5", "opus", "sonnet[1m]"],
    ("o200k", "exact"): ["gpt-5.5", "openai/gpt-4o-mini", "gpt-4.1", "o3", "azure/o4-mini", "gpt-oss:20b"],
    ("o200k", "approximate"): [None, "gpt-4", "gpt-3.5-turbo", "gemini-2.5-pro", "qwen3-claude-4.5-opus-distill"],
}


@pytest.mark.parametrize(("name", "expected"), [(name, kind) for kind, names in NAMES.items() for name in names])
def test_the_name_chooses_the_tokenizer(name, expected):
    model = find_model(name, window=1)
    assert (model.tokenizer, model.accuracy) == expected


@pytest.mark.parametrize(
    ("name", "window", "assumed"),
    [
        ("openai/gpt-4o", 128_000, False),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 200_000, False),
        ("sonnet[1m]", 1_000_000, False),
        ("my-own-model", 200_000, True),
        (None, 200_000, True),
    ],
)
def test_windows(name, window, assumed):
    model = find_model(name)
    assert (model.window, model.window_assumed) == (window, assumed)


def test_a_repeat_run_imports_nothing_heavy_and_a_damaged_cache_is_harmless(home):
    program = (
        "import sys; from lsp_server.tokens.models import find_model;"
        "print(find_model('gpt-4o').window, bool({'genai_prices', 'tiktoken', 'pydantic'} & set(sys.modules)))"
    )

    def run():
        return subprocess.check_output([sys.executable, "-c", program], env=environment(home), text=True).split()

    assert [run(), run()] == [["128000", "True"], ["128000", "False"]]
    next(home.rglob("windows.json")).write_text("[1")
    assert run() == ["128000", "True"]
