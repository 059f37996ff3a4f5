"""A PDF page's text layer and drawings as sheets, from one pass over its content."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

import pymupdf
from pymupdf.mupdf import FZ_STEXT_FILLED, FZ_STEXT_STROKED

from ..geometry import Box
from ..numerals import is_figure
from ..sheet import Sheet, Word
from .pdf_drawings import WHITE, sort_drawings

Json = dict[str, Any]

FLAGS = pymupdf.TEXT_COLLECT_VECTORS | pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_CLIP
TEXT, VECTOR = 0, 3  # block types
PAINTED = FZ_STEXT_FILLED | FZ_STEXT_STROKED
ASCENT = 0.8  # of the font size, above the baseline
LEADER_DOTS = 4  # three make an ellipsis
UNMAPPED = 0.4  # with this share of words lacking Unicode, a page is only a picture of its text
SIDEWAYS_FIGURES = 6  # turned text with this many figures may be a table of its own
SIDEWAYS_SHARE = 0.2  # and is one, if it is this share of the page's words
_MAC_AS_LATIN = re.compile(r"[a-z]Þ[a-z]|[a-z]Õs\b|^[ÐÑ]$")
_MAC_SIGNS = str.maketrans({"Þ": "fi", "ß": "fl", **dict(zip("ÐÑÒÓÔÕ", "–—“”‘’", strict=True))})
_BOLD_FONT = re.compile(r"bold|black|heavy|demi", re.IGNORECASE)
_LEADERS = re.compile(r"[.·…\x00-\x1f\ufffd]{4,}|…{2,}|_{4,}|[\x00-\x08\u200b\ufeff]+")


def page_sheets(page: pymupdf.Page, number: int) -> list[Sheet]:
    """One sheet for each direction in which a body of text runs, the main one first."""
    shown_turns = page.rotation // 90
    width, height = page.rect.width, page.rect.height
    if shown_turns % 2:
        width, height = height, width
    text = page.get_textpage(flags=FLAGS)
    blocks: list[Json] = text.extractDICT()["blocks"]
    rules, fills, pictures = sort_drawings(page, [b for b in blocks if b["type"] == VECTOR])
    if page.get_images():
        pictures += [Box(*image["bbox"]) for image in page.get_image_info()]

    found = text.extractWORDS()
    if sum("\ufffd" in word[4] for word in found) > UNMAPPED * len(found):
        return [Sheet(number, width, height, [], pictures=[Box(0, 0, width, height)])]
    lines: dict[int, list[tuple[Json, list[Any]]]] = defaultdict(list)
    styled = [line for block in blocks if block["type"] == TEXT for line in block["lines"]]
    for line, words in _paired(styled, found):
        lines[_quarter_turns(*line["dir"])].append((line, words))

    drawing = cache(page.get_displaylist)

    def shows(span: Json) -> bool:
        if not (span["alpha"] and span["char_flags"] & PAINTED):
            return False
        box = Box(*span["bbox"])
        if span["color"] != WHITE or any(under.holds(box) for under in fills + pictures):
            return True
        # Gradients and patterns are not among the fills: look at the paper itself.
        area = pymupdf.Rect(box) * page.rotation_matrix
        return not span["text"].isspace() and not drawing().get_pixmap(clip=area).is_unicolor

    counts = {turns: sum(len(words) for _, words in found) for turns, found in lines.items()}
    main, *others = sorted(counts, key=lambda turns: -counts[turns]) or [0]
    bodies = [main] + [t for t in others if _is_body(lines[t], sum(counts.values()))]
    sheets = []
    for turns in bodies:
        upright = _turner(turns, width, height)
        words = [
            word
            for line, found in lines[turns]
            for word in _words(line, found, shows, upright if turns else None)
        ]
        if turns == main:
            for line, _ in (pair for t in others if t not in bodies for pair in lines[t]):
                words += _turned_label(line, shows, upright)
        words = _without_spaced_leaders(words)
        _mend_mac_encoding(words)
        size = (height, width) if turns % 2 else (width, height)
        drawn = ([upright(*box) for box in boxes] for boxes in (rules, fills, pictures))
        sheets.append(Sheet(number, *size, words, *drawn, turns=(turns + shown_turns) % 4))
    return sheets


def _paired(lines: list[Json], words: list[Any]) -> Iterator[tuple[Json, list[Any]]]:
    """Each line with its words.

    Both come in the order of the page's content, but they are not numbered alike: each leaves out
    empty lines of its own kind. So a line's words are the next ones that stand in its box.
    """
    at = 0
    for _, group in groupby(words, key=lambda word: word[5:7]):
        own = list(group)
        x, y = (own[0][0] + own[0][2]) / 2, (own[0][1] + own[0][3]) / 2
        for index in range(at, len(lines)):
            x0, y0, x1, y1 = lines[index]["bbox"]
            if (
                x0 <= x <= x1
                and y0 <= y <= y1
                and any(s["text"].strip() for s in lines[index]["spans"])
            ):
                yield lines[index], own
                at = index + 1
                break


def _quarter_turns(cos: float, sin: float) -> int:
    """How far text is turned clockwise, to the nearest quarter."""
    if abs(cos) >= abs(sin):
        return 0 if cos > 0 else 2
    return 1 if sin > 0 else 3


def _turner(turns: int, width: float, height: float) -> Callable[..., Box]:
    """The map from the page to a sheet on which text turned that far is upright."""
    return (
        Box,
        lambda x0, y0, x1, y1: Box(y0, width - x1, y1, width - x0),
        lambda x0, y0, x1, y1: Box(width - x1, height - y1, width - x0, height - y0),
        lambda x0, y0, x1, y1: Box(height - y1, x0, height - y0, x1),
    )[turns]


def _is_body(lines: list[tuple[Json, list[Any]]], page_words: int) -> bool:
    texts = [word[4] for _, words in lines for word in words]
    figures = sum(map(is_figure, texts))
    return figures >= SIDEWAYS_FIGURES and len(texts) >= SIDEWAYS_SHARE * page_words


def _words(
    line: Json, found: list[Any], shows: Callable[[Json], bool], upright: Callable[..., Box] | None
) -> Iterator[Word]:
    """MuPDF's words know their boxes, and its spans their style: walk the two together."""
    spans = iter(line["spans"])
    left = 0  # characters of the current span not yet given to a word
    size = top = end = 0.0
    bold = visible = False
    for x0, y0, x1, y1, text, *_ in found:
        if upright:
            x0, y0, x1, y1 = upright(x0, y0, x1, y1)
        while text:
            while left <= 0 and (span := next(spans, None)):
                left += len("".join(span["text"].split()))
                size, visible = span["size"], shows(span)
                bold = bool(
                    span["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(span["font"])
                )
                baseline = upright(*span["origin"] * 2).y0 if upright else span["origin"][1]
                top = baseline - ASCENT * size
                end = upright(*span["bbox"]).x1 if upright else span["bbox"][2]
            if 0 < left < len(text):  # the style changes inside the word, as at a footnote mark
                piece, text, right = text[:left], text[left:], min(max(end, x0), x1)
            else:
                piece, text, right = text, "", x1
            left -= len(piece)
            if visible and size:
                word = Word(x0, top, right, top + size, piece, size, bold)
                if piece.isalnum() or not _LEADERS.search(piece):
                    yield word
                else:
                    yield from _without_leaders(word)
            x0 = right


def _without_leaders(word: Word) -> Iterator[Word]:
    """The parts of a word around its dot leaders, which are about half as wide as letters."""
    runs = [match.span() for match in _LEADERS.finditer(word.text)]
    dots = sum(stop - start for start, stop in runs)
    step = (word.x1 - word.x0) / (len(word.text) - dots / 2)
    x, at = word.x0, 0
    for start, stop in [*runs, (len(word.text), len(word.text))]:
        if text := word.text[at:start]:
            yield Word(x, word.y0, x + step * len(text), word.y1, text, word.size, word.bold)
        x, at = x + step * (len(text) + (stop - start) / 2), stop


def _without_spaced_leaders(words: list[Word]) -> list[Word]:
    """Leaders may be set dot by dot, each a word of its own."""
    kept: list[Word] = []
    for dots, group in groupby(words, key=lambda word: word.text in (".", "..", "·", "…")):
        run = list(group)
        kept += run if not dots or len(run) < LEADER_DOTS else ()
    return kept


def _mend_mac_encoding(words: list[Word]) -> None:
    """Mac Roman codes mapped as Latin-1 turn "profit" into "proÞt", and a nil dash into "Ñ"."""
    foreign = [word for word in words if not word.text.isascii()]
    if any(_MAC_AS_LATIN.search(word.text) for word in foreign):
        for word in foreign:
            word.text = word.text.translate(_MAC_SIGNS)


def _turned_label(
    line: Json, shows: Callable[[Json], bool], upright: Callable[..., Box]
) -> list[Word]:
    """A line that runs across the page's text, as a vertical column head does, as one word."""
    spans = [span for span in line["spans"] if shows(span)]
    text = " ".join("".join(span["text"] for span in spans).split())
    return [Word(*upright(*line["bbox"]), text, spans[0]["size"])] if text else []
