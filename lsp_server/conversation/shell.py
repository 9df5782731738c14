"""What a command line does to files."""

import posixpath
import re
import shlex
from dataclasses import dataclass, replace

from lsp_server.conversation import powershell, tools
from lsp_server.conversation.actions import FileAction, patch_actions

_HEREDOC = re.compile(r"^([^\n]*?)<<-? ?(['\"]?)(\w+)\2([^\n]*)\n(.*?)^\3\b", re.DOTALL | re.MULTILINE)
_LOOKING = re.compile(r"(?:cat|head|tail|nl|sed|grep|rg|ls|find|wc|tree|pwd|sort|cd|echo|printf|xargs|true) ")
_LOOKING_WITH_GIT = re.compile(r"git (?:status|diff|log|show) ")
_READERS = ("cat", "head", "tail", "nl", "sed")
_SILENT = ("cd", "true", "set", "export", "mkdir", "rm", "mv", "cp")
# Wider than a file's name among other words, since these programs take little else: `app/[id]/page.tsx`, `Makefile`.
_READ_PATH = re.compile(r"(?!\S*[*?$<>])(?:[\w@~./\\:+()\[\] -]*[./\\][\w@+\[\]-]*[^\W\d]\w*|[A-Z][a-z]+file)")
_LONGEST_COMMAND = 4000  # characters, outside here-documents; a longer one is a program


@dataclass(frozen=True, slots=True)
class Printer:
    """A part of a command line that prints something: a file's lines, a fixed text, or else who knows what."""

    read: FileAction | None = None
    most_lines: int | None = None  # of that read
    text: str | None = None


@dataclass(frozen=True, slots=True)
class ShellEffects:
    actions: list[FileAction]  # but for reads
    printers: list[Printer]  # in the order of their output
    only_looks: bool


def shell_effects(command: str, folder: str = "") -> ShellEffects:
    if tools.PATCH_START in command:
        patched = patch_actions(command[command.index(tools.PATCH_START) :])
        return ShellEffects([_within(folder, action) for action in patched], [], only_looks=False)
    command = powershell.as_posix_text(command)
    heredocs = list(_HEREDOC.finditer(command)) if 0 < command.count("<<") <= 20 else []
    bodies = [heredoc[5] for heredoc in heredocs]
    pipelines = _pipelines(_HEREDOC.sub(r"\1 << \4", command) if heredocs else command)
    searches = sum(pipeline[0][0] in ("grep", "rg") for pipeline in pipelines)
    actions: list[FileAction] = []
    printers: list[Printer] = []
    for pipeline in pipelines:
        program = pipeline[0][0]
        if program == "cd":
            folder = _joined(folder, pipeline[0][-1])
        body = bodies.pop(0) if bodies and "<<" in pipeline[0] else None
        own = [_within(folder, action) for action in _pipeline_actions(pipeline, body, is_only_search=searches == 1)]
        actions += own
        if program not in _SILENT and all(action.kind == "search" for action in own):
            printers += _printers(pipeline, folder)
    starts = [" ".join(words[:2]) + " " for pipeline in pipelines for words in pipeline]
    looks = all(_LOOKING.match(start) or _LOOKING_WITH_GIT.match(start) for start in starts)
    return ShellEffects(actions, printers, bool(starts) and looks and all(a.kind == "search" for a in actions))


def simple_commands(command: str) -> list[list[str]]:
    """The words of the first command of each pipeline."""
    return [pipeline[0] for pipeline in _pipelines(command)]


def _within(folder: str, action: FileAction) -> FileAction:
    return replace(action, path=_joined(folder, action.path)) if action.path else action


def _joined(folder: str, path: str) -> str:
    """Windows takes either slash, and so one spelling serves."""
    path = path.replace("\\", "/")
    is_absolute = re.match(r"~|[A-Za-z]:/", path)
    return posixpath.normpath(path if is_absolute else posixpath.join(folder.replace("\\", "/"), path))


