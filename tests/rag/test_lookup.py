from datetime import date
from decimal import Decimal

import pytest

from crossfoot.pipeline.document import Period
from crossfoot.rag.choosing import row_odds
from crossfoot.vision import load_model

pytestmark = pytest.mark.usefixtures("model")
M = 10**6


@pytest.fixture(scope="module")
def library(build, shelve):
    ends = [build.year_end(2022), build.year_end(2021)]
    years = [build.year(year) for year in (2022, 2021, 2020)]
    balance = {
        "Current assets > Cash and cash equivalents": (50, 40),
        "Current assets > Accounts receivable — net of allowances of $9 and $8": (71, 61),
        "Current assets > Inventories": (80, 70),
        "Current assets > Total current assets": (201, 171),
        "Notes receivable": (8, 7),
        "Total assets": (900, 800),
        "Current liabilities > Term debt": (15, 14),
        "Non-current liabilities > Term debt": (150, 140),
        "Total liabilities and equity": (900, 800),
    }
    income = {
        "Net sales > Products": (700, 600, 500),
        "Net sales > Total net sales": (1000, 910, 820),
        "Cost of sales > Products": (410, 360, 310),
        "Expenses > Other": (9, 8, 7),
        "Income taxes": (30, 29, 28),
        "Interest expense": (-12, -11, -10),
        "Net income (loss)": (95, -33, 75),
        "Net income attributable to noncontrolling interest": (5, 4, 3),
        "Earnings per share > Basic": ("$1.52", "$0.53", "$1.20"),
        "Earnings per share > Diluted": ("$1.50", "$0.51", "$1.18"),
    }
    cash = {
        "Changes in assets and liabilities > Inventories": (-10, -7, -6),
        "Purchases of property, plant and equipment": (-45, -44, -43),
        "Net cash provided by (used in) financing activities": (-21, 22, 23),
    }
    regions = [(("Europe", "2022"), years[0][1]), (("Asia", "2022"), years[0][1])]
    harbor = build.report(
        "Harbor Lantern Company, Inc.",
        2022,
        "Our stock trades on the New York Stock Exchange under the symbol “HLTN”.",
        build.table("Balance Sheets", ends, balance, statement="balance_sheet"),
        build.table("Statements of Income", years, income, statement="income"),
        build.table("Statements of Cash Flows", years, cash, statement="cash_flow"),
        build.table("Selected data", years, {"Total assets": (900, 800, 750)}),
        build.table("Lamps", [*years, build.year(2019)], {"Total assets": (301, 302, 303, 304)}),
        build.table("Regions", regions, {"Net sales": (300, 200), "Backlog": (31, 32)}),
        build.table("Pro forma results", [build.year(2019)], {"Net sales": (777,)}),
        build.table("Fair values", ends, {"Total liabilities": (24, 23)}),
        build.table("Taxes", years[:1], {"Effective tax rate": ("21.5%",)}),
        build.table("Leases", years[:1], {"Lease payments": (19,)}, unsure=True),
    )
    q3, q3_before = date(2023, 7, 1), date(2022, 6, 25)
    spans = [
        (("Three Months Ended", "July 1, 2023"), Period(2023, q3, 3)),
        (("Three Months Ended", "June 25, 2022"), Period(2022, q3_before, 3)),
        (("Nine Months Ended", "July 1, 2023"), Period(2023, q3, 9)),
    ]
    days = [
        (("July 1, 2023",), Period(2023, q3)),
        (("September 24, 2022",), Period(2022, date(2022, 9, 24))),
    ]
    orchard = build.report(
        "Orchard Devices Corp",
        Period(2023, q3, 9),
        build.table("Operations", spans, {"Net sales": (81, 82, 293)}, statement="income"),
        build.table("Balance", days, {"Total assets": (335, 352)}, statement="balance_sheet"),
        form="10-Q",
    )
    money = {"scale": 1, "currency": "CNY"}
    flows = [(("本期发生额",), years[0][1]), (("上期发生额",), years[1][1])]
    group = {
        "一、营业总收入": (5100, 4100),
        "其中：营业收入": (5000, 4000),
        "加：营业外收入": (7, 6),
        "五、净利润（净亏损以“－”号填列）": (-600, 500),
        "1.归属于母公司股东的净利润": (-550, 450),
    }
    held = {"流动资产合计": (11, 12), "非流动资产合计": (13, 14), "资产总计": (24, 26)}
    stocks = [(("期末余额",), ends[0][1]), (("期初余额",), ends[1][1])]
    quarters = [(("第一季度",), None), (("第四季度",), None)]
    chinese = build.report(
        "贵州青岚电器股份有限公司",
        2022,
        "股票简称：青岚股份",
        build.table("合并利润表", flows, group, statement="income", **money),
        build.table(
            "母公司利润表", flows, {"一、营业收入": (3000, 2000)},
            statement="income", entity="parent", **money,
        ),
        build.table("合并资产负债表", stocks, held, statement="balance_sheet", **money),
        build.table("分季度主要财务指标", quarters, {"营业收入": (1100, 1400)}, **money),
    )  # fmt: skip
    return shelve(harbor, orchard, chinese)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What were Harbor Lantern's total assets at the end of 2022?", 900 * M),
        ("harbor lantern total current assets FY21", 171 * M),
        ("HLTN total assets as of 2021-12-31", 800 * M),
        ("Harbor total assets", 900 * M),
        ("Harbor total assets in 2020", 750 * M),
        ("How much cash did Harbor have on December 31, 2022?", 50 * M),
        ("Harbor net accounts receivable 2022", 71 * M),
        ("Harbor receivables 2022", 71 * M),
        ("Harbor non-current term debt 2022", 150 * M),
        ("Harbor inventory 2022", 80 * M),
        ("Harbor revenue for fiscal 2020. Answer in USD millions.", 820 * M),
        ("Harbor products revenue 2022", 700 * M),
        ("Harbor cost of sales for products in 2022", 410 * M),
        ("Harbor sales in Europe, 2022", 300 * M),
        ("Harbor net income 2021", -33 * M),
        ("Harbor net loss 2021", -33 * M),
        ("What were Harbor's total assets? Please answer for 2021.", 800 * M),
        ("Harbor diluted EPS 2022", Decimal("1.50")),
        ("Harbor capex 2022", 45 * M),
        ("Harbor interest expense 2022", 12 * M),
        ("Harbor financing cash flow 2022", -21 * M),
        ("Harbor effective tax rate 2022", Decimal("21.5")),
        ("Harbor 2022年的总资产是多少？", 900 * M),
        ("Orchard net sales in Q3 2023", 81 * M),
        ("Orchard net sales, third quarter of fiscal 2022", 82 * M),
        ("Orchard sales for the nine months ended July 1, 2023", 293 * M),
        ("Orchard YTD sales through July 1 2023", 293 * M),
        ("Orchard revenue, June 2023 quarter", 81 * M),
        ("Orchard total assets at July 1, 2023", 335 * M),
        ("Orchard total assets at the end of fiscal 2022", 352 * M),
        ("青岚电器2022年营业收入是多少？", 5000),
        ("青岚股份21年营业总收入", 4100),
        ("贵州青岚电器 2022年 母公司利润表 营业收入", 3000),
        ("青岚电器2022年净利润", -600),
        ("青岚电器2022年归母净利润", -550),
        ("青岚电器2021年末流动资产合计", 12),
        ("青岚电器2022年末非流动资产", 13),
        ("青岚电器2022年第四季度营收", 1400),
        ("What were 青岚电器's total assets in 2022?", 24),
    ],
)
def test_the_figure_asked_for_is_given(library, question, value):
    answer = library.ask(question)
    assert (answer.status, answer.value) == ("answered", value), answer.text


