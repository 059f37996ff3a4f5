"""A Document's tables as CSV, one under another, each below a line that names it."""

import csv
import io

from ..document import Cell, Document
from .grid import UNSURE_MARK, grid_of, printed_number, shown

# A spreadsheet takes text that starts with one of these for a formula.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def to_csv(document: Document) -> bytes:
    rows: list[list[str]] = []
    for number, table in enumerate(document.tables, 1):
        grid = grid_of(table)
        place = f"Table {number}" + (f", page {table.page}" if table.page else "")
        rows.append([place, _text(table.title), _text(table.unit_note)])
        for row, slots in grid.rows.items():
            rows.append([_field(cell, row, col) for col, cell in enumerate(slots)])
        rows.append([])
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows[:-1])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles Chinese


def _field(cell: Cell | None, row: int, col: int) -> str:
    """CSV cannot merge cells: a head repeats across, a label down, and a figure stands once."""
    if cell is None or (col > cell.col and not cell.head):
        return ""
    number = printed_number(cell)
    if number is None:
        return _text(shown(cell))
    if row > cell.row:
        return ""
    figure = f"{number:f}%" if cell.unit == "percent" else f"{number:f}"
    return _text(f"{figure} {UNSURE_MARK}") if cell.unsure else figure


def _text(text: str) -> str:
    text = text.strip()
    return f"'{text}" if len(text) > 1 and text.startswith(_FORMULA_SIGNS) else text
