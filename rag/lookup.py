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
    # In a cash flow statement, "paid" goes without saying.
    wanted = [spellings_of(term) for term in question.required if term.key != "paid"]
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
    whole = _of_the_whole_company(store, question, alike)
    if alike and not whole:
        return declined(question, "part", [it.fact.citation for it in alike if it.timely])
    timely = _same_line(whole)
    if not timely:
        return declined(question, "time", [it.fact.citation for it in found[:1]])
    if len(companies := {identity(it.fact.filing): it.fact for it in timely}) > 1:
        return declined(question, "company", [fact.citation for fact in companies.values()])
    facts = _chosen(question, _ranked(timely), model)
    best = facts[0]
    if len(facts) > 1:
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


def _of_the_whole_company(store: Store, question: Question, found: list[Match]) -> list[Match]:
    """Where the balance sheet has no "total liabilities", those of a note are some part's."""
    home = question.home
    if home is None or any(it.fact.statement == home for it in found):
        return found
    holders = store.with_statement(home)
    quarterly = question.when.months not in (None, 12)
    return [
        it
        for it in found
        if it.fact.filing.id not in holders
        or (quarterly and not it.fact.filing.interim)
        # The cash flow statement opens with lines of the income statement.
        or (home, it.fact.statement) == ("income", "cash_flow")
    ]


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


def _ranked(timely: Sequence[Match]) -> list[tuple[float, Fact]]:
    """One fact for each different figure, the cheapest first."""
    groups: dict[Decimal, list[Match]] = defaultdict(list)
    for it in timely:
        value = abs(it.fact.cell.value or Decimal(0))
        groups[next((seen for seen in groups if _rounds_to(seen, it.fact)), value)].append(it)
    ranked = [
        (group[0].cost - ECHO * min(len({it.fact.row for it in group}) - 1, 3), group[0].fact)
        for group in groups.values()
    ]
    ranked.sort(key=lambda it: it[0])
    return _without_comparatives(ranked)


def _chosen(
    question: Question, ranked: Sequence[tuple[float, Fact]], model: Callable[[], Model]
) -> list[Fact]:
    """The winner once the model has had its say, or all that are still level."""
    close = [(cost, fact) for cost, fact in ranked if cost - ranked[0][0] < MODEL_SWAY]
    level = [fact for cost, fact in close if cost - ranked[0][0] < LEAD]
    labels = [" / ".join(timeless(fact.cell.row_path[-1:])) for _, fact in close]
    # The model tells namesakes in the statements apart. It has nothing to go by where one label
    # stands under two sections, or in two notes: those are parts, and the question names neither.
    namesakes = len(set(labels)) == len(labels) and all(fact.statement for _, fact in close)
    if not (namesakes and all(labels) and 1 < len(labels) <= MAX_CHOICES):
        return level
    odds = row_odds(model(), question.text, labels)
    swayed = [(cost - MODEL_SWAY * it, fact) for (cost, fact), it in zip(close, odds, strict=True)]
    least = min(cost for cost, _ in swayed)
    leaders = [fact for cost, fact in swayed if cost - least < LEAD]
    return leaders if len(leaders) == 1 else level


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
