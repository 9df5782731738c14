import pytest

from lsp_server.conversation.clearing import CLEARED, clear_old_results
from lsp_server.conversation.parsing import parse_messages
from lsp_server.conversation.writing import write_messages
from tests.compaction.sessions import as_anthropic, call, noise, user


def results(conversation):
    return [
        result.text for message in parse_messages(write_messages(conversation)).messages for result in message.results
    ]


@pytest.mark.parametrize("shape", [list, as_anthropic])
def test_only_long_results_before_the_newest_five_are_cleared(shape):
    conversation = parse_messages(shape(user("Go.") + call("bash", "3 passed", command="pytest") + noise(7)))
    cleared = clear_old_results(conversation)
    assert results(cleared) == ["3 passed", CLEARED, CLEARED, *results(conversation)[3:]]
    assert clear_old_results(cleared) == cleared


def test_results_that_the_model_has_not_seen_stay():
    steps = noise(7)
    asked = {"role": "assistant", "tool_calls": [message["tool_calls"][0] for message in steps[::2]]}
    assert CLEARED not in results(clear_old_results(parse_messages([asked, *steps[1::2]])))
