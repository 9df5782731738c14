"""What a call did to files, in the same few terms for every agent's tools and for the shell."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from lsp_server.conversation import tools
from lsp_server.conversation.messages import ToolCall


@dataclass(frozen=True, slots=True)
class Action:
    # `alter`: changed, and the call does not show how. `reset`: all of its text is now unknown.
    kind: Literal["read", "search", "write", "replace", "insert", "alter", "reset", "delete"]
    path: str
    old: str = ""
    new: str = ""
    line: int | None = None  # where a read starts, or the line that an insert follows
    whole: bool = False  # a read of all the file; a replace of every match


_HEREDOC = re.compile(r"^([^\n]*?)<<-? ?(['\"]?)(\w+)\2([^\n]*)\n(.*?)^\3\b", re.DOTALL | re.MULTILINE)
_BLOCK_MARK = re.compile(r"^(?:[<-]{7} SEARCH\n(?::start_line.*\n-{7}\n)?|={7}\n|[>+]{7} REPLACE.*)", re.MULTILINE)
_LOOKING = {
    "cat",
    "head",
    "tail",
    "nl",
    "sed",
    "grep",
    "rg",
    "ls",
    "find",
    "wc",
    "tree",
    "pwd",
    "sort",
    "cd",
    "echo",
    "xargs",
}
_LOOKING_WITH_GIT = {"git status", "git diff", "git log", "git show"}
_FIRST_LINE_KEYS = ("offset", "startline", "fromline", "linestart", "viewrange", "linerange", "linenumber")
_LONGEST_COMMAND = 2000  # characters, outside here-documents; a longer one is a program


def file_actions(call: ToolCall, role: tools.ToolRole) -> list[Action]:
    given = tools.arguments_of(call)
    if patch := tools.patch_of(given):
        return list(_patch_actions(patch))
    paths = tools.paths_of(call)
    if role == "search":
        return [Action("search", paths[0] if paths and tools.FILE_NAME.fullmatch(paths[0]) else "")]
    if role == "read":
        if isinstance(files := given.get("files"), list) and len(files) == 1 and isinstance(files[0], dict):
            given = tools.plain_keys(files[0])
        line = _first_line(given)
        whole = line is None and not given.get("limit") and not given.get("endline")
        return [Action("read", path, line=(line or 1) if len(paths) == 1 else None, whole=whole) for path in paths]
    if not paths:
        return []
    content = tools.argument(given, tools.CONTENT_KEYS)
    if role == "write" and content is not None:
        return [Action("write", paths[0], new=content)]
    parts = next(
        (given[key] for key in ("edits", "replacements", "replacementchunks") if isinstance(given.get(key), list)),
        [given],
    )
    edits = [edit for part in parts if isinstance(part, dict) for edit in _edits(paths[0], tools.plain_keys(part))]
    return edits or [Action("reset" if given.get("command") == "undo_edit" else "alter", paths[0])]


def shell_actions(command: str, folder: str = "") -> tuple[list[Action], bool]:
    """What a command line does to files, and whether it only looks at them."""
    if tools.PATCH_START in command:
        return list(_patch_actions(command[command.index(tools.PATCH_START) :])), False
    heredocs = list(_HEREDOC.finditer(command)) if 0 < command.count("<<") <= 20 else []
    bodies = [heredoc[5] for heredoc in heredocs]
    pipelines = _pipelines(_HEREDOC.sub(r"\1 << \4", command) if heredocs else command)
    actions: list[Action] = []
    for pipeline in pipelines:
        if pipeline[0][0] == "cd":
            folder = posixpath.join(folder, pipeline[0][-1])
            continue
        body = bodies.pop(0) if bodies and "<<" in pipeline[0] else None
        alone = sum(other[0][0] != "cd" for other in pipelines) == 1
        for action in _pipeline_actions(pipeline, body, alone):
            path = action.path and posixpath.normpath(posixpath.join(folder, action.path))
            actions.append(Action(action.kind, path, action.old, action.new, action.line, action.whole))
    looks = all(
        words[0] in _LOOKING or " ".join(words[:2]) in _LOOKING_WITH_GIT for pipeline in pipelines for words in pipeline
    )
    return actions, bool(pipelines) and looks and all(action.kind in ("read", "search") for action in actions)


def _first_line(given: Mapping[str, Any]) -> int | None:
    value = next((value for key, value in given.items() if value and key.startswith(_FIRST_LINE_KEYS)), "")
    number = re.search(r"\d{1,9}", str(value))
    return int(number[0]) if number else None


def _edits(path: str, given: Mapping[str, Any]) -> Iterator[Action]:
    new = tools.argument(given, tools.NEW_TEXT_KEYS)
    if change := tools.change_of(given):
        yield Action("replace", path, *change, whole=given.get("replaceall") in (True, "true"))
    elif new is not None and re.fullmatch(r"\d{1,9}", str(given.get("insertline"))):
        yield Action("insert", path, new=new, line=int(given["insertline"]))
    elif "REPLACE" in (diff := tools.argument(given, ("diff",)) or ""):
        parts = [part.removesuffix("\n") for part in _BLOCK_MARK.split(diff)]
        yield from (Action("replace", path, old, new) for old, new in zip(parts[1::3], parts[2::3], strict=False))


def _patch_actions(patch: str) -> Iterator[Action]:
    parts = tools.PATCHED_FILE.split(patch.partition("*** End Patch")[0])
    for verb, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path = name.strip()
        hunks = [hunk.strip("\n").split("\n") for hunk in re.split(r"(?m)^(?:@@|\*\*\* ).*", body) if hunk.strip()]
        if verb == "Delete":
            yield Action("delete", path)
        for hunk in hunks:
            old, new = ("\n".join(line[1:] for line in hunk if line[:1] != other) for other in "+-")
            yield Action("write" if verb == "Add" else "replace", path, old, new)
        if moved := re.search(r"^\*\*\* Move to: (.+)", body, re.MULTILINE):
            yield from (Action("delete", path), Action("reset", moved[1].strip()))


def _pipelines(command: str) -> list[list[list[str]]]:
    """Pipelines, of commands, of words."""
    if len(command) > _LONGEST_COMMAND:
        return []
    lexer = shlex.shlex(re.sub(r"\d?>&\d|\d?> ?/dev/null|\\\n", " ", command), posix=True, punctuation_chars=";&|<>\n")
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
    return [pipeline for pipeline in pipelines if all(pipeline)]


def _pipeline_actions(pipeline: list[list[str]], heredoc: str | None, alone: bool) -> list[Action]:
    program, *words = pipeline[0]
    paths = [word for word in words if not word.startswith("-") and tools.FILE_NAME.fullmatch(word)]
    target = next((i for i, word in enumerate(words[:-1]) if word in (">", ">>") or program == "tee"), None)
    if target is not None and paths and program in ("cat", "echo", "printf", "tee"):
        if heredoc is None:
            return [Action("alter" if ">>" in words else "reset", paths[-1])]
        return [Action("replace" if ">>" in words or "-a" in words else "write", paths[-1], new=heredoc)]
    if program in ("sed", "perl") and any(re.match(r"-p?i", word) for word in words):
        return [Action("alter", path) for path in paths if not re.match("s[/:]", path)]
    if program == "rm" or pipeline[0][:2] == ["git", "rm"]:
        return [Action("delete", path) for path in paths]
    if (program in ("mv", "cp") or pipeline[0][:2] == ["git", "mv"]) and len(paths) == 2:
        return [Action("delete", paths[0])] * (program != "cp") + [Action("reset", paths[1])]
    if program == "git" and words[:1] in (["checkout"], ["restore"]) and not {"-b", "--staged"} & set(words):
        return [Action("reset", path) for path in paths if "." in path]
    if program in ("grep", "rg"):
        return [Action("search", paths[-1] if paths and alone else "")]
    if program in ("cat", "head", "tail", "nl", "sed"):
        line = _first_shown(pipeline) if alone and len(paths) == 1 else None
        return [Action("read", path, line=line, whole=program == "cat" and len(pipeline) == 1) for path in paths]
    return []


def _first_shown(pipeline: list[list[str]]) -> int | None:
    """The number of the first line that is printed, if the lines come out unchanged and in one run."""
    first = 1
    for program, *words in pipeline:
        if program == "sed" and (lines := re.match(r"-n (\d{1,9})(?:,[\d$]+)?p(?: |$)", " ".join(words))):
            first += int(lines[1]) - 1
        elif program not in ("cat", "head", "nl") or "-A" in words:
            return None
    return first
