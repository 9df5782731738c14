"""Whether the word after “password is” gives the password away, or says something about it."""

import re

# Somebody's password, or a certain one. After “a”, “no” or nothing, a sentence speaks of passwords in general.
_OWNED = re.compile(r"(?i)(?:\b(?:my|our|his|her|the|and|default|admin|root|sudo|db|wi-?fi)|'s)(?: [\w-]+){0,2} $")
_SUPPOSED = re.compile(r"(?i)\b(?:if|when|whether|unless|until|once|after|before|because|ensure|sure)\b[^.,;:!?]*$")
_ENDS_CLAUSE = re.compile(r"""\**(?:[.!;]?\s*$|[.!;,][\s"']|["')]| (?:by default|and|but|so)\b)""")
# The endings of participles, adjectives and adverbs. Few passwords have them, and nearly all such remarks do.
_DESCRIBING = re.compile(r"[a-z]{2,}(?:ed|ing|[ai]ble|ly|al|ive|ous|ful|less|[ae]nt|[ao]ry|ic|ete|ate|ure)|un[a-z]{4,}")
_REMARKS = """weak strong long short longer shorter weaker stronger good bad fine okay great poor right safe simple easy
    hard tough complex random unique blank absent known shown sent kept lost gone left read held made found built done
    forgotten stolen taken written chosen broken leaked public private local clear cleartext plaintext lowercase
    uppercase ascii stale fresh same similar common standard free open ready bogus there below above what that this it
    mine yours ours nothing something anything everything enough now still never always just then one zero used
    valid void ever already often either neither both only even very much more less rather quite yet since while"""
_REMARK_WORDS = frozenset(_REMARKS.split())


def tells_the_password(before: str, word: str, after: str) -> bool:
    """`before` is the line up to the word “password”, and `after` the line from the end of `word`."""
    is_remark = word.lower() in _REMARK_WORDS or _DESCRIBING.fullmatch(word.lower())
    return bool(_OWNED.search(before) and _ENDS_CLAUSE.match(after) and not is_remark and not _SUPPOSED.search(before))
