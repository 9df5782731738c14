"""Auto-memory: Markdown topic files, and a capped index that is made from them and sent in every request."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock

from lsp_server.base.errors import TareError
from lsp_server.base.folders import write_atomically
from lsp_server.base.secrets import masked_text
from lsp_server.chat.store import make_folder, project_folder
from lsp_server.chat.unstored_secrets import UnstoredSecrets
from lsp_server.markdown.front_matter import LOOSE, body_start, front_matter, header_line_ending, yaml_line
from lsp_server.markdown.spans import with_line_feeds
from lsp_server.workspace import writing
from lsp_server.workspace.snapshot import Snapshot

FORMAT = 1
INDEX = "MEMORY.md"
INDEX_LINES = 200
INDEX_CHARS = 25_000
TOPIC_CHARS = 20_000
_INLINE_CHARS = 400  # a topic this short goes into the index whole, which saves the model a read

TopicKind = Literal["preference", "feedback", "project", "reference"]


@dataclass(frozen=True, slots=True)
class Topic:
    path: Path
    kind: str
    description: str
    text: str

    @property
    def line(self) -> str:
        """Its line in the index."""
        if len(self.text) <= _INLINE_CHARS:
            gist = " ".join(masked_text(self.text).split())
        else:
            gist = " ".join(masked_text(self.description or self.text).split())[:_INLINE_CHARS] + " […]"
        return f"- [{self.path.stem}]({self.path.name}) ({self.kind}): {gist}\n"


def memory_folder(root: Path) -> Path:
    return project_folder(root) / "memory"


def read_topics(snapshot: Snapshot, root: Path) -> list[Topic]:
    """The last changed first, since the cap on the index drops from the end."""
    folder = memory_folder(root)
    paths = [folder / name for name in snapshot.names(folder) if name.endswith(".md") and name != INDEX]
    topics = []
    for path in sorted(filter(snapshot.is_file, paths), key=lambda path: -path.stat().st_mtime_ns):
        file = snapshot.file(path)
        text = f"This topic cannot be read: {file.fault}." if file.fault else _with_lf(file.text)
        header = front_matter(text)
        fields = (header.fields(LOOSE) if header else None) or {}
        kind, description = str(fields.get("kind", "note")), str(fields.get("description", ""))
        topics.append(Topic(path, kind, description, text[body_start(text) :].strip()))
    return topics


def index_text(topics: Sequence[Topic], most_chars: int = INDEX_CHARS) -> str:
    lines: list[str] = []
    for topic in topics[:INDEX_LINES]:
        line = topic.line
        if (most_chars := most_chars - len(line)) < 0:
            break
        lines.append(line)
    if left_out := len(topics) - len(lines):
        lines.append(f"({left_out} older topics are not listed.)\n")
    return "".join(lines)


def topic_path(root: Path, name: str) -> Path:
    stem = "-".join(re.findall(r"[^\W_]+", name.removesuffix(".md").lower()))[:60]
    if not stem:
        raise TareError("A topic needs a name made of words.")
    return memory_folder(root) / (f"{stem}-notes.md" if stem == "memory" else f"{stem}.md")


def refuse_secrets(note: str, known: UnstoredSecrets | None = None) -> None:
    """`known` are those that were typed earlier, which may stand in a note with nothing to tell them by."""
    if masked_text(note) != note or (known and known.occur_in(note)):
        raise TareError("That holds a secret, and is not saved.")


def save(root: Path, name: str, kind: TopicKind, description: str, text: str, *, replaces: str = "") -> Path:
    """Adds to the topic, so that neither another window's notes nor the user's own are lost."""
    path, text = topic_path(root, name), text.strip()
    if not text:
        raise TareError("There is no text to remember.")
    refuse_secrets(f"{name}\n{description}\n{text}")
    with _lock(root):
        disk = Snapshot.of_machine()
        if (file := disk.file(path)).fault:
            raise TareError(f"{path} cannot be changed: {file.fault}.")
        header = f"---\nformat: {FORMAT}\nkind: {kind}\n{yaml_line('description', description)}\n---\n"
        old = _with_lf(file.text) or header
        head, body = old[: body_start(old)], old[body_start(old) :]
        if replaces and replaces not in body:
            raise TareError(f"{path.name} does not hold the text to replace.")
        if replaces:
            body = body.replace(replaces, text, 1)
        elif f"\n{text}\n" not in f"\n{body}\n":
            body = f"{body.rstrip()}\n\n{text}"
        if len(body) > TOPIC_CHARS:
            raise TareError(f"{path.name} would pass the limit of {TOPIC_CHARS:,} characters. Start another topic.")
        new = f"{head}\n{body.strip()}\n".lstrip().replace("\n", header_line_ending(file.text))
        writing.save(disk, {disk.real(path): new})  # the user edits these files too
        _write_index(root)
    return path


def forget(root: Path, topic: Topic) -> None:
    with _lock(root):
        topic.path.unlink(missing_ok=True)
        _write_index(root)


def _lock(root: Path) -> FileLock:
    make_folder(memory_folder(root))
    return FileLock(project_folder(root) / "memory.lock")


def _write_index(root: Path) -> None:
    notice = "<!-- Made again from the topic files at each save. Edit those, not this. -->\n"
    text = notice + index_text(read_topics(Snapshot.of_machine(), root))
    with contextlib.suppress(OSError):  # it is for people: a request's index is made from the topics themselves
        write_atomically(memory_folder(root) / INDEX, text.encode())


def _with_lf(text: str) -> str:
    return with_line_feeds(text).replace("\r\n", "\n")
