"""The period of each figure of a table, from its column, its row, or the text above."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import pairwise

from ..document import Period, Slot
from ..numerals import is_year
from ..vocabulary import says
from .captions import Captioned, unit_note
from .paths import Paths
from .periods import Calendar, Clues, clues_in, dates_in, merged

TITLE_LENGTH = 60  # characters; any date in so short a text is the table's

_DATING = re.compile(r"(?i)\b(as of|at|ended|for|during|table|follow\w*)\b|年")
# A label that is a period, or a balance at one, and does not merely mention one.
_PERIOD_LABEL = re.compile(
    r"(?i)((beginning |ending |opening |closing )?balances?|outstanding"
    r"|(non-?|un)vested|exercisable|as (of|at)|at)\b[^()]*$"
    r"|(for the )?(fiscal|years?|fy|q[1-4]|(\w+[- ])?(months?|weeks|quarters?))\b[^()]*$"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4}$"
    r"|\d\d? [a-z]{3,9} \d{4}$|(19|20)\d\d(\s*年.{0,12})?$"
)


def date_figures(
    captioned: Captioned,
    paths: Paths,
    slots: Iterable[Slot],
    fiscal: Calendar,
    report: Period | None,
) -> dict[Slot, Period | None]:
    """`report` is the period that the document covers."""
    table = captioned.table
    stub = clues_in(paths.stub)
    lead = _lead_clues(captioned.lead)
    rows = _row_clues(paths)
    timed = any(clues_in(head).months for heads in paths.cols.values() for head in heads)
    if table.statement and lead.year and not any(map(dates_in, sum(paths.cols.values(), ()))):
        months = lead.months or (report.months if report else None)
        report = fiscal.period(lead._replace(months=months))
    known: dict[tuple[Clues, tuple[str, ...], bool], Period | None] = {}
    periods = {}
    for row, col in slots:
        heads = paths.heads(row, col)
        key = (
            rows.get(row, Clues()),
            heads,
            says(paths.labels[row], "instant") and row in rows and bool(rows[row].year),
        )
        if key not in known:
            instant = (
                key[2]
                or table.statement == "balance_sheet"
                or any(says(head, "instant") and not clues_in(head).months for head in heads)
            )
            period = _period(heads, key[0], stub, lead, fiscal, report, captioned.lead)
            if period and instant:
                period = replace(period, months=None)
            elif period and table.statement and table.statement != "equity" and not period.months:
                # Beside columns that state their length, a bare year is a whole one.
                whole_year = timed and heads and is_year(heads[-1]) and len(heads) == 1
                period = replace(
                    period, months=12 if whole_year else report.months if report else None
                )
            known[key] = _with_end(period, report)
        periods[row, col] = known[key]
    return periods


def _period(
    heads: tuple[str, ...],
    row: Clues,
    stub: Clues,
    lead: Clues,
    fiscal: Calendar,
    report: Period | None,
    above: tuple[str, ...],
) -> Period | None:
    if len({found.year for head in heads for found in dates_in(head) if found.year}) > 1 and not (
        heads and clues_in(heads[-1]).year
    ):
        return None  # a comparison of two periods
    column = merged(clues_in(head) for head in reversed(heads))
    if not column.year and not row.year:
        for text in (*reversed(heads), *(text for text in above[:2] if len(text) < 8)):
            if not text.isascii() and (relative := _relative(text, report)):
                return None if says(" ".join(heads), "change") and len(heads) == 1 else relative
        if any(says(head, "change") for head in heads[-1:]):
            return None
    own = merged([column, row, stub])
    # The text above dates the whole table only where the table does not date its own parts.
    if own.year and lead.year:
        lead = Clues(months=lead.months)
    if own.day and not own.months and lead.months and not lead.day:
        return fiscal.period(own._replace(months=lead.months))
    return fiscal.period(merged([own, lead]))


def _relative(text: str, report: Period | None) -> Period | None:
    """Chinese heads name a period by its place: this one or the last, its start or its end."""
    if report is None:
        return None
    year, end = report.fiscal_year, report.end
    last, closing = says(text, "last_period"), says(text, "period_end") and "至" not in text
    if says(text, "period_start") or (last and closing):
        return Period(year - 1, date(year - 1, 12, 31))
    if closing:
        return Period(year, end)
    if last:
        return Period(year - 1, end and _year_before(end), report.months)
    return report if says(text, "this_period") else None


def _year_before(end: date) -> date:
    return end.replace(year=end.year - 1, day=min(end.day, 28) if end.month == 2 else end.day)


def _with_end(period: Period | None, report: Period | None) -> Period | None:
    """A bare year in a report on a calendar year ends on 31 December."""
    if not period or period.end or not report or not report.end or report.months != 12:
        return period
    whole = period.months == 12 and period.fiscal_year <= report.fiscal_year
    if whole and (report.end.month, report.end.day) == (12, 31):
        return replace(period, end=date(period.fiscal_year, 12, 31))
    return period


def _lead_clues(lead: tuple[str, ...]) -> Clues:
    """From the nearest text that gives the table a period, and does not merely mention one."""
    for text in lead:
        if text.endswith((".", "。")):
            speaks_of_table = bool(re.search(r"(?i)table|follow", text))
        else:
            speaks_of_table = len(text) - len(unit_note(text)) < TITLE_LENGTH or bool(
                _DATING.search(text)
            )
        if speaks_of_table and any(clues := clues_in(text)):
            return clues
    return Clues()


def _row_clues(paths: Paths) -> dict[int, Clues]:
    """In a roll-forward, the movements belong to the period that the next balance closes."""
    rows = {
        row: merged(clues_in(text) for text in reversed(path) if _PERIOD_LABEL.match(text))
        for row, path in paths.rows.items()
    }
    balances = [
        row
        for row, label in paths.labels.items()
        if rows[row].year and rows[row].day and _PERIOD_LABEL.match(label)
    ]
    for opening, closing in pairwise(balances):
        start, end = rows[opening], rows[closing]
        assert start.year and start.month and start.day and end.year and end.month and end.day
        months = round(
            12 * (end.year - start.year) + end.month - start.month + (end.day - start.day) / 30
        )
        for row in range(opening + 1, closing):
            if row in rows and not rows[row].year and 0 < months <= 12:
                rows[row] = end._replace(months=months)
    return rows
