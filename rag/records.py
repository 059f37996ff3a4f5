"""What the library keeps of a document: a filing, its passages and its facts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..pipeline.document import Block, Cell, Document, Entity, Period, Statement, Table
from ..pipeline.geometry import Box, hull
from .results import Citation


@dataclass(frozen=True, slots=True)
class Filing:
    """A document in the library.

    `source` is where it was added from, and `doc` as much of that as tells it from the others.
    `aliases` are the tickers and short names that it gives its company.
    """

    id: int
    doc: str
    source: str
    sha256: str
    pages: int
    tables: int
    company: str | None = None
    aliases: tuple[str, ...] = ()
    form: str | None = None
    period: Period | None = None

    @property
    def year(self) -> int | None:
        return self.period.fiscal_year if self.period else None

    @property
    def interim(self) -> bool:
        return self.period is not None and self.period.months not in (None, 12)


@dataclass(frozen=True, slots=True)
class Passage:
    """What a search finds: a block of prose, or a row of the table with index `table`.

    `context` is the heading above it and, for a row, the table's title.
    """

    text: str
    context: str
    page: int | None
    bbox: Box | None
    table: int | None = None
    cells: tuple[Cell, ...] = ()


@dataclass(frozen=True, slots=True)
class Found:
    """A stored passage, with the filing that it is from."""

    id: int
    filing: Filing
    passage: Passage

    @property
    def citation(self) -> Citation:
        return Citation(self.filing.doc, self.passage.page, self.passage.bbox, self.passage.text)


@dataclass(frozen=True, slots=True)
class Fact:
    """A figure in a table, with all that says what it is. `row` is the id of its passage."""

    filing: Filing
    row: int
    cell: Cell
    heading: str = ""
    title: str = ""
    statement: Statement | None = None
    entity: Entity | None = None

    @property
    def citation(self) -> Citation:
        return Citation(self.filing.doc, self.cell.page, self.cell.bbox, self.cell.text)


class Vectors(NamedTuple):
    """Embeddings by `model`: one row of `matrix`, in float16, for each passage in `ids`."""

    model: str
    ids: list[int]
    matrix: bytes


def headed_blocks(document: Document) -> Iterator[tuple[str, Block]]:
    """Each block of the body with the heading above it."""
    heading = ""
    for block in document.blocks:
        if block.kind != "running_head":
            yield heading, block
        if block.kind == "heading":
            heading = block.text


def table_headings(document: Document) -> list[str]:
    """The heading above the start of each table."""
    above: dict[int | None, str] = {}
    for heading, block in headed_blocks(document):
        above.setdefault(block.table, heading)
    return [above.get(index, "") for index in range(len(document.tables))]


def passages_of(document: Document) -> list[Passage]:
    prose = [
        Passage(block.text, heading, block.page, block.bbox)
        for heading, block in headed_blocks(document)
        if block.text.strip()
    ]
    tables = enumerate(zip(document.tables, table_headings(document), strict=True))
    return prose + [row for index, (table, above) in tables for row in _rows(table, index, above)]


def _rows(table: Table, index: int, heading: str) -> Iterator[Passage]:
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in table.cells:
        rows[cell.row].append(cell)
    for cells in rows.values():
        sections = [part for cell in cells for part in cell.row_path[:-1]]
        heads = [part for cell in cells for part in cell.col_path]
        context = dict.fromkeys([heading, table.title, table.unit_note, *sections, *heads])
        boxes = [cell.bbox for cell in cells if cell.bbox and cell.page == cells[0].page]
        yield Passage(
            text=" | ".join(cell.text for cell in cells),
            context=" | ".join(filter(None, context)),
            page=cells[0].page,
            bbox=hull(boxes) if boxes else None,
            table=index,
            cells=tuple(cell for cell in cells if cell.value is not None and not cell.head),
        )
