"""Raw tables to typed ones, and blocks and tables to a document."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..document import Block, Cell, Document, Page, Slot, Table
from ..numerals import DecimalMark, Numeral, decimal_mark, is_amount, is_year, parse
from ..vocabulary import says
from .captions import Captioned, caption_tables
from .dating import date_figures
from .footing import foot
from .identity import Identity, identify
from .lending import with_lent_notes
from .paths import Paths, find_paths, with_heads
from .units import measure_figures

STRAY_AMONG = 10  # figures for each that may be in the other style


def interpret(
    name: str, pages: Sequence[Page], blocks: Sequence[Block], tables: Sequence[Table]
) -> Document:
    """The document, with each table titled, typed and footed."""
    captioned = caption_tables(blocks, [with_heads(table) for table in tables])
    paths = [find_paths(it.table) for it in captioned]
    identity = identify(
        blocks, [(it.table, p, it.lead) for it, p in zip(captioned, paths, strict=True)]
    )
    mark = decimal_mark(cell.text for table in tables for cell in table.cells if cell.col)
    numerals = [_numerals(it.table, p, mark) for it, p in zip(captioned, paths, strict=True)]
    captioned = with_lent_notes(captioned, numerals)
    typed = (_typed(*parts, identity) for parts in zip(captioned, paths, numerals, strict=True))
    return Document(
        name,
        tuple(pages),
        tuple(blocks),
        tuple(typed),
        identity.company,
        identity.form,
        identity.period,
        identity.currency,
    )


def totals_holding(table: Table) -> int:
    """How many sums hold in a raw table, read on its own. It ranks rival readings of one grid."""
    table = with_heads(table)
    paths = find_paths(table)
    numerals = _numerals(table, paths, decimal_mark(cell.text for cell in table.cells))
    typed = _typed(Captioned(table, ()), paths, numerals, Identity())
    return sum(check.holds for check in typed.checks)


def _numerals(table: Table, paths: Paths, mark: DecimalMark) -> dict[Slot, Numeral]:
    """The cells that are figures: not labels, heads, note references or columns of years."""
    columns: dict[int, list[Cell]] = defaultdict(list)
    for cell in table.cells:
        if not cell.head and cell.col >= paths.label_cols:
            columns[cell.col].append(cell)
    numerals = {}
    for col, cells in columns.items():
        heads = paths.cols.get(col, ())
        if heads and (
            says(heads[-1], "reference_column") or (paths.folds and heads == paths.cols[0])
        ):
            continue
        grouped = any(len(cell.text) > 4 and cell.text[-4] in ",. " for cell in cells)
        years = grouped or sum(is_year(c.text) - is_amount(c.text) for c in cells) > 0
        for cell in cells:
            if years and is_year(cell.text):
                continue
            # Reports with decimal commas let a decimal point slip in; the reverse is OCR damage.
            if numeral := parse(cell.text, mark) or (mark == "," and parse(cell.text, ".")):
                numerals[cell.row, col] = numeral
    if mark == ",":
        numerals |= _stray_thousands(table, numerals)
    return dict(sorted(numerals.items()))


def _stray_thousands(table: Table, numerals: dict[Slot, Numeral]) -> dict[Slot, Numeral]:
    """Three decimals, in a row and a column of whole numbers, are thousands in the other style."""
    fractional = {slot for slot, numeral in numerals.items() if numeral.number % 1}
    if len(fractional) > len(numerals) / STRAY_AMONG:
        return {}
    rows, cols = (Counter(slot[axis] for slot in fractional) for axis in (0, 1))
    return {
        slot: other
        for cell in table.cells
        if (slot := (cell.row, cell.col)) in fractional
        and rows[cell.row] == 1
        and cols[cell.col] < 4
        if re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\)?", cell.text)
        if (other := parse(cell.text, "."))
    }


def _typed(
    captioned: Captioned, paths: Paths, numerals: dict[Slot, Numeral], identity: Identity
) -> Table:
    table = captioned.table
    measures = measure_figures(table, paths, numerals, identity.currency)
    periods = date_figures(captioned, paths, numerals, identity.calendar, identity.period)
    cells = []
    for cell in table.cells:
        slot = cell.row, cell.col
        if slot in numerals:
            unit, scale, currency = measures[slot]
            cell = replace(
                cell,
                value=numerals[slot].number * scale,
                scale=scale,
                unit=unit,
                currency=currency,
                period=periods[slot],
                row_path=paths.path(*slot),
                col_path=paths.heads(*slot),
            )
        elif not cell.head and cell.col and cell.row in paths.rows:
            cell = replace(cell, row_path=paths.path(*slot), col_path=paths.heads(*slot))
        cells.append(cell)
    table = replace(table, cells=tuple(cells))
    table = replace(table, checks=foot(table, paths))
    if agreed := _with_agreeing_sums(table):
        return replace(agreed, checks=foot(agreed, paths))
    return table


def _with_agreeing_sums(table: Table) -> Table | None:
    """Figures that add up are in one unit, whatever their labels suggest. None if they all were.

    A figure with a currency sign knows its unit best, and after it the total.
    """
    cells = {(cell.row, cell.col): cell for cell in table.cells} if table.checks else {}
    changed = False
    for check in reversed(table.checks):
        members = [cells[slot] for slot in (check.total, *check.parts)]
        if not check.holds or check.kind != "down" or sum(bool(cell.value) for cell in members) < 3:
            continue
        model = next((cell for cell in members if cell.text[0] in "$€£"), members[0])
        for cell in members:
            if cell.value is not None and (cell.unit, cell.scale) != (model.unit, model.scale):
                value = cell.value / cell.scale * model.scale
                cells[cell.row, cell.col] = replace(
                    cell, value=value, scale=model.scale, unit=model.unit, currency=model.currency
                )
                changed = True
    return replace(table, cells=tuple(cells.values())) if changed else None
