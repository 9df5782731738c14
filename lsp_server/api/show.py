"""What text of the user's does an agent send?"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from lsp_server.agents.masking import masked_source
from lsp_server.agents.sources import Piece, Source
from lsp_server.base.categories import CategoryId
from lsp_server.base.secrets import masked_text
from lsp_server.base.wire import Wire
from lsp_server.base.wording import short_path
from lsp_server.project.project import Project


@dataclass(frozen=True, slots=True)
class ShowParams(Wire):
    agent: str | None = None
    model: str | None = None


@dataclass(frozen=True, slots=True)
class SentPart(Wire):
    label: str  # a file, or a listing
    text: str  # with secrets masked


@dataclass(frozen=True, slots=True)
class SentText(Wire):
    parts: tuple[SentPart, ...]
    unreadable: tuple[str, ...]


def sent_text(project: Project, params: ShowParams) -> SentText:
    loadout = project.loadout(project.agent(params.agent), model=params.model)

    def label(source: Source) -> str:
        return short_path(source.path, project.folder, project.snapshot.home) if source.path else source.name

    sent = (masked_source(source) for source in loadout.sources if source.sent_text)
    blocks = (block for source in sent for block in _blocks(source) if block.sent_text)
    parts: list[SentPart] = []
    for category, group in itertools.groupby(blocks, key=lambda block: block.category):
        if category in (CategoryId.SKILLS, CategoryId.CUSTOM_AGENTS):
            entries = (entry.sent_text.removesuffix("\n") + "\n" for entry in group)
            parts.append(SentPart(category.label, masked_text("".join(entries))))
        else:
            # Once more, since an inline import may hold the value of a name that stands before it.
            parts += [SentPart(masked_text(label(block)), masked_text(block.sent_text)) for block in group]
    findings = (*loadout.findings, *(finding for source in loadout.walk() for finding in source.findings))
    return SentText(tuple(parts), tuple(f"{f.path}: {f.cause}" for f in findings if f.code == "unreadable"))


def _blocks(source: Source) -> Iterator[Source]:
    """It and the imports that are sent on their own. Those follow all of its text; inline ones stand within it."""
    text_end = max((place + 1 for place, part in enumerate(source.parts) if isinstance(part, Piece)), default=0)
    yield source._replace(parts=source.parts[:text_end])
    for part in source.parts[text_end:]:
        if isinstance(part, Source):
            yield from _blocks(part)
