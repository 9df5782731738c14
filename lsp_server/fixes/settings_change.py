"""Edits to agents' settings files, with the record that lets a later run take them back exactly."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from lsp_server.base import limits
from lsp_server.base.errors import TareError
from lsp_server.base.folders import data_folder
from lsp_server.base.locking import sole_writer
from lsp_server.base.wire import adapter
from lsp_server.project.project import Project
from lsp_server.workspace import config_edits_history as history
from lsp_server.workspace.config_edits import SettingEdit, settings_text
from lsp_server.workspace.ignoring import pattern_for
from lsp_server.workspace.writing import remove_empty_folders, save


@dataclass(frozen=True, slots=True)
class Record:
    """What Tare has done to one file and not yet taken back."""

    edits: history.History = ()
    made_folders: tuple[str, ...] = ()  # the innermost first
    excluded: str = ""  # what it added to git's list of files to leave out


@dataclass(frozen=True, slots=True)
class SettingsChange:
    """Paths have their links followed, and a text of None is a missing file."""

    project: Project
    texts: Mapping[Path, str | None] = field(default_factory=dict)
    records: Mapping[Path, Record] = field(default_factory=dict)
    named: tuple[Path, ...] = ()  # the settings files as the edits name them

    @property
    def after(self) -> Project:
        return self.project.changed({path: text or "" for path, text in self.texts.items()})

    def files(self) -> Iterator[tuple[Path, str | None, str | None]]:
        """Each that differs, with its text before and after."""
        for path, text in self.texts.items():
            if (old := settings_text(self.project.snapshot, path)) != text:
                yield path, old, text

    def text(self, path: Path) -> str | None:
        real = self.project.snapshot.real(path)
        return self.texts[real] if real in self.texts else settings_text(self.project.snapshot, real)

    def has_made(self, edit: SettingEdit) -> bool:
        return history.find(self._record(edit.path).edits, edit) is not None

    def applying(self, edit: SettingEdit, *, private: bool = False) -> "SettingsChange":
        """A private file in a repository is also kept out of git."""
        record = self._record(edit.path)
        text, edits = history.applied(self.text(edit.path), record.edits, edit)
        missing = (folder for folder in edit.path.parents if self.project.snapshot.kind(folder) == "missing")
        record = replace(record, edits=edits, made_folders=record.made_folders or tuple(map(str, missing)))
        change = self._with(edit.path, text, record)
        return change._excluding(edit.path) if private else change

    def reverting(self, edit: SettingEdit) -> "SettingsChange":
        record = self._record(edit.path)
        text, edits = history.reverted(self.text(edit.path), record.edits, edit)
        change = self._with(edit.path, text, replace(record, edits=edits))
        was_there = bool(record.edits) and record.edits[0].splices is not None
        # A file that Tare made, and in which the agent has since saved something, stays out of git.
        if record.excluded and not edits and (text is None or was_there) and (exclude := _exclude_file(self.project)):
            before, found, rest = (self.text(exclude) or "").rpartition(record.excluded)
            if found:
                between = "\n" if rest and found.startswith("\n") else ""
                return replace(change, texts={**change.texts, exclude: before + between + rest or None})
        return change

    def write(self) -> None:
        snapshot, on_disk = self.project.snapshot, self.project.snapshot.reread({})
        for path, old, _ in self.files():
            if path in snapshot.buffers and settings_text(on_disk, path) != old:
                raise TareError(f"{path} has unsaved changes. Nothing was written: save it first.")
        texts = {
            _record_file(path): json.dumps(asdict(record), default=str) if record.edits else None
            for path, record in self.records.items()
        }
        texts |= {path: new for path, _, new in self.files()}
        with sole_writer():
            _records_folder().mkdir(0o700, parents=True, exist_ok=True)  # a record holds what an edit took out
            save(snapshot, texts, limits.SETTINGS_BYTES)
            for record in self.records.values():
                if not record.edits:
                    remove_empty_folders(map(Path, record.made_folders))

    def _excluding(self, path: Path) -> "SettingsChange":
        project, real, record = self.project, self.project.snapshot.real(path), self._record(path)
        exclude = _exclude_file(project)
        if not exclude or not real.is_relative_to(project.root) or project.is_ignored(real):
            return self
        text = self.text(exclude) or ""
        line = pattern_for(real.relative_to(project.root).as_posix())
        if line in text.splitlines():
            return self
        added = f"\n{line}\n" if text and not text.endswith("\n") else f"{line}\n"
        records = {**self.records, real: replace(record, excluded=added)}
        return replace(self, texts={exclude: text + added, **self.texts}, records=records)

    def _with(self, path: Path, text: str | None, record: Record) -> "SettingsChange":
        real = self.project.snapshot.real(path)
        if text is None and path.is_symlink():  # the link would lead nowhere
            text = "" if real.suffix == ".toml" else "{}\n"
        texts, records = {**self.texts, real: text}, {**self.records, real: record}
        return SettingsChange(self.project, texts, records, (*self.named, path))

    def _record(self, path: Path) -> Record:
        real = self.project.snapshot.real(path)
        if real in self.records:
            return self.records[real]
        with contextlib.suppress(OSError, ValueError):  # without it, an edit is still taken back by its keys
            record: Record = adapter(Record).validate_python(json.loads(_record_file(real).read_bytes()))
            return record
        return Record()


def _records_folder() -> Path:
    return data_folder() / "settings-edits"


def _record_file(path: Path) -> Path:
    return _records_folder() / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:32]}.json"


def _exclude_file(project: Project) -> Path | None:
    """Git's own list, which is not committed. None outside git."""
    snapshot, folder = project.snapshot, project.root / ".git"
    if snapshot.is_file(folder):  # a submodule, or a linked work tree
        folder = project.root / snapshot.text(folder).removeprefix("gitdir:").strip()
        folder /= snapshot.text(folder / "commondir").strip()
    exclude = snapshot.real(folder) / "info/exclude"
    return exclude if snapshot.is_file(folder / "HEAD") and snapshot.real(exclude) == exclude else None
