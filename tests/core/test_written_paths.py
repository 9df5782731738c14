from hypothesis import given
from hypothesis import strategies as st

from lsp_server.markdown.paths import places_of, written_paths

PARTS = st.sampled_from(["src/a.py", "a.py", "src/", "/", ".", " ", "\n", "`", "(", ")", "@", "*", "x", "见"])


@given(st.lists(PARTS, max_size=30).map("".join))
def test_each_written_path_has_its_places_once_and_in_order(text):
    for written in written_paths(text):
        places = list(places_of(text, written))
        assert places and places == sorted(set(places))
        assert {text[start:end] for start, end in places} == {written}


def test_a_path_inside_a_longer_one_has_no_place():
    text = "`src/a.py`,a.py and lib/a.py\na.py"
    assert [start for start, _ in places_of(text, "a.py")] == [11, 29]
