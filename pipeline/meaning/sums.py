"""Which of the items before a total add up to it. This module knows numbers, not words.

An item is a vector: a row's figures, one for each column. With enough signs to choose from, any
numbers add up to anything, so a sum is believed only if its digits outweigh the choices tried.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb, log10, sqrt

ROUNDING = 0.87  # three standard deviations of one rounding error, in units of the last digit
PIVOTS = 2  # a sum is looked for in this many columns, so that one wrong figure cannot hide it
FREE_SIGNS = 9  # up to this many items may take any signs


@dataclass(frozen=True, slots=True)
class Item:
    """`values` are in units of the last printed digit; None is an empty cell.

    `sign` is what the label suggests: 1 added, -1 subtracted, 0 a memo that is not counted.
    """

    index: int
    values: tuple[int | None, ...]
    sign: int = 1


@dataclass(frozen=True, slots=True)
class Sum:
    """`signs` go with the items nearest the total, nearest first."""

    signs: tuple[int, ...]
    belief: float


def slack(parts: int) -> int:
    """By how much rounding alone can part a total from the sum of so many parts."""
    return min((parts + 1) // 2, round(ROUNDING * sqrt(parts + 1))) if parts > 1 else 0


def shortfall(
    total: Item, items: Sequence[Item], signs: Sequence[int], col: int
) -> tuple[int, int]:
    """The total less its parts in one column, and how many parts are not nil there."""
    terms = [
        sign * value
        for item, sign in zip(items, signs, strict=False)
        if sign and (value := item.values[col])
    ]
    return (total.values[col] or 0) - sum(terms), len(terms)


def holds(total: Item, items: Sequence[Item], signs: Sequence[int], col: int) -> bool:
    missing, parts = shortfall(total, items, signs, col)
    return abs(missing) <= slack(parts)


def find_sum(
    total: Item, items: Sequence[Item], *, liberties: int, least: float, copies: bool
) -> Sum | None:
    """The most believable way to make the total from the first few items, nearest first.

    `liberties` is how many items may go against their labels, `least` the belief needed, and
    `copies` whether a total of a single item counts.
    """
    columns = [col for col, value in enumerate(total.values) if value]
    columns.sort(key=lambda col: -sum(bool(item.values[col]) for item in items[:FREE_SIGNS]))
    best: Sum | None = None
    for taken in range(liberties + 1):
        for col in columns[:PIVOTS]:
            for signs, choices in _candidates(total.values[col] or 0, items, col, taken):
                belief = _evidence(total, items, signs, copies=copies) - log10(choices)
                if belief >= least and (best is None or belief > best.belief + 0.5):
                    best = Sum(signs, belief)
        if best and _exact(total, items, best.signs):
            break
    return best


def _exact(total: Item, items: Sequence[Item], signs: Sequence[int]) -> bool:
    return not any(
        shortfall(total, items, signs, c)[0] for c, v in enumerate(total.values) if v is not None
    )


def _candidates(
    target: int, items: Sequence[Item], col: int, liberties: int
) -> Iterator[tuple[tuple[int, ...], int]]:
    """Signs that make the target in one column, each with the number of choices it came from."""
    usual = [item.sign for item in items]
    values = [item.values[col] or 0 for item in items]
    # For each way of taking fewer liberties among the items so far: what it changes the sum by.
    ways: list[dict[int, tuple[tuple[int, int], ...]]] = []
    ways += ({} if taken else {0: ()} for taken in range(liberties + 1))
    rest = target
    for count, (value, sign) in enumerate(zip(values, usual, strict=True), 1):
        rest -= sign * value
        for taken in range(liberties, 0, -1) if value else ():
            for other in {1, -1, 0} - {sign}:
                step = (other - sign) * value
                for change, way in ways[taken - 1].items():
                    ways[taken].setdefault(change + step, (*way, (count - 1, other)))
        reach = slack(count)
        for change in range(rest - reach, rest + reach + 1):
            if (way := ways[liberties].get(change)) is not None:
                signs = usual[:count]
                for at, other in way:
                    signs[at] = other
                yield tuple(signs), count * comb(count, liberties) * 2**liberties
        if liberties == 1 and count > 2 and abs(value - sum(values[: count - 1]) - target) <= reach:
            yield (*[-1] * (count - 1), 1), count  # the first item less all the others
    if liberties == 2:
        yield from _any_signs(target, values[:FREE_SIGNS])


def _any_signs(target: int, values: list[int]) -> Iterator[tuple[tuple[int, ...], int]]:
    sums: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for count, value in enumerate(values, 1):
        for partial, signs in sums:
            if abs(partial + value - target) <= slack(count):
                yield (*signs, 1), count * 2**count
        sums = [
            (partial + sign * value, (*signs, sign)) for partial, signs in sums for sign in (1, -1)
        ]


def _evidence(total: Item, items: Sequence[Item], signs: Sequence[int], *, copies: bool) -> float:
    """Digits of agreement over all columns, less a digit for each column that disagrees."""
    if sum(map(abs, signs)) < (1 if copies else 2):
        return float("-inf")
    digits = 0.0
    seen = set()
    for col, value in enumerate(total.values):
        if value is None or value in seen:
            continue
        seen.add(value)
        missing, parts = shortfall(total, items, signs, col)
        if abs(missing) > slack(parts):
            digits -= 1
        elif value:
            figures = len(str(abs(value)).rstrip("0")) + 0.3 * (value % 10 == 0)
            agreed = min(figures, log10(abs(value)) + 0.3) - (
                log10(2 * slack(parts) + 1) if missing else 0
            )
            digits += agreed if parts > 1 or copies else agreed / 3
    return digits
