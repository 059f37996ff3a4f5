"""The unit, scale and currency of each figure of a table."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..document import Slot, Table, Unit
from ..numerals import Numeral
from ..vocabulary import pattern, says, which
from .captions import unit_note
from .paths import Paths

MOST_SHARES = 10**12  # no company has more, so a larger count was not printed to scale
WHOLE_PER_SHARE = 100  # a larger whole number in a row that mentions "per share" is an amount
MOST_PERCENT = 10_000
USUAL = 0.7  # share of a table's figures that sets its usual number of decimals

_BRACKETED = re.compile(r"[(（]([^()（）]*)[)）]")
_BARE_UNIT = re.compile(r"(人民币)?(百万|[万千亿])?([美港欧]?元|股)")


class Measure(NamedTuple):
    unit: Unit | None
    scale: int = 1
    currency: str | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """What a unit note says."""

    scale: int = 1
    share_scale: int = 1
    currency: str | None = None
    money: bool = False
    counts: bool = False  # it speaks of shares alone
    exempt: tuple[str, ...] = ()  # what follows "except", other than shares


@lru_cache(maxsize=1024)
def read_note(text: str) -> Note:
    main, *exceptions = pattern("exception").split(text)
    named = re.split(r"[,;)]|\band\b", pattern("note_filler").sub("", " ".join(exceptions).lower()))
    exempt = tuple(
        name.strip().removesuffix("s")
        for name in named
        if len(name.strip()) > 3 and "share" not in name
    )
    shares = pattern("share_scale").search(text)
    first = re.split(r"(?i)(?<=sands|lions)\b", main)[0]
    only_shares = bool(re.search(r"(?i)shares|options|units|股$", first)) and not re.search(
        r"(?i)\$|dollars|amounts|\band\b", first
    )
    scale = int(which(first, "scales") or 1)
    share_scale = scale
    if shares:
        share_scale = int(which(shares[0], "scales") or 1)
    elif says(text, "unscaled_shares") or ("元" in text and "股" not in text):
        share_scale = 1
    money = bool(text) and not only_shares
    return Note(
        scale if money else 1, share_scale, which(main, "currencies"), money, only_shares, exempt
    )


def measure_figures(
    table: Table, paths: Paths, numerals: dict[Slot, Numeral], currency: str | None
) -> dict[Slot, Measure]:
    """`currency` is the document's. The most local sign wins: cell, row or column, then table."""
    habits = _Habits(table, paths, numerals)
    measures = {}
    for (row, col), numeral in numerals.items():
        row_path, col_path = paths.path(row, col), paths.heads(row, col)
        own = _own_note(row_path[-1:]) or _own_note(col_path) or _own_note(row_path[:-1])
        note = read_note(own or table.unit_note)
        labels = " ".join((*row_path, *col_path)).lower()
        unit = _printed_unit(numeral, row_path, col_path)
        if (
            unit == "count"
            and table.statement in ("balance_sheet", "cash_flow")
            and not re.match(r"(?i)number of|weighted", row_path[-1])
        ):
            unit = None  # the label of share capital recites numbers of shares
        scale = 1
        if unit is None and any(says(text, "years") for text in (*row_path[-1:], *col_path)):
            pass
        elif unit is None and any(stem in labels for stem in note.exempt):
            unit = "currency" if numeral.sign else None
        elif unit is None:
            unit, scale = habits.measure((row, col), numeral, note, own=bool(own))
        if unit == "count":
            scaled = own or not note.money or says(labels, "shares")
            fits = abs(numeral.number) * note.share_scale < MOST_SHARES
            scale = note.share_scale if scaled and fits else 1
        code = None
        if unit in ("currency", "per_share"):
            code = _currency(numeral.sign, note.currency or habits.note.currency or currency)
        measures[row, col] = Measure(unit, numeral.scale or scale, code)
    return measures


class _Habits:
    """How a table prints its figures, which tells the unit of those that no label names."""

    def __init__(self, table: Table, paths: Paths, numerals: dict[Slot, Numeral]) -> None:
        self.note, self.statement = read_note(table.unit_note), table.statement
        signed = any(numeral.sign for numeral in numerals.values())
        self.money = self.note.money or signed or table.statement is not None
        places = Counter(_decimals(n) for n in numerals.values() if n.number and not n.suffix)

        self.coarse = places[0] + places[1] > USUAL * places.total()
        self.percents = _percent_runs(numerals, paths)

    def measure(
        self, slot: Slot, numeral: Numeral, note: Note, *, own: bool
    ) -> tuple[Unit | None, int]:
        """`own` says that the note is the row's or the column's, and not the table's."""
        if slot in self.percents:
            return "percent", 1
        # Among round millions, finer figures are not in millions.
        finer = self.coarse and _decimals(numeral) > 1
        if finer and note.scale > 1 and not numeral.scale and not own:
            return "per_share" if numeral.sign or self.statement == "income" else "ratio", 1
        if note.counts and not numeral.sign:
            return "count", 1
        return "currency" if self.money or note.money else None, note.scale


