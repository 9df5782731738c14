"""A document's paragraphs, list items, tables and code blocks, each with the words that govern it."""

from typing import NamedTuple

from lsp_server.markdown.outline import Block, blocks


class Passage(NamedTuple):
    words: str  # with white space folded
    block: Block
    heading: str  # the nearest above; none for the document's title
    lead_in: str  # the paragraph that introduces it, such as "Never do these:"

    @property
    def leads_in(self) -> bool:
        return self.block.kind == "Paragraph" and self.words.rstrip("*_").endswith((":", "："))


def passages(text: str) -> list[Passage]:
    """Headings are among them."""
    found: list[Passage] = []
    heading = lead_in = ""
    for block in blocks(text):
        if block.depth == 0:
            follows_paragraph = bool(found) and found[-1].block.kind == "Paragraph" and not block.level
            lead_in = found[-1].words if follows_paragraph and (found[-1].leads_in or block.kind == "List") else ""
        if block.depth == (block.kind == "Item") and block.kind != "List":
            words = " ".join(text[block.start : block.end].split())
            if block.level:
                heading = words.strip("# ").lower() if found or block.level > 1 else ""
            found.append(Passage(words, block, heading, lead_in))
    return found
