"""The time that a question asks about, and whether a figure is for that time."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from ..pipeline.document import Period
from .records import Filing
from .terms import folded

# A year of 52 or 53 weeks ends within a week of the same date.
DRIFT_DAYS = 8

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?= \\d)|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_COUNTS = {
    **dict.fromkeys(["first", "1st", "一"], 1),
    **dict.fromkeys(["second", "2nd", "二"], 2),
    **dict.fromkeys(["third", "3rd", "three", "三"], 3),
    **dict.fromkeys(["fourth", "4th", "四"], 4),
    "six": 6,
    "nine": 9,
    "twelve": 12,
}
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
# Tried in order; each takes its text out of what the next one sees.
_PATTERNS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b(?P<year>{_YEAR})[-/.](?P<month>[01]?\d)[-/.]{_DAY}\b",
        rf"\b(?P<month>[01]?\d)/{_DAY}/(?P<year>{_YEAR})\b",
        rf"\b{_DAY} (?P<month>{_MONTH})\b",
        rf"\b(?P<month>{_MONTH})\b\.?(?: {_DAY}\b)?",
        r"\b1 ?[-至到~] ?(?P<months>\d\d?) ?月",
        rf"(?P<month>[01]?\d) ?月(?: ?{_DAY} ?日|[末底份])?",
        r"\b(?:first )?(?P<months>three|six|nine|twelve|3|6|9|12)[- ]months?\b",
        r"\b(?P<weeks>1[34]|2[67]|39|40|5[23])[- ]weeks?\b",
        r"(?P<half>\bfirst half\b|\bh1\b|\bhalf[- ]year\b|上半年度?|半年[度报])",
        r"前(?P<quarters>[三3])个?季度",
        rf"(?<![a-z])q(?P<quarter>[1-4])(?: ?'?(?P<year>{_YEAR}|\d\d)\b|\b)",
        r"\b(?P<quarter>first|second|third|fourth|1st|2nd|3rd|4th)[- ](?:fiscal )?quarter\b",
        r"第?(?P<quarter>[一二三四1-4])季[度报]末?",
        r"(?P<to_date>\bytd\b|\byear[- ]to[- ]date\b)",
        r"(?P<some_quarter>\bquarter(?:ly)?\b)",
        rf"\b(?:fy|fiscal (?:year )?) ?'?(?P<year>{_YEAR}|\d\d)\b",
        rf"(?<![\d.,])(?P<year>{_YEAR}|[012]\d) ?(?:财年|年(?!以|内)(?:年?[度末底]|年?报告?)?)",
        rf"(?<![$\d])\b(?P<year>{_YEAR})\b(?![.,]\d{{1,3}}\b|%)",
    )
]


@dataclass(frozen=True, slots=True)
class When:
    """`months` is the length asked for. `several` is set where more than one time is named."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None
    quarter: int | None = None
    to_date: bool = False
    several: bool = False

    @property
    def end(self) -> date | None:
        if self.year is None or self.month is None:
            return None
        last = calendar.monthrange(self.year, self.month)[1]
        return date(self.year, self.month, min(self.day or last, last))


@lru_cache(maxsize=50_000)
def read_when(text: str) -> tuple[When, str]:
    """The time that a text names, and the rest of the text in lower case."""
    found: dict[str, list[int]] = {}

    def take(match: re.Match[str]) -> str:
        parts = dict(_meaning(name, said) for name, said in match.groupdict().items() if said)
        if not 1 <= parts.get("month", 1) <= 12:
            return match[0]
        for name, number in parts.items():
            found.setdefault(name, []).append(number)
        return " "

    rest = folded(text)
    for pattern in _PATTERNS:
        rest = pattern.sub(take, rest)
    last = {name: numbers[-1] for name, numbers in found.items()}
    when = When(
        year=last.get("year"),
        month=last.get("month"),
        day=last.get("day"),
        months=last.get("months", 3 if "quarter" in last else None),
        quarter=last.get("quarter"),
        to_date="to_date" in last,
        several=any(len(set(numbers)) > 1 for numbers in found.values()),
    )
    return when, rest


def _meaning(name: str, said: str) -> tuple[str, int]:
    number = int(said) if said.isdigit() else _COUNTS.get(said, 0)
    match name:
        case "year":
            return name, number + (0 if number > 99 else 2000 if number < 70 else 1900)
        case "month" if not said.isdigit():
            return name, _MONTHS.index(said[:3]) + 1
        case "weeks":
            return "months", round(number / 13) * 3
        case "quarters":
            return "months", 3 * number
        case "half":
            return "months", 6
        case "some_quarter":
            return "months", 3
    return name, number


def is_for(asked: When, period: Period, filing: Filing, headed: When) -> bool:
    """Whether a figure of `period`, under heads that say `headed`, is for the time asked.

    A bare year means the whole fiscal year, or its last day: never a quarter of it.
    """
    own = filing.period
    months = period.months or headed.months
    if asked.end:
        if not _ends_on(asked, asked.end, period, filing, headed):
            return False
    elif period.fiscal_year != asked.year:
        return False
    if asked.to_date:
        return own is not None and months == own.months and _in_step(period, filing)
    if asked.quarter:
        quarter = headed.quarter or _quarter(period, filing)
        return quarter == asked.quarter and months in (None, asked.months)
    if asked.months:
        # "Six months" are the year's first; at a balance, they name its date.
        reaches = asked.end is not None or _quarter(period, filing) == asked.months // 3
        return months == asked.months or (months is None and reaches and period.end is not None)
    if asked.end:
        return months in (None, 12) or filing.interim
    return months == 12 or (months is None and _quarter(period, filing) == 4)


def _ends_on(asked: When, end: date, period: Period, filing: Filing, headed: When) -> bool:
    if period.end:
        return (
            period.end == end
            if asked.day
            else abs((period.end - end).days) <= DRIFT_DAYS
            or ((period.end.year, period.end.month) == (end.year, end.month))
        )
    # A column headed by a year alone ends when its filing does, so many years earlier.
    own = filing.period
    if own is None or own.end is None or headed.quarter:
        return False
    days = (own.end - end).days - 365.25 * (own.fiscal_year - period.fiscal_year)
    return abs(days) <= DRIFT_DAYS


def _months_after_filing(period: Period, filing: Filing) -> int | None:
    """How far round the year a period ends from its filing's end; None if not on a month's end."""
    own = filing.period
    if period.end is None or own is None or own.end is None:
        return 0
    months = (period.end - own.end).days / 30.44
    return round(months) % 12 if abs(months - round(months)) * 30.44 <= DRIFT_DAYS else None


def _in_step(period: Period, filing: Filing) -> bool:
    return _months_after_filing(period, filing) == 0


def _quarter(period: Period, filing: Filing) -> int | None:
    """The fiscal quarter with which a period ends, as far as its filing tells."""
    after = _months_after_filing(period, filing)
    own = filing.period
    if (
        after is None
        or after % 3
        or (period.end is None and period.months == 3 and not filing.interim)
    ):
        return None
    # The day after a year's end opens the next year: it is not that year's close.
    if period.end and own and own.end and not after:
        years = round((own.end - period.end).days / 365.25)
        if period.fiscal_year != own.fiscal_year - years:
            return None
    return ((own.months or 12 if own else 12) + after - 1) % 12 // 3 + 1
