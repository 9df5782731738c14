import json
import random
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.base.recent import RecentResults
from lsp_server.tokens import sorted_tokens, vocabulary
from lsp_server.tokens.chunks import LONGEST, SHORTEST, chunks
from lsp_server.tokens.counting import CLAUDE_NEW, CLAUDE_OLD, O200K, count
from tests.support.vocabulary import tiktoken_file

SAMPLES = json.loads(Path(__file__).with_name("claude_counts.json").read_text("utf-8"))
# Whatever o200k_base treats specially at the edge of a token.
ATOMS = [
    *"aZ1 \t\n\r/#.,'\"-中，é\u0301\u00a0\u2028\x1c\x85😀٣ⅷ",
    "'s",
    "'LL",
    "\n\n",
    "\r\n",
    "\n#",
    "123",
    "word",
    "  ",
]


def encode(text):
    return vocabulary.encoding().encode_ordinary(text)


@given(st.lists(st.sampled_from(ATOMS), min_size=1, max_size=12), st.integers())
def test_the_chunks_have_the_tokens_of_the_whole(atoms, seed):
    text = "".join(random.Random(seed).choices(atoms, k=LONGEST // 4))
    assert "".join(chunks(text)) == text
    assert [token for chunk in chunks(text) for token in encode(chunk)] == encode(text)
    assert count(text, O200K) == len(encode(text))


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*ATOMS, "\ud800", "\ud83d\ude00", " " * 130, "=" * 130, " the"]) | st.text()))
def test_the_tokens_that_occur_in_a_text_are_enough_to_encode_it(atoms):
    text = "".join(atoms)
    searches = vocabulary.Searches()
    for part in (text, text[1:-1], text[::-1]):  # the first search serves the second too
        assert searches.encoding_for([part]).encode_ordinary(part) == encode(part)


def test_searching_ends_where_the_whole_vocabulary_would_be_quicker():
    searches = vocabulary.Searches()
    found = [searches.encoding_for([f"word{number}"]) is not None for number in range(20)]
    assert found == sorted(found, reverse=True)
    assert 5 < sum(found) < 20
    assert vocabulary.Searches().encoding_for(["规则" * 20_000]) is None


def test_a_search_finds_exactly_the_tokens_inside_the_words():
    tokens = sorted_tokens.SortedTokens()
    ranks = tokens.all()
    words = [word.decode(errors="ignore").encode() for word in random.Random(1).sample(list(ranks), 3_000)]
    words += [b"\0", "\U0010ffff".encode(), b" " * 200]  # the first page, the last, and the longest token
    parts = {word[start:end] for word in words for end in range(len(word) + 1) for start in range(end)}
    assert tokens.inside(words) == {part: ranks[part] for part in parts if part in ranks}


def test_no_token_is_longer_than_is_looked_for_or_lies_across_two_words():
    tokens = vocabulary.encoding().token_byte_values()
    assert max(map(len, tokens)) == sorted_tokens.LONGEST_TOKEN
    assert list(filter(vocabulary._BETWEEN_WORDS.search, tokens)) == []


@pytest.mark.parametrize(
    "unit", ["word {} ", '{{"key":{}}},', "第{}条规则，", "line {}\r\n", "    indented {}\n", "f{}"]
)
def test_an_edit_changes_few_chunks_even_with_no_headings(unit):
    numbers = random.Random(1)
    text = "".join(unit.format(numbers.getrandbits(numbers.randrange(1, 200))) for _ in range(5_000))
    before = set(chunks(text))
    assert max(map(len, before)) <= 3 * SHORTEST
    assert len(set(chunks(text[:5_000] + "x" + text[5_000:])) - before) <= 3


def test_known_counts():
    assert [count(text, O200K) for text in ("", "hello, world", "<|endoftext|>", "a\ud800b")] == [0, 3, 7, 3]


@pytest.mark.parametrize("character", [" ", "\n", "a", "-", "中", "1", "\u0301", "\ud800"])
def test_a_million_of_one_character_are_counted(character):
    short = len(encode(character * 50_000))
    assert count(character * 1_000_000, O200K) == pytest.approx(20 * short, rel=0.01)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["language"])
@pytest.mark.parametrize("family", [CLAUDE_OLD, CLAUDE_NEW])
def test_claude_counts_are_near_those_of_ctok(sample, family):
    assert count(sample["text"], family) == pytest.approx(sample[family], rel=0.05)


def test_only_claude_composes_accents():
    text = "Không sửa tệp này. 한국어 문서 " * 20
    apart = unicodedata.normalize("NFD", text)
    assert count(apart, CLAUDE_NEW) == count(text, CLAUDE_NEW)
    assert count(apart, O200K) == len(encode(apart)) > count(text, O200K)


def test_a_text_too_long_for_one_sum_is_counted_alike():
    section = "# Rules\n" + "Keep functions short. " * 50 + "\n"
    for tokenizer in (O200K, CLAUDE_NEW):
        assert count(section * 5_000, tokenizer) == pytest.approx(5 * count(section * 1_000, tokenizer), abs=3)


def test_the_memo_is_bounded_and_keeps_what_is_in_use():
    memo, counted = RecentResults(100), []
    for number in range(10_000):
        for text in ("in use", f"edit {number}"):
            assert memo.get(text, lambda text: counted.append(text) or len(text)) == len(text)
    assert len(memo) <= 100
    assert counted.count("in use") == 1


def test_no_text_is_kept_alive():
    text = "kept? " * random.randrange(10, 20)
    references = sys.getrefcount(text)
    count(text, O200K)
    assert sys.getrefcount(text) == references


def test_threads_agree():
    texts = [f"# {number % 50}\n" + "Run the tests. " * (number % 50 * 20) for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: count(text, O200K), texts)) == [len(encode(text)) for text in texts]


def test_the_vocabulary_is_the_one_that_tiktoken_defines(monkeypatch):
    from tiktoken_ext import openai_public

    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda _url, expected_hash: expected_hash)
    definition = openai_public.o200k_base()
    assert (definition["mergeable_ranks"], definition["pat_str"]) == (
        sha256(tiktoken_file()).hexdigest(),
        vocabulary.PATTERN,
    )
    assert vocabulary.encoding().n_vocab == sorted_tokens.SIZE
