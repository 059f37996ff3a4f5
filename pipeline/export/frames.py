"""A table as a pandas data frame."""

from collections import Counter

import pandas as pd

from ..document import Cell, Table
from .grid import Grid, grid_of, shown


def table_frame(table: Table) -> pd.DataFrame:
    """Row labels are the index, and heads the columns, in levels if they are stacked.

    Figures are floats in base units; other cells keep their text. If a figure is in doubt, a last
    column, `unsure`, is true in its row.
    """
    grid = grid_of(table)
    numbers = list(grid.rows)
    heads, body = numbers[: grid.head_rows], numbers[grid.head_rows :]
    columns = range(1, grid.width)
    frame = pd.DataFrame(
        [[_content(grid.starts(row, col)) for col in columns] for row in body],
        index=pd.Index(_labels(grid, body)),
        columns=pd.Index(columns),
    )
    levels = [[cell.text if cell else "" for cell in grid.rows[row][1:]] for row in heads]
    if levels := [level for level in levels if any(level)]:
        frame.columns = pd.MultiIndex.from_arrays(levels) if levels[1:] else pd.Index(levels[0])
    if unsure := {cell.row for cell in table.cells if cell.unsure}:
        frame[("unsure", *[""] * len(levels[1:])) if levels[1:] else "unsure"] = [
            row in unsure for row in body
        ]
    frame.attrs = {"title": table.title, "page": table.page}
    return frame


def _content(cell: Cell | None) -> float | str:
    if cell is None:
        return float("nan")
    return shown(cell) if cell.value is None else float(cell.value)


def _labels(grid: Grid, body: list[int]) -> list[str]:
    """Each row's own label; one that is missing or repeated is given with its sections."""
    own = [cell.text if (cell := grid.rows[row][0]) else "" for row in body]
    uses = Counter(own)
    labels = []
    for row, label in zip(body, own, strict=True):
        path = next((cell.row_path for cell in grid.rows[row] if cell and cell.row_path), ())
        labels.append(" / ".join(path) if path and (uses[label] > 1 or not label) else label)
    return labels
