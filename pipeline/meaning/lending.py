"""The scale of a table that states none, from the tables of the same document that do."""

from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal

from ..document import Slot, Table
from ..numerals import Numeral
from ..vocabulary import says
from .captions import Captioned
from .periods import dates_in
from .units import read_note

Figures = dict[Slot, Numeral]

TELLING_DIGITS = 3  # a figure this long seldom recurs by chance
WITNESSES = 2  # figures of four digits or more that must recur, to lend a scale
SMALL_SUM = 100_000


def with_lent_notes(captioned: list[Captioned], numerals: list[Figures]) -> list[Captioned]:
    """A table takes the note of those in which its figures recur, or else of those around it."""
    by_figure: dict[Decimal, str] = {}
    by_page: dict[int | None, list[str]] = defaultdict(list)
    for it, figures in zip(captioned, numerals, strict=True):
        if note := it.table.unit_note:
            by_page[it.table.page].append(note)
            for number in _telling(figures):
                by_figure.setdefault(number, note)
    lent = []
    for it, figures in zip(captioned, numerals, strict=True):
        table = it.table
        note = table.unit_note or _recurring(figures, by_figure)
        nearby = [note for step in (0, -1, 1, -2) for note in by_page[(table.page or 0) + step]]
        note = note or _neighbouring(table, figures, nearby)
        lent.append(replace(it, table=replace(table, unit_note=note)))
    return lent


def _telling(figures: Figures) -> set[Decimal]:
    numbers = (abs(numeral.number) for numeral in figures.values() if not numeral.suffix)
    return {
        n for n in numbers if n >= 100 and len(n.normalize().as_tuple().digits) >= TELLING_DIGITS
    }


def _recurring(figures: Figures, notes: dict[Decimal, str]) -> str:
    own = _telling(figures)
    votes = Counter(notes[number] for number in sorted(own) if number in notes)
    long = sum(number >= 1000 for number in own if number in notes)
    enough = long >= WITNESSES or votes.total() >= max(2 * WITNESSES, len(own) / 2)
    return votes.most_common(1)[0][0] if enough else ""


def _neighbouring(table: Table, figures: Figures, notes: list[str]) -> str:
    """Small round sums of money under dates, among scaled tables, are to that scale."""
    amounts = [numeral for numeral in figures.values() if not numeral.suffix]
    if not any(numeral.sign for numeral in amounts) or says(table.title, "share_price"):
        return ""
    if any(abs(n.number) >= SMALL_SUM or n.number * 10 % 1 or n.scale for n in amounts):
        return ""
    dated = any(cell.head and dates_in(cell.text) for cell in table.cells)
    agreed = table.page and len({read_note(note).scale for note in notes}) == 1
    return notes[0] if dated and agreed else ""
