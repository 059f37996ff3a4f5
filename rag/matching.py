"""Whether a figure in a table is the one that a question asks for.

A figure fits if its labels say everything that the question does, and its own row and column say
nothing more: "total current assets" does not fit "total assets", nor the other way round. Among
figures that fit, a cost tells the plain reported one from its namesakes.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from .companies import name_terms
from .question import Question
from .records import Fact
from .terms import folded
from .vocabulary import ITEMS, Term, mentions, phrases_in, terms, unsaid
from .when import When, is_for, read_when

# Costs. A figure outside the primary statements may be that of a part of the company.
PLACE = {
    "balance_sheet": 0,
    "income": 0,
    "comprehensive_income": 0.4,
    "cash_flow": 0.4,
    "equity": 1.0,
}
ELSEWHERE = 1.0
MINOR_WORD = 0.15  # in the row's label, unasked
SYNONYM = 0.25  # the line item goes by another name than the question's
SECTION = 0.3  # a section heading that the question does not mention
FROM_TITLE = 0.3  # some of the question is said only by the title or the heading above it
NO_TOTAL = 0.1  # "total" is asked for and not said
UNDATED = 0.4  # the table names no period, so the filing's is assumed
COMPARATIVE = 0.05  # from a later filing than that of the period

_ASIDE = re.compile(r"\([^()]*\)|(?:[,—–-]\s*(?:net of|less)\b|[,;—–]\s*(?:\$|no par|par value)).*")
# 一、 (二) 1. 其中: 加: 减: Less:
_NUMBERING = re.compile(r"^\s*(?:[一二三四五六七八九十\d]+[、.](?!\d)\s*)?(?:(?:加|减|less|add):)?")
_NOTE_MARK = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


@dataclass(frozen=True, slots=True)
class Match:
    """A figure whose labels fit; `timely` if it is also for the time asked.

    `months` is the length of its period.
    """

    fact: Fact
    cost: float
    timely: bool
    months: int | None = None


@dataclass(frozen=True, slots=True)
class _Label:
    """`aside` is in brackets, or trails as "net of allowances of $95": it need not be asked for."""

    main: tuple[Term, ...]
    aside: tuple[Term, ...]
    when: When


def match(question: Question, fact: Fact) -> Match | None:
    if not _is_of_the_kind(question, fact):
        return None
    cell = fact.cell
    columns = [_label(text, "column_time" if cell.period else "filler") for text in cell.col_path]
    # From the inside out: the row's label, its sections, the title, the heading.
    # A statement's own name says nothing of its rows: "Interest" in it need not be income.
    above = () if fact.statement else (fact.title, fact.heading)
    rows = [_label(text) for text in (*reversed(cell.row_path), *above)]
    cost = _label_cost(question, fact, rows, columns)
    if cost is None:
        return None
    asked = _asked_time(question, fact)
    if asked is None:
        return Match(fact, cost, timely=True)
    own = fact.filing.period
    headed = [label.when for label in (*columns, *rows[: len(cell.row_path)])]
    period = cell.period
    if period is None:
        years = {label.when.year for label in (*columns, *rows)} - {None}
        period = own if own and years <= {own.fiscal_year} else None
        cost += UNDATED
    if period is None:
        return Match(fact, cost, timely=False)
    part = next((when for when in headed if when.quarter), When())
    if own and own.fiscal_year != period.fiscal_year:
        cost += COMPARATIVE
    dated = any(when.day for when in headed) and period.months is None
    timely = is_for(
        asked, period, fact.filing, part, balance=dated or fact.statement == "balance_sheet"
    )
    return Match(fact, cost, timely, 3 if part.quarter else period.months)


def _asked_time(question: Question, fact: Fact) -> When | None:
    """A question that names no year is about the latest filing. None if any time will do."""
    when = question.when
    if when.year:
        return when
    peers = [
        it.period for it in question.filings if it.period and it.company == fact.filing.company
    ]
    if not peers:
        return None if when == When() else when
    latest = max(peers, key=lambda period: (period.fiscal_year, period.months or 12))
    if when == When() and latest.months not in (None, 12):
        return When(latest.fiscal_year, months=latest.months)
    return replace(when, year=latest.end.year if when.month and latest.end else latest.fiscal_year)


def _is_of_the_kind(question: Question, fact: Fact) -> bool:
    cell = fact.cell
    units = {ITEMS[term.key].unit for term in question.subject if term.kind == "item"} - {None}
    places = fact.statement, question.home
    return (
        (fact.entity == "parent") == (question.entity == "parent")
        and question.statement in (None, fact.statement)
        and (question.currency is None or cell.currency in (None, question.currency))
        and units <= {cell.unit}
        # What is held of a thing is not what was spent on it.
        and not (mentions(question.text, "spending") and "balance_sheet" in places)
        and (cell.unit not in ("percent", "per_share") or mentions(question.text, cell.unit))
    )


def _label_cost(
    question: Question, fact: Fact, rows: Sequence[_Label], columns: Sequence[_Label]
) -> float | None:
    asked = [*question.spoken, *question.subject, *name_terms(fact.filing)]
    # Under "Earnings per share", the row is often called "Net income".
    if any(term.key == "@earnings_per_share" for term in asked):
        asked.append(Term("item", "@net_income", ()))

    def unasked(label: _Label, *kinds: str) -> list[Term]:
        return [term for term in unsaid(label.main, asked) if term.kind in kinds]

    # How far out it takes to say all that is asked. The row itself has to say something.
    said = [term for label in columns for term in (*label.main, *label.aside)]
    if fact.statement == "cash_flow":
        said += terms("paid")
    for reach, label in enumerate(rows):  # noqa: B007
        said += (*label.main, *label.aside)
        if not unsaid(question.required, said):
            break
    else:
        return None
    depth = len(fact.cell.row_path)
    # A bare "Total" is named by what stands above it, unless its column names it.
    naming = next((at for at, it in enumerate(rows[: reach + 1]) if _names_something(it)), 0)
    if any(unasked(label, "word", "item") for label in (rows[naming], *columns)):
        return None
    if any(unasked(label, "item") for label in rows[:reach]):
        return None
    if _is_qualified(question, fact):
        return None

    cost = ELSEWHERE if fact.statement is None else PLACE[fact.statement]
    if fact.statement and question.home:
        cost = 0 if fact.statement == question.home else max(cost, PLACE["cash_flow"])
    cost += MINOR_WORD * sum(len(unasked(label, "minor")) for label in (rows[naming], *columns))
    sections = [it for at, it in enumerate(rows[:depth]) if at != naming]
    if fact.statement is None:
        cost += SECTION * sum(bool(unasked(label, "word", "item")) for label in sections)
    else:
        cost += SECTION * sum(bool(unasked(label, "word")) for label in sections[:reach])
    cost += FROM_TITLE * (reach >= depth)
    cost += SYNONYM * any(it.kind == "item" and it not in said for it in question.subject)
    totals = [any(it.kind == "optional" for it in side) for side in (question.subject, said)]
    return cost + NO_TOTAL * (totals == [True, False])


def _names_something(label: _Label) -> bool:
    return any(term.kind in ("word", "item") for term in label.main)


def _is_qualified(question: Question, fact: Fact) -> bool:
    """Whether an unasked word such as "pro forma" or "changes in" governs the figure."""
    cell = fact.cell
    if fact.statement and fact.statement == question.home:
        return any(mentions(text, "set_apart") for text in (*cell.row_path, *cell.col_path))
    # A statement's title may speak of changes, as that of equity does, and mean no such thing.
    around = (*cell.row_path, *cell.col_path, "" if fact.statement else fact.title)
    found = {phrase for text in around for phrase in phrases_in(text, "qualifier")}
    # "Increase (decrease)" is one qualifier, of which a question says half.
    return bool(found) and found.isdisjoint(phrases_in(question.text, "qualifier"))


@lru_cache(maxsize=50_000)
def _label(text: str, extra: str = "filler") -> _Label:
    when, rest = read_when(_NUMBERING.sub("", folded(_NOTE_MARK.sub("", text))))
    aside = " ".join(_ASIDE.findall(rest))
    return _Label(terms(_ASIDE.sub(" ", rest), extra), terms(aside, extra), when)
