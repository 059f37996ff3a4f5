"""Whose report a document is, of which kind, and for which period. File names play no part."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from ..document import Block, Period, Table
from ..vocabulary import pattern, which
from .paths import Paths
from .periods import Calendar, Clues, closing_month, clues_in, dates_in, merged
from .totals import PRIMARY

COVER_BLOCKS = 60
NAMINGS = 3  # a company named less often, and not at the top, is only mentioned
NAMED_BY_START = 1.5  # how much oftener "fiscal <last year>" stands where that names this one
LATEST_LAGGING_MONTH = 3

_REGISTRANT = re.compile(r"(?i)\(?exact name of (the )?registrant")
_WORD = r"(?!(?:19|20)\d\d\b)(?:[A-Z0-9][\w&'’.-]*|e[A-Z]\w+|&)"
_COMPANY = re.compile(
    rf"(?<![\w’'])((?:{_WORD},? ){{1,5}}?(?i:inc\b\.?|incorporated|corp\b\.?|corporation|company"
    r"|co\.,? ltd\.?"
    r"|limited|ltd\b\.?|plc|llc|n\.v\.|s\.a\.|(?-i:AB|ASA|AG|SE|Oyj|A/S))"
    r"(?:,? (?i:inc\b\.?))?)(?!\w)"
    rf"|^((?:{_WORD} ){{0,4}}{_WORD}) (?i:and subsidiaries|reports|announces)\b"
)
_CHINESE_COMPANY = re.compile(
    r"(?:^|[：:\s])([\u4e00-\u9fff（）()]{2,24}?(?:股份有限公司|有限责任公司|有限公司))"
)
_NOT_A_NAME = re.compile(
    r"(?i)(the|our|parent|total|holding|group|and|of|a|\d+|\W)*\s*(company|corporation|limited)$"
)
_COVERED = re.compile(
    r"(?i)\b(fiscal year|year|quarterly period|quarter|period|months)\s+end(?:ed|ing):?\s*(.{6,24})"
)
_CHINESE_REPORT = re.compile(r"(20\d\d)\s*年?\s*(年度|半年度|第一季度|第三季度)报告")
_CHINESE_MONTHS = {"年度": 12, "半年度": 6, "第一季度": 3, "第三季度": 9}


@dataclass(frozen=True, slots=True)
class Identity:
    company: str | None = None
    form: str | None = None
    period: Period | None = None
    calendar: Calendar = field(default_factory=Calendar)
    currency: str | None = None


def identify(
    blocks: Sequence[Block], tables: Sequence[tuple[Table, Paths, tuple[str, ...]]]
) -> Identity:
    """Each table comes with its paths and the text that leads into it."""
    texts = [block.text for block in blocks if block.text]
    cover = texts[:COVER_BLOCKS]
    form = next(filter(None, (which(text[:200], "forms") for text in cover)), None)
    if form and not form[0].isdigit():  # an SEC cover may follow a report's front pages
        form = next(
            (f for t in cover if len(t) < 120 and (f := which(t, "forms")) and f[0].isdigit()), form
        )
    period, calendar = _period(texts, form, _statement_periods(tables))
    currency = _currency(texts, [table for table, _, _ in tables])
    return Identity(_company(blocks, [t for t, _, _ in tables]), form, period, calendar, currency)


def _company(blocks: Sequence[Block], tables: Sequence[Table]) -> str | None:
    for before, block in zip([None, *blocks], blocks[:COVER_BLOCKS], strict=False):
        if (found := _REGISTRANT.search(block.text)) and before:
            name = block.text[: found.start()].strip() or before.text
            name = re.sub(r"(?i)^.*commission file (number|no\.?):?\s*[\d-]+", "", name).strip()
            if (1 < len(name) < 80 and not name[0].islower()) or _COMPANY.match(name):
                return name
    votes: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for index, block in enumerate(blocks):
        if index >= COVER_BLOCKS and len(block.text) > 90 and votes.total() > 2 * NAMINGS:
            continue
        text = block.text[:400]
        names = _CHINESE_COMPANY.findall(text) if "公司" in text else []
        for name in names or [a or b for a, b in _COMPANY.findall(text)]:
            if not _NOT_A_NAME.fullmatch(name):
                key = re.sub(r"\W", "", name).casefold()
                spellings.setdefault(key, name)
                votes[key] += NAMINGS if index < 6 or text.startswith("编制单位") else 1
    winner = [key for key, count in votes.most_common(1) if count >= NAMINGS]
    return spellings[winner[0]] if winner else None


def _statement_periods(tables: Sequence[tuple[Table, Paths, tuple[str, ...]]]) -> list[Clues]:
    """What the columns of the primary statements say of their periods."""
    return [
        clues
        for table, paths, lead in tables
        if table.statement in PRIMARY
        for heads in paths.cols.values()
        for own in [merged(clues_in(text) for text in (*reversed(heads), paths.stub))]
        for above in [merged(clues_in(text) for text in lead[:4])]
        if (clues := merged([own, above])).year
    ]


def _period(
    texts: list[str], form: str | None, columns: list[Clues]
) -> tuple[Period | None, Calendar]:
    cover = " ".join(texts[:COVER_BLOCKS])
    if found := _CHINESE_REPORT.search(cover):
        months = _CHINESE_MONTHS[found[2]]
        return Calendar().period(Clues(int(found[1]), months, None, months)), Calendar()
    ends = [
        (period.end, clues.months)
        for clues in columns
        if (period := Calendar().period(clues)) and period.end
    ]
    end = max((end for end, _ in ends), default=None)
    if form in ("10-K", "10-Q", "20-F") or not end:
        stated = (dates_in(match[2]) for match in _COVERED.finditer(cover))
        covered = next(
            (Calendar().period(d[0]) for d in stated if d and d[0].year and d[0].day), None
        )
        end = covered.end if covered and (form or not columns) else end
    if end is None:
        latest = max(columns, key=lambda clues: (clues.year, clues.months or 0), default=None)
        named = next(
            (
                c
                for text in texts[:12]
                if which(text[:200], "forms") and (c := clues_in(text[:200])).year
            ),
            None,
        )
        clues = latest or named
        if clues and form in ("10-K", "annual report"):
            clues = clues._replace(months=12)
        return (Calendar().period(clues) if clues else None), Calendar()
    lengths = [
        months for day, months in ends if months and closing_month(day) == closing_month(end)
    ]
    months = 12 if form in ("10-K", "20-F", "annual report") else max(lengths, default=None)
    if form not in ("10-K", "10-Q", "20-F", "annual report") and (months or 0) <= 3:
        # A release for one quarter says which of the year that is.
        quarter = next(
            filter(None, (clues_in(text[:200]).quarter for text in texts[:COVER_BLOCKS])), None
        )
        quarter = max(
            (c.quarter for c in columns if c.quarter and not c.day and c.year == end.year),
            default=quarter,
        )
        months = 3 * quarter if quarter else months
    if months is None and form != "10-Q":  # a balance sheet compares with the last year's end
        earlier = max((day for day, _ in ends if day < end), default=None)
        months = min(12, round((end - earlier).days / 30.4)) if earlier else None
    calendar = _calendar(end, months or 12, texts)
    return Period(calendar.fiscal_year(end), end, months), calendar


def _calendar(end: date, months: int, texts: list[str]) -> Calendar:
    calendar = Calendar((closing_month(end)[1] - months - 1) % 12 + 1)
    if calendar.last_month > LATEST_LAGGING_MONTH:
        return calendar
    year = calendar.fiscal_year(end)
    named = Counter(re.findall(r"(?i)(?:fiscal(?: year)?|FY) ?(20\d\d)", " ".join(texts)))
    lag = named[str(year - 1)] > NAMED_BY_START * named[str(year)]
    return Calendar(calendar.last_month, int(lag))


def _currency(texts: list[str], tables: list[Table]) -> str | None:
    votes: Counter[str] = Counter()
    for table in tables:
        signs = {cell.text[0] for cell in table.cells} & set("$€£¥")
        noted = table.unit_note + " ".join(signs)
        if code := which(noted, "currencies") or (
            "$" if "$" in noted or "ollars" in noted else None
        ):
            votes[code] += 1
    if not votes:
        sample = " ".join(texts)[:20_000]
        return "USD" if "$" in sample else which(sample, "currencies")
    code = votes.most_common(1)[0][0]
    if code != "$":
        return code
    stated = Counter(
        which(match[0], "currencies")
        for text in texts
        if "ollars" in text
        for match in pattern("reporting_currency").finditer(text)
    )
    return next(
        (code for code, _ in stated.most_common() if code in ("USD", "AUD", "CAD", "HKD", "SGD")),
        "USD",
    )
