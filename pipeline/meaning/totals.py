"""Which rows and columns of a table are totals, and of what.

A total is known by its sum holding in some column, or else by its label.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..document import Statement
from ..vocabulary import says
from .paths import Paths
from .sums import Item, find_sum, holds, shortfall

PRIMARY = ("balance_sheet", "income", "cash_flow")
REACH = 45  # most parts of one total
FEW = 25  # among so many parts, three may go against their labels
UNLABELLED = 2.5  # digits of belief needed to call a row a total when its label does not
LABELLED = 0.0
FIRST_TOTAL = 4.0  # and to call it the total of the rows after it
MOSTLY = 0.7  # share of the lanes in which a sum must hold, to be expected in the others


@dataclass(frozen=True, slots=True)
class Found:
    """A total, with its parts and their signs. One that is not `binding` may fall short."""

    total: Item
    parts: tuple[Item, ...]
    signs: tuple[int, ...]
    binding: bool = True


def label_signs(labels: Iterable[str], statement: Statement | None) -> Iterator[int]:
    """What each label says of its sign. In a Chinese income statement 减 holds until 加."""
    run, income = 1, statement == "income"
    for label in labels:
        subtracted = says(label, "subtracted")
        if income and (says(label, "added") or label.startswith("减")):
            run = -1 if label.startswith("减") else 1
        if says(label, "of_which") or (income and says(label, "detail")):
            yield 0
        else:
            yield -1 if subtracted else 1 if "填列" in label else run


def totals_down(items: list[Item], statement: Statement | None, paths: Paths) -> Iterator[Found]:
    primary = statement in PRIMARY
    items, leading = _totals_first(items, paths, primary=primary)
    yield from leading
    open_items: list[Item] = []  # not yet part of a total, nearest first
    for item in items:
        label = paths.labels.get(item.index, "")
        named = says(label, "total") or (primary and says(label, "result"))
        likely = named or not label or says(label, "net") or says(label, "closing_balance")
        near = open_items[:REACH]
        liberties = 2 if named else 1 if likely or primary else 0
        if primary and named and len(near) <= FEW:
            liberties = 3
        signs: tuple[int, ...] = ()
        if named or item.sign:
            least = LABELLED if named else UNLABELLED - likely
            found = find_sum(
                item, near, liberties=liberties, least=least, copies=named or not label
            )
            signs = found.signs if found else ()
        if named and not signs:
            signs = _expected(item, near, paths, primary=primary)
        if signs:
            binding = named or primary or (likely and _mostly_holds(item, near, signs))
            yield Found(item, tuple(near[: len(signs)]), signs, binding)
        open_items = [item, *open_items[len(signs) :]]
        if statement == "balance_sheet" and says(label, "total_assets"):
            open_items = []  # or equity would pass for assets less liabilities


def totals_across(items: list[Item], heads: dict[int, str]) -> Iterator[Found]:
    """A column of totals stands after its parts or, if its head says "total", perhaps before."""
    open_items: list[Item] = []
    for at, item in enumerate(items):
        head = heads[item.index]
        named = says(head, "total")
        worked_out = named or any(says(head, term) for term in ("net", "closing_balance", "change"))
        least = LABELLED + 1 if named else 2 * UNLABELLED
        parts = open_items
        found = find_sum(item, parts, liberties=int(worked_out), least=least, copies=False)
        if named and not found:
            parts = items[at + 1 :]
            found = find_sum(item, parts, liberties=0, least=least, copies=False)
        if found and ((usual := _mostly_holds(item, parts, found.signs)) or named):
            count = len(found.signs)
            yield Found(item, tuple(parts[:count]), found.signs, binding=named and usual)
            open_items = open_items[count:] if parts is open_items else open_items
        open_items = [item, *open_items]


def _totals_first(
    items: list[Item], paths: Paths, *, primary: bool
) -> tuple[list[Item], list[Found]]:
    """Totals that are followed by their parts, and the items left once those are taken out."""
    rest: list[Item] = []
    found = []
    for item in reversed(items):
        label = paths.labels.get(item.index, "")
        listed = bool(rest) and rest[0].sign == 0  # "of which", so perhaps only some of the parts
        following = []
        for part in rest[:REACH]:
            name = paths.labels.get(part.index, "")
            if says(name, "total") or (says(name, "result") and part.sign):
                break
            following.append(
                Item(part.index, part.values, 1 if listed and part.sign <= 0 else part.sign)
            )
        whole = says(label, "total") or "总" in label
        if following and (item.sign or not listed):
            best = find_sum(
                item,
                following,
                liberties=2 * (listed and primary),
                least=FIRST_TOTAL,
                copies=listed,
            )
            last = paths.labels.get(following[len(best.signs) - 1].index, "") if best else ""
            # "Profit; tax; net profit" is a subtraction, though the first is the sum of the others.
            if (
                best
                and best.signs[0] == 1
                and (
                    listed
                    or rest[0].index > item.index + 1
                    or (not says(last, "net") and (whole or not primary))
                )
            ):
                count = len(best.signs)
                found.append(
                    Found(
                        item,
                        tuple(following[:count]),
                        best.signs,
                        whole
                        or (
                            primary
                            and (
                                count > 2 or not says(paths.labels[following[0].index], "of_which")
                            )
                        ),
                    )
                )
                rest = rest[count:]
        rest = [item, *rest]
    return rest, found


def _expected(total: Item, near: list[Item], paths: Paths, *, primary: bool) -> tuple[int, ...]:
    """The parts that a labelled total should have had, when no sum gives it."""
    label, path = paths.labels[total.index], paths.rows[total.index]
    section = path[:-1]
    bare = not label.casefold().removeprefix("total").replace(" ", "").strip("合总小计")
    of_section = bool(section) and section[-1].casefold() in label.casefold()
    if not (primary or bare or of_section):
        return ()
    inside = 0
    while inside < len(near) and paths.rows[near[inside].index][: len(section)] == section:
        part = paths.labels[near[inside].index]
        if says(part, "activity") and says(label, "activity") and says(part, "result"):
            break  # a condensed statement gives the three flows without their parts
        if says(part, "total") and not (primary and _may_include(label, part)):
            break
        inside += 1
    if any(paths.labels[item.index] == label for item in near[:inside]) or inside < 2:
        return ()
    signs = [item.sign for item in near[:inside]]

    def miss(count: int) -> int:
        return sum(
            abs(shortfall(total, near, signs[:count], c)[0]) for c in range(len(total.values))
        )

    return tuple(signs[: min(range(2, inside + 1), key=miss)])


def _may_include(total: str, subtotal: str) -> bool:
    """Total assets may include total current assets, but total equity no total liabilities."""
    if not total[0].isascii() or says(total, "result"):
        return True
    return len(set(total.casefold().split()) & set(subtotal.casefold().split())) > 1


def _mostly_holds(total: Item, parts: Sequence[Item], signs: Sequence[int]) -> bool:
    results = [holds(total, parts, signs, at) for at, value in enumerate(total.values) if value]
    return sum(results) >= MOSTLY * len(results)