def _pipelines(command: str) -> list[list[list[str]]]:
    """Pipelines, of commands, of words."""
    if len(command) > _LONGEST_COMMAND:
        return []
    command = re.sub(r"\d?>&\d|\d?> ?(?:/dev/null|\$null)|\\\n", " ", command)
    command = re.sub(r"\{[^{}\n]*\$_(?:[^{}\n]|\{[^{}]*\})*\}|\{[^{}\n]*\{0.*?\$_[^{}]*\}", _as_one_word, command)
    lexer = shlex.shlex(command, posix=True, punctuation_chars=";&|<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.escape = " \t\r", True, ""
    pipelines: list[list[list[str]]] = [[[]]]
    try:
        for word in lexer:
            if word == "|":
                pipelines[-1].append([])
            elif word and not word.strip(";&|\n"):
                pipelines.append([[]])
            else:
                pipelines[-1][-1].append(word)
    except ValueError:  # an open quote
        return []
    return [list(map(powershell.as_posix_words, pipeline)) for pipeline in pipelines if all(pipeline)]


def _as_one_word(block: re.Match[str]) -> str:
    """A PowerShell block that runs for each line."""
    return " " + re.sub(r"[^\w$+]", "", block[0])


def _pipeline_actions(pipeline: list[list[str]], heredoc: str | None, *, is_only_search: bool) -> list[FileAction]:
    program, *words = pipeline[0]
    paths = [word for word in words if not word.startswith("-") and tools.FILE_NAME.fullmatch(word)]
    target = next((i for i, word in enumerate(words[:-1]) if word in (">", ">>") or program == "tee"), None)
    if target is not None and program in ("cat", "echo", "printf", "tee") and (written := _read_paths(words)):
        if heredoc is None:
            return [FileAction("alter" if ">>" in words else "reset", written[-1])]
        return [FileAction("replace" if ">>" in words or "-a" in words else "write", written[-1], new=heredoc)]
    if pipeline[-1][:2] == ["cat", ">"] and (written := _read_paths(pipeline[-1])):
        return [FileAction("reset", written[-1])]
    if program in ("sed", "perl") and any(re.match(r"-0?p?i", word) for word in words):
        return [FileAction("alter", path) for path in paths if not re.match("s[/:]", path)]
    if program == "rm" or pipeline[0][:2] == ["git", "rm"]:
        return [FileAction("delete", path) for path in paths]
    if (program in ("mv", "cp") or pipeline[0][:2] == ["git", "mv"]) and len(paths) == 2:
        copy = FileAction("reset", paths[1])
        return [copy] if program == "cp" else [FileAction("delete", paths[0]), copy]
    if program == "git" and words[:1] in (["checkout"], ["restore"]) and not {"-b", "--staged"} & set(words):
        return [FileAction("reset", path) for path in paths if "." in path]
    if program in ("grep", "rg"):
        return [FileAction("search", paths[-1] if paths and is_only_search else "")]
    return []


def _printers(pipeline: list[list[str]], folder: str) -> list[Printer]:
    program, *words = pipeline[0]
    if program in ("echo", "printf") and len(pipeline) == 1 and "$" not in "".join(words):
        text = " ".join(word for word in words if word not in ("-e", "--", "%s\\n"))
        return [Printer(text=text.replace("\\n", "\n").strip())]
    paths = _read_paths(words) if all(stage[0] in _READERS for stage in pipeline) else []
    first, most = _lines_shown(pipeline)
    whole = first == 1 and most is None
    reads = (FileAction("read", _joined(folder, path), line=first, whole=whole) for path in paths)
    return [Printer(read, most) for read in reads] or [Printer()]


def _read_paths(words: list[str]) -> list[str]:
    return [w for w in words if len(w) < 300 and not re.match("-|s/|/.*/p$", w) and _READ_PATH.fullmatch(w)]


def _lines_shown(pipeline: list[list[str]]) -> tuple[int | None, int | None]:
    """The number of the first line that is printed, if they come out unchanged and in one run, and how many at most."""
    first, most = 1, None
    for program, *words in pipeline:
        given = " ".join(words) + " "
        if program == "sed" and (lines := re.match(r"-n (\d{1,9})(?:,(\d{1,9}|\$))?p ", given)):
            first += int(lines[1]) - 1
            most = None if lines[2] == "$" else int(lines[2] or lines[1]) - int(lines[1]) + 1
        elif program == "tail" and (start := re.match(r"-n ?\+(\d{1,9}) ", given)):
            first += int(start[1]) - 1
        elif program == "head" and "-c" not in words:
            count = re.search(r"(?:^| )-(?:n ?)?(\d{1,9}) ", given)
            most = int(count[1]) if count else 10
        elif program not in ("cat", "nl") or "-A" in words:
            return None, None
    return first, most
