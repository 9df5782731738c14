"""Sentences, and the words that mark one as a rule, a conclusion or small talk."""

import re

RULE = re.compile(
    r"\b(?:never|always|must|do not|don't|make sure|important|nunca|siempre|sempre|jamais|toujours|niemals|immer"
    r"|никогда|всегда|нельзя)\b|不要|必须|必須|禁止|务必|ないで|必ず|마세요|반드시",
    re.IGNORECASE,
)
CONCLUSION = re.compile(
    r"\b(?:because|deci[ds]|agreed|instead|root cause|caused by|turns out|rather than|chose"
    r"|(?:issue|problem|bug|fix|solution|reason|cause) (?:is|was)|must|cannot|can't|doesn't|should|needs? to|won't"
    r"|porque|parce que|weil|потому что|решил|çünkü)|因为|决定|原因|決定|理由|때문|결정",
    re.IGNORECASE,
)
SMALL_TALK = re.compile(
    r"(?:\W*(?:now|next|first|finally|so|ok|okay)\W+)?(?:let me|let's|I'll|I will)\b|now I need to|#|\W*\w+!$",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?= )|[。！？।]|$)", re.MULTILINE)


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)
