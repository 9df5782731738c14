import json

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.workspace.config import parse_json
from lsp_server.workspace.lax_json import JSON5_CHARS, decode

PIECES = ["{", "}", "[", "]", ",", '"a":', "b:", "1", '"//,]"', "'\"/*'", "/*", "*/", "//", "\n", "\r", " ", '"', "'"]


def outcome(parse, text):
    try:
        return parse(text)
    except ValueError:
        return "refused"


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["[%s]", "[1%s]", '{"k":%s}', '{"k":1%s}']))
def test_the_grammar_is_json5(pieces, frame):
    text = frame % "".join(pieces)
    assert outcome(decode, text) == outcome(json5.loads, text)


def test_comments_and_trailing_commas_have_no_limit_of_their_own():
    values = ["x" * 100] * JSON5_CHARS
    assert parse_json(f'// mine\n{{"a": {json.dumps(values)}, /* more */}}').data == {"a": values}


@pytest.mark.parametrize("piece", ["[", "/*", '"\\', ", ", "{a:"])
@pytest.mark.parametrize("count", [40, 300_000])
def test_broken_text_is_refused_at_any_size(piece, count):
    fault = parse_json("{" + '"a":' + piece * count).fault
    assert ("nested deeper" if (piece, count) == ("[", 300_000) else "it is not valid JSON") in fault
