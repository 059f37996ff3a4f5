"""Heads and row labels: where in its table each figure stands, in words."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from ..document import Cell, Slot, Table
from ..numerals import SUPERSCRIPTS, is_amount, is_figure, is_year
from ..vocabulary import says
from .periods import dates_in

Heads = dict[int, tuple[str, ...]]

INDENT = 0.35  # ems; labels set in by less are level
HEAD_ROWS = 5

_MARKS = re.compile(rf"(\s*([{SUPERSCRIPTS}*†]+|\([a-z\d]\)),?)+(?=:?$)")
_ENUMERATED = re.compile(r"[一二三四五六七八九十]+、")


@dataclass(frozen=True, slots=True)
class Paths:
    """`stub` is the text over the row labels, and `label_cols` how many columns those fill."""

    rows: dict[int, tuple[str, ...]]
    cols: dict[int, tuple[str, ...]]
    labels: dict[int, str]
    stub: str
    label_cols: int
    reheaded: dict[int, Heads] = field(default_factory=dict)  # rows under a head in mid-table

    folds: dict[Slot, str] = field(default_factory=dict)  # labels, where the rows go on alongside

    def path(self, row: int, col: int) -> tuple[str, ...]:
        return (self.folds[row, col],) if (row, col) in self.folds else self.rows.get(row, ())

    def heads(self, row: int, col: int) -> tuple[str, ...]:
        return self.reheaded.get(row, self.cols).get(col, ())


@dataclass(slots=True)
class _Section:
    label: str
    indent: float
    has_figures: bool
    inner: float | None = None  # the indent of its first row
    rows: int = 0  # with figures, so far


def by_row(cells: tuple[Cell, ...]) -> dict[int, list[Cell]]:
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    return rows


def head_rows(table: Table) -> set[int]:
    """The rows marked as heads, or else the leading rows that set words over the columns."""
    if marked := {cell.row for cell in table.cells if cell.head}:
        return marked
    rows = by_row(table.cells)
    with_figures = {cell.col for cell in table.cells if cell.col and is_amount(cell.text)}
    heads: set[int] = set()
    reach = 0  # the row down to which a head's cells span
    for number, row in list(rows.items())[:HEAD_ROWS]:
        over = [cell for cell in row if cell.col]
        titled = any(c.col + n in with_figures for c in over for n in range(c.col_span))
        if not over and not heads and row[0].col_span > 1 and not row[0].text.endswith((":", "：")):
            continue  # a title inside the frame
        if 2 * sum(is_amount(cell.text) for cell in over) >= len(over) and number >= reach:
            break
        if heads and number >= reach and any(is_amount(c.text) for c in over):
            break
        if number >= reach and not titled and (heads or with_figures):
            break
        heads |= {earlier for earlier in rows if earlier <= number}
        reach = max(reach, *(cell.row + cell.row_span for cell in row))
    return heads


def with_heads(table: Table) -> Table:
    heads = head_rows(table)
    cells = (replace(c, head=True) if c.row in heads and not c.head else c for c in table.cells)
    return replace(table, cells=tuple(cells))


def clean_label(text: str) -> str:
    """A label without its footnote marks and closing colon."""
    return (_MARKS.sub("", text) or text).rstrip(":： ")


def find_paths(table: Table) -> Paths:
    body = [cell for cell in table.cells if not cell.head]
    label_cols = min((c.col for c in body if c.col and is_amount(c.text)), default=1)
    first = [cell.text for cell in body if cell.col == 0]
    if all(map(is_amount, first)) and not all(text.rstrip(".").isdecimal() for text in first):
        label_cols = 0
    top = body[0].row if body else 0
    cols = _stacked(
        [c for c in table.cells if c.head and c.row < top and c.text != table.unit_note]
    )
    stub = " ".join(cols.get(0, ())) if label_cols else ""
    skipped = {col for col, path in cols.items() if says(path[-1], "reference_column")}
    rows = by_row(tuple(c for c in body if c.text != table.unit_note))
    paths, labels = _row_paths(rows, label_cols, skipped)
    return Paths(
        paths, cols, labels, stub, label_cols, _reheaded(rows, cols, label_cols), _folds(rows, cols)
    )


def _folds(rows: dict[int, list[Cell]], cols: Heads) -> dict[Slot, str]:
    """A long list may be set in several parts side by side, each under the same heads."""
    starts = [col for col in sorted(cols) if col and cols[col][-1:] == cols.get(0, ())[-1:]]
    labels = {}
    for row in rows.values() if starts and min(starts) > 1 else ():
        label = ""
        for cell in row:
            if cell.col in starts:
                label = clean_label(cell.text)
            elif cell.col > starts[0]:
                labels[cell.row, cell.col] = label
    return labels


def _stacked(heads: list[Cell]) -> Heads:
    cols: dict[int, dict[str, None]] = defaultdict(dict)
    for cell in heads:
        for col in range(cell.col, cell.col + cell.col_span):
            cols[col][clean_label(cell.text)] = None
    return {col: tuple(path) for col, path in cols.items()}


def _reheaded(rows: dict[int, list[Cell]], cols: Heads, label_cols: int) -> dict[int, Heads]:
    """A row of words or dates over the figures heads the rows after it afresh."""
    amounts = Counter(c.col for row in rows.values() for c in row if is_amount(c.text))
    numeric = {col for col, count in amounts.items() if col >= max(1, label_cols) and count > 1}
    found: dict[int, Heads] = {}
    current = cols
    tiers: list[Cell] = []
    for number, row in rows.items():
        over = [c for c in row if c.col and numeric & set(range(c.col, c.col + c.col_span))]
        if over and not any(is_amount(cell.text) for cell in row[1:]):
            tiers += over
            continue
        if len({cell.col for cell in tiers}) > 1 and numeric <= set(fresh := _stacked(tiers)):
            current = cols | fresh
        elif dated := [cell.text for cell in tiers if dates_in(cell.text) and len(tiers) == 1]:
            # One date over all the columns takes the place of the date that they all had.
            shared = {
                h for h in cols.get(min(numeric), ()) if all(h in cols.get(c, ()) for c in numeric)
            }
            current = {
                c: (*dated, *(h for h in path if not (h in shared and dates_in(h))))
                for c, path in cols.items()
            }
        tiers = []
        if current is not cols:
            found[number] = current
    return found


def _row_paths(
    rows: dict[int, list[Cell]], label_cols: int, skipped: set[int]
) -> tuple[dict[int, tuple[str, ...]], dict[int, str]]:
    names: dict[int, list[Cell]] = defaultdict(list)
    for row in rows.values():
        for cell in row:
            if cell.col < label_cols and cell.col not in skipped:
                for number in range(cell.row, cell.row + cell.row_span):
                    names[number].append(cell)
    paths, labels = {}, {}
    sections: list[_Section] = []
    numbers = list(rows)
    for number, following in zip(numbers, [*numbers[1:], None], strict=False):
        row = rows[number]
        own = sorted(names[number], key=lambda cell: cell.col)
        figures = any(c.col >= label_cols and (is_amount(c.text) or is_year(c.text)) for c in row)
        if not own and (not label_cols or (not figures and len(row) == 1)):
            # A heading set over the figures, or a label that stands among them.
            own = [cell for cell in row if not is_figure(cell.text)][:1]
        label = labels[number] = clean_label(own[-1].text) if own else ""
        total = not own or says(label, "total")
        indent = own[0].indent if own else 0.0
        if own:
            _close(
                sections, label, indent, heading=not figures and _heads_rows(own[0]), total=total
            )
        closes_activity = figures and says(label, "activity") and says(label, "result")
        if closes_activity:
            del sections[1:]
        path = [section.label for section in sections] + [clean_label(c.text) for c in own]
        paths[number] = tuple(dict.fromkeys(path))
        for section in sections:
            section.inner = indent if section.inner is None else section.inner
            section.rows += figures
        below = names[following][0] if following is not None and names[following] else None
        if closes_activity:
            sections.clear()
        elif figures and total:
            if sections and _ends_at_total(sections[-1], label):
                sections.pop()
        elif own and not figures and len(row) == 1 and _heads_rows(own[0], below):
            sections.append(_Section(label, indent, has_figures=False))
        elif own and below and says(below.text, "of_which"):
            sections.append(_Section(label, indent, has_figures=True))
    return paths, labels


def _ends_at_total(section: _Section, total: str) -> bool:
    """A total closes the section that it sums up. A period heads rows of every kind."""
    if section.has_figures or (len(section.label) < 50 and dates_in(section.label)):
        return False
    indented = section.inner is not None and section.inner > section.indent + INDENT
    return section.label.casefold() in total.casefold() or (section.rows > 1 and not indented)


def _heads_rows(label: Cell, below: Cell | None = None) -> bool:
    """Chinese statements list every line item, with or without figures: those are no headings."""
    if label.text.isascii() or not re.search("[\u4e00-\u9fff]", label.text):
        quotes_figure = re.search(r"\d,\d{3}", label.text) and not label.text.endswith(":")
        return not (
            quotes_figure or label.text.lower().startswith(("commitments", "contingencies"))
        )
    if label.text.endswith(("：", ":")) or label.col_span > 1 or _ENUMERATED.match(label.text):
        return True
    return below is not None and label.bold and not below.bold


def _close(
    sections: list[_Section], label: str, indent: float, *, heading: bool, total: bool
) -> None:
    """End the sections that a row with this label is no longer in."""
    if total:
        words = label.casefold()
        named = [
            at
            for at, s in enumerate(sections)
            if words.removeprefix("total ").removesuffix("合计") == s.label.casefold()
        ]
        if named:
            del sections[named[-1] + 1 :]
            return
    while sections:
        section = sections[-1]
        if section.inner is None:
            if indent > section.indent - INDENT or not heading:
                return
        elif section.has_figures or section.inner > section.indent + INDENT:
            if indent > section.indent + INDENT or (total and not section.has_figures):
                return
        elif not heading and not _ENUMERATED.match(label):
            if indent > min(section.indent, section.inner) - INDENT:
                return
        elif indent > section.indent + INDENT:
            return
        sections.pop()
