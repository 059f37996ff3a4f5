"""A Document as Markdown. A table with merged cells or stacked heads is written as HTML."""

import re

from ..document import Block, Document, Table
from .grid import grid_of, shown
from .html_format import table_html
from .reading_order import block_text, heading_level, pieces

_INLINE_SYNTAX = re.compile(r"[\\`*_\[\]<|~]|&(?=#?\w+;)")
_LINE_SYNTAX = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|--))")
_NUMBERED = re.compile(r"\d{1,3}[.)] ")


def to_markdown(document: Document) -> bytes:
    parts = [_table(it) if isinstance(it, Table) else _block(it) for it in pieces(document)]
    return ("\n\n".join(parts) + "\n").encode()


def _literal(text: str) -> str:
    """Text that no renderer takes for a link, a picture, a tag or emphasis."""
    return _INLINE_SYNTAX.sub(r"\\\g<0>", text)


def _block(block: Block) -> str:
    text = _literal(block_text(block))
    if block.kind == "heading":
        return "#" * heading_level(block) + " " + re.sub(r"#$", r"\\#", text)
    if block.kind == "list_item" and _NUMBERED.match(text):
        return text
    text = _LINE_SYNTAX.sub(r"\1\\", text)
    return f"- {text}" if block.kind == "list_item" else text


def _table(table: Table) -> str:
    grid = grid_of(table)
    if grid.head_rows > 1 or any(cell.row_span * cell.col_span > 1 for cell in table.cells):
        return table_html(grid)
    rows = [[_literal(shown(cell)) if cell else "" for cell in row] for row in grid.rows.values()]
    if not grid.head_rows:
        rows.insert(0, [""] * grid.width)
    figures = {cell.col for cell in table.cells if cell.value is not None}
    rows.insert(1, ["---:" if col in figures else "---" for col in range(grid.width)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
