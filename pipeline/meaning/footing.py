"""Footing: check a table's totals, down and across, and that a balance sheet balances.

A total that should hold and does not is reported as failing.
"""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from ..document import Cell, Check, Slot, Table
from ..vocabulary import says
from .paths import Paths
from .sums import Item, find_sum, holds, shortfall
from .totals import FEW, PRIMARY, UNLABELLED, Found, label_signs, totals_across, totals_down

ADDITIVE = ("currency", "count", None)


def foot(table: Table, paths: Paths) -> tuple[Check, ...]:
    figures = [cell for cell in table.cells if cell.value is not None]
    cells = {(c.row, c.col): c for c in figures if c.unit in ADDITIVE}
    cells = cells or {(c.row, c.col): c for c in figures if c.unit == "percent"}
    if len(cells) < 3 or paths.folds:
        return ()
    rows, cols = (sorted({slot[axis] for slot in cells}) for axis in (0, 1))
    printed = {slot: (cell.value or Decimal(0)) / cell.scale for slot, cell in cells.items()}
    step = Decimal(1).scaleb(
        min(0, *(int(n.normalize().as_tuple().exponent) for n in printed.values()))
    )
    units = {slot: int(number / step) for slot, number in printed.items()}
    checks: list[Check] = []
    # In a primary statement every column has the same sums, so none may find a way of its own.
    loose = table.statement not in PRIMARY

    signs = dict(
        zip(paths.labels, label_signs(paths.labels.values(), table.statement), strict=True)
    )
    items = [Item(row, tuple(units.get((row, col)) for col in cols), signs[row]) for row in rows]
    for found in totals_down(items, table.statement, paths):
        checks += _checks(found, "down", cols, cells, step, items if loose else [])

    groups: dict[str | None, list[int]] = defaultdict(list)
    for col in cols:
        groups[next(cells[row, col].unit for row in rows if (row, col) in cells)].append(col)
    for group in (group for group in groups.values() if len(group) > 2):
        heads = {col: (paths.cols.get(col) or ("",))[-1] for col in group}
        signs = dict(zip(group, label_signs(heads.values(), None), strict=True))
        items = [
            Item(col, tuple(units.get((row, col)) for row in rows), signs[col]) for col in group
        ]
        for found in totals_across(items, heads):
            checks += _checks(found, "across", rows, cells, step, items if loose else [])

    if table.statement == "balance_sheet":
        checks += _balances(cells, cols, paths)
    return tuple(checks)


def _checks(
    found: Found,
    kind: Literal["down", "across"],
    lanes: list[int],
    cells: dict[Slot, Cell],
    step: Decimal,
    items: list[Item],
) -> Iterator[Check]:
    """One check for each lane: each column of a total down, or each row of one across."""
    for at, lane in enumerate(lanes):
        total = cells.get(
            (found.total.index, lane) if kind == "down" else (lane, found.total.index)
        )
        if total is None:
            continue
        parts, signs = found.parts, found.signs
        if not holds(found.total, parts, signs, at):
            parts, signs = _own_sum(found.total, items, at) or (parts, signs)
        terms = sorted(
            ((part.index, lane) if kind == "down" else (lane, part.index), sign)
            for part, sign in zip(parts, signs, strict=False)
            if sign and part.values[at] is not None
        )
        good = holds(found.total, parts, signs, at)
        if terms and (
            good or (found.binding and _must_add_up(total, [cells[s] for s, _ in terms], kind))
        ):
            yield Check(
                (total.row, total.col),
                tuple(slot for slot, _ in terms),
                good,
                kind,
                tuple(slot for slot, sign in terms if sign < 0),
                shortfall(found.total, parts, signs, at)[0] * step * total.scale,
            )


def _own_sum(
    total: Item, items: list[Item], at: int
) -> tuple[tuple[Item, ...], tuple[int, ...]] | None:
    """A lane may reach its total by another way than the rest, as in a statement of equity."""
    before = tuple(item for item in reversed(items) if item.index < total.index and item.values[at])
    lane = [Item(item.index, (item.values[at],), item.sign) for item in before[:FEW]]
    alone = Item(total.index, (total.values[at],))
    found = find_sum(alone, lane, liberties=1, least=UNLABELLED, copies=False)
    return (before, found.signs) if found else None


def _must_add_up(total: Cell, parts: list[Cell], kind: Literal["down", "across"]) -> bool:
    lane = total.col_path if kind == "down" else total.row_path[-1:]
    if any(says(text, "unsummable") and not says(text, "closing_balance") for text in lane):
        return False
    if total.unit == "percent" and total.value != 100:
        return False
    return all(part.unit == total.unit for part in parts)


def _balances(cells: dict[Slot, Cell], cols: list[int], paths: Paths) -> Iterator[Check]:
    """Assets equal liabilities and equity."""
    assets, claims = (
        next((row for row, label in paths.labels.items() if says(label, term)), None)
        for term in ("total_assets", "total_claims")
    )
    if assets is None or claims is None:
        return
    for col in cols:
        left, right = cells.get((assets, col)), cells.get((claims, col))
        if left and right and left.value is not None and right.value is not None:
            difference = left.value - right.value
            yield Check(
                (left.row, col), ((right.row, col),), not difference, "balance", (), difference
            )
