"""The identifiers and paths that a conversation mentions, ranked by how likely they are to be needed again."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from lsp_server.base.cancelling import stop_if_abandoned
from lsp_server.compaction.facts import ConversationFacts, Voice
from lsp_server.compaction.ranking_weights import RankingWeights

_WORDS = re.compile(r"\w+", re.ASCII)
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\[^\s\"'`<>:|*?]+")
_RUNS = re.compile(r"(?:\b[A-Za-z]:(?=/[^/]))?[^\s\"'`<>()\[\]{},;:=|*?$]+")
_LONGEST_TEXT = 40_000  # characters of one passage that are looked at
_GENERATED = re.compile(r"^//|__pycache__|site-packages|node_modules|\.egg-info|\.git/|_cache/|\.(?:pyc|whl)$")
_RANDOM = re.compile(r"\d[A-Za-z]+\d|\d[a-z][A-Z]|[A-Z]\d[a-z]|[a-z][A-Z]{2,}[a-z][A-Z]")
_PART = re.compile(r"[A-Z]?[a-z]{3,}")
_ENTRY_POINT = re.compile(
    r"/(?:run[_-]?\w*|manage|build|setup|package|pyproject|Cargo|tox)\.(?:py|sh|[mc]?js|ts|json|toml|ini)$"
)


def words_in(text: str) -> set[str]:
    return set(_WORDS.findall(text))


def identifiers_in(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_WORDS.findall(text.replace("\\n", " "))) if _is_identifier(word)]


def paths_in(text: str) -> list[str]:
    if ":\\" in text:
        text = _WINDOWS_PATH.sub(lambda path: re.sub(r"\\+", "/", path[0]), text)
    runs = dict.fromkeys(run.rstrip(".") for run in _RUNS.findall(text) if "/" in run) if "/" in text else ()
    return [run for run in runs if _is_path(run) and not run.startswith("a/")]  # a diff names each file twice


def ranked_names(
    facts: ConversationFacts, code: Iterable[tuple[list[str], float]], weights: RankingWeights
) -> list[str]:
    """`code` has the names in each piece of the files' current text, with the piece's worth from 0 to 1."""
    worth: defaultdict[str, float] = defaultdict(float)
    by_voice: dict[Voice, float] = {
        "user": weights.name_from_user,
        "assistant": weights.name_from_assistant,
        "call": weights.name_in_call,
        "output": weights.name_in_output,
    }
    listed: set[str] = set()
    for passage in facts.passages:
        stop_if_abandoned()
        text = passage.text[:_LONGEST_TEXT]
        age = 0 if passage.voice == "user" else facts.now - passage.at
        for found in (identifiers_in(text), paths_in(text)):
            share = (
                by_voice[passage.voice] / (1 + age / weights.name_half_life) / (len(found) + 3) ** weights.name_crowding
            )
            for name in found:
                worth[name] += share
            listed.update(found)
    for names, share in code:
        for name in names:
            worth[name] += weights.name_in_code * share
    for name, kinship in _kinship(facts, listed, weights).items():
        worth[name] += weights.name_like_files_in_use * kinship
    return sorted(
        worth, key=lambda name: (-worth[name] * (weights.path_factor if "/" in name else 1) / (len(name) + 6), name)
    )


def _kinship(facts: ConversationFacts, names: Iterable[str], weights: RankingWeights) -> dict[str, float]:
    """A file's tests are named after it, and are needed next; so is whatever runs or builds the project."""
    topic: dict[str, float] = {}
    for file in sorted(facts.files.all, key=lambda file: file.touched_at):
        if file.touched_at >= 0:
            age = facts.now - file.touched_at
            weight = (1 if file.edits else weights.file_only_read) / (1 + age / weights.file_half_life)
            topic |= {part: max(weight, topic.get(part, 0)) for part in _parts("_".join(file.path.split("/")[-2:]))}
    parts = {name: _parts(name.rpartition("/")[2]) for name in names}
    spread = Counter(part for found in parts.values() for part in found)
    kinship = {}
    for name, found in parts.items():
        likeness = math.fsum(topic.get(part, 0) / spread[part] ** 0.5 for part in found) / max(1, len(found)) ** 0.5
        kinship[name] = likeness + 1 if "/" in name and _ENTRY_POINT.search(name) else likeness
    return kinship


def _parts(name: str) -> set[str]:
    return {part.lower().removesuffix("s") for part in _PART.findall(name.rpartition(".")[0] or name)} - {"test"}


@functools.lru_cache(maxsize=65_536)
def _is_identifier(word: str) -> bool:
    """Made of several words, so that nobody could guess its spelling; and not a hash or a random key."""
    if not 4 <= len(word) <= 80 or word[0].isdigit() or ("_" not in word and _RANDOM.search(word)):
        return False
    return "_" in word.strip("_") or not (word[1:].islower() or word.isupper() or word[1:].isdigit() or "_" in word)


def _is_path(run: str) -> bool:
    name = run.rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    return bool(stem) and ending.isalnum() and ending[0].isalpha() and len(run) < 200 and not _GENERATED.search(run)
