"""o200k_base from package data, so that nothing is downloaded."""

import binascii
import functools
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_server.errors import TareError

if TYPE_CHECKING:
    import tiktoken

DATA = Path(__file__).with_name("data")
SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"  # as tiktoken pins it

# Part of the encoding's definition. tiktoken gives it out only together with a download.
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _SUFFIX = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@functools.cache
def encoding() -> "tiktoken.Encoding":
    import tiktoken

    data = (DATA / "o200k_base.tiktoken").read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise TareError("The o200k_base vocabulary in this installation is damaged. Install Tare again.")
    ranks = {binascii.a2b_base64(token): rank for rank, token in enumerate(data.split()[::2])}
    return tiktoken.Encoding("o200k_base", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
