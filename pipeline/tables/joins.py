"""Tables that run over pages: fragments to whole tables, and pages to one run of blocks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..document import Block, Cell, Page, Table
from ..geometry import hull
from ..layout.phrases import Line
from ..meaning.paths import head_rows
from ..numerals import is_amount
from ..sheet import Sheet
from ..vocabulary import says
from .columns import Column
from .grid import Extent, Fragment, Grid, grid_to_fragment
from .heads import head_entries
from .ruling import Ruling

TITLE_BLOCKS = 6  # blocks above a table that a continuation page may repeat
DRIFT = 0.5  # share of its width by which a column must overlap the one that it continues


class _Run:
    """A table that may go on over the page."""

    def __init__(self, fragment: Fragment, above: list[Block]) -> None:
        self.first = self.last = fragment
        self.cells = list(fragment.table.cells)
        self.title = _squeezed(" ".join(block.text for block in above[-TITLE_BLOCKS:]))

    def table(self) -> Table:
        return replace(self.first.table, cells=tuple(self.cells))

    def is_boxed_text(self) -> bool:
        """One row or one column of words, which nothing continued, is only text in a frame."""
        if self.last is not self.first or any(c.head or is_amount(c.text) for c in self.cells):
            return False
        return (
            len({cell.row for cell in self.cells}) == 1
            or len({cell.col for cell in self.cells}) == 1
        )

    def take(self, fragment: Fragment, between: list[Block]) -> bool:
        """Add the fragment, if it is this table's next part."""
        page = self.last.table.page
        if page is None or fragment.table.page != page + 1 or fragment.ruled != self.first.ruled:
            return False
        if not all(self._passes(block) for block in between):
            return False
        own, heads = head_rows(self.table()), head_rows(fragment.table)
        # The page may break between two tiers of the head, the lower of which has more columns.
        in_head = all(cell.row in own for cell in self.cells)
        if in_head and len(fragment.columns) > len(self.first.columns):
            self._divide(fragment.columns)
        cols = _matched_columns(self.first.columns, fragment.columns)
        if cols is None:
            return False
        cells = [_moved(cell, cols) for cell in fragment.table.cells]
        repeated = bool(heads) and _text(cells, heads) == _text(self.cells, own)
        if heads and not repeated and not in_head:
            if self._holds_figures(cells, heads) or any(cell.head for cell in cells):
                return False
            heads = set()
        if own:
            self.cells = [replace(c, head=True) if c.row in own else c for c in self.cells]
        elif repeated:
            return False
        if not heads:
            cells = self._rest_of_label(cells)
        top = max(cell.row + cell.row_span for cell in self.cells)
        top -= cells[0].row if cells else 0
        self.cells += [replace(c, row=c.row + top, head=c.row in heads) for c in cells]
        self.last = fragment
        return True

    def _divide(self, columns: tuple[Extent, ...]) -> None:
        """Spread the cells over narrower columns, if those divide the present ones."""
        within = [
            [col for col, (x0, x1) in enumerate(columns) if left < (x0 + x1) / 2 < right]
            for left, right in self.first.columns
        ]
        if all(within) and sum(map(len, within)) == len(columns):
            self.first = replace(self.first, columns=columns)
            self.cells = [
                replace(
                    c,
                    col=within[c.col][0],
                    col_span=within[c.col + c.col_span - 1][-1] - within[c.col][0] + 1,
                )
                for c in self.cells
            ]

    def _passes(self, block: Block) -> bool:
        """Whether a block may stand between two parts of one table."""
        if says(block.text, "see_notes") or block.kind == "figure" or block.text.isdecimal():
            return len(block.text) < 200
        text = _squeezed(block.text)
        repeats = text in self.title and (len(text) > 12 or not self.first.ruled)
        furniture = block.kind == "running_head" and not says(block.text, "unit_note")
        return (
            furniture
            or repeats
            or (says(block.text, "continued") and len(block.text) < 120 and block.text.isascii())
        )

    def _holds_figures(self, cells: list[Cell], heads: set[int]) -> bool:
        """Whether the rows that look like a head set words over this table's figures."""
        columns = {cell.col for cell in self.cells if cell.col and is_amount(cell.text)}
        words = [c for c in cells if c.row in heads and c.col in columns and not is_amount(c.text)]
        return 2 * len({cell.col for cell in words}) > len(columns) > 0

    def _rest_of_label(self, cells: list[Cell]) -> list[Cell]:
        """Mend a ruled row that the page break cut in two, and return the rows after it."""
        last = [cell for cell in self.cells if cell.row == self.cells[-1].row]
        first = [cell for cell in cells if cell.row == cells[0].row]
        if not self.last.brimming or last[0].col or first[0].col or last[0].head:
            return cells
        if (len(last) > 1 and len(first) > 1) or first[0].indent > last[0].indent + 1:
            return cells
        space = " " if last[0].text.isascii() else ""
        label = replace(last[0], text=last[0].text + space + first[0].text)
        moved = [replace(cell, row=label.row) for cell in first[1:]]
        self.cells[-len(last) :] = [label, *last[1:], *moved]
        return cells[len(first) :]


