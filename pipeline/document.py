"""What a file becomes. This is all that passes from `pipeline` to `rag`.

Pages count from 1, and boxes are in points from the top left of the page as displayed. HTML,
Markdown and plain text have no boxes, and pages only where the file marks page breaks.
"""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from .geometry import Box

if TYPE_CHECKING:
    from pandas import DataFrame

Unit = Literal["currency", "per_share", "percent", "ratio", "count", "days"]
Statement = Literal["balance_sheet", "income", "comprehensive_income", "cash_flow", "equity"]
Entity = Literal["consolidated", "parent"]
BlockKind = Literal[
    "heading", "paragraph", "list_item", "footnote", "caption", "figure", "table", "running_head"
]
Slot = tuple[int, int]  # row, column


@dataclass(frozen=True, slots=True)
class Period:
    """`months` is the length of a flow; None for a balance at a date, or where none is stated."""

    fiscal_year: int
    end: date | None = None
    months: int | None = None


@dataclass(frozen=True, slots=True)
class Cell:
    """A filled cell; a merged one stands once, at its top left slot.

    `text` is as printed. A figure has a `value`: signed as printed and already multiplied by
    `scale`, so in dollars, not millions, and 30.8 for 30.8%. A lone dash has the value 0.
    `row_path` runs from the outermost section heading to the row's own label, and `col_path` from
    the top head down. `unsure` marks a figure on which two readings of a scan disagree. `indent`
    is how far a row label is set in, in units of its font size.
    """

    row: int
    col: int
    text: str
    row_span: int = 1
    col_span: int = 1
    page: int | None = None
    bbox: Box | None = None
    head: bool = False
    bold: bool = False
    indent: float = 0.0
    value: Decimal | None = None
    scale: int = 1
    unit: Unit | None = None
    currency: str | None = None
    period: Period | None = None
    row_path: tuple[str, ...] = ()
    col_path: tuple[str, ...] = ()
    unsure: bool = False


@dataclass(frozen=True, slots=True)
class Check:
    """The claim that `total` is the sum of `parts`; those also in `subtracted` count negatively.

    `difference` is the total less that sum, in base units. A check holds within rounding.
    """

    total: Slot
    parts: tuple[Slot, ...]
    holds: bool
    kind: Literal["down", "across", "balance"] = "down"
    subtracted: tuple[Slot, ...] = ()
    difference: Decimal = Decimal(0)


@dataclass(frozen=True, slots=True)
class Table:
    """One table, even over several pages: `page` and `bbox` are those of its first part.

    Cells are in row order. `unit_note` is the printed statement of scale, as "(in millions)".
    """

    cells: tuple[Cell, ...]
    page: int | None = None
    bbox: Box | None = None
    title: str = ""
    unit_note: str = ""
    statement: Statement | None = None
    entity: Entity | None = None
    checks: tuple[Check, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return (
            max(cell.row + cell.row_span for cell in self.cells),
            max(cell.col + cell.col_span for cell in self.cells),
        )

    def to_pandas(self) -> "DataFrame":
        """The body as a data frame: row labels as the index, heads as the columns."""
        from .export.frames import table_frame

        return table_frame(self)


@dataclass(frozen=True, slots=True)
class Block:
    """A piece of the document in reading order.

    `level` is a heading's depth, from 1. A `table` block has no text: `table` indexes
    `Document.tables`, and a table over several pages has one block on each. A `figure` block's
    text is whatever is printed inside the figure.
    """

    kind: BlockKind
    text: str
    page: int | None = None
    bbox: Box | None = None
    level: int | None = None
    table: int | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """A page's size as displayed, and whether its words came from OCR."""

    number: int
    width: float
    height: float
    scanned: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    """`doc` is the file's name. Company, form and period are read from the content."""

    doc: str
    pages: tuple[Page, ...] = ()
    blocks: tuple[Block, ...] = ()
    tables: tuple[Table, ...] = ()
    company: str | None = None
    form: str | None = None
    period: Period | None = None
    currency: str | None = None
