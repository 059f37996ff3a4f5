"""A table as found on one sheet, before it is joined to others or given meaning."""

from dataclasses import dataclass

from ..document import Cell, Table
from ..geometry import Box, hull
from ..layout.phrases import Phrase, join_lines
from ..numerals import is_figure
from ..sheet import Sheet

Extent = tuple[float, float]

BRIM = 1.6  # ems; a cell's padding, and less than one more character


@dataclass(slots=True, eq=False)
class Entry:
    """A cell in the making. Its phrases are in reading order."""

    row: int
    col: int
    phrases: list[Phrase]
    row_span: int = 1
    col_span: int = 1
    head: bool = False

    @property
    def text(self) -> str:
        if len(self.phrases) == 1:
            return self.phrases[0].text
        texts = [phrase.text for phrase in self.phrases]
        return "".join(texts) if is_wrapped_figure(self.phrases) else join_lines(texts)


@dataclass(slots=True, eq=False)
class Grid:
    """`columns` run from left to right. `ruled` grids have every cell boxed in."""

    entries: list[Entry]
    columns: list[Extent]
    box: Box
    ruled: bool = False


@dataclass(frozen=True, slots=True)
class Fragment:
    """The part of a table that stands on one page, with what is needed to join it to the next.

    `brimming` says that the last label fills its last line, and so may go on over the page.
    """

    table: Table
    columns: tuple[Extent, ...]
    ruled: bool = False
    brimming: bool = False


def is_wrapped_figure(phrases: list[Phrase]) -> bool:
    """Whether these are the lines of one long figure, broken in a narrow cell."""
    first, last = phrases[0], phrases[-1]
    whole = "".join(phrase.text for phrase in phrases)
    stacked = last.y0 - first.y0 > first.size / 2
    return (
        stacked
        and ("," in whole or "." in whole)
        and is_figure(whole)
        and not (first.figure and last.figure and len(last.text) >= len(first.text) - 2)
    )


def grid_to_fragment(grid: Grid, sheet: Sheet) -> Fragment:
    margin = min((e.phrases[0].x0 for e in grid.entries if e.col == 0), default=0)
    if grid.ruled:
        margin = grid.columns[0][0]
    cells = tuple(
        Cell(
            entry.row,
            entry.col,
            entry.text,
            entry.row_span,
            entry.col_span,
            sheet.number,
            sheet.displayed(hull(entry.phrases)),
            entry.head,
            first.bold,
            round((first.x0 - margin) / first.size, 1) if entry.col == 0 else 0.0,
        )
        for entry in sorted(grid.entries, key=lambda entry: (entry.row, entry.col))
        for first in entry.phrases[:1]
    )
    table = Table(cells, sheet.number, sheet.displayed(grid.box))
    last = max(grid.entries, key=lambda entry: (entry.row, -entry.col)).phrases[-1]
    brimming = grid.ruled and 0 < grid.columns[0][1] - last.x1 < BRIM * last.size
    return Fragment(table, tuple(grid.columns), grid.ruled, brimming)
