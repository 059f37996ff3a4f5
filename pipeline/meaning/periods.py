"""Dates, years and durations in English and Chinese, and the fiscal periods that they name."""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ..document import Period

EARLY_DAYS = 10  # a year of whole weeks can end this far into the next month

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"\b(?P<name>jan(?:uar[yi])?|feb(?:ruar[yi])?|mar(?:ch)?|apr(?:il)?|may|jun[ei]?|jul[yi]?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_YEAR = r"(?<![\d.$])(?<!\d,)(?P<year>(?:19|20)\d\d)(?![\d%]|[.,]\d)"
_DAY = r"(?<!\d)(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?!\d)"
_DATES = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR}\s*年\s*(?P<month>\d\d?)\s*月\s*{_DAY}\s*日",
        r"(?<!\d)(?P<year>(?:19|20)\d\d)[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?!\d)",
        r"(?<!\d)(?P<day>[0-3]?\d)(?P<by>[/.])(?P<month>[0-3]?\d)(?P=by)(?P<year>(?:19|20)\d\d)",
        rf"{_MONTH}\s*{_DAY}(?:\s*,?\s*(?P<year>(?:19|20)\d\d)(?!\d))?",
        rf"{_DAY}[\s-]*{_MONTH}(?:[\s,-]*{_YEAR})?",
        r"(?P<fiscal>\bFY\s?'?)(?P<year>(?:19|20)?\d\d)(?!\d)",
        rf"(?P<fiscal>fiscal\s+(?:year\s+)?)?{_YEAR}",
    )
]
_COUNTS = {"three": 3, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13, "twenty-six": 26,
           "thirty-nine": 39, "fifty-two": 52, "fifty-three": 53}  # fmt: skip
_LENGTH = re.compile(rf"(?i)(?<![\w-])({'|'.join(_COUNTS)}|\d\d?)[\s-]+(?:fiscal\s+)?(month|week)")
_MONTH_RANGE = re.compile(r"(?<!\d)(\d\d?)\s*月?\s*[-—–－~至]\s*(\d\d?)\s*月")
_NAMED_RANGE = re.compile(rf"(?i){_MONTH}\s*[-–]\s*{_MONTH.replace('<name>', '<last>')}")
_QUARTER = re.compile(
    r"(?i)\bQ([1-4])(?!\d\b)|\b([1-4])Q|\b(first|second|third|fourth|1st|2nd|3rd|4th)[\s-]+"
    r"(?:fiscal\s+)?quarter|第?([一二三四])季度"
)
_ORDINALS = {"fi": 1, "1s": 1, "se": 2, "2n": 2, "th": 3, "3r": 3, "fo": 4, "4t": 4,
             "一": 1, "二": 2, "三": 3, "四": 4}  # fmt: skip
_LENGTHS = (
    (9, re.compile(r"前三季度")),
    (6, re.compile(r"(?i)半年|half[- ]year|\bH1\b|first half")),
    (3, re.compile(r"(?i)\bquarter(s|ly period)?\b")),
    (
        12,
        re.compile(
            r"(?i)\byears?\s+end(ed|ing)|(full|fiscal|twelve)[- ]years?\b(?![- ]end)"
            r"|年度(?!末)|helår|\bFY"
        ),
    ),
)


class Clues(NamedTuple):
    """What a text says of a period. `fiscal` means that `year` names a fiscal year outright."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None
    quarter: int | None = None
    fiscal: bool = False


@dataclass(frozen=True, slots=True)
class Calendar:
    """A company's fiscal year. `lag` is 1 where a year is named after the one it starts in."""

    last_month: int = 12
    lag: int = 0

    def fiscal_year(self, day: date) -> int:
        year, month = closing_month(day)
        return year + (month > self.last_month) - self.lag

    def period(self, clues: Clues) -> Period | None:
        if clues.year is None:
            return None
        end = _date(clues.year, clues.month, clues.day)
        if clues.fiscal and self.last_month != 12:
            return Period(clues.year, None, clues.months)
        if end is None and clues.quarter and self.last_month == 12:
            end = _date(clues.year, 3 * clues.quarter, None)
        return Period(self.fiscal_year(end) if end else clues.year, end, clues.months)


