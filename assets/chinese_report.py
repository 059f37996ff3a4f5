"""The annual report of Quillmere's Chinese subsidiary, in the manner of an A-share filing."""

from collections.abc import Callable
from decimal import Decimal

from .ledger import SUBSIDIARY, Year
from .typesetter import Row, Typesetter

COMPANY = "翎泽仪器股份有限公司"

# Label, and the entry of the ledger or how to derive the figure; None for a section heading.
Line = tuple[str, str | Callable[[Year], int] | None]


def _receipts(it: Year) -> int:
    return it.sales + it.receivables_flow


BALANCES: list[Line] = [
    ("流动资产：", None),
    ("货币资金", "cash"),
    ("应收账款", "receivables"),
    ("存货", "inventories"),
    ("流动资产合计", "current_assets"),
    ("非流动资产：", None),
    ("固定资产", "plant"),
    ("非流动资产合计", "plant"),
    ("资产总计", "assets"),
    ("流动负债：", None),
    ("应付账款", "payables"),
    ("应付职工薪酬", "accrued"),
    ("流动负债合计", "current_liabilities"),
    ("非流动负债：", None),
    ("长期借款", "debt"),
    ("非流动负债合计", "debt"),
    ("负债合计", "liabilities"),
    ("所有者权益：", None),
    ("股本", "capital"),
    ("未分配利润", "retained"),
    ("所有者权益合计", "equity"),
    ("负债和所有者权益总计", "assets"),
]
INCOME: list[Line] = [
    ("一、营业收入", "sales"),
    ("减：营业成本", "costs"),
    ("销售费用", lambda it: it.selling - it.selling * 3 // 7),
    ("管理费用", lambda it: it.selling * 3 // 7),
    ("研发费用", "research"),
    ("财务费用", "interest"),
    ("二、营业利润", "pretax"),
    ("三、利润总额", "pretax"),
    ("减：所得税费用", "tax"),
    ("四、净利润", "net"),
    ("基本每股收益（元/股）", lambda it: round(100 * it.net / it.shares)),
]
CASH_FLOWS: list[Line] = [
    ("一、经营活动产生的现金流量：", None),
    ("销售商品、提供劳务收到的现金", _receipts),
    ("经营活动现金流入小计", _receipts),
    ("购买商品、接受劳务支付的现金", lambda it: _receipts(it) - it.operating_flow - it.tax),
    ("支付的各项税费", "tax"),
    ("经营活动现金流出小计", lambda it: _receipts(it) - it.operating_flow),
    ("经营活动产生的现金流量净额", "operating_flow"),
    ("二、投资活动产生的现金流量：", None),
    ("购建固定资产支付的现金", "capex"),
    ("投资活动产生的现金流量净额", lambda it: -it.capex),
    ("三、筹资活动产生的现金流量：", None),
    ("取得借款收到的现金", "borrowed"),
    ("筹资活动现金流入小计", "borrowed"),
    ("偿还债务支付的现金", "repaid"),
    ("分配股利支付的现金", "dividends"),
    ("筹资活动现金流出小计", lambda it: it.repaid + it.dividends),
    ("筹资活动产生的现金流量净额", "financing_flow"),
    ("四、现金及现金等价物净增加额", "cash_flow"),
    ("加：期初现金及现金等价物余额", "opening_cash"),
    ("五、期末现金及现金等价物余额", "cash"),
]


def chinese_report(year: int) -> Typesetter:
    now, before = SUBSIDIARY[year], SUBSIDIARY[year - 1]
    report = Typesetter(f"{COMPANY}{year}年年度报告", chinese=True)
    report.title(COMPANY, f"{year}年年度报告")
    report.paragraph("本报告为示例，公司及全部数据均属虚构。")
    report.heading("第一节 公司业务概要")
    report.paragraph(
        "公司主要从事超声波水表和压力传感器的研发、生产与销售，并为供水企业提供校准和远程监测服务。"
        f"截至{year}年12月31日，公司在职员工共612人。"
    )
    report.heading("第二节 管理层讨论与分析")
    report.paragraph(
        f"报告期内，公司实现营业收入{now.sales / 1e6:,.2f}万元，"
        f"同比增长{now.sales / before.sales - 1:.2%}，"
        "主要原因是城市供水管网改造带动了智能水表的需求。"
        f"公司向全体股东每10股派发现金红利{10 * now.dividends / now.shares:.2f}元（含税）。"
    )
    report.heading("第三节 可能面对的风险")
    report.paragraph("公司的超声波换能器依赖单一供应商；客户以市政供水企业为主，回款周期较长。")

    for title, head, lines in (
        ("合并资产负债表", "{}年12月31日", BALANCES),
        ("合并利润表", "{}年度", INCOME),
        ("合并现金流量表", "{}年度", CASH_FLOWS),
    ):
        report.new_page()
        report.heading(title)
        rows = [
            Row(label, [_printed(entry, it) for it in (now, before) if entry])
            for label, entry in lines
        ]
        report.table(
            "单位：元 币种：人民币", ["项目", head.format(year), head.format(year - 1)], rows
        )
    return report


def _printed(entry: str | Callable[[Year], int], year: Year) -> str:
    fen = getattr(year, entry) if isinstance(entry, str) else entry(year)
    return f"{Decimal(fen) / 100:,.2f}"
