"""The blocks and tables of a document, as the Markdown and HTML exports set them out."""

import re
from collections.abc import Iterator

from ..document import Block, Document, Table

_BULLET = re.compile(r"^(?:[•●▪■◦○·‣\uf0b7\uf0a7]\s*|[-–*]\s+)")


def pieces(document: Document) -> Iterator[Block | Table]:
    """Blocks that have text, and each table whole, at the place where it begins."""
    seen: set[int] = set()
    for block in document.blocks:
        if block.table is None:
            if block.text.strip():
                yield block
        elif block.table not in seen:
            seen.add(block.table)
            yield document.tables[block.table]


def block_text(block: Block) -> str:
    """The text on one line; a list item loses its bullet, since the format draws its own."""
    text = " ".join(block.text.split())
    return _BULLET.sub("", text) if block.kind == "list_item" else text


def heading_level(block: Block) -> int:
    return min(block.level or 1, 6)
