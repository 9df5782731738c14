"""The diff of a change to instruction files, without their secrets."""

from collections.abc import Mapping
from pathlib import Path

from lsp_server.base.secrets import finder, secret_spans, secrets_in, with_masks
from lsp_server.fixes.diffs import git_diff_lines
from lsp_server.project.project import Project


def masked_diff(project: Project, texts: Mapping[Path, str], deleted: tuple[Path, ...] = ()) -> tuple[list[str], bool]:
    """And whether a secret is masked in it. Whole texts are masked, as a hunk may hold only the middle of a key."""
    files: list[tuple[str, str | None, str | None]] = []
    for path, text in texts.items():
        file = project.snapshot.file(path)
        mark = "\ufeff" if file.bom else ""
        old = mark + file.text if project.snapshot.is_file(path) else None
        files.append((project.name(path), old, None if path in deleted else mark + text))
    exact = [line for file in files for line in git_diff_lines(*file)]
    if not (secrets := {secret for _, *both in files for text in both for secret in secrets_in(text or "")}):
        return exact, False
    find = finder(secrets)

    def masked(text: str | None) -> str | None:
        return text and with_masks(text, [*secret_spans(text), *find(text)])

    shown = [line for name, old, new in files for line in git_diff_lines(name, masked(old), masked(new))]
    is_masked = [line for line in shown if line[0] != "@"] != [line for line in exact if line[0] != "@"]
    return (shown, True) if is_masked else (exact, False)
