"""The annual report of Quillmere Instruments, in the manner of a US filing."""

from .ledger import GROUP
from .typesetter import Row, Typesetter

COMPANY = "Quillmere Instruments, Inc."
EMPLOYEES = {2023: 1_840, 2024: 2_015}
REGIONS = {  # net sales outside the Americas
    2023: {"Europe": 118_362, "China": 66_479, "Rest of Asia": 35_108},
    2024: {"Europe": 131_944, "China": 77_902, "Rest of Asia": 44_517},
}
LEASES = {"2024": 6_412, "2025": 5_873, "2026": 4_296, "Thereafter": 9_158}
LEASE_INTEREST = 3_027

# Label, entry of the ledger, indent. Before an entry, `$` prints the sign, `-` negates, and `=`
# marks a total.
Line = tuple[str, str, int]

INCOME: list[Line] = [
    ("Net sales:", "", 0),
    ("Products", "$products", 1),
    ("Services", "services", 1),
    ("Total net sales", "=sales", 2),
    ("Cost of sales:", "", 0),
    ("Products", "product_costs", 1),
    ("Services", "service_costs", 1),
    ("Total cost of sales", "=costs", 2),
    ("Gross profit", "=gross", 0),
    ("Operating expenses:", "", 0),
    ("Research and development", "research", 1),
    ("Selling, general and administrative", "selling", 1),
    ("Total operating expenses", "=expenses", 2),
    ("Operating income", "=operating", 0),
    ("Interest expense", "-interest", 0),
    ("Income before income taxes", "=pretax", 0),
    ("Provision for income taxes", "tax", 0),
    ("Net income", "=$net", 0),
]
BALANCES: list[Line] = [
    ("Assets", "", 0),
    ("Current assets:", "", 0),
    ("Cash and cash equivalents", "$cash", 1),
    ("Accounts receivable, net", "receivables", 1),
    ("Inventories", "inventories", 1),
    ("Total current assets", "=current_assets", 2),
    ("Property, plant and equipment, net", "plant", 0),
    ("Total assets", "=$assets", 2),
    ("Liabilities and stockholders' equity", "", 0),
    ("Current liabilities:", "", 0),
    ("Accounts payable", "$payables", 1),
    ("Accrued liabilities", "accrued", 1),
    ("Total current liabilities", "=current_liabilities", 2),
    ("Long-term debt", "debt", 0),
    ("Total liabilities", "=liabilities", 2),
    ("Stockholders' equity:", "", 0),
    ("Common stock and additional paid-in capital", "capital", 1),
    ("Retained earnings", "retained", 1),
    ("Total stockholders' equity", "=equity", 2),
    ("Total liabilities and stockholders' equity", "=$assets", 2),
]
CASH_FLOWS: list[Line] = [
    ("Cash flows from operating activities:", "", 0),
    ("Net income", "$net", 1),
    ("Depreciation and amortization", "depreciation", 1),
    ("Changes in operating assets and liabilities:", "", 1),
    ("Accounts receivable", "receivables_flow", 2),
    ("Inventories", "inventories_flow", 2),
    ("Accounts payable", "payables_flow", 2),
    ("Accrued liabilities", "accrued_flow", 2),
    ("Net cash provided by operating activities", "=operating_flow", 3),
    ("Cash flows from investing activities:", "", 0),
    ("Purchases of property, plant and equipment", "-capex", 1),
    ("Net cash used in investing activities", "=-capex", 3),
    ("Cash flows from financing activities:", "", 0),
    ("Proceeds from long-term debt", "borrowed", 1),
    ("Repayments of long-term debt", "-repaid", 1),
    ("Dividends paid", "-dividends", 1),
    ("Net cash used in financing activities", "=financing_flow", 3),
    ("Net increase in cash and cash equivalents", "cash_flow", 0),
    ("Cash and cash equivalents, beginning of year", "opening_cash", 0),
    ("Cash and cash equivalents, end of year", "=$cash", 0),
]


