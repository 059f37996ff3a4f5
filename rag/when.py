"""The time that a question asks about, and whether a figure is for that time."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from ..pipeline.document import Period
from ..pipeline.meaning.periods import closing_month, full_year, month_number
from .records import Filing
from .terms import folded

# A year of 52 or 53 weeks ends within a week of the same date.
DRIFT_DAYS = 8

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
        r"(?P<half>\bfirst[- ]half\b|\bh1\b|\b1h\b|\bhalf[- ]year\b|上半年度?|半年[度报])",
        r"前(?P<quarters>[三3])个?季度",
        rf"(?<![a-z])q(?P<quarter>[1-4])(?: ?'?(?P<year>{_YEAR}|\d\d)\b|\b)",
        rf"\b(?P<quarter>[1-4])q(?: ?'?(?P<year>{_YEAR}|\d\d))?\b",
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
            return name, full_year(number)
        case "month" if not said.isdigit():
            return name, month_number(said)
        case "weeks":
            return "months", round(number / 13) * 3
        case "quarters":
            return "months", 3 * number
        case "half":
            return "months", 6
        case "some_quarter":
            return "months", 3
    return name, number


def is_for(asked: When, period: Period, filing: Filing, headed: When, *, balance: bool) -> bool:
    """Whether a figure of `period`, under heads that say `headed`, is for the time asked.

    A bare year means the whole fiscal year, or its last day: never a quarter of it. A quarter or
    a run of months means a flow of that length, or a `balance` at its end.
    """
    if not (_ends_on(asked, period, filing) if asked.end else period.fiscal_year == asked.year):
        return False
    months = 3 if headed.quarter and not balance else period.months
    quarter = headed.quarter or _quarter(period, filing)
    if asked.to_date:
        return filing.period is not None and months == filing.period.months
    if asked.months in (None, 12):
        if asked.end and not asked.months and filing.interim:
            return True
        return months == 12 or (months is None and (bool(asked.end) or quarter == 4))
    if months != asked.months and not (balance and months is None):
        return False
    # "Six months" with no date are the year's first six, and "a quarter" is the filing's own.
    first = (asked.months or 0) // 3
    return quarter == asked.quarter if asked.quarter else bool(asked.end) or first in (1, quarter)


def _ends_on(asked: When, period: Period, filing: Filing) -> bool:
    end, own = asked.end, filing.period
    if end and period.end:
        # A year that ends on July 1 is "June's", and to some "July's".
        months = closing_month(period.end), (period.end.year, period.end.month)
        return period.end == end if asked.day else (end.year, end.month) in months
    if end is None or own is None or own.end is None:
        return False
    # A column headed by a year alone ends when its filing does, so many years earlier.
    days = (own.end - end).days - 365.25 * (own.fiscal_year - period.fiscal_year)
    return abs(days) <= DRIFT_DAYS


def _quarter(period: Period, filing: Filing) -> int | None:
    """The fiscal quarter with which a period ends, as far as its filing tells."""
    own = filing.period
    through = (own and own.months) or 12
    if period.end is None or own is None or own.end is None:
        return None if period.months == 3 and not filing.interim else through // 3
    after = (period.end - own.end).days / 30.44
    into_year = through + round(after) - 12 * (period.fiscal_year - own.fiscal_year)
    on_time = abs(after - round(after)) * 30.44 <= DRIFT_DAYS
    return into_year // 3 if on_time and into_year in (3, 6, 9, 12) else None
