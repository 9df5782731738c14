"""Fit the weight of each o200k_base token in Claude's two tokenizer families, or measure the fit.

Needs Python 3.12 or newer, and the `fit` extra: pip install -e ".[fit]"

  python scripts/fit_claude_weights.py fit FOLDER...       rewrite the weights from every text file in these folders
  python scripts/fit_claude_weights.py measure FOLDER...   a row of errors for each folder of unseen text

ctok gives the true counts. A token's first guess is what ctok charges for it as a word or inside one.
A ridge regression on passages then corrects the guesses: for each kind of token, and for each token that was seen.
"""

import argparse
import functools
import re
import statistics
import unicodedata
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import ctok
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from lsp_server.tokens import counting, sorted_tokens, vocabulary

FAMILIES = {counting.CLAUDE_OLD: "3.0", counting.CLAUDE_NEW: "4.8"}  # as ctok names them, in the order of the weights
DAMPING = 0.6  # a token's own evidence outweighs its kind's after about twenty sightings
WORD_FREEDOM = 0.08  # a plain word's guess is its true cost, so errors are put down to the tokens around it
SHORTEST_MEASURED = 500  # characters; below that, one token is most of a percent
PASSAGE = re.compile(r".{80,}?(?:\n(?=[^\s/])|\Z)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["fit", "measure"])
    parser.add_argument("folders", nargs="+", type=Path)
    args = parser.parse_args()
    (fit if args.action == "fit" else measure)(args.folders)


def fit(folders: list[Path]) -> None:
    passages = sorted({p for folder in folders for text in texts(folder) for p in PASSAGE.findall(composed(text))})
    print(f"Fitting on {len(passages):,} passages, {sum(len(p.encode()) for p in passages) / 1e6:.1f} MB")
    with ProcessPoolExecutor() as pool:
        weights = list(pool.map(functools.partial(fit_family, passages), FAMILIES.values()))
    vocabulary.WEIGHTS.write_bytes(np.rint(np.column_stack(weights) * counting.WEIGHT_UNIT).astype("<u4").tobytes())


def fit_family(passages: list[str], version: str) -> Any:
    truth = np.array([cost(passage, version, "1\n", "1") for passage in passages])
    tokens = [vocabulary.encoding().decode_single_token_bytes(token) for token in range(sorted_tokens.SIZE)]
    return solve(passages, truth, [guess(token, version) for token in tokens])


def solve(passages: list[str], truth: Any, guesses: list[tuple[str, float, float]]) -> Any:
    rows = [np.array(vocabulary.encoding().encode_ordinary(passage)) for passage in passages]
    sizes = np.array([len(row) for row in rows])
    scale = 1 / np.sqrt(sizes)  # errors add up token by token, so a long passage is a noisier equation
    counts = sparse.csr_array(
        (np.repeat(scale, sizes), np.concatenate(rows), np.r_[0, np.cumsum(sizes)]), (len(rows), sorted_tokens.SIZE)
    )
    counts.sum_duplicates()

    kinds, inside, alone = map(np.array, zip(*guesses, strict=True))
    of_kind = sparse.csr_array((np.ones(len(kinds)), (np.arange(len(kinds)), np.unique(kinds, return_inverse=True)[1])))
    freedom = np.where(kinds == "word", WORD_FREEDOM, 1)
    corrections = sparse.hstack(
        [of_kind, of_kind * (alone - inside)[:, None], sparse.diags_array(freedom)], format="csr"
    )
    design = counts @ corrections
    # Columns of equal length converge in hundreds of steps instead of thousands.
    shrink = 1 / np.sqrt(design.power(2).sum(axis=0) + DAMPING**2)
    system = sparse.vstack([design * shrink, sparse.diags_array(DAMPING * shrink)], format="csr")
    remainder = np.r_[truth * scale - counts @ inside, np.zeros(len(shrink))]
    return np.maximum(0, inside + corrections @ (shrink * lsqr(system, remainder, iter_lim=400)[0]))


def guess(token: bytes, version: str) -> tuple[str, float, float]:
    """Its kind, its cost with letters on both sides, and its cost at the start of a line before a space."""
    text = token.decode(errors="ignore")
    if re.fullmatch(rb" [A-Za-z]+", token):
        whole = cost(text, version, "a", " a")
        return "word", whole, whole
    stray = len(token) - len(text.encode())  # bytes of characters that it holds only part of
    letters = [character for character in text if character.isalpha()]
    script = unicodedata.name(letters[-1], "?").split()[0] if letters else "none"
    opening = unicodedata.category(text[0]) if text else ""
    kind = f"{script} {opening} {text.isascii()} {text.isupper()} {min(stray, 3)}"
    letter = letters[-1].lower() if letters else "a"
    before, after = (letter, letter) if not text.isupper() else (letter.upper(), letter.upper())
    return kind, cost(text, version, before, after) + stray, cost(text, version, "1\n", " 1") + stray


def cost(text: str, version: str, before: str, after: str) -> int:
    """Without the message frame."""
    return int(ctok.token_count(before + text + after, version)) - bare_cost(before + after, version)


@functools.cache
def bare_cost(text: str, version: str) -> int:
    return int(ctok.token_count(text, version))


def measure(folders: list[Path]) -> None:
    print("| Text | Files | Up to 4.6: median | 95th percentile | From 4.7: median | 95th percentile |")
    print("|---|--:|--:|--:|--:|--:|")
    everything: list[list[float]] = []
    for folder in folders:
        errors = [file_errors(text) for text in texts(folder) if len(text) >= SHORTEST_MEASURED]
        everything += errors
        print_row(folder.name, errors)
    print_row("All", everything)


def file_errors(text: str) -> list[float]:
    return [abs(counting.count(text, name) / cost(text, version, "1\n", "1") - 1) for name, version in FAMILIES.items()]


def print_row(title: str, errors: list[list[float]]) -> None:
    cells = [f"{statistics.median(e):.1%} | {np.percentile(e, 95):.1%}" for e in zip(*errors, strict=True)]
    print(f"| {title} | {len(errors):,} | {' | '.join(cells)} |", flush=True)


def texts(folder: Path) -> Iterator[str]:
    """Each distinct text once."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and ".git" not in path.parts)
    for content in dict.fromkeys(path.read_bytes() for path in files):
        if b"\0" not in content:
            yield content.decode("utf-8-sig", errors="replace")


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


if __name__ == "__main__":
    main()