def english_report(year: int) -> Typesetter:
    report = Typesetter(f"{COMPANY} | {year} Annual Report")
    _overview(report, year)

    now, before = GROUP[year], GROUP[year - 1]
    heads, ended = ["", str(year), str(year - 1)], "Year ended December 31,"
    per_share = [
        Row("Basic earnings per share", [f"${it.net / it.shares:.2f}" for it in (now, before)]),
        Row("Weighted-average shares outstanding", [f"{it.shares:,}" for it in (now, before)]),
    ]
    for title, note, over, rows in (
        (
            "Consolidated Statements of Income",
            "(In thousands, except per share amounts)",
            ended,
            _rows(INCOME, year) + per_share,
        ),
        ("Consolidated Balance Sheets", "(In thousands)", "December 31,", _rows(BALANCES, year)),
        ("Consolidated Statements of Cash Flows", "(In thousands)", ended, _rows(CASH_FLOWS, year)),
    ):
        report.new_page()
        report.heading(title)
        report.table(note, heads, rows, over)
    return report


def add_scanned_leases(report: Typesetter) -> None:
    report.new_page()
    report.heading("Operating Lease Commitments")
    report.paragraph("The company leases its warehouses and sales offices.")
    payments = sum(LEASES.values())
    rows = [
        *(Row(f"Due in {k}" if k.isdigit() else k, [_printed(v)]) for k, v in LEASES.items()),
        Row("Total lease payments", [_printed(payments)], total=True),
        Row("Less imputed interest", [_printed(-LEASE_INTEREST)]),
        Row("Present value of lease payments", [_printed(payments - LEASE_INTEREST)], total=True),
    ]
    report.table("(In thousands of dollars)", ["", "2023"], rows, "December 31,")
    report.scan_page()


def _overview(report: Typesetter, year: int) -> None:
    now, before = GROUP[year], GROUP[year - 1]
    report.title(COMPANY, "Annual Report", f"For the fiscal year ended December 31, {year}")
    report.paragraph("This is a sample. The company and all its figures are invented.")
    report.heading("Business")
    report.paragraph(
        f"{COMPANY} designs and makes flow meters and pressure sensors for water utilities, and "
        "sells calibration and monitoring services under multi-year contracts. As of December 31, "
        f"{year}, the company had {EMPLOYEES[year]:,} employees."
    )
    report.heading("Results of Operations")
    report.paragraph(
        f"Net sales rose {now.sales / before.sales - 1:.1%} to ${now.sales / 1000:.1f} million in "
        f"{year}, mainly because utilities replaced mechanical meters with ultrasonic ones. Gross "
        f"margin was {now.gross / now.sales:.1%}, against {before.gross / before.sales:.1%} in "
        f"{year - 1}, as services made up more of sales. The company paid dividends of "
        f"${now.dividends / now.shares:.2f} per share."
    )
    report.bar_chart(
        f"Figure 1. Net sales by region, {year} (in thousands of dollars)",
        {"Americas": now.sales - sum(REGIONS[year].values()), **REGIONS[year]},
    )
    report.heading("Risk Factors")
    report.paragraph(
        "The company buys its ultrasonic transducers from a single supplier, and an interruption "
        "there would delay shipments. Most customers are municipal utilities, whose orders depend "
        "on public budgets. A stronger dollar lowers the reported value of sales abroad."
    )


def _rows(lines: list[Line], year: int) -> list[Row]:
    rows = []
    for label, entry, indent in lines:
        name, sign = entry.lstrip("=$-"), -1 if "-" in entry else 1
        values = [sign * getattr(GROUP[it], name) for it in (year, year - 1) if name]
        figures = ["$" * ("$" in entry) + _printed(value) for value in values]
        rows.append(Row(label, figures, indent, total="=" in entry))
    return rows


def _printed(value: int) -> str:
    return "—" if value == 0 else f"{value:,}" if value > 0 else f"({-value:,})"
