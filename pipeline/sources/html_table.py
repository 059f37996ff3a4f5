"""An HTML table as its reader sees it.

Filings use many more columns than they show: spacers, indents, and cells of their own for `$`, `)`
and `%`. Signs are folded into their figures, and then the fewest columns are found that still keep
apart the cells of every row.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise

from ..document import Cell, Table
from ..numerals import CURRENCY_SIGN, SUPERSCRIPTS, is_amount, is_figure
from .html_lines import Element, Line, flow, look
from .html_style import Style

MOST_COLUMNS = 1000  # as in browsers
_OPENER = re.compile(rf"\(?\s*(?:{CURRENCY_SIGN}|RMB|USD|EUR)\s*\(?|\(")
_CLOSER = re.compile(rf"(?:[)%x*†‡,\s{SUPERSCRIPTS}]|\([a-z]\)|pts?\.?|bps)+")


@dataclass(slots=True, eq=False)
class _Entry:
    """A filled cell, over the markup's columns `first` to `last`."""

    first: int
    last: int
    cell: Cell


def read_table(element: Element, style: Style) -> Table | None:
    """The table, or None if it shows nothing."""
    rows = [row for row in map(_folded, _rows(element, style)) if row]
    if not rows:
        return None
    points = _columns(rows)
    numbers = [row[0].cell.row for row in rows]
    labels = [row[0] for row in rows if row[0].first <= points[0][-1]]
    starts = sorted({entry.first for entry in labels})
    for entry in labels:  # a label that starts in a later column of the markup is indented
        entry.cell = replace(entry.cell, indent=entry.cell.indent + starts.index(entry.first))
    margin = min(entry.cell.indent for entry in labels)

    lefts, rights = [it[0] for it in points], [it[-1] for it in points]
    cells = []
    for number, row in enumerate(rows):
        for entry in row:
            col, cell = bisect_left(rights, entry.first), entry.cell
            cells.append(
                replace(
                    cell,
                    row=number,
                    col=col,
                    row_span=bisect_left(numbers, cell.row + cell.row_span) - number,
                    col_span=bisect_right(lefts, entry.last) - col,
                    indent=0.0 if col else round(cell.indent - margin, 1),
                )
            )
    caption = element.find("caption")
    title = "" if caption is None else " ".join(line.text for line in _lines(caption, style))
    return Table(tuple(cells), title=title)


def _lines(element: Element, style: Style) -> list[Line]:
    return [line for line in flow(element, style, whole=False) if isinstance(line, Line)]


def _rows(table: Element, style: Style) -> list[list[_Entry]]:
    """The filled cells of each row, placed as a browser places them."""
    rows: list[list[_Entry]] = []
    taken_until: dict[int, int] = {}  # by column, the row at which a cell from above ends
    in_foot = {tr for foot in table.iter("tfoot") for tr in foot.iter("tr")}
    for tr in sorted(table.iter("tr"), key=in_foot.__contains__):
        row_look = look(tr, style._replace(margin=0.0))
        if row_look.hidden:
            continue
        row, col, entries = len(rows), 0, []
        cells = list(tr.iter("td", "th"))
        in_head = tr.getparent().tag == "thead"
        for td in cells:
            own = look(td, row_look.style)
            if own.hidden:
                continue
            while taken_until.get(col, 0) > row:
                col += 1
            width, height = _span(td, "colspan"), _span(td, "rowspan")
            if height > 1:
                taken_until |= dict.fromkeys(range(col, col + width), row + height)
            if (td.text or len(td)) and (lines := _lines(td, own.style)):
                # A lone or leading <th> labels its row: only the others head a column.
                head = in_head or (td.tag == "th" and cells[1:] != [] and cells[-1].tag == "th")
                text = " ".join(line.text for line in lines)
                bold = all(line.bold for line in lines)
                cell = Cell(row, 0, text, height, head=head, bold=bold, indent=lines[0].indent)
                entries.append(_Entry(col, col + width - 1, cell))
            col += width
        rows.append(entries)
    return rows


def _span(td: Element, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", td.get(name, ""))
    return min(max(int(digits[1]), 1), MOST_COLUMNS) if digits else 1


def _folded(row: list[_Entry]) -> list[_Entry]:
    """Join a cell that holds only a sign to its figure."""
    folded: list[_Entry] = []
    for entry in row:
        text = entry.cell.text
        if folded and (whole := _joined(folded[-1].cell.text, text)):
            before = folded[-1]
            before.last, before.cell = entry.last, replace(before.cell, text=whole)
        else:
            folded.append(entry)
    return folded


def _joined(left: str, right: str) -> str | None:
    if _OPENER.fullmatch(left) and _is_part_of_figure(right):
        return left + right if left.endswith("(") else f"{left} {right}"
    # "2019" and "%" may be the heads of two columns, but a bracket or a mark never stands alone.
    if (
        _CLOSER.fullmatch(right)
        and _is_part_of_figure(left)
        and (right != "%" or is_amount(left) or "(" in left)
    ):
        return (
            f"{left} {right}"
            if right[0].isalpha() and right != "x"
            else left + right.replace(" ", "")
        )
    return None


def _is_part_of_figure(text: str) -> bool:
    return is_figure(text) or is_figure(text.rstrip(")% "))


def _columns(rows: list[list[_Entry]]) -> list[list[int]]:
    """Each shown column, as the columns of the markup that stand for it."""
    entries = [entry for row in rows for entry in row]
    points: list[int] = []
    for entry in sorted(entries, key=lambda entry: entry.last):
        if not points or points[-1] < entry.first:
            points.append(entry.last)

    # Neighbours that no row tells apart are one column: under one head, or steps of an indent.
    figures = min((it.first for it in entries if is_figure(it.cell.text)), default=0)
    reach = {
        it: (bisect_left(points, it.first), bisect_right(points, it.last) - 1) for it in entries
    }
    rivals = {(reach[a][1], reach[b][0]) for row in rows for a, b in pairwise(row)}
    tall = {reach[it][1] for it in entries if it.cell.row_span > 1}
    spans = set(reach.values())
    columns, start = [[points[0]]], 0
    for index, point in enumerate(points[1:], 1):
        apart = index - 1 in tall or any((it, index) in rivals for it in range(start, index))
        if not apart and (point < figures or any(0 < a < index <= b for a, b in spans)):
            columns[-1].append(point)
        else:
            columns.append([point])
            start = index
    return columns
