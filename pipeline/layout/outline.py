"""The role of each paragraph in the whole document: running head, heading, footnote or body."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..document import Block, BlockKind, Page
from ..numerals import SUPERSCRIPTS
from .paragraphs import Paragraph

MARGIN = 0.12  # share of a page's height, at its top and its foot, where running heads stand
REPEATS = 3  # pages on which a running head must recur
LARGER = 1.12  # a heading that is not bold is this much larger than the body
SMALLER = 0.93
HEADING_LENGTH = 160  # characters
DEEPEST = 6

_PAGE_NUMBER = re.compile(
    r"(?i)[-–\s]*(page\s*|第\s*)?([A-Z]-)?(\d{1,4}|[ivx]{1,5})(\s*(/|of)\s*\d+)?[-–\s页]*"
)
_NOTE_MARK = re.compile(
    rf"\(?(\d{{1,3}}|[a-z])\)|\d{{1,3}}\.? ?[^\W\d]|[*†‡{SUPERSCRIPTS}]"
    r"|(?i:notes?|sources?):|注\d?[：:]"
)
_NUMERAL = "[一二三四五六七八九十]{1,3}"
# Numbering schemes, from the outermost.
_NUMBERED = [
    re.compile(form)
    for form in (
        rf"第{_NUMERAL}[节章]|(?i:part) [IVX]+\b",
        rf"{_NUMERAL}、|(?i:item) \d+[A-C]?\.",
        rf"[（(]{_NUMERAL}[）)]",
        r"\d{1,2}\s?[、.．]\s?[\u4e00-\u9fff]",
        r"[（(]\d{1,2}[）)][.．]?\s?[\u4e00-\u9fff]",
    )
]


class Outline:
    """The typographic habits of one document."""

    def __init__(self, pages: Sequence[tuple[Page, list[Paragraph]]]) -> None:
        sizes: Counter[float] = Counter()
        seen: dict[tuple[str, int], set[int]] = defaultdict(set)
        closing: dict[str, list[Paragraph]] = defaultdict(list)
        for page, paragraphs in pages:
            for paragraph in paragraphs:
                sizes[round(paragraph.size, 1)] += len(paragraph.text)
                if _in_margin(paragraph, page):
                    seen[_signature(paragraph)].add(page.number)
            # A footer that follows the text, wherever that ends, stands last on its page.
            for paragraph in paragraphs[-1:]:
                closing[_signature(paragraph)[0]].append(paragraph)
        self._body = sizes.most_common(1)[0][0] if sizes else 0.0
        repeats = min(REPEATS, max(2, len(pages)))
        self._running = {key for key, numbers in seen.items() if len(numbers) >= repeats}
        self._footers = {
            id(paragraph)
            for found in closing.values()
            for paragraph in found
            if len(found) >= 2 * REPEATS and paragraph.lines == 1 and paragraph.kind != "figure"
        }
        self._styles = _ranked(
            _style(paragraph)
            for page, paragraphs in pages
            for paragraph in paragraphs
            if self._kind(paragraph, page) == "heading"
        )

    def block(self, paragraph: Paragraph, page: Page) -> Block:
        kind = self._kind(paragraph, page)
        level = None
        if kind == "heading":
            level = _numbered_level(paragraph.text) or self._styles[_style(paragraph)]
        return Block(kind, paragraph.text, page.number, paragraph.box, level)

    def _kind(self, paragraph: Paragraph, page: Page) -> BlockKind:
        text = paragraph.text
        if paragraph.kind in ("figure", "running_head"):
            return paragraph.kind
        if id(paragraph) in self._footers:
            return "running_head"
        if _in_margin(paragraph, page) and (
            _PAGE_NUMBER.fullmatch(text) or _signature(paragraph) in self._running
        ):
            return "running_head"
        if paragraph.kind == "caption":
            return "caption"
        if paragraph.size < SMALLER * self._body and not paragraph.bold and _NOTE_MARK.match(text):
            return "footnote"
        if len(text) < HEADING_LENGTH and paragraph.lines <= 3 and re.search(r"[^\W\d]{2}", text):
            stressed = paragraph.bold or paragraph.size > LARGER * self._body
            numbered = _numbered_level(text) and len(text) < 40 and not re.search("[，。；]", text)
            sentence = text.endswith((".", "。", ",", ";")) and len(text) > 60
            if (stressed or numbered) and not sentence and not (text[0] == "(" and text[-1] == ")"):
                return "heading"
        return paragraph.kind


def _in_margin(paragraph: Paragraph, page: Page) -> bool:
    box = paragraph.box
    outer = box.y1 < MARGIN * page.height or box.y0 > (1 - MARGIN) * page.height
    return outer and paragraph.lines <= 2


def _signature(paragraph: Paragraph) -> tuple[str, int]:
    """Running heads recur in the same words at the same height, but for the page number."""
    return re.sub(r"^\d+|\d+$", "", paragraph.text).strip(), round(paragraph.box.y0 / 12)


def _style(paragraph: Paragraph) -> tuple[int, bool]:
    return round(paragraph.size), paragraph.text.isupper()


def _ranked(styles: Iterable[tuple[int, bool]]) -> dict[tuple[int, bool], int]:
    """Larger type is the higher level. A style used once, as on a cover, opens no level."""
    counts = Counter(styles)
    levels, level = {}, 1
    for style in sorted(counts, reverse=True):
        levels[style] = min(level, DEEPEST)
        level += counts[style] > 2 or len(counts) <= DEEPEST
    return levels


def _numbered_level(text: str) -> int | None:
    return next((level for level, form in enumerate(_NUMBERED, 1) if form.match(text)), None)
