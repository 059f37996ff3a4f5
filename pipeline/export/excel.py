"""A Document's tables as an Excel workbook: contents, a sheet a table, and the checks.

Figures are numbers in the scale they are printed in, and each row names its unit and page. Text is
only ever written with `write_string`, so it cannot become a formula or a link.
"""

import io
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from ..document import Cell, Check, Document, Slot, Table
from .grid import UNSURE_MARK, UNSURE_NOTE, grid_of, printed_number, shown

FIRST_ROW = 3  # below the title and the note of scale
LONGEST_SHEET_NAME = 31
LONGEST_FORMULA = 8192
SCALE_NAMES = {10**3: "thousands", 10**6: "millions", 10**9: "billions"}

TITLE = {"bold": True, "font_size": 13}
HEAD = {"bold": True, "bg_color": "#EEF1F6", "bottom": 1, "align": "center", "text_wrap": True}
NOTE = {"font_color": "#555566"}
UNSURE = {"bg_color": "#FFE9A8"}
FAILS = {"bg_color": "#FFD2CC"}


def to_excel(document: Document) -> bytes:
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        book = _Book(workbook, document)
        for number, table in enumerate(document.tables, 1):
            book.add_table(number, table)
    return content.getvalue()


class _Book:
    def __init__(self, workbook: Workbook, document: Document) -> None:
        self.workbook = workbook
        self.formats: dict[tuple[Any, ...], Format] = {}
        self.contents = self._list(
            "Contents",
            " · ".join(filter(None, (document.company, document.doc))),
            {"Sheet": 34, "Title": 60, "Page": 7, "Scale": 36, "Checks": 8, "Failing": 8},
        )
        self.checks = self._list(
            "Checks",
            "Totals, and the sums of their parts",
            {"Sheet": 34, "Cell": 7, "Row": 50, "Kind": 9, "Result": 8}
            | dict.fromkeys(("Total", "Sum of parts", "Difference"), 18),
        )
        self.next_check = FIRST_ROW

    def add_table(self, number: int, table: Table) -> None:
        words = re.sub(r"[\[\]:*?/\\'\x00-\x1f\U00010000-\U0010ffff]", " ", table.title).split()
        name = " ".join([str(number), *words])[:LONGEST_SHEET_NAME].strip()
        sheet = self.workbook.add_worksheet(name)
        self._put(sheet, 0, 0, [table.title or f"Table {number}"], TITLE)
        self._put(sheet, 1, 0, [table.unit_note], NOTE)
        addresses = self._fill(sheet, table)

        row = FIRST_ROW + number - 1
        failing = sum(not check.holds for check in table.checks)
        summary = [table.title, table.page, table.unit_note, len(table.checks), failing]
        self.contents.write_url(row, 0, f"internal:'{name}'!A1", string=name)
        self._put(self.contents, row, 1, summary)
        cells = {(cell.row, cell.col): cell for cell in table.cells}
        for check in table.checks:
            self._add_check(name, check, cells, addresses)

    def _fill(self, sheet: Worksheet, table: Table) -> dict[Slot, str]:
        """Write the grid, and return where each of its cells went."""
        grid = grid_of(table)
        failing = {check.total for check in table.checks if not check.holds}
        addresses = {}
        first_body_row = FIRST_ROW + grid.head_rows
        self._put(sheet, first_body_row - 1, grid.width, ["Unit", "Page"], HEAD)
        for row, number in enumerate(grid.rows, FIRST_ROW):
            cells = [cell for col in range(grid.width) if (cell := grid.starts(number, col))]
            for cell in cells:
                style = HEAD if cell.head else FAILS if (cell.row, cell.col) in failing else {}
                last = (row + grid.row_span(cell) - 1, cell.col + cell.col_span - 1)
                spanned = [grid.rows.get(cell.row + n, ()) for n in range(cell.row_span)]
                owned = all(it is cell for slots in spanned for it in slots[cell.col : last[1] + 1])
                if last != (row, cell.col) and owned:
                    sheet.merge_range(row, cell.col, *last, "", self._format(style))
                self._cell(sheet, row, cell, style)
                addresses[cell.row, cell.col] = xl_rowcol_to_cell(row, cell.col)
            if cells and row >= first_body_row:
                units = "; ".join(dict.fromkeys(filter(None, map(_unit, cells))))
                self._put(sheet, row, grid.width, [units, cells[0].page], NOTE)
        sheet.set_column(0, 0, 56)
        sheet.set_column(1, grid.width, 18)
        sheet.freeze_panes(first_body_row, 1)
        return addresses

    def _cell(self, sheet: Worksheet, row: int, cell: Cell, style: dict[str, Any]) -> None:
        if cell.unsure:
            style = style | UNSURE
            sheet.write_comment(row, cell.col, UNSURE_NOTE)
        number = _number(cell)
        if number is None:
            self._put(sheet, row, cell.col, [shown(cell)], style)
        else:
            self._put(sheet, row, cell.col, [number], style | {"num_format": _pattern(cell)})

    def _add_check(
        self, name: str, check: Check, cells: dict[Slot, Cell], addresses: dict[Slot, str]
    ) -> None:
        """The sum is a formula over the table's sheet, so it follows a user's corrections."""
        row, total = self.next_check, cells[check.total]
        self.next_check += 1
        label = " / ".join(total.row_path)
        verdict = "holds" if check.holds else "FAILS"
        entry = [name, addresses[check.total], label, check.kind, verdict]
        self._put(self.checks, row, 0, entry, {} if check.holds else FAILS)

        terms, parts = "", Decimal(0)
        for slot in check.parts:
            sign = -1 if slot in check.subtracted else 1
            factor = Decimal(cells[slot].scale) / total.scale
            terms += f"{'-' if sign < 0 else '+'}'{name}'!{addresses[slot]}"
            terms += "" if factor == 1 else f"*{factor:f}"
            parts += sign * factor * (_number(cells[slot]) or 0)
        printed = _number(total) or Decimal(0)
        style = {"num_format": _pattern(total)}
        for col, (formula, value) in enumerate(
            [
                (f"='{name}'!{addresses[check.total]}", printed),
                (f"={terms.removeprefix('+')}", parts),
                (f"=F{row + 1}-G{row + 1}", printed - parts),
            ],
            len(entry),
        ):
            if len(formula) > LONGEST_FORMULA:
                self._put(self.checks, row, col, [value], style)
            else:
                result: Any = float(value)
                self.checks.write_formula(row, col, formula, self._format(style), result)

    def _list(self, name: str, title: str, widths: dict[str, int]) -> Worksheet:
        sheet = self.workbook.add_worksheet(name)
        self._put(sheet, 0, 0, [title], TITLE)
        self._put(sheet, FIRST_ROW - 1, 0, list(widths), HEAD)
        for col, width in enumerate(widths.values()):
            sheet.set_column(col, col, width)
        sheet.freeze_panes(FIRST_ROW, 0)
        return sheet

    def _put(
        self,
        sheet: Worksheet,
        row: int,
        first_col: int,
        values: Sequence[str | int | Decimal | None],
        style: dict[str, Any] | None = None,
    ) -> None:
        format = self._format(style or {})
        for col, value in enumerate(values, first_col):
            if isinstance(value, int | Decimal):
                sheet.write_number(row, col, float(value), format)
            elif value:
                # XlsxWriter copies a string of the form <r>...</r> into the file as raw XML.
                raw = value.startswith("<r>") and value.endswith("</r>")
                sheet.write_string(row, col, value + " " * raw, format)

    def _format(self, style: dict[str, Any]) -> Format:
        key = tuple(style.items())
        if key not in self.formats:
            self.formats[key] = self.workbook.add_format(style)
        return self.formats[key]


def _number(cell: Cell) -> Decimal | None:
    """Excel holds 30.8% as 0.308."""
    number = printed_number(cell)
    return number / 100 if number is not None and cell.unit == "percent" else number


def _pattern(cell: Cell) -> str:
    """A number format with the printed decimals and negatives in brackets."""
    decimals = len(f"{printed_number(cell) or 0:f}".partition(".")[2]) if cell.value else 0
    digits = "#,##0" + ("." + "0" * decimals if decimals else "") + "%" * (cell.unit == "percent")
    mark = f'" {UNSURE_MARK}"' if cell.unsure else ""
    return f"{digits}_){mark};({digits}){mark}"


def _unit(cell: Cell) -> str:
    if cell.value is None or cell.head:
        return ""
    scale = SCALE_NAMES.get(cell.scale, f"× {cell.scale:,}") if cell.scale != 1 else ""
    unit = "" if cell.unit == "currency" else (cell.unit or "").replace("_", " ")
    return " ".join(filter(None, (cell.currency, unit, scale)))
