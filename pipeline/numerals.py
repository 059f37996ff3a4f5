"""Printed figures: what counts as one, and what it is worth.

This module knows signs, separators and suffixes. It does not know a table's scale or period.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

DecimalMark = Literal[".", ","]

DASHES = "‐‑‒–—―−－-"  # the hyphen stays last, for use in character classes
CURRENCY_SIGN = r"(?:US|HK|NT|[ACRS])?[$€£¥￥]"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾"
SUFFIX_SCALES = {
    "k": 10**3, "thousand": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "million": 10**6,
    "b": 10**9, "bn": 10**9, "billion": 10**9, "trillion": 10**12, "万": 10**4, "亿": 10**8,
}  # fmt: skip

_WIDE = str.maketrans("（）％，．＋０１２３４５６７８９\xa0\u202f\u2009’", "()%,.+0123456789   '")
_NOTE_MARKS = re.compile(
    rf"(?<=[\d)%{DASHES}])(?:\s*(?:[{SUPERSCRIPTS}*†‡]+|\((?:[a-zA-Z]|\d)\)),?)+$"
)
_DIGITS = (
    r"[0-9]{1,3}(?:,[0-9]{2})*(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]{1,3}(?:\.[0-9]{3})+(?:,[0-9]+)?"
    r"|[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)?|\.[0-9]+"
)
_FIGURE = re.compile(
    rf"(?P<before>(?:(?:{CURRENCY_SIGN}|[(+△▲{DASHES}])\s*){{0,3}})(?P<digits>{_DIGITS})\s*"
    rf"(?P<after>\)?\s*(?P<suffix>%|[xX×倍]|[€$]|(?i:{'|'.join(SUFFIX_SCALES)})元?|元)?\s*\)?)"
)
_NIL = re.compile(rf"(?P<before>{CURRENCY_SIGN})?\s*[{DASHES}]{{1,3}}\s*(?P<suffix>%)?")
_NO_FIGURE = re.compile(r"(?i)\$?\s*(n\.?/?[ams]\.?|nmf|\*+|#|†|‡|\.\.|不适用)\s*%?")
_YEAR = re.compile(rf"(?:19|20)\d\d(?:\s*(?:[{SUPERSCRIPTS}*]+|\(\w\)))*")
_SIGN = re.compile(CURRENCY_SIGN)
# A separator shows its role when it is not followed by exactly three digits, or has a partner.
_POINT_DECIMAL = re.compile(r"\.(\d{1,2}|\d{4,})$|,\d{3}[.,]|^0?\.")
_COMMA_DECIMAL = re.compile(r",(\d{1,2}|\d{4,})$|\.\d{3}[.,]|^0,")


class Numeral(NamedTuple):
    """`number` is signed and unscaled; `scale` comes from a suffix such as "million"."""

    number: Decimal
    sign: str = ""  # the currency sign, if one is printed
    suffix: Literal["", "%", "x"] = ""
    scale: int | None = None


def _bare(text: str) -> str:
    return _NOTE_MARKS.sub("", text.translate(_WIDE).strip())


@lru_cache(maxsize=8192)
def is_figure(text: str) -> bool:
    """Whether text is what a column of figures holds: a number, a nil dash or an "n/a"."""
    if len(text) > 40:
        return False
    bare = _bare(text)
    return bool(_FIGURE.fullmatch(bare) or _NIL.fullmatch(bare) or _NO_FIGURE.fullmatch(bare))


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def is_amount(text: str) -> bool:
    """Whether text is a figure that could not be a column head."""
    return is_figure(text) and not is_year(text)


def parse(text: str, mark: DecimalMark = ".") -> Numeral | None:
    """The figure that the whole text prints, or None. A lone dash is nil."""
    bare = _bare(text)
    if not (found := _FIGURE.fullmatch(bare)):
        if nil := _NIL.fullmatch(bare):
            return Numeral(Decimal(0), nil["before"] or "", "%" if nil["suffix"] else "")
        return None
    before, digits, suffix = found["before"], found["digits"], (found["suffix"] or "").lower()
    if ("(" in before) != (")" in found["after"]):
        return None
    whole, _, fraction = digits.partition(mark)
    groups = re.split(r"[., ']", whole)
    if (not fraction.isdigit() and fraction) or (len(groups) > 1 and len(groups[-1]) != 3):
        return None
    number = Decimal(f"{''.join(groups) or 0}.{fraction}")
    if number and any(char in before for char in f"(△▲{DASHES}"):
        number = number.copy_negate()
    sign = _SIGN.search(before + suffix)
    return Numeral(
        number,
        sign[0] if sign else "",
        "%" if suffix == "%" else "x" if suffix in ("x", "×", "倍") else "",
        1 if suffix == "元" else SUFFIX_SCALES.get(suffix.removesuffix("元")),
    )


def decimal_mark(texts: Iterable[str]) -> DecimalMark:
    """The decimal mark that most of a document's figures show.

    Where none shows it, `16.000` beside whole numbers under 1,000 has a thousands separator.
    """
    points = commas = dotted = small = grouped = 0
    for text in texts:
        if is_amount(text) and (found := _FIGURE.fullmatch(_bare(text))):
            digits = found["digits"]
            points += bool(_POINT_DECIMAL.search(digits))
            commas += bool(_COMMA_DECIMAL.search(digits))
            dotted += "." in digits
            grouped += "," in digits
            small += digits.isdigit() and len(digits) == 3
    if points or commas:
        return "," if commas > points and commas + dotted - points > grouped - commas else "."
    return "," if dotted and small and not grouped else "."
