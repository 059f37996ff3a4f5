"""A table laid out for reading: every slot filled in, and the heads only once."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from ..document import Cell, Table

UNSURE_MARK = "(?)"
UNSURE_NOTE = "Read from a scan and in doubt: compare it with the page."


@dataclass(frozen=True)
class Grid:
    """`rows` maps a row's number in the table to its slots.

    A merged cell fills all its slots. Head rows that later pages repeat are left out, and the
    first `head_rows` rows are the heads.
    """

    rows: dict[int, list[Cell | None]]
    head_rows: int
    width: int

    def starts(self, row: int, col: int) -> Cell | None:
        """The cell whose top left slot this is."""
        cell = self.rows[row][col]
        return cell if cell and (cell.row, cell.col) == (row, col) else None

    def row_span(self, cell: Cell) -> int:
        return sum(row in self.rows for row in range(cell.row, cell.row + cell.row_span))


def grid_of(table: Table) -> Grid:
    height, width = table.shape
    rows: list[list[Cell | None]] = [[None] * width for _ in range(height)]
    for cell in table.cells:
        for row in rows[cell.row : cell.row + cell.row_span]:
            row[cell.col : cell.col + cell.col_span] = [cell] * cell.col_span
    for cell in table.cells:  # a span never hides a cell that starts under it
        rows[cell.row][cell.col] = cell

    filled = {number: row for number, row in enumerate(rows) if any(row)}
    heads = list(takewhile(_is_head, filled.values()))
    wording = {_wording(row) for row in heads}
    for number, row in list(filled.items())[len(heads) :]:
        later_page = any(cell and cell.page != table.page for cell in row)
        if later_page and _is_head(row) and _wording(row) in wording:
            del filled[number]
    return Grid(filled, len(heads), width)


def shown(cell: Cell) -> str:
    """The printed text on one line, marked if it is in doubt."""
    text = " ".join(cell.text.split())
    return f"{text} {UNSURE_MARK}" if cell.unsure else text


def printed_number(cell: Cell) -> Decimal | None:
    """A figure in the scale it is printed in: -1577 for "$ (1,577)" in millions."""
    return None if cell.value is None or cell.head else cell.value / cell.scale


def _is_head(row: list[Cell | None]) -> bool:
    return any(cell and cell.head for cell in row) and all(
        cell.head or cell.col == 0 for cell in row if cell
    )


def _wording(row: list[Cell | None]) -> tuple[str, ...]:
    return tuple(cell.text if cell else "" for cell in row)
