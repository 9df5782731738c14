"""What a note opens with: the user's standing constraints, what is done, and what comes next."""

import re
from collections.abc import Callable, Sequence

from lsp_server.base.wording import plural
from lsp_server.compaction.attempts import LONGEST_CHECK
from lsp_server.compaction.clipping import clip, one_line
from lsp_server.compaction.facts import ConversationFacts
from lsp_server.compaction.note_items import NoteItem, carried, outcome, quoted, since
from lsp_server.compaction.note_sections import NoteSection
from lsp_server.compaction.prose import FIRM_RULE, rules_in, sentences, without_code

_FRESH_CALLS = 2  # what the assistant announced longer ago than this, it has done or dropped
_MOST_CHECKS = 3
# Said while planning. It has been lifted once a later request has led to edits.
_ONLY_LOOK = re.compile(
    r"(?i)\b(?:edit|change|write|modify|implement|make) (?:anything|any \w+|code)\b(?! (?:in|under|else|outside))"
)
_PASTED = re.compile(r"<([\w-]{1,40})>.{0,20000}?</\1>", re.DOTALL)


def constraints(facts: ConversationFacts, shown: Callable[[str], bool]) -> list[NoteItem]:
    """The user's own sentences, oldest first in the note, so that a later one is seen to overrule an earlier."""
    said = [passage for passage in facts.passages if passage.voice == "user"]
    changed_at = max((file.changed_at for file in facts.files.all), default=0)
    worth: dict[str, tuple[float, NoteItem]] = {}
    for number, passage in enumerate(said):
        text = passage.text
        has_moved_on = number + 1 < len(said) and changed_at > said[number + 1].at
        typed = _PASTED.sub("", text) if text.count("<") < 200 else text
        for order, rule in enumerate(rules_in(without_code(typed))):
            if has_moved_on and _ONLY_LOOK.search(rule):
                continue
            # A rule in a few lines was typed on purpose. One in a long text may have been pasted with it.
            weight = (2 if FIRM_RULE.search(rule) else 1) * (1 if len(text) < 2000 else 0.4) * (1 if number else 1.5)
            worth[rule] = (weight + number / len(said) / 10, NoteItem(rule, number + order / 100))
    earlier = [item for item in carried(facts, NoteSection.CONSTRAINTS) if item.text not in worth]
    ranked = [item for _, item in sorted(worth.values(), key=lambda pair: -pair[0])]
    return [item for item in earlier + ranked if not shown(item.text)]


def done(facts: ConversationFacts, report: str, size: int, *, has_ended: bool) -> list[NoteItem]:
    """`report` is the reply that ended the current turn if that `has_ended`, and otherwise the turn before."""
    checks = [attempt for attempt in facts.attempts.by_essence.values() if attempt.checks and not attempt.failed]
    checks = [check for check in checks if len(check.what) < LONGEST_CHECK or check.output.has_tally]
    items = [NoteItem(outcome(check, since(facts, check)), check.at) for check in checks[::-1][:_MOST_CHECKS]]
    if report:
        label = "The assistant's last reply" if has_ended else "Before this request, the assistant said"
        items.insert(0, NoteItem(f"{label}:\n{quoted(clip(report, size, end_share=0.5))}", -1))
    return items


def next_steps(facts: ConversationFacts, *, has_ended: bool, has_begun: bool) -> list[NoteItem]:
    texts = [_standing(facts, has_ended=has_ended, has_begun=has_begun)]
    plans = facts.plans
    if plans.unfinished and plans.tasks_at > facts.asked_at:
        task = next((task for task in plans.unfinished if task.startswith("[in")), plans.unfinished[0])
        texts.append(f"On the to-do list: {task}")
    elif plans.unfinished:
        texts.append("The to-do list is from before this request, and may be out of date.")
    for command, at in list(facts.running.values())[-2:]:
        if at > facts.asked_at:
            texts.append(f"Last seen still running: `{one_line(command, 140)}`")
    if not facts.attempts.failures and facts.attempts.by_essence:
        texts.append("No command is known to be failing.")
    return [NoteItem(text, place) for place, text in enumerate(texts)]


def _standing(facts: ConversationFacts, *, has_ended: bool, has_begun: bool) -> str:
    if has_ended:
        return "The assistant's last reply is above. Do what it announces, if anything, or else wait for the user."
    if not has_begun:
        return "Start on the current request: nothing has been done for it yet."
    standing = f"Carry on with the current request, which is {plural(facts.now - facts.asked_at, 'tool call')} in."
    last = next((p for p in reversed(facts.passages) if p.voice in ("user", "assistant")), None)
    if last and last.voice == "assistant" and (age := facts.now - last.at) <= _FRESH_CALLS:
        words = _ending(sentences(without_code(last.text)))
        return f"{standing} The assistant's last words, {plural(age, 'call')} ago: “{words}”" if words else standing
    return standing


def _ending(said: Sequence[str]) -> str:
    return one_line(" ".join(said[-2:] if len(" ".join(said[-2:])) < 300 else said[-1:]), 400)
