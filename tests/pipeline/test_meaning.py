from datetime import date
from decimal import Decimal

import pytest
from typeset import cell

from crossfoot.pipeline.document import Period

HEAD = ["", "2024", "2023"]


def values(table, col=1):
    return [c.value for c in table.cells if c.col == col and not c.head]


def test_signs_nils_and_footnote_marks(pdf):
    pdf.row(*HEAD)
    for text in ("(0.09)", "-70", "−70", "△70", "—"):
        pdf.row("Item", text, "1")
    pdf.put(330, "(1)", align="right", size=6, rise=3).row("Marked", "", "1")
    pdf.put(330.2, "2", size=6, rise=3).row("Noted", "345", "1")
    assert values(pdf.table()) == [Decimal("-0.09"), -70, -70, -70, 0, None, 345]


@pytest.mark.parametrize(
    ("note", "shares"),
    [
        ("(in millions, except per share; shares in thousands)", 1000),
        ("(Unaudited; dollars in millions, except share and per share data)", 1),
        ("($ and shares in millions, except per share amounts)", 10**6),
    ],
)
def test_each_row_has_its_own_scale(pdf, note, shares):
    pdf.line(note).down().rows(
        HEAD,
        ["Net income", "$ 1,200", "$ 1,100"],
        ["Diluted earnings per share", "$ 2.40", "$ 2.20"],
        ["Weighted-average shares", "500", "501"],
        ["Tax rate", "21.0%", "22.0%"],
    )
    table = pdf.table()
    assert values(table) == [1200 * 10**6, Decimal("2.40"), 500 * shares, 21]
    assert [c.unit for c in table.cells if c.col == 1][1:] == [
        "currency",
        "per_share",
        "count",
        "percent",
    ]


def test_what_a_note_excepts_is_not_scaled(pdf):
    pdf.rows(
        ["(Millions, except employees)", "2024", "2023"],
        ["Sales", "$ 1,200", "$ 1,100"],
        ["Full-time employees", "36,958", "35,100"],
    )
    assert values(pdf.table()) == [1200 * 10**6, 36958]


def test_figures_that_add_up_share_a_unit(pdf):
    pdf.line("($ in millions; shares in thousands)").down().rows(
        HEAD,
        ["Net income", "$ 1,200", "$ 1,100"],
        ["Weighted-average shares, basic", "4,272", "4,317"],
        ["Effect of awards", "52", "50"],
        ["Weighted-average shares, diluted", "4,324", "4,367"],
    )
    awards = cell(pdf.table(), "52")
    assert (awards.value, awards.unit, awards.currency) == (52_000, "count", None)


def test_a_table_without_a_note_takes_the_scale_of_its_figures_elsewhere(pdf):
    rows = [HEAD, ["Sales", "$ 1,234", "$ 1,117"], ["Costs", "$ 712", "$ 653"]]
    pdf.line("(in thousands)").rows(*rows).new_page().line(
        "The segment reported as follows."
    ).down()
    assert values(pdf.rows(*rows).read().tables[1]) == [1_234_000, 712_000]


def test_chinese_units_and_relative_periods(pdf):
    pdf.line("示例股份有限公司2024年年度报告").down().line("单位：万元", 480)
    pdf.boxed(
        ["项目", "期末余额", "期初余额"],
        ["货币资金", "1,200.50", "1,100.00"],
        ["每股净资产（元/股）", "3.20", "3.10"],
    )
    document = pdf.read()
    (table,) = document.tables
    assert values(table) == [12_005_000, Decimal("3.20")]
    assert cell(table, "1,200.50").currency == "CNY"
    assert [cell(table, text).period.end for text in ("1,200.50", "1,100.00")] == [
        date(2024, 12, 31),
        date(2023, 12, 31),
    ]
    assert (document.company, document.form) == ("示例股份有限公司", "annual report")


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        (["16.000", "1.234,56", "7"], ["16000", "1234.56", "7"]),
        (["16.000", "1,234.56", "7"], ["16", "1234.56", "7"]),
        (["1 234,5", "16 000", "7"], ["1234.5", "16000", "7"]),
        (["16.000", "250", "7"], ["16000", "250", "7"]),
    ],
)
def test_the_decimal_mark_is_the_documents(pdf, printed, meant):
    pdf.rows(HEAD, *(["Item", text, "1"] for text in printed))
    assert values(pdf.table()) == list(map(Decimal, meant))


