"""The skill that tells an agent of Tare's commands. Only its name and description are sent with every request."""

import hashlib

_SKILL = """\
---
name: tare
description: Recall exact words lost to compaction; see what fills the context window; fix cut or oversized \
instruction files.
---

Run these in the project's folder. They ask no model.

- `{tare} recall WORDS` prints, word for word, the passages of this folder's latest conversation that match, also from \
before a compaction. Use the conversation's own words: a name, a path, an error. `--budget N` sets the tokens, and \
`--session FILE|ID` another conversation.
- `{tare} context --agent {agent} -c --format short` shows what fills this conversation's window. Without `-c`, it \
shows what every request starts with.
- `{tare} fix` prints a diff that cuts the cost of instruction files without losing a word. `--fit` also plans moves \
that end every cut and meet the budgets. Show the user the diff, and add `--write` once they agree.

"""


def skill_text(tare: str, agent: str) -> str:
    """`tare` is the shell's word for starting Tare."""
    body = _SKILL.format(tare=tare, agent=agent)
    return body + _seal(body)


def is_tares_skill(text: str) -> bool:
    """Whether some version of Tare wrote it, and nobody has changed it since."""
    body, mark, rest = text.replace("\r\n", "\n").rpartition("<!--")
    return mark + rest == _seal(body)


def _seal(body: str) -> str:
    return f"<!-- tare install {hashlib.sha256(body.encode()).hexdigest()[:8]} -->\n"