@pytest.mark.parametrize(
    "question",
    [
        "Harbor total assets in 2023",
        "Harbor total assets in 2019",  # only a segment has that year
        "Harbor total assets at June 30, 2022",
        "Harbor total assets at the beginning of 2022",
        "Harbor inventories 2020",  # only their change is printed
        "Harbor net sales 2019",  # only pro forma
        "Harbor net sales in Q4 2022",
        "Harbor net sales in the second half of 2022",
        "Harbor net sales in Africa, 2022",
        "Harbor net sales 2022 in euros",
        "Harbor net sales in 2021 and 2022",
        "Harbor total liabilities 2022",  # only those held at fair value
        "Harbor net assets 2022",
        "Harbor other income 2022",
        "Harbor cash paid for interest expense in 2022",
        "How much did Harbor spend on inventory in 2022?",
        "How much did Harbor pay in income taxes in 2022?",
        "Harbor adjusted net income 2022",
        "Harbor backlog 2022",  # printed by region only
        "Harbor revenue growth in 2022",
        "Harbor net income as a percentage of sales, 2022",
        "Harbor net income / total assets 2022",
        "Harbor average total assets 2022",
        "Did Harbor have net income in 2022?",
        "Harbor and Orchard total assets 2022",
        "Total assets in 2022",
        "Mastercard total assets 2022",
        "Orchard net sales in fiscal 2023",
        "Orchard net sales in Q2 2023",
        "Orchard total assets at the end of fiscal 2023",
        "Orchard inventories 2022",
        "青岚电器2023年营业收入",
        "青岚电器2022年上半年营业收入",
        "青岚电器2022年第二季度营业收入",
        "青岚电器2022年母公司净利润",
        "青岚电器2022年营业收入增长率",
        "格力电器2022年营业收入",
    ],
)
def test_a_neighbouring_figure_is_never_given(library, question):
    answer = library.ask(question)
    assert (answer.status, answer.value, answer.citations) == ("not_found", None, ()), answer.text


