"""A Document as one HTML page that needs, and may load, nothing else."""

from html import escape
from itertools import groupby

from ..document import Block, Cell, Document, Table
from .grid import UNSURE_NOTE, Grid, grid_of, shown
from .reading_order import block_text, heading_level, pieces

_HEAD = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { border: 1px solid #ccd; padding: .15rem .6rem; vertical-align: bottom }
th { background: #eef1f6 }
td.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
td.unsure { background: #ffe9a8 }
td.fails { background: #ffd2cc }
.running_head, .footnote, .source, .figure { color: #556; font-size: .85em }
.caption { font-style: italic }
</style>"""


def to_html(document: Document) -> bytes:
    lines = [_HEAD, f"<title>{escape(document.doc)}</title>", "</head>", "<body>"]
    for listed, run in groupby(pieces(document), _is_list_item):
        elements = [_table(it) if isinstance(it, Table) else _block(it) for it in run]
        lines += ["<ul>", *elements, "</ul>"] if listed else elements
    return "\n".join([*lines, "</body>", "</html>", ""]).encode()


def table_html(grid: Grid, classes: dict[Cell, str] | None = None) -> str:
    """The grid as a `<table>` without blank lines, so that it is also a block of Markdown."""
    lines = ["<table>"]
    for index, (row, slots) in enumerate(grid.rows.items()):
        line = ""
        for col, cell in enumerate(slots):
            tag = "th" if index < grid.head_rows or (cell and cell.head) else "td"
            if cell is None:
                line += f"<{tag}></{tag}>"
            elif grid.starts(row, col):
                spans = {"rowspan": grid.row_span(cell), "colspan": cell.col_span}
                attributes = "".join(f' {name}="{n}"' for name, n in spans.items() if n > 1)
                if classes and classes[cell]:
                    attributes += f' class="{classes[cell]}"'
                if cell.unsure:
                    attributes += f' title="{UNSURE_NOTE}"'
                line += f"<{tag}{attributes}>{escape(shown(cell), quote=False)}</{tag}>"
        lines.append(f"<tr>{line}</tr>")
    return "\n".join([*lines, "</table>"])


def _is_list_item(piece: Block | Table) -> bool:
    return isinstance(piece, Block) and piece.kind == "list_item"


def _block(block: Block) -> str:
    text = escape(block_text(block), quote=False)
    match block.kind:
        case "heading":
            return f"<h{heading_level(block)}>{text}</h{heading_level(block)}>"
        case "list_item":
            return f"<li>{text}</li>"
        case "paragraph":
            return f"<p>{text}</p>"
        case kind:
            return f'<p class="{kind}">{text}</p>'


def _table(table: Table) -> str:
    failing = {check.total for check in table.checks if not check.holds}
    classes = {
        cell: (
            "number " * (cell.value is not None)
            + "unsure " * cell.unsure
            + "fails" * ((cell.row, cell.col) in failing)
        ).strip()
        for cell in table.cells
    }
    notes = [f"Page {table.page}."] if table.page else []
    if table.checks:
        held = sum(check.holds for check in table.checks)
        notes.append(f"{held} of {len(table.checks)} checks hold.")
    source = f'\n<p class="source">{" ".join(notes)}</p>' if notes else ""
    return table_html(grid_of(table), classes) + source
