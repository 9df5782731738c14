"""Telling an import that was meant and fails from `@alice`, `@types/node` and e-mail addresses."""

import os.path
import re
from collections.abc import Iterator
from pathlib import Path

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.mechanisms.grammar import Grammar
from lsp_server.agents.sources import Finding, Repair
from lsp_server.markdown.outline import Mention
from lsp_server.markdown.spans import Edit, Span, line_ending, line_span

_WORD = re.compile(r"(?:\\ |\S){1,300}")
_QUOTED = re.compile(r"""(["'`])([^"'`\r\n]{1,300})\1""")
_FILE_NAME_END = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])")
_DOCUMENT = re.compile(r"[^/]\.(?:md|mdc|mdx|markdown|txt|rst)$|^[\w.-]+\.(?:json|ya?ml|toml)$|^(?:\.\.?|~)/.*\.\w+$")
# Examples, markup, and personal files that are absent on purpose.
_NOT_MEANT = re.compile(r"path/to/|[<>{}$\[\]@`]|\.local\.|://|^/|\.\.\.|^(?:file|filename|path)\.\w+$")
_PUNCTUATION = ".,;:!?)]}\"'*_`。，、；：！？）」』】”’"


def not_loaded(path: Path, span: Span, cause: str, remedy: str) -> Finding:
    return Finding("import-not-loaded", path, span, "Not imported by", cause, remedy)


def left_out(start: AgentContext, path: Path, span: Span, target: Path, cause: str, remedy: str) -> Finding:
    """For a `target` that exists, so its text is lost unless it arrives some other way."""
    at_stake, real = start.snapshot.text(target), start.snapshot.real(target)
    return not_loaded(path, span, cause, remedy)._replace(at_stake=at_stake, unless_sent=real)


def near_miss(start: AgentContext, grammar: Grammar, path: Path, text: str, mention: Mention) -> Finding | None:
    """Why the prose `@` at `mention`, which loads nothing, was probably meant to. Paths count from `path`."""
    at = mention.at
    before = text[at - 1] if at else " "
    word = _WORD.match(text, at + 1)
    if not word or before == "\\" or (before.isascii() and before.isalnum()) or text[at + 1] == "@":
        return None
    seen = grammar.read(text, mention)
    for end, name in _readings(text, at, word):
        for base in dict.fromkeys([path.parent, start.root]):
            if start.snapshot.is_file(target := start.path(name, base)) and target != path:
                if "." not in name and "/" not in name and not _stands_alone(text, at, end):
                    continue  # a name in a sentence that happens to be a file's
                return _misspelt(start, grammar, path, text, mention, Span(at, end), name, target)
    if seen and grammar.mangles:
        cause = f"{text[slice(*seen[0])]} is no file, so an error comment replaces it and the sentence is lost"
        written = Span(at, at + len(text[slice(*seen[0])].rstrip(_PUNCTUATION)))
        edits = (Edit(written.start, written.start, "`"), Edit(written.end, written.end, "`"))
        repairs = (Repair("Put it in backticks", path, edits),)
        remedy = "Correct the path, or put it in backticks if it is not one"
        return not_loaded(path, seen[0], cause, remedy)._replace(repairs=repairs)
    return _missing(start, path, text, at, word[0]) if grammar.opens(text, mention) else None


def taken_for_code(start: AgentContext, grammar: Grammar, path: Path, text: str, mention: Mention) -> Finding | None:
    """For a prose `@` that the agent skips, since its own way to find code is not Markdown's."""
    seen = grammar.read(text, mention)
    if not seen or not start.snapshot.is_file(target := start.path(seen[1], path.parent)):
        return None
    cause = "a stray backtick or a fence above makes the agent take it for code"
    remedy = "Close that, or move the import above it"
    if line_ending(text) == "\r":
        cause = "the file's lines end in a lone CR, and the agent takes it for part of the code above"
        remedy = "Save the file with LF, and close any stray backtick"
    return left_out(start, path, seen[0], target, cause, remedy)