def join_fragments(items: Iterable[Block | Fragment]) -> tuple[list[Block], list[Table]]:
    """The blocks, with one for each fragment, and the tables that those index."""
    ordered: list[Block | tuple[_Run, Table]] = []
    run: _Run | None = None
    between: list[Block] = []
    for item in items:
        if isinstance(item, Block):
            between.append(item)
            ordered.append(item)
            continue
        if not (run and run.take(item, between)):
            run = _Run(item, between)
        ordered.append((run, item.table))
        between = []

    blocks: list[Block] = []
    numbers: dict[_Run, int] = {}
    for entry in ordered:
        if isinstance(entry, Block):
            blocks.append(entry)
        elif entry[0].is_boxed_text():
            blocks += [
                Block("paragraph", cell.text, cell.page, cell.bbox) for cell in entry[1].cells
            ]
        else:
            number = numbers.setdefault(entry[0], len(numbers))
            blocks.append(Block("table", "", entry[1].page, entry[1].bbox, table=number))
    return blocks, [run.table() for run in numbers]


def stranded_head(lines: Sequence[Line], page: Page, body: Fragment) -> Fragment | None:
    """The lines at the foot of a page as the head of the table that opens the next, if they are."""
    if body.ruled or head_rows(body.table) or len(lines[-1].phrases) < len(body.columns) - 1:
        return None
    columns = [Column(*extent) for extent in body.columns]
    entries = head_entries(list(lines), columns, Ruling([], [], []))
    if {entry.col for entry in entries} | {0} != set(range(len(columns))):
        return None
    grid = Grid(entries, list(body.columns), hull(lines))
    return grid_to_fragment(grid, Sheet(page.number, page.width, page.height, []))


def _squeezed(text: str) -> str:
    return re.sub(r"(?i)\W|continued|续", "", text).casefold()


def _text(cells: list[Cell], rows: set[int]) -> set[tuple[int, str]]:
    return {(cell.col, _squeezed(cell.text)) for cell in cells if cell.row in rows and cell.col}


def _moved(cell: Cell, cols: list[int]) -> Cell:
    col = cols[cell.col]
    span = cols[cell.col + cell.col_span - 1] - col + 1
    return (
        cell if (col, span) == (cell.col, cell.col_span) else replace(cell, col=col, col_span=span)
    )


def _matched_columns(before: tuple[Extent, ...], after: tuple[Extent, ...]) -> list[int] | None:
    """Which earlier column each one continues. Facing pages may have different margins."""
    if len(before) == len(after):
        shift = before[-1][1] - after[-1][1]
        if all(
            a0 + shift < b1 and b0 < a1 + shift
            for (b0, b1), (a0, a1) in zip(before, after, strict=True)
        ):
            return list(range(len(before)))
    cols = []
    for x0, x1 in after:
        shared = [(min(x1, b1) - max(x0, b0)) / min(x1 - x0, b1 - b0) for b0, b1 in before]
        col = next((col for col, share in enumerate(shared) if share > DRIFT), None)
        if col is None or col in cols:
            return None
        cols.append(col)
    return cols