def test_an_answer_leads_with_the_amount_and_cites_its_cell(library):
    answer = library.ask("Harbor total assets 2021")
    assert answer.text.startswith("$800 million: Total assets, at December 31, 2021 (Harbor")
    assert (answer.unit, answer.currency) == ("currency", "USD")
    assert [(it.page, it.bbox, it.quote) for it in answer.citations] == [
        (1, (200, 50, 250, 59), "800")
    ]


def test_a_chinese_question_gets_a_chinese_answer(library):
    assert library.ask("青岚电器2022年营业收入").text.startswith("5,000元：")
    assert library.ask("青岚电器2030年营业收入").text.startswith("未找到")


def test_an_unsure_figure_is_pointed_to_but_not_given(library):
    answer = library.ask("Harbor lease payments 2022")
    assert (answer.status, answer.value) == ("not_found", None)
    assert "could not be read" in answer.text
    assert answer.nearest[0].quote == "19"


def test_the_model_decides_between_rows_that_fit_equally(library, model):
    undecided = library.ask("Harbor earnings per share 2022")
    assert undecided.status == "not_found"
    assert "Basic" in undecided.text and "Diluted" in undecided.text
    model.likes = "Diluted"
    chosen = library.ask("Harbor earnings per share 2022")
    assert chosen.value == Decimal("1.50")
    assert "Diluted" in chosen.text


def test_the_model_does_not_pick_a_part_for_the_whole(library, model):
    model.likes = "Non-current"
    assert library.ask("Harbor term debt 2022").status == "not_found"


def test_the_real_model_scores_labels_the_same_in_either_order():
    question, labels = "What was the revenue in 2020?", ["Goodwill", "Total revenues"]
    odds = row_odds(load_model(), question, labels)
    assert odds[1] > 0.5
    assert row_odds(load_model(), question, labels[::-1]) == pytest.approx(odds[::-1], abs=0.05)


def test_a_model_without_scores_chooses_by_its_reply(library, model):
    model.gives_logits, model.reply = False, "The diluted figure."
    assert library.ask("Harbor earnings per share 2022").value == Decimal("1.50")


def test_the_model_cannot_overrule_the_primary_statement(library, model):
    model.likes = "Lamps"
    assert library.ask("Harbor total assets 2022").value == 900 * M


def test_the_filing_for_the_period_beats_a_later_restatement(build, shelve):
    def report(year, figures):
        columns = [build.year(year), build.year(year - 1)]
        income = build.table("Income", columns, {"Net sales": figures}, statement="income")
        return build.report("Harbor Lantern Co", year, income)

    library = shelve(report(2022, (30, 21)), report(2021, (20, 10)))
    asked = [f"net sales {year}" for year in (2020, 2021, "")]
    assert [library.ask(it).value for it in asked] == [10 * M, 20 * M, 30 * M]
