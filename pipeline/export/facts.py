"""A Document's figures as Parquet: one row a fact, with all that gives it meaning."""

import io
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from ..document import Document

SCHEMA = pa.schema(
    {
        "doc": pa.string(),
        "company": pa.string(),
        "table": pa.int32(),
        "title": pa.string(),
        "statement": pa.string(),
        "entity": pa.string(),
        "row": pa.int32(),
        "col": pa.int32(),
        "label": pa.string(),
        "row_path": pa.list_(pa.string()),
        "col_path": pa.list_(pa.string()),
        "text": pa.string(),
        "value": pa.float64(),
        "scale": pa.int64(),
        "unit": pa.string(),
        "currency": pa.string(),
        "fiscal_year": pa.int32(),
        "period_end": pa.date32(),
        "months": pa.int32(),
        "page": pa.int32(),
        "bbox": pa.list_(pa.float64()),
        "unsure": pa.bool_(),
    }
)
_FROM_TABLE = ("title", "statement", "entity")
_FROM_CELL = (
    *("row", "col", "row_path", "col_path", "text", "scale"),
    *("unit", "currency", "page", "bbox", "unsure"),
)


def to_parquet(document: Document) -> bytes:
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(list(_facts(document)), SCHEMA), content)
    return content.getvalue()


def _facts(document: Document) -> Iterator[dict[str, object]]:
    for index, table in enumerate(document.tables):
        source = {"doc": document.doc, "company": document.company, "table": index}
        source |= {name: getattr(table, name) for name in _FROM_TABLE}
        for cell in table.cells:
            if cell.value is None or cell.head:
                continue
            period = cell.period
            yield {
                **source,
                **{name: getattr(cell, name) for name in _FROM_CELL},
                "label": cell.row_path[-1] if cell.row_path else None,
                "value": float(cell.value),
                "fiscal_year": period and period.fiscal_year,
                "period_end": period and period.end,
                "months": period and period.months,
            }
