"""Whether the word after “password is” gives the password away, or says something about it."""

import re

# Somebody's password, or a certain one. After “a”, “no” or nothing, a sentence speaks of passwords in general.
_OWNED = re.compile(r"(?i)(?:\b(?:my|our|his|her|the|and|default|admin|root|sudo|db|wi-?fi)|'s)(?: [\w-]+){0,2} $")
_SUPPOSED = re.compile(r"(?i)\b(?:if|when|whether|unless|until|once|after|before|because|ensure|sure)\b[^.,;:!?]*$")
_ENDS_CLAUSE = re.compile(r"""\**(?:[.!;]?\s*$|[.!;,][\s"']|["')]| (?:by default|and|but|so)\b)""")
# Only known words pass. An ending proves nothing: “elephant”, “chocolate” and “blessed” are common passwords.
_REMARKS = """weak strong long short longer shorter weaker stronger good bad fine okay great poor right safe simple easy
    hard tough complex random unique blank absent known shown sent kept lost gone left read held made found built done
    forgotten stolen taken written chosen broken leaked public private local clear cleartext plaintext lowercase
    uppercase ascii stale fresh same similar common standard free open ready bogus there below above what that this it
    mine yours ours nothing something anything everything enough now still never always just then one zero used valid
    void ever already often either neither both only even very much more less rather quite yet since while necessary
    unnecessary mandatory compulsory temporary permanent different identical equal present available unavailable
    acceptable unacceptable readable unreadable visible invisible guessable predictable memorable configurable
    customizable editable recoverable reusable usable unusable sensitive insensitive confidential important critical
    essential irrelevant relevant sufficient insufficient secure insecure unsafe unknown undefined unused untouched
    unaffected unencrypted unspecified active inactive current obsolete static dynamic numeric alphanumeric trivial
    complete incomplete accurate inaccurate illegal legal working failing expiring changing pending actually
    automatically currently generally likely normally probably really simply typically usually accepted added applied
    asked assigned blocked cached checked cleared compared compromised configured confirmed copied cracked created
    decoded decrypted defined deleted denied deprecated derived disclosed discarded displayed documented dropped echoed
    encoded entered escaped expected exposed fetched filled fixed generated guessed hardcoded ignored included injected
    inherited limited loaded locked logged matched modified needed omitted overridden overwritten passed pasted
    persisted preserved printed prompted published quoted randomized received recorded recovered redacted refreshed
    refused regenerated rejected remembered removed renewed replaced requested restored retained retrieved returned
    reused revealed revoked rotated salted saved selected shared skipped specified stripped submitted supplied supported
    transmitted trimmed truncated typed updated validated verified"""
_REMARK_WORDS = frozenset(_REMARKS.split())


def tells_the_password(before: str, word: str, after: str) -> bool:
    """`before` is the line up to the word “password”, and `after` the line from the end of `word`."""
    is_remark = word.lower() in _REMARK_WORDS
    return bool(_OWNED.search(before) and _ENDS_CLAUSE.match(after) and not is_remark and not _SUPPOSED.search(before))