@pytest.mark.parametrize("year", [2023, 2024])
def test_a_year_ending_in_january_has_the_name_that_the_report_gives_it(pdf, year):
    pdf.path = pdf.path.with_name("acme_2019.pdf")
    pdf.line("FORM 10-K").down().line("For the fiscal year ended January 28, 2024").down()
    pdf.line("Acme Stores, Inc.", size=14).down().line(
        "(Exact name of registrant as specified in its charter)"
    ).down()
    pdf.line(f"Sales rose in fiscal {year}, and fiscal {year} was a year of openings.").new_page()
    pdf.line("Consolidated Statements of Income", bold=True).down()
    pdf.rows(
        ["Year ended", "January 29, 2023", "January 28, 2024"],
        ["Sales", "900", "950"],
        ["Net income", "80", "90"],
    )
    document = pdf.read()
    assert document.period == Period(year, date(2024, 1, 28), 12)
    assert (document.company, document.form) == ("Acme Stores, Inc.", "10-K")
    assert cell(document.tables[0], "900").period == Period(year - 1, date(2023, 1, 29), 12)


def test_a_quarter_named_beside_the_unit_note_is_the_period(pdf):
    pdf.line("Consolidated Statement of Earnings", bold=True).down()
    pdf.put(400, "FOURTH QUARTER").line("(Unaudited; in Millions Except Per Share Figures)").down(3)
    table = pdf.rows(HEAD, ["Sales", "$ 900", "$ 950"], ["Net earnings", "80", "90"]).table()
    assert cell(table, "80").period == Period(2024, date(2024, 12, 31), 3)


def test_a_head_in_mid_table_dates_the_rows_after_it(pdf):
    pdf.boxed(
        ["Item", "2024", "2023"],
        ["Pumps", "11", "12"],
        ["Valves", "13", "14"],
        ["Item", "2022", "2021"],
        ["Pumps", "15", "16"],
    )
    table = pdf.table()
    assert [cell(table, text).period.fiscal_year for text in ("13", "15", "16")] == [
        2024,
        2022,
        2021,
    ]


def test_movements_belong_to_the_period_that_the_next_balance_closes(pdf):
    pdf.rows(
        ["", "Capital", "Earnings"],
        ["Balance at December 31, 2023", "10", "20"],
        ["Net income", "", "7"],
        ["Balance at June 30, 2024", "10", "27"],
    )
    assert cell(pdf.table(), "7").period == Period(2024, date(2024, 6, 30), 6)


def test_parent_and_consolidated_statements_are_told_apart(pdf):
    for title in ("合并资产负债表", "母公司资产负债表"):
        pdf.line(title, 260).down(0.5).line("2024年12月31日", 260).down(0.5)
        pdf.boxed(
            ["项目", "期末余额", "期初余额"],
            ["货币资金", "5.00", "4.00"],
            ["资产总计", "5.00", "4.00"],
        ).down(2)
    tables = pdf.read().tables
    assert [(t.statement, t.entity) for t in tables] == [
        ("balance_sheet", "consolidated"),
        ("balance_sheet", "parent"),
    ]


def test_repeated_and_missing_labels_take_their_section(pdf):
    pdf.row(*HEAD).row("Net sales:").row("Products", "300", "280", indent=1).row(
        "Services", "95", "85", indent=1
    )
    pdf.row("", "395", "365").row("Cost of sales:").row("Products", "190", "180", indent=1)
    table = pdf.row("Services", "20", "25", indent=1).row("Gross margin", "185", "160").table()
    assert [cell(table, text).row_path for text in ("300", "395", "190", "185")] == [
        ("Net sales", "Products"),
        ("Net sales",),
        ("Cost of sales", "Products"),
        ("Gross margin",),
    ]


def test_a_long_table_is_named_by_the_sentence_above(pdf):
    pdf.y = 30
    pdf.line("Rents by store were as follows (in thousands):").row(*HEAD)
    for number in range(60):
        pdf.row(f"Store {number}", f"$ {1000 + number}", "$ 5").down(-0.1)
    table = pdf.table()
    assert table.title.startswith("Rents by store")
    assert cell(table, "$ 1055").value == 1_055_000
