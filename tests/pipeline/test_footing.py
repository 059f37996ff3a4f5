import random

import pytest

from crossfoot.pipeline.document import Block, Cell, Table
from crossfoot.pipeline.meaning.figures import interpret

HEAD = ["", "2024", "2023"]
INCOME = [
    ["Revenue", 9412, 8733],
    ["Cost of sales", 5120, 4907],
    ["Gross profit", 4292, 3826],
    ["Selling expenses", 1733, 1648],
    ["Other income", 212, 97],
    ["Operating income", 2771, 2275],
    ["Income taxes", 603, 514],
    ["Net income", 2168, 1761],
]
BALANCE = [
    ["Cash", 1207, 933],
    ["Inventories", 2841, 2719],
    ["Total current assets", 4048, 3652],
    ["Plant", 7316, 7045],
    ["Total assets", 11364, 10697],
    ["Payables", 1893, 1774],
    ["Debt", 4127, 4306],
    ["Total liabilities", 6020, 6080],
    ["Share capital", 1513, 1509],
    ["Retained earnings", 3831, 3108],
    ["Total equity", 5344, 4617],
    ["Total liabilities and equity", 11364, 10697],
]
CHINESE = [
    ["一、营业收入", 982345, 871234],
    ["减：营业成本", 612377, 550918],
    ["财务费用", 10233, 9127],
    ["其中：利息费用", 12055, 10310],
    ["加：其他收益", 3417, 2283],
    ["二、营业利润", 363152, 313472],
    ["减：所得税费用", 54473, 47021],
    ["三、净利润", 308679, 266451],
]
STATEMENTS = {"Statements of Income": INCOME, "Balance Sheets": BALANCE, "合并利润表": CHINESE}


def checks(rows, title="Note", head=HEAD):
    cells = [
        Cell(r, c, text if isinstance(text, str) else f"{text:,}")
        for r, row in enumerate([head, *rows])
        for c, text in enumerate(row)
        if text != ""
    ]
    blocks = [Block("heading", title), Block("table", "", table=0)]
    return interpret("report", (), blocks, [Table(tuple(cells))]).tables[0].checks


def test_subtractions_are_found_with_their_signs():
    found = {c.total[0]: c for c in checks(INCOME, "Statements of Income") if c.total[1] == 1}
    assert set(found) == {3, 6, 8}
    assert (found[6].parts, found[6].subtracted) == (((3, 1), (4, 1), (5, 1)), ((4, 1),))


@pytest.mark.parametrize("title", STATEMENTS)
def test_a_statement_foots_until_any_counted_figure_changes(title):
    rows = STATEMENTS[title]
    assert {check.holds for check in checks(rows, title)} == {True}
    for r, c in [(r, c) for r, row in enumerate(rows) for c in (1, 2) if "其中" not in row[0]]:
        changed = [list(row) for row in rows]
        changed[r][c] += 30
        failing = [check for check in checks(changed, title) if not check.holds]
        assert any((r + 1, c) in (check.total, *check.parts) for check in failing), (r, c)


def test_the_balance_sheet_must_balance():
    rows = [list(row) for row in BALANCE]
    for row in rows[-3:]:
        row[1] += 100
    (failing,) = [check for check in checks(rows, "Balance Sheets") if not check.holds]
    assert (failing.kind, failing.difference) == ("balance", -100)


@pytest.mark.parametrize(("total", "holds"), [(601, True), (602, True), (611, False)])
def test_a_total_holds_within_rounding_and_is_reported_either_way(total, holds):
    (check,) = checks([["A", 117], ["B", 231], ["C", 253], ["Total", total]], head=["", "2024"])
    assert (check.holds, check.difference) == (holds, total - 601)


def test_totals_across():
    rows = [["A", 117, 211, 328], ["B", 231, 57, 288], ["C", 25, 313, 338], ["D", 41, 19, 70]]
    found = checks(rows, head=["", "North", "South", "Total"])
    assert [(c.kind, c.holds) for c in found] == [("across", True)] * 3 + [("across", False)]


def test_averages_are_not_expected_to_add_up():
    rows = [["Patents", 1170, 8], ["Brands", 2310, 5], ["Total", 3480, 6]]
    found = checks(rows, head=["", "Cost", "Weighted average life"])
    assert [(check.total, check.holds) for check in found] == [((3, 1), True)]


def test_nested_totals_are_found_and_unrelated_rows_are_left_alone():
    chance = random.Random(3)
    for _ in range(60):
        rows, subtotals = [], []
        for group in range(chance.randint(2, 4)):
            parts = [
                ["Item", chance.randint(-999, 9999), chance.randint(1, 9999)]
                for _ in range(chance.randint(2, 6))
            ]
            subtotals.append([f"Total group {group}", *(sum(p[c] for p in parts) for c in (1, 2))])
            rows += [*parts, subtotals[-1]]
        assert checks([row for row in rows if row[0] == "Item"]) == ()
        found = checks([*rows, ["Total", *(sum(row[c] for row in subtotals) for c in (1, 2))]])
        assert [check.holds for check in found] == [True] * 2 * (len(subtotals) + 1)
