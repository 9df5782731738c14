"""Writing the file. Every line is paid for on every request, so it holds only what an agent cannot guess at once."""

import re
from collections.abc import Iterator, Mapping, Sequence

from lsp_server.base.errors import TareError
from lsp_server.base.secrets import holds_keys, masked_text
from lsp_server.base.wording import listed, printable
from lsp_server.init.commands import chosen_commands
from lsp_server.init.documented import commands_in, guides, purpose_of
from lsp_server.init.manifests import ManifestFolder, Purpose, Toolchain
from lsp_server.init.toolchains import toolchains
from lsp_server.project.project import Project

_LABELS: dict[Purpose, str] = {
    "install": "Install",
    "run": "Run",
    "build": "Build",
    "test": "Test",
    "lint": "Lint",
    "check-types": "Check types",
    "format": "Format",
    "check": "Check",
}
_MOST_PARTS = 4
_LONGEST_DESCRIPTION = 240
_SIDE_FOLDER = re.compile(r"(^|/)(\.|_|docs?\b|examples?|samples?|tests?|fixtures?|vendor|third.party|bench|fuzz|e2e)")
# An app's own tool builds these, in Flutter, React Native and Capacitor.
_PLATFORM_FOLDER = re.compile(r"(android|ios|linux|macos|windows)(/|$)")
_TEST_FILE = re.compile(r"(^|/)test_[^/]*\.py$|[._](test|spec)\.\w+$|Tests?\.(java|kt|cs|php|swift)$")
# What a generator wrote says nothing about the project.
_STOCK_DESCRIPTION = re.compile(r"skeleton application|Add your description here|the laravel framework", re.IGNORECASE)


def draft(project: Project, builds_on: Sequence[str] = ()) -> str:
    """`builds_on` are the instruction files that are there already."""
    tree, folder = _tree(project), project.folder
    at_top = toolchains(tree)
    found = list(at_top.values())
    named = [each for each in found if not _STOCK_DESCRIPTION.search(each.description)]
    name = next((each.name for each in named if each.name), folder.name)
    description = next((each.description for each in named if each.description), "")
    blocks = [
        f"# {_prose(name)}",
        _prose(description),
        " ".join(f"{_prose(each.about)}." for each in found),
        _pointer(builds_on),
        _section("Commands", _lines(chosen_commands(tree, found))),
        *_parts(tree, set(at_top)),
        _section("Notes", list(_notes(tree, found))),
    ]
    if not any(blocks[1:]):
        blocks.append("<!-- Say how to build and test this project, and what an agent should not touch. -->")
    return "\n\n".join(filter(None, blocks)) + "\n"


def missing_commands(project: Project, instructions: str) -> str:
    """A section with the commands for each purpose on which `instructions` are silent; empty if there is none."""
    tree = _tree(project)
    covered = set(map(purpose_of, commands_in(instructions)))
    chosen = chosen_commands(tree, list(toolchains(tree).values()))
    missing = {
        purpose: commands
        for purpose, commands in chosen.items()
        if purpose not in covered and not any(command in instructions for command in commands)
    }
    return _section("More commands" if covered - {None} else "Commands", _lines(missing))


def _tree(project: Project) -> ManifestFolder:
    snapshot, folder = project.snapshot, project.folder

    def read(name: str) -> str:
        """The draft is committed and sent to models, so a link that leads out or to a file of keys yields nothing."""
        real = snapshot.real(folder / name)
        if not real.is_relative_to(project.root) or holds_keys(str(real)):
            return ""
        file = snapshot.file(real)
        if file.fault and name.endswith((".json", ".jsonc", ".toml")):  # any other file only gives hints
            raise TareError(f"{name} cannot be read: {file.fault}. Repair it, then try again.")
        return file.text

    return ManifestFolder(snapshot.derive(("every file", folder), lambda _: frozenset(snapshot.files(folder))), read)


def _pointer(names: Sequence[str]) -> str:
    if not names:
        return ""
    return f"This project's rules are in {listed(map(_code, names), most=8)}. Read them before you change anything."


def _lines(commands: Mapping[Purpose, list[str]]) -> list[str]:
    return [f"{_LABELS[purpose]}: {listed(map(_code, each))}" for purpose, each in commands.items()]


def _parts(tree: ManifestFolder, covered: set[int]) -> list[str]:
    """Subfolders that are projects of their own, such as a `frontend` beside a `backend`."""
    held: dict[str, set[str]] = {}
    for path in tree.files:
        names = path.split("/")
        for depth in range(1, min(len(names), 3)):
            held.setdefault("/".join(names[:depth]), set()).add("/".join(names[depth:]))
    parts: dict[str, str] = {}
    for folder in sorted(held, key=lambda name: (name.count("/"), name)):
        if _SIDE_FOLDER.search(folder.lower()) or (covered and _PLATFORM_FOLDER.match(folder)):
            continue
        if len(parts) < _MOST_PARTS and folder.partition("/")[0] not in parts:
            below = tree.below(folder, held[folder])
            try:
                found = toolchains(below)
            except TareError:  # a template, most likely
                continue
            own = [
                each for group, each in found.items() if group not in covered or (each.is_locked and "/" not in folder)
            ]
            if own and (lines := _lines(chosen_commands(below, own))):
                parts[folder] = _section(f"In {_code(folder + '/')} ({_prose(own[0].about)})", lines)
    return list(parts.values())


def _notes(tree: ManifestFolder, found: list[Toolchain]) -> Iterator[str]:
    if members := [member for each in found for member in each.members if member != "."]:
        yield f"Workspace packages: {listed(map(_code, members), most=8)}."
    if tests := _test_folders(tree):
        yield f"Tests are in {listed(map(_code, tests))}."
    if tree.find(".pre-commit-config.yaml"):
        yield "Run `pre-commit run --all-files` before a commit."
    for guide in guides(tree)[:1]:
        yield f"Read {_code(guide)} before you prepare a pull request."


def _test_folders(tree: ManifestFolder) -> tuple[str, ...]:
    """Empty if most tests lie elsewhere, such as beside the code."""
    folders = tuple(f"{name}/" for name in ("tests", "test", "Tests", "spec", "__tests__", "src/test"))
    inside = [path for path in tree.files if path.startswith(folders)]
    outside = [path for path in tree.files if _TEST_FILE.search(path) and not path.startswith(folders)]
    present = tuple(folder for folder in folders if tree.has_folder(folder[:-1]))
    return present if len(inside) > len(outside) else ()


def _section(title: str, lines: list[str]) -> str:
    return f"## {title}\n\n" + "\n".join(f"- {line}" for line in lines) if lines else ""


def _one_line(text: str) -> str:
    return printable(" ".join(masked_text(text).replace("`", "").split()))


def _code(text: str) -> str:
    return f"`{_one_line(text)}`"


def _prose(text: str) -> str:
    """One line. `@scope/name` goes in a code span, or agents would take it for an import."""
    line = _one_line(text)
    if len(line) > _LONGEST_DESCRIPTION:
        line = line[: line.rfind(". ", 0, _LONGEST_DESCRIPTION) + 1]
    return re.sub(r"(?<!\S)@[\w./~-]*\w", r"`\g<0>`", line)
