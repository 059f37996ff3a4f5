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
    exempt: tuple[str, ...] = ()  # the stems of what follows "except"


@lru_cache(maxsize=1024)
def read_note(text: str) -> Note:
    main, *exceptions = pattern("exception").split(text)
    words = re.findall(r"[a-z]{4,}", " ".join(exceptions).lower())
    exempt = tuple(word.removesuffix("s") for word in words if not says(word, "note_filler"))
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
    return Note(scale if money else 1, share_scale, which(main, "currencies"), money, exempt)


def measure_figures(
    table: Table, paths: Paths, numerals: dict[Slot, Numeral], currency: str | None
) -> dict[Slot, Measure]:
    """`currency` is the document's. The most local sign wins: cell, row or column, then table."""
    note = read_note(table.unit_note)
    signed = {col for (_, col), numeral in numerals.items() if numeral.sign}
    money = note.money or bool(signed) or table.statement is not None
    places = Counter(_decimals(n) for n in numerals.values() if n.number and not n.suffix)
    whole = places[0] > USUAL * places.total()
    decimal_rows = {row for row, _ in numerals} - {
        row for (row, _), n in numerals.items() if n.sign or (n.number and not _decimals(n))
    }
    coarse = places[0] + places[1] > USUAL * places.total()
    percents = _percent_runs(numerals, paths)
    measures = {}
    for (row, col), numeral in numerals.items():
        row_path, col_path = paths.path(row, col), paths.heads(row, col)
        own = _own_note(row_path[-1:]) or _own_note(col_path) or _own_note(row_path[:-1])
        local = read_note(own) if own else note
        unit = _printed_unit(numeral, row_path, col_path)
        in_years = any(says(text, "years") for text in (*row_path[-1:], *col_path))
        if (row, col) in percents and unit is None and not in_years:
            unit = "percent"
        if unit is None and not numeral.scale:
            named = " ".join((*row_path, *col_path)).lower()
            if any(stem in named for stem in local.exempt):
                code = _currency(numeral.sign, currency) if numeral.sign else None
                measures[row, col] = Measure("currency" if code else None, 1, code)
                continue
            if not in_years and local.scale > 1 and coarse and _decimals(numeral) > 1:
                unit = "per_share" if numeral.sign or table.statement == "income" else "ratio"
            elif in_years or (
                local is note and note.scale > 1 and whole and _is_rate(numeral, decimal_rows, row)
            ):
                measures[row, col] = Measure(None)
                continue
            elif (own or table.unit_note) and not local.money and not numeral.sign:
                unit = "count"
        if unit is None and (money or local.money):
            unit = "currency"
        scale = 1
        if unit == "count":
            shares = (
                bool(own)
                or not local.money
                or re.search(
                    r"(?i)share|stock|option|units|rsu|basic|diluted|股",
                    " ".join(row_path + col_path),
                )
            )
            fits = abs(numeral.number) * local.share_scale < MOST_SHARES
            scale = local.share_scale if shares and fits else 1
        elif unit in ("currency", None):
            scale = local.scale
        code = None
        if unit in ("currency", "per_share"):
            code = _currency(numeral.sign, local.currency or note.currency or currency)
        measures[row, col] = Measure(unit, numeral.scale or scale, code)
    return measures


def _is_rate(numeral: Numeral, decimal_rows: set[int], row: int) -> bool:
    """Among whole millions, a row of small numbers that all have decimals is not in millions."""
    return row in decimal_rows and 0 < abs(numeral.number) < WHOLE_PER_SHARE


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
