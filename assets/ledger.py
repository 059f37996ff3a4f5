"""The books of the invented company and its Chinese subsidiary.

Only the independent figures are written down. Totals, cash and retained earnings are derived, so
every statement foots and the three agree with each other.
"""

from types import SimpleNamespace as Year

Books = dict[int, Year]

# Thousands of dollars. The first year gives only the opening balances.
_GROUP = {
    "year": (2021, 2022, 2023, 2024),
    "products": (0, 318_442, 356_917, 402_385),
    "services": (0, 71_206, 84_733, 103_148),
    "product_costs": (0, 181_530, 199_874, 219_702),
    "service_costs": (0, 33_467, 38_129, 44_351),
    "research": (0, 42_861, 48_582, 57_634),
    "selling": (0, 79_325, 86_119, 96_047),
    "interest": (0, 4_912, 5_368, 4_776),
    "tax": (0, 10_462, 13_987, 17_435),
    "depreciation": (0, 17_254, 19_081, 21_639),
    "capex": (0, 26_718, 31_245, 38_902),
    "borrowed": (0, 15_000, 20_000, 0),
    "repaid": (0, 8_500, 12_250, 18_750),
    "dividends": (0, 9_648, 11_623, 13_641),
    "receivables": (52_310, 58_964, 66_271, 74_819),
    "inventories": (61_875, 69_402, 73_158, 70_926),
    "payables": (31_246, 34_718, 39_055, 43_687),
    "accrued": (22_593, 24_137, 27_842, 26_915),
    "shares": (0, 24_120, 24_215, 24_359),
}
_GROUP_OPENING = {"cash": 48_127, "plant": 142_563, "debt": 88_000, "capital": 64_380}

# Fen, a hundredth of a yuan.
_SUBSIDIARY = {
    "year": (2022, 2023, 2024),
    "products": (0, 412_386_204_17, 486_731_558_42),
    "services": (0, 58_214_930_66, 73_905_127_08),
    "product_costs": (0, 268_051_377_25, 309_074_816_93),
    "service_costs": (0, 29_688_412_70, 36_213_509_51),
    "research": (0, 37_648_091_34, 47_654_120_77),
    "selling": (0, 61_178_245_89, 69_518_934_26),
    "interest": (0, 3_412_706_18, 2_987_351_64),
    "tax": (0, 10_593_345_37, 14_278_192_85),
    "depreciation": (0, 18_327_614_02, 21_046_783_39),
    "capex": (0, 34_519_268_45, 42_863_075_12),
    "borrowed": (0, 25_000_000_00, 10_000_000_00),
    "repaid": (0, 18_000_000_00, 26_500_000_00),
    "dividends": (0, 15_000_000_00, 18_000_000_00),
    "receivables": (74_205_318_56, 83_916_472_30, 97_348_650_71),
    "inventories": (66_740_159_83, 72_583_006_48, 78_129_344_05),
    "payables": (48_362_771_29, 55_107_938_62, 63_852_410_97),
    "accrued": (12_094_536_40, 13_771_205_84, 15_436_928_13),
    "shares": (0, 120_000_000_00, 120_000_000_00),
}
_SUBSIDIARY_OPENING = {
    "cash": 69_451_827_91,
    "plant": 176_308_442_15,
    "debt": 72_000_000_00,
    "capital": 120_000_000_00,
}


def _close(entries: dict[str, tuple[int, ...]], opening: dict[str, int]) -> Books:
    """Carry the opening balances through each year's entries."""
    last, *years = (
        Year(**dict(zip(entries, column, strict=True)))
        for column in zip(*entries.values(), strict=True)
    )
    vars(last).update(opening)
    _total_balances(last)
    last.retained = last.assets - last.liabilities - last.capital
    for it in years:
        it.sales = it.products + it.services
        it.costs = it.product_costs + it.service_costs
        it.gross = it.sales - it.costs
        it.expenses = it.research + it.selling
        it.operating = it.gross - it.expenses
        it.pretax = it.operating - it.interest
        it.net = it.pretax - it.tax

        it.receivables_flow = last.receivables - it.receivables
        it.inventories_flow = last.inventories - it.inventories
        it.payables_flow = it.payables - last.payables
        it.accrued_flow = it.accrued - last.accrued
        working = it.receivables_flow + it.inventories_flow + it.payables_flow + it.accrued_flow
        it.operating_flow = it.net + it.depreciation + working
        it.financing_flow = it.borrowed - it.repaid - it.dividends
        it.cash_flow = it.operating_flow - it.capex + it.financing_flow

        it.opening_cash = last.cash
        it.cash = last.cash + it.cash_flow
        it.plant = last.plant + it.capex - it.depreciation
        it.debt = last.debt + it.borrowed - it.repaid
        it.capital = last.capital
        it.retained = last.retained + it.net - it.dividends
        it.equity = it.capital + it.retained
        _total_balances(it)
        last = it
    return {it.year: it for it in years}


def _total_balances(it: Year) -> None:
    it.current_assets = it.cash + it.receivables + it.inventories
    it.assets = it.current_assets + it.plant
    it.current_liabilities = it.payables + it.accrued
    it.liabilities = it.current_liabilities + it.debt


GROUP = _close(_GROUP, _GROUP_OPENING)
SUBSIDIARY = _close(_SUBSIDIARY, _SUBSIDIARY_OPENING)
