"""Finding the one printed figure that a question asks for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal

from ..vision import Model
from .choosing import row_odds
from .companies import identity
from .matching import Match, match
from .question import Question
from .records import Fact
from .results import Answer
from .store import Store
from .vocabulary import ITEMS, mentions, spellings_of
from .wording import declined, figure_text, row_label, timeless

MAX_ROWS = 1500
# A row that costs this much more than the best is another line, unless their figures agree.
SAME_LINE = 0.35
# The model is asked about rows within this cost of the best, and can make up this much of it.
MODEL_SWAY = 0.3
# What the winner must lead by, over any row with another figure.
LEAD = 0.14
MAX_CHOICES = 6
# What a figure gains from each further table that prints it too.
ECHO = 0.05


def matches(store: Store, question: Question) -> list[Match]:
    """The figures whose labels fit the question, for any time, the cheapest first."""
    wanted = [spellings_of(term) for term in question.required]
    rows = store.matching(question.filings, wanted, MAX_ROWS, every=True, rows=True)
    found = (match(question, fact) for fact in store.facts(question.filings, rows))
    return sorted(filter(None, found), key=lambda it: it.cost)


def look_up(store: Store, question: Question, model: Callable[[], Model]) -> Answer | None:
    """The figure, or why it cannot be given. None if no table has such a row at all."""
    found = matches(store, question)
    if not found:
        return None
    # A table of quarters is not outranked by a statement that has only whole years.
    length = question.when.months
    alike = [it for it in found if it.timely or length in (None, 12, it.months)]
    timely = _same_line(alike)
    if not timely:
        return declined(question, "time", [it.fact.citation for it in found[:1]])
    if len(companies := {identity(it.fact.filing): it.fact for it in timely}) > 1:
        return declined(question, "company", [fact.citation for fact in companies.values()])
    ranked = _ranked(question, timely, model)
    (best_cost, best), *others = ranked
    if rivals := [fact for cost, fact in others if cost - best_cost < LEAD]:
        facts = [best, *rivals]
        labels = [row_label(fact) for fact in facts]
        return declined(question, "ambiguous", [fact.citation for fact in facts], labels)
    if best.cell.unsure:
        return declined(question, "unsure", [best.citation])
    value = _signed(question, best)
    return Answer(
        "answered",
        figure_text(question, best, value),
        value,
        best.cell.unit,
        best.cell.currency,
        citations=(best.citation,),
    )


def _same_line(found: Sequence[Match]) -> list[Match]:
    """The timely figures of the best row, and of rows that are the same line.

    Where the balance sheet lacks the year, a five-year summary that agrees with it may stand in.
    A segment's row of the same name may not.
    """
    cheapest: dict[str, float] = {}
    for it in found:
        cheapest.setdefault(identity(it.fact.filing), it.cost)

    def is_near(it: Match) -> bool:
        return it.cost <= cheapest[identity(it.fact.filing)] + SAME_LINE

    printed = {abs(it.fact.cell.value or 0) for it in found if is_near(it)} - {0}
    agreeing = {_line(it) for it in found if abs(it.fact.cell.value or 0) in printed}
    return [it for it in found if it.timely and (is_near(it) or _line(it) in agreeing)]


def _line(it: Match) -> tuple[int, tuple[str, ...]]:
    """A row, under heads that differ in their time alone."""
    return it.fact.row, tuple(timeless(it.fact.cell.col_path))


def _ranked(
    question: Question, timely: Sequence[Match], model: Callable[[], Model]
) -> list[tuple[float, Fact]]:
    """One fact for each different figure, with its cost after the model has had its say."""
    groups: dict[Decimal, list[Match]] = defaultdict(list)
    for it in timely:
        value = abs(it.fact.cell.value or Decimal(0))
        groups[next((seen for seen in groups if _rounds_to(seen, it.fact)), value)].append(it)
    ranked = [
        (group[0].cost - ECHO * min(len({it.fact.row for it in group}) - 1, 3), group[0].fact)
        for group in groups.values()
    ]
    ranked.sort(key=lambda it: it[0])
    ranked = _without_comparatives(ranked)[:MAX_CHOICES]
    labels = list(dict.fromkeys(row_label(fact) for _, fact in ranked))
    if len(labels) > 1 and ranked[1][0] - ranked[0][0] < MODEL_SWAY + LEAD:
        odds = dict(zip(labels, row_odds(model(), question.text, labels), strict=True))
        ranked = [(cost - MODEL_SWAY * odds[row_label(fact)], fact) for cost, fact in ranked]
    return sorted(ranked, key=lambda it: it[0])


def _without_comparatives(ranked: Sequence[tuple[float, Fact]]) -> list[tuple[float, Fact]]:
    """A later filing may restate a figure. That of the period's own filing is the reported one."""
    first = ranked[0][1].filing
    return [it for it in ranked if it[1].filing == first or it[1].filing.period == first.period]


def _rounds_to(value: Decimal, fact: Fact) -> bool:
    """Whether a cell prints this value, as far as its digits go."""
    printed = abs(fact.cell.value or Decimal(0))
    digits = len(fact.cell.text.partition(".")[2].rstrip("%) "))
    return abs(printed - value) <= Decimal(fact.cell.scale).scaleb(-digits) / 2


def _signed(question: Question, fact: Fact) -> Decimal:
    """An amount spent or paid is positive; losses and net flows keep their sign."""
    value = fact.cell.value or Decimal(0)
    label = fact.cell.row_path[-1] if fact.cell.row_path else ""
    two_way = "(" in label and mentions(label, "two_way")
    spent = any(term.kind == "item" and ITEMS[term.key].spent for term in question.subject)
    paid = fact.statement in ("cash_flow", "equity") and mentions(label, "outflow")
    paid = paid and not mentions(label, "inflow")
    return abs(value) if (spent or paid or question.spending) and not two_way else value
