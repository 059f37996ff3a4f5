"""HTML as pages of blocks and tables.

EDGAR's filings have no heading or list tags: a heading is a short bold line, and a list item is a
table of one row.
"""

import re
from itertools import groupby

from lxml import html

from ...vision.errors import CrossfootError
from ..document import Block, Table
from ..layout.phrases import LIST_MARKER
from ..numerals import SUPERSCRIPTS, is_amount
from .html_lines import Line, flow
from .html_style import BODY_SIZE, Style
from .html_table import read_table
from .plain_text import is_title, read_text

_NOTE_MARK = re.compile(rf"[{SUPERSCRIPTS}]+|\((?:\d{{1,2}}|[a-z])\)|[*†‡]+")

Piece = Line | Block | Table


def read_html(text: str, name: str) -> list[list[Block | Table]]:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = html.document_fromstring(text.encode() + b"<p>", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise CrossfootError(f"{name} nests its tags too deeply to be read whole.")
    pages: list[list[Piece]] = [[]]
    for part in (root, *root.itersiblings("*")):  # what follows </html> is shown too
        for item in flow(part, Style()):
            if isinstance(item, Line):
                pages[-1].append(item)
            elif item.kind == "pre":
                first, *rest = read_text("".join(item.element.itertext())) or [[]]
                pages[-1] += first
                pages.extend(list[Piece](page) for page in rest)
            elif item.kind == "page_break":
                pages.append([])
            elif table := read_table(item.element, item.style):
                pages[-1] += _as_lines(table) if _is_layout(table) else [table]

    lines = [it for page in pages for it in page if isinstance(it, Line)]
    tagged = max((line.heading or 0 for line in lines), default=0)
    ranks = sorted({_rank(line) for line in lines if _is_bold_title(line)}, reverse=True)
    levels = {rank: min(tagged + place, 6) for place, rank in enumerate(ranks, 1)}
    return [_blocks(page, levels) for page in pages if page]


def _is_layout(table: Table) -> bool:
    """Whether a table only positions text: one row, one column, or markers beside their items."""
    height, width = table.shape
    if any(cell.head for cell in table.cells):
        return False
    if width == 1 or height == 1:
        return sum(is_amount(cell.text) for cell in table.cells) < 2
    return width == 2 and all(
        not is_amount(cell.text) if cell.col else _is_marker(cell.text) for cell in table.cells
    )


def _is_marker(text: str) -> bool:
    return bool(LIST_MARKER.fullmatch(text) or _NOTE_MARK.fullmatch(text))


def _as_lines(table: Table) -> list[Piece]:
    rows = [list(cells) for _, cells in groupby(table.cells, lambda cell: cell.row)]
    lines: list[Piece] = [Block("caption", table.title)] if table.title else []
    return lines + [
        Line(" ".join(cell.text for cell in row), all(cell.bold for cell in row), BODY_SIZE, 0)
        for row in rows
    ]


def _is_bold_title(line: Line) -> bool:
    return line.bold and not line.heading and line.marker is None and is_title(line.text)


def _rank(line: Line) -> tuple[int, bool]:
    return round(line.size), line.text.isupper()


def _blocks(page: list[Piece], levels: dict[tuple[int, bool], int]) -> list[Block | Table]:
    blocks: list[Block | Table] = []
    for piece in page:
        if isinstance(piece, Line):
            under_table = bool(blocks) and (
                isinstance(blocks[-1], Table) or blocks[-1].kind == "footnote"
            )
            piece = _block(piece, levels, under_table)
        blocks.append(piece)
    return blocks


def _block(line: Line, levels: dict[tuple[int, bool], int], under_table: bool) -> Block:
    text = line.text
    if line.heading or _is_bold_title(line):
        return Block("heading", text, level=line.heading or levels[_rank(line)])
    if line.marker is not None:
        return Block("list_item", line.marker + text)
    if _NOTE_MARK.match(text) and (under_table or text[0] in SUPERSCRIPTS):
        return Block("footnote", text)
    listed = text[0] in "•●▪◦" or (" " in text and LIST_MARKER.fullmatch(text.split()[0]))
    return Block("list_item" if listed else "paragraph", text)
