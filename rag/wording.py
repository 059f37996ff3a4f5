"""Answers in words, in the language of the question."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from ..pipeline.document import Period
from .question import Question
from .records import Fact, Filing
from .results import Answer, Citation
from .vocabulary import opens_with, terms, unsaid
from .when import read_when

Reason = Literal[
    "empty",
    "absent",
    "time",
    "part",
    "scattered",
    "company",
    "ambiguous",
    "unsure",
    "computed",
    "verdict",
]

MAX_TITLE = 80
MAX_NEAREST = 3

_REASONS: dict[Reason, tuple[str, str]] = {
    "empty": ("the library has no documents yet.", "资料库中还没有文档。"),
    "absent": ("no figure or sentence fits the question.", "没有与问题相符的数字或语句。"),
    "time": (
        "that line is reported, but not for the period asked.",
        "有该项目，但没有所问期间的数据。",
    ),
    "part": (
        "the statements have no such line, and one in the notes may be for a part only.",
        "报表中没有该项目，附注中的同名项目可能只涉及公司的一部分。",
    ),
    "scattered": (
        "many passages touch on this, and none stands out as the answer.",
        "多处提到相关内容，但没有一处明确回答该问题。",
    ),
    "company": (
        "several companies could be meant. Ask about one of them by name.",
        "涉及多家公司，请指明其中一家。",
    ),
    "ambiguous": ("several figures fit. Say which is meant:", "有多个数字符合，请说明是哪一项："),
    "unsure": (
        "the scan of that figure could not be read with certainty. Check the page.",
        "扫描件上的该数字无法确认，请查看原页。",
    ),
    "computed": (
        "no printed figure fits, and Crossfoot does not calculate or compare yet. "
        "Ask for each printed figure.",
        "没有相符的已列示数字，Crossfoot 暂不支持计算和比较。请逐项询问已列示的数字。",
    ),
    "verdict": (
        "Crossfoot does not answer yes-or-no questions yet. Ask for the figure or the fact itself.",
        "Crossfoot 暂不回答是非题，请直接询问数字或事实。",
    ),
}
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
_CHINESE_CURRENCIES = {"CNY": "元", "USD": "美元", "EUR": "欧元", "GBP": "英镑", "HKD": "港元"}
_SCALES = {10**3: (" thousand", "千"), 10**6: (" million", "百万"), 10**9: (" billion", "十亿")}
_CHINESE_SCALES = {10**4: "万", 10**8: "亿"} | {scale: it[1] for scale, it in _SCALES.items()}


def declined(
    question: Question,
    reason: Reason,
    nearest: Sequence[Citation] = (),
    choices: Sequence[str] = (),
) -> Answer:
    english, chinese = _REASONS[reason]
    text = f"未找到：{chinese}" if question.chinese else f"Not found: {english}"
    text += "".join(f"\n- {choice}" for choice in dict.fromkeys(choices))
    return Answer("not_found", text, nearest=tuple(nearest[:MAX_NEAREST]))


def timeless(labels: Sequence[str]) -> list[str]:
    """The labels that say more than when."""
    return [label for label in labels if terms(read_when(label)[1], "column_time")]


def row_label(fact: Fact) -> str:
    """All that tells a figure from its namesakes, but for its period."""
    name = _joined(timeless([*fact.cell.row_path, *fact.cell.col_path]))
    return f"{name} ({_title(fact)})" if _title(fact) else name


def figure_text(question: Question, fact: Fact, value: Decimal) -> str:
    """The amount first, then which line of whose table it is, and for when."""
    chinese, cell = question.chinese, fact.cell
    when = _period(cell.period, chinese) if cell.period else None
    rows = cell.row_path
    if fact.statement and rows and not unsaid(question.required, terms(rows[-1])):
        rows = rows[-1:]  # its sections add nothing to a label that says it all
    labels = [*rows, *cell.col_path]
    quarterly = any(read_when(label)[0].quarter for label in labels)
    name = _joined(timeless(labels) if when and not quarterly else labels)
    parent = ("母公司" if chinese else "parent company") if fact.entity == "parent" else ""
    source = [fact.filing.company, "" if parent in _title(fact) else parent, _title(fact)]
    if not when:
        source.append(filing_name(fact.filing))
    colon, comma, stop = "：，。" if chinese else (": ", ", ", ".")
    what = comma.join(filter(None, [name, when]))
    return f"{_amount(fact, value, chinese)}{colon}{what}{_source(question, source)}{stop}"


def quote(question: Question, filing: Filing, sentence: str) -> str:
    return f"“{sentence}”{_source(question, [filing.company, filing_name(filing)])}"


def prose_text(question: Question, filing: Filing, reply: str | None, sentence: str) -> str:
    """The model's checked reply and the sentence that it rests on, or that sentence alone."""
    closest = "最接近的原文：" if question.chinese else "Closest passage: "
    lead = f"{reply}\n" if reply else closest
    return lead + quote(question, filing, sentence)


def filing_name(filing: Filing) -> str:
    return " ".join(str(part) for part in (filing.year, filing.form) if part)


def _source(question: Question, parts: Sequence[str | None]) -> str:
    before, between, after = "（，）" if question.chinese else (" (", ", ", ")")
    inside = between.join(filter(None, parts))
    return inside and f"{before}{inside}{after}"


def _joined(parts: Sequence[str]) -> str:
    return " / ".join(filter(None, (part.strip(" :：") for part in parts)))


def _title(fact: Fact) -> str:
    """Where the title is the sentence that leads up to the table, the heading names it better."""
    texts = (fact.title, fact.heading)
    short = (it for it in texts if 0 < len(it) <= MAX_TITLE and not opens_with(it, "lead_in"))
    return next(short, "").strip(" :：")


def _amount(fact: Fact, value: Decimal, chinese: bool) -> str:
    """In the scale that the report prints it in, where the language has a word for that."""
    cell = fact.cell
    if not any(map(str.isdigit, cell.text)):
        return f"{'无' if chinese else 'Nil'} ({cell.text})"
    scales = _CHINESE_SCALES if chinese else {scale: it[0] for scale, it in _SCALES.items()}
    scale = cell.scale if cell.scale in scales else 1
    digits = f"{abs(value) / scale:,f}{scales.get(scale, '')}"
    sign = "-" if value < 0 else ""
    if cell.unit == "percent":
        return f"{sign}{digits}%"
    currency = cell.currency if cell.unit in ("currency", "per_share") else None
    if chinese:
        money = _CHINESE_CURRENCIES.get(currency or "", f" {currency}" if currency else "")
        return f"{sign}{digits}{money}{'/股' if cell.unit == 'per_share' else ''}"
    money = _SIGNS.get(currency or "", f"{currency} " if currency else "")
    return f"{sign}{money}{digits}{' per share' if cell.unit == 'per_share' else ''}"


def _period(period: Period, chinese: bool) -> str:
    end, months, year = period.end, period.months, period.fiscal_year
    if end is None:
        part = (
            ""
            if months in (None, 12)
            else f"（{months}个月）"
            if chinese
            else f" ({months} months)"
        )
        return f"{year}年{part}" if chinese else f"fiscal {year}{part}"
    if chinese:
        day = f"{end.year}年{end.month}月{end.day}日"
        return day if not months else f"{year}年度" if months == 12 else f"截至{day}的{months}个月"
    day = f"{end:%B} {end.day}, {end.year}"
    length = "year" if months == 12 else f"{months} months"
    return f"{length} ended {day}" if months else f"at {day}"