def _currency(sign: str, stated: str | None) -> str | None:
    if sign == "$":
        return stated if stated in ("HKD", "AUD", "CAD", "SGD", "TWD") else "USD"
    if sign in ("¥", "￥"):
        return "CNY" if stated == "CNY" else "JPY"
    return which(sign, "currencies") if sign else stated


def _decimals(numeral: Numeral) -> int:
    return -int(numeral.number.as_tuple().exponent)


@lru_cache(maxsize=4096)
def _own_note(path: tuple[str, ...]) -> str:
    """A unit that a label states for itself, as in "Backlog (in billions)" or "金额（万元）"."""
    for text in reversed(path):
        if note := unit_note(text):
            return note
        for inner in _BRACKETED.findall(text):
            if _BARE_UNIT.fullmatch(inner):
                return inner
    return ""


def _printed_unit(
    numeral: Numeral, row_path: tuple[str, ...], col_path: tuple[str, ...]
) -> Unit | None:
    if numeral.suffix:
        return "percent" if numeral.suffix == "%" else "ratio"
    for unit, outright in _named_units(row_path, col_path):
        if numeral.sign and unit != "per_share":
            continue
        # A section heading may reach further than it should: it must suit the figure.
        suits = _decimals(numeral) > 1 or not numeral.number if unit == "per_share" else True
        if unit == "per_share" and not _decimals(numeral):
            outright = outright and abs(numeral.number) < WHOLE_PER_SHARE
        if unit == "percent":
            suits = outright = abs(numeral.number) < MOST_PERCENT
        if outright or suits:
            return unit
    return None


@lru_cache(maxsize=4096)
def _named_units(row_path: tuple[str, ...], col_path: tuple[str, ...]) -> list[tuple[Unit, bool]]:
    """The units that the labels name, nearest first, and whether each is the figure's own."""
    found: list[tuple[Unit, bool]] = []
    if col_path and (unit := _named_unit(col_path[-1], column=True)):
        found.append((unit, True))
    for depth, text in enumerate(reversed(row_path)):
        if unit := _named_unit(text, column=False):
            found.append((unit, depth == 0))
    for text in reversed(col_path[:-1]):
        if (unit := _named_unit(text, column=True)) and not re.search(
            r"(?i)amount|\$|金额", col_path[-1]
        ):
            found.append((unit, False))
    return found


@lru_cache(maxsize=4096)
def _named_unit(text: str, *, column: bool) -> Unit | None:
    text = text.replace(unit_note(text), "").strip()
    if says(text, "percent") and (column or not re.search(r"(?i)\d\s*(%|percent)", text)):
        return "percent"
    if says(text, "count") or (column and says(text, "count_column")):
        return "count"
    units: tuple[Unit, ...] = ("per_share", "ratio", "days")
    quotes_a_rate = re.search(r"[$€£]\s?[\d.]", text)  # as in "Dividends, per share: $0.41"
    return None if quotes_a_rate else next((unit for unit in units if says(text, unit)), None)


def _percent_runs(numerals: dict[Slot, Numeral], paths: Paths) -> set[Slot]:
    """A per cent sign is printed on the first figure of a column or section, and meant for all."""
    columns: dict[int, list[tuple[int, Numeral]]] = defaultdict(list)
    for (row, col), numeral in numerals.items():
        columns[col].append((row, numeral))
    slots = set()
    for col, column in columns.items():
        first = next((numeral for _, numeral in column if numeral.number or numeral.suffix), None)
        whole = first is not None and first.suffix == "%" and not any(n.sign for _, n in column)
        lead: Numeral | None = None
        section = None
        for row, numeral in column:
            here = paths.rows.get(row, ())[:-1]
            if here != section:
                opens = numeral.suffix == "%" and (here or section is None)
                lead, section = numeral if opens else first if whole else None, here
            if numeral.sign:
                lead = None
            elif (
                lead
                and abs(numeral.number) < 1000
                and (_decimals(numeral) == _decimals(lead) or not numeral.number)
            ):
                slots.add((row, col))
    return slots
