"""A document's paragraphs, list items, tables and code blocks, each with the words that govern it."""

from typing import NamedTuple

from lsp_server.markdown.outline import Block, blocks


class Passage(NamedTuple):
    words: str  # with white space folded
    block: Block
    topics: tuple[str, ...]  # the headings above it, outermost first, without the document's title
    lead_in: str  # the paragraph that introduces it, such as "Never do these:"

    @property
    def leads_in(self) -> bool:
        return self.block.kind == "Paragraph" and self.words.rstrip("*_").endswith((":", "："))


def passages(text: str) -> list[Passage]:
    """Headings are among them."""
    found: list[Passage] = []
    lead_in, every = "", blocks(text)
    headings: dict[int, str] = {}  # by level
    titles = [block for block in every if block.level == 1]
    for block in every:
        if block.depth == 0:
            follows_paragraph = bool(found) and found[-1].block.kind == "Paragraph" and not block.level
            lead_in = found[-1].words if follows_paragraph and (found[-1].leads_in or block.kind == "List") else ""
        is_outermost = block.depth == (1 if block.kind == "Item" else 0)
        if is_outermost and block.kind != "List":
            words = " ".join(text[block.start : block.end].split())
            if block.level and (headings or titles != [block]):
                headings = {level: heading for level, heading in headings.items() if level < block.level}
                headings[block.level] = words.strip("# ").lower()
            found.append(Passage(words, block, tuple(headings.values()), lead_in))
    return found