def spelling(grammar: Grammar, importer: Path, target: Path) -> str | None:
    """How `importer` has to write `target`; None if the agent has no way."""
    if target.anchor != importer.anchor:  # on another drive
        return None
    name = Path(os.path.relpath(target, importer.parent)).as_posix()
    if " " in name and not grammar.word.fullmatch("a\\ b"):
        return None
    return (name if grammar.accepts.match(name) else f"./{name}").replace(" ", "\\ ")


def _readings(text: str, at: int, word: re.Match[str]) -> Iterator[tuple[int, str]]:
    """What a person could have meant, and where it ends."""
    if quoted := _QUOTED.match(text, at + 1):
        yield quoted.end(), quoted[2]
    bare = word[0].rstrip(_PUNCTUATION)
    yield at + 1 + len(bare), bare.partition("#")[0].replace("\\ ", " ")
    rest = text[at + 1 : at + 200].partition("\n")[0]
    for ending in _FILE_NAME_END.finditer(rest):
        yield at + 1 + ending.end(), rest[: ending.end()]


def _stands_alone(text: str, start: int, end: int) -> bool:
    line = line_span(text, start)
    return line.end - line.start < 400 and not (
        text[line.start : start].strip(" \t-*+>") or text[end : line.end].strip()
    )


def _misspelt(
    start: AgentContext, grammar: Grammar, path: Path, text: str, mention: Mention, span: Span, name: str, target: Path
) -> Finding:
    written, after = text[span.start + 1 : span.end], text[span.end : span.end + 1]
    seen = grammar.read(text, mention)
    runs_on = bool(after.strip()) and (not seen or seen[0].end > span.end)
    if not grammar.opens(text, mention):
        cause = f"the @ follows “{text[span.start - 1]}”, and an import needs white space before it"
    elif name.startswith("~") and not grammar.expands_home:
        cause = "~ is not expanded"
    elif written[0] in "\"'`":
        cause = "a path in quotes or backticks is not recognised"
    elif " " in written.replace("\\ ", "") or (" " in name and not spelling(grammar, path, target)):
        cause = "the path ends at its first space"
    elif "#" in written and not grammar.drops_fragment:
        cause = "the #fragment counts as part of the path"
    elif start.path(name, path.parent) != target:
        cause = "the path counts from this file's folder, not from the project root"
    elif runs_on and grammar.accepts.match(name):
        cause = f"“{after}” after it counts as part of the path"
    else:
        cause = "a path in this form is not recognised"
    right = None if name.startswith("~") and not grammar.expands_home else spelling(grammar, path, target)
    repairs = []
    if right:
        new = f"@{right}"
        if not grammar.opens(text, mention):
            new = f" {new}"
        if runs_on:
            new += " "
        repairs.append(Repair(f"Import {name}", path, (Edit(*span, new),)))
    remedy = f"Write @{right} between spaces" if right else "Move or rename the file"
    return left_out(start, path, span, target, cause, remedy)._replace(repairs=tuple(repairs))


def _missing(start: AgentContext, path: Path, text: str, at: int, word: str) -> Finding | None:
    ending = _FILE_NAME_END.search(word)
    name = (word[: ending.end()] if ending else word.rstrip(_PUNCTUATION)).replace("\\ ", " ")
    span, target = Span(at, at + 1 + len(name) + name.count(" ")), start.path(name, path.parent)
    if not name or _NOT_MEANT.search(name) or start.snapshot.hides(target):
        return None
    folders = [folder for folder in path.parents if folder.is_relative_to(start.root)] or [start.root]
    if any(f'"@{name}"' in start.snapshot.text(folder / "package.json") for folder in folders):
        return None  # a package that is named like a file
    if start.snapshot.is_folder(target):
        meant = _stands_alone(text, *span)
        return not_loaded(path, span, f"{name} is a folder", "Import each file by name") if meant else None
    in_known_folder = "/" in name and start.snapshot.is_folder(start.path(name.partition("/")[0], path.parent))
    if "*" in name:
        return not_loaded(path, span, "globs are not expanded", "Import each file by name") if in_known_folder else None
    if _DOCUMENT.search(name) or (ending and in_known_folder):
        return not_loaded(path, span, f"{name} does not exist", "Correct the path, or remove the @")
    return None
