"""HTML, Markdown and plain text as blocks and raw tables.

These files have no boxes, and pages only where they mark page breaks.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from ...vision.errors import CrossfootError
from ..document import Block, Table

MARKDOWN_SUFFIXES = frozenset({".md", ".markdown"})
MOST_BYTES = 200 * 2**20
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
RUNNING_PAGES = 3  # a page's first or last line is a running head if this many pages share it
_FRONT_MATTER = re.compile(r"\A---\r?\n\w+:.*?\n---\r?\n", re.DOTALL)
_PAGE_NUMBER = re.compile(r"[-– ]*([A-Z]-)?\d{1,3}[-– ]*")


def read_markup(path: Path) -> tuple[list[Block], list[Table]]:
    """Blocks in reading order, and the tables that the `table` blocks index."""
    from .html_flow import read_html
    from .plain_text import read_text

    text, suffix = _decoded(path), path.suffix.lower()
    if suffix in MARKDOWN_SUFFIXES:
        from markdown_it import MarkdownIt

        text = MarkdownIt("commonmark").enable("table").render(_FRONT_MATTER.sub("", text))
    pages = read_text(text) if suffix == ".txt" else read_html(text, path.name)

    blocks: list[Block] = []
    tables: list[Table] = []
    for number, pieces in enumerate(pages, 1):
        page = number if len(pages) > 1 else None
        for piece in pieces:
            if isinstance(piece, Table):
                cells = tuple(replace(cell, page=page, bbox=None) for cell in piece.cells)
                blocks.append(Block("table", "", page, table=len(tables)))
                tables.append(replace(piece, cells=cells, page=page, bbox=None))
            else:
                blocks.append(replace(piece, page=page))
    return _with_running_heads(blocks), tables


def _decoded(path: Path) -> str:
    from charset_normalizer import from_path

    if path.stat().st_size > MOST_BYTES:
        raise CrossfootError(f"{path.name} is larger than the limit of {MOST_BYTES >> 20} MB.")
    match = from_path(path, cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in (text := str(match)):
        raise CrossfootError(f"{path.name} is not a text file.")
    if not text.strip():
        raise CrossfootError(f"{path.name} is empty.")
    return text


def _with_running_heads(blocks: list[Block]) -> list[Block]:
    def pattern(index: int) -> str:
        return re.sub(r"\d+\W*$|^\W*\d+", "", blocks[index].text)

    on_page: dict[int, list[int]] = defaultdict(list)
    for index, block in enumerate(blocks):
        if block.page:
            on_page[block.page].append(index)
    edges = {index for page in on_page.values() for index in (page[0], page[-1])}
    edges = {index for index in edges if blocks[index].kind != "table"}
    uses = Counter(map(pattern, edges))
    least = max(RUNNING_PAGES, len(on_page) / 4)
    for index in edges:
        if uses[pattern(index)] >= least or _PAGE_NUMBER.fullmatch(blocks[index].text):
            blocks[index] = replace(blocks[index], kind="running_head", level=None)
    return blocks