def closing_month(day: date) -> tuple[int, int]:
    """The year and month that a period ending on this day closes."""
    if day.day > EARLY_DAYS:
        return day.year, day.month
    return (day.year, day.month - 1) if day.month > 1 else (day.year - 1, 12)


def month_number(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1


def full_year(year: int) -> int:
    """A year that may be written with two digits."""
    return year if year > 99 else year + (2000 if year < 70 else 1900)


@lru_cache(maxsize=4096)
def dates_in(text: str) -> tuple[Clues, ...]:
    """The dates and years of a text, in order. A date may lack its year."""
    found: dict[int, Clues] = {}
    for form in _DATES if re.search(r"\d", text) else ():
        for match in form.finditer(text):
            if clues := _matched(match.groupdict()):
                found[match.start()] = clues
                text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
    return tuple(found[start] for start in sorted(found))


@lru_cache(maxsize=4096)
def clues_in(text: str) -> Clues:
    """What a text says of one period. Where it names several, only what they share is kept."""
    dates, length = dates_in(text), _length(text)
    if (
        len(dates) == 2
        and all(d.day for d in dates)
        and re.search(r"\s(to|through)\s|[–至]|\s-\s", text)
    ):
        dates = dates[1:]
    years = {found.year for found in dates if found.year}
    days = {(found.month, found.day) for found in dates if found.day}
    month, day = days.pop() if len(days) == 1 else (length.month, None)
    return Clues(
        years.pop() if len(years) == 1 else None,
        month,
        day,
        length.months,
        length.quarter,
        any(found.fiscal for found in dates) and not day,
    )


def merged(sources: Iterable[Clues]) -> Clues:
    """Each part from the first source that has it."""
    whole = Clues()
    for clues in sources:
        dated = whole if whole.month or not clues.month else clues
        if whole.year and clues.year not in (None, whole.year):
            dated = whole
        whole = Clues(
            whole.year or clues.year,
            dated.month,
            dated.day,
            whole.months or clues.months,
            whole.quarter or clues.quarter,
            whole.fiscal if whole.year else clues.fiscal,
        )
    return whole


def _matched(groups: dict[str, str | None]) -> Clues | None:
    year, month, day = (int(groups.get(key) or 0) or None for key in ("year", "month", "day"))
    if name := groups.get("name"):
        month = month_number(name)
    if groups.get("by") and month and day:
        if month > 12:
            month, day = day, month
        elif day <= 12 and day != month and groups["by"] == "/":
            month = day = None  # 01/02/2024 could be either
    if year:
        year = full_year(year)
    if month and not (day and _date(year or 2000, month, day)):
        return None
    return Clues(year, month, day, fiscal=bool(groups.get("fiscal")))


def _length(text: str) -> Clues:
    if lengths := {
        round(count * 12 / 52) if unit.lower() == "week" else count
        for word, unit in _LENGTH.findall(text)
        for count in [_COUNTS.get(word.lower()) or int(word)]
    }:
        several = len(lengths) > 1 or re.search(r"(?i)(three|quarters?)\W+and\s", text)
        return Clues(months=None if several else lengths.pop() or None)
    if span := _MONTH_RANGE.search(text):
        first, last = int(span[1]), int(span[2])
        return Clues(month=last, months=last - first + 1) if 0 < first <= last <= 12 else Clues()
    if span := _NAMED_RANGE.search(text):
        first, last = (month_number(span[key]) for key in ("name", "last"))
        return Clues(month=last, months=(last - first) % 12 + 1)
    if (quarter := _QUARTER.search(text)) and "前三季度" not in text:
        name = next(filter(None, quarter.groups()))
        number = _ORDINALS.get(name[:2].lower()) or int(name)
        to_date = re.search(r"(?i)\bYTD\b|year[- ]to[- ]date", text)
        return Clues(months=3 * number if to_date else 3, quarter=number)
    return Clues(months=next((months for months, form in _LENGTHS if form.search(text)), None))


def _date(year: int, month: int | None, day: int | None) -> date | None:
    """That day, or the month's last."""
    if month is None or not 1 <= month <= 12:
        return None
    last = calendar.monthrange(year, month)[1]
    return date(year, month, day or last) if (day or last) <= last else None
